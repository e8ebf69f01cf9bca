"""Which wormhole to read next, and when to stop.

Every game must buy the same ln N! nats, so the plain policy reads the row with the most nats per
cost. That ignores how prices move. A settled row takes its exit out of the pool, which makes every
later nat cheaper; and some nats fall in price as the pool shrinks, while others do not. So:

    worth = nats / cost^cost_power · exp(
          bonus · exp(-½ ((log odds of the likeliest exit - bonus_at) / bonus_width)²)
        + bonus_unread, if the row has not been read
        + bonus_broad · ln(the number of exits that the reading tests)
        + bonus_crowd · ln(1 + the free exits near those)
        + bonus_entropy · the row's entropy
        + bonus_settling · ln(1 + the reading's settling / its nats))

Stopping. A doubt d about a swap costs 1 - 0.8² = 36% of the score with chance d, and a reading
costs its share of the total. Equating the two gives a least rate of about `stop` = 3 nats per total
cost. A reading that can settle a doubt outright overshoots, so the bar rises by `stop_slope` for
each nat per doubt.

Appraising every row for every reading would be slow. Each keeps its last worth, and only the row
that seems best is appraised again, until one keeps its place.
"""

import math

from ahc022.solver.kernels.assignment import assign_likeliest
from ahc022.solver.kernels.field import temperature_at
from ahc022.solver.kernels.lanes import (
    LANES,
    argmax,
    at_least,
    first_bit,
    kernel,
    load,
    log,
    spread,
    store,
)
from ahc022.solver.kernels.matching import (
    forget,
    list_exits,
    propagate,
    propagate_news,
    rescale,
    send,
)
from ahc022.solver.kernels.offsets import best_offset
from ahc022.solver.kernels.state import ROWS, Game
from ahc022.solver.rules import FIXED_COST

STALE = 1e9  # a worth that gets its row looked at before any other
NEAR_ENOUGH = 0.95  # a fresh worth wins against old ones if it is this share of the best
MAY_STOP = 0.9  # a row that is less sure than this is read at any price
OVERSHOOT = 8  # the most nats per doubt that raise the bar for stopping
FINAL_SWEEPS = 10
CENSUS = 8  # readings between two counts of the crowds


@kernel
def start(g: Game) -> None:
    """Begin a game on the current field. Writes `matching`, and the game's own members."""
    forget(g.matching, g.torus.N, g.policy.leak)
    g.wormhole = g.count = 0
    g.measurement = 0
    for i in range(ROWS):
        g.worth[i], g.sure_then[i] = -1, g.matching.sure[i]
    g.worth[0], g.opened = STALE, 1
    for tile in range(g.torus.tiles):
        store(g.toll, tile * LANES, 0)
    _count_crowds(g)


@kernel
def _count_crowds(g: Game) -> None:
    """Read `matching`, and write `free` and `crowd`."""
    m = g.matching
    for j in range(m.N):
        g.free[j] = 1
    for i in range(g.opened):
        g.free[m.top[i]] -= m.sure[i]
    for j in range(0, m.N, LANES):
        near = spread(1)
        for other in range(m.N):
            near += max(g.free[other], 0) * load(g.torus.closeness[other], j)
        store(g.crowd, j, log(near))


@kernel
def _tested_bonus(g: Game) -> float:
    """The bonuses for the exits that `offset` tests, each weighed by its share of the variance."""
    row, field = g.row, g.field
    tile, lane = divmod(g.torus.slot[g.offset], LANES)
    corner, mean = g.torus.corner[tile], 0.0
    for n in range(row.size):
        mean += row.chance[n] * field.patch_level[corner[row.exit[n]], lane]
    variance, squares, crowd = 1e-12, 1e-24, 0.0
    for n in range(row.size):
        j = row.exit[n]
        share = row.chance[n] * (field.patch_level[corner[j], lane] - mean) ** 2
        variance += share
        squares += share * share
        crowd += share * g.crowd[j]
    broad = math.log(variance * variance / squares)
    return g.policy.bonus_broad * broad + g.policy.bonus_crowd * crowd / variance


@kernel
def _appraise(g: Game, i: int) -> None:
    """Write `worth[i]`, which is 0 if the row needs no more readings, and `sure_then[i]`.

    Leaves the row's best reading in `wormhole` and `offset`, and its marginal in `row`.
    """
    policy = g.policy
    list_exits(g.matching, i, policy.negligible, g.row)
    best_offset(g)
    nats = g.forecast.nats
    g.wormhole, g.worth[i], g.sure_then[i] = i, 0, g.matching.sure[i]
    lead, cost = float(g.row.chance[0]), g.torus.cost[g.offset]
    doubt = 1 - lead + 1e-7
    bar = policy.stop + policy.stop_slope * min(nats / doubt, OVERSHOOT)
    total_cost = g.field.placement + g.measurement + FIXED_COST
    if nats <= 0 or (lead > MAY_STOP and nats * total_cost < bar * cost):
        return
    halfway = (math.log(lead / doubt) - policy.bonus_at) / policy.bonus_width
    bonus = policy.bonus * math.exp(-0.5 * halfway**2) + policy.bonus_entropy * g.row.entropy
    bonus += _tested_bonus(g)
    bonus += policy.bonus_settling * math.log(1 + max(g.forecast.settling, 0) / nats)
    if i == g.opened - 1:
        bonus += policy.bonus_unread
    g.worth[i] = nats * math.exp(bonus - policy.cost_power * math.log(cost / g.torus.cost[0]))


@kernel
def _review(g: Game) -> None:
    """Pass the news to the other rows, and write the `worth` of those that it moves.

    A row whose doubt has grown by half is stale. One that has grown surer is given more than it
    can have gained, which does no harm, since it is appraised before it is read.
    """
    m = g.matching
    propagate_news(m, g.opened, g.count, g.policy.rest)
    if g.count % CENSUS == 0:
        _count_crowds(g)
    for start in range(0, g.opened, LANES):
        sure, then = load(m.sure, start), load(g.sure_then, start)
        shaken = at_least(1 - sure, 1.5 * (1 - then) + 0.02)
        bits = shaken | at_least(sure, 1.02 * then)
        while bits:
            lane = first_bit(bits)
            bits &= bits - 1
            i = start + lane
            if i >= g.opened:
                break
            if shaken >> lane & 1:
                g.worth[i] = STALE
            elif g.worth[i] < STALE:
                g.worth[i] *= (m.sure[i] / g.sure_then[i]) ** 2
                g.sure_then[i] = m.sure[i]


@kernel
def _leads(g: Game, share: float) -> bool:
    return g.worth[g.wormhole] >= share * g.worth[argmax(g.worth, g.opened)]


@kernel
def _find_best_row(g: Game) -> bool:
    """Appraise the row of highest known worth, until it keeps its place. Is it worth reading?"""
    _appraise(g, argmax(g.worth, g.opened))
    while not _leads(g, NEAR_ENOUGH):
        _appraise(g, argmax(g.worth, g.opened))
    return g.worth[g.wormhole] > 0


@kernel
def choose(g: Game) -> bool:
    """Write the next reading to `wormhole` and `offset`. False if none is worth its cost.

    Also writes the messages of `matching`, and what `_appraise` and `_review` write.
    """
    if g.policy.stay < 1:
        _appraise(g, g.wormhole)
        if g.worth[g.wormhole] > 0 and _leads(g, g.policy.stay):
            return True
    else:
        g.worth[g.wormhole] = STALE
    _review(g)
    if _find_best_row(g):
        return True
    for _ in range(FINAL_SWEEPS):
        propagate(g.matching)
    for i in range(g.opened):
        g.worth[i] = STALE
    return _find_best_row(g)


@kernel
def observe(g: Game, i: int, offset: int, value: int) -> None:
    """Take in a reading. Writes row i of `matching`, and the game's counts and tolls."""
    m, chance = g.matching, g.noise.chance[value]
    g.count += 1
    g.measurement += float(g.torus.cost[offset])
    for j in range(m.N):
        m.likelihood[i, j] *= chance[temperature_at(g.torus, g.field, j, offset)]
    rescale(m, i)
    send(m, i)
    if i == g.opened - 1 and g.opened < m.N:  # unread rows are alike, so one stands for all
        g.worth[g.opened], g.sure_then[g.opened] = g.worth[i], g.sure_then[i]
        g.opened += 1
        g.toll[g.torus.slot[offset]] += g.policy.toll


@kernel
def answer(g: Game) -> None:
    """Write `assignment`."""
    assign_likeliest(g.assignment, g.matching)
