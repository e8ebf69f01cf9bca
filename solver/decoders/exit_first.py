"""Fix an exit, and look for its wormhole among the free ones, always testing the likeliest.

The exits that are cheapest to recognise go first. On a hot cell those are the nearest to it, so
the long searches are made of short trips, and the long trips come when few wormholes are free.
"""

from collections.abc import Iterator

import numpy as np

from ahc022.solver.assignment import best_assignment
from ahc022.solver.board import Board
from ahc022.solver.decoders._classic import DOUBT
from ahc022.solver.decoders._spread import Spread
from ahc022.solver.likelihood import chances, update
from ahc022.solver.params import Settings, number

PATIENCE = number("patience", 1500, 1, 10_000, "most readings for one exit", parts=("exit-first",))


class Decoder:
    def __init__(self, board: Board, settings: Settings) -> None:
        N = board.layout.N
        self.seen, self.chances = board.seen, chances(board.layout.S)
        self.sure, self.patience = 1 - settings[DOUBT], settings[PATIENCE]
        self.slip = settings[DOUBT] / 10  # the odds that an earlier search took the wrong wormhole
        self.spread = Spread(board)
        self.likelihood = np.ones((N, N))
        self.free = list(range(N))  # wormholes
        self.prior = np.ones(N)  # of each exit, for a free wormhole
        order = np.argsort(-self.spread.squares.max(axis=1), kind="stable")
        self.plan = (reading for j in order.tolist() for reading in self._search(j))

    def choose(self) -> tuple[int, int] | None:
        return next(self.plan, None)

    def observe(self, wormhole: int, offset: int, value: int) -> None:
        update(self.likelihood[wormhole], self.chances[value][self.seen[:, offset]])

    def answer(self) -> list[int]:
        return best_assignment(np.log(self.likelihood))

    def _search(self, target: int) -> Iterator[tuple[int, int]]:
        """The readings that find one exit's wormhole, or give it up and leave it to the end."""
        free, spread = self.free, self.spread
        gaps = (spread.scaled - spread.scaled[target]) ** 2
        rivals = self.prior.copy()
        rivals[target] = 0
        odds = self.likelihood[free, target] / self.likelihood[free].dot(rivals)
        for _ in range(self.patience):
            best, total = odds.argmax(), odds.sum()
            if total < self.slip:
                return
            if odds[best] >= self.sure * (total + self.slip):
                del free[best]
                self.prior[target] = self.slip
                return
            row = self.likelihood[free[best]]
            column = (row * rivals).astype(np.float32).dot(gaps).argmax()
            yield free[best], spread.offsets[column]
            odds[best] = row[target] / row.dot(rivals)
