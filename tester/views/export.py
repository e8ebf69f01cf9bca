"""A run's cases as files for other programs."""

import csv
from pathlib import Path
from typing import TextIO

from ahc022.solver.errors import UserError
from ahc022.tester.analysis.case_table import CaseTable
from ahc022.tester.core.numbers import json_number
from ahc022.tester.core.output import Output
from ahc022.tester.views.cases import case_rows


def write_csv(games: CaseTable, file: TextIO) -> None:
    names, data = [*games.stored_names, "relative", "best", "message"], games.data_names
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(map(_inert, [*names, *data]))
    for row in case_rows(games):
        values = [row[name] for name in names] + [row["data"].get(name) for name in data.values()]
        writer.writerow(map(_inert, values))


def write_files(games: CaseTable, folder: Path, force: bool = False) -> None:
    """`in/0000.txt`, `out/0000.txt` and `err/0000.txt`, as the official tools name them."""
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
    """A spreadsheet would run text that starts like a formula."""
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value}"
    return json_number(value)
