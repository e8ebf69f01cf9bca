"""Is B better than A? A mean with Student's interval, and the same for paired differences."""

import math
from typing import NamedTuple

import numpy as np
import scipy  # which loads `special`, in 0.1 s, only when it is used
from numpy.typing import ArrayLike

from ahc022.tester.stats import Floats

LEVEL = 0.95
POWER = 0.8
# Six equal signs are the fewest that a fair coin gives less than 5% of the time.
FEWEST_WITHOUT_SPREAD = 6
LEAST_LOAD_DIFFERENCE = 0.04


class Interval(NamedTuple):
    """A mean over `cases` cases. The ends are infinite where the cases cannot bound it."""

    mean: float
    low: float
    high: float
    cases: int
    deviation: float
    """The standard deviation of one case."""

    @property
    def clear(self) -> bool:
        """Whether the interval excludes zero."""
        return self.low > 0 or self.high < 0

    def to_json(self) -> dict[str, float]:
        return {"difference": self.mean, "low": self.low, "high": self.high}

    def signed(self, sign: int) -> "Interval":
        """The interval of the values times `sign`, which is 1 or -1."""
        if sign > 0:
            return self
        return self._replace(mean=0 - self.mean, low=0 - self.high, high=0 - self.low)


def mean_interval(values: ArrayLike, looks: int = 1) -> Interval:
    """The mean with its 95% interval.

    With `looks` > 1 the interval is widened so that that many of them, on separate cases, hold
    all together 95% of the time (Šidák's correction).
    """
    x = np.asarray(values, dtype=float)
    n = len(x)
    mean = float(x.mean()) if n else math.nan
    constant = n < 2 or bool(np.ptp(x) == 0)
    deviation = 0.0 if constant else float(x.std(ddof=1))
    if n < 2 or (constant and mean != 0 and n < FEWEST_WITHOUT_SPREAD):
        return Interval(mean, -math.inf, math.inf, n, deviation)
    level = (1 + LEVEL ** (1 / looks)) / 2
    half = deviation and float(scipy.special.stdtrit(n - 1, level)) * deviation / math.sqrt(n)
    return Interval(mean, mean - half, mean + half, n, deviation)


def paired_difference(a: ArrayLike, b: ArrayLike, looks: int = 1) -> Interval:
    """The mean of b − a, where a[i] and b[i] are values on the same case."""
    return mean_interval(np.subtract(b, a, dtype=float), looks)


def more_cases_needed(difference: Interval) -> int | None:
    """About how many more cases give an 80% chance to show a true difference of the size seen.

    None where there is nothing to go on: no difference at all, or no spread.
    """
    if difference.mean == 0 or difference.deviation == 0:
        return None
    z = float(scipy.special.ndtri((1 + LEVEL) / 2))
    # The last term makes up for a deviation that is itself estimated (Guenther's correction).
    spreads = z + float(scipy.special.ndtri(POWER))
    total = (spreads * difference.deviation / difference.mean) ** 2 + z**2 / 2
    return max(1, math.ceil(total) - difference.cases)


def load_difference(before: Floats, after: Floats) -> str:
    """How the CPU of the later games clearly differed, in words; or "" if it did not.

    Each has a row of `Outcome.load` for each case, which is NaN where it is not known.
    """
    logs = np.log(after / before)
    logs = logs[np.isfinite(logs).all(axis=1)]
    pace = mean_interval(logs.sum(axis=1))
    is_large = len(logs) >= FEWEST_WITHOUT_SPREAD and abs(pace.mean) >= LEAST_LOAD_DIFFERENCE
    if not (is_large and pace.clear):
        return ""
    share, speed = logs.mean(axis=0)
    if abs(share) > abs(speed):
        return f"{abs(math.expm1(share)):.0%} {'more' if share > 0 else 'less'} of the CPU"
    return f"a CPU that was {abs(math.expm1(speed)):.0%} {'faster' if speed > 0 else 'slower'}"
