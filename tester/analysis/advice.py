"""What to look at next: the cases worth studying, and a short list of seeds to run."""

from typing import Literal, NamedTuple

import numpy as np

from ahc022.tester.analysis.case_table import CaseTable
from ahc022.tester.analysis.groups import main_feature
from ahc022.tester.analysis.ladder import Ladder
from ahc022.tester.stats import Floats, Ints, subsets
from ahc022.tester.stats.curves import Quality

Method = Literal["fitted", "even"]
NEAR_HALF = 0.3


class WorthStudying(NamedTuple):
    """Cases of a run with their numbers in the ladder, and the run's chance to solve each."""

    games: CaseTable
    case: Ints
    chance: Floats


class Shortlist(NamedTuple):
    """A short list of cases (`games`), chosen from `pool` cases that `runs` runs have played."""

    games: CaseTable
    method: Method
    pool: int
    runs: int
    trial: subsets.Tryout | None


def worth_studying(ladder: Ladder, games: CaseTable, count: int) -> WorthStudying:
    """The run's cases with a chance of 20% to 80%, nearest 50% first, and shaky ones last."""
    problem_runs = ladder.problem_runs
    case = problem_runs.cases_of(games.run)[games.rows]
    chance = ladder.chance(ladder.ratings.rating[problem_runs.runs.index(games.run)])[case]
    distance = np.abs(chance - 0.5)
    order = np.lexsort((distance, ladder.curves.quality[case] != Quality.GOOD))
    rows = order[distance[order] <= NEAR_HALF][:count]
    return WorthStudying(games.take(rows), case[rows], chance[rows])


def widest(ladder: Ladder, games: CaseTable, size: int) -> CaseTable:
    """The run to choose `size` cases from: this one, or the largest if this one is small."""
    if len(games) >= 2 * size:
        return games
    return max([games, *ladder.problem_runs.tables[::-1]], key=len)


def shortlist(
    ladder: Ladder, games: CaseTable, size: int, method: Method | None = None
) -> Shortlist:
    """Choose `size` of the run's cases that put runs in the same order as all its cases do.

    Unless `method` says otherwise, the list is fitted to the stored runs only if that beats an
    even draw on runs that are held out.
    """
    case, first = np.unique(ladder.problem_runs.cases_of(games.run)[games.rows], return_index=True)
    games = games.take(first)
    size = min(size, len(games))
    table = np.full((len(ladder.problem_runs.runs), len(case)), np.nan)
    ours = np.isin(ladder.case, case)
    values = np.concatenate([each.values for each in ladder.problem_runs.tables])[ladder.entries]
    table[ladder.run[ours], np.searchsorted(case, ladder.case[ours])] = values[ours]
    runs, columns = _full_block(table, 2 * size)
    trial = None
    if len(runs):
        block, table = games.take(columns), table[np.ix_(runs, columns)]
        trial = subsets.try_lists(table, _order(block), size)
        wins = trial.fitted >= trial.even and trial.fitted_error < trial.even_error
        if method == "fitted" or (method is None and wins):
            chosen = subsets.fitted_list(table, _order(block), size)
            return Shortlist(block.take(chosen), "fitted", len(block), len(runs), trial)
    chosen = subsets.even_list(_order(games), size, np.random.default_rng(0))[0]
    return Shortlist(games.take(chosen), "even", len(games), len(runs), trial)


def _order(games: CaseTable) -> Ints:
    """The order of the cases: by the main feature, and then by the others."""
    names = [main_feature([games]) or "", *games.run.problem.features]
    return np.lexsort([games.feature(name) for name in reversed(names)])


def _full_block(table: Floats, fewest_cases: int) -> tuple[Ints, Ints]:
    """Many runs and many cases that they have all played, or none if there are too few of either.

    Runs are added from the fullest down, and the largest block on the way is kept.
    """
    played = ~np.isnan(table)
    order = np.argsort(-played.sum(axis=1), kind="stable")
    common = np.logical_and.accumulate(played[order])
    runs, cases = np.arange(1, len(order) + 1), common.sum(axis=1)
    area = runs * cases * (runs >= subsets.FEWEST_RUNS) * (cases >= fewest_cases)
    last = area.argmax()
    return order[: last + 1 if area[last] else 0], np.flatnonzero(common[last])
