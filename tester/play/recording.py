"""Storing a batch as a run: starting a run, resuming one, and playing its missing cases."""

import subprocess
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from ahc022.solver.errors import UserError
from ahc022.solver.table import Table
from ahc022.tester.core.case import Case
from ahc022.tester.core.files import write_whole
from ahc022.tester.core.game import Outcome
from ahc022.tester.core.problem import Problem
from ahc022.tester.core.text import as_judge_gives, read_bytes
from ahc022.tester.play.batch import Batch
from ahc022.tester.play.request import Options, Request
from ahc022.tester.play.scorer_check import ScorerGroup
from ahc022.tester.play.stage import Job
from ahc022.tester.project.cargo import may_have_become
from ahc022.tester.store import layout
from ahc022.tester.store.damage import DamagedError, warn
from ahc022.tester.store.layout import RunInfo, record_of
from ahc022.tester.store.run import Run
from ahc022.tester.store.writer import RunWriter


def start_run(
    batch: Batch,
    group: ScorerGroup,
    name: str | None,
    plan: Sequence[Case],
    comment: str = "",
    table: Table | None = None,
    version: int = 0,
    sweep: str = "",
    time_scale: float | None = None,
) -> RunWriter:
    """Create a run with no games. Its `table` and `time_scale` are the batch's by default."""
    request, snapshot = batch.request, batch.versions[version].snapshot
    info = replace(
        info_of(batch, request.table if table is None else table, version),
        planned=len(plan),
        comment=comment,
        judging=group.name,
        tool=group.tool,
        sweep=sweep,
        time_scale=time_scale or batch.limits.time_scale,
    )
    source = snapshot.read_source(request.files.read)
    return request.store.create(name, info, plan, source, snapshot)


def info_of(batch: Batch, table: Table, version: int = 0) -> RunInfo:
    """The description of one of a batch's versions, as a run stores it."""
    solver, snapshot, _, unset, _ = batch.versions[version]
    project, (machine, jobs) = solver.project, batch.place
    return RunInfo(
        problem=record_of(batch.problem),
        started=datetime.now(UTC).isoformat(timespec="microseconds"),
        planned=0,
        command=solver.command,
        typed=batch.request.solver.command,
        params=tuple(table),
        commit=_git_commit(project.folder),
        version=snapshot.version,
        time_limit=batch.limits.seconds,
        memory_limit=batch.limits.memory,
        time_scale=batch.limits.time_scale,
        warm=solver.warm,
        folder=str(project.folder),
        home=str(project.home),
        build=project.build,
        data=project.data,
        inputs=str(project.inputs or ""),
        unset=unset,
        machine=machine,
        jobs=jobs,
    )


def play_into(
    writer: RunWriter, batch: Batch, indices: Sequence[int], version: int = 0
) -> Iterator[tuple[Case, Outcome]]:
    """Play these cases of a run's plan. Each is saved before it is yielded."""
    run = writer.run
    jobs = (Job(run.planned(k), run.info.params, version) for k in indices)
    for position, outcome in batch.play(jobs, ahead=True):
        writer.add(indices[position], outcome)
        yield run.plan[indices[position]], outcome


def check_same_request(request: Request, run: Run) -> None:
    """Refuse options beside --resume that differ from those the run was started with."""
    info, given = run.info, request.given
    differs = {
        "time limit": given.get("time_limit") not in (None, info.time_limit),
        "memory limit": given.get("memory_limit") not in (None, info.limits.memory / 2**20),
        "time scale": bool(given.get("time_scale")) and info.time_scale not in request.time_scales,
    }
    if any(map(given.get, ("command", "ours", "warm"))):
        differs["command"] = not may_have_become(request.solver.command, info.typed or info.command)
    if request.named_rules:
        solver: Options = {"command": info.command, "ours": not info.command}
        differs["parameters"] = tuple(replace(request, given=given | solver).table) != info.params
    if request.names_cases or request.only:
        asked = [case.identity for case in request.cases]
        differs["cases"] = asked != [case.identity for case in run.plan]
    for what, different in differs.items():
        if different:
            raise UserError(f"--resume cannot change the {what} of run {run.name}")


def cases_of(run: Run, problem: Problem) -> list[Case]:
    """The run's plan, with the features that `problem` names today."""
    cases = []
    for case in map(run.planned, range(len(run.plan))):
        read = problem.read_features(case.unpacked(), case.file) if case.file else case.features
        cases.append(case._replace(features={**case.features, **problem.with_formulas(read)}))
    return problem.with_command_features(cases)


def _git_commit(folder: Path) -> str:
    """The checked-out commit, ending in `-dirty` if files differ from it, or "" without one."""
    words = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
    try:
        return subprocess.run(words, cwd=folder, capture_output=True, text=True).stdout.strip()
    except OSError:
        return ""


def repair_inputs(run: Run, folder: Path | None) -> None:
    """Replace a run's damaged inputs by the files in the user's folder of inputs."""
    lacking = set(run.lacking)
    for index, name in enumerate(run.input_names):
        try:
            run.planned(index)
        except DamagedError as error:
            case, path, text = run.plan[index], run.path.parent / layout.INPUTS / name, b""
            with suppress(OSError):
                text = as_judge_gives(read_bytes((folder or Path()) / case.file))
            if run.problem.key_of(text) == case.key:
                warn(path, f", so {case.file} is stored again")
                path.parent.mkdir(exist_ok=True)
                write_whole(path, zlib.compress(text, 1))
            elif index in lacking:
                raise UserError(f"{error}. Put that back in {folder or 'this folder'}") from None
