"""A run's table of cases, with the worst of them kept in the page."""

import shlex
from collections.abc import Sequence

from ahc022.tester.analysis.case_table import CaseTable
from ahc022.tester.commands.options.contest import Contest
from ahc022.tester.core.numbers import json_number
from ahc022.tester.store.run import Run
from ahc022.tester.views.cases import column_names, title
from ahc022.visualizer.case_page import case_page
from ahc022.visualizer.report.page import Card
from ahc022.visualizer.scenes import failure, stored_scene

DECIMALS = {"relative": 3, "seconds": 2}


def case_table(games: CaseTable, kept: int, options: Sequence[str], contest: Contest) -> Card:
    """`options` are the words that another command needs to find the run."""
    run = games.run
    columns = [
        {
            "title": title(run.problem, name),
            "values": _values(games, name),
            "decimals": DECIMALS.get(name),
        }
        for name in [*column_names(games), *games.data_names]
    ]
    pages = {row: _page(contest, run, row) for row in games.worst(kept).rows.tolist()}
    cases = {
        "name": run.name,
        "command": shlex.join(["ahc022", "vis", "--run", run.name, *options, "--seed"]),
        "columns": columns,
        "failures": [failure(run, row) for row in games.rows],
        "kept": list(pages),
    }
    note = "Click a heading to sort. A click on one of the worst cases opens its game."
    return Card("Cases", note, cases=cases, pages=pages, wide=True)


def _values(games: CaseTable, name: str) -> list[float | str | None]:
    values = games.column(name).tolist()
    if name == "seed":  # JavaScript's numbers cannot hold 64 bits
        return list(map(str, values))
    return list(map(json_number, values))


def _page(contest: Contest, run: Run, row: int) -> str:
    scene = stored_scene(run, row)._replace(home=contest.home)
    return case_page(scene, contest.painter_of(run.problem, scene.input).draw(scene))
