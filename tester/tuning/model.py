"""What the games so far say of every point in the space.

A point is worth the height of one surface, less what its failures and slumps cost. All figures
are in `unit`s of the measure above `level`, which makes them about 1 in size.
"""

from typing import NamedTuple

import numpy as np

from ahc022.tester.stats import Floats
from ahc022.tester.tuning import hazard
from ahc022.tester.tuning.cube import Cube
from ahc022.tester.tuning.features import features, prior
from ahc022.tester.tuning.surface import Surface
from ahc022.tester.tuning.table import Table

FIRST_ROUNDS = 3


class Doubt(NamedTuple):
    """What is unknown of one surface at some points.

    slope: how much a point's worth moves with its height. noise: the variance of a trial there.
    """

    covariance: Floats
    slope: Floats
    noise: Floats


class Model:
    def __init__(
        self, cube: Cube, points: Floats, table: Table, earlier: "Model | None" = None
    ) -> None:
        """`points` are the table's last rows, and one must have a mean.

        `earlier`, a model of fewer games, lends its settings as a start.
        """
        self.cube, self.points, self.summary = cube, points, table
        rows, seen = slice(-len(points), None), features(cube, points)
        scored = ~np.isnan(table.means[rows])
        means, counts = table.means[rows][scored], table.counts[rows][scored]
        self.level = float(np.median(means))
        spread = np.quantile(means, 0.9) - np.quantile(means, 0.25)
        least = max(np.sqrt(table.variance) / 2, np.ptp(means) / 1000)
        self.unit = float(max(spread, least)) or table.failures.depth or 1.0
        self.game_variance = table.variance / self.unit**2

        y, noise = (means - self.level) / self.unit, self.game_variance / counts
        gaps, z = np.maximum(0, np.quantile(y, 0.9) - y), earlier.score.z if earlier else None
        score = Surface(prior(cube, True), z, seen[scored], y, noise, gaps)
        for _ in range(1 if earlier else FIRST_ROUNDS):
            gaps = score.fitted.max() - score.fitted
            score = score.given(y, noise, gaps).tuned()
        self.score: Surface = score
        flat, skipped = prior(cube, False), len(table.means) - len(points)
        self.failures = hazard.fit(flat, seen, table.failures.after(skipped), self.unit, True)
        self.slumps = hazard.fit(flat, seen, table.slumps.after(skipped), self.unit, False)

    def worth(self, points: Floats, caution: float = 0.0) -> Floats:
        """Less `caution` standard deviations of the score."""
        seen = features(self.cube, points)
        worth = self.score.mean(seen) - (caution * self.score.deviation(seen) if caution else 0)
        for each in (self.failures, self.slumps):
            worth -= each.depth * each.chance(seen)
        return worth

    def gain(self, point: Floats) -> float:
        """How much better than the baseline a point is, in the measure's own unit."""
        worth = self.worth(np.vstack([point, self.points[0]])) * self.unit + self.level
        known = self.cube.space.baseline() and not np.isnan(self.summary.means[0])
        return float(worth[0] - (worth[1] if known else self.summary.overall[0]))

    def draws(self, points: Floats, count: int, rng: np.random.Generator) -> Floats:
        """Worths that may be the true ones, with a row for each draw."""
        seen = features(self.cube, points)
        worth = self.score.draws(seen, count, rng)
        for each in (self.failures, self.slumps):
            worth -= each.depth * each.draws(seen, count, rng)
        return worth

    def doubts(self, points: Floats, games: int) -> list[Doubt]:
        """About the score, and about each hazard that has a surface, for trials of that size."""
        seen, score = features(self.cube, points), self.score
        gaps = np.maximum(0, score.fitted.max() - score.mean(seen))
        noise = self.game_variance / games + score.scatter**2 + (score.distrust * gaps) ** 2
        noise /= np.maximum(1e-9, 1 - self.failures.chance(seen))
        found = [Doubt(score.covariance(seen), np.ones(len(points)), noise)]
        for each in (self.failures, self.slumps):
            if each.odds:
                chance = each.chance(seen)
                slope = np.maximum(1e-9, chance * (1 - chance))
                noise = 1 / (games * slope) + each.odds.scatter**2
                found.append(Doubt(each.odds.covariance(seen), each.depth * slope, noise))
        return found
