"""Search for better parameters, and check the winner on fresh cases.

  ahc022 tune --param T=0.1:100:log K=10:100:10 MODE=fast,slow --set T=2 K=30 --games 800
  ahc022 tune --param HOT=1:100:log COLD=0.01:HOT:log --minutes 10     COLD stays below HOT
  ahc022 tune --by SIZE --minutes 60                    a rule for each band of a feature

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
from ahc022.tester.commands.options.reading import add_measure_option
from ahc022.tester.commands.options.study import make_plan
from ahc022.tester.core.files import write_whole
from ahc022.tester.core.output import Output
from ahc022.tester.store.folder import check_name
from ahc022.tester.store.layout import STUDIES
from ahc022.tester.tuning import storage
from ahc022.tester.tuning.budget import Budget
from ahc022.tester.tuning.params_file import format_table
from ahc022.tester.tuning.study import conduct
from ahc022.tester.views import study as view
from ahc022.tester.views.study_progress import Progress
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
        help="what to tune: also LOW:HIGH:log, LOW:HIGH:STEP or choices A,B,C; whole numbers mean "
        "an integer. For a built-in solver, NAME alone is its declared range, and `all` adds "
        "the rest",
    )
    add(
        "--games", type=whole_number, metavar="N", help="search this many games; the replay follows"
    )
    add("--trials", type=whole_number, metavar="N", help=f"or more trials for each band ({TRIALS})")
    add("--minutes", type=positive_number, metavar="M", help="or search this long")
    add(
        "--by",
        **words,
        metavar="FEATURE",
        help="tune each band apart; FEATURE=16,100 sets the cuts",
    )
    add(
        "--cases",
        type=positive_integer,
        default=CASES,
        metavar="N",
        help=f"for each band, without --seeds ({CASES})",
    )
    add("--replay", type=positive_integer, metavar="N", help="most fresh cases (3 times as many)")
    add("--name", help="a study to create, resume or join")
    add("--from", dest="earlier", metavar="STUDY", help="first try this study's best trials")
    add("-o", "--output", type=Path, metavar="FILE", help="also write the parameter file here")
    add("--json", action="store_true", help="print only JSON on stdout")
    add_measure_option(parser)
    add_force_option(parser)
    add_table_options(parser)
    add_batch_options(parser)


def whole_number(text: str) -> int:
    return 0 if text == "0" else positive_integer(text)


def _budget(args: argparse.Namespace) -> Budget:
    given = (args.trials, args.games, args.minutes and 60 * args.minutes)
    if all(limit is None for limit in given):
        return Budget(trials=TRIALS)
    return Budget(*(math.inf if limit is None else limit for limit in given))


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
    name = None if args.name is None else check_name(args.name)
    begun = storage.identity(storage.folder_of(results, name)) if name else {}
    plan = make_plan(args, contest, begun)
    earlier = storage.load(results, args.earlier) if args.earlier else None
    if args.earlier and not earlier:
        raise UserError(f"there is no study {args.earlier!r} in {results}")
    with Progress() as progress:
        folder, verdict = conduct(plan, contest.store, name, _budget(args), earlier, progress)

    table = format_table(verdict.table(plan.start))
    params = args.output or folder / storage.PARAMS
    risky = folder / storage.RISKY if any(f.held_back for f in verdict.findings) else None
    report = view.document(verdict) | {
        "name": folder.name,
        "params": str(params),
        "risky_params": risky and str(risky),
        "database": str(folder / storage.DATABASE),
        "trials": progress.trials,
        "games": progress.games,
    }
    write_whole(folder / storage.PARAMS, table)
    if risky:
        write_whole(risky, format_table(verdict.table(plan.start, risky=True)))
    else:
        (folder / storage.RISKY).unlink(missing_ok=True)
    write_whole(folder / storage.VERDICT, json.dumps(report) + "\n")
    if args.output:
        try:
            output.write(args.output, table)
        except UserError as error:
            raise UserError(f"{error}. The result is in {folder / storage.PARAMS}") from None
    if args.json:
        print(json.dumps(report))
    else:
        show(*view.text(verdict, params, risky))
    return 0
