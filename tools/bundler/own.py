"""Our solver as one file: its source, its learnt fields and its machine code."""

import base64
import lzma
import re
from importlib.resources import files
from pathlib import Path

from ahc022 import solver
from ahc022.solver import machine
from ahc022.solver.table import Table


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
