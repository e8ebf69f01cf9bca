"""Workers on a Dask cluster. They need ahc022 installed, and share no disk with the tester."""

import logging
import math
import threading
import time
import uuid
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from ahc022.solver.errors import UserError
from ahc022.tester.batch import game
from ahc022.tester.batch.scratch import scratch_folder
from ahc022.tester.batch.setup import Job, Setup
from ahc022.tester.batch.snapshot import Snapshot, digest, our_solver
from ahc022.tester.batch.sources import read_all
from ahc022.tester.batch.stage import Stage, stage_remotely
from ahc022.tester.batch.tracing import is_installed
from ahc022.tester.outcome import Outcome
from ahc022.tester.process.family import solver_processes

PATIENCE = 20  # seconds to find the scheduler, and then a worker
MAX_MENTIONED_BYTES = 16 * 2**20  # a larger data file travels only if it is listed under `data`


class ClusterWorkers:
    """Dask plays a dead worker's job again elsewhere, and each job has one future."""

    def __init__(self, setup: Setup, snapshot: Snapshot, keep_logs: bool) -> None:
        try:
            dask = import_module("distributed")
        except ImportError:
            raise UserError("--cluster needs Dask: pip install 'ahc022[cluster]'") from None
        logging.getLogger("distributed").setLevel(logging.CRITICAL)  # it logs whole tracebacks
        try:
            self._client = dask.Client(setup.cluster, timeout=PATIENCE, set_as_default=False)
            self._client.wait_for_workers(1, timeout=PATIENCE)
        except (OSError, ValueError) as error:
            raise UserError(f"no Dask workers at {setup.cluster}: {error}") from None
        self.lost: tuple[type[BaseException], ...] = (dask.KilledWorker,)
        self._width, self._counted = 0, -math.inf
        self._name = uuid.uuid4().hex
        parcel = Parcel(
            self._name, setup, snapshot, _files_to_send(snapshot, setup.folder), keep_logs
        )
        # As a task's result it is fetched once by each worker, and remade if its holder dies.
        self._parcel = self._client.submit(Opaque(parcel).open, key=f"solver-{self._name}")
        self._executor = self._client.get_executor(pure=False)

    @property
    def width(self) -> int:
        """Two jobs for each worker hide the network's delay. Workers may join at any time."""
        if time.monotonic() > self._counted + 1:
            self._width, self._counted = 2 * len(self._client.nthreads()), time.monotonic()
        return max(self._width, 2)

    def submit(self, job: Job) -> "Future[Outcome]":
        return self._executor.submit(Opaque(job).play, self._parcel)

    def close(self) -> None:
        if self._client.status == "running":
            with suppress(OSError):
                self._client.run(_dismiss, self._name, on_error="ignore")
        self._client.close()


class Parcel(NamedTuple):
    name: str
    setup: Setup
    snapshot: Snapshot
    files: dict[Path, bytes]
    keep_logs: bool


class Opaque:
    """Keeps Dask from searching a value for tasks of its own."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def open(self) -> "Opaque":
        return self

    def play(self, parcel: "Opaque") -> Outcome:
        return _play(parcel.value, self.value)


def _files_to_send(snapshot: Snapshot, folder: Path) -> dict[Path, bytes]:
    mentioned = [
        path
        for path in snapshot.solver.mentioned | snapshot.tool.mentioned
        if not is_installed(path, folder) and path.stat().st_size <= MAX_MENTIONED_BYTES
    ]
    return read_all(mentioned) | snapshot.tool.code | snapshot.solver.code | dict(snapshot.data)


# What follows runs in a worker, which plays one case at a time however many threads it has.
_turn = threading.Lock()
_stages: dict[str, tuple[Stage, ExitStack] | None] = {}
_playing = ""


def _play(parcel: Parcel, job: Job) -> Outcome:
    global _playing
    name, setup, snapshot, files, keep_logs = parcel
    with _turn:
        if setup.warm and _installed_version() != snapshot.version:
            raise UserError("a worker has another version of our solver: install this one there")
        if name not in _stages:
            with ExitStack() as stack:
                root = stack.enter_context(scratch_folder())
                stage = stage_remotely(setup, snapshot, files, root, keep_logs)
                if name not in _stages:  # it may have been dismissed meanwhile
                    _stages[name] = stage, stack.pop_all()
        if (staged := _stages[name]) is None:
            return Outcome("RE", message="the batch was stopped")
        _playing = name
        try:
            return game.play(staged[0], job)
        finally:
            _playing = ""


def _dismiss(name: str) -> None:
    """End a batch: its solver is killed, its files go, and its queued jobs play nothing."""
    staged, _stages[name] = _stages.get(name), None
    if _playing == name:
        for process in solver_processes():
            process.kill()
    if staged:
        staged[1].close()


@cache
def _installed_version() -> str:
    return digest(our_solver().items())
