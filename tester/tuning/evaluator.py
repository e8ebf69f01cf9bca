"""All that a search needs of a solver and its cases."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ahc022.tester.stats import Floats
from ahc022.tester.stats.relative import relative
from ahc022.tester.tuning import Values


class Evaluator(NamedTuple):
    play: Callable[[Values, Sequence[int]], Floats]
    """The scores of these values on the cases with these indices. A failed case is NaN."""
    best: Floats
    """Each case's best known score, or NaN."""
    fixed: bool = True
    """Whether `best` stands even when it is beaten, as the contest estimate does."""
    maximise: bool = True
    workers: int = 1

    @property
    def size(self) -> int:
        return len(self.best)

    def relative(self, scores: Floats) -> Floats:
        """Relative scores for a matrix with a row for each trial and a column for each case.

        A best that moves takes in every row alike. Dividing by the baseline alone would favour
        the others: for two equally good noisy scores, the mean of b / a is above 1.
        """
        best = self.best
        if not self.fixed:
            best = (np.fmax if self.maximise else np.fmin).reduce(np.vstack([best, scores]))
        return relative(scores, best, self.maximise)
