import math
from pathlib import Path

import numpy as np
import pytest
from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution

from ahc022.tester.tuning.cube import Cube
from ahc022.tester.tuning.hazards import LEVEL_VARIANCE, Design, Hazard, Load, bad_games, timeouts
from ahc022.tester.tuning.space import Space

UNIT = FloatDistribution(0, 1)
CUBE = Cube(Space({"x": UNIT, "m": CategoricalDistribution("abc"), "y": UNIT}, {}))
DESIGN, TEN = Design(CUBE, np.zeros((10, 0))), np.arange(10)
BEAM = Space({"width": IntDistribution(10, 5000, log=True)}, {"width": 20})


def test_a_load_is_the_posterior_of_the_whole_linear_model():
    rng = np.random.default_rng(0)
    design = Design(CUBE, rng.normal(size=(10, 2)))
    points, cases = CUBE.anywhere(80, rng), rng.integers(10, size=80)
    y, h = rng.normal(size=80), rng.uniform(0.5, 2, 80)
    load = Load(design, points, cases)
    prior = np.concatenate([[LEVEL_VARIANCE], load._v[design.parts], [load._u] * 10])
    load.step(h, h * y)

    def whole(points, cases):
        return np.hstack([design(points) + design.of_case[cases], np.eye(10)[cases]])

    x, new = whole(points, cases), CUBE.anywhere(10, rng)
    covariance, at = np.linalg.inv(x.T * h @ x + np.diag(1 / prior)), whole(new, TEN)
    mean, variance = load.at(new, TEN)
    assert mean == pytest.approx(at @ covariance @ x.T @ (h * y), abs=1e-6)
    assert variance == pytest.approx(np.diag(at @ covariance @ at.T), abs=1e-6)
    assert load.draws(new, TEN, 20_000, rng).var(axis=1) == pytest.approx(variance, rel=0.05)


def test_bad_games_are_a_hazard_only_if_they_depend_on_something():
    rng = np.random.default_rng(0)
    points, cases = CUBE.anywhere(720, rng), rng.integers(10, size=720)

    def fitted(chance):
        return bad_games(DESIGN, points, cases, rng.random(720) < chance, 1, clear=3)

    assert sum(fitted(0.03) is not None for _ in range(8)) <= 1
    found = fitted(points[:, 0] > np.where(cases == 3, 0.7, 0.85))
    below, between, above = found.chances(np.array([[[x, 0, 0.5]] for x in (0.6, 0.78, 0.92)]), TEN)
    assert below.max() < 0.03 and above.min() > 0.9
    assert np.flatnonzero(between > 0.5).tolist() == [3]


def test_a_hang_is_not_explained_by_the_time_of_other_games():
    rng = np.random.default_rng(0)
    points, cases = CUBE.anywhere(400, rng), rng.integers(10, size=400)
    times, hangs = 0.05 * np.exp(4 * points[:, 0] + cases / 20), points[:, 2] > 0.9
    hazard, explained = timeouts(DESIGN, points, cases, np.where(hangs, 2, times), 1)
    assert explained[times > 1].all() and not explained[times < 0.8].any()
    assert np.exp(hazard.load.at(points, cases)[0]) == pytest.approx(times, rel=0.02)


def wider_is_better(rng, limit):
    def score(values, case):
        worth = (1 - 0.5 * values["width"] ** -0.3) * rng.lognormal(0, 0.01)
        return worth if values["width"] <= limit(case) else math.nan

    return score


@pytest.mark.parametrize("seed", range(3))
def test_a_beam_goes_up_to_the_margin_of_the_time_limit(searched, seed):
    def time(values, case):
        return values["width"] / (400 + 20 * case)

    score = wider_is_better(np.random.default_rng(seed), lambda case: 400 + 20 * case)
    winner = searched(BEAM, score, 250, time=time, seed=seed).winner()
    assert 0.9 * 400 <= winner.values["width"] <= 0.95 * 400
    assert winner.slowest == pytest.approx(winner.values["width"] / 400, abs=0.01)


@pytest.mark.parametrize("seed", range(3))
def test_a_beam_that_crashes_with_no_warning_ends_just_on_the_safe_side(searched, seed):
    score = wider_is_better(np.random.default_rng(seed), lambda case: 400 + 20 * case)
    search = searched(BEAM, score, 400, seed=seed)
    width = search.winner().values["width"]
    assert 0.85 * 400 <= width <= 400 and search.winner().slowest is None
    assert search.winner(retreat=0.5).values["width"] < 0.95 * width


def test_the_winner_never_lies_beyond_values_that_fail(searched, monkeypatch):
    def score(values, case):
        return math.nan if values["x"] > 0.5 else 1 + values["x"]

    def with_a_hole(hazard, points, cases):  # as a curve may have, where no game was legal
        return np.where(points[..., 0] > 0.6, -9, true_risks(hazard, points, cases))

    search, true_risks = searched(Space({"x": UNIT}, {"x": 0.1}), score, 150), Hazard.risks
    monkeypatch.setattr(Hazard, "risks", with_a_hole)
    assert 0.4 < search.winner().values["x"] <= 0.5


def test_a_solver_that_stops_by_its_own_clock_is_not_held_back(searched):
    rng = np.random.default_rng(0)

    def time(values, case):
        return min(0.99, values["width"] / (100 + 20 * case))

    score = wider_is_better(rng, lambda case: math.inf)
    assert searched(BEAM, score, 200, time=time).winner().values["width"] > 3000


def test_a_real_solver_stays_inside_its_time_limit_and_the_margin_is_stated(contest, tune):
    Path("beam.sh").write_text('sleep "$X"; echo "Score = $X"')
    line = "--param X=0.05:0.9 --set X=0.05 --time-limit 0.4 --cases 4 --replay 4 --games 70 -j 4"
    report = tune(line, "--", "sh", "beam.sh")
    [band] = report["bands"]
    assert 0.2 < band["winner"]["X"] < 0.38 and band["slowest"] <= 0.95


def test_a_winner_that_fails_on_a_fresh_case_gives_way_to_a_safer_one(contest, tune):
    fails = 'if (ENVIRON["X"] > ($1 < 10 ? 60 + 4 * $1 : $1 % 5 ? 100 : 50)) exit 1'
    Path("solver.awk").write_text(f'{{ {fails}; print "Score = " ENVIRON["X"] }}')
    report = tune("--param X=1:100 --set X=5 --seeds 0-9 --games 200")
    assert report["stderr"].count("Replaying") > 1
    assert report["improved"] and 30 <= report["best"]["X"] <= 50
