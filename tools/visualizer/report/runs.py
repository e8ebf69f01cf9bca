"""Which cards a report on runs has, and in what order."""

from collections.abc import Sequence

from ahc022.solver.errors import UserError
from ahc022.tester.analysis.case_table import CaseTable
from ahc022.tester.analysis.comparison import require_same_judging
from ahc022.tester.analysis.groups import BAND, main_feature
from ahc022.tester.analysis.run_index import ProblemRuns
from ahc022.tester.store.run import Run
from ahc022.tester.views.scoreboard import Scoreboard
from ahc022.visualizer.palette import GREY
from ahc022.visualizer.report import ratings, scores, weakness
from ahc022.visualizer.report.board import scoreboard
from ahc022.visualizer.report.cards import Section
from ahc022.visualizer.report.cases import case_table

CHARTED = GREY  # as many runs as have a colour of their own


def tables_of(problem_runs: ProblemRuns, runs: Sequence[Run]) -> list[CaseTable]:
    for run in runs:
        if run.problem.identity == runs[0].problem.identity:
            require_same_judging(runs[0], run)
        if run not in problem_runs.runs:
            if run.problem.identity == runs[0].problem.identity:
                require_same_judging(runs[0], run)
            raise UserError(f"runs {runs[0].name} and {run.name} are of different problems")
        if not len(run.cases):
            raise UserError(f"run {run.name} has no finished case")
    return list(map(problem_runs.table, runs))


def run_sections(problem_runs: ProblemRuns, tables: Sequence[CaseTable]) -> list[Section]:
    board = Scoreboard(problem_runs, BAND)
    overview = [scoreboard(board, tables, links=len(tables) <= CHARTED)]
    if len(tables) > CHARTED:
        overview[0].note += f" The charts show the first {CHARTED} runs; all are rated."
        tables = tables[:CHARTED]
    if feature := main_feature(tables):
        overview += [scores.by_feature(tables, feature), scores.by_band(board, tables)]
    differences = [
        card
        for index, games in enumerate(tables[1:], 1)
        for card in scores.difference(board, tables[0], games, index, tabs=True)
    ]
    tabs = {
        games.run.name: [*weakness.maps(games), *weakness.spending(games), case_table(games)]
        for games in tables
    }
    sections = [
        Section("Scores", overview),
        Section("Differences", differences),
        Section("One run", tabs=tabs),
        Section("Ratings", ratings.rating_cards(problem_runs, tables, tables[-1])),
    ]
    return [section for section in sections if section.cards or section.tabs]
