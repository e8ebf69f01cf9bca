"""Whether today's scorer or tester gives the scores of stored runs.

Files cannot tell: a rebuilt scorer may score alike, and an unchanged one may load a library that
has changed. So stored outputs are scored again: many if the tool's files or settings are new, and
otherwise one for each worker. Runs that agree share a `Judging.name`.
"""

import inspect
import shlex
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import fields
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ahc022.solver.errors import UserError
from ahc022.tester.batch import tool_files
from ahc022.tester.batch.project_files import absolute
from ahc022.tester.batch.runner import BatchRunner
from ahc022.tester.batch.setup import Entrant, Job
from ahc022.tester.batch.stored import entrant_of
from ahc022.tester.batch.workspace import CUT_NOTE
from ahc022.tester.core.files import digest
from ahc022.tester.core.game import Outcome
from ahc022.tester.core.problem import Problem
from ahc022.tester.store.folder import Store
from ahc022.tester.store.layout import record_of
from ahc022.tester.store.run import Run
from ahc022.tester.store.snapshot import digest_of

# A new tool scores at least LEAST stored outputs, and more for SECONDS.
LEAST, SECONDS = 20, 2.0
FEW = 3
FORMAT_1_CUT = 2**18  # how many bytes it kept of a failed game's output


class Judging(NamedTuple):
    """Both are empty for a built-in judge.

    name: the same for all runs that score alike. tool: a digest of this tool's settings and files.
    """

    name: str = ""
    tool: str = ""


class Stored(NamedTuple):
    """A game whose output was kept whole, and was scored."""

    run: Run
    row: int
    job: Job

    def same_as(self, outcome: Outcome) -> bool:
        game = self.run.cases[self.row]
        return bool((game["status"], game["score"]) == (outcome.status, outcome.score))


def settle(runner: BatchRunner, store: Store, games: int = 1, quiet: bool = False) -> Judging:
    """The judging of a batch of that many games, whose first entrant is today's project."""
    problem = runner.setup.problem
    if not (tool := tool_of(problem, runner.entrants[0])):
        return Judging()
    runs = [run for run in reversed(store.runs()) if _may_be_of(run, problem)]
    groups: dict[str, list[Run]] = {}
    for run in runs:
        groups.setdefault(run.judging, []).append(run)
    unknown = groups.pop("", [])  # of format 1, where each run may have had another tool
    known = {run.info.judging for run in runs if run.info.tool == tool}

    def agrees(name: str) -> bool:
        if name in known:
            return not _has_drifted(runner, groups[name], games)
        return bool(_all_same(runner, groups[name]))

    name = next(filter(agrees, sorted(groups, key=lambda name: name not in known)), None)
    is_new = name is None
    if name is None:
        name = digest([tool, time.time()]) if tool in groups else tool
    untried = [run for run in unknown if name not in run.agreed]
    for run in untried:
        run.note_agreement(name, _all_same(runner, [run], len(untried)) is not False)
    others = [run for run in (runs if is_new else untried) if run.judging != name]
    apart = [run.name for run in others if run.problem.name == problem.name and len(run.cases)]
    if apart and not quiet:
        print(
            f"The {problem.judge_name} does not give the scores of run {apart[0]}, so the two are "
            f"kept apart. To score it again: ahc022 run --rescore {shlex.quote(apart[0])}",
            file=sys.stderr,
        )
    return Judging(name, tool)


def check_resume(runner: BatchRunner, run: Run) -> None:
    """A run's own copy of its tool may rest on files outside the project; format 1 has no copy."""
    problem = runner.setup.problem
    if not (tool := tool_of(problem, runner.entrants[0])):
        return
    if run.info.tool == tool:
        changed = _has_drifted(runner, [run], len(run.lacking))
    else:
        changed = _all_same(runner, [run]) is False
    if changed:
        raise UserError(
            f"the {problem.judge_name} no longer gives the scores of run {run.name}, and a run "
            f"never mixes two. `ahc022 run --rescore {shlex.quote(run.name)}` makes a copy with "
            "today's scores, which can be resumed"
        )


def tool_of(problem: Problem, entrant: Entrant) -> str:
    common = {"kind", "features", *(field.name for field in fields(Problem))}
    settings = {key: value for key, value in record_of(problem).items() if key not in common}
    if problem.kind == Problem.kind:  # written in Python, by the user
        with suppress(OSError):
            settings["code"] = digest_of(Path(inspect.getfile(type(problem).play)).read_bytes())
    if not settings:
        return ""
    home, snapshot = entrant.solver.project.home, entrant.snapshot
    inside = sorted((name, snapshot.files[name].digest) for name in snapshot.tool)
    copied = {absolute(home, name) for name in snapshot.files}
    return digest([settings, inside, tool_files.outside(problem.judge_command, home, copied)])


def stored_game(run: Run, row: int) -> Stored | None:
    """None if the tool had no say in it, or its output was not kept whole."""
    status = run.cases["status"][row]
    if status not in ("AC", "WA"):
        return None
    output = run.output(row)
    if status == "WA" and (len(output) == FORMAT_1_CUT or run.messages[row].endswith(CUT_NOTE)):
        return None
    outcome = Outcome(status, output=output, stderr=run.stderr(row))
    return Stored(run, row, Job(run.case(row), stored=outcome))


def _may_be_of(run: Run, problem: Problem) -> bool:
    """The name does not count, as it changes with the project's folder."""
    return (run.info.problem["kind"], run.problem.maximize) == (problem.kind, problem.maximize)


def _has_drifted(runner: BatchRunner, runs: Sequence[Run], games: int) -> bool:
    """Whether a tool whose own files are as they were gives another score, and keeps to it.

    A tester that echoes nothing, or a score that is partly chance, proves no change.
    """
    accepted = (game for run in runs for game in _games_of(run, ["AC"]))
    for game, outcome in _scored(runner, islice(accepted, min(runner.width, games))):
        if outcome.status == "AC" and not game.same_as(outcome) and _echoed(runner, game, outcome):
            again = {each.score for _, each in runner.play([game.job] * FEW)}
            return again == {outcome.score}
    return False


def _all_same(runner: BatchRunner, runs: Sequence[Run], shares: int = 1) -> bool | None:
    """Whether outputs of these runs get their stored scores; None if none can tell.

    shares: how many such checks share the effort.
    """
    least, deadline = max(FEW, LEAST // shares), time.monotonic() + SECONDS / shares

    def sample() -> Iterator[Stored]:
        turns = zip_longest(*(_games_of(run, ["AC", "WA"]) for run in runs))
        for count, game in enumerate(filter(None, chain.from_iterable(turns))):
            if count >= least and time.monotonic() > deadline:
                return
            yield game

    same = None
    for game, outcome in _scored(runner, sample()):
        if game.same_as(outcome):
            same = same or outcome.status == "AC" or None
        elif runner.setup.problem.interactive:
            return _same_when_played(runner, game, outcome)
        else:
            return False
    return same


def _same_when_played(runner: BatchRunner, game: Stored, replayed: Outcome) -> bool | None:
    """A tester's output need not be the solver's, so the stored solver gets the last word."""
    run = game.run
    try:
        entrant = entrant_of(run, runner.setup, runner.entrants[0].solver.project.home)
    except UserError:
        entrant = None
    if not entrant:
        return False if _echoed(runner, game, replayed) else None
    games = [game, *islice((g for g in _games_of(run, ["AC"]) if g.row != game.row), FEW - 1)]
    today = runner.entrants[0]
    with BatchRunner(runner.setup, [today, entrant]) as both:
        jobs = [Job(each.job.case, run.info.params, 1) for each in games]
        return all(games[position].same_as(outcome) for position, outcome in both.play(jobs))


def _echoed(runner: BatchRunner, game: Stored, outcome: Outcome) -> bool:
    """Whether the stored output is what the solver wrote, so that a replay is the same game."""
    assert game.job.stored
    echoed = bool(outcome.output) and game.job.stored.output.startswith(outcome.output)
    return echoed or not runner.setup.problem.interactive


def _games_of(run: Run, statuses: Sequence[str]) -> Iterator[Stored]:
    """Each status in turn. The order is the run's own, so that several runs cover more cases."""
    order = np.random.default_rng(int(digest(run.info.started), 16)).permutation(len(run.cases))
    by_status = [order[run.cases["status"][order] == status].tolist() for status in statuses]
    for row in chain.from_iterable(zip_longest(*by_status)):
        try:
            game = None if row is None else stored_game(run, row)
        except UserError:  # a damaged game tells nothing
            continue
        if game:
            yield game


def _scored(runner: BatchRunner, games: Iterable[Stored]) -> list[tuple[Stored, Outcome]]:
    """No more are begun once one gets another score than it has."""
    drawn: dict[int, Stored] = {}
    done: list[tuple[Stored, Outcome]] = []
    differs = False

    def jobs() -> Iterator[Job]:
        for position, game in enumerate(games):
            if differs:
                return
            drawn[position] = game
            yield game.job

    for position, outcome in runner.play(jobs()):
        done.append((drawn[position], outcome))
        differs = differs or not drawn[position].same_as(outcome)
    return done
