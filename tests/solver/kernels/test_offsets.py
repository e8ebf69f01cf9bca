import numpy as np
import pytest
from scipy.stats import entropy

from ahc022.solver.board import offsets_of
from ahc022.solver.decoders.joint import Decoder
from ahc022.solver.likelihood import chances
from ahc022.solver.rules import reading_cost


@pytest.mark.parametrize("L", range(10, 51, 3))
def test_offsets_reach_each_cell_once_by_its_cheapest_legal_step(L):
    offsets, costs = offsets_of(L)
    cheapest = {}
    for y in range(1 - L, L):
        for x in range(1 - L, L):
            cheapest[y % L, x % L] = min(cheapest.get((y % L, x % L), 1e9), reading_cost(y, x))
    assert dict(zip(map(tuple, (offsets % L).tolist()), costs, strict=True)) == cheapest
    assert len(offsets) == L * L


@pytest.mark.parametrize(
    ("L", "S", "low", "high"),
    [(10, 1, 490, 510), (17, 9, 0, 40), (24, 100, 300, 700), (50, 900, 0, 1000)],
)
def test_the_chosen_offset_has_the_best_exact_rate(random_board, exhaustive, L, S, low, high):
    board = random_board(L, L, 60, S, low, high)
    decoder, table = Decoder(board, exhaustive), chances(S).T
    noise, random, shares = entropy(table, axis=1), np.random.default_rng(0), []
    for _ in range(8):
        i, offset = decoder.choose()
        belief = decoder.game.matching.belief[:60].astype(float)
        mix = np.array([np.bincount(seen, belief, 1001) for seen in board.seen.T])
        rates = (entropy(mix @ table, axis=1) - mix @ noise) / board.costs
        shares.append(rates[offset] / rates.max())
        decoder.observe(
            i, offset, int(np.clip(board.seen[i, offset] + random.normal(0, S), 0, 1000))
        )
    assert min(shares) > 0.97


def test_a_flat_field_is_not_read(random_board, exhaustive):
    assert Decoder(random_board(0, 12, 60, 5, 500, 500), exhaustive).choose() is None
