import json
import math
from pathlib import Path

import numpy as np
import pytest
from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution

from ahc022.cli import main
from ahc022.solver.table import Rule, parse_table, values_for
from ahc022.tester.tuning.cube import Cube
from ahc022.tester.tuning.slopes import Depends
from ahc022.tester.tuning.space import Space, ordered, parse

SIZES = np.random.default_rng(0).integers([10, 1, 0], [61, 20, 5], (40, 3)).tolist()
CASES = [dict(zip("NMZ", sizes, strict=True)) for sizes in SIZES]
DEPENDS = Depends("NMZ", CASES)
SPACE = Space(
    {"t": FloatDistribution(0.1, 1000, log=True), "p": FloatDistribution(0, 1)}, {"t": 30, "p": 0.5}
)


def on(values, **features):
    return values_for([Rule(values)], {"N": 30, "M": 8, "Z": 2} | features)


def noisy(seed, loss):
    rng = np.random.default_rng(seed)
    return lambda values, case: math.exp(rng.normal(0, 0.02) - loss(values, CASES[case]))


@pytest.mark.parametrize("seed", range(3))
def test_a_power_and_a_line_are_found_and_other_slopes_dropped(searched, seed):
    def loss(values, case):
        t, p = 10 * (case["N"] / 30) ** -2, 0.3 + 0.1 * case["Z"]
        return 0.02 * math.log(values["t"] / t) ** 2 + (values["p"] - p) ** 2

    winner = searched(SPACE, noisy(seed, loss), 500, size=40, depends=DEPENDS, seed=seed).winner()
    assert [(curve.name, curve.feature) for curve in winner.formulas] == [("t", "N"), ("p", "Z")]
    assert np.mean([loss(on(winner.values, **case), case) for case in CASES]) < 0.001
    true_gain = np.mean([1 - math.exp(-loss(SPACE.start, case)) for case in CASES])
    assert winner.gain == pytest.approx(true_gain, abs=0.015)


def test_cases_that_only_differ_in_how_much_a_value_matters_give_no_slope(searched):
    def loss(values, case):
        return case["N"] / 30 * (0.02 * math.log(values["t"] / 3) ** 2 + (values["p"] - 0.7) ** 2)

    searches = [
        searched(SPACE, noisy(seed, loss), 300, size=40, depends=DEPENDS, seed=seed)
        for seed in range(4)
    ]
    assert sum(len(search.winner().formulas) for search in searches) <= 1


def test_the_time_limit_gives_a_beam_its_slope(searched):
    ranges = {"w": IntDistribution(10, 20_000, log=True), "fixed": IntDistribution(5, 5)}
    space = Space(ranges, {"w": 20, "fixed": 5})

    def time(values, case):
        return values["w"] * CASES[case]["N"] ** 2 / 360_000

    legal = noisy(0, lambda values, case: 0.5 * values["w"] ** -0.3)

    def score(values, case):
        return legal(values, case) if time(values, case) <= 1 else math.nan

    winner = searched(space, score, 400, size=40, time=time, depends=DEPENDS).winner()
    assert [curve.feature for curve in winner.formulas] == ["N"]
    times = [time(on(winner.values, **case), k) for k, case in enumerate(CASES)]
    assert min(times) > 0.8 and max(times) < 0.96


@pytest.mark.parametrize(
    "specs",
    [
        {"a": "0.1:b:log", "b": "0.1:100:log", "c": "-1:1.0"},
        {"a": "1:b", "b": "1:c", "c": "1:20"},
        {"a": "0:b:0.25", "b": "-2:7:3", "c": "a:9.5"},
        {"a": "-0.3:0.9:0.3", "b": "10:100:10", "c": "1:500:log"},
    ],
)
def test_formulas_keep_to_ranges_steps_and_orders_on_any_case(specs):
    rng, (plain, orders) = np.random.default_rng(0), ordered(specs)
    space = Space({name: parse(name, spec) for name, spec in plain.items()}, {}, orders=orders)
    cube = Cube(space)
    for point in cube.legal(cube.anywhere(100, rng)):
        values, slopes = cube.values(point), rng.normal(0, 0.3, (3, 3)) * (rng.random((3, 3)) < 0.3)
        values |= DEPENDS.formulas(cube, values, slopes)
        for n, m, z in rng.integers([1, 1, -9], 300, (5, 3)).tolist():
            assert space.holds(on(values, N=n, M=m, Z=z)), values


def test_a_formula_plays_the_point_that_the_model_means():
    cube = Cube(Space({**SPACE.dimensions, "m": CategoricalDistribution("ab")}, {}))
    slopes, values = np.array([[0.1, 0, -0.05], [-0.02, 0.07, 0.03], [0] * 3]), {"t": 9, "p": 0.5}
    formulas = DEPENDS.formulas(cube, values | {"m": "a"}, slopes)
    played = cube.points([DEPENDS.values(formulas, case) for case in range(40)])
    assert played[:, :2] == pytest.approx(
        (cube.points([values]) + DEPENDS.z @ slopes.T)[:, :2], abs=2e-3
    )


@pytest.fixture
def sloped(contest):
    peak = '2 + $1 / 10; print "Score = " 100 / (1 + (ENVIRON["X"] - peak) ^ 2 / 10)'
    Path("solver.awk").write_text(f"{{ peak = {peak} }}")


def test_the_formula_is_proven_written_printed_as_code_and_resumed(sloped, tune, capsys):
    line = "--param X=0:10.0 --set X=5 --depends SIZE --cases 20 --games 160 --name s -o x.toml"
    report = tune(line)
    table = parse_table(Path("x.toml").read_text(), "")
    assert report["improved"] and table[0].values == report["best"]
    found = [values_for(table, {"size": size})["X"] for size in (0, 30, 59)]
    assert found == pytest.approx([2, 5, 7.9], abs=0.3)
    [curve] = report["bands"][0]["formulas"]
    assert [x - size / 10 for size, x in curve["points"]] == pytest.approx([2] * 25, abs=0.3)

    assert main(["run", "--params", "x.toml", "--json"]) == 0
    assert min(case["score"] for case in json.loads(capsys.readouterr().out)["cases"]) > 99
    assert main(["tune", "--name", "s", "--trials", "0"]) == 0
    assert "To paste into C++:\n    double X = " in capsys.readouterr().out
    assert main(["report", "s", "-o", "s.html"]) == 0
    assert "X against size" in Path("s.html").read_text()
    capsys.readouterr()

    plain = tune("--param X=0:10.0 --set X=5 --cases 20 --trials 2 --name s")
    assert plain["status"] == 0 and not plain["bands"][0]["formulas"]
    again = tune("--param X=0:10.0 --params x.toml --depends size --cases 20 --trials 8")
    assert again["status"] == 0 and again["gain"] < 0.01


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--param X=1:2 --depends N", "cases have no N"),
        ("--param X=1,2 Y=5:5 --depends size", "needs a parameter with a range"),
        ("--param X=1:2 --depends size,one", "--depends one: no value can follow"),
    ],
)
def test_bad_input(contest, tune, line, message):
    settings = Path("ahc022.toml")
    settings.write_text(settings.read_text() + "[features]\none = 'size * 0 + 1'\n")
    report = tune(line)
    assert report["status"] == 2 and message in report["stderr"]
