"""What came of one game."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

Status = Literal["AC", "WA", "TLE", "MLE", "RE"]


class Outcome(NamedTuple):
    """A failed game has score 0 and no metrics, whichever way the problem is optimised.

    data: the solver's `[DATA] x = y` lines. key: the key of the input.
    crowded: it ran out of time, but might not on an idle machine.
    memory: the peak, in bytes; 0 where it was not measured.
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
    memory: int = 0
