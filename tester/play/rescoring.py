"""Scoring a stored run again with today's scorer or tester. The result is a new run."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import count
from typing import NamedTuple

import numpy as np

from ahc022.solver.errors import UserError
from ahc022.tester.core.game import Outcome
from ahc022.tester.core.notices import log
from ahc022.tester.play.batch import Batch
from ahc022.tester.play.recording import play_into
from ahc022.tester.play.scorer_check import ScorerGroup, sample_of
from ahc022.tester.play.stage import Job
from ahc022.tester.project.version import stored_version
from ahc022.tester.store.folder import Store
from ahc022.tester.store.layout import FORMAT, record_of
from ahc022.tester.store.records import MEMORY
from ahc022.tester.store.run import Run
from ahc022.tester.store.writer import RunWriter


class Rescored(NamedTuple):
    """A rescored `run`. The run `name` has today's scores, of which `changed` differ."""

    run: str
    name: str
    changed: int


def rescore(batch: Batch, group: ScorerGroup, run: Run, name: str | None) -> Rescored:
    """Score a run again with the batch's first version. If no score changes, no run is made."""
    store, problem, verdicts = batch.request.store, batch.problem, _scored_again(batch, run)
    stored = run.cases[["status", "score"]].tolist()
    if all(stored[row] == (now.status, now.score) for row, now in verdicts.items()):
        run.note_agreement(group.name, True)
        run.note_tool(group.tool)
        return Rescored(run.name, run.name, 0)
    version = None
    with suppress(UserError):  # its outputs can be scored without its program
        version = stored_version(run, batch.request.settings)
    accepted = [now for row, now in verdicts.items() if stored[row][0] == "AC"]
    all_refused = accepted and all(now.status != "AC" for now in accepted)
    if all_refused and not (problem.scores_output_alone or version):
        raise UserError(
            f"run {run.name} kept no program, and the tester accepts none of its stored outputs: "
            f"{accepted[0].message}"
        )
    info = replace(
        run.info, problem=record_of(problem), judging=group.name, tool=group.tool, format=FORMAT
    )
    plan = [run.planned(index) for index in range(run.info.planned)]
    plan = [problem.case_of(c.unpacked(), c.seed, c.file) if c.file else c for c in plan]
    plan = problem.with_command_features(plan)
    snapshot = version and version.snapshot.with_tool_of(batch.versions[0].snapshot)
    with store.create(name or _free_name(store, run), info, plan, run.source(), snapshot) as writer:
        if problem.scores_output_alone or not version:
            _add_verdicts(writer, run, verdicts)
        else:  # the solver might answer otherwise to what today's tester says
            with Batch(replace(batch.request), limits=run.info.limits) as both:
                both.add(batch.versions[0])
                deque(play_into(writer, both, run.cases["index"].tolist(), both.add(version)), 0)
    new = store.open(writer.run.name)
    before, after = (set(each.cases[["index", "status", "score"]].tolist()) for each in (run, new))
    return Rescored(run.name, new.name, len(after - before))


def _scored_again(batch: Batch, run: Run) -> dict[int, Outcome]:
    """The verdict on each row's stored output. A game that the tool never saw has none."""
    rows = []

    def jobs() -> Iterator[Job]:
        for row in _whole_rows(run):
            if sample := sample_of(run, row):
                rows.append(row)
                yield sample.job

    return {rows[k]: now.without_logs() for k, now in batch.play(jobs())}


def _add_verdicts(writer: RunWriter, run: Run, verdicts: dict[int, Outcome]) -> None:
    """Store the games with their new scores. One that got none is left for `--resume`."""
    loads = run.loads
    for row in _whole_rows(run):
        game, index = run.cases[row], int(run.cases["index"][row])
        if row not in verdicts and game["status"] == "AC":
            log.warning(
                f"Seed {game['seed']} of {run.name} cannot be scored again, as its stderr was cut."
            )
            continue
        data = {name: values[row] for name, values in run.data.items()}
        verdict = verdicts.get(row) or Outcome(game["status"], message=run.messages[row])
        outcome = verdict._replace(
            seconds=game["seconds"],
            load=tuple(loads[row]) if np.isfinite(loads[row]).all() else (),
            memory=int(game[MEMORY] * 2**20) if game[MEMORY] > 0 else 0,
            data={name: value for name, value in data.items() if value is not None},
            trace=run.trace(row),
            output=run.output(row),
            stderr=run.stderr(row),
            key=writer.run.plan[index].key or int(game["key"]),
        )
        writer.add(index, outcome)


def _whole_rows(run: Run) -> list[int]:
    lacking = set(run.lacking)
    return [row for row, index in enumerate(run.cases["index"].tolist()) if index not in lacking]


def _free_name(store: Store, run: Run) -> str:
    stem = f"{run.name.partition('-rescored')[0]}-rescored"
    names = (f"{stem}-{k}" if k > 1 else stem for k in count(1))
    return next(name for name in names if not (store.root / name).exists())
