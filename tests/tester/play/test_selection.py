from itertools import islice

import pytest

from ahc022.solver.errors import UserError
from ahc022.tester.core.case import content_key
from ahc022.tester.core.problem import Problem
from ahc022.tester.play.selection import select
from ahc022.tester.problems.ahc022.generator import generate, input_of
from ahc022.tester.problems.ahc022.inputs import format_input
from ahc022.tester.problems.ahc022.problem import AHC022

PROBLEM = AHC022()


def test_filtering_and_fixing():
    assert [i.features["S"] for i in select(PROBLEM, "quick", None, ["s=1-9"])] == [1, 4, 9]
    fixed = select(PROBLEM, "0-2,1", None, fix=["L=10,S=7"])
    assert [input_of(i) for i in fixed] == [generate(seed, 10, 0, 7) for seed in range(3)]


@pytest.mark.parametrize(
    ("only", "fix", "message"),
    [
        (["S=2"], [], "none of the 30 cases"),
        (["M=2"], [], "cases have no M"),
        (["S"], [], "expected a condition"),
        ([], ["S=1-9"], "one number"),
        ([], ["L=51"], "L must be from 10 to 50"),
    ],
)
def test_bad_conditions(only, fix, message):
    with pytest.raises(UserError, match=message):
        select(PROBLEM, "quick", None, only, fix)


def test_files_are_cases_by_content_however_they_were_saved(tmp_path):
    text = format_input(generate(5))
    (tmp_path / "0003.txt").write_text(text)
    (tmp_path / "0012.txt").write_bytes(("\ufeff\n" + text).replace("\n", " \r\n").encode())
    (tmp_path / ".DS_Store").write_bytes(b"\xff")
    clean, untidy = select(PROBLEM, None, tmp_path)
    assert (clean.seed, untidy.seed) == (3, 12)
    assert clean.key == untidy.key == content_key(text.encode())
    assert PROBLEM.input_of(clean) == PROBLEM.input_of(untidy) == text.encode()
    assert select(PROBLEM, "12", tmp_path) == [untidy]


def test_another_contests_input_needs_its_top_numbers(tmp_path):
    problem = Problem("other", ("N", "eps"))
    (tmp_path / "a.txt").write_text("5\n0.25 rest\n")
    assert select(problem, None, tmp_path)[0].features == {"N": 5, "eps": 0.25}
    (tmp_path / "b.txt").write_text("5\nword\n")
    with pytest.raises(UserError, match=r"b\.txt, line 2: expected a number for eps"):
        select(problem, None, tmp_path)


def test_spread_is_even_over_S_inside_the_ranges():
    layouts = [
        input_of(i).layout
        for i in islice(PROBLEM.generator.spread({"S": (4, 20), "L": (10, 11)}, 50), 12)
    ]
    assert [layout.S for layout in layouts] == [4, 9, 16] * 4
    assert {layout.L for layout in layouts} == {10, 11}
