"""Write input files, with the contest's generator.

    ahc022 gen 0-999                 in/0000.txt to in/0999.txt
    ahc022 gen seeds.txt --dir big   one file for each line
    ahc022 gen 0-99 --fix N=20       with one of the generator's options

As with the official generators, the files are numbered by line, and not by seed. `run` and `tune`
make the cases that they need themselves.
"""

import argparse
import os
from pathlib import Path

from ahc022.cli.options import add_config_option, add_force_option, bench_from
from ahc022.solver.errors import UserError
from ahc022.tester.core.output import Output
from ahc022.tester.play.selection import with_fixed


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("seeds", metavar="SEEDS", help="a file of seeds, or as for `run --seeds`")
    parser.add_argument(
        "-d", "--dir", type=Path, default=Path("in"), help="where to write (default: in)"
    )
    parser.add_argument(
        "--fix", action="append", default=[], metavar="NAME=25", help="fix the value of a feature"
    )
    add_force_option(parser)
    add_config_option(parser)


def main(args: argparse.Namespace) -> int:
    problem = bench_from(args).problem
    if not (generator := problem.generator):
        raise UserError(f"{problem.name} has no generator: set `generator` under [problem]")
    is_file = os.path.isfile(args.seeds)
    spec = f"./{args.seeds}" if is_file and "/" not in args.seeds else args.seeds
    cases = generator.cases(with_fixed(generator, problem, spec, args.fix))
    inputs = enumerate(map(problem.input_of, cases))
    Output("gen", args.force).write_all({args.dir / f"{k:04}.txt": text for k, text in inputs})
    return 0
