"""C++: local headers are put in place of their `#include` lines."""

import re
from collections.abc import Iterator, Sequence
from itertools import count, pairwise
from pathlib import Path

from ahc022.bundler.languages import Runnable, compile_with
from ahc022.bundler.project import StoredProject
from ahc022.bundler.variants import Variant, condition
from ahc022.solver.errors import UserError
from ahc022.tester.core.problem import Problem

SUFFIXES = (".cpp", ".cc", ".cxx")
COMMENT = "//"
MAIN = r"\bmain\s*\([^;{}]*\)[^;{}]*\{"

ON_THE_JUDGE = ("ONLINE_JUDGE", "ATCODER")
FOR_HOME = ("LOCAL", "DEBUG", "_DEBUG", "_GLIBCXX_DEBUG")  # macros that are not meant to be sent
JUDGE_HAS = ("atcoder/", "boost/", "Eigen/")
NOT_CODE = (
    r"""//(?:\\\n|.)*|/\*[\s\S]*?\*/|R"(\w*)\([\s\S]*?\)\1"|"""
    r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'"""
)
DIRECTIVE = re.compile(
    rf"""{NOT_CODE}|^[ \t]*\#[ \t]*(?:include[ \t]*(?P<header>"[^"\n]+"|<[^>\n]+>)"""
    r"|(?P<word>pragma[ \t]+once|if\w*|el\w+|endif))",
    re.MULTILINE,
)
GUARD = re.compile(
    rf"(?:\s|{NOT_CODE})*+#\s*ifndef\s+(?P<name>\w+)(?:\s|//.*)*#\s*define\s+(?P=name)\b"
)
ARGUMENTS = re.compile(
    rf"{NOT_CODE}|\bmain\s*\([^,(){{}}]*?(\w+)\s*,[^,(){{}}]*?(\w+)[\s\[\]]*\)[^;{{}}]*\{{"
)
FUNCTIONS = {"abs": "fabs", "min": "fmin", "max": "fmax", "round": "rint"}

PEEK = """\
    // Look at the top of the input, and leave it for the solver to read.
    char text[4097] = {}, *rest = text;
    if (pread(0, text, 4096, 0) < 0) {
#ifdef __linux__
        int copy[2];
        if (pipe(copy) || tee(0, copy[1], 4096, 0) <= 0 || read(copy[0], text, 4096) < 0) return;
#endif
    }
    double top[%d];
    for (double &number : top) number = strtod(rest, &rest);
"""


def named_sources(project: StoredProject) -> list[Path]:
    return project.named(project.build, project.build_folder, SUFFIXES)


def bundle(
    project: StoredProject, sources: list[Path], variants: Sequence[Variant], problem: Problem
) -> str:
    inliner = _Inliner(project)
    text = "".join(inliner.inlined(source, ()) + "\n" for source in sources)
    macros = [macro.partition("=") for macro in dict.fromkeys(_options(project, "-D"))]
    defines = "".join(
        f"#define {name} {value if equals else 1}\n"
        for name, equals, value in macros
        if name not in (*ON_THE_JUDGE, *FOR_HOME)
    )
    if not any(variant.env or variant.arguments for variant in variants):
        return defines + text
    if any(variant.arguments for variant in variants):
        text = ARGUMENTS.sub(_with_arguments, text)
    return _parameters(variants, problem) + defines + text


def build_alone(project: StoredProject, sources: list[Path], file: Path) -> Runnable:
    compilers = [word for word in project.build if re.search(r"(g|clang|c)\+\+[-\d.]*$", word)]
    flags = [word for word in project.build if re.match("-(std=|O|m|f|l|pthread|isystem.)", word)]
    shared = [f for f in _folders(project) if any((f / name).is_dir() for name in JUDGE_HAS)]
    words = [(compilers or ["g++"])[0], "-std=gnu++20", "-O2", file.name, *flags]
    words += [*(f"-D{name}" for name in ON_THE_JUDGE), *(f"-I{folder}" for folder in shared)]
    compile_with([*words, "-o", "a.out"], file.parent)
    text, program = file.read_text("utf-8"), file.with_name("a.out").read_bytes()
    if "getenv" in text and b"setenv" in program and b"getenv" not in program:
        raise UserError(
            "built as on the judge, the file reads no parameter, so its values are not the run's. "
            "Take `getenv` out of `#ifndef ONLINE_JUDGE` or `#ifdef LOCAL`"
        )
    return file.with_name("a.out"), ["./a.out"]


class _Inliner:
    """A header that is read only once is left out wherever an earlier copy is sure to be compiled.

    A *branch* is the nest of `#if` blocks round a line, each by its number.
    """

    def __init__(self, project: StoredProject) -> None:
        self.project, self.folders = project, _folders(project)
        self.copies: dict[Path, list[tuple[int, ...]]] = {}
        self.open: list[Path] = []
        self.numbers = count()

    def inlined(self, path: Path, branch: tuple[int, ...]) -> str:
        text, real = self.project.read(path), path.resolve()
        guarded = bool(GUARD.match(text))
        once = any((m["word"] or "").startswith("pragma") for m in DIRECTIVE.finditer(text))
        if once or guarded:
            if any(branch[: len(earlier)] == earlier for earlier in self.copies.get(real, [])):
                return ""
            self.copies.setdefault(real, []).append(branch)
        elif real in self.open:
            raise UserError(f"{path.name} includes itself, so it cannot be put into one file")
        blocks: list[int] = []

        def replace(found: re.Match[str]) -> str:
            word, header = found["word"] or "", found["header"]
            if word.startswith(("el", "endif")) and blocks:
                blocks.pop()
            if word.startswith(("if", "el")):
                blocks.append(next(self.numbers))
            if header and (included := self._find(header, path.parent)):
                return self.inlined(included, (*branch, *blocks[guarded:])).rstrip("\n") + "\n"
            return "" if word.startswith("pragma") else found[0]

        self.open.append(real)
        text = DIRECTIVE.sub(replace, text)
        self.open.pop()
        if not once:
            return text
        guard = f"AHC022_HEADER_{list(self.copies).index(real)}"
        return f"#ifndef {guard}  // {path.name}\n#define {guard}\n{text.strip()}\n#endif\n"

    def _find(self, header: str, beside: Path) -> Path | None:
        name = header[1:-1]
        folders = [beside, *self.folders] if header[0] == '"' else self.folders
        if header[0] == "<" and name.startswith(JUDGE_HAS):
            return None
        return next(filter(Path.is_file, (self.project.place(f, name) for f in folders)), None)


def _options(project: StoredProject, flag: str) -> Iterator[str]:
    for before, word in pairwise(["", *project.build]):
        if before == flag or (word.startswith(flag) and word != flag):
            yield word if before == flag else word.removeprefix(flag)


def _folders(project: StoredProject) -> list[Path]:
    """A script's are not known, so the usual ones stand in for them."""
    given = [*_options(project, "-I"), *_options(project, "-iquote")]
    usual = [] if named_sources(project) else [".", "include", "src", "lib"]
    return [project.place(project.build_folder, name) for name in given + usual]


def _with_arguments(found: re.Match[str]) -> str:
    if not found[2]:
        return found[0]
    return f"{found[0]} {found[2]} = ahc022_argc; {found[3]} = (decltype({found[3]}))ahc022_argv;"


def _parameters(variants: Sequence[Variant], problem: Problem) -> str:
    """A function that runs before the solver's own global variables are made."""
    lines = ["#include <stdlib.h>"]
    if len(variants) > 1:
        lines += ["#include <fcntl.h>", "#include <unistd.h>"]
    if any(variant.arguments for variant in variants):
        lines.append("static int ahc022_argc;\nstatic const char **ahc022_argv;")
    lines.append("__attribute__((constructor(101))) static void ahc022_parameters() {")
    if len(variants) > 1:
        lines.append(PEEK.rstrip() % max(1, len(problem.input_features)))
    for ranges, env, arguments in variants:
        holds = " && ".join(condition(ranges, problem, _call))
        lines.append(f"    if ({holds}) {{" if holds else "    {")
        lines += [f"        setenv({_text(k)}, {_text(v)}, 1);" for k, v in env.items()]
        if any(variant.arguments for variant in variants):
            words = ", ".join(map(_text, ["a.out", *arguments]))
            lines.append(f"        static const char *words[] = {{{words}, 0}};")
            lines.append(f"        ahc022_argc = {len(arguments) + 1}, ahc022_argv = words;")
        lines += ["        return;", "    }"]
    return "\n".join([*lines, "}\n"])


def _call(name: str, arguments: list[str]) -> str:
    return f"__builtin_{FUNCTIONS.get(name, name)}({', '.join(arguments)})"


def _text(text: str) -> str:
    plain = re.compile(rb"[^\w .,:=+/-]")
    return '"' + plain.sub(lambda byte: b"\\%03o" % byte[0][0], text.encode()).decode() + '"'
