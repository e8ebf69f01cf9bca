"""One game with a judge on stdin and stdout."""

import contextlib
import sys
import time
from collections.abc import Iterator, Sequence
from typing import BinaryIO

from ahc022.solver import machine
from ahc022.solver.clock import Clock
from ahc022.solver.errors import UserError
from ahc022.solver.game import play
from ahc022.solver.rules import LIMITS, MAX_TEMPERATURE, Grid, Layout
from ahc022.solver.table import Table

LONGEST_LINE = 2**20


class PipeJudge:
    def __init__(self, source: BinaryIO, sink: BinaryIO) -> None:
        self.sink, self.line = sink, 0
        self.words = self._words(source)

    def layout(self) -> Layout:
        L, N, S = (self._integer(name, *limits) for name, limits in LIMITS.items())
        exits: list[tuple[int, int]] = []
        for _ in range(N):
            cell = self._integer("an exit's y", 0, L - 1), self._integer("an exit's x", 0, L - 1)
            if cell in exits:
                raise UserError(f"input line {self.line}: exit {cell} is given twice")
            exits.append(cell)
        return Layout(L, N, S, tuple(exits))

    def place(self, field: Grid) -> None:
        self._send("".join(" ".join(map(str, row)) + "\n" for row in field))

    def read(self, wormhole: int, y: int, x: int) -> int:
        self._send(f"{wormhole} {y} {x}\n")
        value = self._integer("a reading", -1, MAX_TEMPERATURE)
        if value < 0:
            raise UserError("the judge replied -1")
        return value

    def answer(self, exits: Sequence[int]) -> None:
        self._send("-1 -1 -1\n" + "".join(f"{j}\n" for j in exits))

    def _send(self, text: str) -> None:
        self.sink.write(text.encode())
        self.sink.flush()

    def _words(self, source: BinaryIO) -> Iterator[str]:
        while line := source.readline(LONGEST_LINE):
            self.line += 1
            if len(line) == LONGEST_LINE:
                raise UserError(f"input line {self.line} is longer than {LONGEST_LINE} bytes")
            yield from line.decode("utf-8-sig", "replace").split()

    def _integer(self, name: str, low: int, high: int) -> int:
        word = next(self.words, None)
        if word is None:
            raise UserError(f"the input ended where {name} was expected")
        if not (word.removeprefix("-").isdecimal() and len(word) < 9 and low <= int(word) <= high):
            raise UserError(
                f"input line {self.line}: {name} must be an integer from {low} to {high}, "
                f"got {word[:20]!r}"
            )
        return int(word)


def solve(table: Table, *, free_compile: bool) -> None:
    """Play a game. Start-up counts against the clock, unless it is to be free to compile."""
    judge = PipeJudge(sys.stdin.buffer, sys.stdout.buffer)
    layout = judge.layout()
    start_up = time.process_time()
    machine.load()
    clock = Clock(time.monotonic() - (start_up if free_compile else time.process_time()))
    with contextlib.redirect_stdout(sys.stderr):  # a stray print must not reach the judge
        play(layout, judge, table, clock)
    if clock.expired:
        print("[DATA] clock_bit = 1", file=sys.stderr)
