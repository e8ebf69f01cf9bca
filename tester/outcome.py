"""What came of one case."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from ahc022.tester.problem import AHC022
from ahc022.tester.referee import Result

Status = Literal["AC", "WA", "TLE", "MLE", "RE"]


class Outcome(NamedTuple):
    """A failed case has score 0 and no metrics, whichever way the problem is optimised.

    data: the solver's `[DATA] x = y` lines. key: the `content_key` of the input.
    crowded: it ran out of time, but might not on an idle machine.
    """

    status: Status
    score: float = 0
    seconds: float = 0
    message: str = ""
    metrics: Mapping[str, float] = {}
    data: Mapping[str, float | str] = {}
    output: bytes = b""
    stderr: bytes = b""
    key: int = 0
    crowded: bool = False


def scored(outcome: Outcome, result: Result) -> Outcome:
    """The outcome with an AHC022 game's score and costs."""
    score, *metrics = result
    return outcome._replace(score=score, metrics=dict(zip(AHC022.metrics, metrics, strict=True)))
