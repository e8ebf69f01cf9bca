"""The options that the commands which read results have in common."""

import argparse

from ahc022.tester.analysis.run_index import RunIndex
from ahc022.tester.commands.options.common import add_results_options, positive_number
from ahc022.tester.commands.options.contest import contest_from
from ahc022.tester.core.measure import MEASURES


def add_index_options(parser: argparse.ArgumentParser) -> None:
    add_results_options(parser)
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
        help="what scores are relative to: the estimated contest best (the default for AHC022), "
        "or the best stored score on each case (always, for other problems)",
    )


def add_where_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--where",
        "--only",
        action="append",
        default=[],
        metavar="CONDITION",
        help="keep only some cases, such as S=100-256, 'wrong>0' or 'status!=AC'; may be repeated",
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
