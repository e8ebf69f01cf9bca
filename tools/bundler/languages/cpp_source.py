"""C or C++ source as one text, with local headers in place of their `#include` lines."""

import os
import re
from collections.abc import Iterator
from itertools import accumulate, count, pairwise
from pathlib import Path

from ahc022.bundler.project import StoredProject
from ahc022.solver.errors import UserError
from ahc022.tester.core.online_judge import Language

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
SUFFIXES = (".c", ".cpp", ".cc", ".cxx")
SEARCH_PATHS = ("CPATH", "CPLUS_INCLUDE_PATH", "C_INCLUDE_PATH")
USUAL_FOLDERS = (".", "include", "src", "lib", "ac-library")


class Inliner:
    """A header that is read only once is left out wherever an earlier copy is sure to be compiled.

    A *branch* is the nest of `#if` blocks round a line, each by its number.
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
    """In the compiler's order. A script's are not known, so the usual ones stand in for them."""
    names = [name for flag in ("-iquote", "-I", "-isystem") for name in options(project, flag)]
    variables = {**os.environ, **dict(word.partition("=")[::2] for word in project.build)}
    names += [name for key in SEARCH_PATHS for name in variables.get(key, "").split(":") if name]
    if not project.named(project.build, project.build_folder, SUFFIXES):
        names += USUAL_FOLDERS
    return [project.place(project.build_folder, name) for name in names]
