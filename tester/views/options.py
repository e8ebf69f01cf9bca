"""The options that the commands which read results have in common."""

import argparse

from ahc022.tester.analysis.library import Library
from ahc022.tester.config import add_results_options, results_from


def add_library_options(parser: argparse.ArgumentParser) -> None:
    add_results_options(parser)
    add_against_option(parser)
    parser.add_argument("--json", action="store_true", help="print JSON instead of tables")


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


def library_from(args: argparse.Namespace) -> Library:
    return Library(results_from(args), args.against)


def positive_integer(text: str) -> int:
    if not (text.strip().isdecimal() and int(text) > 0):
        raise argparse.ArgumentTypeError(f"expected a whole number above 0, got {text!r}")
    return int(text)


def positive_number(text: str) -> float:
    if not 0 < float(text) < float("inf"):
        raise argparse.ArgumentTypeError(f"expected a number above 0, got {text!r}")
    return float(text)
