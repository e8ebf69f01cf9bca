"""A study never mixes two versions of its solver or of the contest's scorer.

It plays the copy of the project that it began with. A scorer outside the project has no copy, so
when that may have changed, it has to give the baseline its old scores again.
"""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from ahc022.tester.batch.cargo import prebuilt
from ahc022.tester.batch.format_1 import is_same_version
from ahc022.tester.batch.judging import tool_of
from ahc022.tester.batch.setup import Entrant, Setup
from ahc022.tester.batch.stored import whole_snapshot
from ahc022.tester.core.files import write_whole
from ahc022.tester.store.damage import UNREADABLE
from ahc022.tester.store.snapshot import load_snapshot
from ahc022.tester.tuning import storage
from ahc022.tester.tuning.games import Games
from ahc022.tester.tuning.plan import Plan
from ahc022.tester.tuning.search import Search
from ahc022.tester.tuning.watcher import Watcher

CHECKED_CASES = 4


def identity(plan: Plan, entrant: Entrant, folder: Path) -> dict[str, Any]:
    """The plan's, with the study's own names for a solver and a problem that are the same."""
    today = plan.identity(entrant.snapshot.version)
    if not (stored := storage.identity(folder)):
        return today
    if snapshot := load_snapshot(folder):
        same = snapshot.version == today["solver"]
    else:
        name = stored["solver"]
        same = name == today["solver"] or is_same_version(entrant, name, folder, plan.typed)
    if same:
        today["solver"] = stored["solver"]
    home = entrant.solver.project.home  # format 1 stored `cargo run`
    tools = [prebuilt(words, home).words for words in stored["problem"][:2]]
    if json.dumps([*tools, *stored["problem"][2:]]) == json.dumps(today["problem"]):
        today["problem"] = stored["problem"]
    return today


def kept_copy(entrant: Entrant, setup: Setup, folder: Path, watcher: Watcher) -> Entrant:
    snapshot = whole_snapshot(folder, entrant.solver.project.home, setup.files)
    if not snapshot:
        return entrant
    now = entrant.snapshot
    if changed := [name for name in snapshot.differences(now) if name in snapshot.files]:
        watcher.own_copy(changed)
    return entrant._replace(snapshot=snapshot)


def confirm(games: Games, searches: Sequence[Search], folder: Path) -> None:
    """Refuse a scorer that scores otherwise. If all is well, the study keeps this copy."""
    [entrant], before = games.runner.entrants, None
    with suppress(*UNREADABLE):  # format 1 did not record it
        before = json.loads((folder / storage.TOOL).read_bytes())
    if (tool := tool_of(games.problem, entrant)) and tool != before:
        same = _same_scores(games, searches)
        if same is False or (same is None and before):
            raise storage.changed(
                folder, [games.problem.judge_name if before else "baseline's scores"]
            )
        write_whole(folder / storage.TOOL, json.dumps(tool))
    if not load_snapshot(folder):
        entrant.snapshot.save(folder)


def _same_scores(games: Games, searches: Sequence[Search]) -> bool | None:
    """None if the solver's scores vary by themselves."""
    known = [
        (search.cases[case], score)
        for search in searches
        for case, score in search.history.baseline.items()
        if not np.isnan(score)
    ]
    known = known[:: max(1, len(known) // CHECKED_CASES)][:CHECKED_CASES]

    def scores() -> list[str]:
        played = games.play(({}, case) for case, _ in known)
        return [repr(float(score)) for _, score in sorted(played)]

    if (first := scores()) == [repr(float(score)) for _, score in known]:
        return True
    return False if scores() == first == scores() else None
