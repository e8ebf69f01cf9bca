"""One game, as a problem is asked to play it."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ahc022.tester.core.case import Case


class Limits(NamedTuple):
    """Seconds and bytes."""

    seconds: float = math.inf
    memory: float = math.inf


class Program(NamedTuple):
    """A process to start. With no `env`, it gets ours."""

    words: Sequence[str]
    cwd: str | None = None
    env: Mapping[str, str] | None = None


class Game(NamedTuple):
    """A case, and where and under which limits it is played.

    scratch: a folder for temporary files, which no other game uses at the same time.
    judge: the problem's `judge_command`, ready to run in a copy of the project. What it writes
        there is thrown away.
    debug: the file in which to save what the solver reads. Its stderr is then shown, not kept.
    """

    case: Case
    limits: Limits
    scratch: Path
    judge: Program
    debug: Path | None = None
