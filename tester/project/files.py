"""Which of a project's files go into its copy.

All do, so that nothing has to guess what a program reads. These are used in place instead:
hidden files, environments, stored results, folders of numbered cases, and whatever is beyond the
limits. Of Cargo's `target`, only the programs are copied.
"""

import os
import re
import stat
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

from ahc022.solver.errors import UserError
from ahc022.tester.core.command import plain_words
from ahc022.tester.core.solver import Project
from ahc022.tester.settings import FILE
from ahc022.tester.store.layout import INFO, PLAN
from ahc022.tester.store.snapshot import FILES

MAX_FILES, MAX_BYTES = 5000, 512 * 2**20
MAX_DATA_BYTES = 64 * 2**20  # of one file that is no program, such as a core dump
HOME_FILES, HOME_BYTES = 300, 16 * 2**20  # a user's home folder holds much more than the project
MANY_CASES = 100
# fmt: off
SOURCE_SUFFIXES = {
    ".awk", ".bash", ".c", ".cc", ".clj", ".cpp", ".cr", ".cs", ".csproj", ".cxx", ".d", ".dart",
    ".ex", ".exs", ".f90", ".fs", ".go", ".h", ".hh", ".hpp", ".hs", ".inc", ".java", ".jl", ".js",
    ".kt", ".lisp", ".lua", ".mjs", ".ml", ".nim", ".pas", ".php", ".pl", ".py", ".pyx", ".R",
    ".rb", ".rs", ".scala", ".scm", ".sh", ".swift", ".tcl", ".ts", ".zig",
}
# fmt: on
BUILD_FILES = {"Makefile", "makefile", "CMakeLists.txt", "Cargo.toml", "Cargo.lock", "go.mod"}
COMPILED_SUFFIXES = {".class", ".dll", ".dylib", ".jar", ".so"}
# A folder that holds all the names of one of these is an environment, or stored results.
MARKERS = ({"pyvenv.cfg"}, {"conda-meta"}, {INFO, PLAN}, {FILES}, {"study.json", "study.db"})
CASE_FOLDER = re.compile(r"(in|out|err|log)(put)?s?([_-].*|[A-Z0-9])?")
NUMBERED = re.compile(r"\..*|.*[0-9]\.(txt|in|out|err|log|svg|html)")
CASE_FILE = re.compile(r"[0-9]{4,}\.(txt|in|out|err|log|svg|html)")
BESIDE_CASES = re.compile(r"(?i)seeds?\.txt|readme.*")


class ProjectFiles:
    """A project's files, by absolute path. `too_large` is the part of `in_place` that is big."""

    def __init__(self, project: Project, results: Path) -> None:
        self.files: dict[Path, None] = {}
        self.folders: dict[Path, None] = {}
        self.links: dict[Path, Path] = {}
        self.in_place: list[Path] = []
        self.too_large: list[Path] = []
        self._results, self._inputs = results.resolve(), project.inputs
        self._roots = (project.home, project.folder)
        self._room, self._bytes = MAX_FILES, MAX_BYTES
        if any(map(Path(os.path.expanduser("~")).is_relative_to, self._roots)):
            self._room, self._bytes = HOME_FILES, HOME_BYTES
        self._waiting = deque(self._roots)
        while self._waiting:  # nearest first, so that the limits spare what matters most
            self._visit(self._waiting.popleft())

    def add(self, paths: Iterable[Path]) -> None:
        """Add files that must be copied, whatever the rules say."""
        for path in paths:
            for link in filter(Path.is_symlink, [path, *path.parents]):
                self.links[link.parent.resolve() / link.name] = link.resolve()
            self.files[path.resolve()] = None

    def matching(self, folder: Path, patterns: Iterable[str]) -> list[Path]:
        """The files that glob patterns name. A folder stands for what is in it.

        Hidden files and stored results count only if a pattern is their very name.
        """
        found: list[Path] = []
        for pattern in patterns:
            full = absolute(folder, pattern)
            paths = [full] if full.exists() else sorted(Path("/").glob(str(full.relative_to("/"))))
            if not paths:
                raise UserError(f"no file matches {pattern!r}, which the settings file names")
            for path in paths:
                if path == full or not self._is_private(path, full):
                    found += self._all_in(path)
        return found

    def _visit(self, path: Path) -> None:
        try:
            status = path.lstat()
            if stat.S_ISLNK(status.st_mode):
                self._visit_link(path)
            elif stat.S_ISDIR(status.st_mode):
                self._visit_folder(path)
            elif not (stat.S_ISREG(status.st_mode) and os.access(path, os.R_OK)):
                self.in_place.append(path)
            elif status.st_size > self._bytes or _is_bulk(path, status.st_size):
                self._leave_for_size(path)
            else:
                self._bytes -= status.st_size
                self.files[path] = None
        except OSError:  # it has just gone, or is not ours to read
            self.in_place.append(path)

    def _visit_link(self, path: Path) -> None:
        target = self.links[path] = Path(os.path.realpath(path))
        if not (self._is_private(target, path) or path.is_relative_to(target)):
            self._waiting.append(target)

    def _visit_folder(self, folder: Path) -> None:
        if folder in self.folders:
            return
        names = sorted(entry.name for entry in folder.iterdir())
        if folder in self._roots:
            self._enter(folder, names)
        elif is_cargo_target(folder):
            self.folders[folder] = None
            self._waiting += _programs(folder)
        elif self._is_foreign(folder, names) or self._holds_cases(folder, names):
            self.in_place.append(folder)
        elif len(names) > self._room:
            self._leave_for_size(folder)
        else:
            self._enter(folder, names)

    def _enter(self, folder: Path, names: list[str]) -> None:
        self.folders[folder] = None
        names.sort(key=lambda name: bool(NUMBERED.fullmatch(name)))
        for path in (folder / name for name in names):
            if path.name.startswith("."):
                self.in_place.append(path)
            elif self._room > 0:
                self._room -= 1
                self._waiting.append(path)
            else:
                self._leave_for_size(path)

    def _leave_for_size(self, path: Path) -> None:
        self.in_place.append(path)
        self.too_large.append(path)

    def _is_foreign(self, folder: Path, names: Sequence[str]) -> bool:
        return folder == self._results or is_foreign(folder, names)

    def _holds_cases(self, folder: Path, names: Sequence[str]) -> bool:
        named = folder == self._inputs or CASE_FOLDER.fullmatch(folder.name)
        if named and all(map(NUMBERED.fullmatch, names)):
            return True
        others = [name for name in names if not (CASE_FILE.fullmatch(name) or name[0] == ".")]
        return len(names) >= MANY_CASES and all(map(BESIDE_CASES.fullmatch, others))

    def _is_private(self, path: Path, known: Path) -> bool:
        """Whether it is hidden or a stored result, in a part of its path that `known` lacks."""
        parts = set(path.parts) - set(known.parts)
        stored = path.is_relative_to(self._results) and self._results not in self._roots
        return stored or any(part.startswith(".") for part in parts)

    def _all_in(self, path: Path) -> Iterator[Path]:
        if path.is_file():
            yield path
        for parent, folders, files in os.walk(path):
            if Path(parent) != path and self._is_foreign(Path(parent), folders + files):
                folders.clear()
                continue
            folders[:] = [name for name in folders if name[0] != "." and name != "target"]
            found = (Path(parent, name) for name in sorted(files) if name[0] != ".")
            yield from filter(Path.is_file, found)


def named_code(words: Sequence[str], folder: Path) -> list[Path]:
    """The programs and source files that a command names, except installed ones."""
    found = []
    for position, word in enumerate(plain_words(words)):
        path = absolute(folder, word)
        is_file = os.path.isfile(path)
        if is_file and (position or "/" in word) and is_code(path):
            found.append(path)
    return [path for path in found if not _is_installed(path, folder)]


def is_source(path: Path) -> bool:
    return path.suffix in SOURCE_SUFFIXES or path.name in BUILD_FILES


def is_code(path: Path) -> bool:
    """Whether a file is source or a program. Its mode cannot tell, on a Windows drive."""
    if is_source(path) or path.suffix in COMPILED_SUFFIXES:
        return True
    try:
        with path.open("rb") as file:
            start = file.read(4)
    except OSError:
        return False
    return start.startswith((b"#!", b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe"))


def is_foreign(folder: Path, names: Collection[str]) -> bool:
    """Whether a folder with these names in it is an environment, or holds stored results."""
    return folder.name == "node_modules" or any(marker.issubset(names) for marker in MARKERS)


def is_cargo_target(folder: Path) -> bool:
    profiles = any((folder / name).is_dir() for name in ("release", "debug"))
    return (folder / ".rustc_info.json").exists() or (folder.name == "target" and profiles)


def absolute(folder: Path, name: str) -> Path:
    """The absolute path. Links are not followed, so a file stays where it was named."""
    return Path(os.path.normpath(folder.absolute() / name))


def _is_bulk(path: Path, size: int) -> bool:
    return size > MAX_DATA_BYTES and not (is_code(path) and os.access(path, os.X_OK))


def _programs(target: Path) -> list[Path]:
    """The programs in Cargo's `target` folder, of every profile and platform."""
    folders = [*target.glob("*/"), *target.glob("*/release/"), *target.glob("*/examples/")]
    named = [path for folder in folders for path in folder.iterdir() if path.suffix in ("", ".so")]
    return [path for path in named if os.access(path, os.X_OK) and path.is_file()]


def _is_installed(path: Path, folder: Path) -> bool:
    """Whether a file is an interpreter or a tool, and so no part of the project in `folder`."""
    prefix = path.parent.parent
    in_prefix = path.parent.name == "bin" and (prefix / "lib").is_dir()
    on_path = str(path.parent) in os.get_exec_path()
    return folder not in (path.parent, prefix) and (in_prefix or on_path)


def inner_projects(files: Iterable[Path], project: Project, named: Iterable[Path]) -> list[Path]:
    """Folders with a settings file of their own, such as a restored run, that are not played."""
    folders = [path.parent for path in files if path.name == FILE.name]
    played = [project.home, project.folder, *named]
    return [each for each in folders if not any(path.is_relative_to(each) for path in played)]


def label(path: Path, folder: Path) -> str:
    """A relative path that stays below the folder it is restored into."""
    parts = Path(os.path.relpath(path, folder)).parts
    return "/".join("_up" if part == ".." else part for part in parts)
