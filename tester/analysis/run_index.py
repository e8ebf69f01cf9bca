"""The runs of a results folder, seen together: their names, and the best score on each case."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ahc022.solver.errors import UserError
from ahc022.tester.analysis.case_table import Against, CaseTable
from ahc022.tester.core.case import Case
from ahc022.tester.core.problem import DEFAULT_MEASURE, Measure, Problem, checked_measure
from ahc022.tester.stats import Bools, Floats, Ints
from ahc022.tester.stats.measures import Scale, best_scores
from ahc022.tester.store.folder import Store
from ahc022.tester.store.run import Run

# Fewer cases than this, and than half of the largest run, are too few to be called the best.
ENOUGH_FOR_BEST = 30
NEARLY_ALL = 0.9


class ProblemRuns:
    """The runs of one problem, oldest first, with their games in flat arrays.

    `run`, `case` and `score` have an entry for each game. A failed game's score is NaN. Cases are
    numbered by content, in the order of `keys`.
    """

    def __init__(
        self, runs: list[Run], against: Against | None, measure: Measure | None = None
    ) -> None:
        self.runs, self.problem = runs, runs[-1].problem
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
        self.against: Against = (against or "contest") if self.problem.reference else "best"
        self.measure: Measure = measure or self.problem.measure or DEFAULT_MEASURE
        self.measure_is_chosen = bool(measure or self.problem.measure)

    def span(self, run: Run) -> slice:
        """Where a run's games are."""
        position = self.position[run]
        return slice(self.starts[position], self.starts[position + 1])

    def cases_of(self, run: Run) -> Ints:
        return self.case[self.span(run)]

    def values(self, measure: Measure) -> Floats:
        if measure not in self._values:
            scale = Scale(measure, self.problem.maximize)
            self._values[measure] = scale.values(self.score, self.case)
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
        return next((run for run in reversed(self.runs) if run.is_pinned), None)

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


def _numbered(runs: list[Run]) -> tuple[NDArray[np.uint64], Ints]:
    """The distinct keys, and each game's place among them. Most runs play the same few lists."""
    lists: dict[bytes, int] = {}
    played = [lists.setdefault(run.cases["key"].tobytes(), len(lists)) for run in runs]
    keys, case = np.unique(np.frombuffer(b"".join(lists), np.uint64), return_inverse=True)
    numbers = np.split(case, np.cumsum([len(each) // keys.itemsize for each in lists]))
    return keys, np.concatenate([numbers[k] for k in played])


def _enough(sizes: Ints) -> Bools:
    return np.asarray(sizes >= min(ENOUGH_FOR_BEST, sizes.max() / 2))


class RunIndex:
    """`against` chooses the denominator for a problem that has a reference score."""

    def __init__(
        self, store: Store, against: Against | None = None, measure: Measure | None = None
    ) -> None:
        self.store = store
        self.against, self.measure = against, checked_measure(measure)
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

    def alike(self, problem: Problem, judging: str) -> ProblemRuns | None:
        """The runs whose scores may stand beside new games of this problem and judging."""
        run = next((run for run in self.runs if _kind(run) == (problem.identity, judging)), None)
        return self.problem_runs(run) if run else None

    def scale(
        self, problem: Problem, judging: str, cases: Sequence[Case], without: Run | None = None
    ) -> Scale:
        """How new games on these cases are valued: as `compare` would, beside the stored ones."""
        scale = Scale(self.measure or problem.measure or DEFAULT_MEASURE, problem.maximize)
        if problem.reference and scale.measure == "relative":
            reference = problem.reference.scores(
                lambda name: np.array([c.features[name] for c in cases])
            )
            return scale._replace(reference=reference)
        if not (runs := self.alike(problem, judging)):
            return scale
        games = np.flatnonzero(
            np.array([not without or r.name != without.name for r in runs.runs])[runs.run]
        )
        games = games[np.argsort(runs.case[games])]
        stored, keys = (
            runs.keys[runs.case[games]],
            np.array(list(map(problem.key_of_case, cases)), np.uint64),
        )
        found = list(map(np.arange, stored.searchsorted(keys), stored.searchsorted(keys, "right")))
        numbers = np.repeat(np.arange(len(cases)), list(map(len, found)))
        return scale._replace(others=(runs.score[games[np.concatenate(found)]], numbers))

    def table(self, name: str) -> CaseTable:
        run = self.find(name)
        return self.problem_runs(run).table(run)

    def before(self, run: Run) -> Run | None:
        """The last run of the same problem that was started before `run`."""
        runs = self.problem_runs(run).runs
        return runs[position - 1] if (position := runs.index(run)) else None


def _kind(run: Run) -> tuple[object, str]:
    return run.problem.identity, run.judging
