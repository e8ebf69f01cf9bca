"""Python: local modules are kept as text, and imported from there."""

import ast
import json
import os
import re
import subprocess
import sys
import warnings
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

from ahc022.bundler.project import StoredProject
from ahc022.bundler.room import Room
from ahc022.bundler.submission import Submission, names_in_strings
from ahc022.bundler.variants import condition, text_code
from ahc022.solver.errors import UserError
from ahc022.solver.table import Rule, Value, values_for
from ahc022.tester.core.case import Case
from ahc022.tester.core.game import Limits
from ahc022.tester.core.online_judge import Toolchain
from ahc022.tester.problems.ahc022.generator import every_size
from ahc022.tester.problems.ahc022.own_solver import USE_COPY, with_files_renamed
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
# A module's code gets its true place in the one file, as numba's cache goes by file and line.
IMPORTER = """
    import importlib.util

    class Bundled:
        def find_spec(self, name, path=None, target=None):
            if name in modules:
                return importlib.util.spec_from_loader(name, self, is_package=modules[name][0])

        def create_module(self, spec):
            return None

        def exec_module(self, module):
            module.__file__, (_, line, text) = __file__, modules[module.__name__]
            exec(compile("\\n" * (line - 1) + text, __file__, "exec"), vars(module))

    sys.meta_path.insert(0, Bundled())
"""
PEEK = """
    import math
    from contextlib import suppress

    text = b""
    if not is_compile_step:  # Look at the top of the input, and leave it for the solver to read.
        try:
            text = os.pread(0, 4096, 0)
        except OSError:
            import ctypes

            copy, into = os.pipe()
            size = ctypes.CDLL(None).tee(0, into, 4096, 0) if sys.platform == "linux" else -1
            text = os.read(copy, size) if size >= 0 else sys.stdin.buffer.peek()
    top = [float(word) for word in text.split()[:%d]]
"""
JOIN = """\
    top = top or %r  # The compile step has no input, so it gets the values of one case.

    def ahc022_join(before, formula, after):
        # A formula's result has 6 significant digits, or else all its digits before the point.
        result = math.nan
        with suppress(ArithmeticError, ValueError):
            result = formula() + 0.0
        return before + format(result, ".6g" if abs(result) < 1e5 else ".0f") + after
"""
# As `sitecustomize`, it hides each installed package that the judge does not have.
GUARD = """
import sys
from importlib.machinery import BuiltinImporter, FrozenImporter, PathFinder

def hide(theirs, own=[folder for folder in sys.path if "-packages" not in folder]):
    class Judge(PathFinder):
        @classmethod
        def find_spec(cls, name, path=None, target=None):
            if path is None and name not in theirs:
                path = [p for p in sys.path if p in own or p.startswith(ROOM) or p[:1] != "/"]
            return PathFinder.find_spec(name, path, target)

    sys.meta_path[:] = BuiltinImporter, FrozenImporter, Judge
"""
NAMED_VARIABLE = (  # the uses of the environment that spell a name out, or only import it
    r"""(environ(\.get)?|getenv)\s*[(\[]\s*["']\w+["']\s*[,)\]]"""
    r"""|["']\s+(not\s+)?in\s+(os\.)?environ|\bimport .*"""
)
# An older copy of our solver lacks modules that the tester needs, so the tester is loaded first.
LOAD_TESTER = """import sys, ahc022.bundler.languages.python
for name in [name for name in sys.modules if name.startswith("ahc022.solver")]:
    del sys.modules[name]
del ahc022.solver
"""
OWN = """import json
from ahc022.bundler.own import bundle
from ahc022.solver.table import Rule
table = [Rule(*rule) for rule in json.loads(sys.argv[2])]
sys.stdout.buffer.write(bundle(table, sys.argv[3:]).encode())
"""


class Interpreter(NamedTuple):
    """A solver's Python. `folders` are the user's own folders on its search path."""

    program: str
    kind: str
    folders: Sequence[Path]


class Module(NamedTuple):
    is_package: bool
    text: str


def ask_interpreter(project: StoredProject, main: Path, values: Mapping[str, Value]) -> Interpreter:
    """Start the stored solver with no input, to learn its interpreter and its search path."""
    version, content = project.subject.version, main.read_bytes()
    report, text = project.root.with_name("search-path"), project.read(main)
    report.touch()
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
    """The source with `start` put at its top, after any `from __future__` imports."""
    futures = [n for n in parse(text, path).body if getattr(n, "module", "") == "__future__"]
    lines, first = text.split("\n"), (futures[-1].end_lineno or 0) if futures else 0
    whole = "\n".join([*lines[:first], start, *lines[first:]])
    return re.sub(r"\A(.*\n)?([ \t]*#.*)coding[:=]", r"\1\2was ", whole)  # it is UTF-8 now


def local_modules(
    project: StoredProject, main: Path, package: str, folders: Sequence[Path], theirs: Sequence[str]
) -> dict[str, Module]:
    """The user's modules that `main` imports. `theirs` are the judge's packages."""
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


def named_script(project: StoredProject) -> list[Path]:
    words = list(project.command)
    if "-m" in words[:-1]:
        module = words[words.index("-m") + 1].replace(".", "/")
        words = [f"{module}.py", f"{module}/__main__.py"]
    return project.named(words, project.folder, [".py"])[:1]


class PythonSubmission(Submission):
    @property
    def name(self) -> str:
        return "submission.py"

    @cached_property
    def text(self) -> str:
        lines = ["def _ahc022_prepare():", "    import os, sys", ""]
        lines.append('    is_compile_step = sys.argv[1:] == ["ONLINE_JUDGE"]')
        if self._modules:
            lines.append("    modules = {")
            for name, (is_package, text) in self._modules.items():
                place, text = "sys._getframe().f_lineno", f"\n{text}\npass\n"
                lines.append(f"        {name!r}: ({is_package}, {place}, {literal(text)}),")
            lines += ["    }", IMPORTER]
        if self.formula_cases or len(self.variants) > 1:
            lines.append(PEEK % len(self.problem.input_features))
        for case in self.formula_cases[:1]:
            lines.append(JOIN % [float(case[name]) for name in self.problem.input_features])
        code = partial(text_code, problem=self.problem, suffix=".py", literal=repr)
        for ranges, env, arguments in self.variants:
            pairs = ", ".join(f"{name!r}: {code(text)}" for name, text in env.items())
            words = ", ".join(map(code, arguments))
            applied = [
                f"os.environ.update({{{pairs}}})",
                f"sys.argv[1:] = sys.argv[1:] if is_compile_step else [{words}]",
            ]
            if not (holds := " and ".join(condition(ranges, self.problem, ".py"))):
                lines += [f"    {line}" for line in applied]
                break
            lines += ["    with suppress(ArithmeticError, IndexError, ValueError):"]
            lines += [f"        if {holds}:", *(f"            {x}" for x in [*applied, "return"])]
        lines += ["", "", "_ahc022_prepare()"]
        lines += [f"__package__ = {self._package!r}\n" if self._package else ""]
        main = self.sources[0]
        return self.heading("#") + with_start(self.project.read(main), main, "\n".join(lines))

    def toolchain(self) -> Toolchain:
        """The solver's own interpreter, which has its packages."""
        (program, kind, _), judge = self._interpreter, self.project.judge
        return judge.toolchain(judge.languages.get(kind, self.language), program)

    def build(self, room: Room) -> set[str] | None:
        theirs = self._build_guarded(room)
        texts = [self.project.read(self.sources[0]), *(m.text for m in self._modules.values())]
        names = {name for text in texts for name in imported(parse(text, self.sources[0]), "x")}
        known = {"x", *theirs, *self._modules, *sys.stdlib_module_names}
        made = {path.name.partition(".")[0] for path in room.folder.iterdir()}
        for name in sorted(name for name in names - known - made if "." not in name):
            room.gaps.append(
                f"The module {name} is neither in the file nor on the judge, so it cannot be "
                "imported there. Make sure that no game needs it."
            )
        code = "\n".join(texts)
        if re.search("environ|getenv", re.sub(NAMED_VARIABLE, "", code)):
            return set(re.findall(r"\w+", code))  # it works the names out
        return names_in_strings(code) if re.search("environ|getenv", code) else set()

    def _build_guarded(self, room: Room) -> list[str]:
        """Build with only the judge's packages visible, and return their names."""
        theirs = room.local.language.libraries.split()
        (guard := room.folder.with_name("guard")).mkdir()
        ending = f"ROOM = {str(room.folder.resolve())!r}\nhide({theirs!r})\n"
        (guard / "sitecustomize.py").write_text(GUARD + ending, "utf-8")
        room.env["PYTHONPATH"] = str(guard)
        room.hints.append("The judge gets only this file. Does the solver read another file?")
        room.build()
        return theirs

    @cached_property
    def _interpreter(self) -> Interpreter:
        table, case = self.subject.table, next(iter(self.formula_cases), {})
        values = values_for(table if case else [Rule(rule.values) for rule in table], case)
        return ask_interpreter(self.project, self.sources[0], values)

    @cached_property
    def _package(self) -> str:
        """The package that holds the main module, under `python -m`."""
        folder, project = self.sources[0].parent, self.project
        is_inside = "-m" in project.command and folder.is_relative_to(project.folder)
        return ".".join(folder.relative_to(project.folder).parts) if is_inside else ""

    @cached_property
    def _modules(self) -> dict[str, Module]:
        folders, theirs = self._interpreter.folders, self.language.libraries.split()
        return local_modules(self.project, self.sources[0], self._package, folders, theirs)


class OwnSubmission(PythonSubmission):
    """The built-in solver, bundled by a process that imports the subject's copy of it."""

    @property
    def name(self) -> str:
        return self.language.file

    @cached_property
    def text(self) -> str:
        project = self.project
        if self.formula_cases and not (project.home / "formula.py").exists():
            raise UserError(
                f"{self.subject.name} has a copy of our solver from before formulas. Play the "
                "formulas with `ahc022 run`, and bundle the new run"
            )
        table = with_files_renamed(self.subject.table, lambda n: project.place(project.home, n))
        code = LOAD_TESTER + USE_COPY + OWN
        words = [sys.executable, "-P", "-c", code, project.home.parent, json.dumps(table)]
        words += self.language.libraries.split()
        done = subprocess.run(list(map(str, words)), capture_output=True, encoding="utf-8")
        if done.returncode:
            reason = done.stderr.splitlines()[-1].partition("Error: ")[2]
            reason = reason.replace(str(project.root), "")
            raise UserError(f"{self.subject.name} cannot be bundled: {reason}")
        return done.stdout

    def toolchain(self) -> Toolchain:
        return self.project.judge.toolchain(self.language, sys.executable)

    def build(self, room: Room) -> None:
        self._build_guarded(room)

    def _case_features(self) -> Sequence[Mapping[str, float]]:
        """Our solver stops at a value outside its range, so no case of the judge may give one."""
        return every_size()


def literal(text: str) -> str:
    """A string literal that leaves source as it is where it can, since numba reads it there."""
    for quotes in ("'''", '"""'):
        if quotes not in text and text.endswith("\n"):
            return f"r{quotes}{text}{quotes}"
    return "'''" + text.replace("\\", "\\\\").replace("'", "\\'") + "'''"
