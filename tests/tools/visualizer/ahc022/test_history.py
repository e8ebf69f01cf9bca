from itertools import permutations

import numpy as np
import pytest
from scipy.stats import entropy, norm

from ahc022.solver.board import Board
from ahc022.solver.decoders.joint import Decoder
from ahc022.solver.settings import resolve
from ahc022.tester.problems.ahc022.generator import generate
from ahc022.visualizer.ahc022 import history
from ahc022.visualizer.ahc022.game import ReplayedGame


def beliefs_at(found, step):
    """Unpack the format that the module's docstring describes."""
    ends = np.cumsum([len(steps) for steps in found.steps])[:-1]
    levels = [
        rows[steps <= step].sum(axis=0) % 256
        for steps, rows in zip(found.steps, np.split(found.rows, ends), strict=True)
    ]
    return np.sin(np.array(levels) * np.pi / 510) ** 2


def ramp(case):
    """Exit j is 10·j + 200 warm, and nothing else matters."""
    field = np.zeros((case.layout.L,) * 2, int)
    field[*np.transpose(case.layout.exits)] = 200 + 10 * np.arange(case.layout.N)
    return field


def test_a_first_reading_follows_bayes_rule(case, output_of):
    game = ReplayedGame("", case, output_of(case, ramp(case), [(7, 0, 0)]).encode())
    gaps = game.readings[0, 3] - (200 + 10 * np.arange(60))
    posterior = norm.cdf(gaps + 0.5, scale=25) - norm.cdf(gaps - 0.5, scale=25)
    assert beliefs_at(game.history, 0) == pytest.approx(1 / 60, abs=0.001)
    assert beliefs_at(game.history, 1)[7] == pytest.approx(posterior / posterior.sum(), abs=0.003)
    assert game.history.uncertainty[0] == pytest.approx(60 * np.log2(60))


def test_unread_wormholes_share_the_exits_that_are_left(output_of):
    case = generate(2, 12, 60, 1)
    game = ReplayedGame(
        "", case, output_of(case, ramp(case), [(i, 0, 0) for i in range(3, 60)]).encode()
    )
    expected = np.zeros((60, 60))
    for first in permutations(case.truth[:3]):
        expected[range(60), [*first, *case.truth[3:]]] += 1 / 6
    assert beliefs_at(game.history, 57) == pytest.approx(expected, abs=0.05)


@pytest.mark.parametrize(("key_steps", "error", "bits"), [(1000, 0.01, 0.001), (30, 0.15, 8)])
def test_every_step_is_near_the_decoder(case, output_of, monkeypatch, key_steps, error, bits):
    monkeypatch.setattr(history, "KEY_STEPS", key_steps)
    rng = np.random.default_rng(0)
    field = rng.integers(60, size=(12, 12))
    moves = rng.integers([0, -11, -11], [60, 12, 12], (300, 3))
    game = ReplayedGame("", case, output_of(case, field, moves).encode())
    found, board = game.history, Board(case.layout, field)
    decoder = Decoder(board, resolve(case.layout))
    for step, (wormhole, y, x, value) in enumerate(game.readings.tolist(), 1):
        offset = np.flatnonzero(((board.offsets - (y, x)) % 12 == 0).all(axis=1))
        decoder.observe(wormhole, offset.item(), value)
        exact = decoder.beliefs()
        if step % 7 == 0 or step == 300:
            assert abs(beliefs_at(found, step) - exact).max() < error
            assert abs(found.uncertainty[step] - entropy(exact, base=2, axis=1).sum()) < bits


def test_readings_that_cannot_tell_exits_apart_are_idle(output_of):
    case = generate(2, 12, 60, 1)
    moves = [(0, 0, 0), (0, 0, 0), (1, 0, 0), (0, 0, 0)]
    assert ReplayedGame(
        "", case, output_of(case, ramp(case), moves).encode()
    ).history.idle.tolist() == [
        2,
        4,
    ]
    flat = ReplayedGame("", case, output_of(case, np.full((12, 12), 500), moves).encode()).history
    assert flat.idle.tolist() == [1, 2, 3, 4]
    assert flat.uncertainty == pytest.approx(60 * np.log2(60), abs=0.01)


def test_an_unlucky_reading_is_not_idle(output_of):
    """Half way between the only two temperatures, it moves nothing, but it was a fair try."""
    case = generate(2, 10, 100, 100)
    field = np.resize([400, 600], (10, 10))
    case = case._replace(noise=[500 - field[case.layout.exits[case.truth[0]]]])
    found = ReplayedGame("", case, output_of(case, field, [(0, 0, 0)]).encode()).history
    assert found.uncertainty[1] == pytest.approx(found.uncertainty[0], abs=0.01)
    assert not found.idle.size
