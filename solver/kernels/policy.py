"""Which wormhole to read next, and when to stop."""

from ahc022.solver.kernels.lanes import argmax, kernel
from ahc022.solver.kernels.matching import believe, forget, learn, list_live, propagate
from ahc022.solver.kernels.offsets import best_offset
from ahc022.solver.kernels.state import ROWS, State
from ahc022.solver.rules import FIXED_COST

STALE = 1e9  # a worth that gets its row looked at before any other


@kernel
def start(g: State) -> None:
    forget(g)
    g.row = g.turn = g.count = 0
    g.measurement = 0
    for i in range(ROWS):
        g.worth[i] = STALE if i < g.N else -1


@kernel
def _appraise(g: State, i: int) -> None:
    g.stat[0] += 1
    believe(g, i)
    list_live(g, g.top[i])
    g.row, g.worth[i], g.doubt[i] = i, best_offset(g), 1 - g.sure[i]


@kernel
def _review(g: State) -> None:
    """Pass the news to the other rows, and mark those whose worth may have risen."""
    g.stat[1] += 1
    propagate(g)
    for i in range(g.N):
        if 1 - g.sure[i] > 1.5 * g.doubt[i] + 1e-3:
            g.worth[i] = STALE
    for _ in range(g.refresh):
        g.turn = (g.turn + 1) % g.N
        g.worth[g.turn] = STALE


@kernel
def _find_best_row(g: State) -> None:
    """Look again at the row of highest known worth, until it keeps its place."""
    while True:
        _appraise(g, argmax(g.worth, g.N))
        if g.worth[g.row] >= g.x[1] * g.worth[argmax(g.worth, g.N)]:
            return


@kernel
def choose(g: State) -> int:
    """Set `row` and `offset` to the next reading. Return 0 if none is worth its cost."""
    floor = g.stop / (g.placement + g.measurement + FIXED_COST)
    _appraise(g, g.row)
    if g.worth[g.row] >= max(floor, g.stay * g.worth[argmax(g.worth, g.N)]):
        return 1
    _review(g)
    _find_best_row(g)
    if g.worth[g.row] >= floor or _far_from_done(g):
        return 1
    for _ in range(10):
        propagate(g)
    for i in range(g.N):
        g.worth[i] = STALE
    _find_best_row(g)
    return g.worth[g.row] >= floor or _far_from_done(g)


@kernel
def _far_from_done(g: State) -> bool:
    wrong = 0.0
    for i in range(g.N):
        wrong += 1 - g.sure[i]
    return wrong >= 1 and g.worth[g.row] > 0


@kernel
def observe(g: State, i: int, offset: int, value: int) -> None:
    g.count += 1
    g.measurement += g.cost[offset]
    learn(g, i, offset, value)
