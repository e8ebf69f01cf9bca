"""A stored run under today's scorer or tester, as a new run. The old one stays as it is."""

from collections.abc import Iterator
from dataclasses import replace

from ahc022.solver.errors import UserError
from ahc022.tester.batch.judging import Judging, stored_game
from ahc022.tester.batch.runner import BatchRunner
from ahc022.tester.batch.setup import Entrant, Job
from ahc022.tester.core.game import Outcome
from ahc022.tester.store.folder import Store
from ahc022.tester.store.layout import FORMAT, record_of
from ahc022.tester.store.records import MEMORY
from ahc022.tester.store.run import Run
from ahc022.tester.store.snapshot import Snapshot
from ahc022.tester.store.writer import RunWriter


def scored_again(runner: BatchRunner, run: Run) -> dict[int, Outcome]:
    """The verdict on each row's stored output. A game that the tool never saw has none."""
    rows = []

    def jobs() -> Iterator[Job]:
        for row in _whole_rows(run):
            if game := stored_game(run, row):
                rows.append(row)
                yield game.job

    return {rows[k]: now._replace(output=b"", stderr=b"") for k, now in runner.play(jobs())}


def count_changed(run: Run, verdicts: dict[int, Outcome]) -> int:
    stored = run.cases[["status", "score"]].tolist()
    return sum(stored[row] != (now.status, now.score) for row, now in verdicts.items())


def start_copy(
    store: Store, name: str, run: Run, runner: BatchRunner, judging: Judging, stored: Entrant | None
) -> RunWriter:
    """It has no games yet. If it is resumed, it plays the run's solver under today's tool."""
    problem, today = runner.setup.problem, runner.entrants[0].snapshot
    info = replace(
        run.info,
        problem=record_of(problem),
        judging=judging.name,
        tool=judging.tool,
        format=FORMAT,
    )
    plan = [run.planned(index) for index in range(run.info.planned)]
    plan = [problem.case_of(c.unpacked(), c.seed, c.file) if c.file else c for c in plan]
    snapshot = _with_tool(stored.snapshot, today) if stored else None
    return store.create(name, info, plan, run.source(), snapshot)


def add_verdicts(writer: RunWriter, run: Run, verdicts: dict[int, Outcome]) -> None:
    """Time, memory and logs stay the solver's own."""
    for row in _whole_rows(run):
        game, index = run.cases[row], int(run.cases["index"][row])
        data = {name: values[row] for name, values in run.data.items()}
        verdict = verdicts.get(row) or Outcome(game["status"], message=run.messages[row])
        outcome = verdict._replace(
            seconds=game["seconds"],
            memory=int(game[MEMORY] * 2**20) if game[MEMORY] > 0 else 0,
            data={name: value for name, value in data.items() if value is not None},
            output=run.output(row),
            stderr=run.stderr(row),
            key=writer.run.plan[index].key or int(game["key"]),
        )
        writer.add(index, outcome)


def add_played(writer: RunWriter, run: Run, runner: BatchRunner) -> None:
    """Play the run's finished cases again, with the runner's second entrant."""
    indices = run.cases["index"].tolist()
    jobs = (Job(writer.run.planned(index), run.info.params, 1) for index in indices)
    for position, outcome in runner.play(jobs):
        writer.add(indices[position], outcome)


def require_replayable(run: Run, verdicts: dict[int, Outcome]) -> None:
    """For a tester's run that kept no program."""
    accepted = [now for row, now in verdicts.items() if run.cases["status"][row] == "AC"]
    if accepted and all(now.status != "AC" for now in accepted):
        raise UserError(
            f"run {run.name} kept no program, and the tester accepts none of its stored outputs: "
            f"{accepted[0].message}"
        )


def _whole_rows(run: Run) -> list[int]:
    lacking = set(run.lacking)
    return [row for row, index in enumerate(run.cases["index"].tolist()) if index not in lacking]


def _with_tool(old: Snapshot, today: Snapshot) -> Snapshot:
    files = {**old.files, **{name: today.files[name] for name in today.tool}}
    links = {name: target for name, target in old.links.items() if name not in today.tool}
    return replace(old, files=files, links=links, tool=today.tool)
