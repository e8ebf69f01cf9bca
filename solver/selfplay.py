"""The joint decoder, playing against truths and noise of its own."""

import math
from typing import NamedTuple

import numpy as np

from ahc022.solver import engine
from ahc022.solver.board import Floats, Ints
from ahc022.solver.kernels.selfplay import rehearse
from ahc022.solver.kernels.state import ERRORS, ROWS, Rehearsal
from ahc022.solver.machine import compiled
from ahc022.solver.params import Settings
from ahc022.solver.rules import FIXED_COST, LIMITS, TIME_LIMIT, WRONG_FACTOR, Layout

# Rehearsals need not be perfect, and these halve their time.
QUICK = {"stay": 0.9, "rest": 4, "shortlist": 3, "near": 0.9, "slack": 0.45}


class Result(NamedTuple):
    """loss: the logarithm of the cost, with the expected penalty for wrong answers in it."""

    loss: float
    luck: Floats


class SelfPlay:
    def __init__(self, layout: Layout, settings: Settings, seed: int) -> None:
        self.layout, self.record = layout, Rehearsal()
        self.game = self.record.game
        engine.set_up(self.game, layout, settings)
        self.random = np.random.RandomState(seed)  # unlike Generator, the same in every numpy
        self.record.errors = np.rint(self.random.normal(0, layout.S, ERRORS))
        self.wrong = 0

    def set_layout(self, layout: Layout) -> None:
        """Move to another layout of the same S. The field must be set again afterwards."""
        self.layout = layout
        engine.set_layout(self.game.torus, layout)

    def set_field(self, field: Ints) -> None:
        engine.set_field(self.game, field)

    def rehearse(self, pulling: bool = False) -> None:
        """Play one game on the current field."""
        record, N = self.record, self.layout.N
        record.truth[:N] = self.random.permutation(N)
        record.pull[:] = 0
        self.draw_noise()
        self.wrong = compiled(rehearse)(record, pulling)

    def draw_noise(self) -> None:
        """Give each wormhole a run of errors. Two games that share them can differ very little."""
        self.record.next_error = self.random.randint(ERRORS) + np.arange(ROWS) * (ERRORS // ROWS)

    def play(self, pulling: bool = False) -> Result:
        self.rehearse(pulling)
        return self.result()

    def result(self) -> Result:
        loss = math.log(self.cost / self.expected_penalty())
        return Result(loss, self.record.luck / self.layout.N)

    @property
    def cost(self) -> float:
        return self.game.field.placement + self.game.measurement + FIXED_COST

    @property
    def pull(self) -> Floats:
        L = self.layout.L
        return self.record.pull[: L * L].reshape(L, L)

    def expected_penalty(self) -> float:
        """E[0.8^wrong] given the readings, where few doubts are left; otherwise 0.8^wrong itself.

        With odds[i, k] that row i belongs at row k's answer, the sum over permutations is close to
        1 / det(I - odds), which counts every set of cycles, and some twice.
        """
        N = self.layout.N
        likelihood = self.game.matching.likelihood[:N, self.game.assignment.answer[:N]]
        odds = likelihood.astype(float) / likelihood.diagonal()[:, None] - np.eye(N)
        plain, discounted = (np.linalg.det(np.eye(N) - x * odds) for x in (1, WRONG_FACTOR))
        return plain / discounted if 0.7 < plain <= discounted else WRONG_FACTOR**self.wrong


def deadline(layout: Layout) -> float:
    """The second at which self-play must end. The real game needs more time as the noise grows."""
    return TIME_LIMIT - 1 - 0.5 * layout.S / LIMITS["S"][1]


def quick(settings: Settings) -> Settings:
    return Settings({**settings.values, **QUICK})
