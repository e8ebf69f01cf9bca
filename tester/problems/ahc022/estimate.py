"""How AHC022's scores are read: the estimated best score, the five bands of S, and the costs.

With l = ln(L/30), best ≈ base · exp(l1·l + l2·l² + n1·ln(N/80)). The four coefficients are
tabulated for each square S, and the logarithm is interpolated between them.
"""

from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ahc022.solver.rules import FIXED_COST, WRONG_FACTOR, reading_cost
from ahc022.tester.core.conditions import Column
from ahc022.tester.core.problem import Bands, Columns, Cost, Costs

BANDS = Bands(
    "S",
    ((1, 9), (16, 81), (100, 256), (289, 529), (576, 900)),
    power=0.5,  # the generator draws the square root of S
    ticks=(1, 9, 36, 100, 225, 400, 625, 900),
)
BAND_NAMES = tuple(f"{low}-{high}" for low, high in BANDS.spans)
band_of = BANDS.of


@cache
def _model() -> NDArray[np.float64]:
    table = files(__package__).joinpath("contest-best-model.csv").read_text("utf-8")
    return np.loadtxt(table.splitlines(), delimiter=",", skiprows=1, unpack=True)


def contest_best(L: ArrayLike, N: ArrayLike, S: ArrayLike) -> NDArray[np.float64]:
    """An estimate of the best score that any contestant got. Takes numbers or arrays."""
    squares, base, *slopes = _model()
    log_base, l1, l2, n1 = (
        np.interp(np.asarray(S, dtype=float), squares, column) for column in (np.log(base), *slopes)
    )
    side = np.log(np.divide(L, 30))
    return np.exp(log_base + l1 * side + l2 * side**2 + n1 * np.log(np.divide(N, 80)))


def _base(of: Columns) -> Column:
    return of("count") * reading_cost(0, 0)


def _placement_share(of: Columns) -> Column:
    return of("placement") / (of("placement") + of("measurement") + FIXED_COST)


COSTS = Costs(
    figures=(
        Cost("placement", "placement", lambda of: of("placement"), brief=True),
        Cost("measurement", "measurement", lambda of: of("measurement"), brief=True),
        Cost("base", "", _base),
        Cost("placement_share", "share", _placement_share, "percent"),
        Cost("travel", "travel", lambda of: of("measurement") - _base(of)),
        Cost("readings", "readings", lambda of: of("count"), brief=True),
        Cost("readings_per_wormhole", "per exit", lambda of: of("count") / of("N"), "fixed", 1),
        Cost("wrong", "wrong", lambda of: of("wrong"), "fixed", 2, brief=True),
        Cost("lost_to_wrong", "lost", lambda of: 1 - WRONG_FACTOR ** of("wrong"), "percent", 1),
    ),
    legend=(
        "Means of the accepted games. share: placement's part of the whole cost. travel: the part "
        "of measurement that is paid for distance. lost: the score that wrong answers took."
    ),
    parts=("placement", "measurement"),
)
