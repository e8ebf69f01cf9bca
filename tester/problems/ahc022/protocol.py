"""The solver's output as text: read line by line for the judge, and replayed from a saved file.

The official tester is in Rust, and this follows its way with text. A line must be UTF-8, any
Unicode space separates, and a number that cannot be negative takes no minus sign, even as `-0`.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from ahc022.tester.core.text import quoted
from ahc022.tester.problems.ahc022.inputs import Input, format_layout
from ahc022.tester.problems.ahc022.referee import IllegalOutput, Referee

REPLIES = [b"%d\n" % value for value in range(1001)]
REFUSAL = b"-1\n"
MAX_LINE = 2**20
WIDE_SPACE = re.compile("[\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]")


class Comment(NamedTuple):
    """A `#` line, printed after `readings` readings. The text keeps its `#`."""

    readings: int
    text: str


class LineJudge:
    """Feeds a solver's output to a referee, and gives the judge's replies.

    `fault` names the first illegal line, or an output that ends early. Nothing after a fault or
    after the last answer is read. `echo` gets a copy of what is read, less its blank lines, and
    lines are then numbered as in that copy.
    """

    def __init__(
        self,
        case: Input,
        keep_comments: bool = False,
        echo: Callable[[bytes], object] | None = None,
    ) -> None:
        self.referee = Referee(case)
        self.opening = format_layout(case.layout).encode()
        self.comments: list[Comment] = []
        self.fault = ""
        self.over = False
        self.lines = 0
        self._keep_comments, self._echo = keep_comments, echo
        self._partial = b""
        self._take: Callable[[bytes], bytes] = self._take_row

    def feed(self, chunk: bytes) -> bytes:
        """Take any piece of the output. Returns what the judge says to it."""
        *lines, self._partial = (self._partial + chunk).split(b"\n")
        replies = b""
        for line in lines:
            if self.over:
                return replies
            replies += self._judge(line, b"\n")
        if len(self._partial) > MAX_LINE and not self.over:
            replies += self._judge(self._partial, b"")
        return replies

    def close(self) -> None:
        """Judge the end of the output, which may lack its last newline.

        Half a measurement is no reading: the solver could not have had its reply.
        """
        last, self._partial = self._partial, b""
        if self.over:
            return
        if last.strip() and not last.startswith(b"#") and self._take == self._take_reading:
            self._count(last)
            self._refuse("the output ends in the middle of this line", last)
        elif last:
            self._judge(last, b"")
        if not self.over:
            self.fault, self.over = f"the output ends before {self.awaited}", True

    @property
    def awaited(self) -> str:
        """What the judge expects next."""
        referee, layout = self.referee, self.referee.case.layout
        if self._take == self._take_row:
            return f"row {len(referee.field) + 1} of the field's {layout.L}"
        if self._take == self._take_reading:
            return f"measurement {referee.count + 1} or `-1 -1 -1`"
        return f"answer {len(referee.answers) + 1} of {layout.N}"

    def solver_input(self) -> bytes:
        """All that the judge has said to the solver."""
        replies = b"".join(REPLIES[reading.value] for reading in self.referee.readings)
        return self.opening + replies + (REFUSAL if self.fault else b"")

    def _judge(self, line: bytes, end: bytes) -> bytes:
        try:
            plain = line if line.isascii() else WIDE_SPACE.sub(" ", line.decode()).encode()
        except UnicodeDecodeError:
            plain = None
        if len(line) > MAX_LINE:
            line = line[: MAX_LINE + 1]
            self._count(line)
            return self._refuse(f"the line does not end within {MAX_LINE >> 20} MiB", line)
        if plain is not None and not plain.strip():
            self.lines += not self._echo
            return b""
        self._count(line + end)
        if plain is None:
            return self._refuse("the line is not UTF-8", line)
        if line.startswith(b"#"):
            if self._keep_comments:
                self.comments.append(Comment(self.referee.count, line.decode().rstrip()))
            return b""
        try:
            return self._take(plain)
        except IllegalOutput as error:
            return self._refuse(str(error), line)

    def _count(self, line: bytes) -> None:
        self.lines += 1
        if self._echo:
            self._echo(line)

    def _refuse(self, reason: str, line: bytes) -> bytes:
        self.fault, self.over = f"line {self.lines}: {reason}: {quoted(line)}", True
        return REFUSAL

    def _take_row(self, line: bytes) -> bytes:
        self.referee.place_row(_unsigned(line, "a row of temperatures"))
        if len(self.referee.field) == self.referee.case.layout.L:
            self._take = self._take_reading
        return b""

    def _take_reading(self, line: bytes) -> bytes:
        move = _integers(line.split()[:3], "a measurement `i y x`")  # later words are ignored
        if len(move) != 3:
            raise IllegalOutput("expected a measurement `i y x`")
        if move == [-1, -1, -1]:
            self._take = self._take_answer
            return b""
        return REPLIES[self.referee.read(*move)]

    def _take_answer(self, line: bytes) -> bytes:
        index, *rest = _unsigned(line, "an answer")
        if rest:
            raise IllegalOutput("expected one answer on each line")
        self.referee.answer_next(index)
        self.over = self.referee.finished
        return b""


def replay(case: Input, output: bytes) -> LineJudge:
    """Judge a saved output, up to its first fault."""
    dialogue = LineJudge(case, keep_comments=True)
    dialogue.feed(output)
    dialogue.close()
    return dialogue


def transcript(referee: Referee) -> bytes:
    """The output that would play the game that a referee has seen."""
    lines = [" ".join(map(str, row)) for row in referee.field]
    lines += [f"{wormhole} {y} {x}" for wormhole, y, x, _ in referee.readings]
    lines += ["-1 -1 -1", *map(str, referee.answers)] if referee.answers else []
    return "".join(f"{line}\n" for line in lines).encode()


def _integers(words: list[bytes], expected: str) -> list[int]:
    try:
        if b"_" not in b"".join(words):  # Python alone reads 1_000 as a number
            return list(map(int, words))
    except ValueError:
        pass
    raise IllegalOutput(f"expected {expected}, in integers")


def _unsigned(line: bytes, expected: str) -> list[int]:
    numbers = _integers(line.split(), expected)
    if b"-" in line and min(numbers) >= 0:
        raise IllegalOutput(f"expected {expected}, and `-0` is not allowed")
    return numbers
