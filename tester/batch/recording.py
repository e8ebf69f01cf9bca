"""A batch as a stored run: starting one, taking one up again, and playing what it lacks."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from ahc022.solver.errors import UserError
from ahc022.solver.table import Rule
from ahc022.tester.batch.player import Player
from ahc022.tester.batch.setup import Job, Setup
from ahc022.tester.batch.sources import git_commit
from ahc022.tester.instances import Instance
from ahc022.tester.outcome import Outcome
from ahc022.tester.process.supervisor import Limits
from ahc022.tester.store.folder import Store
from ahc022.tester.store.layout import RunInfo
from ahc022.tester.store.run import Run
from ahc022.tester.store.writer import RunWriter


def start(
    store: Store,
    name: str | None,
    player: Player,
    plan: Sequence[Instance],
    table: Sequence[Rule],
    comment: str,
) -> RunWriter:
    setup = player.setup
    info = RunInfo(
        problem=setup.problem,
        started=datetime.now(UTC).isoformat(timespec="microseconds"),
        planned=len(plan),
        command=setup.command,
        params=tuple(table),
        comment=comment,
        commit=git_commit(setup.folder),
        version=player.version,
        time_limit=setup.limits.seconds,
        memory_limit=setup.limits.memory,
        warm=setup.warm,
        folder=str(setup.folder),
        home=str(setup.home),
        build=setup.build,
        data=setup.data,
    )
    return store.create(name, info, plan, player.snapshot.source)


def same_player(run: Run, jobs: int, cluster: str) -> Player:
    """The solver that began a run, or an error if it is no longer to be had."""
    info = run.info
    setup = Setup(
        problem=info.problem,
        command=info.command,
        warm=info.warm,
        build=info.build,
        folder=Path(info.folder),
        home=Path(info.home),
        data=info.data,
        limits=Limits(info.time_limit or math.inf, info.memory_limit or math.inf),
        jobs=jobs,
        cluster=cluster,
    )
    try:
        player: Player | None = Player(replace(setup, build=""))
    except UserError:
        if not setup.build:
            raise
        player = None
    if setup.build and not (player and player.version == info.version):
        player = Player(setup)  # the source may have been put back, and not yet built
    if not (player and player.version == info.version):
        raise UserError(
            f"the solver has changed since run {run.name} began, and a run never mixes two "
            f"versions. Start a new run, or get the old source with `ahc022 source {run.name} "
            "--restore DIR` and put it back"
        )
    player.guard.expect(run.data_digests())
    return player


def play_rest(player: Player, writer: RunWriter) -> Iterator[tuple[Instance, Outcome]]:
    """Play the cases that the run lacks. Each is saved before it is yielded."""
    run = writer.run
    rest = sorted(set(range(len(run.plan))) - set(run.cases["index"].tolist()))
    jobs = (Job(run.planned(index), run.info.params) for index in rest)
    for count, (position, outcome) in enumerate(player.play(jobs)):
        if count == 0:
            writer.note_data(player.guard.data)
        writer.add(rest[position], outcome)
        yield run.plan[rest[position]], outcome
