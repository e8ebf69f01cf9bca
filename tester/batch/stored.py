"""A stored run's solver and cases, made ready to be played again."""

import zlib
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ahc022.solver.errors import UserError
from ahc022.tester.batch.cargo import prebuilt
from ahc022.tester.batch.command_solver import CommandSolver
from ahc022.tester.batch.project_files import absolute
from ahc022.tester.batch.setup import Entrant, Setup
from ahc022.tester.core.case import words_key
from ahc022.tester.core.files import write_whole
from ahc022.tester.core.problem import Problem
from ahc022.tester.core.solver import Project, Solver
from ahc022.tester.core.text import as_judge_gives, read_bytes
from ahc022.tester.store import layout
from ahc022.tester.store.damage import DamagedError, unzipped, warn
from ahc022.tester.store.run import Run
from ahc022.tester.store.snapshot import BYTE_CODE, FileStore, Snapshot, digest_of, load_snapshot


def solver_of(run: Run, problem: Problem, home: Path) -> Solver:
    """`home` is where the run's project is now."""
    info = run.info
    if not info.command and (own := problem.own_solver(info.warm)):
        return own

    def now(path: str) -> Path:
        inside = Path(path).is_relative_to(info.home)
        return home / Path(path).relative_to(info.home) if inside else Path(path)

    inputs = now(info.inputs) if info.inputs else None
    project = Project(home, now(info.folder), info.build, data=info.data, inputs=inputs)
    if info.format > 1:
        return CommandSolver(info.command, project)
    command, builds = prebuilt(info.command, project.folder)  # format 1 kept `cargo run` as it was
    return CommandSolver(command, project._replace(cargo_builds=(*builds, *problem.cargo_builds)))


def entrant_of(run: Run, setup: Setup, home: Path) -> Entrant | None:
    """None if the run kept no program. What it writes is not given to the user."""
    solver = solver_of(run, setup.problem, home)
    solver.project = solver.project._replace(writes_back=False)
    snapshot = whole_snapshot(run.path, solver.project.home, setup.files)
    return Entrant(solver, snapshot, run.info.unset) if snapshot else None


def whole_snapshot(folder: Path, home: Path, store: FileStore) -> Snapshot | None:
    """A run's or a study's. A damaged file is stored again if the project or source has it."""
    if not (snapshot := load_snapshot(folder, mend=True)):
        return None
    files = dict(snapshot.files)
    for name, file in snapshot.files.items():
        if store.has(file.digest):
            continue
        copies = list((unzipped(folder / layout.SOURCE) or {}).values())
        with suppress(OSError):
            copies.append(absolute(home, name).read_bytes())
        if same := [content for content in copies if digest_of(content) == file.digest]:
            warn(store.folder / file.digest, f", so {name} is stored again")
            store.add(same[0])
        elif BYTE_CODE in name:
            del files[name]
        else:
            advice = f". It held {name}, which has changed since; put that back, or start anew"
            raise DamagedError(store.folder / file.digest, advice)
    return replace(snapshot, files=files)


def mend_inputs(run: Run, folder: Path | None) -> None:
    """Store again, from the folder of inputs, those that are damaged."""
    lacking = set(run.lacking)
    for index, name in enumerate(run.input_names):
        try:
            run.planned(index)
        except DamagedError as error:
            case, path, text = run.plan[index], run.path.parent / layout.INPUTS / name, b""
            with suppress(OSError):
                text = as_judge_gives(read_bytes((folder or Path()) / case.file))
            key_of = words_key if run.info.format == 1 else run.problem.key_of
            if key_of(text) == case.key:
                warn(path, f", so {case.file} is stored again")
                path.parent.mkdir(exist_ok=True)
                write_whole(path, zlib.compress(text, 1))
            elif index in lacking:
                raise UserError(f"{error}. Put that back in {folder or 'this folder'}") from None
