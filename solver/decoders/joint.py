"""Infers the whole assignment, and buys each reading at the best rate of nats per cost.

The work is in `ahc022.solver.kernels`. `reference` has the same maths in a page of numpy.
"""

import numpy as np

from ahc022.solver import engine
from ahc022.solver.board import Board, Floats
from ahc022.solver.kernels import matching, policy
from ahc022.solver.kernels.state import Game
from ahc022.solver.machine import compiled
from ahc022.solver.params import Settings

SWEEPS = 5


class Decoder:
    def __init__(self, board: Board, settings: Settings) -> None:
        self.N, self.game = board.layout.N, Game()
        engine.set_up(self.game, board.layout, settings)
        engine.set_field(self.game, board.field)
        compiled(policy.start)(self.game)
        self._choose, self._observe = compiled(policy.choose), compiled(policy.observe)

    def choose(self) -> tuple[int, int] | None:
        return (self.game.wormhole, self.game.offset) if self._choose(self.game) else None

    def observe(self, wormhole: int, offset: int, value: int) -> None:
        self._observe(self.game, wormhole, offset, value)

    def answer(self) -> list[int]:
        compiled(policy.answer)(self.game)
        return self.game.assignment.answer[: self.N].tolist()

    def beliefs(self) -> Floats:
        """beliefs[i, j]: the chance that wormhole i leads to exit j."""
        state, believe = self.game.matching, compiled(matching.believe)
        for _ in range(SWEEPS):
            compiled(matching.propagate)(state)
        beliefs, belief = np.empty((self.N, self.N)), state.belief[: self.N]
        for i in range(self.N):
            believe(state, i)
            beliefs[i] = belief
        return beliefs
