"""A model of what every point in the space is worth, from the games so far.

A point is worth its mean score, less what its failures and outliers cost. Each of the three has a
Gaussian process. Figures are in `unit`s of the measure above `level`, so they are about 1 in size.
"""

import math
from typing import NamedTuple, Self

import numpy as np
from scipy.special import expit, logsumexp, xlogy

from ahc022.tester.stats import Floats
from ahc022.tester.tuning.cube import Cube
from ahc022.tester.tuning.gaussian_process import LEVEL, GaussianProcess, Prior, features, prior
from ahc022.tester.tuning.table import BadGames, GameSummary

NEWTON_STEPS = 5
"""So many steps are taken between two changes of a process's settings."""
RISK_ROUNDS = 5
LARGEST_ODDS = 15
FIRST_ROUNDS = 3
SURE = 3.0
"""So many standard deviations also cover the luck that made a point look best."""
ALIKE, NEAR, OTHER_CHOICE = 0.1, 0.2, 0.3
"""Distances in the cube: values that count as one, the reach of a trial, and between choices."""


class Hazard:
    """The chance of a bad game at each point: a process of log-odds, fitted by Laplace's method.

    A game's log-odds are its point's height plus, if `by_case`, its case's risk of failure. Near a
    time limit the same few cases fail first, and knowing them shows where the limit lies.

    `cost` is that of one bad game. `odds` is None unless it explains the games better than one
    `rate` does, so bad games that strike at random add no noise to the search.
    """

    def __init__(
        self, prior: Prior, seen: Floats, games: BadGames, unit: float, by_case: bool
    ) -> None:
        """`seen` has the features of each row of the games."""
        bad, self.cost = games.bad.astype(float), games.cost / unit
        self.rate = rate = float(bad.mean()) if len(bad) else 0.0
        self.odds: GaussianProcess | None = None
        if rate in (0, 1):
            return
        used, rows = np.unique(games.rows, return_inverse=True)
        self.case_risks = risks = np.zeros(games.cases.max() + 1)

        def chances(heights: Floats) -> Floats:
            return expit(np.clip(heights[rows] + risks[games.cases], -LARGEST_ODDS, LARGEST_ODDS))

        def newton(heights: Floats) -> tuple[Floats, Floats]:
            chance = chances(heights)
            variance = 1 / np.bincount(rows, chance * (1 - chance))
            return heights + np.bincount(rows, bad - chance) * variance, variance

        def misfit(chance: Floats | float) -> float:
            return float(-(xlogy(bad, chance) + xlogy(1 - bad, 1 - chance)).sum())

        odds = GaussianProcess(prior, None, seen[used], *newton(np.zeros(len(used))))
        for step in range(3 * NEWTON_STEPS - 2):
            odds = odds.given(*newton(odds.fitted))
            odds = odds.tuned() if (step + 1) % NEWTON_STEPS == 0 else odds
        level, doubt = np.log(rate / (1 - rate)) / LEVEL, LEVEL**2 * bad.sum() * (1 - rate)
        of_one_rate = misfit(rate) + (level**2 + np.log1p(doubt)) / 2
        if misfit(chances(odds.fitted)) + odds.complexity > of_one_rate:
            return

        variance = 4.0
        for step in range(RISK_ROUNDS * NEWTON_STEPS if by_case else 0):
            chance = chances(odds.fitted)
            precision = np.bincount(games.cases, chance * (1 - chance)) + 1 / variance
            pull = np.bincount(games.cases, bad - chance) - risks / variance
            risks += np.clip(pull / precision, -1, 1)
            variance = float(np.mean(risks**2 + 1 / precision))
            odds = odds.given(*newton(odds.fitted))
            odds = odds.tuned() if step % NEWTON_STEPS == 2 else odds
        # With the shift, a chance is the mean over the cases wherever it is small.
        self.odds, self._shift = odds, logsumexp(risks) - np.log(len(risks))

    def chance(self, seen: Floats) -> Floats | float:
        return expit(self.odds.mean(seen) + self._shift) if self.odds else self.rate

    def draws(self, seen: Floats, count: int, rng: np.random.Generator) -> Floats | float:
        return expit(self.odds.draws(seen, count, rng) + self._shift) if self.odds else self.rate


class Doubt(NamedTuple):
    """What is unknown of one Gaussian process at some points.

    slope: how much a point's worth moves with its height. noise: the variance of a trial there.
    """

    covariance: Floats
    slope: Floats
    noise: Floats


class SurrogateModel:
    """The model of a summary of games. `points` are its last rows, and one must have a mean.

    `earlier`, a model of fewer games, lends its settings as a start.
    """

    def __init__(
        self, cube: Cube, points: Floats, summary: GameSummary, earlier: Self | None = None
    ) -> None:
        self.cube, self.points, self.summary = cube, points, summary
        rows, seen = slice(-len(points), None), features(cube, points)
        scored = ~np.isnan(summary.means[rows])
        means, counts = summary.means[rows][scored], summary.counts[rows][scored]
        self.level = float(np.median(means))
        spread = np.quantile(means, 0.9) - np.quantile(means, 0.25)
        least = max(np.sqrt(summary.variance) / 2, np.ptp(means) / 1000)
        self.unit = float(max(spread, least)) or summary.failures.cost or 1.0
        self.game_variance = summary.variance / self.unit**2

        y, noise = (means - self.level) / self.unit, self.game_variance / counts
        gaps, z = np.maximum(0, np.quantile(y, 0.9) - y), earlier.score.z if earlier else None
        score = GaussianProcess(prior(cube, True), z, seen[scored], y, noise, gaps)
        for _ in range(1 if earlier else FIRST_ROUNDS):
            gaps = score.fitted.max() - score.fitted
            score = score.given(y, noise, gaps).tuned()
        self.score: GaussianProcess = score
        flat, skipped = prior(cube, False), len(summary.means) - len(points)
        self.failures = Hazard(flat, seen, summary.failures.after(skipped), self.unit, True)
        self.outliers = Hazard(flat, seen, summary.outliers.after(skipped), self.unit, False)

    def worth(self, points: Floats, caution: float = 0.0) -> Floats:
        """The expected worth of each point, less `caution` standard deviations of its score."""
        seen = features(self.cube, points)
        worth = self.score.mean(seen) - (caution * self.score.deviation(seen) if caution else 0)
        for each in (self.failures, self.outliers):
            worth -= each.cost * each.chance(seen)
        return worth

    def gain(self, point: Floats) -> float:
        """How much better than the baseline a point is, in the measure's own unit."""
        worth = self.worth(np.vstack([point, self.points[0]])) * self.unit + self.level
        known = self.cube.space.baseline() and not np.isnan(self.summary.means[0])
        return float(worth[0] - (worth[1] if known else self.summary.overall[0]))

    def sure_gain(self, point: Floats) -> float:
        """A gain that the point is likely to have at least, although it was chosen as the best."""
        if not self.cube.space.baseline():  # the baseline is known only by its own games
            seen, own = features(self.cube, point[None]), self.summary.counts[0]
            variance = self.score.deviation(seen)[0] ** 2 + self.game_variance / max(1, own)
        else:
            pair = self.score.covariance(features(self.cube, np.vstack([point, self.points[0]])))
            variance = pair.trace() - 2 * pair[0, 1]
        return self.gain(point) - SURE * math.sqrt(max(0, variance)) * self.unit

    def misses(self, line: Floats, column: int) -> Floats:
        """For points along one parameter: how far the games near each clearly are from `worth`.

        To find the peak, the model gives little weight to very bad games. An effect needs them.
        Each choice has been tried at the baseline, which tells its effect from the others'.
        """
        rows = slice(-len(self.points), None)
        errors = (self.summary.overall[rows] - self.level) / self.unit - self.worth(self.points)
        apart = np.nan_to_num(np.abs(line[:, None] - self.points), nan=1)
        choices = list(self.cube.choices)
        apart[..., choices] = OTHER_CHOICE * (apart[..., choices] > 0)
        games = self.summary.games[rows]
        distances = np.linalg.norm(apart, axis=2)
        weights = games * np.exp(-((distances / NEAR) ** 2) / 2) * (apart[..., column] < ALIKE)
        if column not in choices:  # a far trial may be bad for another reason
            weights *= distances < NEAR
        weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1e-300)
        hazards = (self.failures, self.outliers)
        variance = self.game_variance + sum(h.cost**2 * h.rate * (1 - h.rate) for h in hazards)
        found = weights @ errors
        return np.where(found**2 > SURE**2 * variance * (weights**2 @ (1 / games)), found, 0)

    def draws(self, points: Floats, count: int, rng: np.random.Generator) -> Floats:
        """Worths that may be the true ones, with a row for each draw."""
        seen = features(self.cube, points)
        worth = self.score.draws(seen, count, rng)
        for each in (self.failures, self.outliers):
            worth -= each.cost * each.draws(seen, count, rng)
        return worth

    def doubts(self, points: Floats, games: int) -> list[Doubt]:
        """The doubt about the score and about each hazard's odds, for trials of that size."""
        seen, score = features(self.cube, points), self.score
        gaps = np.maximum(0, score.fitted.max() - score.mean(seen))
        noise = self.game_variance / games + score.scatter**2 + (score.distrust * gaps) ** 2
        noise /= np.maximum(1e-9, 1 - self.failures.chance(seen))
        found = [Doubt(score.covariance(seen), np.ones(len(points)), noise)]
        for each in (self.failures, self.outliers):
            if each.odds:
                chance = np.asarray(each.chance(seen))
                slope = np.maximum(1e-9, chance * (1 - chance))
                noise = 1 / (games * slope) + each.odds.scatter**2
                found.append(Doubt(each.odds.covariance(seen), each.cost * slope, noise))
        return found
