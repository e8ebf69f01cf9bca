"""The default solver, in process."""

import time

import numpy as np
import pytest

from ahc022.solver import atlas
from ahc022.solver.clock import Clock
from ahc022.solver.errors import UserError
from ahc022.solver.game import play
from ahc022.solver.params import Settings
from ahc022.solver.patterns import PATTERNS, learnt, ripples
from ahc022.solver.rules import Layout, placement_cost
from ahc022.solver.table import Rule
from ahc022.tester.problems.ahc022.estimate import contest_best
from ahc022.tester.problems.ahc022.generator import generate
from ahc022.tester.problems.ahc022.referee import Referee

FEW_GAMES = [Rule({"games": 40, "race_games": 0})]


def played(case, clock=None, table=FEW_GAMES):
    referee = Referee(case)
    play(case.layout, referee, table, clock)
    assert referee.finished
    return referee


def relative(case, table=FEW_GAMES):
    return played(case, table=table).result().score / contest_best(*case.layout[:3])


def test_it_beats_the_contests_best():
    scores = [relative(generate(k, S=k * k)) for k in range(1, 31)]
    assert np.mean(scores) > 1.05
    assert min(scores) > 0.3


LAYOUTS = {
    "full grid": (10, [(y, x) for y in range(10) for x in range(10)]),
    "clump": (50, [(y, x) for y in range(10) for x in range(10)]),
    "lattice": (50, [(5 * y, 5 * x) for y in range(10) for x in range(10)]),
    "two lines": (50, [(y, x) for y in (0, 25) for x in range(50)]),
}


@pytest.mark.parametrize("S", [1, 7, 333, 900])
@pytest.mark.parametrize("name", LAYOUTS)
def test_odd_layouts_score_well(name, S):
    L, exits = LAYOUTS[name]
    case = generate(0, L, 100, S)._replace(layout=Layout(L, 100, S, tuple(exits)))
    # With the race of fields: on a clump, the nearest alone can use up all 10,000 readings.
    assert relative(case, [Rule({"games": 40})]) > 0.5


@pytest.mark.parametrize("S", [4, 400])
def test_games_repeat_exactly(S):
    case = generate(3, S=S)
    assert played(case).readings == played(case).readings


def test_a_late_start_skips_self_play_and_still_scores():
    class Late(Clock):
        def past(self, seconds):
            return seconds < 3.2

    case = generate(0, 30, 80, 9)
    assert played(case, Late()).result().score > 0.5 * contest_best(30, 80, 9)


def test_with_no_time_left_it_answers_at_once():
    clock = Clock(time.monotonic() - 10)
    assert played(generate(0, S=900), clock).readings == []
    assert clock.expired


def test_a_resized_field_costs_about_what_the_learnt_one_does():
    for S in (25, 400, 900):
        costs = [
            placement_cost(atlas.look_up(Layout(L, 80, S, ())).tolist()) for L in range(10, 51)
        ]
        anchors = {L: costs[L - 10] for L in atlas.SIDES}
        for L, cost in enumerate(costs, 10):
            assert min(abs(cost / anchor - 1) for anchor in anchors.values()) < 0.1, (S, L)


def test_the_peak_is_slid_onto_a_clump_of_exits():
    exits = tuple((20 + y, 7 + x) for y in range(-4, 5) for x in range(-4, 5))
    field = learnt.make(Layout(33, 81, 100, exits), Settings({}), Clock())
    assert divmod(field.argmax(), 33) == (20, 7)


def test_two_clumps_of_exits_get_a_peak_and_a_pit():
    clumps = {(8, 8): 4, (30, 25): 3}
    exits = tuple(
        (y + dy, x + dx)
        for (y, x), reach in clumps.items()
        for dy in range(-reach, reach + 1)
        for dx in range(-3, 4)
    )
    charges = ripples.peaks_and_pits(Layout(40, len(exits), 25, exits), 2)
    assert (charges[8, 8], charges[30, 25]) == (1, -1)


def test_self_play_that_runs_away_gives_way_to_the_learnt_field():
    layout, wild = generate(13).layout, Settings({"games": 60, "gain": 5.0, "step": 1.0})
    assert (ripples.make(layout, wild, Clock()) == learnt.make(layout, wild, Clock())).all()


@pytest.mark.parametrize(
    ("field", "message"),
    [
        (np.zeros((10, 9)), "shape"),
        (np.full((10, 10), 1001), "1001"),
        (np.full((10, 10), np.nan), "nan"),
    ],
)
def test_an_illegal_field_is_refused_before_the_kernels_see_it(monkeypatch, field, message):
    monkeypatch.setitem(PATTERNS, "learnt", lambda *_: field)
    with pytest.raises(UserError, match=message):
        played(generate(0, 10, 60, 400))
