"""The table of seeds by runs."""

from collections.abc import Sequence

import numpy as np

from ahc022.tester.analysis.case_table import CaseTable
from ahc022.tester.analysis.seed_table import seed_table
from ahc022.visualizer.report.cards import Card
from ahc022.visualizer.report.cases import change_column, changes, marked, score_column
from ahc022.visualizer.report.grid import Column, Grid, label_columns


def seeds_card(games: CaseTable, beside: CaseTable | None, others: Sequence[CaseTable]) -> Card:
    """The cases that `games` has lost most on since `beside` come first."""
    tables = [games, *([beside] if beside else []), *others]
    found = seed_table(tables)
    examples = [found.example(case) for case in range(len(found.row))]
    keys = np.array([table.run.cases["key"][table.rows[row]] for table, row in examples])
    relative = np.append(games.relative, np.nan)[found.row[:, 0]]
    order = np.lexsort((relative, changes(beside, games, keys)) if beside else (relative,))

    examples = [examples[case] for case in order]
    columns = label_columns(examples)
    if beside:
        columns.append(change_column(beside, games, keys[order]))
    for k, table in enumerate(tables):
        column = score_column(table, found.row[order, k])
        tones = {**column.tones, **marked(found.is_best[order, k], "best")}
        columns.append(column._replace(tones=tones))
    columns.append(Column("best stored", found.best[order]))

    name, first = games.run.name, f"The worst cases of {games.run.name} come first."
    if beside:
        first = (
            f"The worst regressions come first: change is {name} minus {beside.run.name}, "
            f"in {games.measure_words}."
        )
    note = f"Raw scores, with each seed’s best in green. {first} A score opens beside {name}."
    return Card("Seeds by runs", note, cases=Grid(examples, columns), wide=True)
