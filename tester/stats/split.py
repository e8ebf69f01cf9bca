"""Cutting the cases by a feature: which cut explains most, and where to switch between solvers."""

from collections.abc import Sequence
from decimal import ROUND_FLOOR, Context
from typing import NamedTuple

import numpy as np
import scipy  # which loads `special`, in 0.1 s, only when it is used

from ahc022.tester.stats import Bools, Floats, Ints
from ahc022.tester.stats.paired import LEVEL, Interval, mean_interval

FOLDS, REPEATS = 10, 5


def most_telling(series: Sequence[Floats], cuts: Sequence[Sequence[Ints]]) -> int | None:
    """The position of the cut that explains most, or None if none explains more than luck would.

    A cut gives each value of each series the number of its band. For n values in b bands, R² is
    the share of the variance that lies between the bands. If the bands do not matter,
    (n − 1) · R² is about χ² with b − 1 degrees of freedom.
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


class Threshold(NamedTuple):
    """A switch by the `feature`-th row of x. With `b_below`, B plays the cases up to `value`."""

    feature: int
    value: float
    b_below: bool
    gain: Interval


def best_threshold(x: Floats, d: Floats) -> Threshold | None:
    """The best place to switch from one solver to the other, or None if no feature varies.

    d: B's value less A's, on each case. x: a row for each feature, with a column for each case.
    A case whose feature is NaN counts as above any threshold.

    The rule that gains most on some cases is partly lucky there. So its gain is cross-validated:
    each case is played by a rule that was chosen without it. The gain is counted from the solver
    that is better alone on all the cases.
    """
    order = np.argsort(x, axis=1, kind="stable")
    ordered, place = np.take_along_axis(x, order, 1), np.argsort(order, axis=1)
    features, ends = np.nonzero(ordered[:, :-1] < ordered[:, 1:])
    if not len(ends):
        return None

    def fitted(used: Floats) -> tuple[int, int, bool]:
        """The best rule for these cases. With S the sum below, B gains S below and Σd − S above."""
        lead = np.cumsum(used[order], axis=1)[features, ends] - used.sum() / 2
        best = np.argmax(np.abs(lead))
        return int(features[best]), int(ends[best]), bool(lead[best] > 0)

    def plays_b(feature: int, end: int, b_below: bool) -> Bools:
        return (place[feature] <= end) == b_below

    rng, gains = np.random.default_rng(0), np.zeros((REPEATS, len(d)))
    for gain in gains:
        fold = rng.permutation(len(d)) % FOLDS
        for held in (fold == k for k in range(FOLDS)):
            gain[held] = (d * plays_b(*fitted(d * ~held)))[held]
    # Repeats steady the interval, but do not narrow it, as they are of the same cases.
    intervals = [mean_interval(gain - d * (d.sum() > 0)) for gain in gains]
    mean, low, high, _, deviation = np.mean(intervals, axis=0).tolist()
    feature, end, b_below = fitted(d)
    value = _between(*ordered[feature, end : end + 2].tolist())
    return Threshold(feature, value, b_below, Interval(mean, low, high, len(d), deviation))


def _between(low: float, high: float) -> float:
    """A number with few digits, from `low` up to the middle of the gap."""
    middle = str((low + high) / 2)
    short = (float(Context(digits, ROUND_FLOOR).create_decimal(middle)) for digits in range(1, 18))
    return next((value for value in short if low <= value < high), low)
