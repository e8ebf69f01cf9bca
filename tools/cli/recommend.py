"""Pick the cases worth studying for a run, and a short list of seeds worth running.

The cases to study are those that a run of this strength solves about half the time.
The short list should put runs in the same order as all the cases do. It is either fitted to the
stored runs, or spread evenly over the main feature: whichever does better in a test.

  ahc022 recommend -o short.txt
  ahc022 run --seeds short.txt
"""

import argparse
from pathlib import Path

from ahc022.cli.common import positive_integer
from ahc022.cli.options import (
    add_force_option,
    add_index_options,
    add_run_argument,
    add_threshold_option,
    add_where_option,
    index_from,
)
from ahc022.solver.errors import UserError
from ahc022.tester.analysis.advice import shortlist, widest, worth_studying
from ahc022.tester.analysis.case_table import filtered
from ahc022.tester.analysis.ladder import Ladder, check_size
from ahc022.tester.core.output import Output
from ahc022.tester.views.ratings import (
    advice_json,
    requirement,
    shortlist_lines,
    study_table,
    trial_table,
)
from ahc022.tester.views.text import show, show_json


def configure(parser: argparse.ArgumentParser) -> None:
    add, count = parser.add_argument, positive_integer
    add_run_argument(parser)
    add("-o", "--output", type=Path, metavar="FILE", help="write the short list to this file")
    add("-n", "--size", type=count, default=30, metavar="N", help="its length (default: 30)")
    add("--method", choices=("fitted", "even"), help="how to make it (default: the better way)")
    add("--study", type=count, default=10, metavar="N", help="cases to study (default: 10)")
    add_force_option(parser)
    add_where_option(parser)
    add_threshold_option(parser, "the run's own median")
    add_index_options(parser)


def main(args: argparse.Namespace) -> int:
    output = Output("recommend", args.force)
    if args.output:
        output.check(args.output)
    run_index = index_from(args)
    games = run_index.table(args.run)
    games.run.require_cases()
    problem_runs = run_index.problem_runs(games.run)
    check_size(problem_runs)
    ladder = Ladder(problem_runs, args.threshold)
    if args.threshold is None:
        ladder = ladder.at_level_of(games)
    study = worth_studying(ladder, filtered(games, args.where), args.study)
    pool = filtered(widest(ladder, games, args.size), args.where)
    short = shortlist(ladder, pool, args.size, args.method)
    if args.method == "fitted" and short.method != "fitted":
        raise UserError(f"a list cannot be fitted: {requirement(short)}")
    if args.output:
        output.write(args.output, "".join(f"{line}\n" for line in short.games.seed_list()))
    if args.json:
        show_json(advice_json(ladder, study, short))
    else:
        show(study_table(ladder, study), trial_table(short), shortlist_lines(short, args.output))
    return 0
