"""The finished trials of one search, side by side on the cases that they share."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ahc022.tester.stats import Floats
from ahc022.tester.tuning import Values
from ahc022.tester.tuning.evaluator import Evaluator

LEADERS = 3


class Entry(NamedTuple):
    """One trial. `scores` has a place for each case, NaN if it failed or was not played."""

    number: int
    values: Values
    scores: Floats
    played: NDArray[np.bool_]

    @property
    def kind(self) -> str:
        if not self.values:
            return "baseline"
        return "full" if self.played.all() else "pruned"


class Standings:
    """Needs at least one entry that played every case.

    `par` is the leading trials' mean on each case. It takes the cases' difficulty out of a partial
    mean, and has less noise and less luck in it than the single best trial.
    """

    def __init__(self, entries: Sequence[Entry], evaluator: Evaluator) -> None:
        self.entries = entries
        self.evaluator = evaluator
        self.scores = np.array([entry.scores for entry in entries])
        self.relative = evaluator.relative(self.scores)
        self.played = np.array([entry.played for entry in entries])
        full = np.flatnonzero(self.played.all(axis=1))
        self.ranked = full[np.argsort(-self.relative[full].mean(axis=1), kind="stable")]
        """The rows that played every case, best first."""
        self.par: Floats = self.relative[self.ranked[:LEADERS]].mean(axis=0)
        self.means: Floats = self.par.mean() + np.mean(
            self.relative - self.par, 1, where=self.played
        )
        """Each row's mean relative score: exact for a full row, an estimate for a pruned one."""
        top = self.means[self.ranked[0]]
        self.means[self.means > top] = np.nextafter(top, 0)

    def lead(self, entry: Entry) -> Floats:
        """How far a new trial is ahead of par, on each case that it has played."""
        relative = self.evaluator.relative(np.vstack([self.scores, entry.scores]))
        return (relative[-1] - relative[self.ranked[:LEADERS]].mean(axis=0))[entry.played]

    def variances(self) -> Floats:
        """The sampling variance of each mean, from the scatter of all rows about par."""
        games = self.played.sum(axis=1)
        scatter = np.var(self.relative - self.par, axis=1, where=self.played)
        return np.median(scatter * games / np.maximum(1, games - 1)) / games
