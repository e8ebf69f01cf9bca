"""Which few cases rank runs as all the cases do?

table: runs × cases, of the games' values.  order: the cases sorted by what makes them differ most,
such as S.  A list takes one case from each of `size` equal slices of that order.
"""

import math
from typing import NamedTuple

import numpy as np

from ahc022.tester.stats import Floats, Ints

FEWEST_RUNS = 8
FOLDS = 4
# With few runs, one split into folds is mostly luck. So split until this many have been held out.
HELD_OUT = 1200
EVEN_DRAWS = 200
MOST_PAIRS = 5000  # of held-out runs, in one fold


class Tryout(NamedTuple):
    """The share of pairs of unseen runs that a list puts in the same order as all the cases."""

    fitted: float
    even: float
    fitted_error: float
    """The root-mean-square error of the difference between two runs."""
    even_error: float


def even_list(order: Ints, size: int, rng: np.random.Generator, draws: int = 1) -> Ints:
    """Draw lists, one to a row. Each takes a random case from every slice."""
    edges = _edges(order, size)
    return order[rng.integers(edges[:-1], edges[1:], (draws, size))]


def fitted_list(table: Floats, order: Ints, size: int) -> Ints:
    """The list that follows the runs' full means most closely.

    A case's error is how far it lies, run by run, from the mean of its slice. Errors that cancel
    between cases do so partly by luck, so each case's own error counts as well as their sum.
    """
    centred = table - table.mean(axis=0)
    slices = np.split(order, _edges(order, size)[1:-1])
    errors = [centred[:, s] - centred[:, s].mean(axis=1, keepdims=True) for s in slices]
    own = [np.sum(error**2, axis=0) for error in errors]
    picks = [int(squares.argmin()) for squares in own]
    total = np.sum([error[:, pick] for error, pick in zip(errors, picks, strict=True)], axis=0)
    for k in list(range(size)) * 2:
        total -= errors[k][:, picks[k]]
        picks[k] = int(np.argmin(own[k] + total @ errors[k]))
        total += errors[k][:, picks[k]]
    return np.array([s[pick] for s, pick in zip(slices, picks, strict=True)])


def try_lists(table: Floats, order: Ints, size: int) -> Tryout:
    """Cross-validation over runs: both kinds of list, judged on runs that did not choose them."""
    rng = np.random.default_rng(0)
    full = table.mean(axis=1)
    even = np.array([table[:, s].mean(axis=1) for s in even_list(order, size, rng, EVEN_DRAWS)])
    figures = []
    for _ in range(math.ceil(HELD_OUT / len(table))):
        for unseen in np.array_split(rng.permutation(len(table)), FOLDS):
            chosen = fitted_list(np.delete(table, unseen, axis=0), order, size)
            means = np.vstack([table[:, chosen].mean(axis=1), even])
            pairs = np.array(np.triu_indices(len(unseen), 1))
            i, j = unseen[pairs[:, :: 1 + pairs.shape[1] // MOST_PAIRS]]
            truth, found = full[i] - full[j], means[:, i] - means[:, j]
            right = 1 - np.abs(np.sign(found) - np.sign(truth)).mean(axis=1) / 2
            error = np.mean((found - truth) ** 2, axis=1)
            figures.append([right[0], right[1:].mean(), error[0], error[1:].mean()])
    mean = np.mean(figures, axis=0)
    return Tryout(*mean[:2].tolist(), *np.sqrt(mean[2:]).tolist())


def _edges(order: Ints, size: int) -> Ints:
    return np.arange(size + 1) * len(order) // size
