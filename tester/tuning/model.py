"""A model of what every point in the space is worth, from the games so far.

A point is worth its mean score, which a Gaussian process gives, less what its bad games cost:
timeouts, other failures and outliers. Figures are in `unit`s of the measure above `level`, so they
are about 1 in size.
"""

import math
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array
from scipy.special import ndtr

from ahc022.tester.stats import Bools, Floats, Ints
from ahc022.tester.stats.measures import Scale
from ahc022.tester.tuning.cube import Cube
from ahc022.tester.tuning.gaussian_process import GaussianProcess, features, prior
from ahc022.tester.tuning.hazards import CLEAR_FAILURES, CLEAR_OUTLIERS, Design, bad_games, timeouts
from ahc022.tester.tuning.slopes import fitted_slopes
from ahc022.tester.tuning.table import GameSummary, GameTable

FIRST_ROUNDS = 3
LATEST_GAMES = 5000
"""Hazards and slopes are fitted to so many games at most."""
STAND_INS = 40
MANY_FAIL = 0.3
SURE = 3.0
"""So many standard deviations also cover the luck that made a point look best."""
ALIKE, NEAR, OTHER_CHOICE = 0.1, 0.2, 0.3
"""Distances in the cube: values that count as one, the reach of a trial, and between choices."""


class Doubt(NamedTuple):
    """What is unknown of the score, or of a hazard's load, at some points.

    slope: how much a point's worth moves with its height. noise: the variance of a trial there.
    """

    covariance: Floats
    slope: Floats
    noise: Floats


class SurrogateModel:
    """The model of a table of games. `points` are its last rows, and one must have a legal game.

    z: each case's features, which have no columns unless values follow them.
    slopes: those with which a point is played. peaks: those by which the score's peak moves.
    They differ where a hazard, and not the score, holds a parameter back.
    edges: the hazards that make a game fail, which are `timeouts` and `crashes` where they exist.
    earlier: a model of fewer games, which lends its settings as a start.
    """

    def __init__(
        self,
        cube: Cube,
        points: Floats,
        table: GameTable,
        scale: Scale,
        z: Floats,
        earlier: Self | None = None,
    ) -> None:
        self.cube, self.points, self.z = cube, points, z
        self._first_row = table.rows.max() + 1 - len(points)
        self._placed = table.rows >= self._first_row  # a baseline that is no point has no place
        self.slopes = self.peaks = self._last_slopes(table.only(self._placed))
        self._fit_score(GameSummary(table, scale, len(z)), features(cube, points), earlier)
        for _ in range((1 if earlier else FIRST_ROUNDS) * bool(z.size and cube.movable)):
            self._fit_peaks(table)
            seen, moved = self._recentred(table)
            self._fit_score(GameSummary(table, scale, len(z), moved), seen, self)
        self._fit_hazards(table)
        self.play_with(self.slopes, points[np.nanargmax(self.summary.overall[self._first_row :])])

    def _last_slopes(self, games: GameTable) -> Floats:
        games = games.only(slice(-max(20, len(games.rows) // 8), None))
        apart = np.nan_to_num(games.points - self.points[games.rows - self._first_row])
        return np.linalg.lstsq(self.z[games.cases], apart, rcond=None)[0].T

    def _fit_score(self, summary: GameSummary, seen: Floats, earlier: Self | None) -> None:
        """`seen` has the features of each row that has a point."""
        self.summary, self._seen, rows = summary, seen, slice(self._first_row, None)
        scored = ~np.isnan(summary.means[rows])
        self.scored: Floats = self.points[scored]  # the points that had a legal game
        means, counts = summary.means[rows][scored], summary.counts[rows][scored]
        self.level = float(np.median(means))
        spread = np.quantile(means, 0.9) - np.quantile(means, 0.25)
        least = max(np.sqrt(summary.variance) / 2, np.ptp(means) / 1000)
        self.unit = float(max(spread, least)) or summary.failure_cost or 1.0
        self.game_variance = summary.variance / self.unit**2

        y, noise = (means - self.level) / self.unit, self.game_variance / counts
        gaps, z = np.maximum(0, np.quantile(y, 0.9) - y), earlier.score.z if earlier else None
        score = GaussianProcess(prior(self.cube, True), z, seen[scored], y, noise, gaps)
        for _ in range(1 if earlier else FIRST_ROUNDS):
            gaps = score.fitted.max() - score.fitted
            score = score.given(y, noise, gaps).tuned()
        self.score: GaussianProcess = score

    def _latest(self, wanted: Bools) -> Bools:
        """The latest of these games that have a point."""
        used = self._placed & wanted
        return used & (np.cumsum(used[::-1])[::-1] <= LATEST_GAMES)

    def _noise(self, heights: Floats, games: int) -> Floats:
        """The variance of the mean of so many games, at points of these heights."""
        score = self.score
        gaps = np.maximum(0, score.fitted.max() - heights)
        return self.game_variance / games + score.scatter**2 + (score.distrust * gaps) ** 2

    def _fit_peaks(self, table: GameTable) -> None:
        used = self._latest(~np.isnan(table.scores) & ~self.summary.outliers)
        x, z = table.points[used], self.z[table.cases[used]]
        known = x, z, table.cases[used], self.summary.worth[used] / self.unit
        for _ in range(2):
            noise = self._noise(self.height(x - z @ self.peaks.T), games=1)
            self.peaks = fitted_slopes(self.height, self.peaks, self.cube.movable, known, 1 / noise)

    def _recentred(self, table: GameTable) -> tuple[Floats, Floats]:
        """Each row's mean features, and how much more each game is worth than its row's mean.

        Seen from the peak of its own case, each game of a row was played at another point.
        """
        games, moved = table.only(self._placed), np.zeros(len(table.rows))
        seen = features(self.cube, games.points - self.z[games.cases] @ self.peaks.T)
        rows, good = games.rows - self._first_row, ~np.isnan(games.scores)
        weights = 1e-9 + (good & ~self.summary.outliers[self._placed])
        mean = csr_array((weights / np.bincount(rows, weights)[rows], (rows, range(len(rows)))))
        heights = self.score.mean(seen)
        moved[self._placed] = (heights - (mean @ heights)[rows]) * self.unit
        return mean @ seen, moved

    def _fit_hazards(self, table: GameTable) -> None:
        """A case that always fails tells no points apart, and is left out."""
        summary, design = self.summary, Design(self.cube, self.z)
        self.cases: Ints = np.unique(table.cases[~np.isnan(table.scores)])
        used = self._latest(np.isin(table.cases, self.cases))
        games, cost = table.only(used), summary.failure_cost / self.unit
        failed = np.isnan(games.scores)
        self.timeouts, late = timeouts(design, games.points, games.cases, games.times, cost)
        found, self._usual_loss, self._bad_variance = [], 0.0, 0.0
        for among, bad, each, clear in (
            (~late, failed, cost, CLEAR_FAILURES),
            (~failed, summary.outliers[used], summary.outlier_cost / self.unit, CLEAR_OUTLIERS),
        ):
            x, cases = games.points[among], games.cases[among]
            found.append(hazard := bad_games(design, x, cases, bad[among], each, clear))
            self._usual_loss += 0 if hazard else each * bad[among].mean()
            self._bad_variance += each**2 * bad.var()
        self.crashes = found[0]
        self.edges = [hazard for hazard in (self.timeouts, self.crashes) if hazard]
        self.hazards = [hazard for hazard in (self.timeouts, *found) if hazard]

    def play_with(self, slopes: Floats, point: Floats) -> None:
        """Use these slopes, and choose cases to stand for all: most densely the riskiest there."""
        self.slopes, self._stand_ins = slopes, []
        ends = np.unique(np.geomspace(1, len(self.cases), STAND_INS).round().astype(int))
        shares = np.diff(ends, prepend=0) / len(self.cases)
        for hazard in self.hazards:
            order = np.argsort(-hazard.risks(self.on_cases(point, self.cases), self.cases))
            self._stand_ins.append((hazard, self.cases[order[ends - 1]], shares))

    def keep_further(self, point: Floats, spreads: float) -> None:
        """Widen the margins by so many times the spread of the cases' loads at that point."""
        for hazard in self.edges:
            loads, _ = hazard.load.at(self.on_cases(point, self.cases), self.cases)
            hazard.margin += spreads * math.sqrt(loads.var() + 4 * hazard.noise)

    def slowest(self, point: Floats) -> float | None:
        """The share of the time limit that the point should take on its slowest case."""
        if not self.timeouts:
            return None
        return math.exp(
            self.timeouts.load.at(self.on_cases(point, self.cases), self.cases)[0].max()
        )

    def on_cases(self, points: Floats, cases: Ints, slopes: Floats | None = None) -> Floats:
        """What the points play on those cases, with a new last axis but one."""
        slopes = self.slopes if slopes is None else slopes
        if not slopes.any():
            return points[..., None, :]
        moved = points[..., None, :] + self.z[cases] @ slopes.swapaxes(-1, -2)
        numbers = list(self.cube.axes)
        moved[..., numbers] = moved[..., numbers].clip(0, 1)
        return moved

    def height(self, points: Floats) -> Floats:
        """The expected score, without bad games."""
        return self.score.mean(features(self.cube, points))

    def worth(self, points: Floats, caution: float = 0.0) -> Floats:
        """The expected worth of each point, less `caution` standard deviations of its score."""
        seen = features(self.cube, points)
        worth = self.score.mean(seen) - (caution * self.score.deviation(seen) if caution else 0)
        return worth - self._lost(points)

    def _lost(self, points: Floats) -> Floats:
        """What bad games are expected to cost at each point."""
        lost = np.full(len(points), self._usual_loss)
        for hazard, cases, shares in self._stand_ins:
            lost += hazard.cost * hazard.chances(self.on_cases(points, cases), cases) @ shares
        return lost

    def lies_past_failures(self, point: Floats) -> bool:
        """Whether many games fail between the point and the nearest one that was played safely.

        The model has seen no legal game out there, so it cannot know that they stop failing.
        """
        many = self._usual_loss + MANY_FAIL * self.summary.failure_cost / self.unit
        safe = self.scored[self._lost(self.scored) < many]
        if not (len(safe) and self.edges):
            return False
        steps = np.nan_to_num(safe - point)
        step = steps[np.linalg.norm(steps, axis=1).argmin()]
        step[[*self.cube.choices]] = 0
        return bool(np.any(self._lost(point + np.linspace(0, 1, 20)[:, None] * step) > many))

    def gain(self, point: Floats) -> float:
        """How much better than the baseline a point is, in the measure's own unit."""
        worth = self.worth(np.vstack([point, self.points[0]])) * self.unit + self.level
        return float(worth[0] - (worth[1] if self.knows_baseline else self.summary.overall[0]))

    @property
    def knows_baseline(self) -> bool:
        """Otherwise the baseline is known only by its own games."""
        return not (self._first_row or np.isnan(self.summary.means[0]) or self.slopes.any())

    def sure_gain(self, point: Floats) -> float:
        """A gain that the point is likely to have at least, although it was chosen as the best."""
        if self.knows_baseline:
            pair = self.score.covariance(features(self.cube, np.vstack([point, self.points[0]])))
            variance = pair.trace() - 2 * pair[0, 1]
        else:
            seen, own = features(self.cube, point[None]), self.summary.counts[0]
            variance = self.score.deviation(seen)[0] ** 2 + self.game_variance / max(1, own)
        return self.gain(point) - SURE * math.sqrt(max(0, variance)) * self.unit

    def misses(self, line: Floats, column: int) -> Floats:
        """For points along one parameter: how far the games near each clearly are from `worth`.

        To find the peak, the model gives little weight to very bad games. An effect needs them.
        Each choice has been tried at the baseline, which tells its effect from the others'.
        """
        rows = slice(-len(self.points), None)
        apart = np.nan_to_num(np.abs(line[:, None] - self.points), nan=1)
        choices = list(self.cube.choices)
        apart[..., choices] = OTHER_CHOICE * (apart[..., choices] > 0)
        games = self.summary.games[rows]
        distances = np.linalg.norm(apart, axis=2)
        weights = games * np.exp(-((distances / NEAR) ** 2) / 2) * (apart[..., column] < ALIKE)
        if column not in choices:  # a far trial may be bad for another reason
            weights *= distances < NEAR
        weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1e-300)
        variance = self.game_variance + self._bad_variance
        found = weights @ self._errors
        return np.where(found**2 > SURE**2 * variance * (weights**2 @ (1 / games)), found, 0)

    @cached_property
    def _errors(self) -> Floats:
        """How far each row's games, the bad ones too, are above the model's worth for them."""
        overall = (self.summary.overall[self._first_row :] - self.level) / self.unit
        return overall - self.score.mean(self._seen) + self._lost(self.points)

    def draws(self, points: Floats, count: int, rng: np.random.Generator) -> Floats:
        """Worths that may be the true ones, with a row for each draw."""
        worth = self.score.draws(features(self.cube, points), count, rng)
        for hazard, cases, shares in self._stand_ins:
            chances = hazard.draws(self.on_cases(points, cases), cases, count, rng)
            worth -= hazard.cost * (shares @ chances).T
        return worth

    def doubts(self, points: Floats, games: int) -> list[Doubt]:
        """The doubt about the score and about each hazard's load, for trials of that size.

        Every game shows its time, so there is little doubt about timeouts.
        """
        seen, score = features(self.cube, points), self.score
        noise = self._noise(score.mean(seen), games)
        found = [Doubt(score.covariance(seen), np.ones(len(points)), noise)]
        for hazard, cases, shares in self._stand_ins:
            played = self.on_cases(points, cases)
            risks = hazard.risks(played, cases)
            noise /= np.maximum(1e-9, 1 - ndtr(risks) @ shares)
            if hazard is not self.timeouts:
                covariance = hazard.load.covariance(played[:, 0], cases[0])
                spread, rises = (
                    np.sqrt(hazard.noise + np.diag(covariance)),
                    np.exp(-(risks**2) / 2) / 2.5,
                )
                told = np.maximum(1e-9, rises[:, 0] ** 1.5) / spread**2
                found.append(Doubt(covariance, hazard.cost * (rises @ shares) / spread, 1 / told))
        return found
