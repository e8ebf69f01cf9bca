"""Patterns and decoders in the user's own files, as in `--set pattern=mine.py`.

A table names such a file by its absolute path. A submission carries its text, in SHIPPED.
"""

import contextlib
import sys
import traceback
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from ahc022.solver.errors import UserError
from ahc022.solver.table import Value

SHIPPED: dict[str, str] = {}  # source, by the name that the submission's table has for the file


def is_file_name(value: Value) -> bool:
    return str(value).lower().endswith(".py")


def full_name(name: str) -> str:
    return name if name in SHIPPED else str(Path(name).expanduser().resolve())


def member(name: str, attribute: str) -> Any:
    if not hasattr(_module(name), attribute):
        raise UserError(f"{name} does not define `{attribute}`; see docs/own-parts.md")
    return getattr(_module(name), attribute)


@cache
def _module(name: str) -> ModuleType:
    """Run the file once, which declares its parameters."""
    if name not in SHIPPED and not Path(name).is_file():
        raise UserError(f"there is no file {name}")
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = name
    try:
        code = compile(SHIPPED.get(name) or Path(name).read_bytes(), name, "exec")
        with contextlib.redirect_stdout(sys.stderr):  # stdout may be the judge's
            exec(code, vars(module))
    except Exception as error:
        lines = [f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == name]
        place = f"{name}, line {lines[-1]}" if lines else name
        reason = error if isinstance(error, UserError) else f"{type(error).__name__}: {error}"
        raise UserError(f"{place}: {reason}") from None
    return module
