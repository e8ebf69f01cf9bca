"""A version that is ready to play, and one game on it. This is all that a worker needs."""

import os
import time
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ahc022.solver.table import Table, values_for
from ahc022.tester.core.case import Case
from ahc022.tester.core.files import write_whole
from ahc022.tester.core.game import Game, Limits, Outcome, Program
from ahc022.tester.core.problem import Problem
from ahc022.tester.process.clock import scaling_words
from ahc022.tester.process.load import with_load
from ahc022.tester.project.sandbox import Read, Sandbox, WorkerView, check_startable, program_in
from ahc022.tester.project.version import Version
from ahc022.tester.store.run import CUT_NOTE, STDERR_CUT

STDERR_HEAD, STDERR_TAIL = 8000, 12_000  # bytes stored, which keeps 3,000 cases under 100 MB
FLOOD, STORED_FLOOD = 16 * 2**20, 2 * 2**20  # a failed game's output is cut only if it is a flood
LOT_SECONDS = 0.05  # after this, a worker starts no more of the jobs that it was sent together
WORKER = "worker-"  # and a process id: the name of a worker's folder for temporary files
# It stands in for a solver. What a tester says is thrown away, or a full pipe would stop it.
REPLAY = 'exec 3<&0; cat <&3 >/dev/null 2>&1 & cat "$1" >&2; exec cat "$0"'


class Job(NamedTuple):
    """One game: a case, the parameters, and the number of the version that plays it.

    stored: an earlier game, whose output is judged again in place of the version's.
    limits: in place of the batch's.
    """

    case: Case
    table: Table = ()
    version: int = 0
    stored: Outcome | None = None
    limits: Limits | None = None


class Stage:
    """A version that is ready to play, in a sandbox below `root` that the scorer shares.

    first: the stage of a batch's first version, whose scorer or tester judges the others too.
    """

    def __init__(
        self, version: Version, limits: Limits, root: Path, read: Read, first: "Stage | None" = None
    ) -> None:
        self.solver, self.unset, self.limits = version.solver, version.unset, limits
        self.problem: Problem = first.problem if first else version.problem
        project, snapshot, judge = self.solver.project, version.snapshot, self.problem.judge_command
        self.snapshot = snapshot
        if first and self.problem.reads_solver_files:  # so the scorer has to come to the solver
            snapshot, first = snapshot.with_tool_of(first.snapshot), None
        # A command with {SEED} may open the case's file by name, so each is put there for it.
        by_name = any("{SEED" in word for word in (*judge, *self.solver.command))
        inputs = project.inputs if by_name and project.inputs != project.home else None
        own = [inputs] if inputs else []
        self.sandbox = Sandbox(project, snapshot, root, read, own)
        self.judge_sandbox: Sandbox = first.sandbox if first else self.sandbox
        self.solver.prepare(self.problem, root)
        self._clock = root.with_suffix(".so")
        if version.clock:
            self._clock.write_bytes(version.clock)
        home = self.judge_sandbox.project.home
        self.judge = program_in(self.judge_sandbox.root, judge, self.judge_sandbox.project, home)
        if judge:
            check_startable(self.judge, judge[0])

    def game(self, case: Case, limits: Limits | None = None) -> Game:
        """Set up a game on this case. A process plays only one game at a time."""
        for sandbox in {self.sandbox, self.judge_sandbox}:
            for inputs in sandbox.own:
                path = sandbox.path(inputs) / (case.file or f"{case.seed:04}.txt")
                write_whole(path, self.problem.input_of(case))
        limits = limits or self.limits
        clock = scaling_words(self._clock, limits.time_scale) if limits.time_scale != 1 else ()
        return Game(case, limits.in_real_time(), self._scratch, self._judge_now, clock=clock)

    def play(self, job: Job) -> Outcome:
        game, root = self.game(job.case, job.limits), self.sandbox.root
        if job.stored:
            output, stderr = game.scratch / "stored-out.txt", game.scratch / "stored-err.txt"
            output.write_bytes(job.stored.output)
            stderr.write_bytes(job.stored.stderr)
            words = ["sh", "-c", REPLAY, str(output), str(stderr)]
            return self.problem.play(game, Program(words, str(game.scratch)))
        values = values_for(job.table, job.case.features)
        outcome = with_load(self.solver.play(self.problem, game, root, values, self.unset))
        # Without the root, a traceback names the user's own file.
        outcome = outcome._replace(
            key=self.problem.key_of_case(job.case),
            message=outcome.message.replace(str(root), ""),
            stderr=_capped(outcome.stderr.replace(os.fsencode(root), b"")),
        )
        is_flood = outcome.status != "AC" and len(outcome.output) > FLOOD
        return _without_flood(outcome) if is_flood else outcome

    def _judge_now(self) -> Program:
        self._view.refresh()
        return self.judge._replace(cwd=str(self._view.folder))

    @cached_property
    def _view(self) -> WorkerView:
        return WorkerView(self.judge_sandbox)

    @cached_property
    def _scratch(self) -> Path:
        (folder := self.sandbox.root.with_name(f"{WORKER}{os.getpid()}")).mkdir(exist_ok=True)
        return folder


def play_lot(play: Callable[[Job], Outcome], jobs: Sequence[Job]) -> list[Outcome]:
    """Play the first job, and more while little time has passed. The rest are sent again."""
    end, outcomes = time.monotonic() + LOT_SECONDS, [play(jobs[0])]
    while len(outcomes) < len(jobs) and time.monotonic() < end:
        outcomes.append(play(jobs[len(outcomes)]))
    return outcomes


def _without_flood(outcome: Outcome) -> Outcome:
    end = outcome.output.rfind(b"\n", 0, STORED_FLOOD) + 1 or STORED_FLOOD
    note = f"; only the first {STORED_FLOOD >> 20} {CUT_NOTE}"
    return outcome._replace(output=outcome.output[:end], message=outcome.message + note)


def _capped(stderr: bytes) -> bytes:
    if len(stderr) <= STDERR_HEAD + STDERR_TAIL:
        return stderr
    return stderr[:STDERR_HEAD] + STDERR_CUT + stderr[-STDERR_TAIL:]
