"""Whether today's scorer or tester gives the scores of a stored run or study.

Files cannot tell: a rebuilt scorer may score alike, and an unchanged one may load a library that
has changed. So stored games are scored again: many if the tool's files or settings are new, and
otherwise one for each worker. Runs that agree share a `ScorerGroup.name`.
"""

import inspect
import os
import shlex
import shutil
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import fields
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ahc022.solver.errors import UserError
from ahc022.tester.core.command import plain_words
from ahc022.tester.core.files import digest, digest_of
from ahc022.tester.core.game import Outcome
from ahc022.tester.core.notices import log
from ahc022.tester.core.problem import Problem
from ahc022.tester.play.batch import Batch
from ahc022.tester.play.stage import Job
from ahc022.tester.project.files import absolute
from ahc022.tester.project.version import Version, stored_version
from ahc022.tester.store.layout import record_of
from ahc022.tester.store.run import STDERR_CUT, Run

# A new tool scores at least LEAST stored outputs, and more for SECONDS.
LEAST, SECONDS = 20, 2.0
FEW = 3


class ScorerGroup(NamedTuple):
    """The runs whose scores may be compared. Both fields are empty for a built-in judge.

    name: the same for all runs that score alike. tool: a digest of this tool's settings and files.
    """

    name: str = ""
    tool: str = ""


class Sample(NamedTuple):
    """A job that scores a stored game of `run` again, with the status and score that it had."""

    job: Job
    status: str
    score: float
    run: Run | None = None

    def same_as(self, outcome: Outcome) -> bool:
        return bool((self.status, self.score) == (outcome.status, outcome.score))


def check_scorer(batch: Batch, quiet: bool = False) -> ScorerGroup:
    """Find the stored runs with which a batch's scores may be compared."""
    problem = batch.problem
    if not (tool := tool_of(batch.versions[0])):
        return ScorerGroup()
    runs = [run for run in reversed(batch.request.store.runs()) if may_be_of(run, problem)]
    groups: dict[str, list[Run]] = {}
    for run in runs:
        groups.setdefault(run.scorer_group, []).append(run)
    unknown = groups.pop("", [])  # runs that do not say which tool they had
    known = {run.info.judging for run in runs if run.info.tool == tool}

    def agrees(name: str) -> bool:
        is_new = name not in known
        same = same_scores(batch, _samples(batch, groups[name], is_new), is_new)
        return name in known if same is None else same

    name = next(filter(agrees, sorted(groups, key=lambda name: name not in known)), None)
    is_new = name is None
    if name is None:
        name = digest([tool, time.time()]) if tool in groups else tool
    untried = [run for run in unknown if name not in run.agreed]
    for run in untried:
        same = same_scores(batch, _samples(batch, [run], True, len(untried)), True)
        run.note_agreement(name, same is not False)
    others = [run for run in (runs if is_new else untried) if run.scorer_group != name]
    apart = [run.name for run in others if run.problem.name == problem.name and len(run.cases)]
    if apart and not quiet:
        _say_kept_apart(problem, apart[0])
    return ScorerGroup(name, tool)


def confirm_scores(batch: Batch, run: Run) -> bool:
    """Whether the batch's scorer gives every score of a run that a verdict is to rest on.

    A fix that touches a few cases can slip past a sample. If it has, the runs that had that
    run's scorer leave the group.
    """
    if (tool := tool_of(batch.versions[0])) in run.tools:
        return True
    if same_scores(batch, _games_of(run, ["AC", "WA"]), tool_is_new=True) is not False:
        run.note_tool(tool)
        return True
    for other in batch.request.store.runs():
        if (other.scorer_group, other.info.tool) == (run.scorer_group, run.info.tool):
            other.note_agreement(digest([run.scorer_group, run.info.tool]), True)
    _say_kept_apart(batch.problem, run.name)
    return False


def _say_kept_apart(problem: Problem, name: str) -> None:
    log.warning(
        f"Today's {problem.judge_name} gives other scores than run {name} has, so that run is "
        f"kept apart from new runs. To score it again: ahc022 run --rescore {shlex.quote(name)}"
    )


def check_resume(batch: Batch, run: Run) -> None:
    """Refuse to resume a run if its scorer has changed, as through a file outside the project."""
    is_new = (tool := tool_of(batch.versions[0])) != run.info.tool
    if tool and same_scores(batch, _samples(batch, [run], is_new), is_new) is False:
        raise UserError(
            f"the {batch.problem.judge_name} no longer gives the scores of run {run.name}, and a "
            f"run never mixes two scorers. `ahc022 run --rescore {shlex.quote(run.name)}` makes a "
            "copy with today's scores, which can be resumed"
        )


def same_scores(batch: Batch, samples: Iterable[Sample], tool_is_new: bool) -> bool | None:
    """Whether these games get their scores again. None if they cannot tell.

    A score that is partly chance proves no change, so another score has to come every time.
    """
    drawn: list[Sample] = []
    same = None

    def jobs() -> Iterator[Job]:
        for sample in samples:
            drawn.append(sample)
            yield sample.job

    for position, outcome in batch.play(jobs()):
        if (sample := drawn[position]).same_as(outcome):
            same = same or outcome.status == "AC" or None
            continue
        if (run := sample.run) and not batch.problem.scores_output_alone:
            if tool_is_new and (played := _same_when_played(batch, sample, run)) is not None:
                return played
            if not _is_the_same_game(sample, outcome) or batch.problem.reads_solver_files:
                return None
        again = {(each.status, each.score) for each in batch.play_all([sample.job] * FEW)}
        return False if again == {(outcome.status, outcome.score)} else None
    return same


def tool_of(version: Version) -> str:
    """A digest of the scorer's or tester's settings and files. It only hints at a change."""
    problem, snapshot, home = version.problem, version.snapshot, version.solver.project.home
    common = {"kind", "features", *(field.name for field in fields(Problem))}
    settings = {key: value for key, value in record_of(problem).items() if key not in common}
    if problem.kind == Problem.kind:  # written in Python, by the user
        with suppress(OSError):
            settings["code"] = digest_of(Path(inspect.getfile(type(problem).play)).read_bytes())
    inside = sorted((name, snapshot.files[name].digest) for name in snapshot.tool)
    copied, outside = {absolute(home, name) for name in snapshot.files}, []
    for word in plain_words(problem.judge_command):
        path = absolute(home, word) if "/" in word else Path(shutil.which(word) or home)
        if os.path.isfile(path) and path.resolve() not in copied:
            outside.append((word, path.stat().st_size, path.stat().st_mtime_ns))
    return digest([settings, inside, outside]) if settings else ""


def sample_of(run: Run, row: int) -> Sample | None:
    """A stored game as a sample. None if the scorer never saw it, or its logs were cut."""
    status, score = run.cases[["status", "score"]][row].tolist()
    if status not in ("AC", "WA") or run.output_was_cut(row):
        return None
    stored = Outcome(status, output=run.output(row), stderr=run.stderr(row))
    if STDERR_CUT in stored.stderr and not run.played_problem.judge_command:  # it held the score
        return None
    return Sample(Job(run.case(row), stored=stored), status, score, run)


def may_be_of(run: Run, problem: Problem) -> bool:
    """Whether a run may be of this problem. The name is ignored, as folders get renamed."""
    return (run.info.problem["kind"], run.problem.maximize) == (problem.kind, problem.maximize)


def _same_when_played(batch: Batch, differing: Sample, run: Run) -> bool | None:
    """Whether the run's own solver repeats a few scores. None if its copy is not complete."""
    try:
        version = batch.add(stored_version(run, batch.request.settings))
    except UserError:
        return None
    samples = [differing, *islice(_games_of(run, ["AC"]), FEW - 1)]
    outcomes = batch.play_all(Job(each.job.case, run.info.params, version) for each in samples)
    return all(map(Sample.same_as, samples, outcomes))


def _is_the_same_game(sample: Sample, replayed: Outcome) -> bool:
    """Whether a tester, given a stored output in place of the solver, played the same game."""
    stored = sample.job.stored.output if sample.job.stored else b""
    return replayed.status == "AC" and bool(replayed.output) and stored.startswith(replayed.output)


def _samples(batch: Batch, runs: Sequence[Run], many: bool, shares: int = 1) -> Iterator[Sample]:
    """Stored games, from each run in turn. `shares` is how many checks share the effort."""
    if not many:
        yield from islice((game for run in runs for game in _games_of(run, ["AC"])), batch.width)
        return
    least, deadline = max(FEW, LEAST // shares), time.monotonic() + SECONDS / shares
    turns = zip_longest(*(_games_of(run, ["AC", "WA"]) for run in runs))
    for count, game in enumerate(filter(None, chain.from_iterable(turns))):
        if count >= least and time.monotonic() > deadline:
            return
        yield game


def _games_of(run: Run, statuses: Sequence[str]) -> Iterator[Sample]:
    """A run's games, from each status in turn. Each run has its own order, to cover more."""
    order = np.random.default_rng(int(digest(run.info.started), 16)).permutation(len(run.cases))
    by_status = [order[run.cases["status"][order] == status].tolist() for status in statuses]
    for row in chain.from_iterable(zip_longest(*by_status)):
        try:
            game = None if row is None else sample_of(run, row)
        except UserError:  # a damaged game tells nothing
            continue
        if game:
            yield game
