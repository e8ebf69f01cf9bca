"""Running one program under limits on its time, its memory and its output."""

import signal
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from ahc022.tester.core.game import NO_TRACE, Limits, Program, Trace
from ahc022.tester.process.pipes import KEPT_STDERR, Dialogue, Pipes
from ahc022.tester.process.tree import ProcessTree
from ahc022.tester.process.wrapper import Wrapper

if TYPE_CHECKING:
    from ahc022.tester.process.scan import ProcessScan

MAX_OUTPUT = 64 * 2**20
TICK = 0.02  # seconds between looks at the clock and the memory
FIRST_LOOK = 0.05  # a shorter game is measured only when it ends
OVERTIME = 0.4  # a slow program may finish this late, which tells it from a hang
JUDGE_ALLOWANCE = 0.25  # the most that our own work puts off the deadline
TESTER_ALLOWANCE = 20  # seconds for a contest's tester before the solver starts, and after it ends
LAST_LINES = 0.15  # how long a doomed program gets to react
RSS_UNIT = 1 if sys.platform == "darwin" else 1024

Stop = Literal["", "time", "memory", "flood", "fault", "tester"]


class Said(NamedTuple):
    """The exit code and the output of a contest's tester or scorer."""

    code: int
    output: bytes
    stderr: bytes


class ProcessResult(NamedTuple):
    """How a program ended. `stop` says why we stopped it; "tester" means a tester was late.

    answered: a contest's `tester` accepted the game.
    heard: how much of the output a dialogue had.
    queued: seconds spent waiting for a core, if the time came near the limit.
    The last three describe a stop for time.
    asleep: it was doing nothing. starved: it was at work, but had been kept off the CPU.
    reading: it was waiting for the judge, since it woke when its input was closed.
    """

    stop: Stop
    code: int
    seconds: float
    memory: int
    output: bytes
    stderr: bytes
    tester: Said = Said(0, b"", b"")
    answered: bool = False
    heard: int = 0
    cpu: float = 0
    queued: float = 0
    asleep: bool = False
    starved: bool = False
    reading: bool = False
    data: Mapping[str, float | str] = {}
    trace: Trace = NO_TRACE


def supervise(
    program: Program,
    stdin: Dialogue | Path,
    limits: Limits,
    live_stderr: bool = False,
    wrapper: Wrapper | None = None,
    accepts: Callable[[Said], bool] | None = None,
) -> ProcessResult:
    """Run a program against a dialogue, or on a file, until nothing of it is left.

    With a wrapper, the program is its words, or a contest's tester that is given them. The result
    is then about the wrapper's solver. `accepts` says whether such a tester found the game legal.
    """
    source, dialogue = (stdin, None) if isinstance(stdin, Path) else (None, stdin)
    with wrapper or nullcontext():
        tree = ProcessTree(program, source, keep_stderr=bool(wrapper) or not live_stderr)
        pipes = Pipes(tree, dialogue, wrapper, live_stderr)
        if wrapper and accepts:
            watch: Watch = HostedWatch(tree, pipes, limits, wrapper, accepts)
        elif wrapper:
            watch = WrappedWatch(tree, pipes, limits, wrapper)
        else:
            watch = Watch(tree, pipes, limits)
        try:
            watch.follow()
        finally:
            tree.end()
            if watch.stop:
                pipes.dialogue = None
            pipes.drain(JUDGE_ALLOWANCE)
            pipes.close()
    return watch.result()


class Watch:
    """Watches a program that we started directly, such as a scorer, but not its memory."""

    def __init__(self, tree: ProcessTree, pipes: Pipes, limits: Limits) -> None:
        self.tree, self.pipes, self.limits = tree, pipes, limits
        self.start = self.end = time.monotonic()
        self.stop: Stop = ""
        self.memory, self.queued = 0, 0.0
        self.asleep = self.starved = self.reading = False

    @cached_property
    def scan(self) -> "ProcessScan":
        from ahc022.tester.process.scan import ProcessScan  # short games never need psutil

        return ProcessScan(self.tree.pid, wrapped=self.pipes.wrapper is not None)

    def follow(self) -> None:
        """Serve the program until it is over or must be stopped."""
        self.stop = self._serve()
        self.end = time.monotonic()
        if self.stop == "time":
            self.diagnose()
        elif self.stop == "fault":
            self.linger(self.over)

    def over(self) -> bool:
        return self.tree.exited()

    def look(self, now: float) -> Stop:
        limits, pipes = self.limits, self.pipes
        if pipes.wrapper:
            self.scan.update()
            self.memory = max(self.memory, self.scan.memory())
            if now - self.start > limits.seconds / 2:
                talks = bool(pipes.dialogue or self.scan.tester)
                self.queued = max(self.queued, self.scan.queued(talks))
        if self.memory > limits.memory:
            return "memory"
        return "time" if now - self.start - self.allowance() > limits.seconds + OVERTIME else ""

    def allowance(self) -> float:
        return min(self.pipes.judge_seconds, JUDGE_ALLOWANCE)

    def diagnose(self) -> None:
        """Find the signs that tell one kind of timeout from another."""
        scan, pipes = self.scan, self.pipes
        waiting = scan.running() or pipes.pending()  # for a core, or for us
        cpu = scan.cpu()
        time.sleep(2 * TICK)
        busy = waiting or scan.cpu() > cpu
        self.asleep = not busy and time.monotonic() - pipes.last_output > OVERTIME / 2
        flooding = max(map(len, (pipes.output, pipes.stderr, pipes.solver_stderr))) > KEPT_STDERR
        self.starved = busy and not flooding and cpu < self.limits.seconds
        if self.asleep and pipes.dialogue and not pipes.dialogue.over:
            printed = len(pipes.output)
            pipes.close_stdin()
            self.linger(self.over)
            self.reading = self.over() or len(pipes.output) > printed or scan.running()

    def linger(self, done: Callable[[], bool], seconds: float = LAST_LINES) -> None:
        self.pipes.dialogue = None
        end = time.monotonic() + seconds
        while not done() and self.pipes.serve(min(end, time.monotonic() + TICK)) < end:
            time.sleep(0.001)

    def result(self) -> ProcessResult:
        cpu = sum(usage.ru_utime + usage.ru_stime for usage in self.tree.used.values())
        return self._result(self.tree.code or 0, self.pipes.stderr, cpu, self.pipes.judge_seconds)

    def _result(self, code: int, stderr: bytearray, cpu: float, judged: float) -> ProcessResult:
        """The result. As on the judge, the time is the larger of CPU time and wall time."""
        wall, pipes = self.end - self.start, self.pipes
        least = max(cpu, self.limits.seconds if self.stop == "time" else 0)
        return ProcessResult(
            *(self.stop, code, max(wall - judged, least), self.memory),
            *(bytes(pipes.output), bytes(stderr)),
            heard=pipes.heard,
            cpu=cpu,
            queued=self.queued,
            asleep=self.asleep,
            starved=self.starved,
            reading=self.reading,
            data=pipes.reports.data(),
            trace=pipes.reports.trace(),
        )

    def _serve(self) -> Stop:
        pipes, next_look = self.pipes, self.start + FIRST_LOOK
        while True:
            now = pipes.serve(next_look)
            if pipes.dialogue and pipes.dialogue.fault:
                return "fault"
            if len(pipes.output) > MAX_OUTPUT:
                return "flood"
            if self.over():
                return ""
            if now >= next_look:
                next_look = now + TICK
                if stop := self.look(now):
                    return stop
            elif not pipes.output_open:  # so its exit is probably near
                time.sleep(min((now - pipes.last_output) / 4 + 2e-5, TICK / 4))


class WrappedWatch(Watch):
    """Watches a solver that a wrapper has started."""

    def __init__(self, tree: ProcessTree, pipes: Pipes, limits: Limits, wrapper: Wrapper) -> None:
        super().__init__(tree, pipes, limits)
        self.wrapper = wrapper
        self.not_the_solver = {tree.pid}

    def over(self) -> bool:
        """Whether the solver has ended. If the wrapper is killed, only its closed output tells."""
        return self.wrapper.ended is not None or not self.pipes.output_open

    def result(self) -> ProcessResult:
        code = -signal.SIGKILL if self.wrapper.ended is None else self.wrapper.code
        return self._solver_result(code, self.pipes.judge_seconds)

    def _solver_result(self, code: int, judged: float) -> ProcessResult:
        self.wrapper.check_started(bytes(self.pipes.solver_stderr[:1000]))
        used = [usage for pid, usage in self.tree.used.items() if pid not in self.not_the_solver]
        self.memory = max([self.memory, *(usage.ru_maxrss * RSS_UNIT for usage in used)])
        cpu = sum(usage.ru_utime + usage.ru_stime for usage in used)
        return self._result(code, self.pipes.solver_stderr, cpu, judged)


class HostedWatch(WrappedWatch):
    """Watches a contest's tester and its solver. Only the solver's time is counted.

    The game goes on after the tester has accepted it, as the judge's does, until the solver ends.
    """

    def __init__(
        self,
        tree: ProcessTree,
        pipes: Pipes,
        limits: Limits,
        wrapper: Wrapper,
        accepts: Callable[[Said], bool],
    ) -> None:
        super().__init__(tree, pipes, limits, wrapper)
        self._accepts = accepts
        self.tester_cpu = 0.0
        self.solver_gone = False

    @cached_property
    def accepted(self) -> bool:
        """Whether the tester accepted the game. Use it only after the tester has exited."""
        self.pipes.drain(JUDGE_ALLOWANCE)
        return self._accepts(self._said())

    def follow(self) -> None:
        super().follow()
        self.start = self.wrapper.started or self.end
        self.end = self.wrapper.ended or self.end
        if self.stop in ("time", "memory"):  # let the tester write out what it has had
            self.scan.kill_solver()
            self.linger(self.tree.exited, 1)
        elif not self.stop and self.wrapper.started:
            self.linger(lambda: self.wrapper.ended is not None or self.solver_gone)

    def over(self) -> bool:
        if not self.tree.exited():
            return False
        return self.wrapper.ended is not None or self.solver_gone or not self.accepted

    def look(self, now: float) -> Stop:
        wrapper = self.wrapper
        if wrapper.ended or not wrapper.started:
            self.solver_gone = self.tree.exited()  # and it never started one
            late = now - (wrapper.ended or self.start) > self.limits.seconds + TESTER_ALLOWANCE
            return "tester" if late else ""
        self.start = wrapper.started
        self.scan.update()
        self.not_the_solver |= {process.pid for process in self.scan.tester}
        self.tester_cpu = max(self.tester_cpu, self.scan.tester_cpu())
        if self.tree.exited() and not self.scan.solver_alive():  # the tester killed its group
            self.scan.update(now=True)
            self.solver_gone = not self.scan.solver_alive()
        return super().look(now)

    def allowance(self) -> float:
        return min(self.tester_cpu, self.limits.seconds)

    def result(self) -> ProcessResult:
        self.not_the_solver.add(self.wrapper.stand_in)
        result = self._solver_result(self.wrapper.code, self.tester_cpu)
        return result._replace(tester=self._said(), answered=self._accepts(self._said()))

    def _said(self) -> Said:
        return Said(self.tree.code or 0, bytes(self.pipes.output), bytes(self.pipes.stderr))
