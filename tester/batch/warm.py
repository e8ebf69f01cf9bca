"""Our solver inside a worker: the same game as through pipes, with no process to start."""

import time
import traceback

from ahc022.solver import game, machine
from ahc022.solver.clock import Clock
from ahc022.solver.errors import UserError
from ahc022.solver.table import Table
from ahc022.tester.cases import Case
from ahc022.tester.outcome import Outcome, scored
from ahc022.tester.protocol import transcript
from ahc022.tester.referee import IllegalOutput, Referee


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


def play_warm(case: Case, table: Table, limit: float, keep_output: bool) -> Outcome:
    machine.load()
    referee, stopwatch = Referee(case), Stopwatch(limit)
    try:
        game.play(case.layout, referee, table, stopwatch)
        stopwatch.past(limit)
        outcome = scored(Outcome("AC"), referee.result())
    except OutOfTime:
        outcome = Outcome("TLE", message=f"still running after {limit:g} s of CPU time")
    except IllegalOutput as error:
        outcome = Outcome("WA", message=str(error))
    except Exception as error:
        message = str(error) if isinstance(error, UserError) else repr(error)
        outcome = Outcome("RE", message=message, stderr=traceback.format_exc().encode())
    seconds = stopwatch.seconds()
    return outcome._replace(seconds=seconds, output=transcript(referee) if keep_output else b"")
