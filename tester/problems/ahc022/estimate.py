"""The contest's own measure: the estimated best score on a case, and the five bands of S.

With l = ln(L/30), best ≈ base · exp(l1·l + l2·l² + n1·ln(N/80)). The four coefficients are
tabulated for each square S, and the logarithm is interpolated between them.
"""

from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ahc022.tester.core.problem import Bands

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
    """An estimate of the best score that any entrant got. Takes numbers or arrays."""
    squares, base, *slopes = _model()
    log_base, l1, l2, n1 = (
        np.interp(np.asarray(S, dtype=float), squares, column) for column in (np.log(base), *slopes)
    )
    side = np.log(np.divide(L, 30))
    return np.exp(log_base + l1 * side + l2 * side**2 + n1 * np.log(np.divide(N, 80)))
