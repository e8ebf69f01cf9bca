"""Write input files, byte for byte as the official generator does.

Each line of SEEDS_FILE is `seed` or `seed L N S`, where 0 leaves a value free. The files are
numbered by line, not by seed: in/0000.txt, in/0001.txt and so on. A range such as 0-99, or the
name of a list (quick, tuning, validation, system), may stand in place of the file.
"""

import argparse
from pathlib import Path

from ahc022.tester.cases import format_case
from ahc022.tester.generator import generate
from ahc022.tester.options import read_text
from ahc022.tester.seed_lists import parse_list, parse_spec


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("seeds", metavar="SEEDS_FILE")
    parser.add_argument(
        "-d", "--dir", type=Path, default=Path("in"), help="where to write (default: in)"
    )


def main(args: argparse.Namespace) -> int:
    path = Path(args.seeds)
    seeds = parse_list(read_text(path), args.seeds) if path.is_file() else parse_spec(args.seeds)
    args.dir.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        (args.dir / f"{number:04}.txt").write_bytes(format_case(generate(*seed)).encode())
    return 0
