"""The report's page. It is one file, so it holds the pages of a few cases, and commands for all."""

import shlex
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache

from plotly.offline import get_plotlyjs

from ahc022.tester.store.run import Run
from ahc022.visualizer.pages import render
from ahc022.visualizer.report.cards import Section, blobs_of, cards_of
from ahc022.visualizer.report.grid import Column, Grid
from ahc022.visualizer.scenes import failure

Kept = Mapping[tuple[Run, int], str]
"""The pages of some games, by run and row."""


def report_page(title: str, sections: Sequence[Section], kept: Kept, options: Sequence[str]) -> str:
    """`options` are the words that another command needs to find the runs."""
    names = {game: f"case{number}" for number, game in enumerate(kept)}
    for card in cards_of(sections):
        if card.cases:
            _add_openings(card.cases, names, options)
    pages = {names[game]: page.encode(errors="replace") for game, page in kept.items()}
    blobs = blobs_of(sections) | pages
    return render("web/report", blobs, title=title, sections=sections, plotly=get_plotlyjs())


def _add_openings(grid: Grid, names: Kept, options: Sequence[str]) -> None:
    """What web/report.js shows when a row is clicked."""
    plays = cache(lambda run: Counter(run.cases["seed"].tolist()))
    commands, failures, pages = [], [], []
    for games, row in grid.games:
        run, stored = games.run, int(games.rows[row])
        seed = int(run.cases["seed"][stored])
        address = games.address(row) if plays(run)[seed] > 1 else ["--seed", str(seed)]
        commands.append(shlex.join(["ahc022", "vis", "--run", run.name, *options, *address]))
        failures.append(failure(run, stored))
        pages.append(names.get((run, stored), ""))
    grid.more = {"commands": commands, "failures": failures, "pages": pages}
    if rows := [row for row, page in enumerate(pages) if page]:
        words = ["open" if page else None for page in pages]
        grid.columns.append(Column("view", words, tones=dict.fromkeys(rows, "link")))
