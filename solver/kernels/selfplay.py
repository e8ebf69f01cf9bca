"""Rehearsed games, the pull of their readings on the field, and the field that balances a pull."""

from numba.extending import register_jitable

from ahc022.solver.kernels.assignment import assign
from ahc022.solver.kernels.lanes import kernel, load, spread, total
from ahc022.solver.kernels.offsets import information
from ahc022.solver.kernels.policy import choose, observe, start
from ahc022.solver.kernels.state import LANES, State
from ahc022.solver.rules import MAX_READINGS, MAX_TEMPERATURE, clip

register_jitable(clip)


@kernel
def _add_pull(g: State) -> None:
    """What a degree more in each cell would have saved on this reading: price · ∂nats/∂P."""
    price = g.cost[g.offset] / max(information(g, g.offset), 1e-3)
    tile, lane = divmod(g.slot[g.offset], LANES)
    for n in range(g.live):
        up, down = clip(g.live_temperature[n] + 1), clip(g.live_temperature[n] - 1)
        change = spread(0)
        for b in range(g.first_bin, g.last_bin + 1, LANES):
            change += (load(g.in_bin[up], b) - load(g.in_bin[down], b)) * load(g.log_mix, b)
        slope = (g.bin_entropy[down] - g.bin_entropy[up] - total(change)) / (up - down)
        cell = g.patch_cell[g.corner[tile, g.live_exit[n]], lane]
        g.pull[cell] += price * g.live_chance[n] * slope


@kernel
def rehearse(g: State, first_noise: int, pulling: int) -> int:
    """Play against `truth` and `noise`, and return the number of wrong answers."""
    start(g)
    while g.count < MAX_READINGS and choose(g):
        if pulling:
            _add_pull(g)
        tile, lane = divmod(g.slot[g.offset], LANES)
        temperature = g.patch[g.corner[tile, g.truth[g.row]], lane]
        observe(g, g.row, g.offset, clip(temperature + g.noise[first_noise + g.count]))
    assign(g)
    wrong = 0
    for i in range(g.N):
        wrong += g.answer[i] != g.truth[i]
    return wrong


@kernel
def relax(g: State, sweeps: int, pinned: int) -> None:
    """Minimise placement(surface) - force · surface in range, by projected over-relaxation.

    A `pinned` surface is held against the top of the range, which takes up any net force. Otherwise
    the force sums to zero, and the surface is centred, where clipping takes least from readings.
    """
    L, P = g.L, g.surface
    omega = 2 / (1 + 4 / L)
    for _ in range(sweeps):
        coldest, hottest = 1e9, -1e9
        for colour in range(2):  # no cell waits for the one before it
            for y in range(L):
                row, above, below = y * L, (y - 1) % L * L, (y + 1) % L * L
                for x in range((y + colour) & 1, L, 2):
                    left, right = x - 1 if x else L - 1, x + 1 if x + 1 < L else 0
                    around = P[above + x] + P[below + x] + P[row + left] + P[row + right]
                    step = (around + 0.5 * g.force[row + x]) * 0.25 - P[row + x]
                    P[row + x] = value = clip(P[row + x] + omega * step)
                    coldest, hottest = min(coldest, value), max(hottest, value)
        shift = MAX_TEMPERATURE - hottest if pinned else (MAX_TEMPERATURE - coldest - hottest) / 2
        for cell in range(L * L):
            P[cell] += shift
