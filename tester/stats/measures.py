"""The measures by which contests add up their cases.

Each gives every game a value. Higher is better, and a failed game is never better than a legal
one. A run's figure is the mean of its games' values.

    total     the score, negated when minimising
    relative  score / best, or best / score when minimising
    rank      1 − r / n, where r of the n games on the case were better
    log       log10(score), negated when minimising

Scores are given raw, with NaN for a failed game. All but a plain total depend on the other games
that are given, so values can be compared only if they come from one call.
"""

import numpy as np
from numpy.typing import ArrayLike

from ahc022.tester.core.problem import Measure
from ahc022.tester.stats import Floats, Ints

WORDS: dict[Measure, str] = {
    "total": "score",
    "relative": "relative score",
    "rank": "rank score",
    "log": "log10 score",
}
"""What one game's value is called, as in "the mean rank score"."""


def matrix_values(
    measure: Measure, scores: ArrayLike, maximize: bool, best: ArrayLike | None = None
) -> Floats:
    """The values of `scores[solver, case]`. `best[case]` is what `relative` divides by.

    Unless it is given, that is the best in the matrix.
    """
    matrix = np.asarray(scores, dtype=float)
    case = np.broadcast_to(np.arange(matrix.shape[-1]), matrix.shape).ravel()
    if measure == "relative" and best is not None:
        return relative(matrix, best, maximize)
    return game_values(measure, matrix.ravel(), case, maximize).reshape(matrix.shape)


def game_values(measure: Measure, score: Floats, case: Ints, maximize: bool) -> Floats:
    """The values of any games, where `case` numbers the case of each from 0."""
    sign = 1.0 if maximize else -1.0
    if measure == "relative":
        return relative(score, best_scores(score, case, maximize)[case], maximize)
    if measure == "rank":
        return _rank_scores(sign * score, case)
    failed = np.isnan(score)
    if measure == "total":
        return np.where(failed, _failed_total(sign * score[~failed], maximize), sign * score)
    logs = sign * _logarithms(score)
    return np.where(failed, logs[~failed].min(initial=1) - 1, logs)


def best_scores(score: Floats, case: Ints, maximize: bool) -> Floats:
    """The best legal score on each case, or NaN."""
    best = np.full(case.max(initial=-1) + 1, np.nan)
    (np.fmax if maximize else np.fmin).at(best, case, score)
    return best


def shown_sign(measure: Measure, maximize: bool) -> int:
    """Multiply a value by this to show it. Only the contest's own sign makes sense to people."""
    return -1 if measure in ("total", "log") and not maximize else 1


def _failed_total(legal: Floats, maximize: bool) -> float:
    """0, as in the contests. Where that would be a good score, twice the worst legal one."""
    worst = float(legal.min(initial=np.inf))
    if worst < 0:
        return 2 * worst
    return 0.0 if maximize or 0 < worst < np.inf else -1.0


def _logarithms(score: Floats) -> Floats:
    """If any score has no logarithm, all get ±log10(1 + |score|), which keeps their order."""
    if np.any(score <= 0):
        return np.sign(score) * np.log10(1 + np.abs(score))
    return np.log10(score)


def _rank_scores(merit: Floats, case: Ints) -> Floats:
    order = np.lexsort((-merit, case))  # By case, best first, failures last.
    cases, merits = case[order], merit[order]
    differs = np.ones(len(order), dtype=bool)
    differs[1:] = (cases[1:] != cases[:-1]) | (merits[1:] != merits[:-1])
    first_equal = np.maximum.accumulate(np.where(differs, np.arange(len(order)), 0))
    players = np.bincount(case)
    better = first_equal - (players.cumsum() - players)[cases]
    values = np.empty(len(order))
    values[order] = np.where(np.isnan(merits), 0, 1 - better / players[cases])
    return values


def relative(score: ArrayLike, best: ArrayLike, maximise: bool = True) -> Floats:
    """score / best, or best / score when minimising. A failed case is given as NaN, and gets 0.

    Maximising a negative score is minimising its size, and the other way round. Across zero no
    ratio means anything, so the case counts 1 if it is as good as `best` and 0 if not.
    """
    sign = 1.0 if maximise else -1.0
    ours, theirs = np.multiply(score, sign), np.multiply(best, sign)
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = np.where(theirs > 0, ours / theirs, theirs / ours)
    return np.where(np.sign(ours) * np.sign(theirs) > 0, ratio, ours >= theirs)
