"""Setting a snapshot up in a private folder, where edits and rebuilds cannot reach it."""

import os
import subprocess
import sys
from collections.abc import Iterable, Mapping
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from ahc022.solver.errors import UserError
from ahc022.tester.batch.setup import Setup
from ahc022.tester.batch.snapshot import Snapshot
from ahc022.tester.batch.sources import absolute
from ahc022.tester.batch.tracing import Trace
from ahc022.tester.cases import format_layout
from ahc022.tester.generator import generate
from ahc022.tester.waiting import compile_note

PREPARE = "import ahc022.cli, ahc022.tester.commands.solve, ahc022.solver.machine as m; m.load()"


class Stage(NamedTuple):
    """All that a worker needs to play a case. `tool` is the contest's tester or scorer."""

    setup: Setup
    root: Path
    solver: tuple[str, ...]
    tool: tuple[str, ...]
    cwd: str | None
    env: Mapping[str, str]
    keep_logs: bool


def stage_here(setup: Setup, snapshot: Snapshot, root: Path, keep_logs: bool) -> Stage:
    """The solver keeps the user's working folder, and runs from a copy if it can."""
    if not setup.command:
        return _stage_ours(setup, snapshot, root, keep_logs)

    def placed(words: tuple[str, ...], traced: Trace, folder: Path) -> tuple[str, ...]:
        if not traced.movable:
            return words if folder == setup.folder else _moved(words, folder, traced.code, "")
        _write(root, traced.code.items())
        return _moved(words, folder, traced.code, str(root))

    _compile_if_ours(setup.command, setup.folder)
    solver = placed(setup.command, snapshot.solver, setup.folder)
    tool = placed(setup.problem.tester or setup.problem.scorer, snapshot.tool, setup.home)
    return Stage(setup, root, solver, tool, str(setup.folder), {}, keep_logs)


def stage_remotely(
    setup: Setup, snapshot: Snapshot, files: Mapping[Path, bytes], root: Path, keep_logs: bool
) -> Stage:
    """With no shared disk, the working folder too is a copy, made of `files`."""
    if not setup.command:
        return _stage_ours(setup, snapshot, root, keep_logs)
    _write(root, files.items())
    cwd = Path(f"{root}{setup.folder.absolute()}")
    cwd.mkdir(parents=True, exist_ok=True)
    _compile_if_ours(setup.command, cwd)
    solver = _moved(setup.command, setup.folder, files, str(root))
    tool = _moved(setup.problem.tester or setup.problem.scorer, setup.home, files, str(root))
    return Stage(setup, root, solver, tool, str(cwd), {}, keep_logs)


def _stage_ours(setup: Setup, snapshot: Snapshot, root: Path, keep_logs: bool) -> Stage:
    _write(root, ((Path("/ahc022", name), text) for name, text in snapshot.package.items()))
    env = {"PYTHONPATH": os.pathsep.join(filter(None, [str(root), os.environ.get("PYTHONPATH")]))}
    python = (sys.executable, "-P")
    # Byte code and machine code are made here, so that no case is charged for them.
    with compile_note():
        prepared = subprocess.run(
            [*python, "-c", PREPARE],
            env=os.environ | env | {"PYTHONDONTWRITEBYTECODE": ""},
            capture_output=True,
            text=True,
        )
    if prepared.returncode:
        raise UserError(f"our solver does not load:\n{prepared.stderr.replace(str(root), '')}")
    return Stage(setup, root, (*python, "-m", "ahc022", "solve"), (), None, env, keep_logs)


def _compile_if_ours(words: tuple[str, ...], cwd: Path) -> None:
    """`ahc022 solve`, given as a command, compiles in its first game: let that be a spare one."""
    for end, (program, verb) in enumerate(pairwise(words), 2):
        if (Path(program).name, verb) == ("ahc022", "solve"):
            opening = format_layout(generate(0).layout).encode()
            command = [*words[:end], "--set", "pattern=sample"]
            with compile_note():
                subprocess.run(command, cwd=cwd, input=opening, capture_output=True)


def _moved(
    words: tuple[str, ...], folder: Path, files: Iterable[Path], root: str
) -> tuple[str, ...]:
    """A command with each of these files named by its place below `root`."""
    known = set(files)
    paths = [absolute(folder, word) if k or "/" in word else None for k, word in enumerate(words)]
    pairs = zip(words, paths, strict=True)
    return tuple(f"{root}{path}" if path in known else word for word, path in pairs)


def _write(root: Path, files: Iterable[tuple[Path, bytes]]) -> None:
    for path, content in files:
        copy = Path(f"{root}{path}")
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(content)
        copy.chmod(0o700)
