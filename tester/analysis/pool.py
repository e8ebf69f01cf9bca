"""The games of several runs in flat arrays, so that each can be measured among the others."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ahc022.tester.core.problem import Measure
from ahc022.tester.stats import Bools, Floats, Ints
from ahc022.tester.stats.measures import best_scores, game_values
from ahc022.tester.store.run import Run


class Pool:
    """Runs of one problem. Their cases are numbered by content, in the order of `keys`.

    `run`, `case` and `score` have an entry for each game. A failed game's score is NaN.
    """

    def __init__(self, runs: list[Run]) -> None:
        self.runs = runs
        self.problem = runs[-1].problem
        self.position = {run: k for k, run in enumerate(runs)}
        sizes = [len(run.cases) for run in runs]
        self.starts = np.cumsum([0, *sizes])
        self.run = np.repeat(np.arange(len(runs)), sizes)
        self.keys, self.case = _numbered(runs)
        self.score: Floats = np.concatenate(
            [np.where(run.cases["status"] == "AC", run.cases["score"], np.nan) for run in runs]
        )
        self.best_scores = best_scores(self.score, self.case, self.problem.maximize)
        self._values: dict[Measure, Floats] = {}

    def span(self, run: Run) -> slice:
        """Where a run's games are."""
        position = self.position[run]
        return slice(self.starts[position], self.starts[position + 1])

    def cases_of(self, run: Run) -> Ints:
        return self.case[self.span(run)]

    def values(self, measure: Measure) -> Floats:
        if measure not in self._values:
            maximize = self.problem.maximize
            self._values[measure] = game_values(measure, self.score, self.case, maximize)
        return self._values[measure]

    @property
    def merit(self) -> Floats:
        """The scores, signed so that higher is better, and −∞ for a failed game."""
        signed = self.score if self.problem.maximize else -self.score
        return np.where(np.isnan(signed), -np.inf, signed)

    @cached_property
    def zero_is_worst(self) -> bool:
        """Whether the 0 that is stored for a failed game can stand among the legal scores."""
        return self.problem.maximize and not np.any(self.score < 0)

    @cached_property
    def is_best(self) -> Bools:
        """Which games have the best score on their case."""
        return self.score == self.best_scores[self.case]

    @cached_property
    def best_counts(self) -> tuple[Ints, Ints]:
        """On how many cases each run has the best score, and on how many no other run has it."""
        runs = len(self.runs)
        case, run = np.divmod(np.unique((self.case * runs + self.run)[self.is_best]), runs)
        alone = np.bincount(case)[case] == 1
        return np.bincount(run, minlength=runs), np.bincount(run[alone], minlength=runs)


def _numbered(runs: list[Run]) -> tuple[NDArray[np.uint64], Ints]:
    """The distinct keys, and each game's place among them. Most runs play the same few lists."""
    lists: dict[bytes, int] = {}
    played = [lists.setdefault(run.cases["key"].tobytes(), len(lists)) for run in runs]
    keys, case = np.unique(np.frombuffer(b"".join(lists), np.uint64), return_inverse=True)
    numbers = np.split(case, np.cumsum([len(each) // keys.itemsize for each in lists]))
    return keys, np.concatenate([numbers[k] for k in played])
