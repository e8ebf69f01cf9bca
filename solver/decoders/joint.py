"""Infers the whole assignment, and buys each reading at the best rate of nats per cost."""

import numpy as np

from ahc022.solver.board import Board, Floats
from ahc022.solver.engine import Engine
from ahc022.solver.params import Settings

SWEEPS = 5


class Decoder:
    def __init__(self, board: Board, settings: Settings) -> None:
        self.N = board.layout.N
        self.engine = Engine(board.layout, settings)
        self.engine.set_field(board.field)
        self.engine.call("start")

    def choose(self) -> tuple[int, int] | None:
        g = self.engine.g
        return (int(g["row"]), int(g["offset"])) if self.engine.call("choose") else None

    def observe(self, wormhole: int, offset: int, value: int) -> None:
        self.engine.call("observe", wormhole, offset, value)

    def answer(self) -> list[int]:
        self.engine.call("assign")
        return self.engine.g["answer"][: self.N].tolist()

    def beliefs(self) -> Floats:
        """beliefs[i, j]: the chance that wormhole i leads to exit j."""
        for _ in range(SWEEPS):
            self.engine.call("propagate")
        beliefs, belief = np.empty((self.N, self.N)), self.engine.g["belief"][: self.N]
        for i in range(self.N):
            self.engine.call("believe", i)
            beliefs[i] = belief
        return beliefs
