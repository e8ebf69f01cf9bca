import numpy as np
import pytest

from ahc022.solver.board import Board
from ahc022.solver.params import Settings
from ahc022.solver.rules import Layout


@pytest.fixture
def random_board():
    def make(seed, L, N, S, low=0, high=1000):
        random = np.random.default_rng(seed)
        exits = tuple(divmod(int(cell), L) for cell in sorted(random.permutation(L * L)[:N]))
        return Board(Layout(L, N, S, exits), random.integers(low, high + 1, (L, L)))

    return make


@pytest.fixture
def exhaustive():
    """Settings under which the search wants plain nats per cost, and cuts no corner."""
    plain = {"settling": 0.0, "overhead": 0.0, "overhead_late": 0.0}
    return Settings({"slack": 1.0, "shortlist": 32, "near": 0.0, "negligible": 0.0} | plain)
