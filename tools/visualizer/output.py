"""The `-o` option of both commands."""

import argparse
from pathlib import Path

from ahc022.tester.commands.options.common import add_force_option
from ahc022.tester.core.output import Output

# Every page of ours has had this line, and a contest's own vis.html has not.
PAGE_MARK = b"""<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-"""


def add_output_option(parser: argparse.ArgumentParser, default: str, *suffixes: str) -> None:
    """Other suffixes are refused, so that a slip cannot overwrite an input or a solver's output."""
    wanted = " or ".join(suffixes)

    def path(text: str) -> Path:
        if Path(text).suffix.lower() not in suffixes:
            raise argparse.ArgumentTypeError(f"the name must end in {wanted}, got {text!r}")
        return Path(text)

    parser.add_argument(
        "-o",
        "--output",
        type=path,
        default=default,
        metavar="FILE",
        help=f"the {wanted} file to write (default: {default})",
    )
    add_force_option(parser)


def checked_output(command: str, args: argparse.Namespace) -> Output:
    output = Output(command, args.force, lambda start: PAGE_MARK in start[:1000])
    output.check(args.output)
    return output
