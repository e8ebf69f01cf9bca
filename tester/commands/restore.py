"""`source --restore`: a folder in which `ahc022 run` plays a stored run's solver and values."""

import os
import shlex
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ahc022.solver.errors import UserError
from ahc022.tester.batch import tool_files
from ahc022.tester.batch.project_files import ProjectFiles, absolute
from ahc022.tester.batch.snapshot import inner_projects, label
from ahc022.tester.batch.stored import solver_of
from ahc022.tester.commands.options.contest import Contest
from ahc022.tester.commands.restored_settings import restored_settings
from ahc022.tester.core.output import Output
from ahc022.tester.core.solver import Project
from ahc022.tester.settings import FILE
from ahc022.tester.store.damage import warn
from ahc022.tester.store.run import Run
from ahc022.tester.store.snapshot import BYTE_CODE, FileStore, Snapshot, load_snapshot
from ahc022.tester.tuning.params_file import format_table

PARAMS_NAMES = ("params.toml", "run-params.toml")


class Restored(NamedTuple):
    files: int
    command: str
    """Plays it, from the folder."""


def restore(run: Run, contest: Contest, folder: Path, force: bool) -> Restored:
    """Into its own project go only the source and the values, and the settings stay."""
    source, snapshot = run.source(), None
    with suppress(UserError):
        snapshot = load_snapshot(run.path)
    project = solver_of(run, run.problem, contest.home_of(run)).project
    modes = {name: 0o755 for name, content in source.items() if content.startswith(b"#!")}
    if snapshot:
        modes |= {label: snapshot.files[name].mode for label, name in snapshot.source.items()}

    files, words = dict(source), ["ahc022", "run"]
    params = next((name for name in PARAMS_NAMES if name not in source), PARAMS_NAMES[-1])
    table = format_table(run.info.params)
    if folder.resolve() in (contest.home, project.folder):
        if table and table != format_table(contest.settings.table()):
            files[params] = table.encode()
            words += ["--params", params]
    else:
        if snapshot and run.info.command:
            for name, (content, mode) in _other_files(run, snapshot, project).items():
                files[name], modes[name] = content, mode
        elif run.info.command:
            for path in _tool_of_today(run, project):
                if (name := label(path, project.folder)) not in files:
                    files[name], modes[name] = path.read_bytes(), path.stat().st_mode & 0o777
        if table:
            files[params] = table.encode()
        settings = restored_settings(
            run, contest, snapshot, project, files, params if table else ""
        )
        files[FILE.name] = settings.encode()

    for name in files:
        if Path(name).is_absolute() or ".." in Path(name).parts:
            raise UserError(f"the run names a file outside the folder: {name!r}")
    Output(None, force).write_all({folder / name: content for name, content in files.items()})
    for name, mode in modes.items():
        (folder / name).chmod(mode)
    if snapshot and run.info.command:
        _link(snapshot, project, folder)
    return Restored(len(files), shlex.join(words))


def _other_files(run: Run, snapshot: Snapshot, project: Project) -> dict[str, tuple[bytes, int]]:
    """Programs, weights and the contest's tools, with their modes."""
    store, found = FileStore(run.path.parent), {}
    paths = {absolute(project.home, name): file for name, file in snapshot.files.items()}
    named = {absolute(project.folder, word) for word in run.info.command}
    inner = inner_projects(paths, project, named)
    for path, file in paths.items():
        wanted = project.folder == project.home or path.is_relative_to(project.folder)
        if BYTE_CODE in path.parts or any(map(path.is_relative_to, inner)):
            continue
        if wanted or path in named:
            try:
                found[label(path, project.folder)] = store.read(file.digest), file.mode
            except UserError:
                warn(store.folder / file.digest, f", so {path.name} is left out")
    return found


def _tool_of_today(run: Run, project: Project) -> set[Path]:
    """Format 1 kept no scorer or tester."""
    files = ProjectFiles(project, run.path.parent).files
    return tool_files.in_project(run.problem.judge_command, files)


def _link(snapshot: Snapshot, project: Project, folder: Path) -> None:
    """Symbolic links lead to the restored files."""
    for names in snapshot.links.items():
        link, target = (folder / label(absolute(project.home, n), project.folder) for n in names)
        if target.exists() and link.parent.is_dir():
            with suppress(FileExistsError):
                link.symlink_to(os.path.relpath(target, link.parent))
