"""Say whether run B is really better than run A, and where.

The cases that both played are paired by content. The result is the mean difference B - A under
the contest's measure, with a 95% interval. A failed case stays in the mean, as the worst score.

  ahc022 compare              the last two runs
  ahc022 compare A            A with the latest run
  ahc022 compare best latest
"""

import argparse

from ahc022.solver.errors import UserError
from ahc022.tester.analysis.case_table import CaseTable, filtered
from ahc022.tester.analysis.comparison import compare, require_same_judging
from ahc022.tester.analysis.groups import BAND, buckets
from ahc022.tester.analysis.run_index import RunIndex
from ahc022.tester.commands.options.reading import add_index_options, add_where_option, index_from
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
    a, b = _tables(index_from(args), args.a, args.b)
    comparison = compare(a, filtered(b, args.where, not_outcome=True))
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


def _tables(run_index: RunIndex, a: str | None, b: str) -> tuple[CaseTable, CaseTable]:
    second = run_index.table(b)
    if a is not None:
        return run_index.table(a), second
    if (before := run_index.before(second.run)) is None:
        for other in reversed(run_index.runs):
            if other.problem.identity == second.run.problem.identity:
                require_same_judging(other, second.run)
        raise UserError(f"there is no earlier run to compare {second.run.name} with")
    return run_index.table(before.name), second
