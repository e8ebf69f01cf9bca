"""Playing a submission beside the version that it was made from, and saying what that showed."""

import math
import os
import shlex
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, count, islice, repeat, zip_longest
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ahc022.bundler.agreement import CLOSE_ON_A_CASE, Difference, difference, rounds_for
from ahc022.bundler.room import Room
from ahc022.bundler.subject import Subject
from ahc022.bundler.variants import Variant
from ahc022.tester.core.case import Case
from ahc022.tester.core.conditions import inside
from ahc022.tester.core.game import Outcome
from ahc022.tester.core.problem import Problem
from ahc022.tester.core.solver import Project
from ahc022.tester.play.batch import Batch
from ahc022.tester.play.selection import select
from ahc022.tester.play.stage import Job
from ahc022.tester.process.clock import VARIABLE
from ahc022.tester.project.version import CommandSolver, Version
from ahc022.tester.store.run import Run
from ahc022.tester.store.snapshot import Snapshot
from ahc022.tester.views.table import Row, table
from ahc022.tester.views.text import Line, amount, counted, prose

FEWEST_CASES, MOST_CASES = 4, 12
MOST_REPLAYED = 16
# A tester gives a pipe already. Only on Linux can the file look into a pipe and leave it whole.
THROUGH_A_PIPE = "[[ -f /dev/stdin && $OSTYPE == linux* ]] && exec < <(cat); "
LISTED_FAILURES = 50


class FileGame(NamedTuple):
    """A game of the bundled file. `expected` is NaN if the original failed or did not play."""

    case: Case
    expected: float
    outcome: Outcome

    @property
    def gap(self) -> float:
        """The distance from the expected score, as a share of that score."""
        return abs(self.outcome.score - self.expected) / max(abs(self.expected), 1e-300)


class Check(NamedTuple):
    """A check's games. `difference` comes from `replayed` cases whose scores were unexpected."""

    games: list[FileGame]
    replays: list[FileGame]
    replayed: int = 0
    difference: Difference | None = None

    @property
    def failures(self) -> list[FileGame]:
        return [game for game in (*self.games, *self.replays) if game.outcome.status != "AC"]

    @property
    def compared(self) -> list[FileGame]:
        return [game for game in self.games if not math.isnan(game.expected)]

    @property
    def differing(self) -> list[FileGame]:
        return [game for game in self.compared if game.outcome.legal_score != game.expected]


def check(subject: Subject, room: Room, variants: Sequence[Variant], size: int | None) -> Check:
    """Play the file on `size` cases, or a few, and compare its scores with the original's."""
    request, run = subject.request, subject.run
    known, fresh = _cases(subject, variants, size)
    with Batch(request, len(known) + len(fresh), subject.limits) as batch:
        if subject.damage:  # today's scorer, with no solver
            batch.add(replace(request, given=request.given | {"build": False}).scorer_version())
        else:
            batch.add(subject.version)
        alone = batch.add(_version_of(room, subject))

        def stored(cases: Sequence[Case]) -> list[Job]:
            if subject.damage:
                raise subject.damage
            return [Job(case, subject.table) for case in cases]

        jobs = (Job(case, (), alone) for case in [*known, *fresh])
        brief = {k: o.without_logs() for k, o in batch.play(jobs)}
        outcomes = [brief[k] for k in sorted(brief)]
        if run and subject.is_as_played:
            rows = run.cases[run.cases["status"] == "AC"]
            scores = dict(zip(rows["key"].tolist(), rows["score"].tolist(), strict=True))
            expected = [scores.get(each.key, math.nan) for each in outcomes[: len(known)]]
        else:
            expected = [each.legal_score for each in batch.play_all(stored(known[:MOST_REPLAYED]))]
        result = Check(
            [*map(FileGame, [*known, *fresh], chain(expected, repeat(math.nan)), outcomes)], []
        )
        if result.failures or not result.differing:
            return result

        most = min(max(FEWEST_CASES, len(known) // 2), MOST_REPLAYED)
        again = sorted(result.differing, key=lambda game: game.gap, reverse=True)[:most]
        cases = [game.case for game in again] * rounds_for(len(again))
        pairs = batch.play_all(j for job in stored(cases) for j in (job, Job(job.case, (), alone)))
    replays = [
        FileGame(c, a.legal_score, b)
        for c, a, b in zip(cases, pairs[::2], pairs[1::2], strict=True)
    ]
    table = np.reshape([each.legal_score for each in pairs], (-1, len(again), 2)).transpose(2, 1, 0)
    result = result._replace(replays=replays, replayed=len(again))
    if result.failures:
        return result
    # Where the subject itself failed this time, its first score stands in.
    first = np.where(np.isnan(table[0]), [[game.expected] for game in again], table[0])
    return result._replace(difference=difference(first, table[1]))


def _version_of(room: Room, subject: Subject) -> Version:
    """The file as a version. It plays in the room, where its compile step may leave files."""
    problem, own = subject.version.problem, subject.version.solver.project
    script, inputs = THROUGH_A_PIPE, None
    if problem.reads_solver_files:  # the solver's command had sent its output there
        output = shlex.quote([word for word in problem.judge_command if "{SEED" in word][-1])
        script += f'mkdir -p "$(dirname {output})"; exec > {output}; '
        inputs = own.inputs and room.folder / os.path.relpath(own.inputs, own.home)
    script += f'exec env -i ${{{VARIABLE}:+"LD_PRELOAD=$LD_PRELOAD" {VARIABLE}=${VARIABLE}}} "$@"'
    words = (*map("=".join, room.env.items()), "sh", "-c", f"exec {room.command}")
    project = Project(room.folder, room.folder, inputs=inputs, writes_back=False)
    solver = CommandSolver(("bash", "-c", script, "bash", *words), project)
    return Version(solver, Snapshot("", {}), problem)


def _cases(
    subject: Subject, variants: Sequence[Variant], size: int | None
) -> tuple[list[Case], list[Case]]:
    """Cases whose scores are compared, with one for each variant, and cases that no run has had.

    Of `size` cases, half are fresh if there are so many.
    """
    run, problem, settings = subject.run, subject.request.problem, subject.request.settings
    folder = None if problem.generator else subject.version.solver.project.inputs or settings.inputs
    places = _by_risk(run) if run else []
    if run and places:  # only the chosen ones are read from the disk
        pool = [run.plan[index] for index in places]
        pool = [case._replace(features=problem.with_formulas(case.features)) for case in pool]
    else:
        pool = select(problem, settings.seeds, folder)
    first: dict[int, Case] = {}
    for case in pool:
        variant = next(k for k, v in enumerate(variants) if inside(case.features, v.ranges))
        first.setdefault(variant, case)
    ordered = list({case.identity: case for case in [*first.values(), *pool]}.values())
    fewest = min(max(FEWEST_CASES, len(first)), MOST_CASES)
    size = size or fewest
    wanted = size - min(max(fewest, size // 2), len(ordered))
    fresh = _fresh(problem, folder, pool, wanted) if wanted > 0 else []
    known = ordered[: size - len(fresh)]
    if run and places:
        index_of = {case.identity: index for case, index in zip(pool, places, strict=True)}
        known = [c._replace(packed=run.planned(index_of[c.identity]).packed) for c in known]
    return known, fresh


def _by_risk(run: Run) -> list[int]:
    """The places of a run's cases in its plan: in turn a failed, a slow and a large one."""
    cases = run.cases
    accepted = cases["status"] == "AC"
    orders = [np.lexsort((-cases[name], ~accepted)) for name in ("seconds", "memory")]
    turns = zip_longest(np.flatnonzero(~accepted), *orders)
    rows = dict.fromkeys(int(row) for turn in turns for row in turn if row is not None)
    return cases["index"][list(rows)].tolist()


def _fresh(problem: Problem, folder: Path | None, played: Sequence[Case], size: int) -> list[Case]:
    if problem.generator:
        taken = {case.seed for case in played}
        seeds = islice((seed for seed in count() if seed not in taken), size)
        return select(problem, ",".join(map(str, seeds)), None)
    keys = {case.key for case in played}
    stored = select(problem, None, folder) if folder else []
    return [case for case in stored if case.key not in keys][:size]


def has_passed(result: Check) -> bool:
    return not (result.failures or (result.difference and result.difference.clear))


def report(result: Check, subject: Subject, room: Room) -> list[list[Line]]:
    """What a check found, as blocks of text. The verdict comes last."""
    failures, run = result.failures, subject.run
    shown = failures[:LISTED_FAILURES] or result.games[:MOST_CASES]
    notes = [_usage(result, subject)]
    if run and not failures and (failed := int((run.cases["status"] != "AC").sum())):
        notes.append(f"In {subject.name}, {failed:,} of {counted(len(run.cases), 'case')} failed.")
    notes += room.gaps
    notes += [] if has_passed(result) else room.hints
    return [
        table(["seed", "expected", "this file"], list(map(_row, shown)), left=()),
        [line for note in notes for line in prose(note)],
        prose(*_verdict(result, subject)),
    ]


def _row(game: FileGame) -> Row:
    outcome = game.outcome
    score = amount(outcome.score) if outcome.status == "AC" else outcome.status
    return Row([str(game.case.seed), amount(game.expected), score], outcome.message)


def _usage(result: Check, subject: Subject) -> str:
    games, (seconds, memory, _) = [*result.games, *result.replays], subject.limits.in_real_time()
    slowest = max(games, key=lambda game: game.outcome.seconds)
    peak = max(game.outcome.memory for game in games)
    words = f"The slowest game took {slowest.outcome.seconds:.2f} s of the {seconds:g} s allowed"
    words += f" (seed {slowest.case.seed})."
    if peak and math.isfinite(memory):
        words += (
            f" The peak memory was {peak / 2**20:,.0f} MiB of the {memory / 2**20:,.0f} allowed."
        )
    return words


def _verdict(result: Check, subject: Subject) -> tuple[str, str]:
    """A sentence and its style."""
    played, compared = counted(len(result.games), "case"), counted(len(result.compared), "case")
    if failed := len({game.case.identity for game in result.failures}):
        return f"The file failed on {failed:,} of {played}. Do not submit it yet.", "bold red"
    name = subject.name
    if subject.run and tuple(subject.table) != subject.played_with:
        name += "'s solver at these values"
    start = f"The file was accepted on all {played}. " if played != compared else ""
    if not result.compared:
        return f"{start}No score could be compared, as {name} failed on them.", "bold yellow"
    if not (found := result.difference):
        return f"{start}The scores agree with {name} on {compared}.", "bold green"
    figures = _figures(found, result)
    if found.clear:
        return f"{start}The scores do not agree with {name}. {figures}", "bold red"
    if found.is_small and (gap := max(game.gap for game in result.differing)) > CLOSE_ON_A_CASE:
        return (
            f"{start}On one case the file was {_share(gap)} from the score of {name}, but that "
            f"solver does not repeat its own score either. {figures}",
            "bold yellow",
        )
    if found.is_small:
        return (
            f"{start}The scores agree with {name}, as far as can be told. {figures}",
            "bold green",
        )
    return (
        f"{start}The solver's scores vary too much to tell whether the file plays like {name}. "
        f"{figures}{' `--check 32` would tell more.' * (len(result.games) < 32)}",
        "bold yellow",
    )


def _figures(found: Difference, result: Check) -> str:
    times, side = len(result.replays) // result.replayed, "higher" if found.mean > 0 else "lower"
    words = f"Each of the two played {counted(result.replayed, 'case')} {times} more times. "
    words += f"The file's scores were {_share(found.mean)} {side} on average"
    words += f" (± {_share(found.margin)})" if found.margin > 1e-12 else ""
    words += f", and {_share(found.largest)} apart on one case. " if result.replayed > 1 else ". "
    if found.usual < 1e-12:
        return words + "The solver's own scores did not vary."
    return words + f"Two games of the solver itself usually differ by {_share(found.usual)}."


def _share(share: float) -> str:
    return f"{float(f'{abs(share) * 100:.2g}'):g}%"
