"""How runs converge: the median curve of each name in their `[TRACE]` lines."""

from collections.abc import Sequence

from ahc022.tester.analysis.case_table import CaseTable
from ahc022.tester.analysis.traces import median_curve, mostly_end_at_zero, run_curves
from ahc022.visualizer.report.cards import Card
from ahc022.visualizer.report.charts import Spec, axis, figure, series


def trace_cards(tables: Sequence[CaseTable]) -> list[Card]:
    found, cards = list(map(run_curves, tables)), []
    for axes in dict.fromkeys(axes for each in found for axes in each):
        drawn = {k: each[axes] for k, each in enumerate(found) if axes in each}
        against_last = not any(map(mostly_end_at_zero, drawn.values()))
        style: Spec = {"mode": "lines", "hoverinfo": "x+y", "showlegend": True}
        lines = [
            series(tables[k].run.name, k, *median_curve(curves, against_last), **style)
            for k, curves in drawn.items()
        ]
        (x, y), counts = axes, " and ".join(dict.fromkeys(f"{len(c):,}" for c in drawn.values()))
        note = f"The median of {counts} accepted games"
        if against_last:
            note += ", each against its own last value. It shows the shape, and not who is ahead."
            chart = figure(lines, axis(x), axis(f"{y} / last {y}"), 1)
        else:
            note, chart = f"{note}.", figure(lines, axis(x), axis(y))
        cards.append(Card(f"Curve of {y} by {x}", note, chart))
    return cards
