"""Raw scores side by side: a row for each case, and a column for each run."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ahc022.tester.analysis.case_table import CaseTable
from ahc022.tester.stats import Bools, Floats, Ints


class SeedTable(NamedTuple):
    """Scores in matrices of cases × runs. The cases are in the order of their seeds.

    row: where the game is in its table, or -1 if the run has not played the case.
    score: NaN if it failed or was not played. is_best: no stored run has a better score.
    best: the best stored score on each case, which may be from a run that is not in the table.
    """

    tables: Sequence[CaseTable]
    row: Ints
    score: Floats
    is_best: Bools
    best: Floats

    def example(self, case: int) -> tuple[CaseTable, int]:
        """A game on a case, for its seed and features."""
        run = int(np.argmax(self.row[case] >= 0))
        return self.tables[run], int(self.row[case, run])


def seed_table(tables: Sequence[CaseTable]) -> SeedTable:
    """The table of some runs of one problem. Of two games on one case, the better is shown."""
    pool = tables[0].pool
    cases = [pool.case[games.entries] for games in tables]
    used, first = np.unique(np.concatenate(cases), return_index=True)
    order = np.lexsort((first, np.concatenate([games["seed"] for games in tables])[first]))
    place = np.zeros(len(pool.keys), dtype=np.intp)
    place[used[order]] = np.arange(len(used))

    row = np.full((len(used), len(tables)), -1)
    score = np.full(row.shape, np.nan)
    for k, (games, case) in enumerate(zip(tables, cases, strict=True)):
        best_first = np.lexsort((-games.versus_best, ~games.ok))
        rows = best_first[np.unique(case[best_first], return_index=True)[1]]
        row[place[case[rows]], k], score[place[case[rows]], k] = rows, games.score[rows]
    best = pool.best_scores[used[order]]
    return SeedTable(tables, row, score, score == best[:, None], best)
