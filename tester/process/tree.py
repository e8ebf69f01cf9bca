"""A solver and every process that it starts: how they are measured, and how they all end.

Three things see to that. The solver leads its own process group, which is killed with it. On
Linux, whatever leaves the group is adopted by this process, and killed next. And the group holds
one end of a pipe, set to signal it when the other end closes, as it does however we die.
"""

import ctypes
import fcntl
import os
import resource
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import IO, TypeVar

import psutil

from ahc022.solver.errors import UserError

T = TypeVar("T")
PR_SET_CHILD_SUBREAPER = 36
RSS_UNIT = 1 if sys.platform == "darwin" else 1024
CENSUS_INTERVAL = 0.2  # listing descendants reads the whole process table


class ProcessTree:
    """`code`, `cpu` and `peak_memory` are final once `exited` has been true, or after `end`."""

    def __init__(
        self,
        words: Sequence[str],
        cwd: str | None,
        env: Mapping[str, str] | None,
        stdin: int | IO[bytes],
        stderr: int | None,
    ) -> None:
        _adopt_orphans()
        first, self._lifeline = os.pipe()
        held = fcntl.fcntl(first, fcntl.F_DUPFD_CLOEXEC, 3)  # with our stdin closed, it would be 0
        os.close(first)
        try:
            self.popen = subprocess.Popen(
                words,
                bufsize=0,
                cwd=cwd,
                env=env,
                stdin=stdin,
                stdout=subprocess.PIPE,
                stderr=stderr,
                pass_fds=[held],
                start_new_session=True,
            )
            _signal_on_close(held, self.popen.pid)
        except OSError as error:
            os.close(self._lifeline)
            raise UserError(f"cannot run {words[0]}: {error.strerror}") from None
        finally:
            os.close(held)
        self.code: int | None = None
        self.cpu = 0.0
        self.peak_memory = 0
        self._members: list[psutil.Process] = []
        self._census = time.monotonic() + CENSUS_INTERVAL / 4

    def exited(self, flags: int = os.WNOHANG) -> bool:
        if self.code is None:
            pid, status, usage = os.wait4(self.popen.pid, flags)
            if pid:
                self.code = self.popen.returncode = os.waitstatus_to_exitcode(status)
                self.cpu = max(self.cpu, usage.ru_utime + usage.ru_stime)
                # A child's peak starts from its parent's, so only a higher one is its own.
                if usage.ru_maxrss > resource.getrusage(resource.RUSAGE_SELF).ru_maxrss:
                    self.peak_memory = max(self.peak_memory, usage.ru_maxrss * RSS_UNIT)
        return self.code is not None

    def memory(self) -> int:
        self.peak_memory = max(self.peak_memory, sum(self._each(lambda p: p.memory_info().rss)))
        return self.peak_memory

    def cpu_so_far(self) -> float:
        return sum(self._each(lambda p: sum(p.cpu_times()[:4])))

    def leader_cpu(self) -> float:
        """The first process's own CPU time, without its children's."""
        pid = self.popen.pid
        return sum(self._each(lambda p: sum(p.cpu_times()[:2]) if p.pid == pid else 0))

    def running(self) -> bool:
        """Whether any member is on a core, or queueing for one."""
        self._census = 0
        return psutil.STATUS_RUNNING in self._each(psutil.Process.status)

    def end(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.popen.pid, signal.SIGKILL)
        self.exited(flags=0)
        os.close(self._lifeline)
        kill_strays()

    def _each(self, measure: Callable[[psutil.Process], T]) -> Iterator[T]:
        with suppress(psutil.Error):
            self._members = self._members or [psutil.Process(self.popen.pid)]
            if time.monotonic() > self._census:
                self._members = solver_processes()
                self._census = time.monotonic() + CENSUS_INTERVAL
        for member in self._members:
            with suppress(psutil.Error):
                yield measure(member)


def solver_processes() -> list[psutil.Process]:
    """Our descendants in sessions other than ours. A process plays one case at a time."""
    found = []
    for process in psutil.Process().children(recursive=True):
        with suppress(ProcessLookupError):
            if os.getsid(process.pid) != os.getsid(0):
                found.append(process)
    return found


def kill_strays() -> None:
    while _has_children() and (strays := solver_processes()):
        killed = []
        for process in strays:
            with suppress(psutil.Error):
                process.kill()
                killed.append(process.pid)
        if not killed:
            return
        for pid in killed:
            with suppress(ChildProcessError):
                os.waitpid(pid, 0)


def _has_children() -> bool:
    """One system call that spares most cases a look at the process table."""
    if sys.platform != "linux":
        return False
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except ChildProcessError:
        return False
    return True


@cache
def _adopt_orphans() -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def _signal_on_close(pipe: int, group: int) -> None:
    if sys.platform == "linux":
        fcntl.fcntl(pipe, fcntl.F_SETOWN, -group)
        fcntl.fcntl(pipe, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(pipe, fcntl.F_SETFL, os.O_ASYNC)
