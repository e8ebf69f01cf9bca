"""From the words of a command line to the command that they name, and its exit code."""

import argparse
import os
import sys
from collections.abc import Mapping, Sequence
from importlib import import_module
from typing import Any

from ahc022.solver.errors import UserError
from ahc022.tester.core import interrupts

CommandTable = Mapping[str, Mapping[str, tuple[str, str]]]
"""The type of `cli.COMMANDS`."""


class ShowVersion(argparse.Action):
    """`--version`. argparse's own action would look the version up at every start."""

    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        print("ahc022", import_module("importlib.metadata").version("ahc022"))
        parser.exit()


def dispatch(commands: CommandTable, words: Sequence[str]) -> int:
    words = words or ["--help"]
    # Our matrices are small, and parallel work is by process. Set before numpy loads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        args, unknown = build_parser(commands, words[0]).parse_known_args(words)
        if unknown:
            args.usage_error(f"unrecognized arguments: {' '.join(unknown)}")
        status: int = args.main(args)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (UserError, OSError) as error:
        if interrupts.came():
            raise
        message = str(error)
        if isinstance(error, OSError) and error.filename:
            message = f"{error.filename}: {error.strerror}"
        print(f"ahc022: {message}", file=sys.stderr)
        return 2
    return status


def build_parser(commands: CommandTable, chosen: str) -> argparse.ArgumentParser:
    """The parser of the command line. Only the `chosen` command is imported."""
    lines = ["Test, tune and visualize a solver for any heuristic contest."]
    for heading, group in commands.items():
        lines += ["", f"{heading}:", *(f"  {name:11}{text}" for name, (_, text) in group.items())]
    parser = argparse.ArgumentParser(
        prog="ahc022",
        usage="ahc022 [-h] [--version] COMMAND ...",
        description="\n".join(lines),
        epilog="`ahc022 COMMAND --help` describes a command.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action=ShowVersion, nargs=0, help="show the version and exit")
    parsers = parser.add_subparsers(
        prog="ahc022", metavar="COMMAND", required=True, help=argparse.SUPPRESS
    )
    for name, (module_name, _) in (entry for group in commands.values() for entry in group.items()):
        command = parsers.add_parser(name, formatter_class=parser.formatter_class)
        if name == chosen:
            module = import_module(f"ahc022.cli.{module_name}")
            command.description = module.__doc__
            command.set_defaults(main=module.main, usage_error=command.error)
            module.configure(command)
    return parser
