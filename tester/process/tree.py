"""A program and every process that it starts, and how they all end.

Three things make sure of that. The program leads its own process group, which is killed with it. On
Linux, whatever leaves the group is adopted by this process, and killed next. And the group holds
one end of a pipe, set to signal it when the other end closes, as it does however we die.

A process plays one game at a time. psutil is imported late, as most games leave no orphan process.
"""

import ctypes
import fcntl
import os
import signal
import subprocess
import sys
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from resource import struct_rusage
from typing import TYPE_CHECKING

from ahc022.solver.errors import UserError
from ahc022.tester.core.game import Program

if TYPE_CHECKING:
    from psutil import Process

PR_SET_CHILD_SUBREAPER = 36
FIRST_FREE_FD = 10  # a shell script may use any below it
_earlier: set[int] = set()


class ProcessTree:
    """A started program. `code` is its exit code, once `exited` is true or `end` was called.

    It reads the file `source`, or else a pipe. `stdin`, `stdout` and `stderr` are our ends of its
    pipes, or -1, and are the caller's to close.
    used: by process id, what each one that we reaped had used, with the children that it reaped.
    """

    def __init__(self, program: Program, source: Path | None, keep_stderr: bool) -> None:
        _adopt_orphans(os.getpid())
        _spare_children()
        first, self._lifeline = _pipe()
        held = fcntl.fcntl(first, fcntl.F_DUPFD, FIRST_FREE_FD)
        os.close(first)
        stdin, self.stdin = (os.open(source, os.O_RDONLY), -1) if source else _pipe()
        self.stdout, stdout = _pipe()
        self.stderr, stderr = _pipe() if keep_stderr else (-1, -1)
        theirs = [stdin, stdout, stderr]
        try:
            self.pid = _start(program, theirs)
            _signal_on_close(held, self.pid)
        except OSError as error:
            close(self._lifeline, self.stdin, self.stdout, self.stderr)
            raise UserError(f"cannot run {program.words[0]}: {error.strerror}") from None
        except BaseException:  # Ctrl-C, when it may have started but has no lifeline yet
            _end_orphans()
            raise
        finally:
            close(held, *theirs)
        self.code: int | None = None
        self.used: dict[int, struct_rusage] = {}

    def exited(self) -> bool:
        if self.code is None:
            self._reap(self.pid, os.WNOHANG)
        return self.code is not None

    def end(self) -> None:
        with suppress(ProcessLookupError, PermissionError, ChildProcessError):
            os.killpg(self.pid, signal.SIGKILL)
            while True:
                self._reap(-self.pid, 0)
        if self.code is None:
            self._reap(self.pid, 0)
        os.close(self._lifeline)
        self.used |= _end_orphans()

    def _reap(self, which: int, flags: int) -> None:
        pid, status, usage = os.wait4(which, flags)
        if pid:
            self.used[pid] = usage
        if pid == self.pid:
            self.code = os.waitstatus_to_exitcode(status)


def _start(program: Program, fds: list[int]) -> int:
    """Start it in a new session, with these as stdin, stdout and stderr. -1 stands for ours."""
    words, env = list(program.words), os.environ if program.env is None else program.env
    steps = [(os.POSIX_SPAWN_DUP2, fd, k) for k, fd in enumerate(fds) if fd >= 0]
    ignored = signal.SIGPIPE, signal.SIGXFSZ  # by Python
    # subprocess takes twice as long, but some Pythons, such as conda's, have no `setsid` here.
    with suppress(NotImplementedError), _working_in(program.cwd):
        return os.posix_spawnp(
            words[0], words, env, file_actions=steps, setsid=True, setsigdef=ignored
        )
    stdin, stdout, stderr = (fd if fd >= 0 else None for fd in fds)
    process = subprocess.Popen(
        words,
        stdin=stdin,
        stdout=stdout,
        stderr=stderr,
        close_fds=False,
        cwd=program.cwd,
        env=env,
        start_new_session=True,
    )
    process.returncode = 0  # or it would reap the process before we do
    return process.pid


def close(*fds: int) -> None:
    for fd in fds:
        if fd >= 0:
            os.close(fd)


def _pipe() -> tuple[int, int]:
    """A new pipe, whose ends cannot be mistaken for stdin, stdout or stderr."""
    ends = os.pipe()
    return ends if min(ends) > 2 else _pipe()


@contextmanager
def _working_in(folder: str | None) -> Iterator[None]:
    if folder is None:
        yield
        return
    before = os.open(".", getattr(os, "O_PATH", os.O_RDONLY))  # which may have been deleted
    try:
        os.chdir(folder)
        yield
    finally:
        os.fchdir(before)
        os.close(before)


@cache
def _adopt_orphans(pid: int) -> None:
    """Become the parent of orphan processes. A fork does not inherit that, hence `pid`."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def _signal_on_close(pipe: int, group: int) -> None:
    if sys.platform == "linux":
        fcntl.fcntl(pipe, fcntl.F_SETOWN, -group)
        fcntl.fcntl(pipe, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(pipe, fcntl.F_SETFL, os.O_ASYNC)


def _spare_children() -> None:
    """Note the children that this process has before a game, so that they are not killed."""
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
    """The `roots` and their descendants. In `processes`, parents must come before children."""
    import psutil

    found: dict[int, Process] = {}
    for process in processes:
        with suppress(psutil.Error):
            if process.pid in roots or process.ppid() in found:
                found[process.pid] = process
    return list(found.values())


def kill(processes: Sequence["Process"]) -> list[int]:
    """Kill the processes, and return the ids of those that were still alive."""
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
    """Kill the processes `below` this one until none is left, as they may start others."""
    killed: set[int] = set()
    while new := set(kill(below(pid))) - killed:
        killed |= new


def _end_orphans() -> dict[int, struct_rusage]:
    """Kill and reap the processes that a game has left. Returns what each had used."""
    used: dict[int, struct_rusage] = {}
    while _has_children() and (orphans := below(os.getpid())):
        ended = set(kill(orphans))
        for process in orphans:
            with suppress(ChildProcessError):  # its own parent reaped it
                pid, _, usage = os.wait4(process.pid, 0 if process.pid in ended else os.WNOHANG)
                if pid:
                    used[pid] = usage
                    ended.add(pid)
        if not ended:  # they are not ours to kill
            break
    return used


def _has_children() -> bool:
    """Whether this process has any child. It is much quicker than listing the processes."""
    if sys.platform != "linux":
        return False
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except ChildProcessError:
        return False
    return True
