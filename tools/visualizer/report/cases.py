"""Cards that show every case: a run's table of games, the seeds by runs, and a scatter plot."""

from collections.abc import Sequence

import numpy as np

from ahc022.tester.analysis.case_table import CaseTable
from ahc022.tester.analysis.comparison import compare, share_cases
from ahc022.tester.analysis.seed_table import seed_table
from ahc022.tester.core.conditions import Column, is_text
from ahc022.tester.core.numbers import number_or_text
from ahc022.tester.stats import Bools, Floats
from ahc022.tester.views.cases import column_names, title
from ahc022.tester.views.text import amount, counted
from ahc022.tester.views.values import HEADINGS
from ahc022.visualizer.report.cards import Card, CaseColumn, CaseList, Example, case_links
from ahc022.visualizer.report.charts import FAINT, axis, figure, series, text

DECIMALS = {"relative": 3, "seconds": 2, "memory": 0}
FAILURE_WORDS = ["", "fixed", "now fails", "both fail"]


def case_table(games: CaseTable, beside: CaseTable | None = None) -> Card:
    """A run's games, the worst first, with the scores of the run `beside` it."""
    games = games.worst(len(games))
    examples = [(games, row) for row in range(len(games))]
    columns, note = label_columns(examples), "Click a case to open it"
    for name in [*column_names(games), *games.data_names]:
        if name == "seed" or name in games.run.problem.features:
            continue
        columns.append(_column(games, name))
        if name == "score" and games.measure in ("rank", "log"):
            columns.append(CaseColumn(HEADINGS[games.measure], games.sign * games.values, 3))
        if name == "score" and beside and share_cases(beside, games):
            columns += [_scores_of(beside, games), _change_column(beside, games, games["key"])]
            note += f", or its change to open it beside {beside.run.name}"
    cases = CaseList(examples, columns, "The worst cases come first.")
    return Card("Cases", note + ".", cases=cases, wide=True)


def label_columns(examples: Sequence[Example]) -> list[CaseColumn]:
    """Each case's seed and features."""
    records = [games.run.cases[games.rows[row]] for games, row in examples]
    seeds = [str(record["seed"]) for record in records]  # JavaScript's numbers cannot hold 64 bits
    columns = [CaseColumn("seed", seeds)]
    for name in examples[0][0].shown_features if examples else ():
        values = [record[name] if name in record.dtype.fields else None for record in records]
        columns.append(CaseColumn(name, values, feature=name))
    return columns


def _changes(before: CaseTable, after: CaseTable, keys: Column) -> Floats:
    """On each of these cases, the gain in value under the measure; NaN unless both played it."""
    found = {}
    if share_cases(before, after):
        paired = compare(before, after)
        found = dict(zip(paired.b["key"].tolist(), paired.after - paired.before, strict=True))
    return np.array([found.get(key, np.nan) for key in keys.tolist()])


def _change_column(before: CaseTable, after: CaseTable, keys: Column) -> CaseColumn:
    """A failure has no score to subtract, so a change that involves one is given in words."""
    gain = _changes(before, after, keys)
    failed = np.isin(keys, before["key"][~before.ok]) + 2 * np.isin(keys, after["key"][~after.ok])
    rows = np.flatnonzero(failed * ~np.isnan(gain)).tolist()
    return CaseColumn(
        "change",
        after.sign * gain + 0.0,
        decimals=None if after.measure == "total" else 4,
        signed=True,
        tones=_marked(gain < 0, "bad") | _marked(gain > 0, "good"),
        instead={row: FAILURE_WORDS[failed[row]] for row in rows},
        beside=before.run.name,
    )


def _marked(rows: Bools, tone: str) -> dict[int, str]:
    return dict.fromkeys(np.flatnonzero(rows).tolist(), tone)


def _score_column(games: CaseTable, rows: Column) -> CaseColumn:
    """A run's scores at `rows` of its table, where -1 stands for a case that it has not played."""
    score = np.append(games.score, np.nan)[rows]
    failed = np.flatnonzero((rows >= 0) & np.isnan(score))
    statuses = dict(zip(failed.tolist(), games["status"][rows[failed]].tolist(), strict=True))
    name, tones = games.run.name, dict.fromkeys(statuses, "bad")
    return CaseColumn(name, score, tones=tones, instead=statuses, beside=name)


def _scores_of(other: CaseTable, games: CaseTable) -> CaseColumn:
    rows = seed_table([other]).row[:, 0]
    row_of = dict(zip(other["key"][rows].tolist(), rows.tolist(), strict=True))
    return _score_column(other, np.array([row_of.get(key, -1) for key in games["key"].tolist()]))


def _column(games: CaseTable, name: str) -> CaseColumn:
    heading = title(games.run.problem, name)
    if name == "status":
        return CaseColumn(heading, games[name], tones=_marked(~games.ok, "bad"))
    if name == "score":  # A failure has none, so that it sorts last whichever way is better.
        return CaseColumn(heading, games.score)
    values = games.column(name)
    if name not in games.data_names:
        return CaseColumn(heading, values, DECIMALS.get(name))
    exact = {row: f"{value:,}" for row, value in games.large_integers(name).items()}
    if is_text(values):  # It may still hold numbers, which sort as such.
        return CaseColumn(
            heading, [number_or_text(x) if x else None for x in values], instead=exact
        )
    infinite = {row: str(values[row]) for row in np.flatnonzero(np.isinf(values)).tolist()}
    return CaseColumn(heading, values, instead=exact | infinite)


def seeds_card(games: CaseTable, beside: CaseTable | None, others: Sequence[CaseTable]) -> Card:
    """Raw scores of seeds by runs. The cases where `games` lost most to `beside` come first."""
    tables = [games, *([beside] if beside else []), *others]
    found = seed_table(tables)
    examples = [found.example(case) for case in range(len(found.row))]
    keys = np.array([table.run.cases["key"][table.rows[row]] for table, row in examples])
    relative = np.append(games.relative, np.nan)[found.row[:, 0]]
    order = np.lexsort((relative, _changes(beside, games, keys)) if beside else (relative,))

    examples = [examples[case] for case in order]
    columns = label_columns(examples)
    if beside:
        columns.append(_change_column(beside, games, keys[order]))
    for k, table in enumerate(tables):
        column = _score_column(table, found.row[order, k])
        tones = {**column.tones, **_marked(found.is_best[order, k], "best")}
        columns.append(column._replace(tones=tones))
    columns.append(CaseColumn("best stored", found.best[order]))

    name = games.run.name
    first = f"The worst cases of {name} come first."
    note = f"Raw scores, with each seed’s best in green. Click a score to open it beside {name}."
    if beside:
        first = "The largest losses come first."
        note += f" Change is {name} minus {beside.run.name}, in {games.measure_words}."
    return Card("Seeds by runs", note, cases=CaseList(examples, columns, first), wide=True)


def plottable(games: CaseTable) -> list[str]:
    """The columns of numbers that vary."""
    columns = {name: _numbers(games, name) for name in [*column_names(games), *games.data_names]}
    return [name for name, x in columns.items() if len(np.unique(x[np.isfinite(x)])) > 1]


def scatter(tables: Sequence[CaseTable], across: str, up: str) -> Card:
    """Any column against any other, with a dot for each case."""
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
    """A column as numbers. It is all NaN if the run has no such column, or if it holds text."""
    if name in [*column_names(games), *games.data_names]:
        column = games.score if name == "score" else games.column(name)
        if not is_text(column):
            return column.astype(float)
    return np.full(len(games), np.nan)
