"""What every command may need. This module is light, as `solve` loads it for each game."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ahc022.solver.errors import UserError
from ahc022.solver.table import Rule, parse_assignments, parse_table
from ahc022.tester.core.text import half_width, read_text


def add_table_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--set",
        nargs="+",
        action="extend",
        default=[],
        metavar="NAME=VALUE",
        help="set the solver's parameters",
    )
    parser.add_argument(
        "--params",
        dest="params_file",
        type=Path,
        metavar="FILE",
        help="a parameter file, as `ahc022 tune` writes; --set overrides it",
    )


def table_from(args: argparse.Namespace) -> list[Rule]:
    path = args.params_file
    rules = parse_table(read_text(path), str(path)) if path else []
    return [*rules, parse_assignments(args.set)]


@contextmanager
def only_for_ahc022(command: str) -> Iterator[None]:
    """In another contest, replace an error by one that says the command is for AHC022."""
    try:
        yield
    except UserError:
        from ahc022.tester.settings import BUILT_IN, find_settings  # these are slow to load
        from ahc022.tester.workbench import Workbench

        bench = Workbench(find_settings())
        if bench.problem.kind != BUILT_IN:
            named = f"{bench.settings.path} names {bench.problem.name}"
            raise UserError(f"`ahc022 {command}` is for AHC022 only, and {named}") from None
        raise


def positive_integer(text: str) -> int:
    if not (text.strip().isdecimal() and int(text) > 0):
        raise argparse.ArgumentTypeError(f"expected a whole number above 0, got {text!r}")
    return int(text)


def positive_number(text: str) -> float:
    with suppress(ValueError):
        if 0 < (number := float(half_width(text))) < float("inf"):
            return number
    raise argparse.ArgumentTypeError(f"expected a number above 0, got {text!r}")
