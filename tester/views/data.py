"""A solver's `[DATA]` values: their means in a run, and how they changed between two."""

from collections.abc import Sequence
from statistics import mean
from typing import Any

from ahc022.tester.analysis.case_table import CaseTable
from ahc022.tester.analysis.comparison import Comparison
from ahc022.tester.views.table import Row, table
from ahc022.tester.views.text import Line, amount, prose


def data_means(games: CaseTable) -> dict[str, float]:
    return {name: mean(values) for name, [values] in _numbers(games).items()}


def data_table(games: CaseTable) -> list[Line]:
    rows = [
        Row([name, *(amount(each(values)) for each in (len, mean, min, max))])
        for name, [values] in _numbers(games).items()
    ]
    return table(["[DATA]", "cases", "mean", "lowest", "highest"], rows) if rows else []


def data_changes(comparison: Comparison) -> dict[str, dict[str, Any]]:
    """Each value's means in both runs, on the cases where both gave one, and their ratio."""
    changes = {}
    for name, (before, after) in _numbers(comparison.a, comparison.b).items():
        a, b = mean(before), mean(after)
        ratio = b / a if a and b / a >= 0 else None
        changes[name] = {"a": a, "b": b, "ratio": ratio, "cases": len(before)}
    return changes


def change_lines(comparison: Comparison) -> list[Line]:
    def words(name: str, a: float, b: float, ratio: float | None, cases: int) -> str:
        if a == b:
            return f"{name} stays at {amount(a).full}"
        times = "" if ratio is None else f" ×{float(f'{ratio:.3g}'):,g}"
        return f"{name}{times}, from {amount(a).full} to {amount(b).full}"

    changes = data_changes(comparison).items()
    return [line for name, each in changes for line in prose(f"[DATA] {words(name, **each)}")]


def _numbers(*tables: CaseTable) -> dict[str, list[Sequence[float]]]:
    """Each table's `[DATA]` values by name, at the rows where every table has a number."""
    found = {}
    for name in tables[-1].run.data:
        if all(name in games.run.data for games in tables):
            columns = ([games.run.data[name][k] for k in games.rows.tolist()] for games in tables)
            rows = zip(*columns, strict=True)
            if whole := [row for row in rows if all(isinstance(x, int | float) for x in row)]:
                found[name] = list[Sequence[float]](zip(*whole, strict=True))
    return found
