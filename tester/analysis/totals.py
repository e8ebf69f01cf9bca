"""The means of a set of cases."""

import math

import numpy as np

from ahc022.tester.analysis.case_table import CaseTable
from ahc022.tester.core.conditions import Column


def totals(games: CaseTable) -> dict[str, float]:
    """A failed case counts 0 in every score, but has no costs or other metrics to count.

    The one exception is a raw score to be minimised, where a 0 would flatter the run.
    """
    problem = games.run.problem
    return {
        "count": len(games),
        "failed": games.failed,
        "relative": mean(games.relative),
        "contest": mean(games.versus_contest),
        "best": mean(games.versus_best),
        "score": mean(games["score"] if problem.maximize else games["score"][games.ok]),
        "slowest": games["seconds"].max(initial=0),
    }


def costs(games: CaseTable) -> dict[str, float]:
    """The problem's cost figures, as means of the accepted games."""
    figures = games.run.problem.costs.figures if games.run.problem.costs else ()
    return {cost.name: mean(cost.values(games.__getitem__)[games.ok]) for cost in figures}


def mean(values: Column) -> float:
    """Of the values that are known; NaN if none is."""
    known = values[~np.isnan(values)]
    return float(known.mean()) if len(known) else math.nan
