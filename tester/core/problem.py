"""A problem: all that the tester knows about a contest.

To add one, subclass `Problem` and write `play`. Everything else is optional.
"""

import math
import re
import zlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple, Protocol, get_args

import numpy as np
from numpy.typing import NDArray

from ahc022.solver.errors import UserError
from ahc022.tester.core.case import Case, content_key
from ahc022.tester.core.conditions import Column, evaluate
from ahc022.tester.core.game import Game, Limits, Outcome, Program
from ahc022.tester.core.generator import Generator
from ahc022.tester.core.picture import Painter

if TYPE_CHECKING:
    from ahc022.tester.core.solver import Solver

Columns = Callable[[str], Column]
"""Gives a feature or a metric of some cases, by its name."""
Measure = Literal["total", "relative", "rank", "log"]
MEASURES: tuple[Measure, ...] = get_args(Measure)
DEFAULT_MEASURE: Measure = "relative"


class Reference(NamedTuple):
    """A fixed score for each case. A relative score divides by it, not by the best stored."""

    words: str
    scores: Callable[[Columns], NDArray[np.float64]]


class Bands(NamedTuple):
    """The usual ranges of the feature that matters most.

    A chart places a value at `value ** power`, and marks the `ticks`.
    """

    feature: str
    spans: Sequence[tuple[float, float]]
    power: float = 1
    ticks: Sequence[float] = ()

    def of(self, values: Any) -> NDArray[np.intp]:
        """The index of each value's band. A value between two bands goes to the nearer one."""
        ends = np.ravel(self.spans)[1:-1]
        return np.searchsorted(ends.reshape(-1, 2).mean(axis=1), np.asarray(values))


class Cost(NamedTuple):
    """A figure about each accepted game, whose mean is shown.

    name: its key in JSON. title: its heading in the cost table, if it is shown there.
    brief: the summary of a run shows it too.
    """

    name: str
    title: str
    values: Callable[[Columns], Column]
    form: Literal["amount", "fixed", "percent"] = "amount"
    decimals: int = 0
    brief: bool = False


class Costs(NamedTuple):
    """The figures that explain a game's score. The metrics in `parts` add up to its cost."""

    figures: Sequence[Cost]
    legend: str
    parts: Sequence[str] = ()


class FeatureError(UserError):
    """The command of a feature has failed. No stored run is to blame for that."""


class FeatureSource(Protocol):
    """A program that computes a feature from a case's whole input."""

    @property
    def is_stale(self) -> bool:
        """Whether its program has changed since it last gave values."""

    def values(
        self, keys: Sequence[int], case: Callable[[int], Case], text: Callable[[Case], bytes]
    ) -> list[float]:
        """The value for each key. `case` gives the case at a position, for new keys only."""


@dataclass(frozen=True)
class Problem:
    """A contest's problem. Runs store its fields, and share a problem if `identity` agrees.

    input_features: the features that `read_features` gives. command_features: those that the
        user's commands print. formulas: more, made from both kinds.
    metrics: what the judge reports beside the score.
    measure: how the contest adds up its cases, if the user has said.
    """

    name: str
    input_features: tuple[str, ...] = ()
    metrics: tuple[str, ...] = ()
    maximize: bool = True
    formulas: Mapping[str, str] = field(default_factory=dict)
    measure: Measure | None = None
    command_features: tuple[str, ...] = field(default=(), kw_only=True)
    feature_sources: Mapping[str, FeatureSource] = field(
        default_factory=dict, compare=False, kw_only=True
    )
    """The features' commands. They come from today's settings, and never from a stored run."""
    named_limits: Limits = field(default=Limits(), compare=False, kw_only=True)
    """The limits in today's settings. One that they do not name is as in `Limits()`."""

    kind: ClassVar[str] = "custom"
    """The package under `problems` whose class plays a stored run of it."""
    limits: ClassVar[Limits] = Limits(2, 1024 * 2**20)
    limits_are_a_guess: ClassVar[bool] = False
    titles: ClassVar[Mapping[str, str]] = {}
    """Table headings for the columns whose names in JSON and CSV would be unclear."""
    clean_words: ClassVar[str] = "an accepted output"
    reference: ClassVar[Reference | None] = None
    bands: ClassVar[Bands | None] = None
    costs: ClassVar[Costs | None] = None

    def play(self, game: Game, program: Program) -> Outcome:
        """Play a solver's program on the game's case. `process.playing` does most of that."""
        raise UserError(f"to play {self.name}, use the settings file that names it")

    def read_features(self, text: bytes, source: str) -> dict[str, float]:
        """The input's features: by default, the numbers at its top. An error names `source`."""
        words, features = re.finditer(rb"\S+", text), {}
        for name in self.input_features:
            word = next(words, None)
            try:
                features[name] = float(word[0] if word else "")
            except ValueError:
                features[name] = math.nan
            if not math.isfinite(features[name]):
                line = text.count(b"\n", 0, word.start() if word else len(text.rstrip())) + 1
                raise UserError(f"{source}, line {line}: expected a number for {name}")
        return features

    def input_of(self, case: Case) -> bytes:
        return case.unpacked()

    def key_of(self, text: bytes) -> int:
        return content_key(text)

    def key_of_case(self, case: Case) -> int:
        return case.key or self.key_of(self.input_of(case))

    def clean(self, columns: Columns) -> NDArray[np.bool_]:
        """Which games have nothing wrong with them, as `clean_words` describes."""
        return columns("status") == "AC"

    @property
    def generator(self) -> Generator | None:
        return None

    @property
    def judge_command(self) -> tuple[str, ...]:
        """The contest's own tool, if `play` needs one. A batch gives it back as `Game.judge`."""
        return ()

    def with_judge(self, words: tuple[str, ...]) -> "Problem":
        """The same problem, whose `judge_command` names the program that Cargo has built."""
        return self

    @property
    def scores_output_alone(self) -> bool:
        """Whether a game's score follows from its output, so that the solver need not play."""
        return False

    @property
    def reads_solver_files(self) -> bool:
        """Whether the judge reads a file that the solver has written, and not its output."""
        return False

    @property
    def judge_name(self) -> str:
        """What messages call the thing that gives the scores."""
        return "judge"

    def own_solver(self, warm: bool) -> "Solver | None":
        """The built-in solver. A warm one plays inside the workers."""
        return None

    def prepare(self, program: Program) -> None:
        """Do slow work, such as compiling, before a batch, so that the first game is not late."""

    @property
    def painter(self) -> Painter | None:
        """The object that draws its games, if there is one."""
        return None

    @property
    def has_pictures(self) -> bool:
        return self.painter is not None

    @property
    def identity(self) -> tuple[str, str, bool]:
        return self.kind, self.name, self.maximize

    @property
    def features(self) -> tuple[str, ...]:
        return (*self.input_features, *self.command_features, *self.formulas)

    @property
    def features_from_commands(self) -> list[str]:
        """The `command_features`, and the formulas that rest on them."""
        others = self.with_formulas(dict.fromkeys(self.input_features, 1))
        return [name for name in self.features if name not in others]

    @property
    def columns(self) -> list[str]:
        """What is known about each game, in the order in which it is shown."""
        return ["seed", *self.features, "status", "score", *self.metrics, "seconds", "memory"]

    def with_formulas(self, features: Mapping[str, Any]) -> dict[str, Any]:
        """Features, as numbers or arrays, and the values of the formulas that need no others."""
        known = dict(features)
        for name, formula in self.formulas.items():
            with suppress(KeyError):
                value = evaluate(formula, known.__getitem__)
                known[name] = value if value.ndim else float(value)
        return known

    def with_command_features(self, cases: Sequence[Case]) -> list[Case]:
        """The cases with the features that commands print. All are computed together, for speed."""
        if not self.feature_sources:
            return list(cases)
        keys = list(map(self.key_of_case, cases))
        columns = {
            name: source.values(keys, cases.__getitem__, self.input_of)
            for name, source in self.feature_sources.items()
        }
        added = (
            dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)
        )
        return [
            case._replace(features=self.with_formulas({**case.features, **more}))
            for case, more in zip(cases, added, strict=True)
        ]

    def case_of(self, text: bytes, seed: int, source: str = "") -> Case:
        """The case with this input, which came from the file `source` if from any."""
        source = source or f"{seed:04}.txt"
        features = self.with_formulas(self.read_features(text, source))
        return Case(
            seed, features, (), Path(source).name, self.key_of(text), zlib.compress(text, 1)
        )


def checked_measure(name: Measure | None) -> Measure | None:
    if name is not None and name not in MEASURES:
        raise UserError(f"measure must be one of {', '.join(MEASURES)}, got {name!r}")
    return name
