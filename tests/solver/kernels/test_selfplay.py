import numpy as np
import pytest

from ahc022.solver.decoders.joint import Decoder
from ahc022.solver.design import Design, charges_of, rounded
from ahc022.solver.kernels.selfplay import rehearse
from ahc022.solver.machine import compiled
from ahc022.solver.params import Settings
from ahc022.solver.patterns.ripples import peaks_and_pits
from ahc022.solver.rules import clip, placement_cost
from ahc022.solver.selfplay import SelfPlay


def player_for(board):
    player = SelfPlay(board.layout, Settings({}), seed=0)
    player.set_field(board.field)
    return player


def test_a_rehearsal_is_the_game_that_the_decoder_plays(random_board):
    board = random_board(0, 14, 60, 200)
    player, decoder = player_for(board), Decoder(board, Settings({}))
    truth = player.record.truth[:60] = np.random.default_rng(1).permutation(60)
    player.record.next_error[:60] = 500 * np.arange(60)
    wrong = compiled(rehearse)(player.record, 1)
    spent, noise = 0, [iter(player.record.errors[500 * i :].tolist()) for i in range(60)]
    while reading := decoder.choose():
        i, offset = reading
        decoder.observe(i, offset, clip(int(board.seen[truth[i], offset]) + next(noise[i])))
        spent += board.costs[offset]
    assert player.cost == placement_cost(board.field.tolist()) + spent + 100_000
    assert wrong == (truth != decoder.answer()).sum()


def test_the_pull_predicts_what_more_contrast_saves(random_board):
    board = random_board(0, 12, 60, 100, 400, 600)
    player, change = player_for(board), 0.1 * (board.field - 500)

    def measurement(field, pulls):
        player.set_field(rounded(field))
        costs = []
        for _ in range(60):
            player.rehearse(pulling=True)
            costs.append(player.game.measurement)
            pulls.append((player.pull * change).sum())
        return np.mean(costs)

    pulls = []
    saved = measurement(board.field - change, pulls) - measurement(board.field + change, pulls)
    assert saved / 2 == pytest.approx(np.mean(pulls), rel=0.2)


@pytest.mark.parametrize("L", [11, 30])
def test_relaxing_solves_poissons_equation(random_board, L):
    board = random_board(0, L, 80, 16)
    design = Design.of_charges(player_for(board), peaks_and_pits(board.layout, 4))
    error = charges_of(design.surface) - design.force
    assert abs(error).max() < 1e-3 * abs(design.force).max()
    assert placement_cost(rounded(design.surface).tolist()) == pytest.approx(98_200, rel=0.03)
