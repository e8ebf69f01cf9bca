import pytest

from ahc022.solver.errors import UserError
from ahc022.tester.problems.ahc022.generator import generate
from ahc022.tester.problems.ahc022.inputs import format_input, parse_input

CASE = generate(1, 10, 60, 4)
LINES = format_input(CASE).splitlines()


def edited(line, text):
    return "\n".join([*LINES[: line - 1], text, *LINES[line:]])


@pytest.mark.parametrize("separator", ["\n", " \r\n\r\n", "\t"])
def test_any_spacing_gives_the_same_case(separator):
    assert parse_input(separator.join(LINES), "x") == CASE


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "line 1: the file ends before L"),
        (edited(1, "9 60 4"), "line 1: L must be from 10 to 50, got 9"),
        (edited(5, "3 10"), "line 5: an exit's coordinate must be from 0 to 9"),
        (edited(5, LINES[3]), "line 5: two exits"),
        (edited(70, LINES[61]), "line 70: two wormholes"),
        (edited(500, "1.5"), "line 500: expected an integer, got '1.5'"),
        ("\n".join(LINES[:30]) + "\n\n", "line 30: the file ends before an exit's"),
        ("\n".join(LINES[:-1]), "line 10120: expected 10000 noises, got 9999"),
        ("\n".join([*LINES, "0"]), "line 10122: expected 10000 noises, got 10001"),
    ],
    ids=range(9),
)
def test_a_bad_file_is_named_with_its_line(text, message):
    with pytest.raises(UserError, match=f"^a.txt, {message}"):
        parse_input(text, "a.txt")
