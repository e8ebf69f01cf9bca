"""The wrapper: a few lines of shell that start a solver, wait for it, and tell us how it ended.

It is there for three reasons.
- A contest's tester starts the solver itself, and tells nobody how it ended.
- Linux counts the memory of the process that starts a program into the program's peak. The wrapper
  is small, and its parent leaves at once, so we adopt it and are given the solver's true peak.
- It raises the limit on the stack, as the judge does.
"""

import os
import re
import resource
import time
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from shlex import quote
from typing import Self

from ahc022.solver.errors import UserError
from ahc022.tester.core.game import Program

NAME = "ahc022-wrapper"
USUAL_STACK = 2**30  # where memory is not limited
# A shell drops variables that it could not name, and sets some of its own.
SHELL_PASSES = re.compile(
    r"(?!(IFS|LINENO|OPTIND|PPID|PS\d|RANDOM|SECONDS|E?UID)$)[A-Za-z_]\w*", re.A
)

SET_UP = "exec 2>/dev/null 3<&0 4>&1; ulimit -S -s {stack}\n"
PLAY = """(exec <&3 >&4 2>{stderr} 3<&- 4>&- 5<&-; cd {folder} && exec "$@")
code=$?; echo ended $code >{report}
"""
ALONE = SET_UP + "{{ " + PLAY + "}} &"
# The tester's own child stands in for the solver, and ends as it did. Pipe 5 lets the solver print
# after the tester has gone. After a crash the pipes stay open for a moment: a tester that ends in
# that time had decided from the output alone.
HOSTED = (
    SET_UP
    + "command exec 5</dev/fd/1; echo started $$ >{report}\n"
    + "exit $( {{ "
    + PLAY
    + "[ $code = 0 ] || {{ sleep 0.2; echo missed 1 >{report}; }}; echo $code; }} & )"
)


class Wrapper:
    """The wrapper of one solver. Its reports and the solver's stderr come by named pipes.

    words: the command that starts it. hosted: a contest's tester is to be given those words.
    started, ended: when we heard so. code: as a shell gives it, so 128 + N for signal N.
    missed: it crashed, and the tester went on waiting for it.
    stand_in: the process id of the tester's child.
    """

    def __init__(self, solver: Program, memory: float, scratch: Path, hosted: bool = False) -> None:
        self.solver, self.hosted = solver, hosted
        self._pipes = stderr, report = f"{scratch}/stderr", f"{scratch}/report"
        script = (HOSTED if hosted else ALONE).format(
            stack=stack_size(memory) // 1024,
            folder=quote(solver.cwd or str(Path.cwd())),
            stderr=quote(stderr),
            report=quote(report),
        )
        self.words = ["/bin/sh", "-c", script, NAME, *_setter(solver.env or {}), *solver.words]
        self.started: float | None = None
        self.ended: float | None = None
        self.code = self.stand_in = 0
        self.missed = False

    def __enter__(self) -> Self:
        self.stderr_fd, self.report_fd = map(_open_pipe, self._pipes)
        return self

    def __exit__(self, *error: object) -> None:
        os.close(self.stderr_fd)
        os.close(self.report_fd)

    def hear(self, reports: bytes) -> None:
        for event, number in map(bytes.split, reports.splitlines()):
            if event == b"started":
                self.started, self.ended, self.stand_in = time.monotonic(), None, int(number)
            elif event == b"ended":
                self.ended, self.code = time.monotonic(), self.code or int(number)
            else:
                self.missed = True

    def check_started(self, stderr: bytes) -> None:
        if self.code and stderr.startswith(NAME.encode()):
            reason = stderr.decode(errors="replace").rpartition(": ")[2].strip()
            raise UserError(
                f"cannot run {self.solver.words[0]}: {reason}. If it is a script, check its `#!` "
                "line, which must not end in CRLF"
            )


@cache
def stack_size(memory: float) -> int:
    """The memory limit, but at most half of the machine's memory, as each thread takes as much."""
    most = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2
    _, hard = resource.getrlimit(resource.RLIMIT_STACK)
    if hard != resource.RLIM_INFINITY:
        most = min(most, hard)
    return min(USUAL_STACK if memory == float("inf") else int(memory), most)


def _open_pipe(path: str) -> int:
    """Open a named pipe for reading and writing, so that it stays open between writers."""
    try:
        return os.open(path, os.O_RDWR)
    except FileNotFoundError:
        os.mkfifo(path)
        return os.open(path, os.O_RDWR)


def _setter(env: Mapping[str, str]) -> list[str]:
    """An `env` command that sets those parameters which a shell would drop or change."""
    lost = [name for name in _lost_names(tuple(env)) if env[name] != os.environ.get(name)]
    return ["env", "--", *(f"{name}={env[name]}" for name in lost)] if lost else []


@cache
def _lost_names(names: tuple[str, ...]) -> list[str]:
    return [name for name in names if not SHELL_PASSES.fullmatch(name)]
