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

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ahc022.tester.core.problem import Measure
from ahc022.tester.stats import Bools, Floats, Ints

WORDS: dict[Measure, str] = {
    "total": "score",
    "relative": "relative score",
    "rank": "rank score",
    "log": "log10 score",
}
"""What one game's value is called, as in "the mean rank score"."""


class Scale(NamedTuple):
    """How scores become values, under a measure. Cases are numbered from 0.

    reference: for each case, a score that never moves, by which `relative` divides.
    others: the scores of other games that count beside the given ones, and their cases.
    """

    measure: Measure
    maximize: bool = True
    reference: Floats | None = None
    others: tuple[Floats, Ints] = (np.zeros(0), np.zeros(0, np.intp))

    @property
    def sign(self) -> int:
        """Multiply a value by this to show it: -1 where people expect lower to be better."""
        return -1 if self.measure in ("total", "log") and not self.maximize else 1

    def values(self, score: Floats, case: Ints) -> Floats:
        """The value of each game, where `case` has the case of each."""
        if self.measure == "relative" and self.reference is not None:
            return relative(score, self.reference[case], self.maximize)
        if not len(self.others[0]):
            return self._among_themselves(score, case)
        beside = np.isin(self.others[1], case)
        scores, cases = (each[beside] for each in self.others)
        return self._among_themselves(np.append(score, scores), np.append(case, cases))[: len(case)]

    def _among_themselves(self, score: Floats, case: Ints) -> Floats:
        measure, maximize = self.measure, self.maximize
        sign, failed = 1.0 if maximize else -1.0, np.isnan(score)
        if measure == "relative":
            return relative(score, best_scores(score, case, maximize)[case], maximize)
        if measure == "rank":
            everyone = np.ones(len(case), bool)
            return rank_scores(score, *places(sign * score, case, everyone))
        if measure == "total":
            return np.where(failed, _failed_total(sign * score[~failed], maximize), sign * score)
        logs = sign * _logarithms(score)
        return np.where(failed, logs[~failed].min(initial=1) - 1, logs)


def best_scores(score: Floats, case: Ints, maximize: bool) -> Floats:
    """The best legal score on each case, or NaN."""
    best = np.full(case.max(initial=-1) + 1, np.nan)
    (np.fmax if maximize else np.fmin).at(best, case, score)
    return best


def _failed_total(legal: Floats, maximize: bool) -> float:
    """A failure's value in a total: 0, or twice the worst legal score if 0 would be good."""
    worst = float(legal.min(initial=np.inf))
    if worst < 0:
        return 2 * worst
    return 0.0 if maximize or 0 < worst < np.inf else -1.0


def _logarithms(score: Floats) -> Floats:
    """log10 of each score. If any is 0 or less, all get ±log10(1 + |score|) instead."""
    if np.any(score <= 0):
        return np.sign(score) * np.log10(1 + np.abs(score))
    return np.log10(score)


def places(merit: Floats, case: Ints, counted: Bools) -> Ints:
    """Two rows: for each game, how many `counted` games on its case are better, and are in all."""
    order = np.lexsort((-merit, case))  # By case, best first, failures last.
    cases, merits = case[order], merit[order]
    differs = np.ones(len(order), dtype=bool)
    differs[1:] = (cases[1:] != cases[:-1]) | (merits[1:] != merits[:-1])
    first_equal = np.maximum.accumulate(np.where(differs, np.arange(len(order)), 0))
    before, players = np.append(0, counted[order].cumsum()), np.bincount(case)
    starts, ends = before[players.cumsum() - players][cases], before[players.cumsum()][cases]
    found = np.empty((2, len(order)), np.intp)
    found[:, order] = before[first_equal] - starts, ends - starts
    return found


def rank_scores(score: Floats, better: Ints, players: Ints) -> Floats:
    return np.where(np.isnan(score), 0, 1 - better / players)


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
