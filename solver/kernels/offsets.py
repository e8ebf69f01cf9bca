"""The best offset for a row: the one with the greatest

    (nats + settling · `Forecast.settling`) / (cost + overhead + toll)

The overhead leans towards readings that tell much over readings that are cheap: a strong reading
gets a row further than its nats say. It is `overhead` for a row of OPEN nats or more, and goes to
`overhead_late` as the entropy falls to 0.

The toll is for open rows, and grows with each row whose first reading was at that offset. Rows that
are read at one offset confuse the same exits, and so can swap. Rows that are read at different ones
seldom can, and the rule of one exit each then settles them with fewer readings. That matters where
S is so low that one reading almost settles a row.

Three sieves, each dearer and sharper than the last, find that offset: a bound for each tile, a
promise for each offset from the variance of its levels, and a `forecast` for a shortlist.
"""

from ahc022.solver.kernels.forecast import forecast
from ahc022.solver.kernels.lanes import (
    LANES,
    Lanes,
    argmax,
    at_least,
    first_bit,
    kernel,
    largest,
    load,
    maximum,
    spread,
    store,
)
from ahc022.solver.kernels.state import Field, Game, Row, Shortlist, Torus

OPEN = 3.0
SATURATION = 0.6  # fitted: a guess at the nats levels off at the row's entropy over this


@kernel
def _rate(row: Row, variance: Lanes, cost: Lanes) -> Lanes:
    """A guess at the nats per cost. Nats are half the variance at first, and then level off."""
    return variance / ((2 + variance * (SATURATION / row.entropy)) * cost)


@kernel
def _bound_tiles(g: Game, overhead: float) -> None:
    """Write `shortlist.bound`.

    The variance is at most the mean square about anything: the likeliest exit, or a constant.
    That is seldom near the truth, so only a share `slack` of it is believed.
    """
    row, field, lead = g.row, g.field, g.row.exit[0]
    for tile in range(0, g.torus.tiles, LANES):
        if row.chance[0] > 0.5:
            first, low, high = 1, load(field.low[lead], tile), load(field.high[lead], tile)
        else:
            first, low, high = 0, spread(field.mean_level), spread(field.mean_level)
        square = spread(0)
        for n in range(first, row.size):
            j = row.exit[n]
            gap = maximum(load(field.high[j], tile) - low, high - load(field.low[j], tile))
            square += row.chance[n] * gap * gap
        cost = load(g.torus.least_cost, tile) + overhead
        store(g.shortlist.bound, tile, _rate(row, g.policy.slack * square, cost))


@kernel
def _variance(row: Row, torus: Torus, field: Field, tile: int) -> Lanes:
    """The variance of the level over the row's exits, at each offset of a tile."""
    corner = torus.corner[tile]
    base = load(field.patch_level[corner[row.exit[0]]], 0)
    mean, square = spread(0), spread(0)
    for n in range(1, row.size):
        gap = load(field.patch_level[corner[row.exit[n]]], 0) - base
        weighted = row.chance[n] * gap
        mean += weighted
        square += weighted * gap
    return square - mean * mean


@kernel
def _insert(best: Shortlist, offset: int, promise: float, longest: int) -> None:
    """Write `best.offset`, `best.promise` and `best.size`, keeping the order."""
    at = best.size
    while at > 0 and best.promise[at - 1] < promise:
        best.promise[at], best.offset[at] = best.promise[at - 1], best.offset[at - 1]
        at -= 1
    best.promise[at], best.offset[at] = promise, offset
    best.size = min(best.size + 1, longest)


@kernel
def _shortlist(g: Game, overhead: float, tolled: float) -> None:
    """Write `shortlist`, trying tiles from the highest bound down until none can enter it."""
    best, torus, longest = g.shortlist, g.torus, g.policy.shortlist
    _bound_tiles(g, overhead)
    best.size, bar = 0, 1e-15
    while True:
        tile = argmax(best.bound, torus.tiles)
        if not best.bound[tile] > bar:
            break
        best.bound[tile] = 0
        variance = _variance(g.row, torus, g.field, tile)
        cost = load(torus.cost_at[tile], 0) + tolled * load(g.toll, tile * LANES) + overhead
        promise = _rate(g.row, variance, cost)
        store(best.tile_promise, 0, promise)
        bar = max(bar, g.policy.near * largest(promise))
        bits = at_least(promise, bar)
        while bits:
            lane = first_bit(bits)
            bits &= bits - 1
            _insert(best, torus.offset_at[tile, lane], best.tile_promise[lane], longest)
        if best.size == longest:
            bar = max(bar, best.promise[longest - 1])
    while best.size > 1 and best.promise[best.size - 1] < bar:
        best.size -= 1


@kernel
def best_offset(g: Game) -> None:
    """Read `row`, and write `offset`, and its nats and settling to `forecast`. Uses `shortlist`."""
    policy, g.offset = g.policy, 0
    if g.row.size == 1:
        g.forecast.nats = 0
        return
    openness = min(g.row.entropy / OPEN, 1)
    overhead = policy.overhead * openness + policy.overhead_late * (1 - openness)
    overhead *= g.torus.mean_cost
    tolled = 1.0 if g.row.entropy > OPEN else 0.0
    _shortlist(g, overhead, tolled)
    best, nats, settling = 0.0, 0.0, 0.0
    for n in range(g.shortlist.size):
        g.forecast.offset = offset = g.shortlist.offset[n]
        forecast(g)
        value = g.forecast.nats + policy.settling * g.forecast.settling
        rate = value / (g.torus.cost[offset] + tolled * g.toll[g.torus.slot[offset]] + overhead)
        if rate > best:
            best, nats, settling, g.offset = rate, g.forecast.nats, g.forecast.settling, offset
    g.forecast.nats, g.forecast.settling = nats, settling
