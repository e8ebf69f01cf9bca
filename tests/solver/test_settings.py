import pytest

from ahc022.solver.errors import UserError
from ahc022.solver.params import choice, number
from ahc022.solver.rules import Layout
from ahc022.solver.settings import DECODER, PARAMS, PATTERN, checked, resolve
from ahc022.solver.table import parse_assignments, parse_table


def at(S, *table):
    return resolve(Layout(20, 80, S, ()), table)


def test_later_rules_override_earlier_ones_inside_their_ranges():
    table = parse_table(
        "stop = 4\n[[rule]]\nS = [4, 9]\nstop = 5\n[[rule]]\nS = [9, 9]\nstop = 6", ""
    )
    assert [at(S, *table)[PARAMS["stop"]] for S in (3, 4, 8, 9, 10)] == [4, 5, 5, 6, 4]


def test_names_and_choices_ignore_case_and_spacing():
    assert at(1, parse_assignments([" Decoder = Exit-First "]))[DECODER] == "exit-first"


@pytest.mark.parametrize("preset", ["default", "classic"])
def test_auto_names_a_real_pattern_at_every_S(preset):
    table = parse_assignments(["pattern=auto", f"preset={preset}"])
    assert "auto" not in {at(S, table)[PATTERN] for S in range(1, 901)}


@pytest.mark.parametrize(
    ("word", "message"),
    [
        ("stop", "NAME=VALUE"),
        ("stpo=3", "did you mean stop"),
        ("stop=nan", "a number from"),
        ("stop=1e9", "a number from"),
        ("games=1.5", "an integer from"),
        ("pattern=zigzag", "one of auto"),
    ],
)
def test_a_bad_value_is_named(word, message):
    with pytest.raises(UserError, match=message):
        checked([parse_assignments([word])])


@pytest.mark.parametrize("text", ["stop = ", "[rule]\nstop = 1", "S = [9, 1]", "M = [1, 2]"])
def test_a_bad_table_is_refused(text):
    with pytest.raises(UserError):
        checked(parse_table(text, "table.toml"))


def test_defaults_and_search_ranges_are_legal():
    for param in PARAMS.values():
        assert param.parse(param.default) == param.default
        assert not param.tune or param.low <= param.tune[0] < param.tune[1] <= param.high


def test_a_name_declared_twice_is_an_error():
    for declare in (lambda: number("stop", 1, 0, 2, ""), lambda: choice("games", "a", "ab", "")):
        with pytest.raises(UserError, match="declared twice"):
            declare()
    assert PARAMS["stop"].doc
