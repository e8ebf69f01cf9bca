"""Write the one file to submit to AtCoder, as Python (CPython).

It is built from the solver's own source, plays the same games as `ahc022 solve` with the same
parameters, and needs only what the judge has.
"""

import argparse
from pathlib import Path

from ahc022.bundler.own import bundle
from ahc022.solver.errors import UserError
from ahc022.solver.settings import checked
from ahc022.tester.commands.options.common import add_force_option, add_table_options, table_from
from ahc022.tester.core.output import Output

SIZE_LIMIT = 512 * 1024
HEADING = b'"""A solver for AtCoder Heuristic Contest 022, written by `ahc022 bundle`.'


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", type=Path, default=Path("Main.py"), help="default: %(default)s"
    )
    add_force_option(parser)
    add_table_options(parser)


def main(args: argparse.Namespace) -> int:
    output = Output("bundle", args.force, lambda start: start.startswith(HEADING))
    output.check(args.output)
    data = bundle(checked(table_from(args))).encode()
    if len(data) > SIZE_LIMIT:
        raise UserError(f"the submission takes {len(data)} bytes; the judge allows {SIZE_LIMIT}")
    output.write(args.output, data)
    print(f"Wrote {args.output} ({len(data) / 1024:.0f} KiB of the {SIZE_LIMIT >> 10} allowed)")
    return 0
