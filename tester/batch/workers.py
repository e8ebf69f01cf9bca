"""Worker processes on this machine. None outlives the tester.

They are forked, so they start in milliseconds with everything imported, and each has a pair of
pipes to itself, so that its death costs no other worker's game.
"""

import gc
import os
import pickle
import select
import signal
import sys
import threading
import time
import traceback
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, NoReturn

from ahc022.solver.errors import UserError
from ahc022.tester.batch.setup import Job
from ahc022.tester.batch.workspace import Workspace
from ahc022.tester.core.game import Outcome
from ahc022.tester.process import strays

STOPS = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP}
CPU_QUOTAS = ("/sys/fs/cgroup/cpu.max", "/sys/fs/cgroup/cpu/cpu.cfs_quota_us")


def core_count() -> int:
    """joblib, which is slow to import, is asked only where a container has a quota."""
    for path in map(Path, CPU_QUOTAS):
        if path.exists() and path.read_text()[:1].isdigit():
            from joblib import cpu_count

            return cpu_count()
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


class LocalWorkers:
    """A worker is started when a job finds none idle."""

    def __init__(self, workspace: Workspace, jobs: int) -> None:
        self.workspace, self.width = workspace, jobs
        self._workers: dict[int, Worker] = {}  # by the pipe that brings their outcomes
        self._poll = select.poll()

    def submit(self, ticket: int, job: Job) -> None:
        idle = (worker for worker in self._workers.values() if worker.ticket is None)
        worker = next(idle, None) or self._start()
        worker.ticket = ticket
        with suppress(BrokenPipeError):  # `finished` will find it dead
            _send(job, worker.jobs)

    def finished(self) -> list[tuple[int, Outcome | None]]:
        found: list[tuple[int, Outcome | None]] = []
        for pipe, _ in self._poll.poll():
            worker = self._workers[pipe]
            try:
                reply = pickle.load(worker.replies)
            except (EOFError, pickle.UnpicklingError):
                reply = None
                self._end(worker)
            if isinstance(reply, Exception):
                raise reply
            if worker.ticket is not None:
                found.append((worker.ticket, reply))
            worker.ticket = None
        return found

    def abandon(self) -> None:
        """A worker with a warm solver is let finish, as a new one would have to load it again."""
        warm = any(entrant.solver.warm for entrant in self.workspace.entrants)
        while busy := [worker for worker in self._workers.values() if worker.ticket is not None]:
            if warm:
                self.finished()
            else:
                self._end(busy[0])

    def close(self) -> None:
        for worker in list(self._workers.values()):
            self._end(worker)

    def _start(self) -> "Worker":
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, STOPS)  # until it has handlers of its own
        try:
            worker = Worker(self.workspace)
            self._workers[worker.replies.fileno()] = worker
            self._poll.register(worker.replies, select.POLLIN)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        return worker

    def _end(self, worker: "Worker") -> None:
        del self._workers[worker.replies.fileno()]
        self._poll.unregister(worker.replies)
        worker.kill()


class Worker:
    """`ticket` is that of the job that it is playing."""

    def __init__(self, workspace: Workspace) -> None:
        (jobs_in, jobs_out), (replies_in, replies_out) = os.pipe(), os.pipe()
        tester = os.getpid()
        self.pid = os.fork()
        if not self.pid:
            _work(workspace, tester, jobs_in, replies_out)
        os.close(jobs_in)
        os.close(replies_out)
        self.jobs, self.replies = os.fdopen(jobs_out, "wb"), os.fdopen(replies_in, "rb")
        self.ticket: int | None = None

    def kill(self) -> None:
        """With all that it has started, which it might be too busy to end itself."""
        os.kill(self.pid, signal.SIGKILL if self.ticket is None else signal.SIGSTOP)
        if os.WIFSTOPPED(os.waitpid(self.pid, os.WUNTRACED)[1]):
            strays.kill_below(self.pid)
            os.kill(self.pid, signal.SIGKILL)
            os.waitpid(self.pid, 0)
        with suppress(BrokenPipeError), self.replies, self.jobs:
            pass


def _send(message: object, pipe: BinaryIO) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


# What follows runs in a worker.


def _work(workspace: Workspace, tester: int, jobs_in: int, replies_out: int) -> NoReturn:
    try:
        _leave_the_tester(keep=[jobs_in, replies_out])
        threading.Thread(target=_outlive_nothing, args=(tester,), daemon=True).start()
        jobs, replies = os.fdopen(jobs_in, "rb"), os.fdopen(replies_out, "wb")
        while True:
            _send(_play(workspace, pickle.load(jobs)), replies)
    finally:
        os._exit(1)


def _leave_the_tester(keep: list[int]) -> None:
    """Let go of its signals, and of its open files, among which are the locks on runs."""
    os.setpgid(0, 0)  # so that a signal to the tester's whole group leaves us to clean up
    signal.set_wakeup_fd(-1)
    for number in STOPS:
        signal.signal(number, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, STOPS)
    gc.freeze()  # no file object of the tester's may be collected, and close a file of ours
    for name in os.listdir("/dev/fd"):  # noqa: PTH208
        if int(name) > 2 and int(name) not in keep:
            with suppress(OSError):  # the listing's own
                os.close(int(name))


def _play(workspace: Workspace, job: Job) -> Outcome | Exception:
    try:
        return workspace.play(job)
    except (UserError, OSError) as error:
        return error
    except Exception:
        return RuntimeError(f"in a worker:\n{traceback.format_exc()}")


def _outlive_nothing(tester: int) -> None:
    while os.getppid() == tester:
        time.sleep(0.1)
    try:
        strays.kill_below(os.getpid())
    finally:
        os._exit(1)
