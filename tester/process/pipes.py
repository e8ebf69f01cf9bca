"""Moving bytes to and from a running program, without ever blocking on it."""

import os
import select
import time
from typing import Protocol

from ahc022.tester.process.stderr import Reports
from ahc022.tester.process.tree import ProcessTree, close
from ahc022.tester.process.wrapper import Wrapper

KEPT_STDERR = 4 * 2**20  # of each end, while the program runs
CHUNK = 2**16
LONGEST_WAIT = 20  # milliseconds


class Dialogue(Protocol):
    """The judge's side of an interactive game.

    opening: what the solver reads first. fault: why its output is illegal, if it is.
    over: the judge wants nothing more.
    """

    opening: bytes
    fault: str
    over: bool

    @property
    def awaited(self) -> str:
        """In words, what the judge expects next."""

    def feed(self, chunk: bytes) -> bytes:
        """Take any piece of the solver's output, and return the judge's reply."""

    def close(self) -> None:
        """Tell the judge that the output has ended."""


class Pipes:
    """Our ends of a program's pipes, and what has been read from them.

    `output` and `stderr` are the first process's, and `solver_stderr` is a wrapped solver's.

    heard: how much of the output the dialogue has had. judge_seconds: the time that it took.
    reports: those of the wrapper's solver, or else of the first process.
    """

    def __init__(
        self, tree: ProcessTree, dialogue: Dialogue | None, wrapper: Wrapper | None, echo: bool
    ) -> None:
        self.dialogue, self.wrapper, self.echo = dialogue, wrapper, echo
        self.output, self.stderr, self.solver_stderr = bytearray(), bytearray(), bytearray()
        self.heard, self.judge_seconds, self.last_output = 0, 0.0, time.monotonic()
        self.output_open, self.reports = True, Reports()
        self._unsent = b""
        self._stdin, self._stdout, self._stderr = tree.stdin, tree.stdout, tree.stderr
        solver_fd = wrapper.stderr_fd if wrapper else -1
        self._logs = {self._stderr: self.stderr, solver_fd: self.solver_stderr}
        self._poll = select.poll()
        for fd in {self._stdout, *self._logs, wrapper.report_fd if wrapper else -1} - {-1}:
            self._poll.register(fd, select.POLLIN)
        if dialogue:
            os.set_blocking(self._stdin, False)
            self._send(dialogue.opening)

    def serve(self, until: float) -> float:
        """Move bytes until that time, or until the game may be over. Returns the time now."""
        poll, clock, dialogue, stdout = self._poll.poll, time.monotonic, self.dialogue, self._stdout
        now = clock()
        while now < until:
            events = poll(LONGEST_WAIT if self.output_open else 0)
            now, news = clock(), not (events or self.output_open)
            for fd, _ in events:
                if fd == self._stdin:
                    self._poll.unregister(fd)
                    unsent, self._unsent = self._unsent, b""
                    self._send(unsent)
                elif not (chunk := os.read(fd, CHUNK)):
                    self._poll.unregister(fd)
                    if fd == stdout:
                        self.output_open, self.last_output = False, now
                elif fd == stdout:
                    self.last_output = now
                    self.output += chunk
                    if dialogue and not dialogue.over:
                        reply = dialogue.feed(chunk)
                        self.judge_seconds += clock() - now
                        self.heard += len(chunk)
                        if reply:
                            self._send(reply)
                        if dialogue.over:
                            self.close_stdin()
                            return now
                elif fd in self._logs:
                    self._log(self._logs[fd], chunk)
                elif self.wrapper:
                    self.wrapper.hear(chunk)
                    news = True
            if news:
                break
        return now

    def pending(self) -> bool:
        return bool(self._poll.poll(0))

    def drain(self, seconds: float) -> None:
        """Take what was left in the pipes when the program ended."""
        self.output_open = False
        end = time.monotonic() + seconds
        while self.pending() and self.serve(end) < end:
            pass

    def close_stdin(self) -> None:
        if self._unsent:
            self._poll.unregister(self._stdin)
        close(self._stdin)
        self._stdin, self._unsent = -1, b""

    def close(self) -> None:
        close(self._stdin, self._stdout, self._stderr)

    def _log(self, log: bytearray, chunk: bytes) -> None:
        log += chunk
        if log is self.solver_stderr or not self.wrapper:
            self.reports.feed(chunk)
        if self.echo:
            os.write(2, chunk)
        if len(log) > 3 * KEPT_STDERR:  # cut whole lines, as half of one could be misread
            ends = KEPT_STDERR, len(log) - KEPT_STDERR
            start, end = (log.find(b"\n", at, at + CHUNK) + 1 or at for at in ends)
            del log[start:end]

    def _send(self, data: bytes) -> None:
        """Write to the program's stdin. What a full pipe does not take is sent later."""
        if self._unsent:
            self._unsent += data
            return
        try:
            self._unsent = data[os.write(self._stdin, data) :]
        except BlockingIOError:
            self._unsent = data
        except BrokenPipeError:
            return
        if self._unsent:
            self._poll.register(self._stdin, select.POLLOUT)
