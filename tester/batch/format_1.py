"""Telling whether a solver is still the one of a run or study in format 1, which kept no copy.

Its `version` is a digest of the command, the `data` files, and those code files that the command
seemed to use. It does not say which they were, so sets of them are tried, the likeliest first.
"""

import hashlib
import json
from collections.abc import Collection, Iterator, Sequence
from itertools import combinations, islice
from pathlib import Path

from ahc022.tester.batch import tool_files
from ahc022.tester.batch.project_files import (
    BUILD_FILES,
    COMPILED_SUFFIXES,
    ProjectFiles,
    absolute,
    is_code,
    is_source,
    named_code,
)
from ahc022.tester.batch.setup import Entrant, Setup, current
from ahc022.tester.batch.snapshot import label
from ahc022.tester.core.solver import Solver
from ahc022.tester.store.damage import read_whole
from ahc022.tester.store.layout import INFO
from ahc022.tester.store.run import Run
from ahc022.tester.store.snapshot import digest_of

DATA = "data.json"  # the digests of other files that the solver seemed to read
SKIPPED = {"build", "in", "obj", "out", "results", "target"}  # folders where it did not look
MOST_TRIES = 100_000


def as_it_is_now(run: Run, solver: Solver, setup: Setup) -> tuple[Entrant, bool]:
    """Today's version, and whether it is the run's. A build may never repeat, so it comes last."""
    project = solver.project
    unbuilt = project._replace(build="", cargo_builds=())
    # What `cargo run` starts is no part of the version, so that it may be out of date.
    ways = [project] if solver.command != run.info.command else dict.fromkeys([unbuilt, project])
    for way in ways:
        solver.project = way
        entrant = current(solver, setup, run.info.params)
        if is_same_version(entrant, run.info.version, run.path, run.info.command):
            return entrant, True
    return entrant, False


def is_same_version(
    entrant: Entrant, version: str, folder: Path, typed: tuple[str, ...] = ()
) -> bool:
    """`folder` is the run's or the study's. typed: the command, if it has been rewritten since."""
    solver, snapshot, _ = entrant
    project, words = solver.project, typed or solver.command
    noted: dict[str, str] = {}
    if (folder / DATA).exists():
        noted = read_whole(folder / DATA, lambda text: dict(json.loads(text).items()))
    old_home = Run(folder).info.home if (folder / INFO).exists() else project.home
    if _data_has_changed(noted, Path(old_home), project.home):
        return False
    digests = {absolute(project.home, name): file.digest for name, file in snapshot.files.items()}
    data = ProjectFiles(project, folder).matching(project.home, project.data)
    named = named_code(words, project.folder)
    # Code in a language that format 1 did not know was noted as data.
    sure = {*(p for p in named if digests.get(p) not in noted.values()), *data} & digests.keys()
    maybe = sorted(filter(is_code, digests.keys() - sure), key=lambda path: len(path.parts))
    entries = {p: (label(p, project.folder), bytes.fromhex(digests[p])) for p in [*sure, *maybe]}
    command = ("", hashlib.sha256(repr(words).encode()).digest())
    for chosen in islice(_likely_sets(maybe, sure, words, project.folder), MOST_TRIES):
        hashes = sorted([command, *(entries[path] for path in (*sure, *chosen))])
        if digest_of(repr(hashes).encode())[:16] == version:
            return True
    return False


def _likely_sets(
    maybe: list[Path], sure: set[Path], words: Sequence[str], folder: Path
) -> Iterator[Collection[Path]]:
    """Format 1 took what a script names or imports, or else all the source that it could find."""
    used = tool_files.in_project(words, {*sure, *maybe}) - sure
    packages = {path.parent for path in used} - {folder}
    yield used
    yield used | {path for path in maybe if path.suffix == ".py" and packages & {*path.parents}}
    found = [path for path in maybe if SKIPPED.isdisjoint(label(path, folder).split("/")[:-1])]
    yield [path for path in found if is_source(path) or path.suffix in COMPILED_SUFFIXES]
    for suffix in {path.suffix for path in found}:
        yield [path for path in found if path.suffix == suffix or path.name in BUILD_FILES]
    yield maybe
    for size in range(len(maybe)):
        yield from combinations(maybe, size)


def _data_has_changed(noted: dict[str, str], old_home: Path, home: Path) -> bool:
    """The paths are those from before any move of the project."""
    for name, digest in noted.items():
        path = Path(name)
        if path.is_relative_to(old_home):
            path = home / path.relative_to(old_home)
        elif not path.is_file() or is_code(path):  # an interpreter is no part of a version
            continue
        if not path.is_file() or digest_of(path.read_bytes()) != digest:
            return True
    return False
