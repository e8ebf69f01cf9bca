"""Reading numbers out of what programs print: another contest's score, and `[DATA]` values."""

import math
import re

from ahc022.tester.outcome import Outcome
from ahc022.tester.problem import Problem
from ahc022.tester.process.verdict import last_words

DATA_LINE = re.compile(rb"\[DATA\][ \t]*([^\s=]{1,40})[ \t]*=[ \t]*([^\r\n]{0,200})")
MAX_DATA_NAMES = 100


def scored_by_tool(outcome: Outcome, problem: Problem, code: int, said: bytes) -> Outcome:
    """The outcome with the score that the contest's tester or scorer gave, or else as WA."""
    score, hint = _score(problem.score_pattern, said), ""
    if code:
        gave = f"exit code {code}"
    elif score is None:
        gave = "no score"
    elif _legal(score, problem.lowest_score, said):
        return outcome._replace(score=score)
    else:
        gave = f"score {score:g}"
        hint = " (if that is a legal score, set lowest_score)" * (problem.lowest_score is None)
    tool = "tester" if problem.tester else "scorer"
    message = f"the {tool} gave {gave}{last_words(said, 2)}{hint}"
    return outcome._replace(status="WA", message=message)


def data_values(stderr: bytes) -> dict[str, float | str]:
    """The last value of each name."""
    last = dict(DATA_LINE.findall(stderr))
    return {
        name.decode(errors="replace"): _number(value.decode(errors="replace").strip())
        for name, value in list(last.items())[:MAX_DATA_NAMES]
    }


def _legal(score: float, lowest: float | None, said: bytes) -> bool:
    """Official tools answer illegal output with a reason and a score of 0."""
    if lowest is not None:
        return score >= lowest
    return score > 0 or (score == 0 and len(said.strip().splitlines()) == 1)


def _score(pattern: str, said: bytes) -> float | None:
    """From the last match."""
    matches = list(re.finditer(pattern, said.decode(errors="replace"), re.MULTILINE))
    groups = [group for group in matches[-1].groups() if group] if matches else []
    value = _number(groups[0].replace(",", "")) if groups else ""
    return None if isinstance(value, str) else value


def _number(text: str) -> float | str:
    try:
        value = float(text)
    except ValueError:
        return text
    if not math.isfinite(value):
        return text
    return int(value) if value.is_integer() and abs(value) < 2**53 else value
