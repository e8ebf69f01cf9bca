"""Workers on a Dask cluster. They need ahc022 installed, and share no disk with the tester."""

import logging
import math
import os
import sys
import threading
import time
import uuid
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from contextlib import ExitStack, suppress
from importlib import import_module
from typing import Any, NamedTuple

import zstandard

from ahc022.solver.errors import UserError
from ahc022.tester.batch.scratch import scratch_folder
from ahc022.tester.batch.setup import Entrant, Job, Setup
from ahc022.tester.batch.workspace import Workspace
from ahc022.tester.core.game import Limits, Outcome
from ahc022.tester.core.problem import Problem
from ahc022.tester.process import strays

PATIENCE = 20  # seconds to find the scheduler, and then a worker
REJOIN = 20  # seconds for a worker to come when the last has gone
SCHEDULER_GONE = "the cluster's scheduler has gone"


class ClusterWorkers:
    """Dask plays a dead worker's job again elsewhere, and each job has one future."""

    def __init__(self, setup: Setup, entrants: Sequence[Entrant], keep_logs: bool) -> None:
        try:
            dask = import_module("distributed")
        except ImportError:
            raise UserError("--cluster needs Dask: pip install 'ahc022[cluster]'") from None
        logging.disable(logging.ERROR)  # Dask and its libraries log whole tracebacks
        try:
            self._client = dask.Client(setup.cluster, timeout=PATIENCE, set_as_default=False)
            self._client.wait_for_workers(1, timeout=PATIENCE)
        except (OSError, ValueError) as error:
            raise UserError(f"no Dask workers at {setup.cluster}: {error}") from None
        self._killed_worker: type[Exception] = dask.KilledWorker
        self._tickets: dict[Future[Outcome], int] = {}
        self._width, self._counted = 0, -math.inf
        self._name = uuid.uuid4().hex
        digests = {file.digest for each in entrants for file in each.snapshot.files.values()}
        files = {digest: zstandard.compress(setup.files.read(digest)) for digest in digests}
        parcel = Parcel(self._name, setup.problem, setup.limits, entrants, files, keep_logs)
        # As a task's result it is fetched once by each worker, and remade if its holder dies.
        self._parcel = self._client.submit(Opaque(parcel).open, key=f"solver-{self._name}")
        self._executor = self._client.get_executor(pure=False)

    @property
    def width(self) -> int:
        """Two jobs for each worker hide the network's delay. Workers may join at any time."""
        if time.monotonic() > self._counted + 1:
            self._width, self._counted = 2 * self._count_workers(), time.monotonic()
        return max(self._width, 2)

    def submit(self, ticket: int, job: Job) -> None:
        self._tickets[self._executor.submit(Opaque(job).play, self._parcel)] = ticket

    def finished(self) -> list[tuple[int, Outcome | None]]:
        done, _ = wait(self._tickets, timeout=1, return_when=FIRST_COMPLETED)
        if not done:
            self._check_for_workers()
        return [(self._tickets.pop(future), self._outcome(future)) for future in done]

    def abandon(self) -> None:
        while self._tickets:
            self.finished()

    def _outcome(self, future: "Future[Outcome]") -> Outcome | None:
        if future.cancelled() or isinstance(future.exception(), CancelledError):
            raise UserError(SCHEDULER_GONE)
        return None if isinstance(future.exception(), self._killed_worker) else future.result()

    def _check_for_workers(self) -> None:
        """Dask would wait for ever, in silence."""
        if self._count_workers():
            return
        print(f"The last Dask worker has gone; waiting {REJOIN} s for one", file=sys.stderr)
        end = time.monotonic() + REJOIN
        while not self._count_workers():
            if time.monotonic() > end:
                raise UserError("the cluster has no worker left")
            time.sleep(0.2)

    def _count_workers(self) -> int:
        try:
            return len(self._client.nthreads())
        except (OSError, AttributeError):  # the second is from a client that has closed itself
            raise UserError(SCHEDULER_GONE) from None

    def close(self) -> None:
        if self._client.status == "running":
            with suppress(OSError):
                self._client.run(_dismiss, self._name, on_error="ignore")
        self._client.close()


class Parcel(NamedTuple):
    name: str
    problem: Problem
    limits: Limits
    entrants: Sequence[Entrant]
    files: dict[str, bytes]
    keep_logs: bool


class Opaque:
    """Keeps Dask from searching a value for tasks of its own."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def open(self) -> "Opaque":
        return self

    def play(self, parcel: "Opaque") -> Outcome:
        return _play(parcel.value, self.value)


# What follows runs in a worker, which plays one case at a time however many threads it has.
_turn = threading.Lock()
_workspaces: dict[str, tuple[Workspace, ExitStack] | None] = {}
_playing = ""


def _play(parcel: Parcel, job: Job) -> Outcome:
    global _playing
    name, problem, limits, entrants, files, keep_logs = parcel
    with _turn:
        if name not in _workspaces:
            with ExitStack() as stack:
                folder = stack.enter_context(scratch_folder())
                workspace = Workspace(problem, limits, entrants, folder, keep_logs)
                workspace.unpack(lambda digest: zstandard.decompress(files[digest]))
                if name not in _workspaces:  # it may have been dismissed meanwhile
                    _workspaces[name] = workspace, stack.pop_all()
        if (ready := _workspaces[name]) is None:
            return Outcome("RE", message="the batch was stopped")
        _playing = name
        try:
            return ready[0].play(job)
        finally:
            _playing = ""


def _dismiss(name: str) -> None:
    """End a batch: its solver is killed, its files go, and its queued jobs play nothing."""
    ready, _workspaces[name] = _workspaces.get(name), None
    if _playing == name:
        strays.kill_below(os.getpid())
    if ready:
        ready[1].close()
