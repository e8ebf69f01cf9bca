"""The reference decoder against brute force, and the kernels against the reference."""

from itertools import permutations

import numpy as np
import pytest
from scipy.stats import entropy

from ahc022.solver.board import Board
from ahc022.solver.clock import Clock
from ahc022.solver.decoders import joint, reference
from ahc022.solver.game import play
from ahc022.solver.likelihood import bin_chances, chances
from ahc022.solver.params import Settings
from ahc022.solver.patterns import learnt
from ahc022.solver.rules import clip
from ahc022.solver.table import Rule
from ahc022.tester.problems.ahc022.estimate import contest_best
from ahc022.tester.problems.ahc022.generator import generate
from ahc022.tester.problems.ahc022.referee import Referee


def converged(likelihood, leak=0.001):
    claim = np.full(likelihood.shape, 1 / len(likelihood))
    for _ in range(60):
        beliefs, claim = reference.propagate(likelihood, claim, leak)
    return reference.with_cycles(beliefs, likelihood)


def test_beliefs_are_near_brute_force():
    random, orders = np.random.default_rng(0), np.array(list(permutations(range(7))))
    errors = []
    for _ in range(20):
        likelihood = np.exp(random.normal(0, 1, (7, 7)) + 2 * np.eye(7))
        weights = likelihood[range(7), orders].prod(axis=1)
        exact = np.array([np.bincount(orders[:, i], weights) for i in range(7)]) / weights.sum()
        errors.append(abs(converged(likelihood) - exact).sum() / 14)
    assert np.mean(errors) < 0.06


@pytest.mark.parametrize("S", [1, 30, 900])
def test_binned_information_is_near_that_of_whole_readings(S):
    random = np.random.default_rng(S)
    belief = random.dirichlet(np.ones(6))
    seen = (500 + S * random.normal(0, 2, (6, 9))).clip(0, 1000).astype(int)
    given = chances(S).T[seen]
    exact = entropy(np.tensordot(belief, given, 1), axis=1) - belief @ entropy(given, axis=2)
    assert reference.information(belief, seen, bin_chances(S)[0]) == pytest.approx(exact, rel=0.04)


@pytest.mark.parametrize("S", [1, 25, 400])
def test_the_kernels_agree_with_it_all_through_a_game(S):
    case, settings = generate(S, 14, 60, S), Settings({"shortlist": 1, "negligible": 0.0})
    board = Board(case.layout, learnt.make(case.layout, settings, Clock()))
    fast, slow = joint.Decoder(board, settings), reference.Decoder(board, settings)
    game, noise, gaps = fast.game, iter(case.noise), []
    while reading := fast.choose():
        i, offset = reading
        exits, belief = game.row.exit[: game.row.size], game.row.chance[: game.row.size]
        nats = reference.information(
            belief.astype(float), board.seen[exits][:, [offset]], slow.in_bin
        )
        assert game.forecast.nats == pytest.approx(nats[0], rel=0.01, abs=2e-5)
        gaps.append(abs(game.matching.belief[:60] - slow.beliefs[i]).sum() / 2)
        value = clip(int(board.seen[case.truth[i], offset] + next(noise)))
        fast.observe(i, offset, value)
        slow.observe(i, offset, value)
    assert np.mean(gaps) < 0.03
    assert fast.answer() == slow.answer()


def test_it_plays_near_the_contests_best():
    scores = []
    for S in (1, 9, 49, 196):
        case = generate(S, 20, 60, S)
        referee = Referee(case)
        play(case.layout, referee, [Rule({"pattern": "learnt", "decoder": "reference"})])
        scores.append(referee.result().score / contest_best(20, 60, S))
    assert np.mean(scores) > 0.95
