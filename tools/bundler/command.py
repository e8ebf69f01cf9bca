"""Write the one file to submit to AtCoder, as Python (CPython).

It is built from the solver's own source, plays the same games as `ahc022 solve` with the same
parameters, and needs only what the judge has.
"""

import argparse
from pathlib import Path

from ahc022.bundler.own import bundle
from ahc022.solver.errors import UserError
from ahc022.solver.settings import checked
from ahc022.tester.commands.options.common import add_table_options, table_from

SIZE_LIMIT = 512 * 1024


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", type=Path, default=Path("Main.py"), help="default: %(default)s"
    )
    parser.add_argument(
        "--force", action="store_true", help="overwrite a file that is not an earlier bundle"
    )
    add_table_options(parser)


def main(args: argparse.Namespace) -> int:
    data = bundle(checked(table_from(args))).encode()
    if len(data) > SIZE_LIMIT:
        raise UserError(f"the submission takes {len(data)} bytes; the judge allows {SIZE_LIMIT}")
    heading = data.splitlines()[0]
    old = args.output.read_bytes() if args.output.is_file() else b""
    if old and not old.startswith(heading) and not args.force:
        raise UserError(f"{args.output} exists and is not a bundle; choose another -o, or --force")
    args.output.write_bytes(data)
    print(f"Wrote {args.output} ({len(data) / 1024:.0f} KiB of the {SIZE_LIMIT >> 10} allowed)")
    return 0
