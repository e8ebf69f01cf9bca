import numpy as np
import pytest

from ahc022.bundler.agreement import difference, rounds_for

SCORES = {
    "smooth": lambda rng, shape: rng.normal(1000, 10, shape),
    "two values": lambda rng, shape: rng.choice([100.0, 140.0], shape),
    "rare slumps": lambda rng, shape: np.where(rng.random(shape) < 0.1, 10.0, 1000.0),
}


@pytest.mark.parametrize("cases", [1, 4])
@pytest.mark.parametrize("kind", SCORES)
def test_the_same_program_hardly_ever_differs_from_itself(kind, cases):
    rng, shape = np.random.default_rng(0), (2, cases, rounds_for(cases))
    assert sum(difference(*SCORES[kind](rng, shape)).clear for _ in range(300)) <= 7


@pytest.mark.parametrize("cases", [1, 2, 3, 4, 16])
def test_a_steady_difference_is_clear_even_in_opposite_directions(cases):
    first = np.full((cases, rounds_for(cases)), 100.0)
    signs = np.resize([1, -1], (cases, 1))
    assert difference(first, first + signs).clear
    assert not difference(first, first).clear


def test_the_figures_are_those_of_the_simulation():
    rng = np.random.default_rng(1)
    found = [difference(*rng.normal([[[1000]], [[960]]], 10, (2, 4, 3))) for _ in range(300)]
    mean, margin, _, usual, clear = np.array(found).T
    assert np.mean(np.abs(mean + 40 / 980) <= margin) == pytest.approx(0.95, abs=0.03)
    assert np.sqrt(np.mean(usual**2)) == pytest.approx(2**0.5 * 10 / 980, rel=0.05)
    assert clear.mean() > 0.99


def test_scores_far_apart_are_never_called_close():
    rng = np.random.default_rng(2)
    assert not any(difference(*rng.uniform(27593, 42859, (2, 4, 3))).is_small for _ in range(200))
    assert difference(*rng.normal(1000, 3, (2, 4, 3))).is_small
