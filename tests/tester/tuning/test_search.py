import numpy as np
import pytest
from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution

from ahc022.tester.stats.paired import mean_interval
from ahc022.tester.tuning.evaluator import Evaluator
from ahc022.tester.tuning.replay import gains, overall, replay
from ahc022.tester.tuning.space import Space
from ahc022.tester.tuning.winner import pick, smooth

UNIT = Space({"x": FloatDistribution(0, 1)}, {"x": 0.1})


def bell(values, cases):
    return (1 + cases / 30) / (1 + (values.get("x", 0.1) - 0.7) ** 2)


def winner(search):
    standings = search.standings()
    return standings.entries[pick(standings, search.space)]


def test_finds_the_peak_and_prunes_most_trials(searched):
    search = searched(UNIT, bell, 40)
    entries = search.standings().entries
    assert entries[0].kind == "baseline" and search.study.trials[0].params == {"x": 0.1}
    assert winner(search).values["x"] == pytest.approx(0.7, abs=0.03)
    assert winner(search).played.all()
    assert sum(entry.played.sum() for entry in entries) < 40 * 30 / 2


def test_a_pruned_trial_returns_an_estimate_free_of_its_cases_difficulty(searched):
    def score(values, cases):
        return cases + 2.0 - abs(values.get("x", 0.1) - 0.7)

    study = searched(UNIT, score, 25).study
    pruned = [trial for trial in study.trials if trial.user_attrs["kind"] == "pruned"]
    assert len({frozenset(trial.user_attrs["scores"]) for trial in pruned}) > 5  # shuffled
    for trial in pruned:
        assert trial.value == pytest.approx(score(trial.params, np.arange(30)).mean())
    assert study.best_trial.user_attrs["kind"] == "full"


def test_the_objective_is_relative_not_raw(searched):
    def score(values, cases):  # x helps the one huge case a little, and ruins the others
        x = values.get("x", 0.1)
        return np.where(cases == 0, 1e9 * (1 + x / 10), 1 - x / 2)

    assert winner(searched(UNIT, score, 25, fixed=False)).values.get("x", 0.1) <= 0.1


def test_minimising_does_not_take_a_crash_for_a_good_score(searched):
    def score(values, cases):
        x = values.get("x", 0.1)
        return np.full(len(cases), np.nan if x > 0.8 else 2 - x)

    options = {"best": np.full(30, np.nan), "fixed": False, "maximise": False}
    assert 0.65 < winner(searched(UNIT, score, 30, **options)).values["x"] <= 0.8


def test_the_baseline_wins_a_tie(searched):
    assert winner(searched(UNIT, lambda values, cases: cases + 1.0, 8)).kind == "baseline"


def test_rounds_fill_the_workers(searched):
    sizes = []
    searched(UNIT, lambda v, c: sizes.append(len(c)) or bell(v, c), 12, size=60, workers=6)
    assert len(sizes) > 12 and all(size % 6 == 0 for size in sizes)


def test_a_small_space_is_tried_once_and_then_used_up(searched):
    space = Space(
        {"k": IntDistribution(1, 3), "m": CategoricalDistribution("ab")}, {"k": 1, "m": "a"}
    )
    search = searched(space, lambda values, cases: np.ones(len(cases)), 6)
    assert len({tuple(trial.params.items()) for trial in search.study.trials}) == 6
    assert search.step() is None


def test_a_parameter_is_drawn_only_where_it_matters(searched):
    dimensions = {"m": CategoricalDistribution("ab"), "x": FloatDistribution(0, 1)}
    space = Space(
        dimensions, {"m": "a", "x": 0.1}, lambda name, got: name == "m" or got["m"] == "b"
    )
    search = searched(space, bell, 20)
    assert search.study.trials[1].params == {"m": "b", "x": 0.1}
    assert all(("x" in t.params) == (t.params["m"] == "b") for t in search.study.trials)


@pytest.mark.parametrize(
    ("dimension", "low", "high"),
    [
        (FloatDistribution(0, 1), 0.6, 0.8),
        (FloatDistribution(0, 0.2), 0.15, 0.2),
        (FloatDistribution(0.01, 1, log=True), 0.5, 0.9),
        (CategoricalDistribution([0.6, 0.9]), 0.6, 0.6),
    ],
)
def test_resuming_with_another_range_searches_and_picks_inside_it(searched, dimension, low, high):
    study = searched(Space({"x": FloatDistribution(0, 0.4)}, UNIT.start), bell, 12).study
    search = searched(Space({"x": dimension}, UNIT.start), bell, 25, study=study, seed=1)
    assert low <= winner(search).values["x"] <= high


def test_smoothing_beats_the_raw_means_and_leaves_exact_ones_alone():
    rng = np.random.default_rng(0)
    places = rng.random((80, 2))
    truth = -((places - 0.5) ** 2).sum(axis=1)
    noisy = truth + rng.normal(0, 0.05, 80)
    assert np.std(smooth(places, noisy, np.full(80, 0.05**2)) - truth) < 0.5 * 0.05
    assert smooth(places, noisy, np.full(80, 1e-14)) == pytest.approx(noisy)


def test_the_replay_is_unbiased_and_calibrated_against_a_moving_best():
    rng = np.random.default_rng(0)
    fresh = Evaluator(lambda _, c: rng.lognormal(0, 0.5, len(c)), np.full(45, np.nan), fixed=False)
    intervals = [mean_interval(gains(replay({"x": 1}, fresh), fresh)) for _ in range(1000)]
    assert abs(np.mean([interval.mean for interval in intervals])) < 0.01
    assert 10 <= sum(interval.low > 0 for interval in intervals) <= 40


def test_the_overall_gain_weighs_bands_by_their_share_of_cases():
    rng = np.random.default_rng(0)
    intervals = [
        overall([(0.1, rng.normal(1, 1, 50)), (0.5, rng.normal(0.2, 1, 20))]) for _ in range(500)
    ]
    assert np.mean([interval.mean for interval in intervals]) == pytest.approx(0.2, abs=0.02)
    assert np.mean([interval.low < 0.2 < interval.high for interval in intervals]) > 0.9
