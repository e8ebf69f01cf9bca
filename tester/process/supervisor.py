"""Running one program under limits: its pipes, its clock and its memory."""

import math
import os
import select
import subprocess
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Literal, NamedTuple, Protocol

from ahc022.tester.core.game import Limits, Program
from ahc022.tester.process.tree import ProcessTree

MAX_OUTPUT = 64 * 2**20
KEPT_STDERR = 4 * 2**20  # of each end, while the program runs
CHUNK = 2**16
TICK = 0.02  # seconds between looks at the clock and the memory
OVERTIME = 0.4  # a slow program may finish this late, which tells it from a hang
JUDGE_ALLOWANCE = 0.25  # the most that our own work puts off the deadline
LAST_WORDS = 0.15  # how long a doomed program gets to react

Stop = Literal["", "time", "memory", "flood", "fault"]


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
        """Take any piece of the output, and give what the judge says to it."""

    def close(self) -> None:
        """The output has ended."""


class ProcessResult(NamedTuple):
    """`stop` is why we ended the program, if we did. The last three describe a stop for time.

    asleep: it was doing nothing. starved: it was at work, but had been kept off the CPU.
    reading: it was waiting for the judge, since it woke when its input was closed.
    """

    stop: Stop
    code: int
    seconds: float
    memory: int
    output: bytes
    stderr: bytes
    solver_stderr: bytes = b""
    asleep: bool = False
    starved: bool = False
    reading: bool = False


def supervise(
    program: Program,
    stdin: Dialogue | Path,
    limits: Limits,
    live_stderr: bool = False,
    solver_stderr: Path | None = None,
) -> ProcessResult:
    """Run a program against a dialogue, or on a file, until nothing of it is left.

    With `solver_stderr`, it is a contest's tester, whose solver writes its stderr to that FIFO.
    A tester's own CPU time is not charged.
    """
    stderr = None if live_stderr and not solver_stderr else subprocess.PIPE
    with ExitStack() as files:
        source = files.enter_context(stdin.open("rb")) if isinstance(stdin, Path) else None
        hosted = -1
        if solver_stderr:
            hosted = files.enter_context(solver_stderr.open("r+b", buffering=0)).fileno()
        tree = ProcessTree(
            program.words, program.cwd, program.env, source or subprocess.PIPE, stderr
        )
        files.enter_context(tree.popen)
        watch = _Watch(tree, None if isinstance(stdin, Path) else stdin, hosted)
        watch.echo = live_stderr
        try:
            stop = watch.follow(limits)
            seconds = max(watch.seconds(), limits.seconds if stop == "time" else 0)
            signs = watch.diagnose(limits) if stop == "time" else {}
            if stop == "fault":
                watch.linger()
        finally:
            tree.end()
        watch.drain(judging=not stop)
    assert tree.code is not None
    output, log, hosted_log = (
        b"".join(watch.output),
        bytes(watch.stderr),
        bytes(watch.hosted_stderr),
    )
    return ProcessResult(
        stop, tree.code, seconds, tree.peak_memory, output, log, hosted_log, **signs
    )


class _Watch:
    def __init__(self, tree: ProcessTree, dialogue: Dialogue | None, hosted_fd: int) -> None:
        self.tree, self.dialogue, self.hosts_solver = tree, dialogue, hosted_fd >= 0
        self.start = self.last_heard = time.monotonic()
        self.judge_seconds = 0.0
        self.output: list[bytes] = []
        self.output_size = 0
        self.stderr, self.hosted_stderr = bytearray(), bytearray()
        self.unsent = b""
        self.echo = False
        popen = tree.popen
        self.stdin_fd, self.stdout_fd, self.stderr_fd = (
            pipe.fileno() if pipe else -1 for pipe in (popen.stdin, popen.stdout, popen.stderr)
        )
        self.poll = select.poll()
        self.open = {self.stdout_fd, self.stderr_fd, hosted_fd} - {-1}
        for fd in self.open:
            self.poll.register(fd, select.POLLIN)
        if dialogue:
            os.set_blocking(self.stdin_fd, False)
            self.send(dialogue.opening)

    def follow(self, limits: Limits) -> Stop:
        """Serve the program until it exits or must be stopped."""
        tree, dialogue = self.tree, self.dialogue
        allowance = limits.seconds if self.hosts_solver else JUDGE_ALLOWANCE
        next_look = self.start + TICK
        while True:
            now = self.serve(next_look)
            if dialogue and dialogue.fault:
                return "fault"
            if self.output_size > MAX_OUTPUT:
                return "flood"
            if tree.exited():
                return ""
            if now < next_look:  # its output has just closed, so its exit is probably near
                time.sleep(min((now - self.last_heard) / 4 + 1e-4, TICK))
                continue
            next_look = now + TICK
            if self.hosts_solver:
                self.judge_seconds = max(self.judge_seconds, tree.leader_cpu())
            if limits.memory < math.inf and tree.memory() > limits.memory:
                return "memory"
            if now - self.start - min(self.judge_seconds, allowance) > limits.seconds + OVERTIME:
                return "time"

    def serve(self, until: float) -> float:
        """Move bytes until the given time, or until the output closes. Returns the time."""
        poll, clock, dialogue, stdout_fd = (
            self.poll.poll,
            time.monotonic,
            self.dialogue,
            self.stdout_fd,
        )
        now = clock()
        while now < until:
            events = poll(TICK * 1000 if stdout_fd in self.open else 0)
            now = clock()
            for fd, _ in events:
                if fd == self.stdin_fd:
                    self.poll.unregister(fd)
                    unsent, self.unsent = self.unsent, b""
                    self.send(unsent)
                elif not (chunk := os.read(fd, CHUNK)):
                    self.poll.unregister(fd)
                    self.open.remove(fd)
                elif fd == stdout_fd:
                    self.last_heard = now
                    self.output.append(chunk)
                    self.output_size += len(chunk)
                    if dialogue and not dialogue.over:
                        reply = dialogue.feed(chunk)
                        self.judge_seconds += clock() - now
                        if reply:
                            self.send(reply)
                        if dialogue.over:
                            self.close_stdin()
                            return now
                else:
                    log = self.stderr if fd == self.stderr_fd else self.hosted_stderr
                    log += chunk
                    if self.echo:
                        os.write(2, chunk)
                    if len(log) > 3 * KEPT_STDERR:
                        del log[KEPT_STDERR:-KEPT_STDERR]
            if not events and stdout_fd not in self.open:
                break
        return now

    def send(self, data: bytes) -> None:
        """Never blocks: what a full pipe will not take is kept until it has room."""
        if self.unsent:
            self.unsent += data
            return
        try:
            self.unsent = data[os.write(self.stdin_fd, data) :]
        except BlockingIOError:
            self.unsent = data
        except BrokenPipeError:
            return
        if self.unsent:
            self.poll.register(self.stdin_fd, select.POLLOUT)

    def close_stdin(self) -> None:
        if self.unsent:
            self.poll.unregister(self.stdin_fd)
        if pipe := self.tree.popen.stdin:
            pipe.close()
        self.stdin_fd, self.unsent = -1, b""

    def seconds(self) -> float:
        """Wall time without the judge's share, though never less than the program's CPU time."""
        wall = time.monotonic() - self.start
        cpu = 0 if self.hosts_solver else self.tree.cpu
        return max(wall - self.judge_seconds, min(cpu, wall))

    def diagnose(self, limits: Limits) -> dict[str, bool]:
        """The signs of an `ProcessResult` that tell one kind of timeout from another."""
        tree = self.tree
        waiting = tree.running() or bool(self.poll.poll(0))  # for a core, or for us
        cpu = tree.cpu_so_far()
        time.sleep(2 * TICK)
        busy = waiting or tree.cpu_so_far() > cpu
        asleep = not busy and time.monotonic() - self.last_heard > OVERTIME / 2
        flooding = max(self.output_size, len(self.stderr), len(self.hosted_stderr)) > KEPT_STDERR
        signs = {"asleep": asleep, "starved": busy and not flooding and cpu < limits.seconds}
        if asleep and self.dialogue and not self.dialogue.over:
            heard = self.output_size
            self.close_stdin()
            self.linger()
            signs["reading"] = tree.exited() or self.output_size > heard or tree.running()
        return signs

    def linger(self) -> None:
        self.dialogue = None
        end = time.monotonic() + LAST_WORDS
        while not self.tree.exited() and self.serve(end) < end:
            time.sleep(0.001)

    def drain(self, judging: bool) -> None:
        """Take what was left in the pipes when the program ended."""
        self.dialogue = self.dialogue if judging else None
        end = time.monotonic() + JUDGE_ALLOWANCE
        while self.open and self.poll.poll(0) and self.serve(end) < end:
            pass
