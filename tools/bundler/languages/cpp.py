"""C and C++: one text, with a few lines before it that set the parameters."""

import re
import shlex
from collections.abc import Sequence
from fnmatch import fnmatch
from functools import cached_property
from itertools import pairwise, product
from pathlib import Path

from msgspec.structs import replace

from ahc022.bundler.languages.cpp_source import NOT_CODE, Inliner, include_folders, options
from ahc022.bundler.room import Room
from ahc022.bundler.submission import Submission, names_in_strings
from ahc022.bundler.variants import Variant, condition
from ahc022.solver.errors import UserError
from ahc022.tester.core.problem import Problem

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
# Global variables are made in order. GCC on macOS refuses a constructor with a priority.
AT_START = """\
#ifdef __cplusplus
static int ahc022_ready = (ahc022_parameters(), 0);
#else
__attribute__((constructor)) static void ahc022_start(void) { ahc022_parameters(); }
#endif
"""
LINE_MARK = re.compile(r'(?m)^# \d+ "(.*)".*\n')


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
        """The judge's libraries are taken from wherever the solver's own build found them."""
        language, libraries = self.language, self.language.libraries.split()
        (shared := room.folder.with_name("libraries")).mkdir()
        for folder, name in product(include_folders(self.project), libraries):
            if (folder / name).exists() and not (shared / name).exists():
                (shared / name).symlink_to(folder / name)
        local = room.local._replace(options=[*room.local.options, "-isystem", str(shared)])
        room.hints.append("The file has only its own text, and the judge defines ONLINE_JUDGE.")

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
    """A function that runs before the solver's own global variables are made."""
    has_arguments, count = any(v.arguments for v in variants), max(1, len(problem.input_features))
    lines = [FROM_LIBC + PEEK * (len(variants) > 1)]
    if has_arguments:
        lines.append("static int ahc022_argc;\nstatic const char **ahc022_argv;")
    lines.append("static void ahc022_parameters(void) {")
    if len(variants) > 1:
        lines.append(f"    double top[{count}];\n    ahc022_peek(top, {count});")
    for ranges, env, arguments in variants:
        holds = " && ".join(condition(ranges, problem, ".cpp"))
        lines.append(f"    if ({holds}) {{" if holds else "    {")
        lines += [f"        ahc022_setenv({_text(k)}, {_text(v)}, 1);" for k, v in env.items()]
        if has_arguments:
            words = ", ".join(map(_text, ["a.out", *arguments]))
            lines.append(f"        static const char *words[] = {{{words}, 0}};")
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
