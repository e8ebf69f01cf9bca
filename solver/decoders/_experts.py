"""Prediction with expert advice: four rules with proven bounds on their mistakes.

In each round n experts say hot or cold, the rule predicts, and the outcome is shown. An expert's
`faults` are the wrong calls that the rule holds against it. Each round takes O(n).
"""

import math
from itertools import count

import numpy as np
from numpy.typing import NDArray

from ahc022.solver.board import Floats, Ints

Advice = NDArray[np.bool_]


class Halving:
    """Follow the majority, and drop every expert that was wrong.

    At most log₂ n mistakes, if one expert is perfect.
    """

    def __init__(self, n: int) -> None:
        self.faults: Ints = np.zeros(n, np.int64)

    def weights(self) -> Floats:
        """Each expert's vote: 0 once it is dropped."""
        return (self.faults == 0).astype(np.float64)

    def chance_of_hot(self, advice: Advice) -> float:
        return float(self._vote_share(advice) >= 0.5)

    def learn(self, advice: Advice, hot: bool) -> None:
        self.faults += advice != hot

    def _vote_share(self, advice: Advice) -> float:
        weights = self.weights()
        return float(weights[advice].sum() / weights.sum())


class Conservative(Halving):
    """Drop experts only when the majority was wrong. The bound is the same."""

    def learn(self, advice: Advice, hot: bool) -> None:
        if self.chance_of_hot(advice) != hot:
            super().learn(advice, hot)


class Randomised(Halving):
    """Say hot with a chance that rises in a line from 0 at vote share c to 1 at share 1 − c.

    Expected mistakes: at most log₂ n at c = ½, ln n at c = 0, and (log₂ n)/2 at c = (1 − ln 2)/2.
    """

    BEST_C = (1 - math.log(2)) / 2

    def __init__(self, n: int, c: float) -> None:
        super().__init__(n)
        self.c = c

    def chance_of_hot(self, advice: Advice) -> float:
        if self.c == 0.5:
            return super().chance_of_hot(advice)
        return min(1.0, max(0.0, (self._vote_share(advice) - self.c) / (1 - 2 * self.c)))


class BinomialWeight(Halving):
    """Forgive k faults. An expert with j faults weighs Σ_{i ≤ k−j} C(m, i).

    m is the number of mistakes still possible. It starts as the largest with
    2^m ≤ n · Σ_{i ≤ k} C(m, i), which is the bound if the best expert errs at most k times.
    The rule predicts the outcome that would leave more weight, so a mistake at least halves it.
    """

    def __init__(self, n: int, k: int) -> None:
        super().__init__(n)
        self.k = k
        self.m = next(m for m in count() if 2**m > n * self._ways(m, k)) - 1

    def weights(self) -> Floats:
        return self._weigh(self.faults)

    def chance_of_hot(self, advice: Advice) -> float:
        if_hot, if_cold = self._weigh(self.faults + ~advice), self._weigh(self.faults + advice)
        return float(if_hot.sum() >= if_cold.sum())

    def learn(self, advice: Advice, hot: bool) -> None:
        if self.chance_of_hot(advice) != hot:
            self.m = max(0, self.m - 1)
        super().learn(advice, hot)

    def _weigh(self, faults: Ints) -> Floats:
        by_faults = [self._ways(self.m, self.k - j) for j in range(self.k + 2)]
        return np.array(by_faults, np.float64).take(faults, mode="clip")

    @staticmethod
    def _ways(m: int, most: int) -> int:
        return sum(math.comb(m, i) for i in range(most + 1))
