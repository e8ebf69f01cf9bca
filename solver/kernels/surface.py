"""The surface that balances a force against the placement cost: Poisson's equation on a torus."""

from ahc022.solver.kernels.lanes import kernel
from ahc022.solver.kernels.state import Surface
from ahc022.solver.rules import MAX_TEMPERATURE


@kernel
def relax(s: Surface, sweeps: int, pinned: int) -> None:
    """Move `height` towards the least placement - `force` · height, by projected over-relaxation.

    A `pinned` surface is held against the top of the range, which takes up any net force. Otherwise
    the force sums to zero, and the surface is centred, where clipping takes least from readings.
    """
    L, P = s.L, s.height
    omega = 2 / (1 + 4 / L)
    for _ in range(sweeps):
        coldest, hottest = 1e9, -1e9
        for colour in range(2):  # no cell waits for the one before it
            for y in range(L):
                row, above, below = y * L, (y - 1) % L * L, (y + 1) % L * L
                for x in range((y + colour) & 1, L, 2):
                    left, right = x - 1 if x else L - 1, x + 1 if x + 1 < L else 0
                    around = P[above + x] + P[below + x] + P[row + left] + P[row + right]
                    step = (around + 0.5 * s.force[row + x]) * 0.25 - P[row + x]
                    P[row + x] = value = max(0, min(MAX_TEMPERATURE, P[row + x] + omega * step))
                    coldest, hottest = min(coldest, value), max(hottest, value)
        shift = MAX_TEMPERATURE - hottest if pinned else (MAX_TEMPERATURE - coldest - hottest) / 2
        for cell in range(L * L):
            P[cell] += shift
