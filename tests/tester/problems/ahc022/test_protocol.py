import itertools
import math
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ahc022.tester.problems.ahc022.generator import generate
from ahc022.tester.problems.ahc022.protocol import LineJudge, replay, transcript

CASE = generate(3, 10, 60, 400)
FIELD = np.random.default_rng(0).integers(0, 1001, (10, 10))
ROWS = [" ".join(map(str, row)) for row in FIELD]
END = ["-1 -1 -1", *map(str, CASE.truth)]


def played(*lines):
    return replay(CASE, "".join(f"{line}\n" for line in lines).encode(errors="surrogateescape"))


def test_readings_and_score_against_the_statement():
    rng = random.Random(1)
    moves = [(rng.randrange(60), rng.randint(-9, 9), rng.randint(-9, 9)) for _ in range(10_000)]
    answers = [CASE.truth[1]] * 2 + CASE.truth[2:]
    game = played(*ROWS, *(f"{i} {y} {x}" for i, y, x in moves), END[0], *map(str, answers))
    cells = np.array([np.add(CASE.layout.exits[CASE.truth[i]], step) for i, *step in moves]) % 10
    values = np.clip(FIELD[cells[:, 0], cells[:, 1]] + CASE.noise, 0, 1000)
    placement = sum(((FIELD - np.roll(FIELD, 1, axis)) ** 2).sum() for axis in (0, 1))
    measurement = sum(100 * (10 + abs(y) + abs(x)) for _, y, x in moves)
    score = math.ceil(1e14 * 0.8 / (placement + measurement + 1e5))
    assert [reading.value for reading in game.referee.readings] == values.tolist()
    assert game.referee.result() == (score, 1, placement, measurement, 10_000)
    assert replay(CASE, transcript(game.referee)).referee.result() == game.referee.result()


def test_comments_blank_lines_crlf_and_extra_words_are_legal():
    lines = [
        "# first",
        *ROWS,
        " ",
        "0 +1 -1 why_not",
        "#é",
        "\u3000",
        "-0\u30001\xa0-1",
        *END,
        "\udcff",
    ]
    game = played(*(line + "\r" for line in lines))
    assert (game.fault, game.referee.count, game.referee.result().wrong) == ("", 2, 0)
    assert [(count, text[:2]) for count, text in game.comments] == [(0, "# "), (1, "#é")]


MOVES = st.tuples(st.integers(0, 59), st.integers(-9, 9), st.integers(-9, 9))
LINES = MOVES.map(lambda move: b"%d %d %d" % move) | st.sampled_from(
    ["", " \r", "# あ", "\u3000", "1\u30002\u30003"]
).map(str.encode)


@st.composite
def outputs(draw):
    """A legal game, perhaps with bytes put into it, and perhaps cut off."""
    middle = draw(st.lists(LINES, max_size=12))
    output = b"\n".join([*map(str.encode, ROWS), *middle, *map(str.encode, END), b""])
    place = draw(st.integers(0, len(output)))
    output = output[:place] + draw(st.just(b"") | st.binary(max_size=3)) + output[place:]
    return output[: draw(st.none() | st.integers(0, len(output)))]


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(outputs(), st.lists(st.integers(1, 40), min_size=1, max_size=5))
def test_the_game_does_not_depend_on_how_the_output_is_cut(output, sizes):
    whole, game = replay(CASE, output), LineJudge(CASE, keep_comments=True)
    replies, done, sizes = b"", 0, itertools.cycle(sizes)
    while done < len(output):
        replies += game.feed(output[done : (done := done + next(sizes))])
    refused = b"" if game.fault or not whole.fault else b"-1\n"  # found only once it has ended
    game.close()
    assert game.opening + replies + refused == whole.solver_input()
    assert (game.fault, game.lines, game.comments) == (whole.fault, whole.lines, whole.comments)
    assert transcript(game.referee) == transcript(whole.referee)


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(outputs())
def test_the_echo_is_the_same_game_with_the_same_line_numbers(output):
    copy = []
    game = LineJudge(CASE, echo=copy.append)
    game.feed(output)
    game.close()
    again = replay(CASE, b"".join(copy))
    assert (again.fault, transcript(again.referee)) == (game.fault, transcript(game.referee))


def test_half_a_measurement_is_no_reading_but_the_last_answer_needs_no_newline():
    cut = replay(CASE, "\n".join([*ROWS, "0 0 0", "1 2 3"]).encode())
    assert cut.fault == "line 12: the output ends in the middle of this line: '1 2 3'"
    assert cut.referee.count == 1
    assert replay(CASE, "\n".join([*ROWS, *END]).encode()).referee.result().wrong == 0


@pytest.mark.parametrize(
    ("lines", "fault"),
    [
        ([], "the output ends before row 1"),
        (["", "1 2 3"], "line 2: a row must have 10 temperatures, got 3"),
        ([ROWS[0] + " 0"], "line 1: a row must have 10 temperatures, got 11"),
        (["0 " * 9 + "1001"], "line 1: a temperature must be from 0 to 1000, got 1001"),
        (["0 " * 9 + "-1"], "line 1: a temperature must be from 0 to 1000, got -1"),
        (["0 " * 9 + "1.0"], "line 1: expected a row of temperatures"),
        (["0 " * 9 + "1_0"], "line 1: expected a row of temperatures"),
        (["0 " * 9 + "-0"], "line 1: expected a row of temperatures, and `-0` is not allowed"),
        ([*ROWS, END[0], "-00"], "line 12: expected an answer, and `-0` is not allowed"),
        (["0 " * 9 + "０"], "line 1: expected a row of temperatures"),
        (["0 " * 8 + "0\x1c0"], "line 1: expected a row of temperatures"),
        (["\ufeff" + ROWS[0]], "line 1: expected a row of temperatures"),
        (["\udcff\x00"], "line 1: the line is not UTF-8"),
        (["# \udc82\udca0"], "line 1: the line is not UTF-8"),
        ([*ROWS, "0 0 0 \udcff"], "line 11: the line is not UTF-8"),
        ([*ROWS, "\u3000# indented"], "line 11: expected a measurement"),
        (["9" * 5000], "line 1: expected a row of temperatures"),
        (["1" * 2**21], "line 1: the line does not end"),
        (ROWS, "the output ends before measurement 1"),
        ([*ROWS, " # indented"], "line 11: expected a measurement"),
        ([*ROWS, "0 0"], "line 11: expected a measurement"),
        ([*ROWS, "0 0 1_0"], "line 11: expected a measurement"),
        ([*ROWS, "60 0 0"], "line 11: the wormhole must be from 0 to 59, got 60"),
        ([*ROWS, "-1 0 0"], "line 11: the wormhole must be from 0 to 59, got -1"),
        ([*ROWS, "0 10 0"], "line 11: the offset y must be from -9 to 9, got 10"),
        ([*ROWS, "0 0 -10"], "line 11: the offset x must be from -9 to 9, got -10"),
        ([*ROWS, *["0 0 0"] * 10_001], "line 10011: more than 10000 measurements"),
        ([*ROWS, END[0], "60"], "line 12: an answer must be from 0 to 59, got 60"),
        ([*ROWS, END[0], "1 2"], "line 12: expected one answer on each line"),
        ([*ROWS, *END[:-1]], "the output ends before answer 60 of 60"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_illegal_output_is_named_with_its_line(lines, fault):
    game = played(*lines)
    assert game.fault.startswith(fault)
    assert len(game.fault) < 200
    assert game.solver_input().endswith(b"\n-1\n")
