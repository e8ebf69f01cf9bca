import itertools
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ahc022.solver.errors import UserError
from ahc022.tester.problems.ahc022.generator import generate
from ahc022.tester.problems.ahc022.inputs import format_input, parse_input

CASE = generate(1, 10, 60, 4)
LINES = format_input(CASE).splitlines()


def edited(line, text):
    return "\n".join([*LINES[: line - 1], text, *LINES[line:]])


@settings(max_examples=30, derandomize=True, deadline=None, database=None)
@given(st.lists(st.text(" \t\r\n\u3000", min_size=1, max_size=3), min_size=1, max_size=5))
def test_any_spacing_gives_the_same_case(spaces):
    words = zip(itertools.cycle(spaces), " ".join(LINES).split(), strict=False)
    assert parse_input("".join(map("".join, words)), "x") == CASE


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.integers(1, 130), st.text("019-+_. \n５x", max_size=6) | st.text(max_size=3))
def test_an_edited_file_is_read_as_it_stands_or_refused_with_a_line(line, text):
    text = edited(line, text)
    try:
        case = parse_input(text, "a.txt")
    except UserError as error:
        assert line <= int(re.match(r"a\.txt, line (\d+): ", str(error))[1]) <= len(LINES) + 6
    else:
        assert all(re.fullmatch(r"[+-]?[0-9]+", word) for word in text.split())
        assert list(map(int, format_input(case).split())) == list(map(int, text.split()))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "line 1: the file ends before L"),
        (edited(1, "9 60 4"), "line 1: L must be from 10 to 50, got 9"),
        (edited(5, "3 10"), "line 5: an exit's coordinate must be from 0 to 9"),
        (edited(5, LINES[3]), "line 5: two exits"),
        (edited(70, LINES[61]), "line 70: two wormholes"),
        (edited(500, "1.5"), "line 500: expected an integer, got '1.5'"),
        (edited(500, "1_5"), "line 500: expected an integer, got '1_5'"),
        ("\n".join(LINES[:30]) + "\n\n", "line 30: the file ends before an exit's"),
        ("\n".join(LINES[:-1]), "line 10120: expected 10000 noises, got 9999"),
        ("\n".join([*LINES, "0"]), "line 10122: expected 10000 noises, got 10001"),
    ],
    ids=range(10),
)
def test_a_bad_file_is_named_with_its_line(text, message):
    with pytest.raises(UserError, match=f"^a.txt, {message}"):
        parse_input(text, "a.txt")
