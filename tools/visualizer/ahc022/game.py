"""One saved output, replayed up to any fault, with the figures that its pictures need."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ahc022.solver import rules
from ahc022.solver.board import Board, Floats, Ints
from ahc022.tester.core.picture import Played, Scene
from ahc022.tester.core.text import decode
from ahc022.tester.problems.ahc022.estimate import contest_best
from ahc022.tester.problems.ahc022.inputs import Input, parse_input
from ahc022.tester.problems.ahc022.protocol import replay
from ahc022.visualizer.ahc022.history import BeliefHistory, trace
from ahc022.visualizer.palette import SERIES

COST_COLOURS = {"Placement": SERIES[0], "Base": SERIES[2], "Travel": SERIES[1], "Fixed": SERIES[-1]}


@dataclass
class ReplayedGame:
    """A game played again from its output. `failure` is a stored fault, such as a TLE."""

    name: str
    case: Input
    output: bytes
    stderr: str = ""
    failure: str = ""

    def __post_init__(self) -> None:
        dialogue, ended = replay(self.case, self.output), self.output.rpartition(b"\n")
        illegal = dialogue.fault.startswith("line ")
        if ended[2] and not (illegal or dialogue.referee.finished):  # no judge answers half a line
            dialogue = replay(self.case, ended[0] + ended[1])
        self.referee, self.comments = dialogue.referee, dialogue.comments
        self.fault = self.failure or dialogue.fault
        if self.fault and not re.search(r"\bline \d", self.fault):
            self.fault += _last_line(self.output)
        L = self.case.layout.L
        self.rows_placed = len(self.referee.field)
        self.field: Ints = np.zeros((L, L), int)
        self.field[: self.rows_placed] = np.reshape(self.referee.field, (-1, L))
        self.readings: Ints = np.array(self.referee.readings, int).reshape(-1, 4)
        self.prices: Ints = np.array(
            [rules.reading_cost(y, x) for _, y, x, _ in self.readings.tolist()], int
        )
        answers = zip(self.referee.answers, self.case.truth, strict=False)
        self.wrong = [wormhole for wormhole, (given, true) in enumerate(answers) if given != true]

    @property
    def placed(self) -> bool:
        return self.rows_placed == self.case.layout.L

    @cached_property
    def costs(self) -> dict[str, int]:
        """The terms of the score's denominator. A reading's base cost is that of offset (0, 0)."""
        base = len(self.readings) * rules.reading_cost(0, 0)
        return {
            "Placement": rules.placement_cost(self.referee.field) if self.placed else 0,
            "Base": base,
            "Travel": int(self.prices.sum()) - base,
            "Fixed": rules.FIXED_COST,
        }

    @cached_property
    def score(self) -> int:
        return 0 if self.fault else self.referee.result().score

    @property
    def flawless(self) -> int:
        """The score with no wrong answer."""
        return rules.score(0, self.costs["Placement"], int(self.prices.sum()))

    @property
    def relative(self) -> float:
        return self.score / float(contest_best(*self.case.layout[:3]))

    @cached_property
    def spent(self) -> Ints:
        """The measurement cost after each number of readings, from none."""
        return np.concatenate([[0], self.prices.cumsum()])

    @cached_property
    def history(self) -> BeliefHistory:
        return trace(Board(self.case.layout, self.field), self.readings)

    @cached_property
    def cells_read(self) -> Ints:
        """The flat index of the cell that each reading met."""
        layout = self.case.layout
        starts = np.array(layout.exits)[np.array(self.case.truth)[self.readings[:, 0]]]
        return (starts + self.readings[:, 1:3]) % layout.L @ np.array([layout.L, 1])

    @property
    def cell_costs(self) -> Floats:
        """The placement cost, with each pair of neighbours' share split between the two."""
        steps = [self.field - np.roll(self.field, by, axis) for by in (1, -1) for axis in (0, 1)]
        return np.square(steps).sum(axis=0) / 2 * self.placed


def _last_line(output: bytes) -> str:
    lines = output.rstrip().split(b"\n")
    if not lines[-1]:
        return ". There is no output."
    return f". The last line is line {len(lines):,}: {decode(lines[-1][:60]).strip()!r}"


def replayed(scene: Scene) -> tuple[list[ReplayedGame], list[Played]]:
    """The replayed games, and the scene's games with the scores and faults that were found."""
    case, games, judged = parse_input(decode(scene.input), scene.title), [], []
    for played in scene.games:
        game = ReplayedGame(played.name, case, played.output, decode(played.stderr), played.failure)
        games.append(game)
        judged.append(played._replace(score=game.score, failure=game.fault))
    return games, judged
