"""A run's table of cases."""

import numpy as np

from ahc022.tester.analysis.case_table import CaseTable
from ahc022.tester.analysis.comparison import compare, share_cases
from ahc022.tester.analysis.seed_table import seed_table
from ahc022.tester.core.conditions import Column as Values
from ahc022.tester.core.conditions import is_text
from ahc022.tester.core.numbers import number_or_text
from ahc022.tester.stats import Bools, Floats
from ahc022.tester.views.cases import column_names, title
from ahc022.tester.views.values import HEADINGS
from ahc022.visualizer.report.cards import Card
from ahc022.visualizer.report.grid import Column, Grid, label_columns

DECIMALS = {"relative": 3, "seconds": 2, "memory": 0}


def case_table(games: CaseTable, beside: CaseTable | None = None) -> Card:
    """The worst first. With `beside`, that run's score on each case is shown too."""
    games = games.worst(len(games))
    examples = [(games, row) for row in range(len(games))]
    columns, note = label_columns(examples), "The worst come first. Click a case to open it"
    for name in [*column_names(games), *games.data_names]:
        if name == "seed" or name in games.run.problem.features:
            continue
        columns.append(_column(games, name))
        if name == "score" and games.measure in ("rank", "log"):
            columns.append(Column(HEADINGS[games.measure], games.sign * games.values, 3))
        if name == "score" and beside and share_cases(beside, games):
            columns += [_scores_of(beside, games), change_column(beside, games, games["key"])]
            note += f", or its change to open it beside {beside.run.name}"
    return Card("Cases", note + ".", cases=Grid(examples, columns), wide=True)


def changes(before: CaseTable, after: CaseTable, keys: Values) -> Floats:
    """On each of these cases, the gain in value under the measure; NaN unless both played it."""
    found = {}
    if share_cases(before, after):
        paired = compare(before, after)
        found = dict(zip(paired.b["key"].tolist(), paired.after - paired.before, strict=True))
    return np.array([found.get(key, np.nan) for key in keys.tolist()])


def change_column(before: CaseTable, after: CaseTable, keys: Values) -> Column:
    gain = changes(before, after, keys)
    return Column(
        "change",
        after.sign * gain + 0.0,
        decimals=None if after.measure == "total" else 4,
        signed=True,
        tones=marked(gain < 0, "bad") | marked(gain > 0, "good"),
        beside=before.run.name,
    )


def marked(rows: Bools, tone: str) -> dict[int, str]:
    return dict.fromkeys(np.flatnonzero(rows).tolist(), tone)


def score_column(games: CaseTable, rows: Values) -> Column:
    """A run's scores at `rows` of its table, where -1 stands for a case that it has not played."""
    score = np.append(games.score, np.nan)[rows]
    failed = np.flatnonzero((rows >= 0) & np.isnan(score))
    statuses = dict(zip(failed.tolist(), games["status"][rows[failed]].tolist(), strict=True))
    name = games.run.name
    return Column(name, score, tones=dict.fromkeys(statuses, "bad"), instead=statuses, beside=name)


def _scores_of(other: CaseTable, games: CaseTable) -> Column:
    rows = seed_table([other]).row[:, 0]
    row_of = dict(zip(other["key"][rows].tolist(), rows.tolist(), strict=True))
    return score_column(other, np.array([row_of.get(key, -1) for key in games["key"].tolist()]))


def _column(games: CaseTable, name: str) -> Column:
    heading = title(games.run.problem, name)
    if name == "status":
        return Column(heading, games[name], tones=marked(~games.ok, "bad"))
    if name == "score":  # A failure has none, so that it sorts last whichever way is better.
        return Column(heading, games.score)
    values = games.column(name)
    if is_text(values):  # It may still hold numbers, which sort as such.
        return Column(heading, [number_or_text(text) if text else None for text in values])
    if name in games.data_names:
        infinite = np.flatnonzero(np.isinf(values)).tolist()
        return Column(heading, values, instead={row: str(values[row]) for row in infinite})
    return Column(heading, values, DECIMALS.get(name))
