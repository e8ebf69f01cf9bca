"""The curves in a game's `[TRACE]` points, and a run's median curves."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from ahc022.tester.analysis.case_table import CaseTable
from ahc022.tester.core.game import Trace
from ahc022.tester.stats import Floats

MOST_GAMES, STEPS = 500, 200  # of a median curve

Axes = tuple[str, str]
"""The names along x and y."""


class Curve(NamedTuple):
    x: Floats
    y: Floats


def curves_of(trace: Trace) -> dict[Axes, Curve]:
    """A curve for each name, against the first name on its lines, or else by point number."""
    columns = {name: np.array(values, float) for name, values in trace.items()}
    known = {name: ~np.isnan(values) for name, values in columns.items()}
    across = {y: next(x for x in known if known[x][known[y]].mean() > 0.5) for y in known}
    found = {}
    for y, x in across.items():
        both = known[x] & known[y]
        values = columns[y][both]
        if x != y:
            found[x, y] = Curve(columns[x][both], values)
        elif list(across.values()).count(y) == 1:
            found["point", y] = Curve(np.arange(1.0, len(values) + 1), values)
    return found


def run_curves(games: CaseTable) -> dict[Axes, list[Curve]]:
    """The curves of the accepted games, or of an even sample if there are very many."""
    rows = games.rows[games.ok]
    if len(rows) > MOST_GAMES:
        rows = rows[np.arange(MOST_GAMES) * len(rows) // MOST_GAMES]
    found = defaultdict(list)
    for trace in games.run.traces(rows.tolist()):
        for axes, curve in curves_of(trace).items():
            found[axes].append(curve)
    return found


def mostly_end_at_zero(curves: list[Curve]) -> bool:
    return 2 * sum(curve.y[-1] == 0 for curve in curves) >= len(curves)


def median_curve(curves: list[Curve], against_last: bool) -> Curve:
    """The median, from where half of the games have begun. An ended game keeps its value.

    against_last: each is divided by its own last value, and left out if that is 0.
    """
    if against_last:
        curves = [Curve(x, y / y[-1]) for x, y in curves if y[-1]]
    every_x = np.concatenate([curve.x for curve in curves])
    grid = np.unique(np.quantile(every_x, np.linspace(0, 1, STEPS), method="nearest"))
    orders = (np.argsort(curve.x, kind="stable") for curve in curves)
    table = np.array(
        [np.interp(grid, x[k], y[k], left=np.nan) for (x, y), k in zip(curves, orders, strict=True)]
    )
    begun = np.isnan(table).mean(axis=0) <= 0.5
    return Curve(grid[begun], np.nanmedian(table[:, begun], axis=0))
