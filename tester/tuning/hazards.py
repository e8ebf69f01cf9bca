"""The chance of a bad game, for any values on any case.

A game has a *load*: a sum of one curve for each parameter, plus an offset for its case. The game is
bad if its load, with some noise, is above 0. The load is known in one of two ways:

    `timeouts`   sees each game's time. The load is the logarithm of its share of the time limit.
    `bad_games`  sees only which games were bad, so it knows only the sign of each load.

    X: the design, with a row for each game.    y, h: readings of the loads, and their precisions.
    y = Xw + o[case] + noise,    w ~ N(0, diag v),    o ~ N(0, u)

Each part of a curve has its own variance v, which MacKay's rule learns with u. So a parameter that
does not add to the load drops out, and an edge becomes as sharp as the games show it to be.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.sparse import csr_array
from scipy.special import log_ndtr, ndtr, ndtri

from ahc022.tester.stats import Bools, Floats, Ints
from ahc022.tester.tuning.cube import Cube

MARGIN = 0.05
"""The slowest case is kept this share of the time limit below it."""
FEWEST_FORESEEN = 3
CLEAR_FAILURES, CLEAR_OUTLIERS = 3.0, 10.0
"""A hazard must make its games this much more likely than one rate does, as a logarithm. Every
noisy solver has outliers, and a hazard that is not really there would mislead the search."""
FIRST_STEPS, STEPS, DAMPING, TIME_STEPS = 10, 40, 0.6, 6
SHARPER = 0.8
"""A step may change the noise by this factor, so that a sharp edge is soon seen as one."""
WAVE, STEEPNESS = 6.0, 5.0
LEAST_TIME_NOISE = 0.003
OF_NUMBER, OF_CHOICE, OF_CASE = (1, 1, 0.1, 0.1, 0.01), 0.1, 0.03
"""The usual variance of each part. MacKay's rule counts it as `TRUST` of one reading."""
TRUST, FIRST_FACTOR, LEVEL_VARIANCE = 0.1, 1000.0, 1e6


class Design:
    """The columns of X: a constant, and for each parameter a few parts of its curve.

    A number has a line on its own scale and one on the other scale, as time is often a power of it.
    It also has a wall at each end, and a wave. A choice has a flag for each alternative. The last
    columns are the features z, which belong to the case.

    parts: the part of each column but the constant. of_case: each case's columns.
    """

    def __init__(self, cube: Cube, z: Floats) -> None:
        self.cube, self.z, count, features = cube, z, len(cube.axes), z.shape[1]
        usual = [*np.repeat(OF_NUMBER, count), *[OF_CHOICE] * len(cube.choices)]
        self.usual = np.array(usual + [OF_CASE] * features)
        sizes = [1] * 4 * count + [2] * count + [*map(len, cube.choices.values())] + [1] * features
        self.parts: Ints = np.repeat(range(len(sizes)), sizes)
        self.of_case: Floats = np.pad(z, [(0, 0), (1 + len(self.parts) - features, 0)])

    def __call__(self, points: Floats) -> Floats:
        cube = self.cube
        x = points[..., list(cube.axes)]
        other = [axis.other_place(points[..., [k]]) - 0.5 for k, axis in cube.axes.items()]
        flags = [points[..., [k]] == np.arange(len(each)) for k, each in cube.choices.items()]
        walls = np.exp(-STEEPNESS * x), np.exp(STEEPNESS * (x - 1))
        waves = np.stack([np.cos(WAVE * x), np.sin(WAVE * x)], -1).reshape(*x.shape[:-1], -1) / 4
        columns = [np.ones((*x.shape[:-1], 1)), x - 0.5, *other, *walls, waves, *flags]
        columns.append(np.zeros((*x.shape[:-1], self.z.shape[1])))
        return np.nan_to_num(np.concatenate(columns, axis=-1))


class Load:
    """The posterior of w and o, which `step` fits to the games at those points on those cases."""

    def __init__(self, design: Design, points: Floats, cases: Ints) -> None:
        self.design, self._x, self._cases = design, design(points), cases
        games = np.arange(len(cases))
        self._of_case = csr_array(
            (np.ones(len(games)), (cases, games)), (len(design.z), len(games))
        )
        self._v, self._u = FIRST_FACTOR * design.usual, FIRST_FACTOR * OF_CASE

    def step(self, h: Floats, pull: Floats) -> None:
        """Fit to the readings y = pull / h, with the offsets eliminated. Then learn v and u."""
        x, parts = self._x + self.design.of_case[self._cases], self.design.parts
        v = np.append(LEVEL_VARIANCE, self._v[parts])
        self._own = own = 1 / (self._of_case @ h + 1 / self._u)  # each offset's variance, given w
        sums, level = self._of_case @ (h[:, None] * x), self._of_case @ pull * own
        self._centres = centres = sums * own[:, None]
        precision = x.T @ (h[:, None] * x) - sums.T @ centres + np.diag(1 / v)
        self._root = solve_triangular(cholesky(precision), np.eye(len(v)))
        self._covariance = covariance = self._root @ self._root.T
        self._w = w = covariance @ (x.T @ pull - sums.T @ level)
        self.offsets: Floats = level - centres @ w

        known = np.bincount(parts, 1 - (np.diag(covariance) / v)[1:])
        self._v = (np.bincount(parts, w[1:] ** 2) + TRUST * self.design.usual) / (known + TRUST)
        known = np.sum(1 - (own + (centres @ covariance * centres).sum(axis=1)) / self._u)
        self._u = (self.offsets @ self.offsets + TRUST * OF_CASE) / (known + TRUST)
        self.offsets += self.design.of_case @ w  # from here on, they include the features' part
        self._centres = centres - self.design.of_case

    def of_games(self) -> tuple[Floats, Floats]:
        return self._at(self._x, self._cases)

    def at(self, points: Floats, cases: Ints) -> tuple[Floats, Floats]:
        """The mean and the variance. The points' last axis but one goes with the cases, or is 1."""
        return self._at(self.design(points), cases)

    def _at(self, x: Floats, cases: Ints) -> tuple[Floats, Floats]:
        pulled, centres = x @ self._covariance, self._centres
        own = self._own + (centres @ self._covariance * centres).sum(axis=1)
        shared = np.einsum("...k,...k->...", pulled, centres[cases])
        return x @ self._w + self.offsets[cases], (pulled * x).sum(-1) - 2 * shared + own[cases]

    def draws(self, points: Floats, cases: Ints, count: int, rng: np.random.Generator) -> Floats:
        """Loads that may be the true ones, with a last axis for the draws."""
        moves = self._root @ rng.standard_normal((len(self._w), count))
        own = np.sqrt(self._own[cases, None]) * rng.standard_normal((len(cases), count))
        offsets = self.offsets[cases, None] + own - self._centres[cases] @ moves
        return self.design(points) @ (self._w[:, None] + moves) + offsets

    def covariance(self, points: Floats, case: int) -> Floats:
        x = self.design(points) - self._centres[case]
        return x @ self._covariance @ x.T + self._own[case]


@dataclass
class Hazard:
    """One kind of bad game, which is worth `cost` less than another.

    noise: the variance of one game's load. margin: is added to every load, to keep clear of 0.
    """

    load: Load
    cost: float
    noise: float
    margin: float = 0.0

    def risks(self, points: Floats, cases: Ints) -> Floats:
        """By how many standard deviations each game is expected to be bad."""
        mean, variance = self.load.at(points, cases)
        return (mean + self.margin) / np.sqrt(variance + self.noise)

    def chances(self, points: Floats, cases: Ints) -> Floats:
        return ndtr(self.risks(points, cases))

    def draws(self, points: Floats, cases: Ints, count: int, rng: np.random.Generator) -> Floats:
        return ndtr((self.load.draws(points, cases, count, rng) + self.margin) / self.noise**0.5)


def bad_games(
    design: Design, points: Floats, cases: Ints, bad: Bools, cost: float, clear: float
) -> Hazard | None:
    """None unless it explains the games better than one rate does, as bad luck is no hazard.

    The fit is by expectation propagation: each game's sign is replaced by the reading that would
    move the other games' belief just as far. That belief also gives a fair test of the fit.
    """
    if bad.all() or not bad.any():
        return None
    load, signs = Load(design, points, cases), np.where(bad, 1, -1)
    (h, pull), noise = np.zeros((2, len(bad))), 1.0
    mean, variance = np.full(len(bad), ndtri(bad.mean())), np.ones(len(bad))
    of_one_rate = np.log(np.where(bad, bad.mean(), 1 - bad.mean())).sum()
    for step in range(STEPS):
        others = 1 / np.maximum(1 / variance - h, 1e-3 / variance)
        centre, noises = (
            mean + others * (h * mean - pull),
            noise * np.array([1, SHARPER, 1 / SHARPER]),
        )
        fits = log_ndtr(signs * centre / np.sqrt(noises[:, None] + others)).sum(axis=1)
        noise, lead = noises[fits.argmax()], fits.max() - of_one_rate
        spread = np.sqrt(noise + others)
        z = signs * centre / spread
        if step == FIRST_STEPS and lead < -CLEAR_FAILURES:
            return None
        ratio = np.exp(-(z**2) / 2 - log_ndtr(z)) / np.sqrt(2 * np.pi)
        cut = ratio * (z + ratio) / spread**2
        new = cut / (1 - others * cut)
        h += DAMPING * (new - h)
        pull += DAMPING * (new * centre + (1 + new * others) * signs * ratio / spread - pull)
        load.step(h, pull)
        mean, variance = load.of_games()
    return Hazard(load, cost, noise) if lead > clear else None


def timeouts(
    design: Design, points: Floats, cases: Ints, times: Floats, cost: float
) -> tuple[Hazard | None, Bools]:
    """The hazard, and the timeouts that it explains. `times` are shares of the limit.

    There is none unless it foresees a few. So a solver that stops by its own clock just short of
    the limit is not held back. Short games tell less about the limit, and count less.
    """
    ended, late = (times > 0) & (times <= 1), times > 1
    if late.sum() < FEWEST_FORESEEN or not ended.any():
        return None, late & False
    load, y = Load(design, points[ended], cases[ended]), np.log(times[ended])
    weights, trust, noise = times[ended] / times[ended].max(), 1.0, 0.01
    for _ in range(TIME_STEPS):
        h = trust * weights**2 / noise
        load.step(h, h * y)
        errors = weights * (y - load.of_games()[0])
        usual = np.median(abs(errors[weights >= np.median(weights)]))
        noise = max(LEAST_TIME_NOISE, usual / ndtri(0.75)) ** 2
        trust = 1 / np.maximum(1, errors**2 / noise / 9)  # a game that other load held up
    mean, variance = load.at(points, cases)
    if np.sum(late & (mean > MARGIN)) < FEWEST_FORESEEN:
        return None, late & False
    explained = late & (mean + 3 * np.sqrt(variance + noise) > -MARGIN)
    return Hazard(load, cost, noise, -np.log(1 - MARGIN)), explained
