"""The judge's side of one game: it checks each move, gives the readings and keeps the score."""

from collections.abc import Sequence
from typing import NamedTuple

from ahc022.solver import rules
from ahc022.solver.rules import MAX_READINGS, MAX_TEMPERATURE, Grid
from ahc022.tester.core.game import Outcome
from ahc022.tester.problems.ahc022.inputs import Input

METRICS = ("wrong", "placement", "measurement", "count")


class IllegalOutput(Exception):
    """The solver broke a rule."""


class GameResult(NamedTuple):
    score: int
    wrong: int
    placement: int
    measurement: int
    readings: int


class Reading(NamedTuple):
    wormhole: int
    y: int
    x: int
    value: int


class Referee:
    """A `rules.Judge` in this process. What has been played so far stays in its attributes."""

    def __init__(self, case: Input) -> None:
        self.case = case
        self.field: list[list[int]] = []
        self.answers: list[int] = []
        self._readings: list[tuple[int, int, int, int]] = []
        self._side = case.layout.L
        self._exit_of = [case.layout.exits[index] for index in case.truth]

    def place(self, field: Grid) -> None:
        if len(field) != self._side:
            raise IllegalOutput(f"the field must have {self._side} rows, got {len(field)}")
        for row in field:
            self.place_row(row)

    def place_row(self, row: Sequence[int]) -> None:
        if len(row) != self._side:
            raise IllegalOutput(f"a row must have {self._side} temperatures, got {len(row)}")
        _check("a temperature", min(row), 0, MAX_TEMPERATURE)
        _check("a temperature", max(row), 0, MAX_TEMPERATURE)
        self.field.append(list(row))

    def read(self, wormhole: int, y: int, x: int) -> int:
        L, count = self._side, len(self._readings)
        if not (0 <= wormhole < len(self._exit_of) and -L < y < L and -L < x < L):
            _check("the wormhole", wormhole, 0, len(self._exit_of) - 1)
            _check("the offset y", y, 1 - L, L - 1)
            _check("the offset x", x, 1 - L, L - 1)
        if count == MAX_READINGS:
            raise IllegalOutput(f"more than {MAX_READINGS} measurements")
        exit_y, exit_x = self._exit_of[wormhole]
        value = rules.clip(self.field[(exit_y + y) % L][(exit_x + x) % L] + self.case.noise[count])
        self._readings.append((wormhole, y, x, value))
        return value

    def answer(self, exits: Sequence[int]) -> None:
        if len(exits) != len(self._exit_of):
            raise IllegalOutput(f"expected {len(self._exit_of)} answers, got {len(exits)}")
        for index in exits:
            self.answer_next(index)

    def answer_next(self, index: int) -> None:
        _check("an answer", index, 0, len(self._exit_of) - 1)
        self.answers.append(int(index))

    @property
    def readings(self) -> list[Reading]:
        return list(map(Reading._make, self._readings))

    @property
    def count(self) -> int:
        return len(self._readings)

    @property
    def finished(self) -> bool:
        return len(self.answers) == len(self._exit_of)

    def result(self) -> GameResult:
        """The result of a finished game."""
        wrong = sum(a != b for a, b in zip(self.answers, self.case.truth, strict=True))
        placement = rules.placement_cost(self.field)
        measurement = sum([rules.reading_cost(y, x) for _, y, x, _ in self._readings])
        score = rules.score(wrong, placement, measurement)
        return GameResult(score, wrong, placement, measurement, self.count)


def _check(name: str, value: int, low: int, high: int) -> None:
    if not low <= value <= high:
        raise IllegalOutput(f"{name} must be from {low} to {high}, got {value}")


def scored(outcome: Outcome, result: GameResult) -> Outcome:
    """The outcome with a game's score and costs."""
    score, *metrics = result
    return outcome._replace(score=score, metrics=dict(zip(METRICS, metrics, strict=True)))
