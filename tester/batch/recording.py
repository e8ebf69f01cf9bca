"""A batch as a stored run: starting one, taking one up again, and playing what it lacks."""

import math
import subprocess
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path

from ahc022.solver.errors import UserError
from ahc022.solver.table import Rule
from ahc022.tester.batch.command_solver import CommandSolver
from ahc022.tester.batch.format_1 import is_same_version
from ahc022.tester.batch.runner import BatchRunner
from ahc022.tester.batch.setup import Entrant, Job, Setup, current
from ahc022.tester.core.case import Case
from ahc022.tester.core.game import Limits
from ahc022.tester.core.outcome import Outcome
from ahc022.tester.core.problem import Problem
from ahc022.tester.core.solver import Project, Solver
from ahc022.tester.store.folder import Store
from ahc022.tester.store.layout import RunInfo, record_of
from ahc022.tester.store.run import Run
from ahc022.tester.store.snapshot import load_snapshot
from ahc022.tester.store.writer import RunWriter


def start(
    store: Store,
    name: str | None,
    setup: Setup,
    entrant: Entrant,
    plan: Sequence[Case],
    table: Sequence[Rule],
    comment: str,
) -> RunWriter:
    solver, snapshot, unset = entrant
    project = solver.project
    info = RunInfo(
        problem=record_of(setup.problem),
        started=datetime.now(UTC).isoformat(timespec="microseconds"),
        planned=len(plan),
        command=solver.command,
        params=tuple(table),
        comment=comment,
        commit=_git_commit(project.folder),
        version=snapshot.version,
        time_limit=setup.limits.seconds,
        memory_limit=setup.limits.memory,
        warm=solver.warm,
        folder=str(project.folder),
        home=str(project.home),
        build=project.build,
        data=project.data,
        inputs=str(project.inputs or ""),
        unset=unset,
    )
    source = {k: setup.files.read(snapshot.files[v].digest) for k, v in snapshot.source.items()}
    return store.create(name, info, plan, source, snapshot)


def limits_of(run: Run) -> Limits:
    return Limits(run.info.time_limit or math.inf, run.info.memory_limit or math.inf)


def stored_entrant(run: Run, solver: Solver, setup: Setup) -> Entrant:
    """The very version that played a run. `solver` is `solver_of` that run."""
    if snapshot := load_snapshot(run.path):
        return Entrant(solver, snapshot, run.info.unset)
    if run.info.format > 1:
        raise UserError(f"run {run.name} has lost its list of files, so it cannot be played again")
    entrant = current(solver, setup, run.info.params)
    if not is_same_version(entrant, run.info.version, run.path):
        raise UserError(
            f"run {run.name} is from a release that kept no program, and the solver has changed "
            f"since. Start a new run, or get the old source with `ahc022 source {run.name} "
            "--restore DIR` and put it back"
        )
    entrant.snapshot.save(run.path)
    return entrant


def opponent(run: Run, setup: Setup, home: Path) -> Entrant:
    """A run's version, to play beside today's. What it writes is not given to the user."""
    solver = solver_of(run, setup.problem, home)
    solver.project = solver.project._replace(writes_back=False)
    return stored_entrant(run, solver, setup)


def cases_of(run: Run, problem: Problem) -> list[Case]:
    """The run's plan, with the features that `problem` names today."""
    cases = []
    for case in map(run.planned, range(len(run.plan))):
        read = problem.read_features(case.unpacked(), case.file) if case.file else case.features
        cases.append(case._replace(features={**case.features, **problem.with_formulas(read)}))
    return cases


def play_rest(runner: BatchRunner, writer: RunWriter) -> Iterator[tuple[Case, Outcome]]:
    """Play the cases that the run lacks. Each is saved before it is yielded."""
    run = writer.run
    rest = sorted(set(range(len(run.plan))) - set(run.cases["index"].tolist()))
    jobs = (Job(run.planned(index), run.info.params) for index in rest)
    for position, outcome in runner.play(jobs):
        writer.add(rest[position], outcome)
        yield run.plan[rest[position]], outcome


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
    return CommandSolver(info.command, project)


def _git_commit(folder: Path) -> str:
    """The checked-out commit, ending in `-dirty` if files differ from it, or "" without one."""
    words = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
    try:
        return subprocess.run(words, cwd=folder, capture_output=True, text=True).stdout.strip()
    except OSError:
        return ""
