"""A batch as a stored run: starting one, taking one up again, and playing what it lacks."""

import math
import subprocess
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path

from ahc022.solver.errors import UserError
from ahc022.solver.table import Rule
from ahc022.tester.batch.format_1 import as_it_is_now
from ahc022.tester.batch.judging import Judging
from ahc022.tester.batch.rebuilding import rebuilt
from ahc022.tester.batch.runner import BatchRunner
from ahc022.tester.batch.setup import Entrant, Job, Setup
from ahc022.tester.batch.stored import solver_of, whole_snapshot
from ahc022.tester.core.case import Case
from ahc022.tester.core.game import Limits, Outcome
from ahc022.tester.core.problem import Problem
from ahc022.tester.core.solver import Solver
from ahc022.tester.store.folder import Store
from ahc022.tester.store.layout import RunInfo, record_of
from ahc022.tester.store.run import Run
from ahc022.tester.store.writer import RunWriter


def start(
    store: Store,
    name: str | None,
    setup: Setup,
    entrant: Entrant,
    plan: Sequence[Case],
    table: Sequence[Rule],
    comment: str,
    judging: Judging,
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
        judging=judging.name,
        tool=judging.tool,
    )
    return store.create(name, info, plan, snapshot.read_source(setup.files.read), snapshot)


def limits_of(run: Run) -> Limits:
    return Limits(run.info.time_limit or math.inf, run.info.memory_limit or math.inf)


def stored_entrant(run: Run, solver: Solver, setup: Setup) -> Entrant:
    """The very version that played a run. `solver` is `solver_of` that run."""
    if snapshot := whole_snapshot(run.path, solver.project.home, setup.files):
        return Entrant(solver, snapshot, run.info.unset)
    entrant, is_same = as_it_is_now(run, solver, setup)
    if not is_same:
        if not (snapshot := rebuilt(run, entrant, setup)):
            raise UserError(
                f"run {run.name} has no copy of its program, the solver has changed "
                "since, and the run's source does not give the same program. Start a new run, or "
                f"get the old source with `ahc022 source {run.name} --restore DIR` and put it back"
            )
        entrant = entrant._replace(snapshot=snapshot)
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
    rest = run.lacking
    jobs = (Job(run.planned(index), run.info.params) for index in rest)
    for position, outcome in runner.play(jobs):
        writer.add(rest[position], outcome)
        yield run.plan[rest[position]], outcome


def _git_commit(folder: Path) -> str:
    """The checked-out commit, ending in `-dirty` if files differ from it, or "" without one."""
    words = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
    try:
        return subprocess.run(words, cwd=folder, capture_output=True, text=True).stdout.strip()
    except OSError:
        return ""
