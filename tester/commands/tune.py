"""Search for better parameters, and check the winner on fresh cases.

  ahc022 tune --trials 100                      our solver, over its declared ranges
  ahc022 tune --by S --minutes 60               a rule for each band of S, the pattern included
  ahc022 tune --param T=0.1:100:log --param K=1:8 --param MODE=fast,slow --set K=3 -- ./a.out

A solver's command gets each value as an environment variable, and in place of {NAME}.
The first trial is the baseline: --params and --set, or else nothing set. It is kept unless the
winner is clearly better on cases that had no part in the search. The same --name resumes a study.
"""

import argparse
import json
import math
from pathlib import Path
from typing import Any

from ahc022.solver.errors import UserError
from ahc022.tester.commands.options.batch import add_batch_options
from ahc022.tester.commands.options.common import (
    add_force_option,
    add_table_options,
    positive_integer,
    positive_number,
)
from ahc022.tester.commands.options.contest import contest_from
from ahc022.tester.commands.options.study import make_plan
from ahc022.tester.core.files import write_whole
from ahc022.tester.core.output import Output
from ahc022.tester.store.folder import check_name
from ahc022.tester.store.layout import STUDIES
from ahc022.tester.tuning import storage, summary
from ahc022.tester.tuning.params_file import format_table
from ahc022.tester.tuning.progress import Progress
from ahc022.tester.tuning.study import Budget, conduct
from ahc022.tester.views.text import show

TRIALS = 100
CASES = 60


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the study").add_argument
    words: dict[str, Any] = {"nargs": "+", "action": "extend", "default": []}
    add(
        "--param",
        **words,
        metavar="NAME=LOW:HIGH",
        help="what to tune: also LOW:HIGH:log, or choices A,B,C; two whole ends mean an integer. "
        "For our solver, NAME alone is its declared range, and `all` adds every tunable one",
    )
    add("--trials", type=whole_number, metavar="N", help=f"more trials, for each band ({TRIALS})")
    add("--minutes", type=positive_number, metavar="M", help="search this long; the replay follows")
    add("--by", **words, metavar="S", help="tune each band apart; S=16,100 says where bands start")
    add(
        "--cases",
        type=positive_integer,
        default=CASES,
        metavar="N",
        help=f"for each band, without --seeds ({CASES})",
    )
    add("--replay", type=positive_integer, metavar="N", help="fresh cases (3 times as many)")
    add("--name", help="a study to create, resume or join")
    add("--from", dest="earlier", metavar="STUDY", help="first try this study's best trials")
    add("-o", "--output", type=Path, metavar="FILE", help="also write the parameter file here")
    add("--json", action="store_true", help="print only JSON on stdout")
    add_force_option(parser)
    add_table_options(parser)
    add_batch_options(parser)


def whole_number(text: str) -> int:
    return 0 if text == "0" else positive_integer(text)


def _checked_output(args: argparse.Namespace, results: Path) -> Output:
    """`-o` may also replace a study's result, or the `--params` file that it carries on from."""
    kept = results.glob(f"{STUDIES}/*/{storage.PARAMS}")
    tables = {path.read_bytes() for path in kept}
    output = Output("tune", args.force, tables.__contains__)
    if args.params:
        output.allow(args.params)
    if args.output:
        output.check(args.output)
    return output


def main(args: argparse.Namespace) -> int:
    contest = contest_from(args)
    results = contest.store.root
    output = _checked_output(args, results)
    plan = make_plan(args, contest)
    name = None if args.name is None else check_name(args.name)
    earlier = storage.load(results, args.earlier) if args.earlier else None
    if args.earlier and not earlier:
        raise UserError(f"there is no study {args.earlier!r} in {results}")
    trials = (math.inf if args.minutes else TRIALS) if args.trials is None else args.trials
    budget, progress = Budget(trials, 60 * (args.minutes or math.inf)), Progress()
    folder, verdict = conduct(plan, contest.store, name, budget, earlier, progress)

    table = format_table(verdict.table(plan.start))
    params = args.output or folder / storage.PARAMS
    report = summary.document(verdict) | {
        "name": folder.name,
        "params": str(params),
        "database": str(folder / storage.DATABASE),
        "trials": progress.trials,
        "games": progress.games,
    }
    write_whole(folder / storage.PARAMS, table)
    write_whole(folder / storage.VERDICT, json.dumps(report) + "\n")
    if args.output:
        try:
            output.write(args.output, table)
        except UserError as error:
            raise UserError(f"{error}. The result is in {folder / storage.PARAMS}") from None
    if args.json:
        print(json.dumps(report))
    else:
        show(*summary.text(verdict, params))
    return 0
