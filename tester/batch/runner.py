"""Playing jobs in parallel, each with a fixed version of a solver.

with BatchRunner(setup, [entrant]) as runner:
    for index, outcome in runner.play([Job(case, table), ...]):
        ...
"""

import signal
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from typing import Protocol, Self

from ahc022.tester.batch.scratch import scratch_folder
from ahc022.tester.batch.setup import Entrant, Job, Setup
from ahc022.tester.batch.workers import LocalWorkers
from ahc022.tester.batch.workspace import Workspace
from ahc022.tester.core import interrupts
from ahc022.tester.core.files import dated_names
from ahc022.tester.core.game import Outcome
from ahc022.tester.store.layout import WRITTEN


class Workers(Protocol):
    """`width` jobs may be under way at once, each known by its ticket."""

    @property
    def width(self) -> int: ...

    def submit(self, ticket: int, job: Job) -> None: ...

    def finished(self) -> list[tuple[int, Outcome | None]]:
        """Wait a while for outcomes. A job whose worker died has None."""

    def abandon(self) -> None:
        """Drop the jobs that are under way."""

    def close(self) -> None: ...


class BatchRunner:
    """Entering it makes the copies and the workers. Leaving it gives back what solvers wrote."""

    def __init__(self, setup: Setup, entrants: Sequence[Entrant], keep_logs: bool = True) -> None:
        self.setup, self.entrants, self.keep_logs = setup, entrants, keep_logs

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            if threading.current_thread() is threading.main_thread():
                for number in (signal.SIGTERM, signal.SIGHUP):
                    if signal.getsignal(number) == signal.SIG_DFL:
                        signal.signal(number, lambda number, _: sys.exit(128 + number))
                        stack.callback(signal.signal, number, signal.SIG_DFL)
            self._workers = self._start_workers(stack)
            stack.callback(self._workers.close)
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *error: object) -> None:
        self._cleanup.close()

    @property
    def width(self) -> int:
        """How many jobs are under way at once."""
        return self._workers.width

    def play(self, jobs: Iterable[Job]) -> Iterator[tuple[int, Outcome]]:
        """Each job's position and outcome, as they finish. Jobs are drawn only as needed.

        A job whose worker died, or that may have been crowded out of its time, gets a second
        chance alone at the end.
        """
        self._workers.abandon()  # what an earlier call left under way
        again: list[tuple[int, Job]] = []
        for index, job, outcome in self._stream(enumerate(jobs), alone=False):
            if outcome is None or (outcome.crowded and self.width > 1):
                again.append((index, job))
            else:
                yield index, outcome
        for index, job, outcome in self._stream(iter(again), alone=True):
            if outcome is None:
                died = "the worker that played it was killed, twice"
                outcome = Outcome("RE", message=died, key=self.setup.problem.key_of_case(job.case))
            yield index, outcome

    def _stream(
        self, jobs: Iterator[tuple[int, Job]], alone: bool
    ) -> Iterator[tuple[int, Job, Outcome | None]]:
        running: dict[int, Job] = {}

        def fill() -> None:
            width = 1 if alone else self.width
            while len(running) < width and (entry := next(jobs, None)):
                running[entry[0]] = entry[1]
                self._workers.submit(*entry)

        fill()
        while running:
            done = [(k, running.pop(k), outcome) for k, outcome in self._workers.finished()]
            fill()  # before the caller takes its time over the results
            yield from done

    def _start_workers(self, stack: ExitStack) -> Workers:
        if self.setup.cluster:
            from ahc022.tester.batch.cluster import ClusterWorkers

            return ClusterWorkers(self.setup, self.entrants, self.keep_logs)
        setup, folder = self.setup, stack.enter_context(scratch_folder())
        workspace = Workspace(setup.problem, setup.limits, self.entrants, folder, self.keep_logs)
        workspace.unpack(setup.files.read)
        stack.callback(self._give_back, workspace)
        return LocalWorkers(workspace, setup.jobs)

    def _give_back(self, workspace: Workspace) -> None:
        folders = (self.setup.files.folder.with_name(WRITTEN) / name for name in dated_names())
        with interrupts.held():
            put_aside = workspace.give_back(next(path for path in folders if not path.exists()))
        for path in put_aside:
            print(f"Your {path.name} has changed, so the solver's is in {path}", file=sys.stderr)
