"""The runs of a results folder, seen together: their names, and the best score on each case."""

import sys
from functools import cached_property
from pathlib import Path

import numpy as np

from ahc022.solver.errors import UserError
from ahc022.tester.analysis.sheet import Against, Sheet, merit
from ahc022.tester.problem import Problem
from ahc022.tester.stats import Floats, Ints
from ahc022.tester.store.folder import Store
from ahc022.tester.store.run import Run

# Fewer cases than this, and than half of the largest run, are too few to be called the best.
ENOUGH_FOR_BEST = 30


class Family:
    """The runs of one problem, oldest first. Their cases are numbered by content.

    The arrays `run`, `case` and `merit` have an entry for each finished case of each run.
    """

    def __init__(self, runs: list[Run], against: Against | None) -> None:
        self.runs = runs
        self.problem = runs[-1].problem
        self.against: Against = (against or "contest") if self.problem.builtin else "best"
        sizes = [len(run.cases) for run in runs]
        self.starts = np.cumsum([0, *sizes])
        self.run = np.repeat(np.arange(len(runs)), sizes)
        keys = np.concatenate([run.cases["key"] for run in runs])
        self.keys, self.case = np.unique(keys, return_inverse=True)
        self.merit = np.concatenate([merit(run) for run in runs])
        top = np.full(len(self.keys), -np.inf)
        np.maximum.at(top, self.case, self.merit)
        self.best_scores: Floats = np.where(
            top > -np.inf, top if self.problem.maximize else -top, np.nan
        )

    def cases_of(self, run: Run) -> Ints:
        position = self.runs.index(run)
        return self.case[self.starts[position] : self.starts[position + 1]]

    def sheet(self, run: Run) -> Sheet:
        return Sheet(
            run, np.arange(len(run.cases)), self.best_scores[self.cases_of(run)], self.against
        )

    @cached_property
    def sheets(self) -> list[Sheet]:
        return [self.sheet(run) for run in self.runs]

    @cached_property
    def best(self) -> Run:
        """The run with the highest mean relative score, of those with enough cases to tell.

        Against the stored best, a case that no other run has played says nothing and is left out.
        """
        telling = np.bincount(self.case)[self.case] > 1
        if self.against == "contest" or not telling.any():
            telling[:] = True
        relative = np.concatenate([sheet.relative for sheet in self.sheets])
        sizes = np.bincount(self.run[telling], minlength=len(self.runs))
        means = np.bincount(self.run, relative * telling, len(self.runs)) / np.maximum(sizes, 1)
        enough = sizes >= min(ENOUGH_FOR_BEST, sizes.max() / 2)
        return self.runs[np.lexsort((means, enough))[-1]]


class Library:
    """`against` chooses the denominator for AHC022; other problems have only the stored best."""

    def __init__(self, root: Path, against: Against | None = None) -> None:
        self.store = Store(root)
        self.against = against
        self._families: dict[tuple[str, bool, bool], Family] = {}

    @cached_property
    def runs(self) -> list[Run]:
        """Oldest first. One damaged run does not keep the others from being read."""
        runs = []
        for name in self.store.names():
            try:
                runs.append(Run(self.store.root / name))
            except (UserError, OSError) as error:
                print(f"ahc022: skipping run {name}: {error}", file=sys.stderr)
        return sorted(runs, key=lambda run: run.info.started)

    def find(self, name: str) -> Run:
        """A run by its name, or `latest`, or `best`: the best of the latest run's problem."""
        if name.lower() == "latest":
            if not self.runs:
                raise UserError(f"there are no runs in {self.store.root}; `ahc022 run` makes one")
            return self.runs[-1]
        if name.lower() == "best":
            return self.family().best
        return next((run for run in self.runs if run.name == name), None) or self.store.open(name)

    def family(self, run: Run | None = None) -> Family:
        """The runs of the same problem as `run`, which is the latest unless given."""
        kind = _kind((run or self.find("latest")).problem)
        if kind not in self._families:
            runs = [other for other in self.runs if _kind(other.problem) == kind]
            self._families[kind] = Family(runs, self.against)
        return self._families[kind]

    def families(self) -> list[Family]:
        """One for each problem, the most recently run last."""
        return list(dict.fromkeys(map(self.family, reversed(self.runs))))[::-1]

    def best_scores(self, problem: Problem) -> dict[int, float]:
        """The best stored score by content key; NaN where every run failed."""
        run = next((run for run in self.runs if _kind(run.problem) == _kind(problem)), None)
        if run is None:
            return {}
        family = self.family(run)
        return dict(zip(family.keys.tolist(), family.best_scores.tolist(), strict=True))

    def sheet(self, name: str) -> Sheet:
        run = self.find(name)
        return self.family(run).sheet(run)

    def before(self, run: Run) -> Run | None:
        """The last run of the same problem that was started before `run`."""
        runs = self.family(run).runs
        return runs[position - 1] if (position := runs.index(run)) else None


def _kind(problem: Problem) -> tuple[str, bool, bool]:
    return problem.name, problem.maximize, problem.builtin
