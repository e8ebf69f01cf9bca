"""Takes the luck of wrong answers out of a rehearsal, for training and for benchmarks."""

import numpy as np

from ahc022.solver.design import Stage
from ahc022.solver.rules import WRONG_FACTOR


def expected_factor(stage: Stage, wrong: int) -> float:
    """E[0.8^wrong] given the readings, where few doubts are left; otherwise the factor itself.

    With odds[i, k] that row i belongs at row k's answer, the sum over permutations is close to
    1 / det(I - odds), which counts every set of cycles, and some twice.
    """
    N = stage.layout.N
    like = stage.g["like"][:N, stage.g["answer"][:N]].astype(float)
    odds = like / like.diagonal()[:, None] - np.eye(N)
    plain, discounted = (np.linalg.det(np.eye(N) - x * odds) for x in (1, WRONG_FACTOR))
    return plain / discounted if 0.7 < plain <= discounted else WRONG_FACTOR**wrong
