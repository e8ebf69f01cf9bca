"""The runs of a results folder, seen together: their names, and the best score on each case."""

from functools import cached_property

import numpy as np

from ahc022.solver.errors import UserError
from ahc022.tester.analysis.case_table import Against, CaseTable
from ahc022.tester.analysis.pool import Pool
from ahc022.tester.core.problem import DEFAULT_MEASURE, Measure, Problem
from ahc022.tester.stats import Bools, Floats, Ints
from ahc022.tester.stats.measures import best_scores
from ahc022.tester.store.folder import Store
from ahc022.tester.store.marks import is_pinned
from ahc022.tester.store.run import Run

# Fewer cases than this, and than half of the largest run, are too few to be called the best.
ENOUGH_FOR_BEST = 30
NEARLY_ALL = 0.9


class ProblemRuns(Pool):
    """The runs of one problem, oldest first."""

    def __init__(
        self, runs: list[Run], against: Against | None, measure: Measure | None = None
    ) -> None:
        super().__init__(runs)
        self.against: Against = (against or "contest") if self.problem.reference else "best"
        self.measure: Measure = measure or self.problem.measure or DEFAULT_MEASURE
        self.measure_is_chosen = bool(measure or self.problem.measure)

    def table(self, run: Run) -> CaseTable:
        rows = np.arange(len(run.cases))
        return CaseTable(run, rows, self, self.against, self.measure, self.measure_is_chosen)

    @cached_property
    def tables(self) -> list[CaseTable]:
        return [self.table(run) for run in self.runs]

    @cached_property
    def best(self) -> Run:
        """The run with the highest standing, of those with enough cases to tell."""
        means, sizes = self._standings
        return self.runs[np.lexsort((means, _enough(sizes)))[-1]]

    @cached_property
    def large_enough(self) -> Bools:
        """For each run: it is no small recheck, whose mean says little beside the others'."""
        return _enough(np.diff(self.starts))

    @cached_property
    def pinned(self) -> Run | None:
        return next(filter(is_pinned, reversed(self.runs)), None)

    def baseline(self, run: Run) -> Run | None:
        """What a new run should be compared with: the pinned run, or else the best full one.

        A full run has enough cases to tell, is finished unless none is, and has played about as
        many of this run's cases as any other.
        """
        ours = np.zeros(len(self.keys), dtype=bool)
        ours[self.cases_of(run)] = True
        shared = np.bincount(self.run[ours[self.case]], minlength=len(self.runs))
        shared[self.position[run]] = 0
        if self.pinned and shared[self.position[self.pinned]]:
            return self.pinned
        shared[~self.large_enough] = 0
        if not shared.any():
            return None
        covers = shared >= NEARLY_ALL * shared.max()
        finished = np.diff(self.starts) >= [other.info.planned for other in self.runs]
        return self.runs[np.lexsort((self._standings[0], finished, covers))[-1]]

    @cached_property
    def _standings(self) -> tuple[Floats, Ints]:
        """Each run's mean value, made fair to runs on different cases, and its number of cases.

        A raw score counts from the best on its case, so that easy cases are no advantage. With no
        fixed reference, a case that no other run has played says nothing and is left out.
        """
        values = np.concatenate([games.values for games in self.tables])
        if self.measure in ("total", "log"):
            values -= best_scores(values, self.case, True)[self.case]
        telling = np.bincount(self.case)[self.case] > 1
        if (self.measure, self.against) == ("relative", "contest") or not telling.any():
            telling[:] = True
        sizes = np.bincount(self.run[telling], minlength=len(self.runs))
        sums = np.bincount(self.run, values * telling, len(self.runs))
        return np.where(sizes > 0, sums / np.maximum(sizes, 1), -np.inf), sizes


def _enough(sizes: Ints) -> Bools:
    return np.asarray(sizes >= min(ENOUGH_FOR_BEST, sizes.max() / 2))


class RunIndex:
    """`against` chooses the denominator for a problem that has a reference score."""

    def __init__(
        self, store: Store, against: Against | None = None, measure: Measure | None = None
    ) -> None:
        self.store = store
        self.against, self.measure = against, measure
        self._by_problem: dict[tuple[object, str], ProblemRuns] = {}

    @cached_property
    def runs(self) -> list[Run]:
        """Oldest first."""
        return self.store.runs()

    def find(self, name: str) -> Run:
        """A run by its name, or `latest`, or the `best` or `pinned` one of the latest's problem."""
        if name.lower() == "latest":
            if not self.runs:
                raise UserError(f"there are no runs in {self.store.root}; `ahc022 run` makes one")
            return self.runs[-1]
        if name.lower() == "best":
            return self.problem_runs().best
        named = next((run for run in self.runs if run.name == name), None)
        if not named and name.lower() == "pinned":
            if not (pinned := self.problem_runs().pinned):
                raise UserError("no run is pinned; `ahc022 show RUN --pin` pins one")
            return pinned
        return named or self.store.open(name)

    def problem_runs(self, run: Run | None = None) -> ProblemRuns:
        """The runs of the same problem and judging as `run`, which is the latest unless given."""
        kind = _kind(run or self.find("latest"))
        if kind not in self._by_problem:
            runs = [other for other in self.runs if _kind(other) == kind]
            self._by_problem[kind] = ProblemRuns(runs, self.against, self.measure)
        return self._by_problem[kind]

    def by_problem(self) -> list[ProblemRuns]:
        """One for each problem, the most recently run last."""
        return list(dict.fromkeys(map(self.problem_runs, reversed(self.runs))))[::-1]

    def best_scores(self, problem: Problem, judging: str) -> dict[int, float]:
        """The best stored score by content key; NaN where every run failed."""
        run = next((run for run in self.runs if _kind(run) == (problem.identity, judging)), None)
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


def _kind(run: Run) -> tuple[object, str]:
    return run.problem.identity, run.judging
