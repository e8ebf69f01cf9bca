"""Write input files, byte for byte as the official generator does.

Each line of SEEDS_FILE is `seed` or `seed L N S`, where 0 leaves a value free. The files are
numbered by line, not by seed: in/0000.txt, in/0001.txt and so on. A range such as 0-99, or the
name of a list (quick, tuning, validation, system), may stand in place of the file.
"""

import argparse
from pathlib import Path

from ahc022.solver.errors import UserError
from ahc022.tester.commands.options.common import add_config_option, add_force_option
from ahc022.tester.commands.options.contest import Contest
from ahc022.tester.core.output import Output
from ahc022.tester.core.seeds import parse_list, parse_spec
from ahc022.tester.core.text import read_text


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("seeds", metavar="SEEDS_FILE")
    parser.add_argument(
        "-d", "--dir", type=Path, default=Path("in"), help="where to write (default: in)"
    )
    add_force_option(parser)
    add_config_option(parser)


def main(args: argparse.Namespace) -> int:
    problem, path = Contest(args.config).problem, Path(args.seeds)
    if not (generator := problem.generator):
        raise UserError(f"{problem.name} has no generator here")
    if path.is_file():
        seeds = parse_list(read_text(path), args.seeds, generator)
    else:
        seeds = parse_spec(args.seeds, generator)
    inputs = enumerate(map(problem.input_of, generator.cases(seeds)))
    Output("gen", args.force).write_all({args.dir / f"{k:04}.txt": text for k, text in inputs})
    return 0
