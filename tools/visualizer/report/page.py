"""The report's page, and which cards it has on runs.

A report is one file. It holds the pages of the worst cases, and a command for each other case.
"""

import shlex
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np
from plotly.offline import get_plotlyjs

from ahc022.solver.errors import UserError
from ahc022.tester.analysis.case_table import CaseTable
from ahc022.tester.analysis.comparison import require_comparable
from ahc022.tester.analysis.groups import main_feature
from ahc022.tester.analysis.run_index import ProblemRuns
from ahc022.tester.store.run import Run
from ahc022.tester.views.ratings import too_few_runs
from ahc022.tester.views.scoreboard import Scoreboard
from ahc022.tester.workbench import Workbench
from ahc022.visualizer.case_page import case_page, drawn
from ahc022.visualizer.pages import render
from ahc022.visualizer.palette import GREY
from ahc022.visualizer.report import ratings, scores, weakness
from ahc022.visualizer.report.cards import CaseColumn, CaseList, Section, blobs_of, cards_of
from ahc022.visualizer.report.cases import case_table
from ahc022.visualizer.scenes import failure, stored_scene

CHARTED = GREY  # as many runs as have a colour of their own

Kept = Mapping[tuple[Run, int], str]
"""The pages of some games, by run and row."""


def tables_of(problem_runs: ProblemRuns, runs: Sequence[Run]) -> list[CaseTable]:
    for run in runs:
        if run.problem.identity == runs[0].problem.identity:
            require_comparable(runs[0], run)
        if run not in problem_runs.runs:
            raise UserError(f"runs {runs[0].name} and {run.name} are of different problems")
        run.require_cases()
    return list(map(problem_runs.table, runs))


def run_sections(board: Scoreboard, tables: Sequence[CaseTable]) -> list[Section]:
    overview, charted = [scores.scoreboard(board, tables)], tables[:CHARTED]
    if len(tables) > CHARTED:
        overview[0].note += f" The charts that compare runs show only the first {CHARTED}."
    if feature := main_feature(charted):
        overview += [scores.by_feature(board, charted, feature), scores.by_band(board, charted)]
    overview += weakness.breaking(charted)
    rated = ratings.rating_cards(board.problem_runs, tables, tables[-1])
    if too_few_runs(board.problem_runs):  # One line is not worth a section.
        overview, rated = overview + rated, []
    differences = [
        card
        for index, games in enumerate(charted[1:], 1)
        for card in scores.difference(board, tables[0], games, index, tabs=True)
    ]
    tabs = {
        games.run.name: [*weakness.maps(games), *weakness.spending(games), case_table(games)]
        for games in tables
    }
    sections = [
        Section("Scores", overview),
        Section("Differences", differences),
        Section("Curves", scores.curves(charted)),
        Section("One run", tabs=tabs),
        Section("Ratings", rated),
    ]
    return [section for section in sections if section.cards or section.tabs]


def worst_pages(
    bench: Workbench, board: Scoreboard, tables: Sequence[CaseTable], count: int
) -> Kept:
    """The pages of each run's `count` worst games, and of its worst game in every band."""
    pages = {}
    for games in tables:
        games = games.worst(len(games))
        in_bands = np.unique(board.bands.bucket[games.entries], return_index=True)[1]
        for row in np.union1d(games.rows[:count], games.rows[in_bands]).tolist():
            scene = stored_scene(games.run, row)
            pages[games.run, row] = case_page(scene, drawn(bench, games.run.problem, scene))
    return pages


def report_page(title: str, sections: Sequence[Section], kept: Kept, options: Sequence[str]) -> str:
    """The report as HTML. `options` are the words that another command needs to find the runs."""
    names = {game: f"case{number}" for number, game in enumerate(kept)}
    for card in cards_of(sections):
        if card.cases:
            _add_openings(card.cases, names, options)
    pages = {names[game]: page.encode(errors="replace") for game, page in kept.items()}
    blobs = blobs_of(sections) | pages
    return render("web/report", blobs, title=title, sections=sections, plotly=get_plotlyjs())


def _add_openings(cases: CaseList, names: Kept, options: Sequence[str]) -> None:
    """Add what web/report.js shows when a row is clicked: a page, or else a command."""
    plays = cache(lambda run: Counter(run.cases["seed"].tolist()))
    commands, failures, pages = [], [], []
    for games, row in cases.games:
        run, stored = games.run, int(games.rows[row])
        seed = int(run.cases["seed"][stored])
        address = games.address(row) if plays(run)[seed] > 1 else ["--seed", str(seed)]
        commands.append(shlex.join(["ahc022", "vis", "--run", run.name, *options, *address]))
        failures.append(failure(run, stored))
        pages.append(names.get((run, stored), ""))
    cases.more = {"commands": commands, "failures": failures, "pages": pages}
    if rows := [row for row, page in enumerate(pages) if page]:
        words = ["open" if page else None for page in pages]
        cases.columns.append(CaseColumn("view", words, tones=dict.fromkeys(rows, "link")))
