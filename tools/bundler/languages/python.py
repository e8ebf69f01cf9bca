"""Python: local modules are kept as text, and imported from there."""

import ast
import re
import shutil
import subprocess
import sys
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path

from ahc022.bundler.languages import Runnable
from ahc022.bundler.project import StoredProject
from ahc022.bundler.variants import Variant, condition
from ahc022.solver.errors import UserError
from ahc022.tester.core.problem import Problem

SUFFIXES = (".py",)
COMMENT = "#"
MAIN = r"__name__\s*==\s*.__main__"
BUILT_IN = ("abs", "min", "max", "round")

IMPORTER = """
    import importlib.util

    class Bundled:
        def find_spec(self, name, path=None, target=None):
            if name in modules:
                return importlib.util.spec_from_loader(name, self, is_package=modules[name][0])

        def create_module(self, spec):
            return None

        def exec_module(self, module):
            module.__file__ = __file__
            exec(compile(modules[module.__name__][1], module.__name__, "exec"), vars(module))

    sys.meta_path.insert(0, Bundled())
"""
PEEK = """
    import math
    from contextlib import suppress

    try:  # Look at the top of the input, and leave it for the solver to read.
        text = os.pread(0, 4096, 0)
    except OSError:
        text = sys.stdin.buffer.peek()
    top = [float(word) for word in text.split()[:%d]]
"""


def named_sources(project: StoredProject) -> list[Path]:
    words = list(project.command)
    if "-m" in words[:-1]:
        module = words[words.index("-m") + 1].replace(".", "/")
        words = [f"{module}.py", f"{module}/__main__.py"]
    return project.named(words, project.folder, SUFFIXES)[:1]


def bundle(
    project: StoredProject, sources: list[Path], variants: Sequence[Variant], problem: Problem
) -> str:
    main = sources[0].resolve()
    text = project.read(main)
    root = project.folder.resolve() if "-m" in project.command else main.parent
    package = ".".join(main.parent.relative_to(root).parts) if main.is_relative_to(root) else ""
    modules: dict[str, tuple[bool, str]] = {}
    _gather(project, _parse(text, main), package, root, modules)

    lines = ["def _ahc022_prepare():", "    import os, sys", ""]
    if modules:
        entries = [f"        {k!r}: ({p}, {literal(t)})," for k, (p, t) in modules.items()]
        lines += ["    modules = {", *entries, "    }", IMPORTER]
    if len(variants) > 1:
        lines.append(PEEK % len(problem.input_features))
    for ranges, env, arguments in variants:
        holds = " and ".join(condition(ranges, problem, _call))
        applied = [f"os.environ.update({dict(env)!r})", f"sys.argv[1:] = {list(arguments)!r}"]
        if holds:
            lines += ["    with suppress(ArithmeticError, ValueError):", f"        if {holds}:"]
            lines += [f"            {line}" for line in [*applied, "return"]]
        else:
            lines += [f"    {line}" for line in applied]
            break
    lines += ["", "", "_ahc022_prepare()", f"__package__ = {package!r}\n" if package else ""]

    # Only a docstring may come before `from __future__`.
    futures = [n for n in _parse(text, main).body if getattr(n, "module", "") == "__future__"]
    source, start = text.split("\n"), (futures[-1].end_lineno or 0) if futures else 0
    whole = "\n".join([*source[:start], *lines, *source[start:]])
    return re.sub(r"\A(.*\n)?([ \t]*#.*)coding[:=]", r"\1\2was ", whole)  # it is UTF-8 now


def build_alone(project: StoredProject, sources: list[Path], file: Path) -> Runnable:
    named = [
        word for word in project.command if re.fullmatch(r"(python|pypy)[\d.]*", Path(word).name)
    ]
    places = [str(project.place(project.folder, w)) if "/" in w else w for w in named]
    python = next(filter(None, map(shutil.which, places)), sys.executable)
    # A launcher such as pyenv's needs the environment, so it is asked for the real interpreter.
    asked = [python, "-c", "import sys; print(sys.executable)"]
    return file, [subprocess.check_output(asked, cwd=project.folder, text=True).strip(), file.name]


def _gather(
    project: StoredProject,
    tree: ast.Module,
    package: str,
    root: Path,
    modules: dict[str, tuple[bool, str]],
) -> None:
    """Add each local module that this one imports: whether it is a package, and its text."""
    for name in _imported(tree, package):
        base = root.joinpath(*name.split("."))
        files = [
            p for p in (base / "__init__.py", base.with_name(f"{base.name}.py")) if p.is_file()
        ]
        if name in modules:
            continue
        if files:
            is_package, text = files[0].name == "__init__.py", project.read(files[0])
            modules[name] = is_package, text
            inside = name if is_package else name.rpartition(".")[0]
            _gather(project, _parse(text, files[0]), inside, root, modules)
        elif name not in sys.stdlib_module_names and any(base.glob("**/*.py")):
            modules[name] = True, ""


def _imported(tree: ast.Module, package: str) -> Iterator[str]:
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


def _parse(text: str, path: Path) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except SyntaxError as error:
        raise UserError(f"{path.name}, line {error.lineno}: {error.msg}") from None


def _call(name: str, arguments: list[str]) -> str:
    return f"{name if name in BUILT_IN else f'math.{name}'}({', '.join(arguments)})"


def literal(text: str) -> str:
    """A string literal that leaves source readable."""
    return "'''" + text.replace("\\", "\\\\").replace("'", "\\'") + "'''"
