"""Say whether run B is really better than run A, and where.

The cases that both played are paired by content. The result is the mean difference B - A under
the contest's measure, with a 95% interval. A failed case stays in the mean, as the worst score.

  ahc022 compare              the last two runs
  ahc022 compare A            A with the latest run
  ahc022 compare best latest
  ahc022 compare A B --split  which run to use on which cases
"""

import argparse
from functools import partial

from ahc022.cli.options import add_by_option, add_index_options, add_where_option, bench_from
from ahc022.tester.analysis.groups import BAND
from ahc022.tester.views import comparison as view
from ahc022.tester.views.data import change_lines
from ahc022.tester.views.text import show, show_json


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("a", nargs="?", metavar="A", help="the baseline (default: the run before the latest)")
    add("b", nargs="?", metavar="B", default="latest", help="the challenger (default: latest)")
    add_by_option(parser, "group by this feature or formula; A,B gives a two-way table")
    add(
        "--split",
        action="store_true",
        help="find the feature and the threshold at which switching between the runs gains most",
    )
    add_where_option(parser)
    add_index_options(parser)


def main(args: argparse.Namespace) -> int:
    comparison = bench_from(args).compare(args.a, args.b, args.where, args.measure, args.against)
    ways = [comparison.buckets(by) for by in dict.fromkeys(args.by or [BAND])]
    if args.json:
        split = {"split": view.split_json(comparison)} if args.split else {}
        show_json(view.comparison_json(comparison, ways) | split)
        return 0
    show(
        view.introduction(comparison),
        *map(partial(view.gap_table, comparison), ways, comparison.gaps(*ways)),
        view.extremes(comparison),
        change_lines(comparison),
        view.conclusion(comparison, ways),
        view.split_advice(comparison) if args.split else [],
    )
    return 0
