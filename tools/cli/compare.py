"""Say whether run B is really better than run A, and where.

The cases that both played are paired by content. The result is the mean difference B - A under
the contest's measure, with a 95% interval. A failed case stays in the mean, as the worst score.

  ahc022 compare              the last two runs
  ahc022 compare A            A with the latest run
  ahc022 compare best latest
"""

import argparse

from ahc022.cli.options import add_index_options, add_where_option, bench_from
from ahc022.tester.analysis.groups import BAND, buckets
from ahc022.tester.views import comparison as view
from ahc022.tester.views.text import show, show_json


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("a", nargs="?", metavar="A", help="the baseline (default: the run before the latest)")
    add("b", nargs="?", metavar="B", default="latest", help="the challenger (default: latest)")
    add(
        "--by",
        default=BAND,
        metavar="FEATURE",
        help="group by this feature or formula; two with a comma between give a two-way table",
    )
    add_where_option(parser)
    add_index_options(parser)


def main(args: argparse.Namespace) -> int:
    comparison = bench_from(args).compare(args.a, args.b, args.where, args.measure, args.against)
    if args.json:
        show_json(view.comparison_json(comparison, args.by))
        return 0
    found, gaps = buckets([comparison.b], args.by), comparison.gaps(args.by)
    show(
        view.introduction(comparison),
        view.gap_table(comparison, found, gaps),
        view.extremes(comparison),
        view.conclusion(comparison, found, gaps),
    )
    return 0
