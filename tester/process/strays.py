"""Finding and ending the processes that solvers have left. A process plays one game at a time.

psutil is imported where it is needed, as most games leave nothing.
"""

import os
import sys
from collections.abc import Collection, Sequence
from contextlib import suppress
from resource import struct_rusage
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from psutil import Process

_earlier: set[int] = set()


def spare_present() -> None:
    """Before a game: the children that this process has now are not the solver's."""
    _earlier.clear()
    if _has_children():
        _earlier.update(process.pid for process in below(os.getpid()))


def below(pid: int) -> list["Process"]:
    """A process's children in sessions other than its own, and their descendants."""
    import psutil

    descendants, roots = psutil.Process(pid).children(recursive=True), set()
    for process in descendants:
        with suppress(psutil.Error, ProcessLookupError):
            if process.ppid() == pid and os.getsid(process.pid) != os.getsid(pid):
                roots.add(process.pid)
    return family(roots - _earlier, descendants)


def family(roots: Collection[int], processes: Sequence["Process"]) -> list["Process"]:
    """Those that are roots or descend from one. Parents must come before their children."""
    import psutil

    found: dict[int, Process] = {}
    for process in processes:
        with suppress(psutil.Error):
            if process.pid in roots or process.ppid() in found:
                found[process.pid] = process
    return list(found.values())


def kill(processes: Sequence["Process"]) -> list[int]:
    """Returns those that were still alive."""
    import psutil

    killed = []
    for process in processes:
        with suppress(psutil.Error):
            alive = process.status() != psutil.STATUS_ZOMBIE
            process.kill()
            if alive:
                killed.append(process.pid)
    return killed


def kill_below(pid: int) -> None:
    """Again and again, as one may start another meanwhile."""
    killed: set[int] = set()
    while new := set(kill(below(pid))) - killed:
        killed |= new


def end_ours() -> dict[int, struct_rusage]:
    """Kill and reap those below this process. Returns what each had used."""
    used: dict[int, struct_rusage] = {}
    while _has_children() and (strays := below(os.getpid())):
        ended = set(kill(strays))
        for process in strays:
            with suppress(ChildProcessError):  # its own parent reaped it
                pid, _, usage = os.wait4(process.pid, 0 if process.pid in ended else os.WNOHANG)
                if pid:
                    used[pid] = usage
                    ended.add(pid)
        if not ended:  # they are not ours to kill
            break
    return used


def _has_children() -> bool:
    """One system call that spares most games a look at the process table."""
    if sys.platform != "linux":
        return False
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except ChildProcessError:
        return False
    return True
