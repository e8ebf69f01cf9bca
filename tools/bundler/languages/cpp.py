"""C and C++: local headers replace their `#include` lines, and new lines set the parameters."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from fnmatch import fnmatch
from functools import cached_property, partial
from itertools import accumulate, count, pairwise, product
from pathlib import Path

from msgspec.structs import replace

from ahc022.bundler.project import StoredProject
from ahc022.bundler.room import Room
from ahc022.bundler.submission import Submission, names_in_strings
from ahc022.bundler.variants import Variant, condition, text_code
from ahc022.solver.errors import UserError
from ahc022.tester.core.online_judge import Language
from ahc022.tester.core.problem import Problem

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
    r"\s*#\s*ifndef\s+(?P<name>\w+)\s*#\s*define\s+(?P=name)\b[\s\S]*#\s*endif[^\n]*\s*"
)
CPP_SUFFIXES = (".c", ".cpp", ".cc", ".cxx")
SEARCH_PATHS = ("CPATH", "CPLUS_INCLUDE_PATH", "C_INCLUDE_PATH")
USUAL_FOLDERS = (".", "include", "src", "lib", "ac-library")
FOR_HOME = ("LOCAL", "DEBUG", "_DEBUG", "_GLIBCXX_DEBUG")  # macros that are not meant to be sent
ARGUMENTS = re.compile(
    rf"{NOT_CODE}|\bmain\s*\([^,(){{}}]*?(\w+)\s*,[^,(){{}}]*?(\w+)[\s\[\]]*\)[^;{{}}]*\{{"
)
LINKED = ("gmp", "boost_", "absl_", "z3", "ortools", "quadmath")  # the judge links these itself
ARGV_MENTIONS = 3  # in the head of `main`, and in what we add to it


# No header is included, as its names could clash with the solver's own, such as `open` or `tee`.
FROM_LIBC = """\
#define AHC022_QUOTED(word) #word
#define AHC022_LIBC(prefix, name) __asm__(AHC022_QUOTED(prefix) name)
int ahc022_setenv(const char *, const char *, int) AHC022_LIBC(__USER_LABEL_PREFIX__, "setenv");
"""
PEEK = """\
double ahc022_strtod(const char *, char **) AHC022_LIBC(__USER_LABEL_PREFIX__, "strtod");
long ahc022_pread(int, char *, long, long) AHC022_LIBC(__USER_LABEL_PREFIX__, "pread");
#ifdef __linux__
#include <sys/syscall.h>
long ahc022_syscall(long, ...) __asm__("syscall");
#endif
// Look at the top of the input, and leave it for the solver to read.
static void ahc022_peek(double *top, int count) {
    char text[4097] = {0}, *rest = text;
    if (ahc022_pread(0, text, 4096, 0) < 0) {
#ifdef __linux__
        int copy[2];
        ahc022_syscall(SYS_pipe2, copy, 0L);
        if (ahc022_syscall(SYS_tee, 0L, (long)copy[1], 4096L, 0L) > 0)
            ahc022_syscall(SYS_read, (long)copy[0], text, 4096L);
#endif
    }
    for (int k = 0; k < count; k++) top[k] = ahc022_strtod(rest, &rest);
}
"""
JOIN = """\
// A formula's result has 6 significant digits, or else all its digits before the point.
static const char *ahc022_join(const char *before, double result, const char *after) {
    unsigned long size = __builtin_strlen(before) + __builtin_strlen(after) + 400;
    char *text = (char *)__builtin_malloc(size);
    __builtin_snprintf(text, size, __builtin_fabs(result) < 1e5 ? "%s%.6g%s" : "%s%.0f%s", before,
                       result == 0 ? 0.0 : result, after);
    return text;
}
"""
# A multiplication that is fused with an addition could take `floor` or `round` to the other side.
UNFUSED = """\
#ifndef __clang__
__attribute__((optimize("fp-contract=off")))
#endif
static void ahc022_parameters(void) {
#ifdef __clang__
#pragma STDC FP_CONTRACT OFF
#endif"""
# Global variables are made in order. GCC on macOS refuses a constructor with a priority.
AT_START = """\
#ifdef __cplusplus
static int ahc022_ready = (ahc022_parameters(), 0);
#else
__attribute__((constructor)) static void ahc022_start(void) { ahc022_parameters(); }
#endif
"""
LINE_MARK = re.compile(r'(?m)^# \d+ "(.*)".*\n')


class Inliner:
    """Joins headers into one text. A guarded one is left out if an earlier copy is compiled.

    A *branch* is the nest of `#if` blocks around a line, each by its number.
    """

    def __init__(self, project: StoredProject, language: Language) -> None:
        self.project, self.folders = project, include_folders(project)
        self.on_the_judge = [*language.libraries.split(), "bits"]
        self.copies: dict[Path, list[tuple[int, ...]]] = {}
        self.open: list[Path] = []
        self.numbers = count()

    def joined(self, sources: list[Path]) -> str:
        """The headers that the build names with `-include`, and then the sources."""
        parts = []
        for name in options(self.project, "-include"):
            found = self._find(f'"{name}"', self.project.build_folder)
            parts.append(self._inlined(found, ()) if found else f"#include <{name}>")
        return "\n".join([*parts, *(self._inlined(source, ()) for source in sources), ""])

    def _inlined(self, path: Path, branch: tuple[int, ...]) -> str:
        text, real = self.project.read(path), path.resolve()
        words = [found["word"] for found in DIRECTIVE.finditer(text) if found["word"]]
        once, guarded = any(word.startswith("pragma") for word in words), _is_guarded(text, words)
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
                return self._inlined(included, (*branch, *blocks[guarded:])).rstrip("\n") + "\n"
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
        if header[0] == "<" and name.partition("/")[0] in self.on_the_judge:
            return None
        return next(filter(Path.is_file, (self.project.place(f, name) for f in folders)), None)


def _is_guarded(text: str, words: list[str]) -> bool:
    """Whether all of a file lies in one `#ifndef X`, `#define X` ... `#endif`, with no `#else`."""
    depths = accumulate(word.startswith("if") - (word == "endif") for word in words[:-1])
    stays_inside = all(
        d > w.startswith("el") for w, d in zip(words, depths, strict=False) if w[0] != "p"
    )
    return stays_inside and bool(GUARD.fullmatch(re.sub(NOT_CODE, "", text)))


def options(project: StoredProject, flag: str) -> Iterator[str]:
    """The values that the build gives to an option of the compiler."""
    for before, word in pairwise(["", *project.build]):
        if before == flag or (word.startswith(flag) and word != flag):
            yield word if before == flag else word.removeprefix(flag)


def include_folders(project: StoredProject) -> list[Path]:
    """The folders of headers, in the compiler's order. For a script, we guess the usual ones."""
    names = [name for flag in ("-iquote", "-I", "-isystem") for name in options(project, flag)]
    variables = {**os.environ, **dict(word.partition("=")[::2] for word in project.build)}
    names += [name for key in SEARCH_PATHS for name in variables.get(key, "").split(":") if name]
    if not project.named(project.build, project.build_folder, CPP_SUFFIXES):
        names += USUAL_FOLDERS
    return [project.place(project.build_folder, name) for name in names]


class CppSubmission(Submission):
    @property
    def name(self) -> str:
        return f"submission{Path(self.language.file).suffix}"

    @cached_property
    def text(self) -> str:
        text = Inliner(self.project, self.language).joined(self.sources)
        skipped = {*FOR_HOME, *re.findall(r"-D(\w+)", self.language.options)}
        macros = [macro.partition("=") for macro in dict.fromkeys(options(self.project, "-D"))]
        start = "".join(
            f"#define {name} {value if equals else 1}\n"
            for name, equals, value in macros
            if name not in skipped
        )
        if any(variant.arguments for variant in self.variants):
            text = ARGUMENTS.sub(_with_arguments, text)
        if any(variant.env or variant.arguments for variant in self.variants):
            start = _parameters(self.variants, self.problem) + start
        return self.heading("//") + start + text

    def build(self, room: Room) -> set[str]:
        """Build the file. The judge's libraries come from where the solver's build found them."""
        language, libraries = self.language, self.language.libraries.split()
        (shared := room.folder.with_name("libraries")).mkdir()
        for folder, name in product(include_folders(self.project), libraries):
            if (folder / name).exists() and not (shared / name).exists():
                (shared / name).symlink_to(folder / name)
        local = room.local._replace(options=[*room.local.options, "-isystem", str(shared)])
        room.hints.append("The judge gets only this file, and it defines ONLINE_JUDGE.")

        parts = LINE_MARK.split(
            room.ask([local.program, *local.options, "-E", "-dI", language.file])
        )
        code = "".join(part for file, part in pairwise(parts) if file == language.file)
        for header in re.findall(r'(?m)^#include [<"](.*?)[>"]', code):
            is_standard = any(fnmatch(header, each) for each in language.standard.split())
            if not is_standard and header.partition("/")[0] not in libraries:
                raise UserError(
                    f"the file includes {header}, which is neither in it nor on the judge. Put "
                    "that header into your project, or name its folder with -I in the build"
                )
        links = [f"-l{name}" for name in options(self.project, "-l") if name.startswith(LINKED)]
        room.local = local._replace(
            language=replace(language, build=f"{language.build} {shlex.join(links)}")
        )
        room.build()
        for name in re.findall(r"\{(\w+)\}", " ".join(self.project.command))[:1]:
            argv = re.search(r"(\w+) = \(__typeof__", code)
            is_read = argv and len(re.findall(rf"\b{argv[1]}\b", code)) > ARGV_MENTIONS
            if any(variant.arguments for variant in self.variants) and not is_read:
                raise self.subject.unread_error(name)
        code = re.sub(r"(?m)^(#include|.*ahc022_setenv).*", "", code)
        return names_in_strings(code) if re.search(r"getenv|\benv(iron|p)\b", code) else set()


def _parameters(variants: Sequence[Variant], problem: Problem) -> str:
    """Code that sets the parameters before the solver's own global variables are made."""
    has_arguments, count = any(v.arguments for v in variants), max(1, len(problem.input_features))
    has_formula = any(variant.has_formula for variant in variants)
    peeks = has_formula or len(variants) > 1
    lines = [FROM_LIBC + PEEK * peeks + JOIN * has_formula]
    code = partial(text_code, problem=problem, suffix=".cpp", literal=_text)
    if has_arguments:
        lines.append("static int ahc022_argc;\nstatic const char **ahc022_argv;")
    lines.append(UNFUSED if peeks else "static void ahc022_parameters(void) {")
    if peeks:
        lines.append(f"    double top[{count}];\n    ahc022_peek(top, {count});")
    for ranges, env, arguments in variants:
        holds = " && ".join(condition(ranges, problem, ".cpp"))
        lines.append(f"    if ({holds}) {{" if holds else "    {")
        lines += [f"        ahc022_setenv({_text(k)}, {code(v)}, 1);" for k, v in env.items()]
        if has_arguments:
            lines.append(f"        static const char *words[{len(arguments) + 2}];")
            lines += [
                f"        words[{k}] = {code(w)};" for k, w in enumerate(["a.out", *arguments])
            ]
            lines.append(f"        ahc022_argc = {len(arguments) + 1}, ahc022_argv = words;")
        lines += ["        return;", "    }"]
    return "\n".join([*lines, "}", AT_START])


def _with_arguments(found: re.Match[str]) -> str:
    if not found[2]:
        return found[0]
    return f"{found[0]} {found[2]} = ahc022_argc; {found[3]} = (__typeof__({found[3]}))ahc022_argv;"


def _text(text: str) -> str:
    plain = re.compile(rb"[^\w .,:=+/-]")
    return '"' + plain.sub(lambda byte: b"\\%03o" % byte[0][0], text.encode()).decode() + '"'
