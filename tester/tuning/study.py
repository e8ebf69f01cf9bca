"""A study from start to verdict: spend the budget on each band's search, then replay."""

import shlex
import time
from collections import deque
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ahc022.solver.errors import UserError
from ahc022.tester.batch.format_1 import is_same_version
from ahc022.tester.batch.runner import BatchRunner
from ahc022.tester.batch.setup import Entrant, current
from ahc022.tester.store.folder import Store
from ahc022.tester.store.snapshot import load_snapshot
from ahc022.tester.tuning import storage
from ahc022.tester.tuning.games import Evaluators
from ahc022.tester.tuning.plan import Plan
from ahc022.tester.tuning.progress import Progress
from ahc022.tester.tuning.search import Search
from ahc022.tester.tuning.space import describe
from ahc022.tester.tuning.verdict import Replays, Verdict
from ahc022.tester.views.text import counted


class Budget(NamedTuple):
    """More trials for each band, and seconds for them all. Either may be infinite."""

    trials: float
    seconds: float


def conduct(
    plan: Plan,
    store: Store,
    name: str | None,
    budget: Budget,
    earlier: storage.Stored | None,
    progress: Progress,
) -> tuple[Path, Verdict]:
    """Create or resume a study, and give its folder and verdict."""
    entrant = current(plan.solver, plan.setup, plan.start, varied=plan.varied)
    folder = storage.folder_of(store.root, name or storage.reserve_name(store.root))
    with storage.joined(folder, plan.identity(_version(entrant, folder))) as studies:
        runner = BatchRunner(plan.setup, [_kept(entrant, folder, progress)], keep_logs=False)
        _introduce(plan, folder, sum(len(s.get_trials(False)) for s in studies.values()), progress)
        with runner, progress:
            evaluators = Evaluators(runner, plan.start, store, progress.game)
            searches = {
                band.label: Search(
                    studies[band.label],
                    band.space,
                    evaluators(band.cases),
                    earlier.best_values(band.label) if earlier else [],
                )
                for band in plan.bands
            }
            try:
                _spend(budget, searches, progress)
                _require_a_score(searches)
                return folder, Replays(plan, evaluators, folder, progress).verdict(
                    [*searches.values()]
                )
            except (KeyboardInterrupt, SystemExit):  # the second is SIGTERM
                resume = f"--name {shlex.quote(folder.name)}"
                progress.say(f"Stopped. Add {resume} to go on, and --trials 0 for the verdict.")
                raise


def _version(entrant: Entrant, folder: Path) -> str:
    """The solver's version, by the name that the study has for it if it is the same one."""
    stored, snapshot = storage.stored_version(folder), load_snapshot(folder)
    if snapshot:
        same = snapshot.version == entrant.snapshot.version
    else:
        same = stored is not None and is_same_version(entrant, stored, folder)
    return stored if stored and same else entrant.snapshot.version


def _kept(entrant: Entrant, folder: Path, progress: Progress) -> Entrant:
    """A study plays the copy that it began with, whatever has become of other files."""
    if not (snapshot := load_snapshot(folder)):
        entrant.snapshot.save(folder)
        return entrant
    now = entrant.snapshot
    if changed := [name for name in snapshot.differences(now) if name in snapshot.files]:
        progress.say(f"The study goes on with its own copy of {', '.join(changed[:5])}.")
    return entrant._replace(snapshot=snapshot)


def _introduce(plan: Plan, folder: Path, trials: int, progress: Progress) -> None:
    state = f"resumed after {counted(trials, 'trial')}" if trials else "new"
    cases = counted(sum(len(band.cases) for band in plan.bands), "case")
    progress.say(f"Study {folder.name} ({state}): {cases} in {counted(len(plan.bands), 'band')}")
    dimensions = {k: v for band in plan.bands for k, v in band.space.dimensions.items()}
    for name, dimension in dimensions.items():
        progress.say(f"  {name}: {describe(dimension)}")
    for label in plan.skipped:
        progress.say(f"Leaving {label} alone: it has too few cases, or nothing to tune.")


def _spend(budget: Budget, searches: Mapping[str, Search], progress: Progress) -> None:
    """The bands take turns, so that an early end leaves them all about as far."""
    began = time.monotonic()
    waiting = deque((label, 1) for label in searches if budget.trials)
    width = max(map(len, searches))
    while waiting and time.monotonic() - began < budget.seconds:
        label, turn = waiting.popleft()
        band = f"{label:<{width}}  " if len(searches) > 1 else ""
        if (entry := searches[label].step()) is None:
            progress.say(f"{band}Every set of values has been tried.")
            continue
        if turn < budget.trials:
            waiting.append((label, turn + 1))
        if standings := searches[label].standings():
            elapsed = (time.monotonic() - began) / budget.seconds
            done = max(elapsed, (progress.trials + 1) / (budget.trials * len(searches)))
            progress.trial(band, entry, standings, done)


def _require_a_score(searches: Mapping[str, Search]) -> None:
    tables = [standings for search in searches.values() if (standings := search.standings())]
    if not tables:
        raise UserError("the study has no finished trials; ask for some with --trials")
    if all(np.isnan(standings.scores).all() for standings in tables):
        raise UserError("every game of every trial failed; `ahc022 run` shows more about why")
