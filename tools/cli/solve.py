"""Play one game of AHC022 on stdin and stdout, as AtCoder's judge or `ahc022 judge` expects.

    ahc022 judge ahc022 solve < in/0000.txt > out.txt

The first game after an install takes a few seconds more, to compile.
"""

import argparse
import textwrap

from ahc022.cli.common import add_table_options, only_for_ahc022, table_from
from ahc022.solver.pipe import solve
from ahc022.solver.settings import PARAMS, checked


def configure(parser: argparse.ArgumentParser) -> None:
    add_table_options(parser)
    lines = ["parameters (a preset's table may override a default for some L, N and S):"]
    for param in sorted(PARAMS.values(), key=lambda param: param.parts):
        used = f" For {', '.join(param.parts)}." if param.parts else ""
        text = f"{param.doc}: {param.domain}.{used}"
        lines.append(f"  {param.name}={param.default}")
        lines += textwrap.wrap(text, 94, initial_indent=" " * 6, subsequent_indent=" " * 6)
    parser.epilog = "\n".join(lines)


def main(args: argparse.Namespace) -> int:
    table = checked(table_from(args))
    with only_for_ahc022("solve"):
        solve(table, free_compile=True)
    return 0
