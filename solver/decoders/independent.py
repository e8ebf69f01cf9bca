"""Decode each wormhole alone, reading where its likely exits differ most for the cost."""

import numpy as np

from ahc022.solver.assignment import best_assignment
from ahc022.solver.board import Board
from ahc022.solver.decoders._classic import DOUBT, SHARE
from ahc022.solver.decoders._spread import Spread
from ahc022.solver.likelihood import chances, update
from ahc022.solver.params import Settings


class Decoder:
    def __init__(self, board: Board, settings: Settings) -> None:
        self.N, self.seen, self.chances = board.layout.N, board.seen, chances(board.layout.S)
        self.sure, self.share = 1 - settings[DOUBT], settings[SHARE]
        self.spread = Spread(board)
        self.likelihood = np.ones((self.N, self.N))
        self.wormhole = self.readings = 0

    def choose(self) -> tuple[int, int] | None:
        if self.wormhole == self.N:
            return None
        column = self.spread.variance(self.likelihood[self.wormhole]).argmax()
        return self.wormhole, self.spread.offsets[column]

    def observe(self, wormhole: int, offset: int, value: int) -> None:
        row = self.likelihood[wormhole]
        update(row, self.chances[value][self.seen[:, offset]])
        self.readings += 1
        if 1 / row.sum() >= self.sure or self.readings == self.share:
            self.wormhole, self.readings = wormhole + 1, 0

    def answer(self) -> list[int]:
        return best_assignment(np.log(self.likelihood))
