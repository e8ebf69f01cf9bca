import numpy as np
import pytest

from ahc022.solver.board import hub
from ahc022.solver.clock import Clock
from ahc022.solver.params import Settings
from ahc022.solver.patterns import PATTERNS
from ahc022.solver.patterns._classic import hill
from ahc022.solver.patterns.code import write_words
from ahc022.solver.rules import placement_cost
from ahc022.solver.settings import PARAMS
from ahc022.tester.problems.ahc022.generator import generate


def field_of(pattern, layout, **values):
    return PATTERNS[pattern](layout, Settings(values), Clock())


@pytest.mark.parametrize("pattern", ["gradient", "code", "blocks", "hot-cell"])
@pytest.mark.parametrize("size", [(10, 100, 1), (11, 60, 900), (50, 100, 37)])
def test_fields_are_legal_at_the_ends_of_every_parameter(pattern, size):
    layout, rng = generate(0, *size).layout, np.random.default_rng(0)
    params = [param for param in PARAMS.values() if pattern in param.parts]
    for _ in range(12):
        values = {p.name: rng.choice(p.choices or [p.low, p.high]).item() for p in params}
        field = field_of(pattern, layout, **values)
        assert field.shape == (layout.L, layout.L)
        assert field.dtype == np.int64
        assert 0 <= field.min() < field.max() <= 1000, values


def test_the_hot_cell_costs_four_million_at_full_height():
    layout = generate(0, 30, 80, 900).layout
    field = field_of("hot-cell", layout)
    assert np.argwhere(field).tolist() == [list(hub(layout))]
    assert placement_cost(field.tolist()) == 4_000_000


def test_the_gradient_has_one_hill_and_one_valley():
    field = field_of("gradient", generate(0, 20, 80, 100).layout)
    around = np.array([np.roll(field, step, axis) for step in (-1, 1) for axis in (0, 1)])
    assert (field >= around.max(axis=0)).sum() == (field <= around.min(axis=0)).sum() == 1


@pytest.mark.parametrize(("name", "areas"), [("tower", 4), ("tower-and-pit", 7)])
def test_blocks_are_a_few_areas_at_the_stated_cost(name, areas):
    layout = generate(0, 30, 80, 49).layout
    field = field_of("blocks", layout, blocks_layout=name, blocks_tiers=3, blocks_height=100)
    assert len(np.unique(field)) == areas
    assert placement_cost(field.tolist()) == pytest.approx(49 * 100**2, rel=0.02)


@pytest.mark.parametrize("arm", [1, 2, 3])
def test_code_words_are_distinct_and_carry_their_checksum(arm):
    layout = generate(0, 50, 60, 9).layout
    levels = write_words(layout, 3 * hill(layout), arm, 1.0)
    arms = np.array([np.roll(levels, step, axis) for step in (-arm, arm) for axis in (0, 1)])
    words = [tuple(arms[:, y, x]) for y, x in layout.exits]
    assert len(set(words)) == layout.N
    assert [sum(word) % 4 for word in words] == [levels[cell] for cell in layout.exits]


def test_code_smooths_the_free_cells_and_keeps_the_words():
    layout = generate(0, 30, 80, 100).layout
    levels = write_words(layout, 3 * hill(layout), 2, 1.0)
    field = field_of("code", layout, code_step=10.0, code_arm=2, code_pull=1.0)
    assert (field == 350 + 100 * levels)[levels >= 0].all()
    around = np.mean([np.roll(field, step, axis) for step in (-1, 1) for axis in (0, 1)], axis=0)
    assert abs(field - around)[levels < 0].max() <= 1
