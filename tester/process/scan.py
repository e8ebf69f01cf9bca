"""Measuring a game's processes while they run."""

import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import psutil

from ahc022.tester.process import tree

T = TypeVar("T")
INTERVAL = 0.2  # listing processes reads the whole process table


class ProcessScan:
    """A list of a game's processes, which is renewed now and then.

    Under a wrapper, the first process and its descendants are the `tester`'s, and all the others
    are the `solver`'s.
    """

    def __init__(self, leader: int, wrapped: bool) -> None:
        self._leader, self._wrapped = leader, wrapped
        self.solver: list[psutil.Process] = []
        self.tester: list[psutil.Process] = []
        self._taken = -INTERVAL
        self.update()
        self._tester_began = _cpu(self.tester)
        self._others = [os.getpid(), *(process.pid for process in self.tester)]
        self._others_began = sum(map(_queued, self._others))

    def update(self, now: bool = False) -> None:
        if now or time.monotonic() > self._taken + INTERVAL:
            members = tree.below(os.getpid())
            self.tester = tree.family({self._leader} if self._wrapped else (), members)
            if sys.platform != "linux":  # where we cannot adopt the wrapper
                members = list({*members, *_in_session(self._leader)})
            self.solver = [process for process in members if process not in self.tester]
            self._taken = time.monotonic()

    def memory(self) -> int:
        sizes = sorted(_each(self.solver, lambda process: process.memory_info().rss))
        return sum(sizes[1:] if self._wrapped else sizes)  # the smallest is the wrapper

    def cpu(self) -> float:
        return _cpu(self.solver)

    def tester_cpu(self) -> float:
        """The CPU seconds that the tester has used since this scan began."""
        return _cpu(self.tester) - self._tester_began

    def queued(self, with_judge: bool) -> float:
        """Seconds for which the solver, or else a judge that it talks to, waited for a core."""
        own = max((_queued(process.pid) for process in self.solver), default=0)
        others = sum(map(_queued, self._others)) - self._others_began if with_judge else 0
        return own + max(others, 0)

    def running(self) -> bool:
        """Whether any process is on a core, or queueing for one."""
        self.update(now=True)
        return psutil.STATUS_RUNNING in _each(self.solver + self.tester, psutil.Process.status)

    def solver_alive(self) -> bool:
        states = _each(self.solver, psutil.Process.status)
        return any(state != psutil.STATUS_ZOMBIE for state in states)

    def kill_solver(self) -> None:
        self.update(now=True)
        tree.kill(self.solver)


def _cpu(processes: Sequence[psutil.Process]) -> float:
    return sum(_each(processes, lambda process: sum(process.cpu_times()[:4])))


def _queued(pid: int) -> float:
    """The seconds for which a process has waited for a core. Only Linux reports that."""
    try:
        return int(Path(f"/proc/{pid}/schedstat").read_bytes().split()[1]) / 1e9
    except OSError:
        return 0


def _in_session(session: int) -> Iterator[psutil.Process]:
    for pid in psutil.pids():
        with suppress(OSError, psutil.Error):
            if pid and os.getsid(pid) == session:
                yield psutil.Process(pid)


def _each(
    processes: Sequence[psutil.Process], measure: Callable[[psutil.Process], T]
) -> Iterator[T]:
    for process in processes:
        with suppress(psutil.Error):
            yield measure(process)
