"""A study from start to verdict: spend the budget on each band's search, then replay."""

from collections.abc import Mapping
from pathlib import Path

from ahc022.solver.errors import UserError
from ahc022.tester.batch.runner import BatchRunner
from ahc022.tester.batch.setup import current
from ahc022.tester.store.folder import Store
from ahc022.tester.tuning import storage, version
from ahc022.tester.tuning.budget import Budget, Spender
from ahc022.tester.tuning.games import Games
from ahc022.tester.tuning.idle import unnamed_parameters
from ahc022.tester.tuning.plan import Plan
from ahc022.tester.tuning.search import Search
from ahc022.tester.tuning.verdict import Replays, Verdict
from ahc022.tester.tuning.watcher import Watcher


def conduct(
    plan: Plan,
    store: Store,
    name: str | None,
    budget: Budget,
    earlier: storage.StoredStudy | None,
    watcher: Watcher,
) -> tuple[Path, Verdict]:
    """Create or resume a study, and give its folder and verdict."""
    entrant = current(plan.solver, plan.setup, plan.start, varied=plan.varied)
    folder = storage.folder_of(store.root, name or storage.reserve_name(store.root))
    with storage.joined(folder, version.identity(plan, entrant, folder)) as studies:
        entrant = version.kept_copy(entrant, plan.setup, folder, watcher)
        try:
            with BatchRunner(plan.setup, [entrant], keep_logs=False) as runner:
                games, searches = Games(runner, plan, store, watcher), {}
                for band in plan.bands:
                    first = earlier.best_values(band.label) if earlier else []
                    yardstick = games.yardstick(band.cases)
                    searches[band.label] = Search(
                        studies[band.label], band.space, band.cases, yardstick, first
                    )
                version.confirm(games, [*searches.values()], folder)
                watcher.began(folder, plan, sum(len(s.history.stored) for s in searches.values()))
                if not plan.solver.declared:
                    for parameter in unnamed_parameters(plan.varied, entrant, plan.setup.files):
                        watcher.unnamed(parameter)
                Spender(searches, games.play, budget, watcher, runner.width).spend()
                _require_a_score(searches)
                return folder, Replays(games, folder).verdict([*searches.values()])
        except (KeyboardInterrupt, SystemExit):  # the second is SIGTERM
            watcher.stopped(folder)
            raise


def _require_a_score(searches: Mapping[str, Search]) -> None:
    trials = [trial for search in searches.values() for trial in search.history.stored]
    if not trials:
        raise UserError("the study has no finished trials; ask for some with --trials")
    if all(score is None for trial in trials for score in trial.user_attrs["scores"].values()):
        raise UserError("every game of every trial failed; `ahc022 run` shows more about why")
