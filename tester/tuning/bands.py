"""Cutting the cases into bands, each of which gets its own search and its own rule."""

import math
from collections.abc import Sequence
from itertools import pairwise, product

import numpy as np

from ahc022.solver.errors import UserError
from ahc022.tester.core.case import Case
from ahc022.tester.core.conditions import Ranges, feature_named
from ahc022.tester.core.problem import Problem

MOST_BANDS = 1000
THIRDS = (1 / 3, 2 / 3)


def bands(
    by: Sequence[str], scope: Ranges, problem: Problem, sample: Sequence[Case]
) -> list[Ranges]:
    """Bands that tile `scope`. Each word is `NAME`, or `NAME=16,100` with where later bands start.

    Left to us, a feature is cut into the problem's own bands, or else into thirds.
    """
    pieces = {name: [span] for name, span in scope.items()}
    for word in by:
        typed, _, given = word.partition("=")
        name = feature_named(typed.strip(), problem.features)
        values = np.array([case.features[name] for case in sample])
        whole = not np.any(values % 1)
        low, high = scope.get(name, _limits(problem).get(name, (-math.inf, math.inf)))
        cuts = _parse_cuts(word, given) if given else _usual_cuts(name, values, problem)
        starts = sorted({math.ceil(cut) if whole else cut for cut in cuts if low < cut <= high})
        pieces[name] = [
            (start, high if end is None else end - 1 if whole else math.nextafter(end, -math.inf))
            for start, end in pairwise([low, *starts, None])
            if start is not None
        ]
    if (number := math.prod(map(len, pieces.values()))) > MOST_BANDS:
        raise UserError(f"--by makes {number:,} bands; the limit is {MOST_BANDS:,}")
    return [dict(zip(pieces, spans, strict=True)) for spans in product(*pieces.values())]


def label(ranges: Ranges) -> str:
    return ", ".join(f"{name} {_span(*span)}" for name, span in ranges.items()) or "all cases"


def _span(low: float, high: float) -> str:
    if math.isinf(low) or math.isinf(high):
        return f"up to {high:.12g}" if math.isinf(low) else f"from {low:.12g}"
    return f"{low:.12g}" if low == high else f"{low:.12g}-{high:.12g}"


def _parse_cuts(word: str, given: str) -> list[float]:
    try:
        cuts = [float(cut) for cut in given.split(",")]
    except ValueError:
        cuts = [math.nan]
    if not all(map(math.isfinite, cuts)):
        raise UserError(f"--by {word}: give the values where new bands start, as in NAME=16,100")
    return cuts


def _limits(problem: Problem) -> Ranges:
    return problem.generator.fixable if problem.generator else {}


def _usual_cuts(name: str, values: np.ndarray, problem: Problem) -> list[float]:
    if limits := _limits(problem).get(name):
        values = np.arange(limits[0], limits[1] + 1)
    if problem.bands and problem.bands.feature == name:
        values = np.unique(values)
        return values[1:][np.diff(problem.bands.of(values)) > 0].tolist()
    cuts = np.quantile(values, THIRDS, method="higher")
    return cuts[cuts > values.min()].tolist()
