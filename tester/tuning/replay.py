"""The honest figure: winners against the baseline, on cases that had no part in choosing them."""

from collections.abc import Sequence

import numpy as np

from ahc022.tester.stats import Floats
from ahc022.tester.stats.paired import Interval, mean_interval
from ahc022.tester.tuning import Values
from ahc022.tester.tuning.evaluator import Evaluator

GAMES_PER_WORKER = 10


def replay(winner: Values, fresh: Evaluator) -> Floats:
    """Scores: a row for the baseline and one for the winner.

    The two take turns, so that a change in the machine's load falls on both.
    """
    scores = np.empty((2, fresh.size))
    step = GAMES_PER_WORKER * fresh.workers
    for first in range(0, fresh.size, step):
        cases = range(first, min(first + step, fresh.size))
        scores[:, cases] = fresh.play({}, cases), fresh.play(winner, cases)
    return scores


def gains(scores: Floats, fresh: Evaluator) -> Floats:
    """The winner's gain in relative score on each case of a replay."""
    baseline, winner = fresh.relative(scores)
    return winner - baseline


def overall(bands: Sequence[tuple[float, Floats]]) -> Interval:
    """The gain over all cases, from each changed band's share of them and its gains."""
    cases = sum(len(x) for _, x in bands)
    mean = sum(share * x.mean() for share, x in bands)
    scatter = [share * cases / len(x) * (x - x.mean()) for share, x in bands]
    return mean_interval(mean + np.concatenate(scatter))
