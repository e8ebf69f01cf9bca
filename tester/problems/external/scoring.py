"""Reading the score out of what a contest's tester or scorer prints."""

import re
from typing import NamedTuple

from ahc022.tester.core.numbers import number_or_text
from ahc022.tester.core.outcome import Outcome
from ahc022.tester.process.verdict import last_words


class Scoring(NamedTuple):
    """`tool` is "tester" or "scorer". The rest are the settings of the same names."""

    tool: str
    score_pattern: str
    lowest_score: float | None
    maximize: bool


def scored_by_tool(outcome: Outcome, scoring: Scoring, code: int, said: bytes) -> Outcome:
    """The outcome with the score that the contest's tester or scorer gave, or else as WA."""
    score, hint = _score(scoring.score_pattern, said), ""
    if code:
        gave = f"exit code {code}"
    elif score is None:
        gave = "no score"
    elif _legal(score, scoring.lowest_score, said):
        return outcome._replace(score=score)
    else:
        gave = f"score {score:g}"
        hint = " (if that is a legal score, set lowest_score)" * (scoring.lowest_score is None)
    message = f"the {scoring.tool} gave {gave}{last_words(said, 2)}{hint}"
    return outcome._replace(status="WA", message=message)


def _legal(score: float, lowest: float | None, said: bytes) -> bool:
    """Official tools answer illegal output with a reason and a score of 0."""
    if lowest is not None:
        return score >= lowest
    return score > 0 or (score == 0 and len(said.strip().splitlines()) == 1)


def _score(pattern: str, said: bytes) -> float | None:
    """From the last match."""
    matches = list(re.finditer(pattern, said.decode(errors="replace"), re.MULTILINE))
    groups = [group for group in matches[-1].groups() if group] if matches else []
    value = number_or_text(groups[0].replace(",", "")) if groups else ""
    return None if isinstance(value, str) else value
