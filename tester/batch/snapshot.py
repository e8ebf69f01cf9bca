"""One version of a solver, as bytes, from which it can be set up on any machine."""

import hashlib
import os
import subprocess
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import ahc022.solver
import ahc022.tester
from ahc022.solver.errors import UserError
from ahc022.tester.batch import sources
from ahc022.tester.batch.setup import Setup
from ahc022.tester.batch.tracing import NATIVE_MAGIC, Trace, trace


@dataclass(frozen=True)
class Snapshot:
    """`source` is what a run keeps for its user, and `version` a digest of what is executed.

    solver, tool: the files of the user's command, and of the contest's tester or scorer.
    package: for our solver, the files of this package, by their installed paths.
    """

    version: str
    source: Mapping[str, bytes]
    solver: Trace
    tool: Trace
    data: Mapping[Path, bytes]
    package: Mapping[str, bytes]


def take(setup: Setup) -> Snapshot:
    """Build the solver, and record it."""
    if not setup.command:
        solver = our_solver()
        package = _files(Path(ahc022.__file__).parent, "*.py", "") | solver
        package |= _files(Path(ahc022.tester.__file__).parent, "**/*.py", "tester/")
        return Snapshot(digest(solver.items()), solver, Trace(), Trace(), {}, package)
    folder = setup.folder.absolute()
    named = sources.matching(setup.home, setup.sources)
    source = sources.read_all([*sources.source_files(folder), *named])  # as the compiler sees it
    _build(setup)
    tool_command = setup.problem.tester or setup.problem.scorer
    program, tool = trace(setup.command, folder), trace(tool_command, setup.home)
    data = sources.read_all(sources.matching(setup.home, setup.data))
    for path, content in (program.code | data).items():
        if not content.startswith(NATIVE_MAGIC):
            if len(content) <= sources.MAX_FILE_BYTES:
                source[path] = content
        elif not path.is_relative_to(folder):
            source |= sources.read_all(sources.source_files(path.parent))
    executed = [(_label(path, folder), content) for path, content in (program.code | data).items()]
    version = digest([*executed, ("", repr(setup.command).encode())])
    kept = {_label(path, folder): content for path, content in source.items()}
    return Snapshot(version, kept, program, tool, data, {})


def our_solver() -> dict[str, bytes]:
    return _files(Path(ahc022.solver.__file__).parent, "**/*", "solver/")


def digest(files: Iterable[tuple[str, bytes]]) -> str:
    hashes = sorted((name, hashlib.sha256(content).digest()) for name, content in files)
    return hashlib.sha256(repr(hashes).encode()).hexdigest()[:16]


def _files(folder: Path, pattern: str, prefix: str) -> dict[str, bytes]:
    paths = (path for path in sorted(folder.glob(pattern)) if "__pycache__" not in path.parts)
    contents = sources.read_all(path for path in paths if not path.name.startswith("."))
    return {prefix + str(path.relative_to(folder)): content for path, content in contents.items()}


def _label(path: Path, folder: Path) -> str:
    """A relative path that stays below the folder it is restored into."""
    return "/".join(
        "_up" if part == ".." else part for part in Path(os.path.relpath(path, folder)).parts
    )


def _build(setup: Setup) -> None:
    if setup.build:
        print(f"Building: {setup.build}", file=sys.stderr, flush=True)
        code = subprocess.call(setup.build, shell=True, cwd=setup.home, stdout=2)
        if code:
            raise UserError(f"the build failed with exit code {code}, so nothing was run")
