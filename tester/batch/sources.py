"""Finding a project's source files, to keep with a run."""

import os
import subprocess
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from ahc022.solver.errors import UserError

# fmt: off
SOURCE_SUFFIXES = {
    ".c", ".cc", ".cpp", ".cr", ".cs", ".csproj", ".cxx", ".d", ".dart", ".f90", ".fs", ".go", ".h",
    ".hh", ".hpp", ".hs", ".inc", ".java", ".jl", ".js", ".kt", ".lisp", ".lua", ".mjs", ".ml",
    ".nim", ".php", ".pl", ".py", ".pyx", ".rb", ".rs", ".scala", ".sh", ".swift", ".ts", ".zig",
}
# fmt: on
BUILD_FILES = {"Makefile", "makefile", "CMakeLists.txt", "Cargo.toml", "Cargo.lock", "go.mod"}
SKIPPED_FOLDERS = {"__pycache__", "build", "in", "node_modules", "obj", "out", "results", "target"}
NOT_SOURCE_MARKERS = ("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG", "run.json")
# A run may be started in a folder, such as a home, that holds far more than the project.
MAX_FOLDERS = 500
MAX_FILE_BYTES = 2 * 2**20
MAX_TOTAL_BYTES = 20 * 2**20


def source_files(folder: Path, suffixes: Iterable[str] = SOURCE_SUFFIXES) -> list[Path]:
    """The source below a folder, nearest first, as far as the limits above allow."""
    wanted, found, total = set(suffixes), [], 0
    for entries in islice(_listings(folder), MAX_FOLDERS):
        for entry in entries:
            if (Path(entry.name).suffix in wanted or entry.name in BUILD_FILES) and entry.is_file():
                size = entry.stat().st_size
                if size <= min(MAX_FILE_BYTES, MAX_TOTAL_BYTES - total):
                    found.append(Path(entry.path))
                    total += size
    return found


def matching(folder: Path, patterns: Iterable[str]) -> list[Path]:
    """The files that glob patterns name. A folder stands for all that is in it."""
    found: list[Path] = []
    for pattern in patterns:
        full = absolute(folder, pattern)
        paths = [full] if full.exists() else sorted(Path("/").glob(str(full.relative_to("/"))))
        if not paths:
            raise UserError(f"no file matches {pattern!r}, which the settings file names")
        for path in paths:
            found += [path] if path.is_file() else sorted(filter(Path.is_file, path.rglob("*")))
    return found


def read_all(paths: Iterable[Path]) -> dict[Path, bytes]:
    """The files that can be read. An editor may be replacing one at this moment."""
    contents = {}
    for path in paths:
        with suppress(OSError):
            contents[path] = path.read_bytes()
    return contents


def absolute(folder: Path, name: str) -> Path:
    """Without following links, so that a file keeps the place where it was named."""
    return Path(os.path.normpath(folder.absolute() / name))


def git_commit(folder: Path) -> str:
    """The checked-out commit, ending in `-dirty` if files differ from it, or "" without one."""
    words = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
    try:
        return subprocess.run(words, cwd=folder, capture_output=True, text=True).stdout.strip()
    except OSError:
        return ""


def _listings(root: Path) -> Iterator[list[os.DirEntry[str]]]:
    folders = deque([str(root)])
    while folders:
        try:
            with os.scandir(folder := folders.popleft()) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError:
            continue
        if folder != str(root) and any(entry.name in NOT_SOURCE_MARKERS for entry in entries):
            continue
        entries = [entry for entry in entries if not entry.name.startswith(".")]
        yield entries
        folders += [
            entry.path
            for entry in entries
            if entry.is_dir(follow_symlinks=False) and entry.name not in SKIPPED_FOLDERS
        ]
