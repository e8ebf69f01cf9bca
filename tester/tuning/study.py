"""A study from start to verdict: spend the budget on each band's search, then replay the winners.

A study never mixes two versions of its solver or of the contest's scorer. It plays the copy of the
project that it began with. A scorer outside the project has no copy, so when that may have
changed, it has to give the baseline its old scores again.
"""

import json
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from ahc022.solver.errors import UserError
from ahc022.solver.table import Rule, Table, Value, parse_table
from ahc022.tester.analysis.run_index import RunIndex
from ahc022.tester.core.case import Case
from ahc022.tester.core.files import write_whole
from ahc022.tester.core.game import Outcome
from ahc022.tester.core.notices import log
from ahc022.tester.core.params_file import format_table
from ahc022.tester.play.batch import Batch
from ahc022.tester.play.recording import info_of
from ahc022.tester.play.request import Request
from ahc022.tester.play.scorer_check import Sample, check_scorer, same_scores, tool_of
from ahc022.tester.play.stage import Job
from ahc022.tester.play.time_check import check_time_follows
from ahc022.tester.project.version import Version, repaired
from ahc022.tester.stats.measures import Scale
from ahc022.tester.stats.paired import Interval
from ahc022.tester.store.damage import UNREADABLE
from ahc022.tester.store.folder import check_name
from ahc022.tester.store.layout import record_of
from ahc022.tester.store.snapshot import FileStore, load_snapshot
from ahc022.tester.tuning import Values, storage
from ahc022.tester.tuning.budget import Budget, Spender
from ahc022.tester.tuning.plan import TRIALS, Plan, StudyOptions, make_plan
from ahc022.tester.tuning.resuming import remember
from ahc022.tester.tuning.search import Search
from ahc022.tester.tuning.space import common
from ahc022.tester.tuning.verdict import Replays, Verdict
from ahc022.tester.tuning.watcher import Watcher

JUDGING = {"tester": (), "scorer": (), "score_pattern": "", "maximize": True}
CHECKED_CASES = 4
TIMED_OUT = 2


class StudyResult(NamedTuple):
    """`trials` and `games` are what this call played. `suffixes` are of the solver's source."""

    folder: Path
    verdict: Verdict
    start: Table
    trials: int
    games: int
    suffixes: set[str]

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def best(self) -> dict[str, Value]:
        """The values to use: the winner's if it `improved`, or else the baseline's."""
        return common([self.verdict.best(finding) for finding in self.verdict.findings])

    @property
    def improved(self) -> bool:
        return self.verdict.improved

    @property
    def gain(self) -> Interval:
        return self.verdict.gain

    @property
    def params_file(self) -> Path:
        return self.folder / storage.PARAMS

    @property
    def risky_file(self) -> Path | None:
        """It has the winners that were held back too, if there are any."""
        return self.folder / storage.RISKY if self.verdict.held_back else None

    @property
    def unproven_file(self) -> Path | None:
        """It has the values that were not proven better too, if there are any."""
        return self.folder / storage.UNPROVEN if self.verdict.unproven else None

    def save(self, report: Mapping[str, Any]) -> None:
        verdict = self.verdict
        write_whole(self.params_file, format_table(verdict.table(self.start)))
        for name, more in {
            storage.RISKY: verdict.held_back,
            storage.UNPROVEN: verdict.unproven,
        }.items():
            (self.folder / name).unlink(missing_ok=True)
            if more:
                write_whole(self.folder / name, format_table(verdict.table(self.start, more)))
        write_whole(self.folder / storage.VERDICT, json.dumps(report) + "\n")


def conduct(
    request: Request, ranges: Mapping[str, Any], options: StudyOptions, watcher: Watcher
) -> StudyResult:
    """Create or resume a study."""
    results, name, source = request.store.root, options.get("name"), options.get("earlier")
    begun = {} if name is None else storage.identity(storage.folder_of(results, check_name(name)))
    plan, earlier = make_plan(request, ranges, options, begun), storage.load(results, source or "")
    if source and not earlier:
        raise UserError(f"there is no study {source!r} in {results}")
    # The model's own threads would take cores from the games, and are slower on busy ones.
    with threadpool_limits(1), Batch(plan.request, limits=plan.limits) as batch:
        version = plan.request.version(varied=plan.varied)
        folder = storage.folder_of(results, name or storage.reserve_name(results))
        with storage.joined(folder, _identity(plan, version, folder)) as studies:
            batch.add(version := _own_copy(version, plan.request.files, folder))
            write_whole(folder / storage.SOLVER, json.dumps(info_of(batch, plan.start).to_json()))
            remember(folder, ranges, options, plan.start)
            check_time_follows(batch, plan.bands[0].cases[0], plan.start)
            games, searches = Games(batch, plan, watcher), {}
            for band in plan.bands:
                first = earlier.best_values(band.label) if earlier else []
                scale = games.scale(band.cases)
                searches[band.label] = Search(
                    studies[band.label], band.space, band.cases, scale, first, band.depends
                )
            _check_scorer(batch, plan, [*searches.values()], folder)
            watcher.began(folder, plan, sum(len(s.history.stored) for s in searches.values()))
            spender = Spender(searches, games.play, _budget(options), watcher, batch.width)
            spender.spend()
            _require_a_score(searches)
            verdict = Replays(batch, plan, games.scale, folder, watcher).verdict(
                [*searches.values()]
            )
    suffixes = {Path(name).suffix for name in version.snapshot.source}
    return StudyResult(folder, verdict, plan.start, spender.trials, games.count, suffixes)


class Games:
    """A study's games, as its searches ask for them. `count` is how many have been played."""

    def __init__(self, batch: Batch, plan: Plan, watcher: Watcher) -> None:
        self.batch, self.plan, self.watcher, self.count = batch, plan, watcher, 0
        self._index = RunIndex(plan.request.store, measure=plan.request.measure)
        batch.on_game = self._heard

    def play(self, games: Iterable[tuple[Values, Case]]) -> Iterator[tuple[int, float, float]]:
        jobs = (Job(case, [*self.plan.start, Rule(values)]) for values, case in games)
        limit = self.batch.limits.in_real_time().seconds
        for position, outcome in self.batch.play(jobs):
            share = min(1, outcome.seconds / limit) if outcome.status == "AC" else 0
            yield position, outcome.legal_score, TIMED_OUT if outcome.status == "TLE" else share

    def scale(self, cases: Sequence[Case]) -> Scale:
        """Stored runs count only towards the best score on a case."""
        problem, measure = self.batch.problem, self.plan.request.measure
        if measure != "relative":
            return Scale(measure, problem.maximize)
        return self._index.scale(problem, self._judging, self.batch.limits.time_scale, cases)

    @cached_property
    def _judging(self) -> str:
        return check_scorer(self.batch, quiet=True).name

    def _heard(self, outcome: Outcome) -> None:
        self.count += 1
        self.watcher.game(outcome)


def _identity(plan: Plan, version: Version, folder: Path) -> dict[str, Any]:
    """What must not change while trials are compared. The keys are shown to the user."""
    problem, stored, kept = (
        record_of(version.problem),
        storage.identity(folder),
        load_snapshot(folder),
    )
    solver, start = version.snapshot.version, format_table(plan.start)
    if stored and not kept and stored["solver"] != solver:
        raise storage.changed(folder, ["solver, or the release of ahc022,"])
    if stored and kept and kept.version == solver:  # the study may know it by another name
        solver = stored["solver"]
    if stored and parse_table(stored["starting values"], "") == parse_table(start, ""):
        start = stored["starting values"]
    return {
        "solver": solver,
        "cases": plan.cases,
        "starting values": start,
        "limits": plan.limits[: 2 if plan.limits.time_scale == 1 else 3],
        "problem": [problem.get(key, unset) for key, unset in JUDGING.items()],
        "lowest score": problem.get("lowest_score"),
    }


def _own_copy(today: Version, files: FileStore, folder: Path) -> Version:
    if not (kept := load_snapshot(folder, repair=True)):
        today.snapshot.save(folder)
        return today
    kept = repaired(kept, folder, today.solver.project.home, files)
    if changed := [name for name in kept.differences(today.snapshot) if name in kept.files]:
        log.warning(f"The study goes on with its own copy of {', '.join(changed[:5])}.")
    return today._replace(snapshot=kept)


def _check_scorer(batch: Batch, plan: Plan, searches: Sequence[Search], folder: Path) -> None:
    """A study keeps no outputs, so its baseline plays the games that are scored again."""
    before = None
    with suppress(*UNREADABLE):
        before = json.loads((folder / storage.TOOL).read_bytes())
    if not (tool := tool_of(batch.versions[0])) or tool == before:
        return
    known = [
        Sample(Job(search.cases[case], plan.start), "AC", score)
        for search in searches
        for case, score in search.history.baseline.items()
        if not np.isnan(score)
    ]
    same = same_scores(batch, known[:: max(1, len(known) // CHECKED_CASES)][:CHECKED_CASES], True)
    if same is False or (same is None and known and before):
        raise storage.changed(folder, [batch.problem.judge_name])
    write_whole(folder / storage.TOOL, json.dumps(tool))


def _require_a_score(searches: Mapping[str, Search]) -> None:
    trials = [trial for search in searches.values() for trial in search.history.stored]
    if not trials:
        raise UserError("the study has no finished trials; ask for some with --trials")
    if all(score is None for trial in trials for score in trial.user_attrs["scores"].values()):
        raise UserError("every game of every trial failed; `ahc022 run` shows more about why")


def _budget(options: StudyOptions) -> Budget:
    minutes = options.get("minutes")
    given = (options.get("trials"), options.get("games"), minutes and 60 * minutes)
    if all(limit is None for limit in given):
        return Budget(trials=TRIALS)
    return Budget(*(math.inf if limit is None else limit for limit in given))
