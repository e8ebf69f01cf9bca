"""Which cards a report on runs has, and in what order."""

from collections.abc import Sequence

import numpy as np

from ahc022.solver.errors import UserError
from ahc022.tester.analysis.apart import require_same_judging
from ahc022.tester.analysis.case_table import CaseTable
from ahc022.tester.analysis.groups import main_feature
from ahc022.tester.analysis.ladder import Ladder
from ahc022.tester.analysis.run_index import RunIndex
from ahc022.tester.commands.options.contest import Contest
from ahc022.visualizer.palette import GREY
from ahc022.visualizer.report import ratings, scores, weakness
from ahc022.visualizer.report.cases import case_table
from ahc022.visualizer.report.page import Card, Section

CHARTED = GREY  # as many runs as have a colour of their own
MOST_MAPS = 4


def run_sections(
    run_index: RunIndex, names: Sequence[str], kept: int, options: Sequence[str], contest: Contest
) -> list[Section]:
    runs = list(map(run_index.find, names))
    problem_runs = run_index.problem_runs(runs[0])
    for run in runs:
        if run not in problem_runs.runs:
            if run.problem.identity == runs[0].problem.identity:
                require_same_judging(runs[0], run)
            raise UserError(f"runs {runs[0].name} and {run.name} are of different problems")
        if not len(run.cases):
            raise UserError(f"run {run.name} has no finished case")
    tables = list(map(problem_runs.table, runs))
    board = scores.scoreboard(tables)
    if len(tables) > CHARTED:
        board.note += f" The charts show the first {CHARTED} runs; all are rated."
        del tables[CHARTED:]
    feature, ladder = main_feature(tables), Ladder(problem_runs)

    overview = [board]
    rated = [ratings.run_ratings(ladder, tables), ratings.case_ratings(ladder)]
    if feature:
        overview += [scores.by_feature(tables, feature), scores.by_band(tables)]
        rated.append(ratings.breaking(tables, feature))
    rated.append(ratings.advice(ladder, tables[-1]))
    differences = [
        card
        for index, games in enumerate(tables[1:], 1)
        for card in scores.difference(tables[0], games, index)
    ]
    tabs = {s.run.name: [*_weaknesses(s), case_table(s, kept, options, contest)] for s in tables}
    sections = [
        Section("Scores", overview),
        Section("Differences", differences),
        Section("One run", tabs=tabs),
        Section("Ratings", rated),
    ]
    return [section for section in sections if section.cards or section.tabs]


def _weaknesses(games: CaseTable) -> list[Card]:
    problem, feature = games.run.problem, main_feature([games])
    cards = (
        [weakness.costs(games, problem.costs.parts, feature)] if problem.costs and feature else []
    )
    cards.append(weakness.time(games, feature or "seed"))
    others = [name for name in problem.features if name != feature and np.ptp(games[name]) > 0]
    return cards + [weakness.score_map(games, name, feature or "") for name in others[:MOST_MAPS]]
