"""Where a run breaks: the chance of a clean game against the main feature. See `Problem.clean`."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ahc022.tester.analysis.case_table import CaseTable
from ahc022.tester.analysis.groups import main_feature
from ahc022.tester.analysis.totals import mean
from ahc022.tester.stats import Floats
from ahc022.tester.stats.curves import FEWEST_TRIALS, Curves, Quality, fit_curves

NOTES = {
    Quality.GOOD: "",
    Quality.RARE: "{usually} clean",
    Quality.CUT: "a sharp cut, so the curve may be steeper",
    Quality.WEAK: "{usually} clean, no trend",
    Quality.OUTSIDE: "{usually} clean throughout",
    Quality.FEW: f"under {FEWEST_TRIALS} cases",
    Quality.ALL: "always clean",
    Quality.NONE: "never clean",
    Quality.CONSTANT: "cases all of one size",
}


class Breaking(NamedTuple):
    """One curve for each run, in x = log(feature) if all its values are positive."""

    feature: str
    logarithmic: bool
    curves: Curves
    clean: Floats
    """The share of clean games."""
    points: Floats
    """The feature's value at a 50% chance; NaN unless the cases played show such a point."""

    def chance(self, run: int, values: ArrayLike) -> Floats:
        """The fitted curve at these values of the feature; NaN where there is none."""
        return self.curves.chance(np.log(values) if self.logarithmic else values, run)

    def note(self, run: int) -> str:
        usually = "mostly" if self.clean[run] >= 0.5 else "seldom"
        return NOTES[Quality(self.curves.quality[run])].format(usually=usually)


def breaking_points(tables: Sequence[CaseTable]) -> Breaking:
    feature = main_feature(tables) or ""
    values = np.concatenate([games.feature(feature) for games in tables])
    known = np.isfinite(values) if feature else np.ones(len(values), dtype=bool)
    run = np.repeat(np.arange(len(tables)), list(map(len, tables)))[known]
    clean = np.concatenate([games.clean for games in tables])[known]
    x = np.nan_to_num(values[known])
    logarithmic = bool(np.all(x > 0))
    curves = fit_curves(run, np.log(x) if logarithmic else x, clean, len(tables))
    points = np.where(np.isin(curves.quality, [Quality.GOOD, Quality.CUT]), curves.midpoint, np.nan)
    shares = np.array([mean(games.clean) for games in tables])
    return Breaking(feature, logarithmic, curves, shares, np.exp(points) if logarithmic else points)
