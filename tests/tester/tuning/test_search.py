import math
from collections import deque

import numpy as np
import optuna
import pytest
from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution

from ahc022.tester.stats.measures import Scale
from ahc022.tester.tuning.budget import Budget, Spender
from ahc022.tester.tuning.search import Search
from ahc022.tester.tuning.space import Space
from ahc022.tester.tuning.watcher import Watcher

UNIT = Space({"x": FloatDistribution(0, 1)}, {"x": 0.1})


def bell(values, case):
    return (1 + case / 30) / (1 + (values["x"] - 0.7) ** 2)


def best(search):
    return {**search.space.start, **search.winner().values}


def test_finds_a_peak_in_few_games_and_keeps_to_the_budget(searched):
    search = searched(UNIT, bell, 100)
    first = search.history.stored[0]
    assert (first.user_attrs["kind"], first.params) == ("baseline", {"x": 0.1})
    assert best(search)["x"] == pytest.approx(0.7, abs=0.02) and len(search.played) == 100


def test_numbers_learn_from_games_that_are_each_too_noisy_to_tell(searched):
    rng, names = np.random.default_rng(0), "abcd"
    space = Space(dict.fromkeys(names, FloatDistribution(0, 1)), dict.fromkeys(names, 0.5))
    peak = {"a": 0.2, "b": 0.8, "c": 0.3}

    def loss(values):
        return sum((values[name] - place) ** 2 for name, place in peak.items())

    search = searched(space, lambda v, c: (1 - loss(v)) * rng.lognormal(0, 0.05), 500)
    assert loss(best(search)) < 0.005
    assert {effect.name for effect in search.winner().effects if effect.mattered} == set(peak)


def test_trials_go_where_they_show_the_peak_best(searched):
    names, peak = "abcd", np.array([0.3, 0.7, 0.25, 0.6])
    space = Space(dict.fromkeys(names, FloatDistribution(0, 1)), dict.fromkeys(names, 0.5))

    def loss(values):
        return float(np.sum((np.array([values[name] for name in names]) - peak) ** 2))

    def regret(seed):
        rng = np.random.default_rng(seed)
        search = searched(
            space, lambda v, c: math.exp(rng.normal(0, 0.03) - loss(v)), 250, seed=seed
        )
        return loss(best(search))

    assert np.mean([regret(seed) for seed in range(6)]) < 0.0015


def test_the_cases_that_fail_first_are_played_most(searched):
    def score(values, case):  # as under a time limit, which three large cases reach first
        return math.nan if values["x"] > (0.6 if case < 3 else 0.9) else 1 + values["x"] / 20

    search = searched(UNIT, score, 300)
    games = np.bincount([case for _, case in search.played])
    assert games[:3].max() > 2 * games[3:].max() and games[:3].mean() > 2 * games[3:].mean()
    assert 0.5 < best(search)["x"] <= 0.6


def test_a_trials_value_is_free_of_its_cases_difficulty(searched):
    search = searched(UNIT, lambda values, case: case + 2.0 - abs(values["x"] - 0.7), 250)
    for trial in search.history.stored:
        assert trial.value == pytest.approx(16.5 - abs(trial.params["x"] - 0.7), abs=0.05)


@pytest.mark.parametrize(("measure", "low", "high"), [("relative", 0, 0.1), ("total", 0.9, 1)])
def test_one_huge_case_decides_a_total_but_not_a_relative_score(searched, measure, low, high):
    def score(values, case):
        return 1e4 * (1 + values["x"] / 10) if case == 0 else 1 - values["x"] / 2

    assert low <= best(searched(UNIT, score, 200, reference=None, measure=measure))["x"] <= high


@pytest.mark.parametrize("measure", ["total", "relative", "rank", "log"])
def test_minimising_does_not_take_a_crash_for_a_good_score(searched, measure):
    def score(values, case):
        return math.nan if values["x"] > 0.8 else 2 - values["x"]

    options = {"reference": None, "maximize": False, "measure": measure}
    assert 0.6 < best(searched(UNIT, score, 200, **options))["x"] <= 0.8


@pytest.mark.parametrize("share", [math.nan, 0.7])
def test_a_gain_that_is_paid_for_with_bad_games_is_seen_through(searched, share):
    rng = np.random.default_rng(0)

    def score(values, case):  # most games are best at x = 1, but the mean is best below 0.6
        bad = rng.random() < 0.3 * values["x"] ** 4
        return (1 + 0.03 * values["x"]) * rng.lognormal(0, 0.01) * (share if bad else 1)

    assert best(searched(UNIT, score, 600))["x"] < 0.6


def test_a_baseline_that_always_fails_is_beaten(searched):
    search = searched(UNIT, lambda v, c: math.nan if v["x"] < 0.5 else bell(v, c), 150)
    assert best(search)["x"] == pytest.approx(0.7, abs=0.1) and search.winner().gain > 1


def test_the_baseline_wins_a_tie(searched):
    assert not searched(UNIT, lambda values, case: case + 1.0, 80).winner().values


def test_a_small_space_plays_each_case_once_and_is_used_up(searched):
    dimensions = {"k": IntDistribution(1, 3), "m": CategoricalDistribution("ab")}
    search = searched(Space(dimensions, {"k": 1, "m": "a"}), lambda v, c: v["k"], 10_000, size=10)
    games = [(*t.params.values(), c) for t in search.history.stored for c in t.user_attrs["scores"]]
    assert len(games) == len(set(games)) == 60
    assert best(search) == {"k": 3, "m": "a"}


def test_a_parameter_is_drawn_only_where_it_matters(searched):
    dimensions = {"m": CategoricalDistribution("ab"), "x": FloatDistribution(0, 1)}
    space = Space(
        dimensions, {"m": "a", "x": 0.1}, lambda name, got: name == "m" or got["m"] == "b"
    )
    search = searched(space, lambda v, c: bell(v, 0) if v["m"] == "b" else 0.9, 150)
    trials = search.history.stored
    assert trials[1].params == {"m": "b", "x": 0.1}  # which is worse than the baseline
    assert all(("x" in t.params) == (t.params["m"] == "b") for t in trials)
    assert best(search) == {"m": "b", "x": pytest.approx(0.7, abs=0.05)}


@pytest.mark.parametrize(
    ("dimension", "low", "high"),
    [
        (FloatDistribution(0, 1), 0.6, 0.8),
        (FloatDistribution(0, 0.2), 0.15, 0.2),
        (FloatDistribution(0.01, 1, log=True), 0.5, 0.9),
        (FloatDistribution(-0.3, 0.9, step=0.3), 0.6, 0.6),
        (CategoricalDistribution([0.6, 0.9]), 0.6, 0.6),
    ],
)
def test_resuming_with_another_range_searches_and_picks_inside_it(searched, dimension, low, high):
    study = searched(Space({"x": FloatDistribution(0, 0.4)}, UNIT.start), bell, 60).history.study
    search = searched(Space({"x": dimension}, UNIT.start), bell, 120, study=study, seed=1)
    assert low <= best(search)["x"] <= high


def test_the_sampler_finds_the_peak_in_optunas_own_loop(searched):
    def objective(trial):
        values = {"x": trial.suggest_float("x", 0, 1)}
        trial.set_user_attr("values", values)
        trial.set_user_attr("scores", {str(case): bell(values, case) for case in cases})
        return bell(values, 0)

    search = searched(UNIT, bell, 4)
    cases = list(search.history.baseline)
    search.study.optimize(objective, n_trials=20)
    assert search.sampler.leader.values["x"] == pytest.approx(0.7, abs=0.05)


def test_a_resumed_study_has_the_same_winner_though_its_trials_ended_out_of_order(searched):
    search, rng = searched(UNIT, bell, 30), np.random.default_rng(0)
    for trial in [search.ask(4) for _ in range(10)][::-1]:
        trial.scores.update({c: bell(trial.values, c) + rng.normal(0, 0.02) for c in trial.cases})
        search.tell(trial)
    assert searched(UNIT, bell, 0, study=search.study).winner() == search.winner()


def test_many_workers_stay_busy_and_a_game_that_is_put_off_comes_back():
    width, busy, calls = 16, [], []

    def play(due):  # its first game is played only once it is given no more
        due, running = enumerate(due), deque()
        first = next(due, None)
        for game in due:
            running.append(game)
            if len(running) == width:
                busy.append(game)
                position, (values, case) = running.popleft()
                yield position, bell({**UNIT.start, **values}, case), 0
        calls.append(len(running))
        for position, (values, case) in [*running, *filter(None, [first])]:
            yield position, bell({**UNIT.start, **values}, case), 0

    study = optuna.create_study(direction="maximize")
    search = Search(study, UNIT, range(30), Scale("relative", reference=np.ones(30)), seed=0)
    Spender({"all": search}, play, Budget(games=400), Watcher(), width=4).spend()
    assert sum(len(trial.user_attrs["scores"]) for trial in study.trials) == 399
    assert len(calls) > 4 and len(busy) > 340


@pytest.mark.parametrize("seed", range(6))
def test_the_effect_of_a_very_bad_choice_is_its_true_loss(searched, seed):
    rng, choices = np.random.default_rng(seed), CategoricalDistribution(list("abcd"))
    space = Space({"x": FloatDistribution(0, 1), "c": choices}, {"x": 0.5, "c": "a"})

    def score(values, case):
        return 1 - 0.3 * (values["c"] == "d") + rng.normal(0, 0.005)

    winner = searched(space, score, 60, size=16, seed=seed).winner()
    effect, other = winner.effects
    assert (effect.name, other.effect < 0.05) == ("c", True)
    assert effect.mattered and dict(effect.curve)["d"] == pytest.approx(-0.3, abs=0.05)


def test_the_gain_that_is_shown_during_a_search_does_not_flatter(searched):
    rng, names = np.random.default_rng(0), "abcd"
    space = Space(dict.fromkeys(names, FloatDistribution(0, 1)), dict.fromkeys(names, 0.5))
    leaders = [
        searched(space, lambda v, c: rng.normal(1, 0.05), 150, seed=seed).sampler.leader
        for seed in range(12)
    ]
    assert sum(leader.gain > 0 for leader in leaders) <= 1
    assert 0.2 < searched(UNIT, bell, 100).sampler.leader.gain < 1.484 * (1 - 1 / 1.36) + 0.01
