"""Reading a solver's stderr: its `[DATA] x = y` and `[TRACE] x=1 y=2` lines, and why it crashed.

Those lines are read as they come, because only the two ends of a long stderr are kept.
"""

import re

from ahc022.tester.core.game import Trace
from ahc022.tester.core.numbers import exact_number_or_text

DATA_LINE = re.compile(rb"\[(?i:DATA)\][ \t]*([^\s=]{1,40})[ \t]*=[ \t]*([^\r\n]{0,200})")
TRACE_LINE = re.compile(rb"\[(?i:TRACE)\][ \t]*([^\s=]{1,40}[ \t]*=[^\r\n]*)")
VALUE = re.compile(rb"=[ \t]*[^\s,;]*")
PAIR = re.compile(r"(?<![^\s,;])([^\s=,;]{1,40})\s*=\s*([^\s,;]*)")
MAX_DATA_NAMES, MAX_TRACE_NAMES, MAX_POINTS = 100, 30, 500
SPARE_POINTS = 8 * MAX_POINTS  # from so many, any number of points can be picked about evenly
LONGEST_LINE = 2**16

Point = tuple[int, bytes]
"""A line's number among the `[TRACE]` lines, and its text."""

SEARCHED_BYTES, SEARCHED_LINES = 2**20, 2000  # at the end
LONGEST = 300
# The first pattern that matches anywhere wins. Its groups are the reason.
REASONS = (
    r"^SUMMARY: (?!Undefined)(\w+Sanitizer: .*)",
    r"(panicked at .*:\d+:\d+:)\n(.*)(?:\n( +left: .*)\n( +right: .*))?",  # Rust
    r"(panicked at .*)",  # before Rust 1.73
    r"(has overflowed its stack|memory allocation of \d+ bytes failed)",
    r"(?:^|(?<=: ))([^\s:]+:\d+: )(?:.*: )?(Assertion [`'].*failed\.)",  # glibc and libstdc++
    r"^(Assertion failed: .*)",  # macOS
    r"(terminate called .*)(?:\n( +what\(\): .*))?",
    r"^libc\+\+abi: (.*)",
    r"^In function:\n(?:.*\n){1,20}?(Error: .*)\n(.*)",  # _GLIBCXX_DEBUG
    r"^(panic: .*|fatal error: .*)(?:\n.*){0,20}?\n\t(?:\S*/)?(?<!runtime/)(\w+\.go:\d+)",
    r"^(panic: .*|fatal error: .*)",  # Go
    r"^(?:Exception in thread \S+|Unhandled exception\.) (.*)",  # Java and C#
    r"^(\S+:\d+:\d+: runtime error: .*)",  # the undefined behaviour sanitizer
    r"^(\w+Error: .*)\n +at ",  # JavaScript
)
PYTHON_FRAME = r'^  File "(?:.*/)?(.*)", line (\d+).*\n(?: .*\n)*(\S.*)'
NO_REASON = re.compile(r"(?i:\[DATA\]|\[TRACE\])|note: ")


class Thinned:
    """A sample of a stream: every `step`-th point and the last. The step doubles as needed."""

    def __init__(self) -> None:
        self.count, self._step, self._kept = 0, 1, list[Point]()

    def add(self, points: list[Point]) -> None:
        self._kept += points[-self.count % self._step :: self._step]
        self.count, self._last = self.count + len(points), points[-1]
        while len(self._kept) > SPARE_POINTS:
            self._kept, self._step = self._kept[::2], 2 * self._step

    def evenly(self, most: int) -> list[Point]:
        kept = self._kept if self._kept[-1] == self._last else [*self._kept, self._last]
        if len(kept) <= most:
            return kept
        return [kept[round(k * (len(kept) - 1) / (most - 1))] for k in range(most)]


class Reports:
    """Collects `[DATA]` and `[TRACE]` lines. Each kind of trace line has its own sample."""

    def __init__(self) -> None:
        self._unended, self._points = b"", 0
        self._data: dict[bytes, bytes] = {}
        self._kinds: dict[bytes, Thinned] = {}

    def feed(self, chunk: bytes) -> None:
        """Take any piece of stderr."""
        text = self._unended + chunk
        end = max(text.rfind(b"\n"), text.rfind(b"\r")) + 1
        end = len(text) if len(text) - end > LONGEST_LINE else end
        self._unended = text[end:]
        for name, value in dict(DATA_LINE.findall(text, 0, end)).items():
            if name in self._data or len(self._data) < MAX_DATA_NAMES:
                self._data[name] = value
        if lines := TRACE_LINE.findall(text, 0, end):
            self._add_points(lines)

    def data(self) -> dict[str, float | str]:
        """The last value of each `[DATA]` name. Call it after stderr has ended."""
        self.feed(b"\n")
        return {_text(k): exact_number_or_text(_text(v).strip()) for k, v in self._data.items()}

    def trace(self) -> Trace:
        """The sampled `[TRACE]` points. Call it after stderr has ended."""
        self.feed(b"\n")
        points: list[Point] = []
        for k, kind in enumerate(sorted(self._kinds.values(), key=lambda kind: kind.count)):
            points += kind.evenly((MAX_POINTS - len(points)) // (len(self._kinds) - k))
        rows = [_numbers(line) for _, line in sorted(points)]
        names = [*dict.fromkeys(name for row in rows for name in row)][:MAX_TRACE_NAMES]
        return {name: [row.get(name) for row in rows] for name in names}

    def _add_points(self, lines: list[bytes]) -> None:
        kinds = VALUE.sub(b"", b"\n".join(lines)).split(b"\n")
        for kind in dict.fromkeys(kinds):
            if kind in self._kinds or len(self._kinds) < MAX_TRACE_NAMES:
                points = zip(enumerate(lines, self._points), kinds, strict=True)
                own = [point for point, its in points if its == kind]
                self._kinds.setdefault(kind, Thinned()).add(own)
        self._points += len(lines)


def data_values(stderr: bytes) -> dict[str, float | str]:
    (reports := Reports()).feed(stderr)
    return reports.data()


def _numbers(line: bytes) -> dict[str, float]:
    values = {name: exact_number_or_text(text) for name, text in PAIR.findall(_text(line))}
    return {name: value for name, value in values.items() if not isinstance(value, str)}


def crash_reason(stderr: bytes) -> str:
    """The reason for a crash, to add to a message. If none is known, it is the last line."""
    lines = _text(stderr[-SEARCHED_BYTES:]).splitlines()[-SEARCHED_LINES:]
    text = "\n".join(line[:1000] for line in lines)
    if frames := re.findall(PYTHON_FRAME, text[-20_000:], re.MULTILINE):
        file, line, error = frames[-1]
        return f": {error[:LONGEST]} ({file}, line {line})"
    for pattern in REASONS:
        if found := re.search(pattern, text, re.MULTILINE):
            return ": " + " ".join(" ".join(filter(None, found.groups())).split())[:LONGEST]
    return last_lines(stderr)


def last_lines(log: bytes, count: int = 1) -> str:
    """The last lines of a log, to add to a message."""
    said = [line.strip()[:200] for line in _text(log[-4096:]).splitlines()]
    said = said[1:] if len(log) > 4096 and said[1:] else said  # the first has lost its start
    said = [line for line in said if line and not NO_REASON.match(line)]
    return ": " + " / ".join(said[-count:]) if said else ""


def _text(log: bytes) -> str:
    """The bytes as text, without colour codes."""
    return re.sub(r"\x1b\[[0-9;]*m", "", log.decode(errors="replace"))
