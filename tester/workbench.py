"""The library: a contest's folder, in which solvers are run, raced, swept, tuned and compared.

It returns results, tells a listener what happens, and never prints or exits. Bad input raises
`UserError`. `docs/library.md` is its manual, and `play.request.Options` lists the options.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from ahc022.solver.errors import UserError
from ahc022.solver.table import Rule, Value
from ahc022.tester.analysis.case_table import Against, CaseTable, filtered
from ahc022.tester.analysis.comparison import Comparison, compare, require_comparable
from ahc022.tester.analysis.run_index import RunIndex
from ahc022.tester.analysis.time_gain import TimeGain
from ahc022.tester.core.game import Trace
from ahc022.tester.core.numbers import plain_tree
from ahc022.tester.core.problem import Measure, Problem
from ahc022.tester.core.values import check_values
from ahc022.tester.play.batch import Batch
from ahc022.tester.play.listener import Listener, Round
from ahc022.tester.play.recording import check_same_request, play_into, repair_inputs, start_run
from ahc022.tester.play.request import Options, Request, as_list
from ahc022.tester.play.rescoring import Rescored, rescore
from ahc022.tester.play.scorer_check import (
    check_resume,
    check_scorer,
    confirm_scores,
    may_be_of,
    tool_of,
)
from ahc022.tester.play.time_check import check_time_follows
from ahc022.tester.problems.choice import named_problem, refuse_unnamed_contest
from ahc022.tester.project.version import project_of, stored_version
from ahc022.tester.racing.evaluator import Evaluator
from ahc022.tester.racing.race import Race, race_cases, renew_verdict, why_take_turns
from ahc022.tester.racing.sweep import Sweep, add_versions, combinations_of
from ahc022.tester.racing.turns import Player, Turns
from ahc022.tester.settings import Settings, find_settings
from ahc022.tester.store.folder import Store
from ahc022.tester.store.run import Run
from ahc022.tester.store.writer import RunWriter
from ahc022.tester.views.cases import case_rows
from ahc022.tester.views.progress import ProgressBar
from ahc022.tester.views.summary import summary_json

if TYPE_CHECKING:
    from ahc022.tester.tuning.plan import StudyOptions
    from ahc022.tester.tuning.study import StudyResult
    from ahc022.tester.tuning.watcher import Watcher


class RunResult:
    """A stored run, measured among the runs that there were when it was opened."""

    def __init__(self, games: CaseTable) -> None:
        self.games, self.name = games, games.run.name

    def __repr__(self) -> str:
        return f"<run {self.name}: {len(self.games):,} cases, {self.games.failed:,} failed>"

    def rows(self) -> list[dict[str, Any]]:
        """A plain dict for each case, as `cases` in `show --json`."""
        return plain_tree(case_rows(self.games))

    def summary(self) -> dict[str, Any]:
        """The means, as `summary` in `show --json`."""
        return plain_tree(summary_json(self.games)["summary"])

    def input(self, seed: int) -> bytes:
        return self.games.run.input(self.games.run.row_of(seed))

    def output(self, seed: int) -> bytes:
        return self.games.run.output(self.games.run.row_of(seed))

    def stderr(self, seed: int) -> bytes:
        return self.games.run.stderr(self.games.run.row_of(seed))

    def trace(self, seed: int) -> Trace:
        return self.games.run.trace(self.games.run.row_of(seed))


class Workbench:
    """The contest of a folder or of a settings file; by default, that of the current folder.

    results: the folder of stored runs, in place of the settings'. progress: show a bar.
    """

    def __init__(
        self,
        path: str | Path | Settings = ".",
        results: str | Path | None = None,
        progress: bool = False,
    ) -> None:
        if not isinstance(path, Settings):
            path = find_settings(Path(path).expanduser().absolute())
        self.settings = path
        root = Path(results) if results else self.settings.results
        self.named_problem = named_problem(self.settings, root)
        self.store, self.progress = Store(root, self.named_problem), progress

    @cached_property
    def problem(self) -> Problem:
        """The problem to play. Stored runs can be read even where there is none."""
        refuse_unnamed_contest(self.settings)
        return self.named_problem

    def __getitem__(self, name: str) -> RunResult:
        """A run by its name, or `best`, `latest` or `pinned`."""
        return RunResult(self.index().table(name))

    def __iter__(self) -> Iterator[RunResult]:
        """Every stored run, oldest first."""
        index = self.index()
        return (RunResult(index.table(run.name)) for run in index.runs)

    def index(self, measure: Measure | None = None, against: Against | None = None) -> RunIndex:
        """The stored runs as they are now."""
        return RunIndex(self.store, against, measure)

    def request(self, **options: Unpack[Options]) -> Request:
        return Request(self.settings, self.problem, self.store, options)

    def compare(
        self,
        a: str | RunResult | None = None,
        b: str | RunResult = "latest",
        where: str | Sequence[str] = (),
        measure: Measure | None = None,
        against: Against | None = None,
    ) -> Comparison:
        """Is run `b` better than run `a`? Unless it is named, `a` is the run before `b`."""
        index = self.index(measure, against)
        second = index.table(_name(b))
        if not (first := index.before(second.run) if a is None else index.find(_name(a))):
            for other in reversed(index.runs):
                if other.problem.identity == second.run.problem.identity:
                    require_comparable(other, second.run)
            raise UserError(f"there is no earlier run to compare {second.run.name} with")
        older, newer = sorted([first, second.run], key=lambda run: run.info.started)
        tool_changed = {*older.tools}.isdisjoint(newer.tools)
        is_todays = newer.problem is self.named_problem
        if tool_changed and is_todays and older.scorer_group == newer.scorer_group:
            with Batch(request := self.request(build=False)) as batch:
                batch.add(request.scorer_version())
                if tool_of(batch.versions[0]) in newer.tools and not confirm_scores(batch, older):
                    require_comparable(self.store.open(older.name), newer)
        return compare(index.table(first.name), filtered(second, as_list(where), not_outcome=True))

    def run(
        self,
        *,
        name: str | None = None,
        comment: str = "",
        listener: Listener | None = None,
        **options: Unpack[Options],
    ) -> RunResult:
        """Build the solver, play it on the cases, and store the run."""
        request = self.request(**options)
        self.store.check_free(name)
        with Batch(request, len(request.cases)) as batch:
            batch.add(request.version())
            check_time_follows(batch, request.cases[0], request.table)
            with start_run(batch, check_scorer(batch), name, request.cases, comment) as writer:
                self._play_rest(batch, writer, listener)
            return self._result(batch, writer.run.name)

    def resume(
        self, run: str | RunResult, *, listener: Listener | None = None, **options: Unpack[Options]
    ) -> RunResult:
        """Play the cases that a stopped run lacks, with the version and limits that it had."""
        self.store.repair(_name(run))
        found = self.index().find(_name(run))
        request = Request(self.settings, self.named_problem, self.store, options)
        check_same_request(request, found)
        with RunWriter(found.path, found.played_problem) as writer:
            inputs = project_of(found, self.settings).inputs or self.settings.inputs
            repair_inputs(writer.run, inputs)
            if lacking := writer.run.lacking:
                version = stored_version(found, self.settings, writes_back=True)
                with Batch(request, len(lacking), found.info.limits) as batch:
                    batch.add(version)
                    check_resume(batch, writer.run)
                    self._play_rest(batch, writer, listener)
                    result = self._result(batch, found.name)
                renew_verdict(result.games.run, self.index(found.verdict.get("measure")))
                return result
        return RunResult(self.index(request.given.get("measure")).table(found.name))

    def race(
        self,
        opponent: str | RunResult = "best",
        *,
        both: bool = False,
        name: str | None = None,
        comment: str = "",
        listener: Listener | None = None,
        **options: Unpack[Options],
    ) -> Race:
        """Play a run's cases until the answer is known. With `both`, its solver plays too."""
        request = self.request(**options)
        self.store.check_free(name)
        run = self.index(request.measure).find(_name(opponent))
        plan, theirs = race_cases(request, run), stored_version(run, self.settings)
        with Batch(request, 2 * len(plan)) as batch:
            batch.add(request.version())
            batch.add(theirs)
            check_time_follows(batch, plan[0], request.table)
            check_time_follows(batch, plan[0], run.info.params, 1, f"Run {run.name}")
            group, run = check_scorer(batch), self.store.open(run.name)
            same_scores = run.scorer_group == group.name and confirm_scores(batch, run)
            reason = "--both asks for it" if both else why_take_turns(batch, run, same_scores)
            scale = self.index(request.measure).scale(
                batch.problem, group.name, batch.limits.time_scale, plan, without=run
            )
            with start_run(batch, group, name, plan, comment) as writer:
                race = Race(batch, writer, plan, run, scale, reason)
                race.play(self._begin(listener, [writer.run], run.name))
        return race

    def sweep(
        self,
        choices: Mapping[str, Iterable[Value]],
        *,
        name: str | None = None,
        comment: str = "",
        listener: Listener | None = None,
        **options: Unpack[Options],
    ) -> Sweep:
        """Play each combination of these values as a run, and drop the clear losers early."""
        request, combinations = self.request(**options), combinations_of(choices)
        if both := choices.keys() & options.get("params", {}).keys():
            raise UserError(f"{min(both)} is in both --set and --sweep; leave it out of one")
        names = self.store.numbered_names(name, range(1, len(combinations) + 1))
        plan, sweep_name = request.cases, names[0].rpartition("-")[0]
        tables = [request.solver.checked([*request.table, Rule(each)]) for each in combinations]
        for table in tables:
            check_values(request.solver, table, [case.features for case in plan])
        with Batch(request, len(names) * len(plan)) as batch, ExitStack() as stack:
            versions, group, players = add_versions(batch, combinations), check_scorer(batch), []
            check_time_follows(batch, plan[0], tables[0])
            scale = self.index(request.measure).scale(
                batch.problem, group.name, batch.limits.time_scale, plan
            )
            for each, table, version in zip(names, tables, versions, strict=True):
                writer = start_run(batch, group, each, plan, comment, table, version, sweep_name)
                players.append(Player(version, table, stack.enter_context(writer)))
            sweep = Sweep(Turns(batch, players, plan), scale, combinations)
            sweep.play(self._begin(listener, sweep.runs))
        return sweep

    def time_gain(
        self,
        scales: Sequence[float],
        *,
        name: str | None = None,
        comment: str = "",
        listener: Listener | None = None,
        **options: Unpack[Options],
    ) -> TimeGain:
        """Play a run at each of these time scales, in turns, to learn what more time would buy."""
        request = self.request(**options | {"time_scale": scales})
        if len(scales := request.time_scales) < 2:
            raise UserError("name two time scales or more, as in 0.25,1,4")
        names = self.store.numbered_names(name, [f"x{scale:g}" for scale in scales])
        plan, usual = request.cases, self.request(**options | {"time_scale": 1}).limits
        with Batch(request, len(names) * len(plan), usual) as batch, ExitStack() as stack:
            batch.add(request.version())
            group, players = check_scorer(batch), []
            for each, scale in zip(names, scales, strict=True):
                writer = start_run(batch, group, each, plan, comment, time_scale=scale)
                limits = usual._replace(time_scale=scale)
                players.append(Player(0, request.table, stack.enter_context(writer), limits))
            listener = self._begin(listener, list(map(self.store.open, names)))
            turns = Turns(batch, players, plan)
            for number in turns.rounds(lambda *_: True):
                listener.round(Round(number + 1, turns.cases[number], turns.outcomes[number]))
        return TimeGain(list(map(self.store.open, names)), request.measure)

    def tune(
        self,
        ranges: Mapping[str, Any] = {},
        *,
        watcher: "Watcher | None" = None,
        **options: "Unpack[StudyOptions]",
    ) -> "StudyResult":
        """Search these ranges, or the settings' [params], and check the winner on fresh cases."""
        from ahc022.tester.old_study import refuse_old_text  # Optuna is slow to load
        from ahc022.tester.tuning.plan import StudyOptions
        from ahc022.tester.tuning.resuming import recalled
        from ahc022.tester.tuning.study import conduct
        from ahc022.tester.tuning.watcher import Watcher
        from ahc022.tester.views.study import StudyBar, study_json

        ranges, options = recalled(self.store.root, ranges, options)
        if name := options.get("name"):
            refuse_old_text(self.store.root, name, self.problem)
        own = StudyOptions.__optional_keys__ - Options.__optional_keys__
        playing: Any = {key: value for key, value in options.items() if key not in own}
        watcher = watcher or (StudyBar() if self.progress else Watcher())
        result = conduct(self.request(**playing), ranges, options, watcher)
        result.save(study_json(result))
        return result

    @contextmanager
    def evaluator(
        self, **options: Unpack[Options]
    ) -> Iterator[Callable[[Mapping[str, Value]], float]]:
        """A function from parameters to their mean value on the cases, for a search of your own.

        Higher is better. No run is stored, and the workers stay until the block ends.
        """
        request = self.request(**options)
        measure = "relative" if request.measure == "rank" else request.measure
        with Batch(request) as batch:
            yield Evaluator(batch, self.index(measure))

    def rescore(
        self,
        runs: Sequence[str | RunResult],
        *,
        name: str | None = None,
        **options: Unpack[Options],
    ) -> list[Rescored]:
        """Score stored outputs with today's scorer or tester. A run that changes gets a copy."""
        request, index = self.request(**options), self.index()
        found = list(dict.fromkeys(index.find(_name(run)) for run in runs))
        if request.names_cases or request.only or request.named_rules or options.get("command"):
            raise UserError(
                "--rescore scores stored outputs, so it takes no solver, values or cases"
            )
        if name is not None and len(found) > 1:
            raise UserError("--name can name only one run: rescore one at a time, or leave it out")
        self.store.check_free(name)
        if other := next((run for run in found if not may_be_of(run, self.problem)), None):
            raise UserError(f"run {other.name} is of another contest, {other.problem.name}")
        with Batch(request) as batch:
            batch.add(request.scorer_version())
            group = check_scorer(batch, quiet=True)
            return [rescore(batch, group, run, name) for run in found]

    def _result(self, batch: Batch, name: str) -> RunResult:
        """The batch's finished run. First check that its baseline has today's scores."""
        while True:
            games = self.index(batch.request.given.get("measure")).table(name)
            baseline = games.pool.standings.baseline(games.run)
            if not baseline or baseline.info.tool == games.run.info.tool:
                return RunResult(games)
            if confirm_scores(batch, baseline):
                return RunResult(games)

    def _play_rest(self, batch: Batch, writer: RunWriter, listener: Listener | None) -> None:
        run, listener = writer.run, self._begin(listener, [writer.run])
        games = play_into(writer, batch, run.lacking)
        for number, (case, outcome) in enumerate(games, len(run.plan) - len(run.lacking) + 1):
            listener.round(Round(number, case, {0: outcome}))

    def _begin(
        self, listener: Listener | None, runs: Sequence[Run], opponent: str = ""
    ) -> Listener:
        listener = listener or (ProgressBar() if self.progress else Listener())
        listener.began(runs, opponent)
        return listener


def _name(run: str | RunResult) -> str:
    return run if isinstance(run, str) else run.name
