"""Single cases: a table of them, one in full, and rows and files for other programs."""

import csv
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TextIO

from ahc022.solver.errors import UserError
from ahc022.tester.analysis.case_table import CaseTable
from ahc022.tester.core.conditions import Column, is_text
from ahc022.tester.core.numbers import json_number
from ahc022.tester.core.output import Output
from ahc022.tester.core.problem import Problem
from ahc022.tester.views.table import Cell, Row, clipped, table
from ahc022.tester.views.text import MISSING, WIDTH, Line, amount, counted, fixed, printable

EXCERPT_LINES = 12
DECIMALS = {"relative": 3, "seconds": 2, "memory": 1}


def title(problem: Problem, column: str) -> str:
    return problem.titles.get(column, column)


def column_names(games: CaseTable) -> list[str]:
    """The columns of a table of cases, without the `[DATA]` ones."""
    hidden = {*games.run.problem.features} - {*games.shown_features}
    names = [name for name in games.stored_names if name not in hidden]
    names.insert(names.index("score"), "relative")
    return names


def case_table(games: CaseTable, data: Sequence[str] = ()) -> list[Line]:
    """A row for each case, with the `[DATA]` columns in `data`."""
    columns = {name: games.column(name) for name in [*column_names(games), *data]}
    cells = zip(*(_cells(games, name, column) for name, column in columns.items()), strict=True)
    rows = [
        Row(row) if ok else Row(row, games.run.messages[k], "red")
        for row, ok, k in zip(cells, games.ok, games.rows, strict=True)
    ]
    left = [k for k, column in enumerate(columns.values()) if is_text(column)]
    return table([title(games.run.problem, name) for name in columns], rows, left)


def label_table(
    examples: Sequence[tuple[CaseTable, int]],
    columns: Mapping[str, Sequence[Cell]],
    notes: Sequence[str],
) -> list[Line]:
    """Other figures about cases, after each one's seed and features."""
    labels = [label(games, row) for games, row in examples]
    names = ["seed", *(examples[0][0].shown_features if examples else ())]
    rows = [
        Row([*(_exact(entries.get(name)) for name in names), *cells], note)
        for entries, note, *cells in zip(labels, notes, *columns.values(), strict=True)
    ]
    return table([*names, *columns], rows, left=())


def label(games: CaseTable, row: int) -> dict[str, Any]:
    case = games.run.cases[games.rows[row]]
    return {name: json_number(case[name]) for name in ("seed", *games.run.problem.features)}


def one_case(games: CaseTable) -> list[list[Line]]:
    """The row, the output and the stderr of the only case in `games`."""
    run, row = games.run, int(games.rows[0])
    return [
        case_table(games, list(games.data_names)),
        _excerpt("output", run.output(row), WIDTH),
        _excerpt("stderr", run.stderr(row), 10 * WIDTH),
    ]


def case_rows(games: CaseTable) -> list[dict[str, Any]]:
    """The store's fields, the relative score, the message and the `[DATA]` values."""
    stored = games.run.case_dicts()
    return [
        stored[row] | {"relative": relative, "best": json_number(best)}
        for row, relative, best in zip(
            games.rows, games.relative.tolist(), games.versus_best.tolist(), strict=True
        )
    ]


def _excerpt(name: str, content: bytes, width: int) -> list[Line]:
    lines = content.decode(errors="replace").splitlines()
    heading = f"{name}: {counted(len(lines), 'line')}"
    if (hidden := len(lines) - 2 * EXCERPT_LINES) > 1:
        lines[EXCERPT_LINES:-EXCERPT_LINES] = [f"({hidden:,} more; --{name} prints them all)"]
    texts = (printable(line[: 2 * width].expandtabs()) for line in lines)
    return [Line(heading, "bold"), *(Line(clipped(text, width)) for text in texts)]


def _cells(games: CaseTable, name: str, column: Column) -> list[Cell]:
    values = column.tolist()
    if is_text(column):
        return values
    if name == "seed" or name in games.run.problem.features:
        return [_exact(json_number(value)) for value in values]
    if name in DECIMALS:
        return [fixed(value, DECIMALS[name]) for value in values]
    if name in games.stored_names:
        return list(map(amount, values))
    large = games.large_integers(name)
    return [_datum(large.get(row, value)) for row, value in enumerate(values)]


def _exact(value: float | None) -> str:
    if value is None:
        return MISSING
    return f"{value:.6g}" if isinstance(value, float) else str(value)


def _datum(value: float) -> Cell:
    """A `[DATA]` value as the solver printed it, if it has no more digits than printf gives."""
    if math.isnan(value):
        return MISSING
    if math.isfinite(value) and abs(value) >= 1e6:
        return amount(value)
    return f"{value:,.7g}"


def write_csv(games: CaseTable, file: TextIO) -> None:
    names, data = [*games.stored_names, "relative", "best", "message"], games.data_names
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(map(_inert, [*names, *data]))
    for row in case_rows(games):
        values = [row[name] for name in names] + [row["data"].get(name) for name in data.values()]
        writer.writerow(map(_inert, values))


def write_files(games: CaseTable, folder: Path, force: bool = False) -> None:
    """Write `in/0000.txt`, `out/0000.txt` and `err/0000.txt`, and so on for each case."""
    folders = [folder / name for name in ("in", "out", "err")]
    used = [path for path in folders if path.exists() and any(path.iterdir())]
    if used and not force:
        raise UserError(f"{used[0]} already has files in it; name a new folder, or add --force")
    for path in folders:
        path.mkdir(parents=True, exist_ok=True)
    run, seeds = games.run, games["seed"].tolist()
    # A seed may come more than once, with different fixed sizes.
    numbers = seeds if len(set(seeds)) == len(seeds) else games["index"].tolist()
    for number, row in zip(numbers, games.rows.tolist(), strict=True):
        contents = run.input(row), run.output(row), run.stderr(row)
        for path, content in zip(folders, contents, strict=True):
            Output(None, force).write(path / f"{number:04}.txt", content)


def _inert(value: object) -> object:
    """A value for CSV. Text gets a leading quote if a spreadsheet would run it as a formula."""
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value}"
    return json_number(value)
