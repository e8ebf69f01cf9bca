import pytest
from optuna.distributions import CategoricalDistribution as Choices
from optuna.distributions import FloatDistribution as Floats
from optuna.distributions import IntDistribution as Ints

from ahc022.solver.errors import UserError
from ahc022.solver.settings import PARAMS, checked
from ahc022.solver.table import Rule
from ahc022.tester.core.case import Case
from ahc022.tester.problems.ahc022.space import default_specs
from ahc022.tester.problems.ahc022.space import space as own_space
from ahc022.tester.tuning.space import external_space, gather, ordered, parse

CASES = [Case(0, {"L": 20, "N": 70, "S": S}) for S in (1, 900)]
CODE = checked([Rule({"pattern": "code", "decoder": "independent"})])


@pytest.mark.parametrize(
    ("spec", "dimension"),
    [
        ("1:8", Ints(1, 8)),
        ("-3:+3", Ints(-3, 3)),
        ("0:1.0", Floats(0, 1)),
        (" 1e-3 : 1e3 : LOG ", Floats(0.001, 1000, log=True)),
        ("1:1000:log", Ints(1, 1000, log=True)),
        ("10:105:10", Ints(10, 100, step=10)),
        ("0:1:0.25", Floats(0, 1, step=0.25)),
        ("fast, slow,fast", Choices(["fast", "slow"])),
        ("1,2.5,007,1e3,nan", Choices([1, 2.5, "007", "1e3", "nan"])),
    ],
)
def test_forms(spec, dimension):
    assert parse("x", spec) == dimension


@pytest.mark.parametrize(
    "spec",
    [
        "1:9:0",
        "1:9:-1",
        "1:9:nan",
        "1:9:2:log",
        "1:log",
        "",
        "5",
        "1-5",
        ",",
        "5:1",
        "0:1:log",
        "a:b",
        "1:2:3",
        "1:",
        "0:inf",
        "nan:1",
        "0,1:2",
    ],
)
def test_a_bad_spec_is_named(spec):
    with pytest.raises(UserError, match=r"^x"):
        parse("x", spec)


def test_toml_entries_mean_the_same_as_the_command_line():
    table = {"a": "1:8", "b": [0.1, 1, "log"], "c": [1, 2, 4], "d": ["x"], "e": [True, False]}
    assert list(external_space(gather([], table), [], CASES).dimensions.values()) == [
        Ints(1, 8),
        Floats(0.1, 1, log=True),
        Choices([1, 2, 4]),
        Choices(["x"]),
        Choices(["true", "false"]),
    ]
    with pytest.raises(UserError, match=r"\[params\] a"):
        gather([], {"a": {"low": 1}})


def test_a_fractional_start_makes_whole_ends_a_float_range():
    space = external_space({"x": "0:1"}, [Rule({"x": "0.50"})], CASES)
    assert (space.dimensions["x"], space.baseline()) == (Floats(0, 1), {"x": 0.5})


def test_our_space_comes_from_the_declarations_of_the_parts_in_use():
    space = own_space(default_specs([], banded=False), CODE, CASES)
    step = PARAMS["code_step"]
    assert space.dimensions["code_step"] == Floats(*step.tune, log=step.log)
    assert not space.dimensions.keys() & {"pattern", "hot_height"}
    assert space.baseline()["code_step"] == step.default


def test_the_policy_matters_under_a_classic_decoder_if_self_play_reads_it():
    def tuned(pattern):
        start = [Rule({"pattern": pattern, "decoder": "independent"})]
        return list(own_space({"bonus": "", "shortlist": ""}, start, CASES).dimensions)

    assert tuned("ripples") == tuned("raced") == ["bonus"]
    assert tuned("learnt") == []


def test_a_band_frees_the_pattern_and_its_parameters_follow_it():
    assert "pattern" not in default_specs(["pattern=code"], banded=True)
    space = own_space(default_specs([], banded=True), CODE, CASES)
    assert next(iter(space.dimensions)) == "pattern"
    assert "auto" not in space.dimensions["pattern"].choices
    assert "halving_clear" not in space.dimensions  # no pattern can bring it into use
    hot = space.baseline({"pattern": "hot-cell"})
    assert "hot_height" in hot and "code_step" not in hot


def test_our_parameters_keep_their_type_and_limits():
    assert isinstance(own_space({"CODE_STEP": "4:9"}, CODE, CASES).dimensions["code_step"], Floats)
    for specs in ({"code_arm": "1:99"}, {"code_arm": "1:2.5"}, {"pattern": "x,y"}, {"cod_arm": ""}):
        with pytest.raises(UserError):
            own_space(specs, CODE, CASES)


def test_a_start_that_differs_between_cases_is_no_point_of_the_space():
    start = [*CODE, Rule({"code_arm": 1}), Rule({"code_arm": 3}, {"S": (1, 9)})]
    assert own_space({"code_arm": ""}, start, CASES).baseline() == {}
    assert own_space({"code_arm": ""}, start, CASES[:1]).baseline() == {"code_arm": 3}


def test_an_end_may_name_another_parameter():
    specs, orders = ordered({"A": "0.1:B:log", "B": "1:C", "C": "2:9", "D": "C:20:2", "M": "A,B"})
    assert specs == {"A": "0.1:9:log", "B": "1:9", "C": "2:9", "D": "2:20:2", "M": "A,B"}
    assert orders == [("A", "B"), ("B", "C"), ("C", "D")]
    for wrong in ({"A": "0:B", "B": "0:A"}, {"A": "0:A"}, {"A": "0:B", "B": "1,2"}):
        with pytest.raises(UserError, match="needs a range"):
            ordered(wrong)
