"""Is B better than A? A test that may look after every case, and stops once the answer is known.

    test = SequentialTest(planned=100)
    decision = test.decide(b[:n] - a[:n])    # in the planned order, as often as you like
    if decision.over: ...

At each look it takes Student's interval for the mean difference, widened so that the intervals of
all the looks hold together 95% of the time (repeated confidence intervals). After a share t of the
planned cases, the width is that of

    z = k + EXTRA · (1 − t) ^ BEND

standard errors of normal noise, and k is solved for. Early looks are strict, so the last is nearly
as sharp as a fixed test. Outliers are allowed for in `_lead`.

It also gives up, with no verdict, when B has little chance of ending ahead. After n of N cases,
with mean m and deviation s, that chance is Student's distribution at m / (s · √(1/n − 1/N)).
"""

import math
from typing import NamedTuple

import numpy as np
import scipy  # which loads `special`, in 0.1 s, only when it is used
from numpy.typing import ArrayLike

from ahc022.tester.stats import Bools, Floats, Ints
from ahc022.tester.stats.paired import FEWEST_WITHOUT_SPREAD, Interval

ERROR = 0.043
"""The chance of a false verdict. It is under 5%, as Student is exact only for normal noise."""
EXTRA, BEND = 1.1, 0.4
FIRST_LOOK = 8
LOOK_GROWTH = 1.02
ALIKE = 0.15
OUTLIER = 3.0
"""A difference is an outlier beyond this many times the median size of the first ones."""
LEAST_HOPE = 0.03
FEWEST_TO_GIVE_UP = 14
"""A clear loss gets its verdict by then, which tells more than giving up does."""
FEWEST_TIES, MOST_TIES = 60, 300
GRID, STEPS = 101, 3


class Decision(NamedTuple):
    """The state of a test. `difference.cases` is the number of cases at which it was taken."""

    sign: int
    """1 if B is better, -1 if it is worse, and 0 with no verdict."""
    difference: Interval
    over: bool

    @property
    def verdict(self) -> str:
        return {1: "better", -1: "worse", 0: "no clear difference"}[self.sign]


class Course(NamedTuple):
    """How things stand after each case. The last axis is the cases."""

    mean: Floats
    deviation: Floats
    low: Floats
    high: Floats
    sign: Ints
    over: Bools

    def after(self, cases: int) -> Decision:
        """The decision of one race after so many cases, even if it could have stopped before."""
        mean, deviation, low, high, sign, over = (column[cases - 1].item() for column in self)
        return Decision(sign, Interval(mean, low, high, cases, deviation), over)


class SequentialTest:
    """The test. The chance of a false verdict is 5% for `tests` such tests together.

    for_proof: give up when B has little chance of being proven better, not just of ending ahead.
    """

    def __init__(self, planned: int, tests: int = 1, for_proof: bool = False) -> None:
        self.planned = planned
        self.looks = _looks(planned)
        """The numbers of cases at which it can stop: all up to 50, and then every 2%."""
        self._bounds = _bounds(self.looks, ERROR / tests)
        self._goal = self._bounds[-1] if for_proof else 0.0
        self._critical = -scipy.special.stdtrit(
            np.maximum(self.looks - 1, 1), scipy.special.ndtr(-self._bounds)
        )

    def looks_at(self, cases: int) -> bool:
        """Whether to take the standing after so many cases: at a look, or before the first."""
        return cases < FIRST_LOOK or cases in self.looks

    def decide(self, differences: ArrayLike, least_for_better: int = 0) -> Decision:
        """The decision at the first stop. `differences` are B − A, where more is better.

        least_for_better: a B that is better plays on to so many cases, if that many are planned.
        """
        values = np.asarray(differences, dtype=float)
        if not values.size:
            return Decision(0, Interval(math.nan, -math.inf, math.inf, 0, 0.0), False)
        course = self.course(values)
        enough = np.arange(1, len(values) + 1) >= min(least_for_better, self.planned)
        over = course.over & ((course.sign <= 0) | enough)
        stop = int(over.argmax()) + 1 if over.any() else len(values)
        return course._replace(over=over).after(stop)

    def course(self, differences: Floats) -> Course:
        """The state of the test after every case, for any number of races at once."""
        n = np.arange(1, differences.shape[-1] + 1)
        look, share = np.searchsorted(self.looks, n), n / self.planned
        looking = self.looks[look] == n
        mean, deviation = differences.cumsum(-1) / n, _deviation(differences)

        size = np.median(np.abs(differences[..., :FIRST_LOOK]), axis=-1, keepdims=True)
        cap = np.where(size > 0, OUTLIER * size, np.inf)
        low, better = self._lead(differences, cap, look)
        below, worse = self._lead(-differences, cap, look)
        sign = looking * (better.astype(np.intp) - worse)

        with np.errstate(divide="ignore", invalid="ignore"):
            lead = mean * np.sqrt(n) / deviation - self._goal * np.sqrt(share)
            lead /= np.sqrt(1 - share)
        hopeless = lead < scipy.special.stdtrit(np.maximum(n - 1, 1), LEAST_HOPE)
        hopeless &= n >= FEWEST_TO_GIVE_UP
        tied = (differences != 0).cumsum(-1) == 0
        hopeless |= tied & (n >= np.clip(self.planned // 2, FEWEST_TIES, MOST_TIES))
        over = (sign != 0) | (looking & hopeless) | (share == 1)
        return Course(mean, deviation, low, -below, sign, over)

    def _lead(self, differences: Floats, cap: Floats, look: Ints) -> tuple[Floats, Bools]:
        """The interval's lower end, and whether the mean is clearly above 0.

        One huge win, such as the other side's failure, would widen the interval and so hide a
        clear lead. Capping the wins can only lower the mean, so their bound holds for it too.
        """
        n = np.arange(1, differences.shape[-1] + 1)
        both = np.stack([differences, np.minimum(differences, cap)])
        total, squares = both.cumsum(-1), (both**2).cumsum(-1)
        margin = self._critical[look] * _deviation(both) / np.sqrt(n)
        low = np.where(n >= max(self.looks[0], FEWEST_WITHOUT_SPREAD), total / n - margin, -np.inf)
        # Differences of one size are coin tosses, whose spread is small by chance more often than
        # Student allows. The more alike they are, the more it takes the spread around zero.
        alike = (_effective_size(both) / n) ** ALIKE
        clear = total >= self._bounds[look] * np.sqrt(squares) * alike
        enough = (differences != 0).cumsum(-1) >= FEWEST_WITHOUT_SPREAD
        return low.max(axis=0), enough & (clear & (low > 0)).any(axis=0)


def _deviation(values: Floats) -> Floats:
    n, total = np.arange(1, values.shape[-1] + 1), values.cumsum(-1)
    return np.sqrt(np.maximum((values**2).cumsum(-1) - total**2 / n, 0) / np.maximum(n - 1, 1))


def _effective_size(values: Floats) -> Floats:
    """The effective sample size: about how many of the cases so far make up the spread."""
    squares = values**2
    with np.errstate(divide="ignore", invalid="ignore"):
        return squares.cumsum(-1) ** 2 / (squares**2).cumsum(-1)


def _looks(planned: int) -> Ints:
    looks = [min(FIRST_LOOK, planned)]
    while looks[-1] < planned:
        looks.append(min(planned, math.ceil(looks[-1] * LOOK_GROWTH)))
    return np.array(looks)


def _bounds(looks: Ints, error: float) -> Floats:
    """The |z| to pass at each look, so that a normal random walk ever does with chance `error`."""
    shape = EXTRA * (1 - looks / looks[-1]) ** BEND
    k = wanted = -scipy.special.ndtri(error / 2)
    for _ in range(STEPS):  # On this scale the slope is close to 1.
        k += scipy.special.ndtri(_chance_to_pass(looks, k + shape) / 2) + wanted
    return k + shape


def _chance_to_pass(looks: Ints, bounds: Floats) -> float:
    """The chance that a random walk ever passes a bound. It is followed on a grid."""
    at, weight, passed = np.zeros(1), np.ones(1), 0.0
    for edge, step in zip(bounds * np.sqrt(looks), np.sqrt(np.diff(looks, prepend=0)), strict=True):
        passed += 2 * scipy.special.ndtr((at - edge) / step) @ weight
        width = 2 * edge / GRID
        grid = (np.arange(GRID) - GRID // 2) * width
        density = np.exp(-(((grid[:, None] - at) / step) ** 2) / 2) / math.sqrt(2 * math.pi) / step
        at, weight = grid, density @ weight * width
    return passed
