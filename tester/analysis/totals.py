"""The means of a set of cases."""

import math

import numpy as np

from ahc022.solver.rules import FIXED_COST, WRONG_FACTOR, reading_cost
from ahc022.tester.analysis.sheet import Column, Sheet


def totals(sheet: Sheet) -> dict[str, float]:
    """A failed case counts 0 in every score, but has no costs or other metrics to count.

    The one exception is a raw score to be minimised, where a 0 would flatter the run.
    """
    problem = sheet.run.problem
    return {
        "count": len(sheet),
        "failed": sheet.failed,
        "relative": mean(sheet.relative),
        "contest": mean(sheet.versus_contest) if problem.builtin else math.nan,
        "best": mean(sheet.versus_best),
        "score": mean(sheet["score"] if problem.maximize else sheet["score"][sheet.ok]),
        "slowest": sheet["seconds"].max(initial=0),
    }


def costs(sheet: Sheet) -> dict[str, float]:
    """Where the cost of an accepted AHC022 game goes. `base` and `travel` make up `measurement`."""
    placement, measurement, wrong, readings = (
        sheet[name] for name in ("placement", "measurement", "wrong", "count")
    )
    base = readings * reading_cost(0, 0)
    return {
        "placement": mean(placement),
        "measurement": mean(measurement),
        "base": mean(base),
        "travel": mean(measurement - base),
        "placement_share": mean(placement / (placement + measurement + FIXED_COST)),
        "readings": mean(readings),
        "readings_per_wormhole": mean(readings / sheet["N"]),
        "wrong": mean(wrong),
        "lost_to_wrong": mean(1 - WRONG_FACTOR**wrong),
    }


def mean(values: Column) -> float:
    """Of the values that are known; NaN if none is."""
    known = values[~np.isnan(values)]
    return float(known.mean()) if len(known) else math.nan
