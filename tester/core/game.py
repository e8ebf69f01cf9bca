"""One game: what a problem is asked to play, and what came of it."""

import math
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from ahc022.tester.core.case import Case

Status = Literal["AC", "WA", "TLE", "MLE", "RE"]
Trace = Mapping[str, Sequence[float | None]]
"""For each name in a game's `[TRACE]` lines, its value at each point, or None."""
NO_TRACE: Trace = {}


class Limits(NamedTuple):
    """A game's limits in seconds and bytes. The solver's clock is `time_scale` times slower."""

    seconds: float = math.inf
    memory: float = math.inf
    time_scale: float = 1

    def in_real_time(self) -> "Limits":
        """The limits by the real clock. A scale under 0.5 gets a little extra, for start-up."""
        scale = self.time_scale
        return Limits(self.seconds * (scale + 0.1 * max(0, 1 - 2 * scale)), self.memory)


class Program(NamedTuple):
    """A process to start. If `env` is None, it gets our own environment."""

    words: Sequence[str]
    cwd: str | None = None
    env: Mapping[str, str] | None = None


class Game(NamedTuple):
    """A case, and where and under which limits it is played.

    scratch: a folder for temporary files, which no other game uses at the same time.
    judge: gives the problem's `judge_command`, ready to run in the copy of the project. Call it
        just before that command starts, so that it finds what the solver has written.
    debug: the file in which to save what the solver reads. Its stderr is then shown, not kept.
    clock: words to put before the solver's, which scale its clock. `limits` are in real time.
    """

    case: Case
    limits: Limits
    scratch: Path
    judge: Callable[[], Program]
    debug: Path | None = None
    clock: Sequence[str] = ()

    def clocked(self, program: Program) -> Program:
        return program._replace(words=[*self.clock, *program.words]) if self.clock else program


class Outcome(NamedTuple):
    """The result of a game. A failed one has score 0 and no metrics, also when minimising.

    data: the solver's `[DATA] x = y` lines. key: the key of the input.
    crowded: it ran out of time while other load kept it off the CPU.
    cpu: the seconds for which it was on a core. load: the share of its time that that is, and
        how fast the core was just then; empty for a game that was too short to tell.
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
    cpu: float = 0
    load: tuple[float, ...] = ()
    trace: Trace = NO_TRACE

    def without_logs(self) -> "Outcome":
        """A copy that is small enough to keep in memory for every game of a batch."""
        return self._replace(output=b"", stderr=b"", trace=NO_TRACE)

    @property
    def legal_score(self) -> float:
        """The score, or NaN if the game failed."""
        return self.score if self.status == "AC" else math.nan
