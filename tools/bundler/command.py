"""Write the one file to submit to AtCoder, as Python (CPython).

It is built from the solver's own source, plays the same games as `ahc022 solve` with the same
parameters, and needs only what the judge has.
"""

import argparse
import base64
import lzma
import re
from importlib.resources import files
from pathlib import Path

from ahc022 import solver
from ahc022.solver import machine
from ahc022.solver.errors import UserError
from ahc022.solver.settings import checked
from ahc022.solver.table import Table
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


def bundle(table: Table) -> str:
    root = Path(solver.__file__).parent
    paths = {f"ahc022/solver/{p.relative_to(root).as_posix()}": p for p in sorted(root.rglob("*"))}
    text = {name: p.read_text("utf-8") for name, p in paths.items() if p.suffix in (".py", ".toml")}
    data = {name: _base64(p.read_bytes()) for name, p in paths.items() if p.suffix == ".npz"}
    values = {
        "TABLE": repr([(dict(rule.values), dict(rule.ranges)) for rule in table]),
        "FILES": _dictionary({"ahc022/__init__.py": ""} | text),
        "DATA": _dictionary(data),
        "MACHINE_CODE": _literal(_base64(lzma.compress(machine.object_code(machine.JUDGE)))),
    }
    launcher = files("ahc022.bundler").joinpath("launcher.py").read_text("utf-8")
    blank = re.compile(rf"^({'|'.join(values)})(: .*)? = .*", re.MULTILINE)
    return blank.sub(lambda found: f"{found[1]} = {values[found[1]]}", launcher)


def _base64(data: bytes) -> str:
    return base64.encodebytes(data).decode()


def _dictionary(texts: dict[str, str]) -> str:
    return "{\n" + "".join(f"{name!r}: {_literal(text)},\n" for name, text in texts.items()) + "}"


def _literal(text: str) -> str:
    """A string literal that leaves source readable."""
    return "'''" + text.replace("\\", "\\\\").replace("'", "\\'") + "'''"
