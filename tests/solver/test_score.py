"""Each part that earns score must still earn it.

The games are seeded, and their luck is taken out, so a few seconds can see half a percent. Each
bar is about half of what the part was worth when the test was written.
"""

from functools import cache

import numpy as np
import pytest

from ahc022.solver import atlas
from ahc022.solver.clock import Clock
from ahc022.solver.design import rounded
from ahc022.solver.luck import without_luck
from ahc022.solver.patterns import PATTERNS
from ahc022.solver.selfplay import SelfPlay
from ahc022.solver.settings import PATTERN, resolve
from ahc022.solver.table import Rule
from ahc022.tester.problems.ahc022.estimate import contest_best
from ahc022.tester.problems.ahc022.generator import generate

NO_BONUSES = dict.fromkeys(
    ["bonus", "bonus_unread", "bonus_broad", "bonus_crowd", "bonus_entropy", "bonus_settling"], 0
)


def layout_at(L, S):
    return generate(10_000, L, 60, S).layout


@cache
def field_of(layout, **values):
    settings = resolve(layout, [Rule(values)])
    return PATTERNS[settings[PATTERN]](layout, settings, Clock())


def games_of(layout, games, field=None, **values):
    player = SelfPlay(layout, resolve(layout, [Rule(values)]), seed=1)
    player.set_field(field_of(layout) if field is None else field)
    return [player.play() for _ in range(games)]


def worth(layout, games, field=None, **values):
    """The share of the score that the defaults gain over this field or these values."""
    ours, other = without_luck([games_of(layout, games), games_of(layout, games, field, **values)])
    return np.median(other) - np.median(ours)


@pytest.mark.parametrize(
    ("L", "S", "floor"),
    [
        (12, 1, 0.91),
        (40, 9, 1.18),
        (35, 49, 1.22),
        (30, 196, 1.12),
        (15, 400, 1.085),
        (45, 841, 1.23),
    ],
)
def test_the_score_holds_in_each_band(L, S, floor):
    [losses] = without_luck([games_of(layout_at(L, S), 40)])
    assert 1e14 * np.exp(-losses).mean() / contest_best(L, 60, S) > floor


@pytest.mark.parametrize(
    ("L", "S", "games", "without", "bar"),
    [
        (30, 196, 100, NO_BONUSES, 0.009),
        (30, 9, 400, {"settling": 0, "overhead": 0, "overhead_late": 0}, 0.002),
        (30, 9, 100, {"shortlist": 1}, 0.005),
        (30, 49, 30, {"leak": 0.3}, 0.015),
        (30, 49, 30, {"stop": 0.1, "stop_slope": 0}, 0.02),
        (30, 49, 100, {"stop": 50}, 0.01),
    ],
)
def test_each_part_of_the_policy_pays(L, S, games, without, bar):
    assert worth(layout_at(L, S), games, **without) > bar


@pytest.mark.parametrize(
    ("L", "S", "without", "bar"),
    [
        (40, 9, {"pattern": "learnt"}, 0.03),
        (12, 1, {"games": 40}, 0.005),
        (35, 49, {"starts": 1}, 0.04),
    ],
)
def test_self_play_and_its_starts_pay(L, S, without, bar):
    layout = layout_at(L, S)
    assert worth(layout, 40, field_of(layout, **without)) > bar


def test_the_toll_spreads_the_first_readings_at_low_noise():
    layout = layout_at(12, 1)
    player = SelfPlay(layout, resolve(layout), seed=1)
    player.set_field(field_of(layout))
    player.rehearse()
    assert player.game.toll.max() < 0.6 * player.game.toll.sum()


def test_the_race_finds_the_better_of_two_unlike_shapes(monkeypatch):
    layout = layout_at(40, 841)
    peak, dome = atlas.entry(40, 400), atlas.entry(40, 784)
    monkeypatch.setattr(atlas, "near", lambda _: [peak, dome])
    field = PATTERNS["raced"](layout, resolve(layout, [Rule({"race_games": 60})]), Clock())
    assert sorted(field.flat) == sorted(dome.flat)


def test_sliding_the_field_to_the_exits_pays():
    layout = layout_at(30, 196)
    assert worth(layout, 40, np.roll(field_of(layout), (15, 15), (0, 1))) > 0.04


@pytest.mark.parametrize("power", [0.85, 1.2])
def test_the_learnt_field_beats_other_tones(power):
    layout = layout_at(15, 400)
    assert worth(layout, 60, rounded(1000 * (field_of(layout) / 1000) ** power)) > 0.007


def test_taking_luck_out_narrows_the_spread_and_keeps_the_mean():
    games = games_of(layout_at(30, 196), 300)
    raw, [calm] = np.array([game.loss for game in games]), without_luck([games])
    assert np.subtract(*np.percentile(calm, [75, 25])) < 0.4 * np.subtract(
        *np.percentile(raw, [75, 25])
    )
    assert abs(calm.mean() - raw.mean()) < 3 * raw.std() / np.sqrt(len(raw))
