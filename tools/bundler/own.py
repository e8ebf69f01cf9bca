"""Our solver as one file: its source, its learnt fields and its machine code."""

import ast
import base64
import lzma
import re
import sys
from collections.abc import Collection
from importlib.resources import files
from importlib.util import decode_source
from pathlib import Path

from ahc022 import solver
from ahc022.bundler.languages.python import literal
from ahc022.solver import machine
from ahc022.solver.errors import UserError
from ahc022.solver.table import Table
from ahc022.tester.problems.ahc022.own_solver import user_files, with_files_renamed


def bundle(table: Table, libraries: Collection[str]) -> str:
    """The text of the file. `libraries` are the packages that the judge has."""
    root = Path(solver.__file__).parent
    paths = {f"ahc022/solver/{p.relative_to(root).as_posix()}": p for p in sorted(root.rglob("*"))}
    text = {name: p.read_text("utf-8") for name, p in paths.items() if p.suffix in (".py", ".toml")}
    data = {name: _base64(p.read_bytes()) for name, p in paths.items() if p.suffix == ".npz"}
    # The submission does not tell where on the user's disk a file was.
    short = {name: f"{k}/{Path(name).name}" for k, name in enumerate(user_files(table))}
    table = with_files_renamed(table, short.__getitem__)
    values = {
        "OWN_FILES": _dictionary({short[name]: _own_source(name, libraries) for name in short}),
        "TABLE": repr([(dict(rule.values), dict(rule.ranges)) for rule in table]),
        "FILES": _dictionary({"ahc022/__init__.py": ""} | text),
        "DATA": _dictionary(data),
        "MACHINE_CODE": literal(_base64(lzma.compress(machine.object_code(machine.JUDGE)))),
    }
    launcher = files("ahc022.bundler").joinpath("launcher.py").read_text("utf-8")
    blank = re.compile(rf"^({'|'.join(values)})(: .*)? = .*", re.MULTILINE)
    return blank.sub(lambda found: f"{found[1]} = {values[found[1]]}", launcher)


def _own_source(name: str, libraries: Collection[str]) -> str:
    source, known = decode_source(Path(name).read_bytes()), {*sys.stdlib_module_names, *libraries}
    for node in ast.walk(ast.parse(source)):
        if not isinstance(node, ast.Import | ast.ImportFrom):
            continue
        package = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
        for module in (package + alias.name for alias in node.names):
            if not module.startswith("ahc022.solver") and module.partition(".")[0] not in known:
                raise UserError(f"{name}, line {node.lineno}: the judge has no module {module}")
    return source


def _base64(data: bytes) -> str:
    return base64.encodebytes(data).decode()


def _dictionary(texts: dict[str, str]) -> str:
    return "{\n" + "".join(f"{name!r}: {literal(text)},\n" for name, text in texts.items()) + "}"
