"""One game in the foreground, with live stderr and no limits, saved for a debugger."""

import os
import shlex
from pathlib import Path

from ahc022.solver.errors import UserError
from ahc022.solver.table import values_for
from ahc022.tester.core.game import Limits, Outcome
from ahc022.tester.play.request import Request
from ahc022.tester.play.stage import Stage
from ahc022.tester.process.clock import clock_library
from ahc022.tester.project.sandbox import program_in, scratch_folder
from ahc022.tester.store.layout import DEBUG

IN_PLACE = Path("/")  # the solver runs in the real project, as it will under a debugger


class DebugGame:
    """One game for debugging. It saves the input, the output, and what the solver `read`."""

    def __init__(self, request: Request) -> None:
        if len(request.cases) != 1:
            raise UserError(
                f"--debug plays one case, not {len(request.cases)}: name it, as in --seeds 7"
            )
        self.request, self.case, self.version = request, request.cases[0], request.version()
        folder = request.store.root / DEBUG
        self.given, self.written, self.read = (folder / f"{n}.txt" for n in ("in", "out", "stdin"))
        values = values_for(request.table, self.case.features)
        self.program = self.version.solver.program(IN_PLACE, self.case, values, self.version.unset)

    def play(self) -> Outcome:
        problem, project = self.version.problem, self.version.solver.project
        self.given.parent.mkdir(parents=True, exist_ok=True)
        self.given.write_bytes(problem.input_of(self.case))
        self.written.unlink(missing_ok=True)
        with scratch_folder() as folder:
            limits = Limits(time_scale=self.request.limits.time_scale)
            clock = clock_library() if limits.time_scale != 1 else b""
            version = self.version._replace(clock=clock)
            stage = Stage(version, limits, folder / "version", self.request.files.read)
            game = stage.game(self.case)._replace(debug=self.read.absolute())
            if problem.reads_solver_files:
                judge = program_in(IN_PLACE, problem.judge_command, project, project.home)
                game = game._replace(judge=lambda: judge)
            outcome = problem.play(game, game.clocked(self.program))
        self.written.write_bytes(outcome.output)
        return outcome

    @property
    def replay_command(self) -> str:
        added = sorted((self.program.env or {}).items() - os.environ.items())
        settings = [f"{name}={shlex.quote(value)}" for name, value in added if name != "PWD"]
        command = " ".join([*settings, shlex.join(self.program.words)])
        if Path(self.program.cwd or ".").resolve() != Path.cwd():
            command = f"(cd {shlex.quote(str(self.program.cwd))} && {command})"
        return f"{command} < {shlex.quote(str(self.read))}"
