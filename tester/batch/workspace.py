"""Where a batch is played: a copy of each entrant's project, and one for the contest's tools.

No edit, rebuild or deletion in the real project can reach them.
"""

import os
import shutil
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from ahc022.solver.table import values_for
from ahc022.tester.batch import copies
from ahc022.tester.batch.command_solver import check_startable, moved, places
from ahc022.tester.batch.replay import replay_program
from ahc022.tester.batch.setup import Entrant, Job
from ahc022.tester.core.case import Case
from ahc022.tester.core.files import write_whole
from ahc022.tester.core.game import Game, Limits, Outcome, Program
from ahc022.tester.core.problem import Problem
from ahc022.tester.core.solver import in_copy

STDERR_HEAD, STDERR_TAIL = 8000, 12_000  # bytes stored, which keeps 3,000 cases under 100 MB
FLOOD, STORED_FLOOD = 16 * 2**20, 2 * 2**20  # a failed game's output is cut only if it is a flood
CUT_NOTE = "MiB of its output are kept"  # how the message of such a game ends


class Workspace:
    """All that a worker needs to play. The contest's tools are those of the first entrant."""

    def __init__(
        self,
        problem: Problem,
        limits: Limits,
        entrants: Sequence[Entrant],
        folder: Path,
        keep_logs: bool = True,
    ) -> None:
        self.problem, self.limits, self.entrants = problem, limits, entrants
        self.folder, self.keep_logs = folder, keep_logs
        self.roots = [folder / f"solver-{k}" for k in range(len(entrants))]
        self._project = entrants[0].solver.project
        self._places = places(problem.judge_command, self._project)
        # A command with {SEED} may open the case's file by name, so each is put there for it.
        words = [*problem.judge_command, *(w for e in entrants for w in e.solver.command)]
        inputs = self._project.inputs
        by_name = inputs not in (None, self._project.home) and any("{SEED" in w for w in words)
        self._inputs = [inputs] if inputs and by_name else []

    def unpack(self, read: copies.Read) -> None:
        for (solver, snapshot, _), root in zip(self.entrants, self.roots, strict=True):
            copies.unpack(snapshot, solver.project.home, root, read, self._inputs)
            solver.prepare(self.problem, root)
        if self.problem.judge_command:
            root, snapshot = self.folder / "judge", self.entrants[0].snapshot
            copies.unpack(snapshot, self._project.home, root, read, self._inputs)
            check_startable(self._judge_in(root), self.problem.judge_command[0])

    def give_back(self, aside: Path) -> list[Path]:
        """See `copies.give_back`."""
        return [
            path
            for (solver, snapshot, _), root in zip(self.entrants, self.roots, strict=True)
            if solver.project.writes_back and root.is_dir()
            for path in copies.give_back(
                snapshot, solver.project.home, root, self._inputs, aside / root.name
            )
        ]

    def game(self, case: Case) -> Game:
        """A process plays one game at a time."""
        scratch, judge_root = self._own_folders
        for inputs in self._inputs:
            for root in [*self.roots, *([judge_root] if self.problem.judge_command else [])]:
                path = in_copy(root, inputs) / (case.file or f"{case.seed:04}.txt")
                write_whole(path, self.problem.input_of(case))
        return Game(case, self.limits, scratch, self._own_judge)

    def play(self, job: Job) -> Outcome:
        if job.stored:
            game = self.game(job.case)
            return self.problem.play(game, replay_program(game, job.stored))
        (solver, _, unset), root = self.entrants[job.entrant], self.roots[job.entrant]
        values = values_for(job.table, job.case.features)
        outcome = solver.play(self.problem, self.game(job.case), root, values, unset)
        # Without the root, a traceback names the user's own file.
        message = outcome.message.replace(str(root), "")
        outcome = outcome._replace(key=self.problem.key_of_case(job.case), message=message)
        if not self.keep_logs:
            return outcome._replace(output=b"", stderr=b"")
        if outcome.status != "AC" and len(outcome.output) > FLOOD:
            outcome = _without_flood(outcome)
        return outcome._replace(stderr=_capped(outcome.stderr.replace(os.fsencode(root), b"")))

    @cached_property
    def _own_folders(self) -> tuple[Path, Path]:
        """Each process has its own tools' folder, as they write files such as vis.html there."""
        scratch = self.folder / f"worker-{os.getpid()}"
        scratch.mkdir(exist_ok=True)
        if self.problem.judge_command and not (scratch / "judge").exists():
            shutil.copytree(
                self.folder / "judge", scratch / "judge", True, copy_function=copies.share
            )
        return scratch, scratch / "judge"

    @cached_property
    def _own_judge(self) -> Program:
        return self._judge_in(self._own_folders[1])._replace(env=dict(os.environ))

    def _judge_in(self, root: Path) -> Program:
        words = moved(self.problem.judge_command, self._places, root)
        return Program(words, str(in_copy(root, self._project.home)))


def _without_flood(outcome: Outcome) -> Outcome:
    end = outcome.output.rfind(b"\n", 0, STORED_FLOOD) + 1 or STORED_FLOOD
    note = f"; only the first {STORED_FLOOD >> 20} {CUT_NOTE}"
    return outcome._replace(output=outcome.output[:end], message=outcome.message + note)


def _capped(stderr: bytes) -> bytes:
    if len(stderr) <= STDERR_HEAD + STDERR_TAIL:
        return stderr
    return stderr[:STDERR_HEAD] + b"\n[... cut ...]\n" + stderr[-STDERR_TAIL:]
