from itertools import permutations

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from ahc022.solver.decoders.joint import Decoder
from ahc022.solver.likelihood import chances
from ahc022.solver.params import Settings


def observed(board, readings, seed):
    """A decoder after random readings, and the log likelihoods worked out plainly."""
    L, N, S, _ = board.layout
    random, decoder, logs = (
        np.random.default_rng(seed),
        Decoder(board, Settings({})),
        np.zeros((N, N)),
    )
    truth = random.permutation(N)
    for count in range(readings):
        i, offset = count % N, int(random.integers(L * L))
        value = int(np.clip(board.seen[truth[i], offset] + round(random.normal(0, S)), 0, 1000))
        decoder.observe(i, offset, value)
        logs[i] += np.log(chances(S)[value, board.seen[:, offset]])
    return decoder, logs - logs.max(axis=1, keepdims=True)


def exact_marginals(logs):
    N = len(logs)
    orders = np.array(list(permutations(range(N))))
    weights = np.exp(logs[np.arange(N), orders].sum(axis=1))
    return np.array([np.bincount(orders[:, i], weights) for i in range(N)]) / weights.sum()


def test_rows_hold_the_likelihood_with_a_maximum_of_one(random_board):
    decoder, logs = observed(random_board(0, 23, 70, 400), 500, 0)
    np.testing.assert_allclose(decoder.game.matching.likelihood[:70, :70], np.exp(logs), rtol=1e-4)


@pytest.mark.parametrize(("readings", "bound"), [(0, 1e-6), (7, 0.04), (21, 0.09), (70, 0.04)])
def test_marginals_are_near_brute_force_and_nearer_than_rows_alone(random_board, readings, bound):
    ours, alone = [], []
    for seed in range(20):
        decoder, logs = observed(random_board(seed, 10, 7, 300), readings, seed)
        exact, rows = exact_marginals(logs), np.exp(logs)
        ours.append(abs(decoder.beliefs() - exact).sum() / 14)
        alone.append(abs(rows / rows.sum(axis=1, keepdims=True) - exact).sum() / 14)
    assert np.mean(ours) < bound
    assert np.mean(ours) <= 0.8 * np.mean(alone) + 1e-6


@pytest.mark.parametrize("length", [2, 3])
def test_the_odds_of_a_cycle_of_confident_rows_are_kept(random_board, length):
    decoder = Decoder(random_board(0, 10, 6, 1), Settings({}))
    like = np.full((6, 6), 1e-9) + np.eye(6)
    like[np.arange(length), np.roll(np.arange(length), 1)] = 0.2
    decoder.game.matching.likelihood[:6, :6] = like
    for _ in range(5):  # propagation alone loses the cycle as it converges
        beliefs = decoder.beliefs()
    assert beliefs[1, 0] == pytest.approx(exact_marginals(np.log(like))[1, 0], rel=0.1)


@pytest.mark.parametrize("seed", range(8))
def test_the_answer_is_as_likely_as_scipys(random_board, seed):
    N = 60 + 5 * seed
    decoder, logs = observed(random_board(seed, 15, N, 500), 60 * seed, seed)
    answer = decoder.answer()
    assert sorted(answer) == list(range(N))
    best = logs[linear_sum_assignment(logs, maximize=True)].sum()
    assert logs[np.arange(N), answer].sum() == pytest.approx(best, abs=1e-3)
