"""Show a scoreboard of the stored runs, under the contest's measure, overall and by band.

  ahc022 list                 every run, best first
  ahc022 list --cases         raw scores, a row for each case and a column for each leading run
  ahc022 list A B C --cases   the same for these runs

Runs are compared only on the cases that both have played.
"""

import argparse
from typing import Any

import numpy as np

from ahc022.cli.common import positive_integer
from ahc022.cli.options import add_by_option, add_index_options, add_where_option, index_from
from ahc022.solver.errors import UserError
from ahc022.tester.analysis.case_table import CaseTable, filtered
from ahc022.tester.analysis.comparison import apart_note
from ahc022.tester.analysis.run_index import ProblemRuns
from ahc022.tester.analysis.seed_table import seed_table
from ahc022.tester.store.run import Run
from ahc022.tester.views.scoreboard import Scoreboard, seed_json, seed_lines
from ahc022.tester.views.text import Line, prose, show, show_json

SIDE_BY_SIDE = 5


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("runs", nargs="*", metavar="RUN", help="only these runs, in this order")
    add(
        "--sort",
        choices=("score", "time", "name"),
        type=str.lower,
        help="best first (the default), newest first, or by name",
    )
    add("-n", "--limit", type=positive_integer, metavar="N", help="only the first N runs")
    add_by_option(parser, "make the bands of this feature or formula")
    add("--cases", action="store_true", help="a table of cases by runs, with each best marked")
    add_where_option(parser, "with --cases: ")
    add_index_options(parser)


def main(args: argparse.Namespace) -> int:
    if args.where and not args.cases:
        raise UserError("--where goes with --cases here; `show` and `compare` take it too")
    run_index = index_from(args)
    named = list(dict.fromkeys(map(run_index.find, args.runs)))
    document: dict[str, list[Any]] = {"runs": []}
    blocks: list[list[Line]] = []
    groups, experiments = run_index.by_problem(), list[str]()
    for problem_runs in groups:
        if not (shown := _shown(problem_runs, named, args)):
            continue
        if problem_runs.is_experiment and not (named or args.json or groups[-1].is_experiment):
            experiments += [games.run.name for games in shown]
            continue
        if args.json:
            document["runs"] += map(Scoreboard(problem_runs, *args.by).json, shown)
        if args.cases:
            found = seed_table(_matching(shown, args.where))
            if args.json:
                document.setdefault("cases", []).extend(seed_json(found))
            else:
                blocks.append(seed_lines(found) + _left_out(problem_runs, shown))
        elif not args.json:
            blocks.append(Scoreboard(problem_runs, *args.by).lines(shown))
    if args.json:
        show_json(document)
    elif blocks:
        others = f"Runs at another time scale show if you name them: {', '.join(experiments)}"
        show(*blocks, prose(apart_note(run_index.runs)), prose(others * bool(experiments), "dim"))
    else:
        show(prose(f"There are no runs in {run_index.store.root}; `ahc022 run` makes one."))
    return 0


def _shown(
    problem_runs: ProblemRuns, named: list[Run], args: argparse.Namespace
) -> list[CaseTable]:
    tables = problem_runs.tables[::-1]
    if named:
        tables = [problem_runs.table(run) for run in named if run in problem_runs.position]
    if args.sort == "score" or not (args.sort or named):
        tables.sort(key=lambda games: problem_runs.standings.order.index(games.run))
    elif args.sort == "time":
        tables.sort(key=lambda games: games.run.info.started, reverse=True)
    elif args.sort == "name":
        tables.sort(key=lambda games: games.run.name)
    if args.cases and not (named or args.limit or args.json):
        latest = [games for games in tables[SIDE_BY_SIDE:] if games.run is problem_runs.runs[-1]]
        return tables[:SIDE_BY_SIDE] + latest
    return tables[: args.limit]


def _matching(tables: list[CaseTable], conditions: list[str]) -> list[CaseTable]:
    """The cases on which any of the runs meets the conditions."""
    if not conditions:
        return tables
    keys = np.concatenate([filtered(games, conditions, or_none=True)["key"] for games in tables])
    if not len(keys):
        raise UserError(f"no case is left after {', '.join(conditions)}")
    return [games.take(np.isin(games["key"], keys)) for games in tables]


def _left_out(problem_runs: ProblemRuns, shown: list[CaseTable]) -> list[Line]:
    if len(shown) == len(problem_runs.runs):
        return []
    text = f"These are {len(shown):,} of {len(problem_runs.runs):,} runs."
    return prose(f"{text} Name the runs, or give -n, to see others.", "dim")
