"""All the games of a search, summed up for each set of values.

Trials play different cases, so a game's worth is split by least squares into its row's mean and its
case's ease. Bad games are counted apart: those that failed, and outliers, which fell far below
their row. The mean of the rest is then much less noisy.
"""

from typing import NamedTuple

import numpy as np

from ahc022.tester.stats import Bools, Floats, Ints
from ahc022.tester.stats.measures import Scale

ROUNDS, SWEEPS = 3, 3
DISTRUST = 0.5
"""A row far behind says less about a case: its error counts as this share of its gap."""
OUTLIER = 2.5
"""A game is an outlier if it is this many standard deviations below its row."""
FEWEST_FOR_OUTLIERS = 150


class GameTable(NamedTuple):
    """An entry for each game. No row is empty.

    times: shares of the time limit. points: what was played, which under `--depends` differs from
    the point of the game's row.
    """

    rows: Ints
    cases: Ints
    scores: Floats
    times: Floats
    points: Floats

    def only(self, kept: Bools | slice) -> "GameTable":
        return GameTable._make(column[kept] for column in self)


class GameSummary:
    """The figures of each row of games.

    means: each row's mean worth over all cases, without its bad games; NaN if it has no others.
    counts: how many games that rests on. variance: that of one such game.
    overall: each row's mean worth with its bad games. games: how many games each row has.
    worth, outliers: for each game. `moved` is how much of its worth is not due to its row.
    failure_cost, outlier_cost: how much less such a game is worth than another.
    """

    def __init__(
        self, table: GameTable, scale: Scale, count: int, moved: Floats | float = 0
    ) -> None:
        rows, cases, scores = table[:3]
        self.sizes = _sizes(scale, scores, cases, count)
        worth, legal = scale.values(scores, cases), ~np.isnan(scores)
        self._rows, games = rows, np.bincount(rows)
        self.games, self.worth = games, worth / self.sizes[cases]
        self._weights = _weights(self.sizes, cases, games[rows])
        outliers, shortfall = self._split(self.worth - moved, cases, legal)

        floor = float(worth[~legal].mean()) if not legal.all() else 0.0
        top = float(np.nanmax(self.means)) if legal.any() else floor
        self.outliers, self.failure_cost = outliers, max(0, top - floor)
        shares = self._weights * (games / self._sum(self._weights))[rows]
        self.outlier_cost = float((shares * shortfall)[outliers].mean()) if outliers.any() else 0.0
        each = np.where(legal, self.means[rows] - shortfall * outliers, floor)
        self.overall: Floats = self._sum(self._weights * each) / self._sum(self._weights)

    def _split(self, worth: Floats, cases: Ints, legal: Bools) -> tuple[Bools, Floats]:
        """Fit the means. Give the outliers, and how far each game is below its row and case."""
        rows, size = self._rows, len(self.sizes)
        means, trust = np.zeros(rows.max() + 1), np.ones(len(rows))
        worth = np.where(legal, worth, 0)
        outliers, shortfall = np.zeros(len(rows), bool), np.zeros(len(rows))
        self.variance, weights = 0.0, self._weights * legal
        for turn in range(ROUNDS if legal.any() else 0):
            kept = legal & ~outliers
            weights, votes = self._weights * kept, trust * kept
            of_row, of_case = self._sum(weights), np.bincount(cases, votes, size)
            for _ in range(SWEEPS):
                ease = np.bincount(cases, votes * (worth - means[rows]), size) / _nonzero(of_case)
                means = self._sum(weights * (worth - ease[cases])) / _nonzero(of_row)
            shortfall = means[rows] + ease[cases] - worth
            means += np.average(ease, weights=self.sizes * (of_case > 0))
            fitted = np.count_nonzero(of_row) + np.count_nonzero(of_case) - 1
            free = max(0.1, 1 - fitted / kept.sum())
            scatter = float(np.average(shortfall**2, weights=votes)) / free
            self.variance = float(np.average(shortfall**2, weights=votes * weights**2)) / free
            scored = np.sort(means[of_row > 0])
            gaps = np.maximum(0, scored[len(scored) * 3 // 4] - means[rows])
            trust = 1 / (1 + (DISTRUST * gaps) ** 2 / _nonzero(scatter + 1e-4 * scored.var()))
            if turn == ROUNDS - 2 and legal.sum() >= FEWEST_FOR_OUTLIERS and scatter:
                outliers = legal & (shortfall > OUTLIER * np.sqrt(scatter * free / trust))
        total = self._sum(weights)
        self.counts: Floats = total**2 / _nonzero(self._sum(weights**2))
        self.means: Floats = np.where(total > 0, means, np.nan)
        return outliers, shortfall

    def _sum(self, each: Floats | Bools) -> Floats:
        return np.bincount(self._rows, each).astype(float)


def _weights(sizes: Floats, cases: Ints, games: Ints) -> Floats:
    """Each game's weight, which is higher if its case is too large to be drawn often enough.

    A case is drawn in proportion to its size, but at most once for a row of that many `games`.
    """
    rest = np.cumsum(np.sort(sizes))[::-1]  # the sum without the largest 0, 1, 2, ...
    least = np.zeros(games.max() + 1)
    for k in np.unique(games):
        taken = min(k, len(sizes))
        least[k] = (rest[:taken] / np.arange(taken, 0, -1)).min()
    return np.maximum(sizes[cases], least[games])


def _nonzero(divisor: Floats | Ints | float) -> Floats:
    return np.where(divisor > 0, divisor, 1)


def _sizes(scale: Scale, scores: Floats, cases: Ints, count: int) -> Floats:
    """How much each case counts, about 1. In a total, one with large scores counts more."""
    legal = ~np.isnan(scores)
    if scale.measure != "total" or not scores[legal].any():
        return np.ones(count)
    games = np.bincount(cases[legal], minlength=count)
    sizes = np.bincount(cases[legal], abs(scores[legal]), count) / np.maximum(1, games)
    sizes /= sizes[games > 0].mean()
    return np.where(sizes > 0, sizes, 1)
