"""How strong is each run? Bradley–Terry ratings, with a bootstrap over cases.

On a shared case, run i beats run j with chance p[i, j] = sigmoid(θ[i] − θ[j]); a tie counts half.
The likelihood needs only each run's total of wins, which is a sum of ranks, and the number of
games between each two runs. So no pair is ever listed, and a resample costs two products.

A case played by m runs gives each of its pairs the weight 2/m. Without that, 100 cases that every
run has played would outweigh 3,000 that only the last two share.

Where one run beats another on every case, plain resamples all agree, and the interval would be a
point. So each resample also draws what was not seen: about half a win each way between runs that
are neighbours in rating (for two runs, this gives Jeffreys' interval), and the prior's centre.

A fit takes a few passes over all pairs of runs. With many runs the resamples share one such pass.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.linalg import solve
from scipy.sparse import csr_array, diags
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import cg
from scipy.special import expit, ndtri, stdtrit

from ahc022.tester.stats import Floats, Ints
from ahc022.tester.stats.paired import LEVEL

ELO = 400 / math.log(10)
"""Rating points to one unit of log-odds."""
AVERAGE = 1500.0
PRIOR_PRECISION = (ELO / 2000) ** 2
RESAMPLES = 200
MANY_RUNS = 100


class Ratings(NamedTuple):
    """The ratings, with an entry for each run. One that shares no case has NaN."""

    rating: Floats
    low: Floats
    high: Floats
    group: Ints
    """Runs are comparable within a group only. The largest is 0; each averages 1500."""
    shared: Ints
    """How many of its cases another run has played."""
    won: Floats
    """The share of its games that it won."""


class _Games:
    """Who played and won what, ready to be counted with any weights on the cases."""

    def __init__(self, run: Ints, case: Ints, value: Floats, runs: int) -> None:
        case = np.unique(case, return_inverse=True)[1]
        self.players = np.bincount(case)
        self.weight = 2 / self.players
        self.shared = np.bincount(run, minlength=runs)
        self.played = csr_array((np.ones(len(run)), (run, case)), shape=(runs, len(self.players)))
        self.wins = csr_array((_wins(case, value), (run, case)), shape=self.played.shape)
        # Cases with the same cast of players add the same games, and there are few casts.
        keys = self.played.T @ np.random.default_rng(0).random(runs)
        _, example, self.cast = np.unique(keys, return_index=True, return_inverse=True)
        self.casts = self.played[:, example].toarray()

    def count(self, weight: Floats) -> tuple[Floats, Floats]:
        """Each run's wins, and the games between each two runs."""
        met = (self.casts * np.bincount(self.cast, weight)) @ self.casts.T
        np.fill_diagonal(met, 0)
        return self.wins @ weight, met


def rate(run: Ints, case: Ints, value: Floats, runs: int) -> Ratings:
    """Rate `runs` runs, where run[k] got value[k] on case[k], and higher is better."""
    contested = np.bincount(case)[case] > 1
    if not contested.any():
        nothing = np.full(runs, np.nan)
        return Ratings(nothing, nothing, nothing, np.arange(runs), np.zeros(runs, int), nothing)
    games = _Games(run[contested], case[contested], value[contested], runs)
    wins, met = games.count(games.weight)
    theta, group = _fit(wins, met, np.zeros(runs), tolerance=1e-6), _groups(met)
    draws = _draws(games, theta, group)
    if runs > MANY_RUNS:
        errors = _first_steps(games, met, theta, draws)
    else:
        errors = _refitted(games, theta, draws)
    below, above = ELO * _margins(errors, games.shared)
    rating = np.where(games.shared > 0, AVERAGE + ELO * theta, np.nan)
    with np.errstate(invalid="ignore"):
        won = games.wins.sum(axis=1) / (games.played @ (games.players - 1.0))
    return Ratings(rating, rating - below, rating + above, group, games.shared, won)


class _Draws(NamedTuple):
    """All the resamples, one to a row.

    weight: of each case. unseen: the wins of each `winner` over its `loser`.
    pull: moving the prior's centre acts as that many extra wins do.
    """

    weight: Floats
    winner: Ints
    loser: Ints
    unseen: Floats
    pull: Floats


def _draws(games: _Games, theta: Floats, group: Ints) -> _Draws:
    rng = np.random.default_rng(1)
    runs, cases = games.played.shape
    order = np.lexsort((theta, group))
    neighbours = np.c_[order[:-1], order[1:]][np.diff(group[order]) == 0]
    winner, loser = np.r_[neighbours, neighbours[:, ::-1]].T
    one_game = (games.played @ games.weight)[winner] / games.shared[winner]
    weight, unseen, pull = (np.empty((RESAMPLES, size)) for size in (cases, len(winner), runs))
    for k in range(RESAMPLES):
        weight[k] = games.weight * np.bincount(rng.integers(cases, size=cases), minlength=cases)
        unseen[k] = one_game * rng.gamma(1 / 2, size=len(winner))
        pull[k] = rng.normal(0, math.sqrt(PRIOR_PRECISION), runs)
        pull[k] -= (np.bincount(group, pull[k]) / np.bincount(group))[group]  # Averages stay put.
    return _Draws(weight, winner, loser, unseen, pull)


def _refitted(games: _Games, theta: Floats, draws: _Draws) -> Floats:
    """How far each resample moves each rating."""
    samples = []
    for weight, unseen, pull in zip(draws.weight, draws.unseen, draws.pull, strict=True):
        wins, met = games.count(weight)
        wins += np.bincount(draws.winner, unseen, len(theta)) + pull
        met[draws.winner, draws.loser] += unseen
        met[draws.loser, draws.winner] += unseen
        samples.append(_fit(wins, met, theta, tolerance=0.1))
    return np.array(samples) - theta


def _first_steps(games: _Games, met: Floats, theta: Floats, draws: _Draws) -> Floats:
    """As `_refitted`, but by one step of Newton's method, with one Hessian for all resamples."""
    p = expit(np.subtract.outer(theta, theta))
    expected = games.casts * (p @ games.casts - 1 / 2)  # Nobody plays against itself.
    by_cast = np.array([np.bincount(games.cast, weight) for weight in draws.weight])
    gradients = games.wins @ draws.weight.T - expected @ by_cast.T
    gradients += (draws.pull - PRIOR_PRECISION * theta).T
    surprise = (draws.unseen * p[draws.loser, draws.winner]).T
    np.add.at(gradients, draws.winner, surprise)
    np.subtract.at(gradients, draws.loser, surprise)
    hessian = met * p * (p - 1)
    np.fill_diagonal(hessian, PRIOR_PRECISION - hessian.sum(axis=1))
    return np.asarray(solve(hessian, gradients, assume_a="pos").T)


def _margins(errors: Floats, cases: Ints) -> Floats:
    """Student's interval, with the resamples' standard deviation, below and above each rating.

    An unbeaten run's resamples have a long tail upwards, which says nothing about how low it may
    be. So a side's deviation is at most 1.5 times what its own quantile implies.
    """
    tail = (1 + LEVEL) / 2
    sides = np.quantile([-errors, errors], tail, axis=1).clip(0) / ndtri(tail)
    deviation = np.minimum(np.sqrt(np.mean(errors**2, axis=0)), 1.5 * sides)
    return stdtrit(np.maximum(cases - 1, 1), tail) * deviation


def _wins(case: Ints, value: Floats) -> Floats:
    """How many other entries on the same case each entry beats, counting ties as half."""
    level = np.unique(value, return_inverse=True)[1]
    _, tie, tied = np.unique(case * len(value) + level, return_inverse=True, return_counts=True)
    players = np.bincount(case)
    return (tied.cumsum() - (tied + 1) / 2)[tie] - (players.cumsum() - players)[case]


def _fit(wins: Floats, games: Floats, theta: Floats, tolerance: float) -> Floats:
    """Fit θ by Newton's method. A step of d is cut to ln(1 + d), so that it always gains."""
    p, hessian = np.empty_like(games), np.empty_like(games)
    while True:
        odds = np.exp(theta)
        np.divide(odds[:, None], np.add.outer(odds, odds, out=p), out=p)
        np.multiply(games, p, out=hessian)  # for now, the expected wins
        gradient = wins - hessian.sum(axis=1) - PRIOR_PRECISION * theta
        p -= 1
        hessian *= p
        np.fill_diagonal(hessian, PRIOR_PRECISION - hessian.sum(axis=1))
        step = _solve(hessian, gradient)
        reach = np.ptp(step)
        if not reach >= tolerance:
            return theta + step
        theta = theta + step * np.log1p(reach) / reach


def _solve(hessian: Floats, gradient: Floats) -> Floats:
    """Solve for Newton's step. With many runs, conjugate gradients are much quicker."""
    if len(gradient) > MANY_RUNS:
        scale = diags(1 / hessian.diagonal())
        step, unfinished = cg(hessian, gradient, atol=0, maxiter=50, M=scale)
        if not unfinished:
            return step
    return np.asarray(np.linalg.solve(hessian, gradient), float)


def _groups(games: Floats) -> Ints:
    label = connected_components(csr_array(games), directed=False)[1]
    return np.argsort(np.argsort(-np.bincount(label), kind="stable"))[label]
