"""Rate the stored runs against each other, and their cases against the runs.

A run's rating is on the Elo scale: 400 points more is ten wins to one on a shared case. Runs on
different cases are comparable as long as shared cases link them. A case's difficulty is the
rating with a 50% chance to solve it. A run's breaking point is the value of the main feature at
which half of its games go wrong. Ratings need 8 runs that share a case.
"""

import argparse

import numpy as np

from ahc022.cli.options import add_index_options, add_threshold_option, index_from
from ahc022.solver.errors import UserError
from ahc022.tester.analysis.ladder import Ladder, breaking_points, check_size
from ahc022.tester.analysis.run_index import ProblemRuns, RunIndex
from ahc022.tester.views.ratings import (
    breaking_lines,
    case_blocks,
    ratings_json,
    run_table,
    too_few_runs,
)
from ahc022.tester.views.text import counted, prose, show, show_json


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--cases", action="store_true", help="list every case, not just a few")
    parser.add_argument(
        "--problem", metavar="NAME", help="whose runs to rate (default: the latest run's problem)"
    )
    add_threshold_option(parser, "the median of the stored ones")
    add_index_options(parser, measure=False)


def main(args: argparse.Namespace) -> int:
    run_index = index_from(args)
    problem_runs = _problem_runs(run_index, args.problem)
    check_size(problem_runs)
    ladder, breaking = Ladder(problem_runs, args.threshold), breaking_points(problem_runs.tables)
    order = np.lexsort((-ladder.ratings.rating, ladder.ratings.group))
    if args.json:
        show_json(ratings_json(ladder, breaking, order))
        return 0
    if reason := too_few_runs(problem_runs):
        show(prose(reason), breaking_lines(problem_runs, breaking))
        return 0
    others = len(run_index.runs) - len(problem_runs.runs)
    aside = f"Left out: {counted(others, 'run')} of another problem or scorer." if others else ""
    show(run_table(ladder, breaking, order), prose(aside), *case_blocks(ladder, args.cases))
    return 0


def _problem_runs(run_index: RunIndex, problem: str | None) -> ProblemRuns:
    if problem is None:
        return run_index.problem_runs()
    by_problem = {
        problem_runs.problem.name: problem_runs for problem_runs in run_index.by_problem()
    }
    if problem not in by_problem:
        raise UserError(f"no run is of {problem!r}; there are: {', '.join(by_problem) or 'none'}")
    return by_problem[problem]
