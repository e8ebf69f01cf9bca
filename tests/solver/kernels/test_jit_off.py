import numpy as np
import pytest

from ahc022.solver.design import Design
from ahc022.solver.params import Settings
from ahc022.solver.selfplay import SelfPlay


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("S", "low", "high"), [(2, 480, 540), (300, 0, 1000)])
def test_the_kernels_as_python_play_the_compiled_game(random_board, monkeypatch, S, low, high):
    """Every export runs, and numpy checks each index, which the compiled code does not."""
    board = random_board(0, 10, 7, S, low, high)

    def rehearsed():
        player = SelfPlay(board.layout, Settings({}), seed=1)
        design = Design(player, board.field.astype(float))
        design.improve(0.2, 1.0)
        return player.game.count, player.wrong, player.cost, design.surface, player.record.luck

    compiled = rehearsed()
    monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")
    monkeypatch.setattr("ahc022.solver.machine._linked", None)
    plain = rehearsed()
    assert compiled[0] >= 6
    for ours, theirs in zip(compiled, plain, strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=1e-3, atol=1e-3)
