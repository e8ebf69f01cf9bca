"""A program and every process that it starts, and how they all end.

Three things see to that. The program leads its own process group, which is killed with it. On
Linux, whatever leaves the group is adopted by this process, and killed next. And the group holds
one end of a pipe, set to signal it when the other end closes, as it does however we die.
"""

import ctypes
import fcntl
import os
import signal
import subprocess
import sys
from contextlib import suppress
from functools import cache
from resource import struct_rusage
from typing import IO

from ahc022.solver.errors import UserError
from ahc022.tester.core.game import Program
from ahc022.tester.process import strays

PR_SET_CHILD_SUBREAPER = 36
FIRST_FREE_FD = 10  # a shell script may use any below it


class ProcessTree:
    """`code` is the first process's, once `exited` has been true, or after `end`.

    used: by process id, what each one that we reaped had used, with the children that it reaped.
    """

    def __init__(self, program: Program, stdin: int | IO[bytes], stderr: int | None) -> None:
        _adopt_orphans(os.getpid())
        first, self._lifeline = os.pipe()
        held = fcntl.fcntl(first, fcntl.F_DUPFD_CLOEXEC, FIRST_FREE_FD)
        os.close(first)
        try:
            self.popen = subprocess.Popen(
                program.words,
                bufsize=0,
                cwd=program.cwd,
                env=program.env,
                stdin=stdin,
                stdout=subprocess.PIPE,
                stderr=stderr,
                pass_fds=[held],
                start_new_session=True,
            )
            _signal_on_close(held, self.popen.pid)
        except OSError as error:
            os.close(self._lifeline)
            raise UserError(f"cannot run {program.words[0]}: {error.strerror}") from None
        finally:
            os.close(held)
        self.pid = self.popen.pid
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
        self.used |= strays.end_ours()

    def _reap(self, which: int, flags: int) -> None:
        pid, status, usage = os.wait4(which, flags)
        if pid:
            self.used[pid] = usage
        if pid == self.pid:
            self.code = self.popen.returncode = os.waitstatus_to_exitcode(status)


@cache
def _adopt_orphans(pid: int) -> None:
    """Once for each process: a fork does not inherit it."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def _signal_on_close(pipe: int, group: int) -> None:
    if sys.platform == "linux":
        fcntl.fcntl(pipe, fcntl.F_SETOWN, -group)
        fcntl.fcntl(pipe, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(pipe, fcntl.F_SETFL, os.O_ASYNC)
