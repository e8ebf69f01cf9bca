"""Fix an exit, and look for its wormhole among the free ones, always testing the likeliest.

The exits that are cheapest to recognise go first. On a hot cell those are the nearest to it, so
the long searches are made of short trips, and the long trips come when few wormholes are free.
"""

from collections.abc import Iterator

import numpy as np

from ahc022.solver.board import Board
from ahc022.solver.decoders._classic import DOUBT, deal
from ahc022.solver.decoders._spread import Spread
from ahc022.solver.likelihood import chances, update
from ahc022.solver.params import Settings, number
from ahc022.solver.rules import MAX_READINGS

PATIENCE = number(
    "patience",
    10.0,
    1,
    100,
    "an exit is given up after this many times its even share of the readings that are left",
    tune=(3, 30),
    log=True,
    parts=("exit-first",),
)


class Decoder:
    def __init__(self, board: Board, settings: Settings) -> None:
        N = board.layout.N
        self.seen, self.chances = board.seen, chances(board.layout.S)
        self.sure, self.patience = 1 - settings[DOUBT], settings[PATIENCE]
        # The odds that an earlier search has taken an exit's wormhole by mistake.
        self.missing = settings[DOUBT] / 10
        self.spread = Spread(board)
        self.likelihood = np.ones((N, N))
        self.free_wormholes, self.free_exits = list(range(N)), list(range(N))
        self.left = MAX_READINGS
        order = np.argsort(-self.spread.squares.max(axis=1), kind="stable")
        self.plan = (reading for j in order.tolist() for reading in self._search(j))

    def choose(self) -> tuple[int, int] | None:
        return next(self.plan, None)

    def observe(self, wormhole: int, offset: int, value: int) -> None:
        update(self.likelihood[wormhole], self.chances[value][self.seen[:, offset]])
        self.left -= 1

    def answer(self) -> list[int]:
        return deal(np.log(self.likelihood))

    def _search(self, target: int) -> Iterator[tuple[int, int]]:
        """The readings that find one exit's wormhole, or give it up and leave it to be dealt."""
        wormholes, spread = self.free_wormholes, self.spread
        rivals = np.array([j for j in self.free_exits if j != target])
        if not len(rivals):
            return
        gaps = (spread.scaled[rivals] - spread.scaled[target]) ** 2
        rows = self.likelihood[wormholes]
        odds = rows[:, target] / rows[:, rivals].sum(axis=1)
        for _ in range(int(self.patience * self.left / len(wormholes))):
            best, total = odds.argmax(), odds.sum()
            if total < self.missing:
                return
            if odds[best] >= self.sure * (total + self.missing):
                del wormholes[best]
                self.free_exits.remove(target)
                return
            row = self.likelihood[wormholes[best]]
            column = row[rivals].astype(np.float32).dot(gaps).argmax()
            yield wormholes[best], spread.offsets[column]
            odds[best] = row[target] / row[rivals].sum()
