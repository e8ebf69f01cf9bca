"""The runs of a results folder, seen together: their names, and the best score on each case."""

from collections.abc import Sequence
from functools import cached_property
from itertools import filterfalse

import numpy as np
from numpy.typing import NDArray

from ahc022.solver.errors import UserError
from ahc022.tester.analysis.case_table import Against, CaseTable, varying_features
from ahc022.tester.analysis.standings import Standings
from ahc022.tester.core.case import Case
from ahc022.tester.core.problem import DEFAULT_MEASURE, Measure, Problem, checked_measure
from ahc022.tester.stats import Bools, Floats, Ints
from ahc022.tester.stats.measures import Scale, best_scores, places, rank_scores
from ahc022.tester.store.folder import Store
from ahc022.tester.store.run import Run


class ProblemRuns:
    """The runs of one problem, oldest first, with their games in flat arrays.

    `run`, `case` and `score` have an entry for each game. A failed game's score is NaN. Cases are
    numbered by content, in the order of `keys`.
    """

    def __init__(
        self, runs: list[Run], against: Against | None, measure: Measure | None = None
    ) -> None:
        self.runs, self.problem = runs, runs[-1].problem
        self.time_scale = runs[-1].info.time_scale
        self.is_experiment = _is_experiment(runs[-1])
        """Whether their time scale differs from the contest's. If so, none of them is the best."""
        self.position = {run: k for k, run in enumerate(runs)}
        sizes = [len(run.cases) for run in runs]
        self.starts = np.cumsum([0, *sizes])
        self.run = np.repeat(np.arange(len(runs)), sizes)
        self.keys, self.case = _numbered(runs)
        self.score: Floats = np.concatenate(
            [np.where(run.cases["status"] == "AC", run.cases["score"], np.nan) for run in runs]
        )
        self.sizes = np.diff(self.starts)
        self.finished: Bools = self.sizes >= [run.info.planned for run in runs]
        self.loose = _had_looser_limits(runs)
        """Which runs had more time or memory than the contest gives."""
        self.sets_best = self._first_on_its_case(~self.loose)
        """Which games count towards the best score on their case."""
        counted = np.where(self.sets_best, self.score, np.nan)
        self.best_scores = best_scores(counted, self.case, self.problem.maximize)
        self.against: Against = (against or "contest") if self.problem.reference else "best"
        self.measure: Measure = measure or self.problem.measure or DEFAULT_MEASURE
        self.measure_is_chosen = bool(measure or self.problem.measure)

    @property
    def title(self) -> str:
        return self.problem.name + f", at time scale {self.time_scale:g}" * self.is_experiment

    def span(self, run: Run) -> slice:
        """The place of a run's games in the flat arrays."""
        position = self.position[run]
        return slice(self.starts[position], self.starts[position + 1])

    def cases_of(self, run: Run) -> Ints:
        return self.case[self.span(run)]

    def others(self, measure: Measure, without: Sequence[Run] = ()) -> Bools:
        """The games beside which others are valued, less those of these runs.

        A rank, or what a failure costs, depends on who else has played. So on each case only the
        largest finished runs count for those, and a partial run moves no other.
        """
        games = (self.sets_best if measure == "relative" else self._is_full).copy()
        for run in without:
            games[self.span(run)] = False
        return games

    def values(self, measure: Measure, runs: Sequence[Run]) -> list[Floats]:
        """The values of each run's games. Those of one call can be compared with each other."""
        spans = {run: np.r_[self.span(run)] for run in runs}
        games = np.concatenate([*spans.values()])
        score, case = self.score[games], self.case[games]
        if measure == "relative":
            values = self._relative.values(score, case)
        elif measure == "rank":
            found = self._places[:, games]
            if (joining := ~self._is_full[games]).any():
                found = found + places(self.merit[games], case, joining)
            values = rank_scores(score, *found)
        else:  # only the extremes of the other games matter
            score, case = np.append(score, self._extremes), np.append(case, [0, 0])
            values = Scale(measure, self.problem.maximize).values(score, case)
        ends = np.cumsum([*map(len, spans.values())])
        by_run = dict(zip(spans, np.split(values, ends), strict=False))
        return [by_run[run] for run in runs]

    @cached_property
    def _places(self) -> Ints:
        return places(self.merit, self.case, self._is_full)

    @cached_property
    def _extremes(self) -> list[float]:
        return [
            each.reduce(self.score[self._is_full], initial=np.nan) for each in (np.fmin, np.fmax)
        ]

    @cached_property
    def _relative(self) -> Scale:
        """The relative scale. Where all runs within the limits failed, the others set the best."""
        best, maximize = self.best_scores, self.problem.maximize
        if self.loose.any():
            best = np.where(np.isnan(best), best_scores(self.score, self.case, maximize), best)
        return Scale("relative", maximize, best)

    @cached_property
    def _is_full(self) -> Bools:
        most = self.sizes.max() + 1
        return self._first_on_its_case((~self.loose * 2 + self.finished) * most + self.sizes)

    def _first_on_its_case(self, priority: Ints | Bools) -> Bools:
        """Which games belong to a run that has the highest priority on their case."""
        first, own = np.zeros(len(self.keys), np.intp), priority.astype(np.intp)[self.run]
        np.maximum.at(first, self.case, own)
        return np.asarray(own == first[self.case])

    @cached_property
    def standings(self) -> Standings:
        return Standings(self)

    @cached_property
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
        return (self.score == self.best_scores[self.case]) & self.sets_best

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
    def varying(self) -> list[str]:
        """The features that are not the same on every case."""
        return varying_features(self.tables)

    @cached_property
    def pinned(self) -> Run | None:
        return next((run for run in reversed(self.runs) if run.is_pinned), None)


def _had_looser_limits(runs: Sequence[Run]) -> Bools:
    """Which runs had more time or memory than the contest gives.

    If the contest's limit is only our guess, and no run kept it, the strictest run's is used.
    """
    problem, played = runs[-1].problem, np.array([run.info.limits[:2] for run in runs])
    played[np.isinf(played)] = 0  # it is not recorded
    usual = np.maximum(problem.limits[:2], played.min(axis=0) * problem.limits_are_a_guess)
    limits = np.where(np.isfinite(named := problem.named_limits[:2]), named, usual)
    return np.asarray((played > limits).any(axis=1))


def _numbered(runs: list[Run]) -> tuple[NDArray[np.uint64], Ints]:
    """The distinct keys, and each game's place among them. Most runs play the same few lists."""
    lists: dict[bytes, int] = {}
    played = [lists.setdefault(run.cases["key"].tobytes(), len(lists)) for run in runs]
    keys, case = np.unique(np.frombuffer(b"".join(lists), np.uint64), return_inverse=True)
    numbers = np.split(case, np.cumsum([len(each) // keys.itemsize for each in lists]))
    return keys, np.concatenate([numbers[k] for k in played])


class RunIndex:
    """The runs of a store. `against` chooses what a relative score divides by."""

    def __init__(
        self, store: Store, against: Against | None = None, measure: Measure | None = None
    ) -> None:
        self.store = store
        self.against, self.measure = against, checked_measure(measure)
        self._by_problem: dict[tuple[object, str, float], ProblemRuns] = {}

    @cached_property
    def runs(self) -> list[Run]:
        """Every run, oldest first."""
        return self.store.runs()

    def find(self, name: str) -> Run:
        """A run by its name, or `latest`, or the `best` or `pinned` one of the latest's problem."""
        if name.lower() == "latest":
            if not self.runs:
                raise UserError(f"there are no runs in {self.store.root}; `ahc022 run` makes one")
            return self.runs[-1]
        if name.lower() == "best":
            if (runs := self.problem_runs()).is_experiment:
                raise UserError(
                    "no run is the best, as none had the contest's time scale of "
                    f"{runs.problem.named_limits.time_scale:g}. `ahc022 run` makes one"
                )
            if not (best := runs.standings.best):
                raise UserError(
                    "no run is the best, as each had looser limits than the contest's. If the "
                    "contest allows that much, set time_limit or memory_limit in the settings"
                )
            return best
        named = next((run for run in self.runs if run.name == name), None)
        if not named and name.lower() == "pinned":
            if not (pinned := self.problem_runs().pinned):
                raise UserError("no run is pinned; `ahc022 show RUN --pin` pins one")
            return pinned
        return named or self.store.open(name)

    def problem_runs(self, run: Run | None = None) -> ProblemRuns:
        """The runs of the same problem, scorer group and time scale as `run`.

        Unless it is given, that is the latest which is no experiment.
        """
        if not run:
            latest = self.find("latest")
            alike = (r for r in reversed(self.runs) if _kind(r)[:2] == _kind(latest)[:2])
            run = next(filterfalse(_is_experiment, alike), latest)
        kind = _kind(run)
        if kind not in self._by_problem:
            runs = [other for other in self.runs if _kind(other) == kind]
            self._by_problem[kind] = ProblemRuns(runs, self.against, self.measure)
        return self._by_problem[kind]

    def by_problem(self) -> list[ProblemRuns]:
        """The runs in groups that can be compared: experiments first, and the latest run's last."""
        found = list(dict.fromkeys(map(self.problem_runs, reversed(self.runs))))[::-1]
        return sorted(found, key=lambda runs: not runs.is_experiment)

    def scale(
        self,
        problem: Problem,
        scorer_group: str,
        time_scale: float,
        cases: Sequence[Case],
        without: Run | None = None,
    ) -> Scale:
        """How new games on these cases are valued: as `compare` would, beside the stored ones."""
        scale = Scale(self.measure or problem.measure or DEFAULT_MEASURE, problem.maximize)
        if problem.reference and scale.measure == "relative":
            reference = problem.reference.scores(
                lambda name: np.array([c.features[name] for c in cases])
            )
            return scale._replace(reference=reference)
        kind = problem.identity, scorer_group, time_scale
        if not (alike := next((run for run in self.runs if _kind(run) == kind), None)):
            return scale
        runs = self.problem_runs(alike)
        left_out = [run for run in runs.runs if without and run.name == without.name]
        games = np.flatnonzero(runs.others(scale.measure, left_out))
        games = games[np.argsort(runs.case[games])]
        stored = runs.keys[runs.case[games]]
        keys = np.array(list(map(problem.key_of_case, cases)), np.uint64)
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


def _kind(run: Run) -> tuple[object, str, float]:
    return run.problem.identity, run.scorer_group, run.info.time_scale


def _is_experiment(run: Run) -> bool:
    return run.info.time_scale != run.problem.named_limits.time_scale
