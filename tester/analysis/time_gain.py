"""What more time gains: one solver's runs at several time scales, case by case."""

from collections.abc import Sequence
from functools import cached_property, reduce
from itertools import pairwise
from typing import Any

import numpy as np

from ahc022.tester.analysis.case_table import CaseTable, mean, mean_score
from ahc022.tester.analysis.groups import Buckets, buckets
from ahc022.tester.analysis.run_index import ProblemRuns
from ahc022.tester.core.problem import Measure
from ahc022.tester.stats import Floats
from ahc022.tester.stats.paired import Interval, mean_interval
from ahc022.tester.store.run import Run

LEAST_STRETCH = 1.15  # how much longer the games must take, where the scales are far apart


class TimeGain:
    """Runs from the smallest time scale to the largest, measured only against each other.

    `tables` hold the cases that were accepted at every scale, row for row. A game that fails at a
    short scale says more about start-up than about the search, and would pass for a gain.
    """

    def __init__(self, runs: Sequence[Run], measure: Measure) -> None:
        self.runs = sorted(runs, key=lambda run: run.info.time_scale)
        self.scales = np.array([run.info.time_scale for run in self.runs])
        pool = ProblemRuns(self.runs, None, "relative" if measure == "rank" else measure)
        self.whole = pool.tables
        keys = reduce(np.intersect1d, (games["key"][games.ok] for games in self.whole))
        rows = (np.intersect1d(games["key"], keys, return_indices=True)[1] for games in self.whole)
        self.tables = [games.take(each) for games, each in zip(self.whole, rows, strict=True)]

    @property
    def failed(self) -> int:
        return sum(games.failed for games in self.whole)

    @cached_property
    def follows(self) -> bool:
        """Whether the games took clearly longer at the largest scale than at the smallest."""
        if not len(self.tables[0]):
            return False
        logs = np.log(self.tables[-1]["seconds"] / self.tables[0]["seconds"])
        least = min(np.log(LEAST_STRETCH), np.log(self.scales[-1] / self.scales[0]) / 2)
        is_few = not np.isfinite((stretch := mean_interval(logs)).low) or len(logs) < 4
        return bool(np.median(logs) > least and (is_few or stretch.low > 0))

    @cached_property
    def slopes(self) -> Floats:
        """Each case's gain for a doubling of time, by least squares. Higher is better."""
        doublings = np.log2(self.scales) - np.log2(self.scales).mean()
        values = np.array([games.values for games in self.tables])
        return np.asarray(doublings @ (values - values[0]) / (doublings @ doublings))

    @property
    def gain(self) -> Interval | None:
        """The gain for a doubling of time, or None if the solver's time ignores the scale."""
        return mean_interval(self.slopes) if self.follows else None

    @property
    def steps(self) -> list[Interval | None]:
        """For each scale, the gain for a doubling since the one before it."""
        steps = zip(pairwise(self.tables), np.diff(np.log2(self.scales)), strict=True)
        gains = (mean_interval((b.values - a.values) / doublings) for (a, b), doublings in steps)
        return [None, *gains] if self.follows else [None] * len(self.runs)

    @cached_property
    def bands(self) -> Buckets:
        return buckets(self.tables[-1:], change=self.slopes)

    @property
    def by_band(self) -> dict[str, Interval]:
        """The gain in each band. All the intervals together hold 95% of the time."""
        if not (self.follows and self.bands.name):
            return {}
        members = zip(self.bands.labels, self.bands.members(), strict=True)
        return {name: mean_interval(self.slopes[rows], self.bands.looks) for name, rows in members}

    def summary(self) -> dict[str, Any]:
        """The result, as `run --time-scale A,B --json` prints it."""
        rows = zip(self.whole, self.steps, strict=True)
        return {
            "measure": self.whole[0].measure,
            "time_scales": [
                _row(games) | {"gain": gain and gain.to_json()} for games, gain in rows
            ],
            "follows": self.follows,
            "cases": len(self.tables[0]),
            "gain": self.gain and self.gain.to_json(),
            "by": self.bands.name if self.by_band else None,
            "bands": {name: gain.to_json() for name, gain in self.by_band.items()},
        }


def _row(games: CaseTable) -> dict[str, Any]:
    return {
        "time_scale": games.run.info.time_scale,
        "name": games.run.name,
        "failed": games.failed,
        "score": mean_score(games),
        "value": games.sign * mean(games.values),
        "seconds": mean(games["seconds"]),
    }
