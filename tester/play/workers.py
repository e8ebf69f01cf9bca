"""Worker processes on this machine, from joblib's loky. None outlives the tester."""

import gc
import os
import pickle
import signal
import threading
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import BrokenExecutor, Future
from contextlib import suppress
from functools import cache
from multiprocessing import resource_tracker
from pathlib import Path

import psutil
from joblib import cpu_count
from joblib.externals.loky import ProcessPoolExecutor
from joblib.externals.loky.backend.reduction import dumps

from ahc022.tester.core.game import Limits, Outcome
from ahc022.tester.play.stage import WORKER, Job, Stage, play_lot
from ahc022.tester.process import tree
from ahc022.tester.project.sandbox import Read
from ahc022.tester.project.version import Version

STOPS = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP}
# For loky's own processes: a `random.py` in the user's folder must not be imported, and after
# kill -9 there is nobody to warn.
QUIET_AND_SAFE = {"PYTHONSAFEPATH": "1", "PYTHONWARNINGS": "ignore", "OPENBLAS_NUM_THREADS": "1"}


class LocalWorkers:
    """Worker processes. They start at once, so that they load while the solver is built."""

    def __init__(self, jobs: int | None, most: int, limits: Limits, folder: Path) -> None:
        self.jobs, self.limits, self.folder = jobs or cpu_count(), limits, folder
        self.width = min(self.jobs, most)
        self.stages: list[Stage] = []
        self._start()

    def add(self, version: Version, read: Read) -> None:
        root = self.folder / f"version-{len(self.stages)}"
        self.stages.append(Stage(version, self.limits, root, read, next(iter(self.stages), None)))
        root.with_suffix(".pickle").write_bytes(dumps(self.stages[-1]))

    def submit(self, jobs: Sequence[Job]) -> "Future[list[Outcome]]":
        stage = f"{self.stages[jobs[0].version].sandbox.root}.pickle"
        try:
            return self._pool.submit(_play, stage, jobs)
        except BrokenExecutor:
            self._start()
            return self._pool.submit(_play, stage, jobs)

    def outcomes(self, future: "Future[list[Outcome]]") -> list[Outcome] | None:
        """The outcomes, or None if a worker died. Loky then ends the other workers too."""
        return None if isinstance(future.exception(), BrokenExecutor) else future.result()

    def check(self) -> None:
        """Do nothing: loky itself notices when a worker has died."""

    def end_games(self) -> None:
        for pid in self._pids():
            with suppress(psutil.Error, ProcessLookupError):
                tree.kill_below(pid)

    def close(self) -> None:
        self._pool.shutdown(kill_workers=True)

    def _pids(self) -> set[int]:
        """The process ids of the living workers that have played a game."""
        named = {int(path.name.removeprefix(WORKER)) for path in self.folder.glob(f"{WORKER}*")}
        return named & {child.pid for child in psutil.Process().children()}

    def _start(self) -> None:
        """Start the pool. Signals are blocked until the workers have left our process group."""
        environment, mask = dict(os.environ), signal.pthread_sigmask(signal.SIG_BLOCK, STOPS)
        try:
            os.environ.update(QUIET_AND_SAFE)
            resource_tracker.ensure_running()
            self._pool = ProcessPoolExecutor(
                self.width, initializer=_begin, initargs=(os.getpid(), environment)
            )
            signal.pthread_sigmask(signal.SIG_BLOCK, STOPS)  # each resource tracker unblocks them
            self._pool.submit(int)
        finally:
            for name in QUIET_AND_SAFE:
                del os.environ[name]
            os.environ.update({k: environment[k] for k in QUIET_AND_SAFE if k in environment})
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)


# What follows runs in a worker.


def _begin(tester: int, environment: Mapping[str, str]) -> None:
    os.setpgid(0, 0)  # so that a signal to the tester's whole group leaves us to clean up
    for number in STOPS:
        signal.signal(number, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, STOPS)
    for name in os.listdir("/dev/fd"):  # noqa: PTH208
        with suppress(OSError):  # the listing's own
            os.set_inheritable(int(name), int(name) <= 2)  # no solver may hold loky's pipes
    os.environ.clear()
    os.environ.update(environment)
    gc.freeze()  # loky collects garbage after the first game, which is then quick
    threading.Thread(target=_outlive_nothing, args=(tester,), daemon=True).start()


def _play(stage: str, jobs: Sequence[Job]) -> list[Outcome]:
    return play_lot(_load(stage).play, jobs)


@cache
def _load(stage: str) -> Stage:
    return pickle.loads(Path(stage).read_bytes())


def _outlive_nothing(tester: int) -> None:
    while os.getppid() == tester:
        time.sleep(0.1)
    try:
        tree.kill_below(os.getpid())
    finally:
        os._exit(1)
