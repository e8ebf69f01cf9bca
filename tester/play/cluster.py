"""Workers on a Dask cluster. They need ahc022 installed, and share no disk with the tester."""

import logging
import math
import os
import threading
import time
import uuid
from collections.abc import Sequence
from concurrent.futures import CancelledError, Future
from contextlib import ExitStack, suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import zstandard

from ahc022.solver.errors import UserError
from ahc022.tester.core.game import Limits, Outcome
from ahc022.tester.core.notices import log
from ahc022.tester.play.stage import Job, Stage, play_lot
from ahc022.tester.process import tree
from ahc022.tester.project.sandbox import Read, scratch_folder
from ahc022.tester.project.version import Version

PATIENCE = 20  # seconds to find the scheduler, and then a worker
REJOIN = 20  # seconds for a worker to come when the last has gone
SCHEDULER_GONE = "the cluster's scheduler has gone"
NANNY_HASH_SEED = "6640"


class ClusterWorkers:
    """Workers on a Dask cluster. The files that a solver writes there do not come back."""

    def __init__(self, address: str, limits: Limits) -> None:
        try:
            dask = import_module("distributed")
        except ImportError:
            where = "install the package `distributed` in the same environment as ahc022"
            raise UserError(f"--cluster needs Dask: {where}") from None
        for name in ("distributed", "tornado", "asyncio"):  # they log whole tracebacks
            logging.getLogger(name).setLevel(logging.CRITICAL + 1)
        try:
            self._client = dask.Client(address, timeout=PATIENCE, set_as_default=False)
            self._client.wait_for_workers(1, timeout=PATIENCE)
        except (OSError, ValueError) as error:
            raise UserError(f"no Dask workers at {address}: {error}") from None
        self._killed_worker: type[Exception] = dask.KilledWorker
        self._limits, self._name = limits, uuid.uuid4().hex
        self.jobs, self._width, self._counted = 0, 0, -math.inf
        self._parcels: list[Any] = []
        self._executor = self._client.get_executor(pure=False)
        self.stages: list[Stage] = []

    @property
    def width(self) -> int:
        """Two jobs for each worker, to hide the network's delay. Workers may join at any time."""
        if time.monotonic() > self._counted + 1:
            self._width, self._counted = 2 * self._count_workers(), time.monotonic()
        return max(self._width, 2)

    def add(self, version: Version, read: Read) -> None:
        """Send a version. Each worker fetches it once, and Dask sends it again if it is lost."""
        digests = {file.digest for file in version.snapshot.files.values()}
        files = {digest: zstandard.compress(read(digest)) for digest in digests}
        parcel = Opaque(Parcel(self._name, version, self._limits, files))
        key = f"version-{len(self._parcels)}-{self._name}"
        self._parcels.append(self._client.submit(parcel.open, key=key))

    def submit(self, jobs: Sequence[Job]) -> "Future[list[Outcome]]":
        first, own = self._parcels[0], self._parcels[jobs[0].version]
        return self._executor.submit(Opaque(jobs).play, first, own)

    def outcomes(self, future: "Future[list[Outcome]]") -> list[Outcome] | None:
        """The outcomes, or None if the job has killed every worker that played it."""
        if future.cancelled() or isinstance(future.exception(), CancelledError):
            raise UserError(SCHEDULER_GONE)
        return None if isinstance(future.exception(), self._killed_worker) else future.result()

    def check(self) -> None:
        """Raise an error if no worker is left, because Dask itself would wait for ever."""
        if self._count_workers():
            return
        log.warning(f"The last Dask worker has gone; waiting {REJOIN} s for one")
        end = time.monotonic() + REJOIN
        while not self._count_workers():
            if time.monotonic() > end:
                raise UserError("the cluster has no worker left")
            time.sleep(0.2)

    def end_games(self) -> None:
        """Do nothing: on a cluster, games that have started are allowed to finish."""

    def close(self) -> None:
        if self._client.status == "running":
            with suppress(OSError):
                self._client.run(_dismiss, self._name, on_error="ignore")
        self._client.close()

    def _count_workers(self) -> int:
        try:
            return len(self._client.nthreads())
        except (OSError, AttributeError):  # the second is from a client that has closed itself
            raise UserError(SCHEDULER_GONE) from None


class Parcel(NamedTuple):
    """A version with its compressed files, by their digests."""

    batch: str
    version: Version
    limits: Limits
    files: dict[str, bytes]

    def read(self, digest: str) -> bytes:
        return zstandard.decompress(self.files[digest])


class Opaque:
    """Holds a value, so that Dask does not search it for tasks of its own."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def open(self) -> "Opaque":
        return self

    def play(self, first: "Opaque", own: "Opaque") -> list[Outcome]:
        return play_lot(partial(_play, first.value, own.value), self.value)


# What follows runs in a worker, which plays one case at a time however many threads it has.
_turn = threading.Lock()
_batches: dict[str, tuple[dict[int, Stage], ExitStack] | None] = {}
_playing = ""


def _play(first: Parcel, own: Parcel, job: Job) -> Outcome:
    global _playing
    with _turn:
        if not (batch := _batches.setdefault(own.batch, ({}, ExitStack()))):
            return Outcome("RE", message="the batch was stopped")
        stages, stack = batch
        try:
            _playing = own.batch
            for number, parcel in {0: first, job.version: own}.items():
                if number not in stages:
                    folder = stack.enter_context(scratch_folder())
                    stages[number] = _staged(parcel, folder, stages.get(0))
            return stages[job.version].play(job)
        finally:
            _playing = ""
            if not _batches[own.batch]:  # it was dismissed meanwhile
                stack.close()


def _staged(parcel: Parcel, folder: Path, first: Stage | None) -> Stage:
    """Lay a version out on this worker. The solver does not get Dask's own variables."""
    nanny = import_module("dask.config").get("distributed.nanny")
    dasks = {"PYTHONHASHSEED": NANNY_HASH_SEED, **nanny["environ"], **nanny["pre-spawn-environ"]}
    for name, value in list(os.environ.items()):
        if name.startswith("DASK_") or (name in dasks and str(dasks[name]) == value):
            del os.environ[name]
    return Stage(parcel.version, parcel.limits, folder / "version", parcel.read, first)


def _dismiss(name: str) -> None:
    """End a batch: its solver is killed, its files go, and its queued jobs play nothing."""
    batch, _batches[name] = _batches.get(name), None
    if _playing == name:
        tree.kill_below(os.getpid())
    elif batch:
        batch[1].close()
