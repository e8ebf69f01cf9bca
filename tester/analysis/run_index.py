"""The runs of a results folder, seen together: their names, and the best score on each case."""

from functools import cached_property

import numpy as np

from ahc022.solver.errors import UserError
from ahc022.tester.analysis.case_table import Against, CaseTable, merit
from ahc022.tester.core.measure import DEFAULT_MEASURE, Measure
from ahc022.tester.core.problem import Problem
from ahc022.tester.stats import Floats, Ints
from ahc022.tester.stats.measures import game_values
from ahc022.tester.store.folder import Store
from ahc022.tester.store.run import Run

# Fewer cases than this, and than half of the largest run, are too few to be called the best.
ENOUGH_FOR_BEST = 30


class ProblemRuns:
    """The runs of one problem, oldest first. Their cases are numbered by content.

    The arrays `run`, `case` and `merit` have an entry for each finished case of each run.
    """

    def __init__(
        self, runs: list[Run], against: Against | None, measure: Measure | None = None
    ) -> None:
        self.runs = runs
        self.problem = runs[-1].problem
        self.against: Against = (against or "contest") if self.problem.reference else "best"
        self.measure: Measure = measure or self.problem.measure or DEFAULT_MEASURE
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

    def table(self, run: Run) -> CaseTable:
        start = self.starts[self.runs.index(run)]
        pooled = None if self.measure == "relative" else self._pooled[start:][: len(run.cases)]
        best = self.best_scores[self.cases_of(run)]
        return CaseTable(run, np.arange(len(run.cases)), best, self.against, self.measure, pooled)

    @cached_property
    def _pooled(self) -> Floats:
        maximize = self.problem.maximize
        score = np.where(self.merit > -np.inf, self.merit if maximize else -self.merit, np.nan)
        return game_values(self.measure, score, self.case, maximize)

    @cached_property
    def tables(self) -> list[CaseTable]:
        return [self.table(run) for run in self.runs]

    @cached_property
    def best(self) -> Run:
        """The run with the highest mean relative score, of those with enough cases to tell.

        Against the stored best, a case that no other run has played says nothing and is left out.
        """
        telling = np.bincount(self.case)[self.case] > 1
        if self.against == "contest" or not telling.any():
            telling[:] = True
        relative = np.concatenate([games.relative for games in self.tables])
        sizes = np.bincount(self.run[telling], minlength=len(self.runs))
        means = np.bincount(self.run, relative * telling, len(self.runs)) / np.maximum(sizes, 1)
        enough = sizes >= min(ENOUGH_FOR_BEST, sizes.max() / 2)
        return self.runs[np.lexsort((means, enough))[-1]]


class RunIndex:
    """`against` chooses the denominator for a problem that has a reference score."""

    def __init__(
        self, store: Store, against: Against | None = None, measure: Measure | None = None
    ) -> None:
        self.store = store
        self.against, self.measure = against, measure
        self._by_problem: dict[tuple[str, str, bool], ProblemRuns] = {}

    @cached_property
    def runs(self) -> list[Run]:
        """Oldest first."""
        return self.store.runs()

    def find(self, name: str) -> Run:
        """A run by its name, or `latest`, or `best`: the best of the latest run's problem."""
        if name.lower() == "latest":
            if not self.runs:
                raise UserError(f"there are no runs in {self.store.root}; `ahc022 run` makes one")
            return self.runs[-1]
        if name.lower() == "best":
            return self.problem_runs().best
        return next((run for run in self.runs if run.name == name), None) or self.store.open(name)

    def problem_runs(self, run: Run | None = None) -> ProblemRuns:
        """The runs of the same problem as `run`, which is the latest unless given."""
        kind = (run or self.find("latest")).problem.identity
        if kind not in self._by_problem:
            runs = [other for other in self.runs if other.problem.identity == kind]
            self._by_problem[kind] = ProblemRuns(runs, self.against, self.measure)
        return self._by_problem[kind]

    def by_problem(self) -> list[ProblemRuns]:
        """One for each problem, the most recently run last."""
        return list(dict.fromkeys(map(self.problem_runs, reversed(self.runs))))[::-1]

    def best_scores(self, problem: Problem) -> dict[int, float]:
        """The best stored score by content key; NaN where every run failed."""
        run = next((run for run in self.runs if run.problem.identity == problem.identity), None)
        if run is None:
            return {}
        problem_runs = self.problem_runs(run)
        return dict(zip(problem_runs.keys.tolist(), problem_runs.best_scores.tolist(), strict=True))

    def table(self, name: str) -> CaseTable:
        run = self.find(name)
        return self.problem_runs(run).table(run)

    def before(self, run: Run) -> Run | None:
        """The last run of the same problem that was started before `run`."""
        runs = self.problem_runs(run).runs
        return runs[position - 1] if (position := runs.index(run)) else None
