"""What the classic decoders share: when a search is over, and how the exits are dealt."""

from ahc022.solver.board import Floats
from ahc022.solver.params import number

DOUBT = number(
    "doubt",
    0.001,
    1e-9,
    0.5,
    "a search ends when the chance that its likeliest answer is wrong falls below this",
    tune=(0.0001, 0.05),
    log=True,
    parts=("independent", "exit-first"),
)
SHARE = number(
    "share",
    100,
    1,
    10_000,
    "most readings for one wormhole",
    parts=("independent", "halving"),
)


def deal(merit: Floats) -> list[int]:
    """A different exit for each wormhole, with the greatest sum of merit[wormhole, exit]."""
    favourites = merit.argmax(axis=1).tolist()
    if len(set(favourites)) == len(favourites):
        return favourites
    from scipy.optimize import linear_sum_assignment  # slow to import, and often not needed

    return linear_sum_assignment(merit, maximize=True)[1].tolist()
