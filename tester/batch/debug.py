"""One game in the foreground, with live stderr and no limits, saved for a debugger."""

import os
import shlex
from pathlib import Path

from ahc022.solver.table import values_for
from ahc022.tester.batch.scratch import scratch_folder
from ahc022.tester.batch.setup import Entrant, Job, Setup
from ahc022.tester.batch.workspace import Workspace
from ahc022.tester.core.game import Limits, Outcome, Program

IN_PLACE = Path("/")  # the solver runs in the real project, as it will under a debugger


class DebugGame:
    """Writes `given`, `written` and `read`. The last is saved even after Ctrl-C."""

    def __init__(self, setup: Setup, entrant: Entrant, job: Job, folder: Path) -> None:
        self.setup, self.entrant, self.case = setup, entrant, job.case
        self.given, self.written, self.read = (folder / f"{n}.txt" for n in ("in", "out", "stdin"))
        values = values_for(job.table, job.case.features)
        self.program: Program = entrant.solver.program(IN_PLACE, job.case, values, entrant.unset)

    def play(self) -> Outcome:
        problem = self.setup.problem
        self.given.parent.mkdir(parents=True, exist_ok=True)
        self.given.write_bytes(problem.input_of(self.case))
        self.written.unlink(missing_ok=True)
        with scratch_folder() as folder:
            workspace = Workspace(problem, Limits(), [self.entrant], folder)
            workspace.unpack(self.setup.files.read)
            game = workspace.game(self.case)._replace(debug=self.read.absolute())
            outcome = problem.play(game, self.program)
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
