"""Recording one version of a solver and its project, from which it can be played anywhere."""

import os
import re
import subprocess
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from ahc022.tester.core.files import digest
from ahc022.tester.core.notices import log
from ahc022.tester.core.output import is_bundle
from ahc022.tester.core.solver import Project, Solver
from ahc022.tester.project.files import (
    ProjectFiles,
    absolute,
    inner_projects,
    is_code,
    is_source,
    label,
    named_code,
)
from ahc022.tester.store.snapshot import BYTE_CODE, File, FileStore, Snapshot

MAX_SOURCE_BYTES = 2 * 2**20  # of one file that is shown as source
NOT_SOURCE = {BYTE_CODE, "build", "obj", "target"}
MAX_SCRIPT_BYTES = 2**20
NAME = re.compile(r"[\w.-]+")
IMPORT = re.compile(r"(?m)(?:(?:^|;)\s*(?:import|from)\b|\brequire\b)([^\n;#]*)")


def take_snapshot(solver: Solver, judge_command: Sequence[str], store: FileStore) -> Snapshot:
    project = solver.project
    found = ProjectFiles(project, store.folder.parent)
    program = named_code(solver.command, project.folder)
    judge = named_code(judge_command, project.home)
    sources, data = (found.matching(project.home, p) for p in (project.sources, project.data))
    data = [path for path in data if BYTE_CODE not in path.parts]
    beside = [other for path in program for other in _source_beside(path.resolve(), found)]
    found.add([*program, *judge, *sources, *data, *beside])
    files, texts, bundles = _stored(found.files, store)

    def name(path: Path) -> str:
        return os.path.relpath(path, project.home)

    def kept(paths: Iterable[Path]) -> set[Path]:
        return {path.resolve() for path in paths} & files.keys()

    kits = kits_among(files, project.folder)
    inner = inner_projects(files, project, program)
    own = {p for p in files if not any(map(p.is_relative_to, inner))}
    code = {p for p in own - bundles if is_code(p) and not any(map(p.is_relative_to, kits))}
    others = {p for p in files.keys() - kept(program) if p.suffix != ".toml"}
    tool = kept(judge) | mentioned(judge_command, others)
    # A module that the tool imports may be the solver's as well.
    played = (code - kept(judge) - {p for p in tool if not is_source(p)}) | kept([*program, *data])
    version = digest([solver.command, sorted((name(p), files[p].digest) for p in played)])

    written = {p for p in own - bundles if is_source(p)}
    written = {p for p in written if NOT_SOURCE.isdisjoint(Path(name(p)).parts)}
    private = _private(files, project)
    shown = (kept(sources) | ((written | kept([*program, *data])) & texts)) - private
    if found.too_large:
        more = f" and {len(found.too_large) - 1:,} more" if found.too_large[1:] else ""
        log.warning(
            f"The project is too large to copy whole, so {found.too_large[0]}{more} will be read "
            "in place. Name what the solver reads under `data` to have it copied."
        )
    return Snapshot(
        version,
        files={name(path): file for path, file in files.items()},
        folders=tuple(map(name, found.folders)),
        links={name(path): name(target) for path, target in found.links.items()},
        in_place=tuple(map(name, found.in_place)),
        source={project.prefix + label(p, project.folder): name(p) for p in sorted(shown)},
        tool=sorted(map(name, tool)),
        private=sorted(map(name, private)),
    )


def kits_among(files: Iterable[Path], start: Path) -> list[Path]:
    """The `src` folders of contests' kits, unless the solver starts inside one."""
    kits = (path.parents[1] for path in files if path.match("src/bin/gen.rs"))
    return [kit for kit in kits if not start.is_relative_to(kit)]


def _private(files: Mapping[Path, File], project: Project) -> set[Path]:
    """The files that git ignores or that other users cannot read, unless `sources` names them.

    Where all is private, as under a strict umask or in an ignored folder, no file stands out.
    """
    os.umask(umask := os.umask(0o077))
    places = {path for path, file in files.items() if 0o044 & ~umask & ~file.mode}
    words = ["git", "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"]
    with suppress(OSError):  # git is not installed
        listed = subprocess.run(words, cwd=project.home, capture_output=True).stdout
        places |= {absolute(project.home, name) for name in os.fsdecode(listed).split("\0")}
    named = {absolute(project.home, pattern) for pattern in project.sources}
    places -= {project.home, *named, *(folder for path in named for folder in path.parents)}
    return {path for path in files if not places.isdisjoint([path, *path.parents])}


def _stored(
    paths: Iterable[Path], store: FileStore
) -> tuple[dict[Path, File], set[Path], set[Path]]:
    """The files that are still there, those that are text of a readable size, and our bundles."""
    files, texts, bundles = {}, set(), set()
    for path in paths:
        with suppress(FileNotFoundError), path.open("rb") as file:  # an editor may be at work
            status, content = os.fstat(file.fileno()), file.read()
            mode = status.st_mode & 0o777
            files[path] = File(store.add(content, mode), len(content), mode, status.st_mtime_ns)
            if len(content) <= MAX_SOURCE_BYTES and (is_source(path) or b"\0" not in content):
                texts.add(path)
            if is_bundle(content):
                bundles.add(path)
    return files, texts, bundles


def _source_beside(program: Path, found: ProjectFiles) -> list[Path]:
    """The source files next to a program that lies outside the project."""
    if program.parent in found.folders:
        return []
    return [path for path in program.parent.glob("[!.]*") if is_source(path) and path.is_file()]


def mentioned(command: Sequence[str], files: Collection[Path]) -> set[Path]:
    """The files that the command names, and those that these files name in turn.

    This is a guess at what a tool, such as the scorer, is made of.
    """
    found: set[Path] = set()
    texts = [" ".join(command)]
    while texts:
        text = texts.pop()
        names = set(NAME.findall(text))
        modules = set(re.findall(r"\w+", " ".join(IMPORT.findall(text))))
        names |= {module + suffix for module in modules for suffix in (".py", ".js", ".rb")}
        for path in [path for path in files if path.name in names and path not in found]:
            found.add(path)
            texts.append(_script(path))
    return found


def _script(path: Path) -> str:
    try:
        with path.open("rb") as file:
            start = file.read(MAX_SCRIPT_BYTES)
    except OSError:
        return ""
    return "" if b"\0" in start else os.fsdecode(start)
