"""The means of a set of cases."""

import math

import numpy as np

from ahc022.tester.analysis.case_table import CaseTable
from ahc022.tester.core.conditions import Column


def totals(sheet: CaseTable) -> dict[str, float]:
    """A failed case counts 0 in every score, but has no costs or other metrics to count.

    The one exception is a raw score to be minimised, where a 0 would flatter the run.
    """
    problem = sheet.run.problem
    return {
        "count": len(sheet),
        "failed": sheet.failed,
        "relative": mean(sheet.relative),
        "contest": mean(sheet.versus_contest),
        "best": mean(sheet.versus_best),
        "score": mean(sheet["score"] if problem.maximize else sheet["score"][sheet.ok]),
        "slowest": sheet["seconds"].max(initial=0),
    }


def costs(sheet: CaseTable) -> dict[str, float]:
    """The problem's cost figures, as means of the accepted games."""
    figures = sheet.run.problem.costs.figures if sheet.run.problem.costs else ()
    return {cost.name: mean(cost.values(sheet.__getitem__)[sheet.ok]) for cost in figures}


def mean(values: Column) -> float:
    """Of the values that are known; NaN if none is."""
    known = values[~np.isnan(values)]
    return float(known.mean()) if len(known) else math.nan
