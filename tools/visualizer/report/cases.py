"""A run's table of cases, with the worst of them kept in the page."""

import shlex
from collections.abc import Sequence

from ahc022.tester.analysis.case_table import CaseTable
from ahc022.tester.core.numbers import json_number
from ahc022.tester.store.run import Run
from ahc022.tester.views.cases import column_names, title
from ahc022.visualizer.game_page import game_page
from ahc022.visualizer.pages import render
from ahc022.visualizer.report.page import Card
from ahc022.visualizer.stored import case_label, drawable, failure, stored_game

DECIMALS = {"relative": 3, "seconds": 2}
LONGEST_LOG = 100_000


def case_table(games: CaseTable, kept: int, options: Sequence[str]) -> Card:
    """`options` are the words that another command needs to find the run."""
    run = games.run
    has_picture = drawable(run, 0)
    columns = [
        {
            "title": title(run.problem, name),
            "values": _values(games, name),
            "decimals": DECIMALS.get(name),
        }
        for name in [*column_names(games), *games.data_names]
    ]
    pages = {row: _page(run, row) for row in games.worst(kept).rows.tolist()}
    verb = ["vis", "--run"] if has_picture else ["show"]
    cases = {
        "name": run.name,
        "command": shlex.join(["ahc022", *verb, run.name, *options, "--seed"]),
        "columns": columns,
        "failures": [failure(run, row) for row in games.rows],
        "kept": list(pages),
    }
    what = "game" if has_picture else "input, output and stderr"
    note = f"Click a heading to sort. A click on one of the worst cases opens its {what}."
    return Card("Cases", note, cases=cases, pages=pages, wide=True)


def _values(games: CaseTable, name: str) -> list[float | str | None]:
    values = games.column(name).tolist()
    if name == "seed":  # JavaScript's numbers cannot hold 64 bits
        return list(map(str, values))
    return list(map(json_number, values))


def _page(run: Run, row: int) -> str:
    if drawable(run, row):
        return game_page(case_label(run, row), [stored_game(run, row)])
    logs = {
        "Stderr": run.stderr(row).decode(errors="replace"),
        "Output": run.output(row).decode(errors="replace"),
        "Input": run.input(row).decode(errors="replace"),
    }
    return render("logs", {}, title=case_label(run, row), logs=logs, longest=LONGEST_LOG)
