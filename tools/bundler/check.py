"""Playing a submission on a few of a run's cases, beside the version that the run stored."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from ahc022.bundler.project import StoredProject
from ahc022.bundler.submission import Submission
from ahc022.bundler.variants import Variant
from ahc022.tester.core.conditions import inside
from ahc022.tester.core.game import Outcome
from ahc022.tester.core.solver import Project
from ahc022.tester.play.batch import Batch
from ahc022.tester.play.request import Request
from ahc022.tester.play.stage import Job
from ahc022.tester.project.version import CommandSolver, Version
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
        return [outcome.legal_score for outcome in self.outcomes]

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


def check(request: Request, project: StoredProject, submission: Submission, folder: Path) -> Check:
    """Build the submission alone in a new `folder`, and play it with an empty environment.

    With other values than the run's, the stored version is played to learn what to expect.
    """
    folder.mkdir()
    (file := folder / submission.name).write_text(submission.text, "utf-8")
    program, words = submission.build_alone(file)
    content, home, run = program.read_bytes(), program.parent, project.run
    files = {program.name: File(request.files.add(content), len(content), 0o755, 0)}
    solver = CommandSolver(("env", "-i", *words), Project(home, home, writes_back=False))
    rows = _rows(run, submission.variants)
    cases = [
        c._replace(features=run.problem.with_formulas(c.features)) for c in map(run.case, rows)
    ]
    with Batch(request, len(cases), run.info.limits) as batch:
        stored = batch.add(project.version)
        alone = batch.add(Version(solver, Snapshot("", files, folders=(".",)), batch.problem))

        def stored_scores() -> list[float]:
            outcomes = batch.play_all(Job(case, project.table, stored) for case in cases)
            return [outcome.legal_score for outcome in outcomes]

        outcomes, played = batch.play_all(Job(case, (), alone) for case in cases), run.cases[rows]
        expected = np.where(played["status"] == "AC", played["score"], np.nan).tolist()
        expected = expected if tuple(project.table) == run.info.params else stored_scores()
        result = Check([case.seed for case in cases], expected, expected, outcomes)
        return result if result.agreement == "same" else result._replace(again=stored_scores())


def _rows(run: Run, variants: Sequence[Variant]) -> list[int]:
    """Accepted cases if there are any, with one for each variant."""
    rows = np.flatnonzero(run.cases["status"] == "AC").tolist() or [*range(len(run.cases))]
    first: dict[int, int] = {}
    for row in rows:
        features = {name: run.cases[name][row] for name in run.problem.features}
        first.setdefault(next(k for k, v in enumerate(variants) if inside(features, v.ranges)), row)
    chosen = list(dict.fromkeys([*first.values(), *rows]))
    return chosen[: min(max(FEWEST_CASES, len(first)), MOST_CASES)]
