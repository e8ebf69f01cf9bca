"""Where does a chance pass 50%? Logistic curves, asymmetric where the data ask for it.

    P = (1 + exp(−(a + b·x))) ^ (−c),    c > 0, and c = 1 is the plain curve

Many curves are fitted at once, one to a row. Inside, a + b·x = centre(c) + stretch(c) · u with
u = α + β·z and z the standardised x. Centre and stretch are such that every curve passes 50% at
u = 0 with the plain curve's slope, so α and β hardly move with c. For a fixed c the likelihood is
concave, so log₂ c is profiled over a grid and then refined, each fit starting from the last.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtri

from ahc022.tester.stats import Bools, Floats, Ints
from ahc022.tester.stats.paired import LEVEL

FEWEST_TRIALS = 8
FEWEST_OF_EACH = 3
FEWEST_OF_EACH_FOR_ASYMMETRY = 10
SIGNIFICANT_DROP = float(chdtri(1, 1 - LEVEL))
# c runs from 1/16 to 16. Beyond that the curve's shape hardly changes.
DOUBLINGS = 4
# A weak prior on β, which keeps it finite where a clean cut parts successes from failures.
SLOPE_PRECISION = 1 / 20**2
ROWS_AT_ONCE = 128


class Quality(IntEnum):
    """How far a fit can be trusted. From FEW on there is no estimate."""

    GOOD = 0
    RARE = 1
    """Fewer than three successes, or failures."""
    CUT = 2
    """No overlap between successes and failures, so the slope is only a lower bound."""
    WEAK = 3
    """Not significantly better than a flat line."""
    OUTSIDE = 4
    """The 50% point lies outside the range of x."""
    FEW = 5
    ALL = 6
    NONE = 7
    CONSTANT = 8
    """x does not vary."""
    BACKWARDS = 9
    """The chance must rise with x, but it falls, or is too flat to reach 50%."""


class Curves(NamedTuple):
    """The fitted curves, with an entry for each. It is NaN where there is no estimate."""

    a: Floats
    b: Floats
    c: Floats
    midpoint: Floats
    """The x with a 50% chance."""
    slope: Floats
    """The b of a plain curve that is as steep at the midpoint."""
    drop: Floats
    """The deviance that a free c saves. NaN where there was too little to test it on."""
    quality: Ints

    def chance(self, x: ArrayLike, which: int | slice | Ints = slice(None)) -> Floats:
        """P at x, for every curve or for those in `which`."""
        with np.errstate(invalid="ignore"):
            eta = self.a[which] + self.b[which] * np.asarray(x)
            return np.exp(-self.c[which] * np.logaddexp(0, -eta))


def fit_curves(
    curve: Ints, x: Floats, success: Bools, curves: int, must_rise: bool = False
) -> Curves:
    """Fit `curves` curves, where trial k belongs to curve[k], at x[k]."""
    levels, level = np.unique(x, return_inverse=True)
    points, point = np.unique(curve * len(levels) + level, return_inverse=True)
    owner, level = np.divmod(points, max(len(levels), 1))
    columns = levels[level], np.bincount(point, success), np.bincount(point)
    width = np.bincount(owner, minlength=curves)
    start = width.cumsum() - width

    trials, successes = (np.bincount(curve, y, curves) for y in (None, success))
    quality = np.select(
        [trials < FEWEST_TRIALS, successes == trials, successes == 0, width == 1],
        [Quality.FEW, Quality.ALL, Quality.NONE, Quality.CONSTANT],
    )
    figures = np.full((6, curves), np.nan)
    wanted = np.flatnonzero(quality == Quality.GOOD)
    wanted = wanted[np.argsort(width[wanted], kind="stable")]
    for first in range(0, len(wanted), ROWS_AT_ONCE):
        rows = wanted[first : first + ROWS_AT_ONCE]
        place = np.arange(width[rows].max())
        real = place < width[rows, None]  # Short rows are padded with points of no trials.
        xs, ys, ns = (column[start[rows, None] + place * real] for column in columns)
        figures[:, rows], quality[rows] = _fit_rows(xs, ys * real, ns * real, must_rise)
    figures[:, quality >= Quality.FEW] = np.nan
    a, b, c, midpoint, slope, drop = figures
    return Curves(a, b, c, midpoint, slope, drop, quality)


def _fit_rows(x: Floats, y: Floats, n: Floats, must_rise: bool) -> tuple[Floats, Ints]:
    """Fit a curve to each row: y successes in n trials at x, with some of both outcomes."""
    trials, successes = n.sum(axis=1), y.sum(axis=1)
    failures = trials - successes
    mean = np.average(x, axis=1, weights=n)
    spread = np.sqrt(np.average((x - mean[:, None]) ** 2, axis=1, weights=n))
    z = (x - mean[:, None]) / spread[:, None]
    c = np.ones(len(x))
    line, deviance = _newton(z, y, n, c, np.c_[np.log(successes / failures), np.zeros(len(x))])
    flat = -2 * (successes * np.log(successes / trials) + failures * np.log(failures / trials))

    def span(present: Bools) -> tuple[Floats, Floats]:
        return np.where(present, z, np.inf).min(axis=1), np.where(present, z, -np.inf).max(axis=1)

    (first_win, last_win), (first_loss, last_loss) = span(y > 0), span(y < n)
    cut = (last_loss <= first_win) | (last_win <= first_loss)
    weak = flat - deviance < SIGNIFICANT_DROP
    fewest = np.minimum(successes, failures)

    drop = np.full(len(x), np.nan)
    tested = np.flatnonzero((fewest >= FEWEST_OF_EACH_FOR_ASYMMETRY) & ~cut & ~weak)
    free_c, free_line, free_deviance = _profile(z[tested], y[tested], n[tested], line[tested])
    drop[tested] = np.maximum(deviance[tested] - free_deviance, 0)
    keep = drop[tested] > SIGNIFICANT_DROP
    c[tested[keep]], line[tested[keep]] = free_c[keep], free_line[keep]

    alpha, beta = line.T
    with np.errstate(divide="ignore", invalid="ignore"):
        middle = -alpha / beta
    inside = (z.min(axis=1) <= middle) & (middle <= z.max(axis=1))
    backwards = must_rise & ((beta <= 0) | (weak & ~inside))
    quality = np.select(
        [backwards, fewest < FEWEST_OF_EACH, weak, cut, ~inside],
        [Quality.BACKWARDS, Quality.RARE, Quality.WEAK, Quality.CUT, Quality.OUTSIDE],
    )
    centre, stretch = _shape(c)
    slope = beta / spread
    a = centre + stretch * (alpha - slope * mean)
    return np.array([a, stretch * slope, c, mean + spread * middle, slope, drop]), quality


def _profile(z: Floats, y: Floats, n: Floats, plain: Floats) -> tuple[Floats, Floats, Floats]:
    """The best c of each row, with its (α, β) and deviance."""
    power, line, deviance = np.zeros(len(z)), plain.copy(), np.full(len(z), np.inf)

    def visit(powers: Floats, start: Floats) -> Floats:
        found_line, found = _newton(z, y, n, 2**powers, start)
        better = found < deviance
        for best, new in ((power, powers), (line, found_line), (deviance, found)):
            best[better] = new[better]
        return found_line

    for grid in (range(DOUBLINGS + 1), range(-1, -DOUBLINGS - 1, -1)):
        start = plain
        for k in grid:
            start = visit(np.full(len(z), float(k)), start)
    for step in (1 / 2, -1 / 2, 1 / 4, -1 / 4, 1 / 8, -1 / 8):
        visit(np.clip(power + step, -DOUBLINGS, DOUBLINGS), line)
    return 2**power, line, deviance


def _shape(c: Floats) -> tuple[Floats, Floats]:
    """centre(c) and stretch(c); 0 and 1 for the plain curve."""
    return -np.log(2 ** (1 / c) - 1), 1 / (2 * c * (1 - 2 ** (-1 / c)))


def _newton(z: Floats, y: Floats, n: Floats, c: Floats, start: Floats) -> tuple[Floats, Floats]:
    """The best (α, β) of each row for its c, and the deviance there, prior included.

    A row drops out once it has converged, and a step that loses is halved.
    """
    line, step = start.copy(), np.zeros_like(start)
    deviance = np.full(len(z), np.inf)
    rows = np.arange(len(z))
    for _ in range(100):
        if not len(rows):
            break
        trial = line[rows] + step[rows]
        found, onward, promised = _newton_step(z[rows], y[rows], n[rows], c[rows], trial)
        better = found <= deviance[rows]
        line[rows[better]], deviance[rows[better]] = trial[better], found[better]
        step[rows] = np.where(better[:, None], onward, step[rows] / 2)
        rows = rows[~better | (promised > 1e-3)]
    return line, deviance


def _newton_step(
    z: Floats, y: Floats, n: Floats, c: Floats, line: Floats
) -> tuple[Floats, Floats, Floats]:
    """The deviance at `line`, Newton's step from there, and the gain that it promises."""
    centre, stretch = _shape(c)
    alpha, beta = line.T
    eta = (centre + stretch * alpha)[:, None] + (stretch * beta)[:, None] * z
    odds = np.exp(-eta.clip(-300, 300))
    log_p = -c[:, None] * np.log1p(odds)
    q = -np.expm1(log_p)
    lost = n - y
    deviance = -2 * np.sum(y * log_p + lost * np.log(q), axis=1) + SLOPE_PRECISION * beta**2

    # By η, ln P has the derivative `rise` and ln(1 − P) has −`fall`.
    sigmoid = 1 / (1 + odds)
    rise = c[:, None] * odds * sigmoid
    fall = rise * (1 - q) / q
    first = y * rise - lost * fall
    second = np.maximum(first * sigmoid + lost * fall * (rise + fall), 0)
    g0 = stretch * first.sum(axis=1)
    g1 = stretch * np.sum(first * z, axis=1) - SLOPE_PRECISION * beta
    h00, h01, h11 = (stretch**2 * h.sum(axis=1) for h in (second, second * z, second * z * z))
    h00, h11 = h00 + 1e-9, h11 + SLOPE_PRECISION
    step = np.array([h11 * g0 - h01 * g1, h00 * g1 - h01 * g0]) / (h00 * h11 - h01**2)
    return deviance, step.T, g0 * step[0] + g1 * step[1]
