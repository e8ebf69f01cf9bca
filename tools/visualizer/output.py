"""The `-o` option of both commands."""

import argparse
from pathlib import Path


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


def write_page(path: Path, page: str) -> None:
    path.write_text(page, "utf-8", errors="replace")  # a file's name need not be valid text
