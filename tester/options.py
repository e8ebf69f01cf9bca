"""Options that several commands share, and the reading of users' text files."""

import argparse
from pathlib import Path

from ahc022.solver.errors import UserError
from ahc022.solver.table import Rule, parse_assignments, parse_table

MAX_FILE_BYTES = 64 * 2**20


def read_text(path: Path | str) -> str:
    with Path(path).open("rb") as file:
        return decode(file.read(MAX_FILE_BYTES + 1), str(path))


def decode(data: bytes, source: str) -> str:
    if len(data) > MAX_FILE_BYTES:
        raise UserError(f"{source} is larger than the limit of {MAX_FILE_BYTES >> 20} MiB")
    try:
        return data.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UserError(f"{source}, line {line}: not UTF-8 text; save it as UTF-8") from None


def add_table_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--set",
        nargs="+",
        action="extend",
        default=[],
        metavar="NAME=VALUE",
        help="set parameters; `ahc022 solve --help` lists our solver's",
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
