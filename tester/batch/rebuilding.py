"""The program of a run in format 1, made again from the source that the run kept."""

import os
from dataclasses import replace
from pathlib import Path

from ahc022.solver.errors import UserError
from ahc022.tester.batch.command_solver import CommandSolver
from ahc022.tester.batch.format_1 import is_same_version
from ahc022.tester.batch.project_files import absolute
from ahc022.tester.batch.scratch import scratch_folder
from ahc022.tester.batch.setup import Entrant, Setup, current
from ahc022.tester.core.solver import in_copy
from ahc022.tester.store.run import Run
from ahc022.tester.store.snapshot import Snapshot


def rebuilt(run: Run, today: Entrant, setup: Setup) -> Snapshot | None:
    """Today's project with the run's source, built apart. None unless it is the run's version."""
    solver, snapshot, _ = today
    if not solver.command:
        return None
    home, folder = solver.project.home, solver.project.folder
    with scratch_folder() as root:

        def put(real: Path, content: bytes) -> Path:
            copy = in_copy(root, real)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(content)
            return copy

        for name, file in snapshot.files.items():
            copy = put(absolute(home, name), setup.files.read(file.digest))
            copy.chmod(file.mode | 0o200)
            os.utime(copy, ns=(0, 0))  # so that Make finds the source newer
        for name, content in run.source().items():
            parts = (".." if part == "_up" else part for part in name.split("/"))
            put(absolute(folder, "/".join(parts)), content)
        project = solver.project._replace(home=in_copy(root, home), folder=in_copy(root, folder))
        try:
            old = current(CommandSolver(solver.command, project), setup, run.info.params)
        except UserError:  # it does not build there
            return None
        if not is_same_version(old, run.info.version, run.path, run.info.command):
            return None
    made = old.snapshot
    files = {**snapshot.files, **made.files}
    return replace(snapshot, version=made.version, files=files, source=made.source)
