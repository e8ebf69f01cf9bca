"""The offset that buys the most nats per cost about the row in `live_exit` and `live_chance`.

Three sieves, each dearer and sharper than the last: a bound for each tile, a promise for each
offset from the variance of its levels, and the exact mutual information for a shortlist.
"""

from numba.extending import register_jitable

from ahc022.solver.kernels.lanes import (
    Lanes,
    argmax,
    at_least,
    first_bit,
    kernel,
    largest,
    least,
    load,
    log,
    maximum,
    spread,
    store,
    total,
)
from ahc022.solver.kernels.state import LANES, State
from ahc022.solver.rules import MAX_TEMPERATURE, placement_cost

register_jitable(placement_cost)

MARGIN = 9  # bins beyond the field's range that noise can reach


@kernel
def survey(g: State) -> None:
    """Tabulate a new `field` by tile."""
    g.placement = placement_cost(g.field[: g.L, : g.L])
    coldest, hottest, levels = MAX_TEMPERATURE, 0, 0.0
    for y in range(g.L):
        for x in range(g.L):
            temperature, cell = g.field[y, x], y * g.L + x
            g.temperature[cell], g.cell_level[cell] = temperature, g.level[temperature]
            coldest, hottest = min(coldest, temperature), max(hottest, temperature)
            levels += g.cell_level[cell]
    for cell in range(g.L * g.L):
        for lane in range(LANES):
            g.patch[cell, lane] = g.temperature[g.patch_cell[cell, lane]]
            g.patch_level[cell, lane] = g.cell_level[g.patch_cell[cell, lane]]
    for cell in range(g.L * g.L):
        patch = load(g.patch_level[cell], 0)
        g.patch_low[cell], g.patch_high[cell] = least(patch), largest(patch)
    for j in range(g.N):
        for tile in range(g.tiles):
            cell = g.corner[tile, j]
            g.low[j, tile], g.high[j, tile] = g.patch_low[cell], g.patch_high[cell]
    g.mean_level = levels / (g.L * g.L)
    g.first_bin = max(g.bin_of[coldest] - MARGIN, 0)
    g.last_bin = min(g.bin_of[hottest] + MARGIN, g.bin_of[MAX_TEMPERATURE])


@kernel
def _nats(g: State, variance: Lanes) -> Lanes:
    """A guess at the information: half the variance at first, levelling off near the entropy."""
    return variance / (2 + variance * (0.6 / g.entropy))


@kernel
def _bound_tiles(g: State) -> None:
    """The variance is at most the mean square about anything: the likeliest exit, or a constant.

    That is seldom near the truth, so only a share `slack` of it is believed.
    """
    lead = g.live_exit[0]
    for tile in range(0, g.tiles, LANES):
        if g.live_chance[0] > 0.5:
            first, low, high = 1, load(g.low[lead], tile), load(g.high[lead], tile)
        else:
            first, low, high = 0, spread(g.mean_level), spread(g.mean_level)
        square = spread(0)
        for n in range(first, g.live):
            j = g.live_exit[n]
            gap = maximum(load(g.high[j], tile) - low, high - load(g.low[j], tile))
            square += g.live_chance[n] * gap * gap
        store(g.bound, tile, _nats(g, g.slack * square) * load(g.best_thrift, tile))


@kernel
def _promise(g: State, tile: int) -> Lanes:
    base = load(g.patch_level[g.corner[tile, g.live_exit[0]]], 0)
    mean, square = spread(0), spread(0)
    for n in range(1, g.live):
        gap = load(g.patch_level[g.corner[tile, g.live_exit[n]]], 0) - base
        mean += g.live_chance[n] * gap
        square += g.live_chance[n] * gap * gap
    return _nats(g, square - mean * mean) * load(g.thrift[tile], 0)


@kernel
def _shortlist(g: State) -> int:
    """List the most promising offsets, best first, and return how many there are."""
    _bound_tiles(g)
    size, bar = 0, 1e-15
    while True:
        tile = argmax(g.bound, g.tiles)
        if not g.bound[tile] > bar:
            break
        g.bound[tile] = 0
        promise = _promise(g, tile)
        store(g.promise, 0, promise)
        bar = max(bar, g.near * largest(promise))
        bits = at_least(promise, bar)
        while bits:
            lane, at = first_bit(bits), size
            bits &= bits - 1
            while at > 0 and g.short_promise[at - 1] < g.promise[lane]:
                g.short_promise[at] = g.short_promise[at - 1]
                g.short_offset[at] = g.short_offset[at - 1]
                at -= 1
            g.short_promise[at], g.short_offset[at] = g.promise[lane], g.offset_at[tile, lane]
            size = min(size + 1, g.shortlist)
        if size == g.shortlist:
            bar = max(bar, g.short_promise[size - 1])
    while size > 1 and g.short_promise[size - 1] < bar:
        size -= 1
    return size


@kernel
def information(g: State, offset: int) -> float:
    """The nats that a reading gives: H(bin) - H(bin | exit). Leaves log P(bin) in `log_mix`."""
    tile, lane = divmod(g.slot[offset], LANES)
    noise = 0.0
    for n in range(g.live):
        temperature = g.patch[g.corner[tile, g.live_exit[n]], lane]
        g.live_temperature[n] = temperature
        noise += g.live_chance[n] * g.bin_entropy[temperature]
    entropy = spread(0)
    for start in range(g.first_bin, g.last_bin + 1, LANES):
        mix = spread(0)
        for n in range(g.live):
            mix += g.live_chance[n] * load(g.in_bin[g.live_temperature[n]], start)
        log_mix = log(mix)
        store(g.log_mix, start, log_mix)
        entropy -= mix * log_mix
    return total(entropy) - noise


@kernel
def best_offset(g: State) -> float:
    """Set `offset`, and return its nats."""
    best, g.offset = 0.0, 0
    for n in range(_shortlist(g) if g.live > 1 else 0):
        offset = g.short_offset[n]
        nats = information(g, offset)
        if nats * g.cost[g.offset] > best * g.cost[offset]:
            best, g.offset = nats, offset
    return best
