from itertools import permutations

import numpy as np
import pytest
from scipy.stats import norm

from ahc022.solver.assignment import best_assignment
from ahc022.solver.board import Board, distances, hub
from ahc022.solver.decoders import DECODERS
from ahc022.solver.decoders._spread import Spread
from ahc022.solver.decoders.halving import RULES
from ahc022.solver.game import play
from ahc022.solver.params import Settings
from ahc022.solver.table import Rule
from ahc022.tester.problems.ahc022.generator import generate
from ahc022.tester.problems.ahc022.referee import Referee

CLASSIC = ["independent", "exit-first", "halving"]


def played(case, **values):
    referee = Referee(case)
    play(case.layout, referee, [Rule({"preset": "classic", **values})])
    return referee


def random_board(S, top=1000):
    layout = generate(1, 12, 60, S).layout
    return Board(layout, np.random.default_rng(0).integers(0, top + 1, (12, 12)))


@pytest.mark.parametrize("live", [2, 10, 60])
def test_spread_is_the_weighted_variance_per_cost(live):
    board, rng = random_board(1), np.random.default_rng(live)
    weights = np.zeros(60)
    weights[rng.permutation(60)[:live]] = [1, *rng.uniform(1e-4, 1e-3, live - 1)]
    spread = Spread(board)
    expected = [np.cov(board.seen[:, o], aweights=weights, ddof=0) for o in spread.offsets]
    assert spread.variance(weights) == pytest.approx(
        np.array(expected) / board.costs[spread.offsets], rel=1e-3, abs=1e-7
    )


def test_best_assignment_matches_brute_force():
    rng = np.random.default_rng(0)
    for boost in np.linspace(0, 1, 30):
        merit = rng.random((5, 5)) + boost * np.eye(5)
        best = max(permutations(range(5)), key=lambda exits: merit[range(5), exits].sum())
        assert best_assignment(merit) == list(best)


def test_independent_moves_on_at_the_first_reading_that_makes_it_sure():
    board = random_board(40, top=100)
    board.field += 450
    decoder = DECODERS["independent"](board, Settings({}))
    posterior, readings = np.ones(60) / 60, 0
    while (reading := decoder.choose())[0] == 0:
        assert posterior.max() < 0.999
        seen = board.seen[:, reading[1]]
        decoder.observe(*reading, seen[7])
        posterior *= norm.cdf(seen[7] + 0.5, seen, 40) - norm.cdf(seen[7] - 0.5, seen, 40)
        posterior /= posterior.sum()
        readings += 1
    assert posterior[7] >= 0.999
    assert 3 < readings < 100


@pytest.mark.parametrize("decoder", ["independent", "halving"])
def test_a_hopeless_wormhole_gets_its_share_and_no_more(decoder):
    game = played(generate(0, 10, 60, 900), pattern="code", code_step=0.1, decoder=decoder, share=7)
    assert np.bincount([reading[0] for reading in game.readings]).tolist() == [7] * 60


def test_exit_first_takes_exits_nearest_the_hot_cell_first_and_asks_only_free_wormholes():
    case = generate(3, 30, 70, 1)
    game = played(case, pattern="hot-cell", decoder="exit-first")
    trips = [abs(y) + abs(x) for _, y, x, _ in game.readings]
    assert trips == sorted(trips)
    assert trips[0] == distances(case.layout)[:, *hub(case.layout)].min()
    found = set()
    for wormhole, _, _, value in game.readings:
        assert wormhole not in found
        if value > 500:
            found.add(wormhole)
    assert game.result().wrong == 0


def test_exit_first_gives_up_an_exit_whose_wormhole_was_taken_by_mistake():
    case = generate(3, 30, 70, 1)
    assert played(case, pattern="hot-cell", decoder="exit-first").readings[0][3] < 500
    fooled = case._replace(noise=[45, *case.noise[1:]])  # the first cold reading looks hot
    game = played(fooled, pattern="hot-cell", decoder="exit-first")
    assert game.result().wrong <= 3  # the two that were swapped, and one found by elimination
    assert game.result().readings < 70 * 70 / 2


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("pattern", ["code", "hot-cell"])
def test_every_halving_rule_decodes_a_clear_field(rule, pattern):
    case = generate(2, 20, 60, 1)
    game = played(case, pattern=pattern, code_step=100, decoder="halving", halving_rule=rule)
    assert game.result().wrong == 0


@pytest.mark.parametrize("rule", RULES)
def test_halving_recovers_when_a_wild_reading_drops_the_true_exit(rule):
    case, values = generate(3, 30, 70, 1), {"pattern": "hot-cell", "decoder": "halving"}
    assert played(case, **values).readings[0][3] < 500
    fooled = case._replace(noise=[45, *case.noise[1:]])  # the first cold reading looks hot
    assert played(fooled, **values, halving_rule=rule).result().wrong == 0


@pytest.mark.parametrize("name", CLASSIC)
def test_a_flat_field_ends_in_an_answer(name):
    board = random_board(9, top=0)
    decoder = DECODERS[name](board, Settings({"share": 2}))
    for _ in range(10_000):
        if (reading := decoder.choose()) is None:
            break
        decoder.observe(*reading, 0)
    assert sorted(decoder.answer()) == list(range(60))
