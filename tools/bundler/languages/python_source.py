"""A Python solver's local modules, and the interpreter that says where it looks for them."""

import ast
import os
import re
import sys
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ahc022.bundler.project import StoredProject
from ahc022.solver.errors import UserError
from ahc022.solver.table import Rule, values_for
from ahc022.tester.core.case import Case
from ahc022.tester.core.game import Limits
from ahc022.tester.process.supervisor import supervise

# It goes before the solver's first line, and notes the search path at each import.
REPORTER = """
def _ahc022_report(event="import", _=None, seen=[], sys=__import__("sys")):
    if event == "import" and sys.path != seen:
        seen[:] = sys.path
        with open(%r, "a") as report:
            print(ascii([sys.executable, sys.implementation.name, *map(str, seen)]), file=report)
_ahc022_report()
__import__("sys").addaudithook(_ahc022_report)
"""
INSTALLED = r"-packages\b|/lib\w*/(python|pypy)[\d.]+t?(/lib-dynload|\.zip)?$"
REPORT_LIMITS = Limits(seconds=20)


class Interpreter(NamedTuple):
    """`folders` are those on its search path that are neither its own nor installed packages."""

    program: str
    kind: str
    folders: Sequence[Path]


class Module(NamedTuple):
    is_package: bool
    text: str


def ask_interpreter(project: StoredProject, main: Path) -> Interpreter:
    """Start the stored solver with no input. It stops when it reads, which is after its imports."""
    version, content = project.subject.version, main.read_bytes()
    report, text = project.root.with_name("search-path"), project.read(main)
    report.touch()
    values = values_for([Rule(rule.values) for rule in project.subject.table], {})
    main.write_text(with_start(text, main, REPORTER % str(report)), "utf-8")
    program = version.solver.program(project.root, Case(0, {}), values, version.unset)
    supervise(program, Path(os.devnull), REPORT_LIMITS)
    main.write_bytes(content)
    lines = [ast.literal_eval(line) for line in report.read_text().splitlines()]
    lines = lines or [[sys.executable, "cpython", str(main.parent)]]
    names = dict.fromkeys(name for line in lines for name in line[2:])
    folders = [project.folder / name for name in names if not re.search(INSTALLED, name)]
    return Interpreter(lines[0][0], lines[0][1], folders)


def with_start(text: str, path: Path, start: str) -> str:
    """With more code at the start. Only a docstring may come before `from __future__`."""
    futures = [n for n in parse(text, path).body if getattr(n, "module", "") == "__future__"]
    lines, first = text.split("\n"), (futures[-1].end_lineno or 0) if futures else 0
    whole = "\n".join([*lines[:first], start, *lines[first:]])
    return re.sub(r"\A(.*\n)?([ \t]*#.*)coding[:=]", r"\1\2was ", whole)  # it is UTF-8 now


def local_modules(
    project: StoredProject, main: Path, package: str, folders: Sequence[Path], theirs: Sequence[str]
) -> dict[str, Module]:
    """Those that `main` imports, by name. One of `theirs` counts only if the project has it."""
    modules: dict[str, Module] = {}
    waiting = list(imported(parse(project.read(main), main), package))
    while waiting:
        name = waiting.pop()
        top = name.partition(".")[0]
        near = folders[:1] if top in sys.stdlib_module_names else folders
        near = [f for f in near if top not in theirs or f.is_relative_to(project.home)]
        bases = [folder.joinpath(*name.split(".")) for folder in near if name not in modules]
        files = (p for base in bases for p in (base / "__init__.py", Path(f"{base}.py")))
        if file := next(filter(Path.is_file, files), None):
            module = modules[name] = Module(file.name == "__init__.py", project.read(file))
            inside = name if module.is_package else name.rpartition(".")[0]
            waiting += imported(parse(module.text, file), inside)
        elif top not in (*sys.stdlib_module_names, *theirs) and any(
            any(base.glob("**/*.py")) for base in bases
        ):
            modules[name] = Module(True, "")
    return modules


def imported(tree: ast.Module, package: str) -> Iterator[str]:
    """Every name that might be a module, each after the packages that hold it."""
    for node in ast.walk(tree):
        names = []
        if isinstance(node, ast.Import):
            names = [alias.name.split(".") for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            parts = package.split(".") if package and node.level else []
            parts = parts[: len(parts) + 1 - node.level] + (node.module or "").split(".")
            names = [[*filter(None, parts), alias.name] for alias in node.names]
        for parts in names:
            yield from (".".join(parts[:end]) for end in range(1, len(parts) + 1))


def parse(text: str, path: Path) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except SyntaxError as error:
        raise UserError(f"{path.name}, line {error.lineno}: {error.msg}") from None
