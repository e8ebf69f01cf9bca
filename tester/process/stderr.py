"""Reading a solver's stderr: why it crashed."""

import re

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
    said = said[1:] if len(log) > 4096 and said[1:] else said  # the first has lost its start
    said = [line for line in said if line and not NO_REASON.match(line)]
    return ": " + " / ".join(said[-count:]) if said else ""


def _text(log: bytes) -> str:
    """Without colours."""
    return re.sub(r"\x1b\[[0-9;]*m", "", log.decode(errors="replace"))
