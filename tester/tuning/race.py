"""Playing one trial: in growing rounds, until it has played every case or cannot win."""

import math
from collections.abc import Iterator

import numpy as np

from ahc022.tester.stats import Floats
from ahc022.tester.tuning.evaluator import Evaluator
from ahc022.tester.tuning.standings import Entry, Standings

FIRST_ROUND = 4
GROWTH = 1.4
DOUBT = 1.0
"""How many standard errors a trial must be behind to be pruned."""


def race(
    entry: Entry, evaluator: Evaluator, standings: Standings | None, rng: np.random.Generator
) -> None:
    """Fill in `entry`, in an order of its own. With no standings to beat, play every case."""
    order = rng.permutation(evaluator.size)
    for cases in np.split(order, list(_looks(evaluator)) if standings else []):
        entry.scores[cases] = evaluator.play(entry.values, cases.tolist())
        entry.played[cases] = True
        if standings is None or entry.played.all():
            return
        if np.isnan(entry.scores).all() or _hopeless(standings.lead(entry), evaluator.size):
            return


def _looks(evaluator: Evaluator) -> Iterator[int]:
    """After how many games to look. Each round keeps all the workers busy."""
    games = float(FIRST_ROUND)
    while (games := evaluator.workers * math.ceil(games / evaluator.workers)) < evaluator.size:
        yield games
        games *= GROWTH


def _hopeless(lead: Floats, size: int) -> bool:
    """Whether a lead seen on some of `size` cases is unlikely to end above zero."""
    error = lead.std(ddof=1) * math.sqrt(1 / len(lead) - 1 / size)
    return bool(lead.mean() + DOUBT * error < 0)
