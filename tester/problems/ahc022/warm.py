"""Our solver inside a worker: the same game as through pipes, with no process to start."""

import io
import sys
import time
import traceback
from contextlib import redirect_stderr, redirect_stdout
from importlib import import_module
from pathlib import Path
from types import ModuleType

import ahc022
from ahc022.solver.clock import Clock
from ahc022.solver.errors import UserError
from ahc022.solver.table import Table
from ahc022.tester.core.game import Outcome
from ahc022.tester.problems.ahc022.inputs import Input
from ahc022.tester.problems.ahc022.protocol import transcript
from ahc022.tester.problems.ahc022.referee import IllegalOutput, Referee, scored

# The tester needs these, and their classes travel between processes.
SHARED = [f"ahc022.solver.{name}" for name in ("errors", "formula", "table", "value_text")]

_in_use: Path | None = None
_aside: dict[Path | None, dict[str, ModuleType]] = {}


class OutOfTime(Exception):
    pass


class Stopwatch(Clock):
    """Counts CPU time and never hurries the solver, so a busy machine changes no score."""

    def __init__(self, limit: float) -> None:
        super().__init__()
        self.limit = limit
        self.began, self.began_wall = time.thread_time(), time.monotonic()

    def seconds(self) -> float:
        return time.thread_time() - self.began

    def past(self, seconds: float) -> bool:
        if time.monotonic() - self.began_wall > self.limit and self.seconds() > self.limit:
            raise OutOfTime
        return False


def play_warm(package: Path, case: Input, table: Table, limit: float) -> Outcome:
    """Play one game in this process, with the copy of `solver/` in the folder `package`."""
    game = _game_module(package)
    referee, stopwatch = Referee(case), Stopwatch(limit)
    printed = io.StringIO()
    try:
        with redirect_stdout(printed), redirect_stderr(printed):
            game.play(case.layout, referee, table, stopwatch)
        stopwatch.past(limit)
        outcome = scored(Outcome("AC"), referee.result())
    except OutOfTime:
        outcome = Outcome("TLE", message=f"still running after {limit:g} s of CPU time")
    except IllegalOutput as error:
        outcome = Outcome("WA", message=str(error))
    except Exception as error:
        message = str(error) if isinstance(error, UserError) else repr(error)
        outcome = Outcome("RE", message=message)
        traceback.print_exc(file=printed)
    seconds, stderr = stopwatch.seconds(), printed.getvalue().encode(errors="replace")
    return outcome._replace(seconds=seconds, output=transcript(referee), stderr=stderr)


def _game_module(package: Path) -> ModuleType:
    """Import the solver from a copy, in place of the one that this process has.

    The copy that it replaces is put aside, as two take turns in a race.
    """
    global _in_use, _aside
    if package != _in_use:
        names = [name for name in sys.modules if name.startswith("ahc022.solver")]
        leaving = {name: sys.modules.pop(name) for name in names if name not in SHARED}
        sys.modules.update(_aside.get(package, {}))
        _aside, _in_use = {_in_use: leaving}, None
        ahc022.__path__.insert(0, str(package))
        try:
            import_module("ahc022.solver.machine").load()
            import_module("ahc022.solver.game")
        finally:
            ahc022.__path__.remove(str(package))
        _in_use = package
    return sys.modules["ahc022.solver.game"]
