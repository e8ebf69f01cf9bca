"""Relative score: 1 for matching the best, less for worse, and 0 for a failed case."""

import numpy as np
from numpy.typing import ArrayLike

from ahc022.tester.stats import Floats


def relative(score: ArrayLike, best: ArrayLike, maximise: bool = True) -> Floats:
    """score / best, or best / score when minimising. A failed case is given as NaN, and gets 0.

    Maximising a negative score is minimising its size, and the other way round. Across zero no
    ratio means anything, so the case counts 1 if it is as good as `best` and 0 if not.
    """
    sign = 1.0 if maximise else -1.0
    ours, theirs = np.multiply(score, sign), np.multiply(best, sign)
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = np.where(theirs > 0, ours / theirs, theirs / ours)
    return np.where(np.sign(ours) * np.sign(theirs) > 0, ratio, ours >= theirs)
