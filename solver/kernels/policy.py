"""Which wormhole to read next, and when to stop.

A row's rate is the nats per cost of its best offset. Always taking the best rate ignores that a
settled row leaves the pool, and so makes every later nat cheaper. A row's worth therefore adds
bonuses to its rate: for being half settled, for lying near the hub, and for being unread.
"""

import math

from ahc022.solver.kernels.lanes import argmax, kernel
from ahc022.solver.kernels.matching import believe, forget, learn, list_live, propagate
from ahc022.solver.kernels.offsets import best_offset
from ahc022.solver.kernels.state import ROWS, State
from ahc022.solver.rules import FIXED_COST

STALE = 1e9  # a worth that gets its row looked at before any other
FINAL_SWEEPS = 10


@kernel
def start(g: State) -> None:
    forget(g)
    g.row = g.count = 0
    g.measurement = 0
    for i in range(ROWS):
        g.worth[i] = -1
    g.worth[0], g.opened = STALE, 1


@kernel
def _appraise(g: State, i: int) -> None:
    """Find row i's best offset and its worth, which is 0 if the row needs no more readings."""
    believe(g, i)
    list_live(g, g.top[i])
    nats = best_offset(g)
    lead, cost = g.live_chance[0], g.cost[g.offset]
    doubt = 1 - lead + 1e-7
    # A reading that can settle a doubt outright overshoots, so it must promise more to pay.
    bar = g.stop + g.stop_slope * min(nats / doubt, 8)
    if lead > 0.9 and nats * (g.placement + g.measurement + FIXED_COST) < bar * cost:
        nats = 0
    halfway = math.exp(-0.5 * ((math.log(lead / doubt) - g.bonus_at) / g.bonus_width) ** 2)
    bonus = g.bonus * halfway + g.bonus_unread * (i == g.opened - 1)
    g.worth[i] = max(nats, 0) * math.exp(bonus - g.cost_power * math.log(cost / g.cost[0]))
    g.row, g.sure_then[i] = i, g.sure[i]


@kernel
def _review(g: State) -> None:
    """Pass the news to the other rows. Overstate what it does for them: they are checked."""
    propagate(g)
    for i in range(g.opened):
        sure, then = g.sure[i], g.sure_then[i]
        if 1 - sure > 1.5 * (1 - then) + 0.02:
            g.worth[i] = STALE
        elif sure > 1.02 * then:
            g.worth[i] *= (sure / then) ** 2
            g.sure_then[i] = sure


@kernel
def _leads(g: State, share: float) -> bool:
    return g.worth[g.row] >= share * g.worth[argmax(g.worth, g.N)]


@kernel
def _find_best_row(g: State) -> bool:
    """Appraise the row of highest known worth, until it keeps its place. Is it worth reading?"""
    _appraise(g, argmax(g.worth, g.N))
    while not _leads(g, 0.95):
        _appraise(g, argmax(g.worth, g.N))
    return g.worth[g.row] > 0


@kernel
def choose(g: State) -> bool:
    """Set `row` and `offset` to the next reading. Return False if none is worth its cost."""
    if g.stay < 1:
        _appraise(g, g.row)
        if g.worth[g.row] > 0 and _leads(g, g.stay):
            return True
    else:
        g.worth[g.row] = STALE
    _review(g)
    if _find_best_row(g):
        return True
    for _ in range(FINAL_SWEEPS):
        propagate(g)
    for i in range(g.opened):
        g.worth[i] = STALE
    return _find_best_row(g)


@kernel
def observe(g: State, i: int, offset: int, value: int) -> None:
    g.count += 1
    g.measurement += g.cost[offset]
    learn(g, i, offset, value)
    if i == g.opened - 1 and g.opened < g.N:  # unread rows are alike, so one stands for all
        g.worth[g.opened], g.sure_then[g.opened] = g.worth[i], g.sure_then[i]
        g.opened += 1
