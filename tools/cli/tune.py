"""Search for better parameters, and check the winner on fresh cases.

  ahc022 tune --param T=0.1:100:log K=10:100:10 MODE=fast,slow --set T=2 K=30 --games 800
  ahc022 tune --param HOT=1:100:log COLD=0.01:HOT:log --minutes 10     COLD stays below HOT
  ahc022 tune --depends N,M --games 1000                a formula of these features for each number
  ahc022 tune --by SIZE --minutes 60                    a rule for each band of a feature

A solver's command gets each value as an environment variable, and in place of {NAME}.
The first trial is the baseline: --params and --set, or else nothing set. It is kept unless the
winner is clearly better on cases that had no part in the search. --name alone resumes a study.
"""

import argparse
import json
from pathlib import Path
from typing import Any

from ahc022.cli.common import add_table_options, positive_integer, positive_number
from ahc022.cli.options import (
    add_batch_options,
    add_force_option,
    add_measure_option,
    bench_from,
    options_from,
    results_words,
)
from ahc022.solver.errors import UserError
from ahc022.tester.core.output import Output
from ahc022.tester.store.layout import STUDIES
from ahc022.tester.tuning import storage
from ahc022.tester.tuning.plan import CASES, TRIALS, StudyOptions
from ahc022.tester.tuning.space import gather
from ahc022.tester.views.study import TrialRows, study_json, study_lines
from ahc022.tester.views.text import show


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
        "--depends",
        **words,
        metavar="FEATURE",
        help="let each number follow these features, such as N,M; the result is a formula",
    )
    add(
        "--cases",
        type=positive_integer,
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


def _checked_output(args: argparse.Namespace, results: Path) -> Output:
    """`-o` may also replace a study's result, or the `--params` file that it carries on from."""
    kept = results.glob(f"{STUDIES}/*/{storage.PARAMS}")
    tables = {path.read_bytes() for path in kept}
    output = Output("tune", args.force, tables.__contains__)
    if args.params_file:
        output.allow(args.params_file)
    if args.output:
        output.check(args.output)
    return output


def main(args: argparse.Namespace) -> int:
    bench = bench_from(args)
    output = _checked_output(args, bench.store.root)
    options: Any = {k: v for k, v in vars(args).items() if k in StudyOptions.__optional_keys__}
    with TrialRows() as rows:
        result = bench.tune(gather(args.param, {}), watcher=rows, **options | options_from(args))
    if args.output:
        try:
            output.write(args.output, result.params_file.read_bytes())
        except UserError as error:
            raise UserError(f"{error}. The result is in {result.params_file}") from None
    params = args.output or result.params_file
    if args.json:
        print(json.dumps(study_json(result) | {"params": str(params)}))
    else:
        show(*study_lines(result, params, results_words(args)))
    return 0
