import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ahc022.tester.core.command import filled, plain_words, seed_marks, simple_commands, without

QUICK = settings(derandomize=True, max_examples=60, deadline=None, database=None)
VALUES = st.text("a1 '\"$\\{}T;*#\né", max_size=6)


@QUICK
@given(VALUES)
def test_a_value_arrives_as_given_wherever_it_stands(value):
    script = """printf '%s|' a{T} "b {T}" 'c {T}' "it's {T}" \\"{T} "${T}" "{U}" """
    words = filled(["sh", "-c", script], {"T": value})
    printed = subprocess.check_output(words, env={"T": value}).decode()
    assert printed == f"a{value}|b {value}|c {value}|it's {value}|\"{value}|{value}|{{U}}|"
    assert filled(["x", "--t={T}", "{U}"], {"T": value}) == ["x", f"--t={value}", "{U}"]


@QUICK
@given(st.lists(st.sampled_from(["a", " ", "'b c'", '"d\\"e"', "\\ ", "f#", "''", "=", "\t"])))
def test_words_are_split_as_the_shell_splits_them(pieces):
    script = "printf '%s|' start " + "".join(pieces)
    [command] = simple_commands(script)
    printed = subprocess.check_output(["sh", "-c", script]).decode()
    assert [word.plain for word in command[2:]] == printed.split("|")[:-1]


@pytest.mark.parametrize(
    ("typed", "left"),
    [("x {T} y", "x y"), ("x --t {T} -k {K}", "x -k {K}"), ("x --t={T}", "x"), ("x a{T}", "x a")],
)
def test_a_parameter_with_no_value_takes_its_option_with_it(typed, left):
    assert without(typed.split(), ["T"]) == left.split()


def test_the_parts_of_a_script():
    commands = simple_commands("A=1 cc a=b 2>log && cd 'x y' # no; more\nls &> all")
    words = [[word.plain for word in command] for command in commands]
    assert words == [["A=1", "cc", "a=b"], ["cd", "x y"], ["ls"]]
    assert plain_words(["bash", "-ec", "a 'b c'|d"]) == ["bash", "-ec", "a", "b c", "|", "d"]


def test_seed_marks():
    assert filled(["{SEED}", "in/{SEED04}.txt"], seed_marks(7)) == ["7", "in/0007.txt"]
