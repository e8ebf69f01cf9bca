"""Playing jobs with one version of a solver.

with Player(setup) as player:
    for index, outcome in player.play([Job(instance, table), ...]):
        ...
"""

import signal
import sys
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from contextlib import ExitStack
from typing import Protocol, Self

from ahc022.solver.errors import UserError
from ahc022.tester.batch import snapshot
from ahc022.tester.batch.guard import Guard
from ahc022.tester.batch.scratch import scratch_folder
from ahc022.tester.batch.setup import Job, Setup
from ahc022.tester.batch.stage import stage_here
from ahc022.tester.batch.workers import LocalWorkers
from ahc022.tester.instances import content_key
from ahc022.tester.outcome import Outcome


class Workers(Protocol):
    """`width` jobs may be under way at once. A job whose worker died raises one of `lost`."""

    lost: tuple[type[BaseException], ...]

    @property
    def width(self) -> int: ...

    def submit(self, job: Job) -> "Future[Outcome]": ...

    def close(self) -> None: ...


class Player:
    """Creating one builds the solver and records its `version`; entering it readies the workers."""

    def __init__(self, setup: Setup, keep_logs: bool = True) -> None:
        self.setup, self.keep_logs = setup, keep_logs
        self.snapshot = taken = snapshot.take(setup)
        self.version = taken.version
        in_place = dict(taken.data) | ({} if taken.solver.movable else taken.solver.code)
        self.guard = Guard({}, ()) if setup.cluster else Guard(in_place, taken.solver.mentioned)
        self._running: dict[Future[Outcome], tuple[int, Job]] = {}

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
        wait(self._running)  # what an abandoned call left under way
        self._running.clear()
        again: deque[tuple[int, Job]] = deque()
        for index, job, outcome in self._stream(enumerate(jobs), alone=False):
            if outcome is None or (outcome.crowded and self.width > 1):
                again.append((index, job))
            else:
                yield index, outcome
        for index, job, outcome in self._stream(iter(again), alone=True):
            if outcome is None:
                died = "the worker that played it was killed, twice"
                outcome = Outcome("RE", message=died, key=content_key(job.instance.text()))
            yield index, outcome

    def _stream(
        self, jobs: Iterator[tuple[int, Job]], alone: bool
    ) -> Iterator[tuple[int, Job, Outcome | None]]:
        def fill() -> None:
            width = 1 if alone else self.width
            while len(self._running) < width and (entry := next(jobs, None)):
                self._running[self._workers.submit(entry[1])] = entry

        fill()
        while self._running:
            done, _ = wait(self._running, return_when=FIRST_COMPLETED)
            self.guard.check()
            finished = [(*self._running.pop(future), future) for future in done]
            fill()  # before the caller takes its time over the results
            for index, job, future in finished:
                if future.cancelled() or isinstance(future.exception(), CancelledError):
                    raise UserError("the cluster's scheduler has gone")
                lost = isinstance(future.exception(), self._workers.lost)
                yield index, job, None if lost else future.result()

    def _start_workers(self, stack: ExitStack) -> Workers:
        if self.setup.cluster:
            from ahc022.tester.batch.cluster import ClusterWorkers

            return ClusterWorkers(self.setup, self.snapshot, self.keep_logs)
        root = stack.enter_context(scratch_folder())
        return LocalWorkers(stage_here(self.setup, self.snapshot, root, self.keep_logs))
