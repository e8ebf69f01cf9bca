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


class Study(NamedTuple):
    """Cases of a run with their numbers in the ladder, and the run's chance to solve each."""

    sheet: CaseTable
    case: Ints
    chance: Floats


class Shortlist(NamedTuple):
    """`sheet` holds the cases. They were chosen from `pool` cases that `runs` runs have played."""

    sheet: CaseTable
    method: Method
    pool: int
    runs: int
    trial: subsets.Trial | None


def worth_studying(ladder: Ladder, sheet: CaseTable, count: int) -> Study:
    """The run's cases with a chance of 20% to 80%, nearest 50% first, and shaky ones last."""
    problem_runs = ladder.problem_runs
    case = problem_runs.cases_of(sheet.run)[sheet.rows]
    chance = ladder.chance(ladder.ratings.rating[problem_runs.runs.index(sheet.run)])[case]
    distance = np.abs(chance - 0.5)
    order = np.lexsort((distance, ladder.curves.quality[case] != Quality.GOOD))
    rows = order[distance[order] <= NEAR_HALF][:count]
    return Study(sheet.take(rows), case[rows], chance[rows])


def widest(ladder: Ladder, sheet: CaseTable, size: int) -> CaseTable:
    """The run to choose `size` cases from: this one, unless it is itself about that short."""
    return (
        sheet
        if len(sheet) >= 2 * size
        else max([sheet, *ladder.problem_runs.sheets[::-1]], key=len)
    )


def shortlist(
    ladder: Ladder, sheet: CaseTable, size: int, method: Method | None = None
) -> Shortlist:
    """`size` of the run's cases that rank runs as all of them do.

    Unless `method` says otherwise, the list is fitted to the stored runs only if that beats an
    even draw on runs that are held out.
    """
    case, first = np.unique(ladder.problem_runs.cases_of(sheet.run)[sheet.rows], return_index=True)
    sheet = sheet.take(first)
    size = min(size, len(sheet))
    table = np.full((len(ladder.problem_runs.runs), len(case)), np.nan)
    ours = np.isin(ladder.case, case)
    table[ladder.run[ours], np.searchsorted(case, ladder.case[ours])] = ladder.relative[ours]
    runs, columns = _full_block(table, 2 * size)
    trial = None
    if len(runs):
        block, table = sheet.take(columns), table[np.ix_(runs, columns)]
        trial = subsets.try_lists(table, _order(block), size)
        wins = trial.fitted >= trial.even and trial.fitted_error < trial.even_error
        if method == "fitted" or (method is None and wins):
            chosen = subsets.fitted_list(table, _order(block), size)
            return Shortlist(block.take(chosen), "fitted", len(block), len(runs), trial)
    chosen = subsets.even_list(_order(sheet), size, np.random.default_rng(0))[0]
    return Shortlist(sheet.take(chosen), "even", len(sheet), len(runs), trial)


def _order(sheet: CaseTable) -> Ints:
    """By the main feature, and then by the others."""
    names = [main_feature([sheet]) or "", *sheet.run.problem.features]
    return np.lexsort([sheet.feature(name) for name in reversed(names)])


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
