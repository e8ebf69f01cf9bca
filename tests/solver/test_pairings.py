"""Patterns and decoders are interchangeable."""

import numpy as np
import pytest

from ahc022.solver.decoders import DECODERS
from ahc022.solver.game import play
from ahc022.solver.patterns import PATTERNS
from ahc022.solver.table import Rule
from ahc022.tester.problems.ahc022.estimate import contest_best
from ahc022.tester.problems.ahc022.generator import generate
from ahc022.tester.problems.ahc022.referee import Referee


def played(case, **values):
    referee = Referee(case)  # raises on any illegal move
    play(case.layout, referee, [Rule({"games": 20, "race_games": 5} | values)])
    assert referee.finished
    return referee


def relative_score(noises, **values):
    cases = [generate(seed, S=S) for seed, S in enumerate(noises)]
    scores = [played(case, **values).result().score for case in cases]
    return np.mean(np.divide(scores, [contest_best(*case.layout[:3]) for case in cases]))


@pytest.mark.parametrize("decoder", sorted(DECODERS.keys() - {"reference"}))  # which is slow
@pytest.mark.parametrize("pattern", PATTERNS)
def test_every_pairing_plays_a_legal_game(pattern, decoder):
    full_grid = played(generate(0, 10, 100, 2), pattern=pattern, decoder=decoder)
    assert full_grid.result().wrong <= 10
    noisiest = played(generate(1, 13, 60, 900), pattern=pattern, decoder=decoder)
    assert noisiest.result().readings > 0


@pytest.mark.parametrize("decoder", ["independent", "exit-first", "halving"])
def test_classic_games_repeat_exactly(decoder):
    case = generate(4, 15, 60, 16)
    values = {"pattern": "code", "decoder": decoder, "halving_rule": "randomised"}
    assert played(case, **values).readings == played(case, **values).readings


@pytest.mark.parametrize(
    ("pattern", "decoder", "noises"),
    [
        ("code", "independent", [1, 4, 9, 16, 25]),
        ("blocks", "independent", [36, 49, 64, 81, 100, 121]),
        ("hot-cell", "exit-first", [225, 324, 441, 576, 729]),
    ],
)
def test_each_classic_pattern_scores_well_in_its_own_range(pattern, decoder, noises):
    assert relative_score(noises * 3, pattern=pattern, decoder=decoder) >= 0.45


def test_the_classic_preset_is_near_the_fortieth_place():
    assert relative_score([k * k for k in range(1, 31)], preset="classic") >= 0.54
