"""Recording one version of a solver and its project, from which it can be played anywhere."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ahc022.tester.batch import tool_files
from ahc022.tester.batch.project_files import (
    ProjectFiles,
    is_code,
    is_source,
    named_code,
)
from ahc022.tester.core.files import digest
from ahc022.tester.core.output import is_bundle
from ahc022.tester.core.problem import Problem
from ahc022.tester.core.solver import Project, Solver
from ahc022.tester.settings import FILE
from ahc022.tester.store.snapshot import BYTE_CODE, File, FileStore, Snapshot

MAX_SOURCE_BYTES = 2 * 2**20  # of one file that is shown as source
NOT_SOURCE = {BYTE_CODE, "build", "obj", "target"}


def take(solver: Solver, problem: Problem, store: FileStore) -> tuple[Snapshot, list[Path]]:
    """The snapshot, and what was too large to copy."""
    project = solver.project
    found = ProjectFiles(project, store.folder.parent)
    program = named_code(solver.command, project.folder)
    judge = named_code(problem.judge_command, project.home)
    sources, data = (found.matching(project.home, p) for p in (project.sources, project.data))
    data = [path for path in data if BYTE_CODE not in path.parts]
    beside = [other for path in program for other in _source_beside(path.resolve(), found)]
    found.add([*program, *judge, *sources, *data, *beside])
    files, texts, bundles = _stored(found.files, store)

    def name(path: Path) -> str:
        return os.path.relpath(path, project.home)

    def kept(paths: Iterable[Path]) -> set[Path]:
        return {path.resolve() for path in paths} & files.keys()

    kits = [path.parents[1] for path in files if path.match("src/bin/gen.rs")]
    kits = [kit for kit in kits if not project.folder.is_relative_to(kit)]
    inner = inner_projects(files, project, program)
    own = {p for p in files if not any(map(p.is_relative_to, inner))}
    code = {p for p in own - bundles if is_code(p) and not any(map(p.is_relative_to, kits))}
    others = {p for p in files.keys() - kept(program) if p.suffix != ".toml"}
    tool = kept(judge) | tool_files.in_project(problem.judge_command, others)
    # A module that the tool imports may be the solver's as well.
    played = (code - kept(judge) - {p for p in tool if not is_source(p)}) | kept([*program, *data])
    version = digest([solver.command, sorted((name(p), files[p].digest) for p in played)])

    written = {p for p in own - bundles if is_source(p)}
    written = {p for p in written if NOT_SOURCE.isdisjoint(Path(name(p)).parts)}
    shown = kept(sources) | ((written | kept([*program, *data])) & texts)
    snapshot = Snapshot(
        version,
        files={name(path): file for path, file in files.items()},
        folders=tuple(map(name, found.folders)),
        links={name(path): name(target) for path, target in found.links.items()},
        in_place=tuple(map(name, found.in_place)),
        source={project.prefix + label(p, project.folder): name(p) for p in sorted(shown)},
        tool=sorted(map(name, tool)),
    )
    return snapshot, found.too_large


def inner_projects(files: Iterable[Path], project: Project, named: Iterable[Path]) -> list[Path]:
    """Folders with a settings file of their own, such as a restored run, that are not played."""
    folders = [path.parent for path in files if path.name == FILE.name]
    played = [project.home, project.folder, *named]
    return [each for each in folders if not any(path.is_relative_to(each) for path in played)]


def label(path: Path, folder: Path) -> str:
    """A relative path that stays below the folder it is restored into."""
    parts = Path(os.path.relpath(path, folder)).parts
    return "/".join("_up" if part == ".." else part for part in parts)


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
    """For a program outside the project: its modules, or what it was built from."""
    if program.parent in found.folders:
        return []
    return [path for path in program.parent.glob("[!.]*") if is_source(path) and path.is_file()]
