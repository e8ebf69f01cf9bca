"""Which way of cutting the cases into bands explains most of the differences between them?

For one cut and one series of n values in b bands, R² is the share of the variance that lies between
the bands. If the bands do not matter, (n − 1) · R² is about χ² with b − 1 degrees of freedom.
"""

from collections.abc import Sequence

import numpy as np
import scipy  # which loads `special`, in 0.1 s, only when it is used

from ahc022.tester.stats import Floats, Ints
from ahc022.tester.stats.paired import LEVEL


def most_telling(series: Sequence[Floats], cuts: Sequence[Sequence[Ints]]) -> int | None:
    """The best cut's position, or None if none explains more than luck would.

    A cut gives each value of each series the number of its band.
    """
    found = np.array([np.sum([*map(_explained, series, cut), (0, 0)], axis=0) for cut in cuts])
    chi_squared, freedom = found.T
    if not freedom.any():
        return None
    clear = scipy.special.chdtrc(freedom, chi_squared) < (1 - LEVEL) / len(cuts)
    clear &= freedom > 0
    return int(np.argmax(np.where(clear, chi_squared - freedom, -np.inf))) if clear.any() else None


def _explained(values: Floats, band: Ints) -> tuple[float, int]:
    """(n − 1) · R², and its degrees of freedom. Values that are not known are left out."""
    known = np.isfinite(values)
    values, band = values[known], band[known]
    if len(values) < 2 or np.ptp(values) == 0:
        return 0, 0
    values = (values - values.mean()) / values.std(ddof=1)
    sizes = np.bincount(band)
    between = np.sum(np.bincount(band, values) ** 2 / np.maximum(sizes, 1))
    return float(between), int(np.count_nonzero(sizes)) - 1
