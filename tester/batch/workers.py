"""Worker processes on this machine, from joblib's loky. None outlives the tester."""

import os
import threading
import time
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import contextmanager

from joblib.externals.loky import ProcessPoolExecutor

from ahc022.tester.batch.setup import Job
from ahc022.tester.batch.workspace import Workspace
from ahc022.tester.core.outcome import Outcome
from ahc022.tester.process.tree import kill_strays

SAFE_PATH = "PYTHONSAFEPATH"


class LocalWorkers:
    """Each worker has an executor to itself, so that its death costs no other worker's case."""

    def __init__(self, workspace: Workspace, jobs: int) -> None:
        self.workspace, self.width = workspace, jobs
        self.lost: tuple[type[BaseException], ...] = (BrokenExecutor,)
        self._latest: dict[ProcessPoolExecutor, Future[Outcome]] = {}

    def submit(self, job: Job) -> "Future[Outcome]":
        for executor in [executor for executor, last in self._latest.items() if last.done()]:
            try:
                self._latest[executor] = executor.submit(_play, job)
                return self._latest[executor]
            except BrokenExecutor:
                del self._latest[executor]
        with _spawning() as own_safe_path:
            setting = (self.workspace, os.getpid(), own_safe_path)
            executor = ProcessPoolExecutor(1, initializer=_start, initargs=setting)
            self._latest[executor] = executor.submit(_play, job)
        return self._latest[executor]

    def close(self) -> None:
        for executor in self._latest:
            executor.shutdown(kill_workers=True)  # with their descendants


@contextmanager
def _spawning() -> Iterator[str | None]:
    """A new worker imports nothing from the user's folder."""
    own = os.environ.get(SAFE_PATH)
    os.environ[SAFE_PATH] = "1"
    try:
        yield own
    finally:
        _restore_safe_path(own)


def _restore_safe_path(value: str | None) -> None:
    if value is None:
        del os.environ[SAFE_PATH]
    else:
        os.environ[SAFE_PATH] = value


_workspace: Workspace  # in a worker


def _start(workspace: Workspace, tester: int, safe_path: str | None) -> None:
    global _workspace
    _workspace = workspace
    os.setsid()  # so that a signal to the tester's whole group leaves us to clean up
    _restore_safe_path(safe_path)  # the user's Python must find its own modules
    threading.Thread(target=_outlive_nothing, args=(tester,), daemon=True).start()


def _play(job: Job) -> Outcome:
    return _workspace.play(job)


def _outlive_nothing(tester: int) -> None:
    while os.getppid() == tester:
        time.sleep(0.1)
    try:
        kill_strays()
    finally:
        os._exit(1)
