"""Starting shapes for self-play, as charges round a hub at (0, 0). Positive charge is hot."""

import numpy as np

from ahc022.solver.board import Floats


def shapes(L: int) -> dict[str, Floats]:
    def points(*charges: tuple[int, int, float]) -> Floats:
        grid = np.zeros((L, L))
        for y, x, charge in charges:
            grid[y, x] += charge
        return grid

    d, far = L // 10, L // 2
    apart = np.minimum(np.arange(L), L - np.arange(L))
    disc = 1.0 * (np.hypot(apart[:, None], apart) <= L / 9)
    dome, wave = disc / disc.sum(), np.cos(2 * np.pi * np.arange(L) / L)
    table = [(y, x, 0.5) for y in range(3) for x in range(3)]
    return {
        "peak": points((0, 0, 1)),
        "peak and pit": points((0, 0, 1), (far, far, -1)),
        "two of each": points((-d, -d, 1), (d, d, 1), (-d, d, -1), (d, -d, -1)),
        "waves": wave[:, None] + wave,
        "plateau": points(*table, (0, 0, 2.5), (-1, 0, -1), (0, -1, -1)),
        "dome, needle on its flank": dome + points((0, L // 4, 0.8)),
        "dome, needle beside it": dome + points((0, L // 3 + 1, 0.8)),
        "dome, needle opposite": dome + points((far, far, 0.8)),
        "needle, dome opposite": np.roll(dome, (far, far), (0, 1)) + points((0, 0, 0.8)),
    }
