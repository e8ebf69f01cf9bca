"""The means of a set of cases."""

import math

import numpy as np

from ahc022.tester.analysis.case_table import CaseTable
from ahc022.tester.core.conditions import Column


def totals(games: CaseTable) -> dict[str, float]:
    """`value` is the mean under the measure, with the sign that people expect.

    A failed game counts 0 in a relative score, and has no costs or other metrics to count.
    """
    return {
        "count": len(games),
        "failed": games.failed,
        "value": games.sign * mean(games.values),
        "relative": mean(games.relative),
        "contest": mean(games.versus_contest),
        "best": mean(games.versus_best),
        "score": mean_score(games),
        "slowest": games["seconds"].max(initial=0),
    }


def mean_score(games: CaseTable) -> float:
    """A failed game counts as it does in a total. When minimising, it is left out instead."""
    return mean(games.under("total").values if games.run.problem.maximize else games.score)


def costs(games: CaseTable) -> dict[str, float]:
    """The problem's cost figures, as means of the accepted games."""
    figures = games.run.problem.costs.figures if games.run.problem.costs else ()
    return {cost.name: mean(cost.values(games.__getitem__)[games.ok]) for cost in figures}


def mean(values: Column) -> float:
    """Of the values that are known; NaN if none is."""
    known = values[~np.isnan(values)]
    return float(known.mean()) if len(known) else math.nan
