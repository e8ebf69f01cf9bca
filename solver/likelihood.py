"""The chance of a reading, with rounding and clipping."""

import math
from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ahc022.solver.board import Floats, Ints
from ahc022.solver.rules import MAX_TEMPERATURE

FLOOR = 1e-15  # so that one wild reading cannot rule the truth out


@lru_cache(maxsize=1)
def chances(S: int) -> Floats:
    """chances[value, temperature], at least FLOOR. Tails come from the small side of the CDF."""
    top = MAX_TEMPERATURE
    # tail[d] = P(rounded noise ≥ d), for d = 0 … top + 1
    tail = np.array([math.erfc((d - 0.5) / S / math.sqrt(2)) / 2 for d in range(top + 2)])
    exactly = np.maximum(tail[:-1] - tail[1:], FLOOR)
    table = sliding_window_view(np.concatenate([exactly[:0:-1], exactly]), top + 1)[::-1].copy()
    table[0] = np.maximum(tail[:-1], FLOOR)
    table[top] = table[0, ::-1]
    table.flags.writeable = False
    return table


def bin_chances(S: int) -> tuple[Floats, Ints]:
    """in_bin[temperature, bin], and the bin of each reading. Bins make information quick to sum.

    Each clipped end is a bin of its own. The others are about 0.6 S wide, and 14 or more in number.
    """
    width = min(max(round(0.6 * S), 1), -(-MAX_TEMPERATURE // 14))
    edges = [0, *range(1, MAX_TEMPERATURE, width), MAX_TEMPERATURE]
    bin_of = np.searchsorted(edges, np.arange(MAX_TEMPERATURE + 1), side="right") - 1
    return np.ascontiguousarray(np.add.reduceat(chances(S), edges).T), bin_of


def update(row: Floats, chance: Floats) -> None:
    """Multiply one reading's chances into a row of likelihoods, and keep its maximum at 1."""
    row *= chance
    row /= row.max()
    np.maximum(row, FLOOR, out=row)
