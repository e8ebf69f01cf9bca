"""Playing a submission on a few of a run's cases, beside the version that the run stored."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from ahc022.bundler.variants import Variant
from ahc022.solver.table import Table
from ahc022.tester.batch.command_solver import CommandSolver
from ahc022.tester.batch.runner import BatchRunner
from ahc022.tester.batch.setup import Entrant, Job, Setup
from ahc022.tester.core.conditions import inside
from ahc022.tester.core.game import Outcome
from ahc022.tester.core.solver import Project
from ahc022.tester.store.run import Run
from ahc022.tester.store.snapshot import File, Snapshot

FEWEST_CASES, MOST_CASES = 4, 12
NOISE_FACTOR = 4

Agreement = Literal["same", "within noise", "different"]


class Check(NamedTuple):
    """For each seed: the score to expect, the stored version's second one, and the submission's.

    A failed game's score is NaN.
    """

    seeds: list[int]
    expected: list[float]
    again: list[float]
    outcomes: list[Outcome]

    @property
    def scores(self) -> list[float]:
        return list(map(_score, self.outcomes))

    @property
    def agreement(self) -> Agreement:
        if np.array_equal(self.scores, self.expected, equal_nan=True):
            return "same"
        expected, again, scores = np.array([self.expected, self.again, self.scores])
        if np.any(np.isnan(scores) & ~np.isnan(expected)):
            return "different"
        size = np.fmax(np.abs(expected), 1e-300)
        noise = np.nansum(np.abs(again - expected) / size)
        distance = np.nansum(np.abs(scores - (expected + again) / 2) / size)
        return "within noise" if distance <= NOISE_FACTOR * noise else "different"


def check(
    run: Run,
    stored: Entrant,
    table: Table,
    variants: Sequence[Variant],
    submission: Entrant,
    setup: Setup,
) -> Check:
    """With other values than the run's, the stored version is played to learn what to expect."""
    rows = _rows(run, variants)
    cases = [run.case(row) for row in rows]
    cases = [case._replace(features=setup.problem.with_formulas(case.features)) for case in cases]
    stored.solver.project = stored.solver.project._replace(writes_back=False)
    with BatchRunner(setup, [stored, submission], keep_logs=False) as runner:

        def play(*entrants: int) -> list[Outcome]:
            jobs = [Job(case, () if k else table, k) for k in entrants for case in cases]
            return [outcome for _, outcome in sorted(runner.play(jobs), key=lambda pair: pair[0])]

        outcomes = play(1)
        if tuple(table) == run.info.params:
            played = run.cases[rows]
            expected = np.where(played["status"] == "AC", played["score"], np.nan).tolist()
        else:
            expected = list(map(_score, play(0)))
        result = Check([case.seed for case in cases], expected, expected, outcomes)
        return (
            result
            if result.agreement == "same"
            else result._replace(again=list(map(_score, play(0))))
        )


def alone(program: Path, words: Sequence[str], setup: Setup) -> Entrant:
    """A built submission, with no other file beside it and an empty environment."""
    content, home = program.read_bytes(), program.parent
    file = File(setup.files.add(content), len(content), 0o755, 0)
    solver = CommandSolver(("env", "-i", *words), Project(home, home, writes_back=False))
    return Entrant(solver, Snapshot("", {program.name: file}, folders=(".",)))


def _rows(run: Run, variants: Sequence[Variant]) -> list[int]:
    """Accepted cases if there are any, with one for each variant."""
    rows = np.flatnonzero(run.cases["status"] == "AC").tolist() or [*range(len(run.cases))]
    first: dict[int, int] = {}
    for row in rows:
        features = {name: run.cases[name][row] for name in run.problem.features}
        first.setdefault(next(k for k, v in enumerate(variants) if inside(features, v.ranges)), row)
    chosen = list(dict.fromkeys([*first.values(), *rows]))
    return chosen[: min(max(FEWEST_CASES, len(first)), MOST_CASES)]


def _score(outcome: Outcome) -> float:
    return outcome.score if outcome.status == "AC" else math.nan
