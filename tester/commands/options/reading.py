"""The options that the commands which read results have in common."""

import argparse

from ahc022.tester.analysis.run_index import RunIndex
from ahc022.tester.commands.options.common import add_results_options, positive_number
from ahc022.tester.commands.options.contest import contest_from
from ahc022.tester.core.problem import MEASURES


def add_index_options(parser: argparse.ArgumentParser, measure: bool = True) -> None:
    add_results_options(parser)
    if measure:
        add_measure_option(parser)
    add_against_option(parser)
    parser.add_argument("--json", action="store_true", help="print JSON instead of tables")


def add_measure_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--measure",
        choices=MEASURES,
        type=str.lower,
        help="how the contest adds up its cases (default: `measure` in the settings, or relative)",
    )


def add_against_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--against",
        choices=("contest", "best"),
        type=str.lower,
        help="what a relative score divides by: the contest's estimated best (the default, for a "
        "problem that has one), or the best stored score on each case",
    )


def add_where_option(parser: argparse.ArgumentParser, when: str = "") -> None:
    parser.add_argument(
        "--where",
        "--only",
        action="append",
        default=[],
        metavar="CONDITION",
        help=f"{when}keep only some cases, as in seed=0-9, 'seconds>1.5' or 'status!=AC'; takes "
        "features and formulas too, and may be repeated",
    )


def add_threshold_option(parser: argparse.ArgumentParser, default: str) -> None:
    parser.add_argument(
        "--threshold",
        type=positive_number,
        metavar="X",
        help=f"the relative score that solves a case (default: {default})",
    )


def index_from(args: argparse.Namespace) -> RunIndex:
    return RunIndex(contest_from(args).store, args.against, getattr(args, "measure", None))
