"""Options that most commands have. This module is light, as `solve` loads it for each game."""

import argparse
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ahc022.solver.errors import UserError
from ahc022.solver.table import Rule, parse_assignments, parse_table
from ahc022.tester.core.text import read_text


def add_results_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--results", type=Path, metavar="DIR", help="the folder of stored runs (default: results)"
    )
    add_config_option(parser)


def add_config_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--config",
        type=Path,
        metavar="FILE",
        help="the settings file (default: ahc022.toml, in this folder or one above it)",
    )


def add_force_option(parser: argparse.ArgumentParser) -> None:
    """For every command that writes a file; see `core.output`."""
    parser.add_argument(
        "--force", action="store_true", help="also replace a file that this command did not write"
    )


def results_words(args: argparse.Namespace) -> list[str]:
    """What a suggested command needs in order to find the same runs."""
    given = {"--results": args.results, "--config": args.config}
    return [word for option, path in given.items() if path for word in (option, str(path))]


def resume_command(name: str, args: argparse.Namespace) -> str:
    return shlex.join(["ahc022", "run", "--resume", name, *results_words(args)])


def add_table_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--set",
        nargs="+",
        action="extend",
        default=[],
        metavar="NAME=VALUE",
        help="set the solver's parameters; for ours, see `ahc022 solve --help`",
    )
    parser.add_argument(
        "--params",
        type=Path,
        metavar="FILE",
        help="a parameter file, as `ahc022 tune` writes; --set overrides it",
    )


def table_from(args: argparse.Namespace) -> list[Rule]:
    rules = parse_table(read_text(args.params), str(args.params)) if args.params else []
    return [*rules, parse_assignments(args.set)]


@contextmanager
def only_for_ahc022(command: str) -> Iterator[None]:
    """In another contest, say so, and not what is wrong with the input as one of AHC022."""
    try:
        yield
    except UserError:
        from ahc022.tester.commands.options.contest import Contest  # which is slow to load

        Contest().require_built_in(f"`ahc022 {command}`")
        raise


def positive_integer(text: str) -> int:
    if not (text.strip().isdecimal() and int(text) > 0):
        raise argparse.ArgumentTypeError(f"expected a whole number above 0, got {text!r}")
    return int(text)


def positive_number(text: str) -> float:
    if not 0 < float(text) < float("inf"):
        raise argparse.ArgumentTypeError(f"expected a number above 0, got {text!r}")
    return float(text)
