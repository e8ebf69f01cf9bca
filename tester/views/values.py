"""Means and differences under a measure, as cells and words, with the sign that people expect."""

import math
from collections.abc import Mapping

import numpy as np

from ahc022.tester.analysis.case_table import CaseTable, against_words, mean, mean_score
from ahc022.tester.core.problem import Measure
from ahc022.tester.stats.paired import Interval
from ahc022.tester.views.table import Cell
from ahc022.tester.views.text import MISSING, Figure, amount, fixed

HEADINGS: dict[Measure, str] = {
    "total": "score",
    "relative": "relative",
    "rank": "rank",
    "log": "log10",
}
DECIMALS = 3


def value_cell(games: CaseTable, value: float, decimals: int = DECIMALS) -> Figure:
    """A value, or a mean of values, of the measure that `games` are under."""
    return _size_cell(games, games.sign * value + 0.0, decimals)


def margin_cell(games: CaseTable, interval: Interval) -> Figure:
    """Half the width of an interval."""
    return _size_cell(games, (interval.high - interval.low) / 2, DECIMALS)


def score_cell(games: CaseTable) -> Figure:
    """The mean raw score, in parentheses if it leaves out failed games."""
    if games.measure == "total":
        return value_cell(games, mean(games.values))
    figure = amount(mean_score(games))
    if omits_failures(games) and games.ok.any():
        return Figure(f"({figure.full})", f"({figure.short})")
    return figure


def omits_failures(games: CaseTable) -> bool:
    return games.measure != "total" and games.failed > 0 and not games.run.problem.maximize


def mean_cells(
    games: CaseTable, means: Mapping[str, float], decimals: int = DECIMALS
) -> dict[str, Cell]:
    """The mean score, value and relative scores, by their headings. `totals` names the `means`."""
    is_own = means["score"] == mean_score(games)
    cells: dict[str, Cell] = {"score": score_cell(games) if is_own else amount(means["score"])}
    if games.measure != "relative":
        cells[HEADINGS[games.measure]] = value_cell(games, games.sign * means["value"], decimals)
    if games.run.problem.reference:
        return cells | {name: fixed(means[name], decimals) for name in ("contest", "best")}
    return cells | {"relative": fixed(means["best"], decimals)}


def measure_legend(games: CaseTable) -> str:
    """A sentence that names the measure."""
    better = "Lower" if games.sign < 0 else "Higher"
    meanings = {
        "total": f"total, shown as the mean score of a case. {better} is better",
        "relative": f"relative to {against_words(games.run.problem, games.against)}",
        "rank": "rank, 1 - r/n, where r of the n stored games on a case did better",
        "log": f"log, the mean of log10(score). {better} is better",
    }
    return f"Measure: {meanings[games.measure]}."


def failure_legend(games: CaseTable) -> str:
    """What these games' failures count as, where that is not simply 0."""
    if omits_failures(games):
        return "A score in (parentheses) leaves out the failed cases."
    if games.failed and not games.pool.zero_is_worst:
        total = games.under("total")
        worst = value_cell(total, total.values[~games.ok][0]).full
        return f"A failed case counts as a score of {worst}, worse than any that is stored."
    return ""


def decimals_for(difference: Interval) -> int:
    """The decimals to show: four, or more for a tiny difference, or fewer for a large one."""
    size = max((abs(x) for x in difference[:3] if 0 < abs(x) < np.inf), default=0.1)
    power = math.floor(math.log10(size))
    return max(0, 3 - power) if power >= 0 else min(max(4, 1 - power), 12)


def signed_cell(value: float, decimals: int) -> Figure:
    if not math.isfinite(value):
        return Figure(MISSING, MISSING)
    if abs(value) < 1e5:
        return Figure(*[f"{value + 0.0:+,.{decimals}f}"] * 2)
    full, short = amount(float(np.round(value)))
    return Figure(f"+{full}", f"+{short}") if value > 0 else Figure(full, short)


def signed_texts(difference: Interval) -> list[str]:
    """The mean and the two ends, with their signs and the same number of decimals."""
    return [signed_cell(x, decimals_for(difference)).full for x in difference[:3]]


def difference_text(difference: Interval) -> str:
    middle, low, high = signed_texts(difference)
    return f"{middle} (95% interval {low} to {high})" if np.isfinite(difference.low) else middle


def _size_cell(games: CaseTable, size: float, decimals: int) -> Figure:
    if games.measure == "total":
        return amount(size)
    return Figure(*[fixed(size, decimals)] * 2)
