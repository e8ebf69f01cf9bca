"""Any column of a run against any other, with a dot for each case."""

from collections.abc import Sequence

import numpy as np

from ahc022.tester.analysis.case_table import CaseTable
from ahc022.tester.core.conditions import Column, is_text
from ahc022.tester.views.cases import column_names, title
from ahc022.tester.views.text import amount, counted
from ahc022.visualizer.report.cards import Card, case_links
from ahc022.visualizer.report.charts import FAINT, axis, figure, series, text


def plottable(games: CaseTable) -> list[str]:
    """The columns of numbers that vary."""
    columns = {name: _numbers(games, name) for name in [*column_names(games), *games.data_names]}
    return [name for name, x in columns.items() if len(np.unique(x[np.isfinite(x)])) > 1]


def scatter(tables: Sequence[CaseTable], across: str, up: str) -> Card:
    x_title, y_title = (title(tables[0].run.problem, name) for name in (across, up))
    traces, note = [], "Click a dot to open its case."
    for index, games in enumerate(tables):
        x, y, name = _numbers(games, across), _numbers(games, up), games.run.name
        known = np.isfinite(x) & np.isfinite(y)
        if missing := int(np.sum(~known)):
            note += f" Not drawn, for lack of a value: {counted(missing, 'case')} of {name}."
        games, x, y = games.take(known), x[known], y[known]
        hover = [
            text(f"{name}, seed {seed}", f"{x_title} {amount(a).full}, {y_title} {amount(b).full}")
            for seed, a, b in zip(games["seed"].tolist(), x.tolist(), y.tolist(), strict=True)
        ]
        links = case_links(games)
        traces.append(series(name, index, x, y, text=hover, customdata=links, marker=FAINT))
    # The zoom is kept while results come in, but not for other columns.
    layout = {"height": 400, "showlegend": True, "uirevision": f"{across} {up}"}
    chart = figure(traces, axis(x_title), axis(y_title), **layout)
    return Card(f"{y_title} against {x_title}", note, chart, wide=True)


def _numbers(games: CaseTable, name: str) -> Column:
    """NaN throughout where the run has no such column of numbers. A failed game has no score."""
    if name in [*column_names(games), *games.data_names]:
        column = games.score if name == "score" else games.column(name)
        if not is_text(column):
            return column.astype(float)
    return np.full(len(games), np.nan)
