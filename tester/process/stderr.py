"""Reading a solver's stderr: why it crashed, and its `[DATA] x = y` lines."""

import re

from ahc022.tester.core.numbers import number_or_text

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
DATA_LINE = re.compile(rb"\[DATA\][ \t]*([^\s=]{1,40})[ \t]*=[ \t]*([^\r\n]{0,200})")
MAX_DATA_NAMES = 100


def crash_reason(stderr: bytes) -> str:
    """To put after a message. Where no known runtime has spoken, it is the last line."""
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
    """The end of a log, to put after a message."""
    said = [line.strip()[:200] for line in _text(log[-4096:]).splitlines()]
    said = [line for line in said if line and not line.startswith(("[DATA]", "note: "))]
    return ": " + " / ".join(said[-count:]) if said else ""


def _text(log: bytes) -> str:
    """Without colours."""
    return re.sub(r"\x1b\[[0-9;]*m", "", log.decode(errors="replace"))


def data_values(stderr: bytes) -> dict[str, float | str]:
    """The last value of each name."""
    last = dict(DATA_LINE.findall(stderr))
    return {
        name.decode(errors="replace"): number_or_text(value.decode(errors="replace").strip())
        for name, value in list(last.items())[:MAX_DATA_NAMES]
    }
