"""Finding the parameters that do nothing, as when a name is mistyped, before the search."""

from collections.abc import Iterator, Sequence
from itertools import islice, product
from typing import Any, NamedTuple

import numpy as np

from ahc022.tester.tuning import Play, Values
from ahc022.tester.tuning.search import Search

MOST_PROBES = 8


class Probe(NamedTuple):
    """The baseline with one parameter changed, and the score that the baseline had."""

    values: Values
    case: Any
    score: float


def idle_parameters(
    searches: Sequence[Search], play: Play, games: float
) -> tuple[dict[str, int], int]:
    """New parameters that changed no score, each with its games; and all the games played.

    One game clears a parameter that works. A solver whose scores vary by themselves shows none.
    """
    stored = (trial for search in searches for trial in search.history.stored)
    tried = {name for trial in stored for name in trial.user_attrs["values"]}
    names = dict.fromkeys(name for search in searches for name in search.space.dimensions)
    suspects = {name: _probes(name, searches) for name in names if name not in tried}
    suspects, played = {name: probes for name, probes in suspects.items() if probes}, 0
    for part in (slice(1), slice(1, None)):
        due = [(name, probe) for name, probes in suspects.items() for probe in probes[part]]
        if played + len(due) > games:
            return {}, played
        played += len(due)
        for position, score, _ in play((probe.values, probe.case) for _, probe in due):
            if score != due[position][1].score:
                suspects.pop(due[position][0], None)
    return {name: len(probes) for name, probes in suspects.items()}, played


def _probes(name: str, searches: Sequence[Search]) -> list[Probe]:
    """The games that test a parameter, taken from each band in turn."""
    each = [list(_band_probes(name, s)) for s in searches if name in s.space.dimensions]
    mixed = (probes[k] for k, probes in product(range(MOST_PROBES), each) if k < len(probes))
    return list(islice(mixed, MOST_PROBES))


def _band_probes(name: str, search: Search) -> Iterator[Probe]:
    cube, space = search.cube, search.space
    column = cube.names.index(name)
    places = range(len(cube.choices[column])) if column in cube.choices else (0.9, 0.1, 0.5, 1, 0)
    values = dict.fromkeys(cube.value(column, place) for place in places)
    changes = [{name: value} for value in values if value != space.start.get(name)]
    changes = [change for change in changes if space.in_order({**space.start, **change})]
    scores = [game for game in search.history.baseline.items() if not np.isnan(game[1])]
    if changes and scores and len(changes) <= MOST_PROBES and space.matters(name, space.start):
        step = max(1, len(scores) // MOST_PROBES)
        for k in range(min(MOST_PROBES, len(changes) * len(scores))):
            case, score = scores[-1 - k * step % len(scores)]
            yield Probe(changes[k % len(changes)], search.cases[case], score)
