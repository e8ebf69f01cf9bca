"""Reading the score out of what a contest's tester or scorer prints.

Official tools answer illegal output with a complaint and a score of 0. A complaint may quote the
solver, whose words must not be taken for the score.
"""

import re
from typing import NamedTuple

from ahc022.tester.core.game import Outcome
from ahc022.tester.core.numbers import number_or_text
from ahc022.tester.process.stderr import crash_reason, last_lines

SEARCHED = 2**18  # bytes at each end of what the tool prints
FAULT_WORDS = re.compile(
    r"(?i)\b(error|illegal|invalid|unknown|unexpected(ly)?|bad|failed|panicked|cannot|must|WA"
    r"|wrong|out of|too (many|few|long|short|large))\b|不正|エラー"
)
COUNTED_FAULTS = {"error", "failed", "wrong"}
FIGURES = re.compile(r"(\s*[\w .-]{1,40}=\s*[-+]?\d[\d.,e+-]*+\s*)++")  # `N = 5, eps = 0.2`
CARGO = re.compile(r"\s+(Blocking|Compiling|Finished|Running) ")


class Scoring(NamedTuple):
    """How a score is read. `tool` is "tester", "scorer" or "solver"; the rest are settings."""

    tool: str
    score_pattern: str
    lowest_score: float | None
    maximize: bool


class ToolLine(NamedTuple):
    """A line that the tool printed, with its last score (`match`) and the text around that."""

    text: str
    match: re.Match[str] | None = None
    before: str = ""
    after: str = ""

    @property
    def is_figure(self) -> bool:
        return bool(FIGURES.fullmatch(self.text))

    @property
    def names_fault(self) -> bool:
        """Whether it reports a fault: `Invalid move x = 5` does, and `Total error = 5` does not."""
        text = f"{self.before} {self.after}" if self.match else self.text
        found = {word[0].lower() for word in FAULT_WORDS.finditer(text)}
        return bool(found - COUNTED_FAULTS if self.is_figure else found)

    @property
    def complains(self) -> bool:
        """Whether it makes a score of 0 illegal. Any words do, except figures and labels."""
        if self.match:
            quotes = bool(self.before) and _value(self) != 0
            return self.names_fault or quotes or len(re.findall(r"[^\W\d]{2,}", self.after)) > 2
        return self.names_fault or not self.is_figure


def scored_by_tool(outcome: Outcome, scoring: Scoring, code: int, said: bytes) -> Outcome:
    """The outcome with the score that the tool gave, or else as WA.

    `said` may be the outcome's own output, where a tester prints its score after its copy of that.
    """
    if code:
        reason = crash_reason(said) if b"panicked" in said else last_lines(said, 2)
        return _illegal(outcome, f"the {scoring.tool} gave exit code {code}{reason}")
    lines = _lines(said, scoring.score_pattern)
    if scoring.tool == "solver":  # the rest is its log
        lines = [line for line in lines if line.match][-1:]
    elif said is outcome.output:
        lines = _after_the_copy(lines)
    score = _score(lines, b"" if said is outcome.output else outcome.output, scoring.tool)
    if score is None:
        return _illegal(outcome, f"the {scoring.tool} gave no score{last_lines(said, 2)}")
    hint = ""
    if score != 0 or not any(line.complains for line in lines):
        if _is_legal(score, scoring):
            return outcome._replace(score=score)
        if scoring.lowest_score is None:
            hint = " (if that is legal, set lowest_score)"
    shown = last_lines(said, 1 + max(sum(bool(line.match) for line in lines[-2:]), 1))
    return _illegal(outcome, f"the {scoring.tool} gave score {score:g}{shown}{hint}")


def _illegal(outcome: Outcome, message: str) -> Outcome:
    return outcome._replace(status="WA", message=message)


def _is_legal(score: float, scoring: Scoring) -> bool:
    if scoring.lowest_score is not None:
        return score >= scoring.lowest_score
    return score >= 0 if scoring.maximize else score > 0  # where 0 would be the best of all


def _lines(said: bytes, pattern: str) -> list[ToolLine]:
    """Split what the tool printed into lines. A match of several lines counts as one."""
    if len(said) > 2 * SEARCHED:
        said = said[:SEARCHED] + b"\n" + said[-SEARCHED:]
    text, done = said.decode(errors="replace").replace("\r\n", "\n") + "\n", 0
    lines: list[ToolLine] = []
    for match in re.finditer(pattern, text, re.MULTILINE):
        first = match.end() - len(match[0].lstrip())
        start, end = text.rfind("\n", 0, first) + 1, text.find("\n", max(match.end() - 1, first))
        if start < done:  # the same line as the match before
            lines.pop()
        lines += map(ToolLine, text[done:start].splitlines())
        lines.append(
            ToolLine(text[start:end], match, text[start:first].strip(), text[match.end() : end])
        )
        done = max(end, first)
    lines += map(ToolLine, text[done:].splitlines())
    return [
        line for line in lines if line.match or (line.text.strip() and not CARGO.match(line.text))
    ]


def _after_the_copy(lines: list[ToolLine]) -> list[ToolLine]:
    """The tester's own last lines, after its copy of the output: a score, and any figures."""
    for position in reversed(range(len(lines))):
        if lines[position].match:
            complaint = [line for line in lines[:position][-1:] if line.names_fault]
            complaint = [line for line in complaint if not line.text.startswith("#")]
            return [] if lines[position].before.startswith("#") else complaint + lines[position:]
        if not lines[position].is_figure:
            break
    return []


def _score(lines: list[ToolLine], output: bytes, tool: str) -> float | None:
    """The last score that is the tool's own. A 0 beside a complaint overrides later scores."""
    scores = [line for line in lines if line.match]
    if tool != "solver" and (len(lines) > 1 or any(line.before for line in scores)):
        complains = any(line.names_fault for line in lines if not line.match)
        if complains and any(_value(line) == 0 and not line.before for line in scores):
            return 0
        scores = [line for line in scores if not _is_quoted(line, output)]
        scores = [line for line in scores if not line.before] or scores
        own = [line for line in scores if not _is_copied(line, output)]
        scores = own if own or complains else scores
    return _value(scores[-1]) if scores else None


def _is_quoted(line: ToolLine, output: bytes) -> bool:
    """Whether the score is quoted from the solver, as in `Parse error: Score = 999`."""
    if not (line.match and line.before) or _value(line) == 0:
        return False
    words = line.match[0].strip()
    return (line.names_fault and any(map(str.isalpha, words))) or _has_words(output, words)


def _is_copied(line: ToolLine, output: bytes) -> bool:
    return _value(line) != 0 and _has_words(output, line.text.strip())


def _has_words(output: bytes, words: str) -> bool:
    """Whether the output has these words outside its comments. A bare number never counts."""
    if not any(map(str.isalpha, words)) or words.encode() not in output:
        return False
    return any(words.encode() in row and not row.startswith(b"#") for row in output.splitlines())


def _value(line: ToolLine) -> float | None:
    """The number in the group named `score`, or else in the first group that matched."""
    groups = [line.match.groupdict().get("score"), *line.match.groups()] if line.match else []
    value = number_or_text(next(filter(None, groups), "").replace(",", ""))
    return None if isinstance(value, str) else value
