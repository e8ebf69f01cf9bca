"""How strong is each run? Bradley–Terry ratings, with a bootstrap over cases.

On a shared case, run i beats run j with chance p[i, j] = sigmoid(θ[i] − θ[j]); a tie counts half.
The likelihood needs only each run's total of wins, which is a sum of ranks, and the number of
games between each two runs. So no pair is ever listed, and a resample costs two products.

A case played by m runs gives each of its pairs the weight 2/m. Without that, 100 cases that every
run has played would outweigh 3,000 that only the last two share.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from scipy.special import expit, stdtrit

from ahc022.tester.stats import Floats, Ints
from ahc022.tester.stats.paired import LEVEL

ELO = 400 / math.log(10)
"""Rating points to one unit of log-odds."""
AVERAGE = 1500.0
PRIOR_PRECISION = (ELO / 2000) ** 2
RESAMPLES = 200


class Ratings(NamedTuple):
    """One entry for each run. A run that shares no case has NaN for its rating and interval."""

    rating: Floats
    low: Floats
    high: Floats
    group: Ints
    """Runs are comparable within a group only. The largest is 0; each averages 1500."""
    shared: Ints
    """How many of its cases another run has played."""
    won: Floats
    """The share of its games that it won."""


def rate(run: Ints, case: Ints, value: Floats, runs: int) -> Ratings:
    """Rate `runs` runs, where run[k] got value[k] on case[k], and higher is better."""
    contested = np.bincount(case)[case] > 1
    run, value = run[contested], value[contested]
    case = np.unique(case[contested], return_inverse=True)[1]
    players = np.bincount(case)
    weight = 2 / players
    played = csr_array((np.ones(len(run)), (run, case)), shape=(runs, len(players)))
    wins = csr_array((_wins(case, value), (run, case)), shape=played.shape)

    # Cases with the same players are alike in the count of games, and there are few such casts.
    rng = np.random.default_rng(0)
    keys = played.T @ rng.random(runs)
    _, example, cast = np.unique(keys, return_index=True, return_inverse=True)
    casts = played[:, example].toarray()

    def games(weights: Floats) -> Floats:
        counts = (casts * np.bincount(cast, weights)) @ casts.T
        np.fill_diagonal(counts, 0)
        return counts

    if not len(players):
        nothing = np.full(runs, np.nan)
        return Ratings(nothing, nothing, nothing, np.arange(runs), np.zeros(runs, int), nothing)
    met = games(weight)
    theta = _fit(wins @ weight, met, np.zeros(runs), tolerance=1e-6)
    resampled = []
    for _ in range(RESAMPLES):
        drawn = weight * np.bincount(rng.choice(len(weight), len(weight)), minlength=len(weight))
        resampled.append(_fit(wins @ drawn, games(drawn), theta, tolerance=0.1))

    # Where one run wins every case, all resamples agree. So the spread is never taken to be less
    # than independent games would give.
    group = _groups(met)
    together = group[:, None] == group
    centred = np.eye(runs) - together / together.sum(axis=0)
    response = centred @ np.linalg.inv(_curvature(theta, met)[1])
    least = np.sum(response @ _curvature(theta, games(weight**2))[1] * response, axis=1)
    shared = np.bincount(run, minlength=runs)
    quantile = stdtrit(np.maximum(shared - 1, 1), (1 + LEVEL) / 2)
    half = ELO * quantile * np.sqrt(np.maximum(np.var(resampled, axis=0, ddof=1), least))
    rating = np.where(shared > 0, AVERAGE + ELO * theta, np.nan)
    with np.errstate(invalid="ignore"):
        won = wins.sum(axis=1) / (played @ (players - 1.0))
    return Ratings(rating, rating - half, rating + half, group, shared, won)


def _wins(case: Ints, value: Floats) -> Floats:
    """How many other entries on the same case each entry beats, counting ties as half."""
    level = np.unique(value, return_inverse=True)[1]
    _, tie, tied = np.unique(case * len(value) + level, return_inverse=True, return_counts=True)
    players = np.bincount(case)
    return (tied.cumsum() - (tied + 1) / 2)[tie] - (players.cumsum() - players)[case]


def _curvature(theta: Floats, games: Floats) -> tuple[Floats, Floats]:
    """Each run's expected wins, and the Hessian of the negative log posterior."""
    p = expit(theta[:, None] - theta)
    expected = games * p
    variance = expected * p.T
    return expected.sum(axis=1), np.diag(variance.sum(axis=1) + PRIOR_PRECISION) - variance


def _fit(wins: Floats, games: Floats, theta: Floats, tolerance: float) -> Floats:
    """Newton's method. A step of d in log-odds is cut to ln(1 + d), so that it always gains."""
    while True:
        expected, hessian = _curvature(theta, games)
        step = np.linalg.solve(hessian, wins - expected - PRIOR_PRECISION * theta)
        reach = np.ptp(step)
        if not reach >= tolerance:
            return theta + step
        theta = theta + step * np.log1p(reach) / reach


def _groups(games: Floats) -> Ints:
    label = connected_components(csr_array(games), directed=False)[1]
    return np.argsort(np.argsort(-np.bincount(label), kind="stable"))[label]
