"""How much the exits disagree at each offset, for what a reading there costs."""

import numpy as np
from numpy.typing import NDArray

from ahc022.solver.board import Board, Floats

Singles = NDArray[np.float32]

NEGLIGIBLE = 1e-5  # a weight, relative to the largest
FEW = 16  # live exits: up to here, copying their rows is faster than multiplying by all rows


class Spread:
    """Columns are the offsets in `offsets`, cheapest first.

    scaled[j, column] is what exit j sees there, less the mean over exits, divided by √cost. So
    its squares and variances are already per unit of cost.
    """

    def __init__(self, board: Board) -> None:
        useful = (board.seen != board.seen[0]).any(axis=0)
        useful[0] = True  # a flat field still needs one offset to choose
        self.offsets: list[int] = np.flatnonzero(useful).tolist()
        self.seen = board.seen[:, useful]
        scaled = (self.seen - self.seen.mean(axis=0)) / np.sqrt(board.costs[useful])
        self.scaled: Singles = np.ascontiguousarray(scaled, np.float32)
        self.squares = self.scaled**2

    def variance(self, weights: Floats) -> Singles:
        """Each column's weighted variance per cost. The largest weight must be 1."""
        live = (weights > NEGLIGIBLE).nonzero()[0]
        if len(live) > FEW:
            scaled, squares = self.scaled, self.squares
        else:
            # Measured from the leader, a small variance is not lost between two large squares.
            scaled = self.scaled.take(live, axis=0)
            scaled -= self.scaled[weights.argmax()]
            squares, weights = scaled * scaled, weights[live]
        shares = (weights / weights.sum()).astype(np.float32)
        mean = shares.dot(scaled)
        return shares.dot(squares) - mean * mean
