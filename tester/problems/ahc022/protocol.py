"""The solver's output as text: read line by line for the judge, and replayed from a saved file."""

from collections.abc import Callable
from typing import NamedTuple

from ahc022.tester.problems.ahc022.inputs import Input, format_layout
from ahc022.tester.problems.ahc022.referee import IllegalOutput, Referee

REPLIES = [b"%d\n" % value for value in range(1001)]
REFUSAL = b"-1\n"
MAX_LINE = 2**20


class Comment(NamedTuple):
    """A `#` line, printed after `readings` readings. The text keeps its `#`."""

    readings: int
    text: str


class Dialogue:
    """Feeds a solver's output to a referee, and gives the judge's replies.

    `fault` names the first illegal line, or an output that ends early. Nothing after a fault or
    after the last answer is read.
    """

    def __init__(self, case: Input, keep_comments: bool = False) -> None:
        self.referee = Referee(case)
        self.opening = format_layout(case.layout).encode()
        self.comments: list[Comment] = []
        self.fault = ""
        self.over = False
        self.lines = 0
        self._keep_comments = keep_comments
        self._partial = b""
        self._take: Callable[[bytes], bytes] = self._take_row

    def feed(self, chunk: bytes) -> bytes:
        """Take any piece of the output. Returns what the judge says to it."""
        *lines, self._partial = (self._partial + chunk).split(b"\n")
        replies = b""
        for line in lines:
            if self.over:
                break
            self.lines += 1
            if not line or line.isspace():
                continue
            if line.startswith(b"#"):
                if self._keep_comments:
                    text = line.decode(errors="replace").rstrip()
                    self.comments.append(Comment(self.referee.count, text))
                continue
            try:
                replies += self._take(line)
            except IllegalOutput as error:
                return replies + self._refuse(str(error), line)
        if len(self._partial) > MAX_LINE and not self.over:
            self.lines += 1
            return replies + self._refuse("the line does not end", self._partial)
        return replies

    def close(self) -> None:
        """The output has ended, perhaps without its last newline."""
        self.feed(b"\n")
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

    def _refuse(self, reason: str, line: bytes) -> bytes:
        line = line.rstrip()
        shown = repr(line[:60].decode(errors="replace")) + ("..." if len(line) > 60 else "")
        self.fault, self.over = f"line {self.lines}: {reason}: {shown}", True
        return REFUSAL

    def _take_row(self, line: bytes) -> bytes:
        self.referee.place_row(_integers(line.split(), "a row of temperatures"))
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
        index, *rest = _integers(line.split(), "an answer")
        if rest:
            raise IllegalOutput("expected one answer on each line")
        self.referee.answer_next(index)
        self.over = self.referee.finished
        return b""


def replay(case: Input, output: bytes) -> Dialogue:
    """Judge a saved output, up to its first fault."""
    dialogue = Dialogue(case, keep_comments=True)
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
