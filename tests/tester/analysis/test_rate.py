import numpy as np
import pytest

from ahc022.tester.core.generator import parse_spec
from ahc022.tester.problems.ahc022.problem import AHC022


def test_a_ladder_of_runs_and_of_cases_is_recovered(results):
    results.ladder(runs=16, cases=60)
    found = results.json("rate", "--threshold", 0.85)
    assert np.corrcoef([int(run["name"][1:]) for run in found["runs"]], range(16))[0, 1] < -0.99
    assert all(run["low"] < run["rating"] < run["high"] for run in found["runs"])
    sound = [(case["seed"], case["difficulty"]) for case in found["cases"] if not case["note"]]
    assert len(sound) > 25
    assert np.corrcoef(np.transpose(sound))[0, 1] > 0.85
    assert len(results.text("rate", "--cases").splitlines()) > 60 + 16


def test_cases_that_cannot_be_rated_say_why(results):
    for k in range(9):
        scores = [1 + k / 99, 0.1 + k / 99, 1 - k / 9, 0.1 + k / 9, *[0.5] * (k < 7)]
        results.add(f"r{k}", scores)
    cases = results.json("rate", "--threshold", 0.5)["cases"]
    assert [(case["difficulty"] is None, case["note"]) for case in cases] == [
        (True, "every run solved it"),
        (True, "no run solved it"),
        (True, "stronger runs are not clearly better at it"),
        (False, "a clean cut, so the discrimination may be higher"),
        (True, "fewer than 8 runs played it"),
    ]
    assert "1 no estimate: no run solved it" in results.text("rate", "--threshold", 0.5)


def test_runs_with_no_case_in_common_are_not_comparable(results):
    for name, level, first in [
        ("a", 1, 0),
        ("b", 0.5, 0),
        ("c", 1, 20),
        ("d", 1, 20),
        ("e", 1, 40),
    ]:
        results.add(name, [level] * 10, cases=range(first, first + 10))
    found = results.json("rate")
    runs = {run["name"]: run for run in found["runs"]}
    assert not found["comparable"]
    assert runs["a"]["group"] == runs["b"]["group"] != runs["c"]["group"]
    assert (runs["a"]["note"], runs["e"]["rating"]) == ("won every game", None)
    assert 1700 < runs["a"]["rating"] < 2500
    for k in range(6):
        results.add(f"more{k}", [0.6] * 10)
    assert "not comparable" in results.text("rate")


def test_with_too_few_runs_one_line_asks_for_more(results):
    results.ladder(runs=7, cases=30)
    results.add("elsewhere", [1] * 9, cases=range(100, 109))
    [line] = results.text("rate").splitlines()
    assert line == "Ratings need more runs: at least 8 on the same cases. You have 7."
    results.add("eighth", [1] * 30)
    assert "rating" in results.text("rate").splitlines()[0].split()


def test_another_problem_is_rated_in_its_own_direction(results):
    results.add("ours", [1] * 9)
    for name, score in [("long", 200), ("short", 100), ("crash", None)]:
        results.add_tours(name, [score] * 9)
    assert [run["name"] for run in results.json("rate")["runs"]] == ["short", "long", "crash"]
    assert [run["name"] for run in results.json("rate", "--problem", "ahc022")["runs"]] == ["ours"]


def test_a_known_breaking_point_is_found(results):
    rng = np.random.default_rng(1)

    def notes(k):
        S = (1 + k % 30) ** 2
        return {"metrics": {"wrong": rng.random() > 1 / (1 + (S / 150) ** 2)}}

    results.add("breaks", [1] * 900, notes=notes)
    results.add("holds", [0.5] * 30)
    breaks, holds = (run["breaking"] for run in results.json("rate")["runs"])
    assert (breaks["point"], breaks["curve"]["b"]) == pytest.approx((150, -2), rel=0.15)
    assert holds == {"point": None, "curve": None, "note": "always clean"}
    assert f"above {breaks['point']:.0f}" in results.text("rate")


def test_the_cases_to_study_follow_the_runs_strength(results):
    results.ladder(runs=16, cases=60)
    weak, strong = (
        results.json("recommend", name, "--threshold", 0.85)["study"] for name in ("r4", "r11")
    )
    assert all(0.2 <= case["chance"] <= 0.8 for case in weak + strong)
    assert np.mean([c["seed"] for c in weak]) + 15 < np.mean([c["seed"] for c in strong])


def test_the_best_run_has_cases_to_study_too(results):
    results.ladder(runs=16, cases=60, noise=0.03)
    assert len(results.json("recommend", "best")["study"]) >= 5


def test_a_fitted_list_is_chosen_where_it_wins_and_can_be_run(results):
    results.ladder(runs=12, cases=300, noise=np.where(np.arange(300) < 30, 0.01, 0.3))
    results.add("quick", [1] * 5)
    found = results.json("recommend", "-o", "short.txt")
    assert (found["method"], len(found["seeds"])) == ("fitted", 30)
    assert sum(seed < 30 for seed in found["seeds"]) >= 25
    assert found["trial"]["fitted"] > found["trial"]["even"]
    assert [seed.seed for seed in parse_spec("short.txt", AHC022().generator)] == found["seeds"]
    assert f"--seeds {','.join(map(str, found['seeds']))}\n" in results.text("recommend")


def test_with_few_runs_the_list_is_even_over_S(results):
    results.ladder(runs=2, cases=120)
    found = results.json("recommend")
    assert (found["method"], found["trial"], found["study"]) == ("even", None, [])
    assert [seed % 30 for seed in found["seeds"]] == list(range(30))
    assert "8 runs" in results.error("recommend", "--method", "fitted")
