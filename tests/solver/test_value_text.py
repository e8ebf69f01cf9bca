import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ahc022.solver.errors import UserError
from ahc022.solver.table import Rule, values_for
from ahc022.solver.value_text import marked_plain

CASE = {"N": 50, "K": 4, "A": 0, "E": 0.02, "size": 9}
QUICK = settings(derandomize=True, max_examples=300, deadline=None, database=None)


def given_to_solver(value):
    return str(values_for([Rule({"X": value})], CASE)["X"])


@pytest.mark.parametrize(
    ("formula", "text"),
    [
        ("3000/N", "60"),
        ("30 * (N/25)**-2.5 * (E/0.02)**0.4", "5.3033"),
        ("0.1 + 0.05 * round(K)", "0.3"),
        ("N * 1.1", "55"),
        ("round(N/20)", "2"),
        ("round(N/20 + 1)", "4"),
        ("N * 123456789", "6172839450"),
        ("1234567.8 + A", "1234568"),
        ("E / 3000", "6.66667e-06"),
        ("-A", "0"),
        ("(N)", "50"),
        (" N^2 ", "2500"),
        ("-N // 7 + -N % 7", "-2"),
        (" + ".join(["1.000000000000000 * N"] * 80), "4000"),
    ],
)
def test_a_formula_gives_its_result(formula, text):
    assert given_to_solver(formula) == text


PLAIN = """fast hot-cell 2-opt 3-opt+swap or-opt k-means top-k a* A* a*+beam 1e-3 -5 1/3 a/b N N,K
runs/2 data/N/a.txt ./N /tmp/N-1 out(N).txt *.txt -n -O2 v1.2 beam-2 2024-01-05 A1+B2 N=3,K=4 50%
{"N":3} beam(wide) 1,2,3 3x3 http://a/N"""


@pytest.mark.parametrize("text", [*PLAIN.split(), "", "-O2 -g", "the best N"])
def test_plain_text_stays_as_it_is(text):
    assert given_to_solver(text) == text


MISTAKES = """3000/N*typo 3000/n 30*(M/25)**2 3000/M 3000/width M/2 n-1 n*k H*W 100+sise sqrt(M)
0.5*width width/2.5 30*ln(N) pow(N,2) 3000/N* (N/2 2N+1 3000÷N 3000/n) K-means 1e999*N"""


@pytest.mark.parametrize(
    "text", [*MISTAKES.split(), "100 + width", "N+" * 999 + "N", "N+" * 1000 + "N"]
)
def test_a_mistake_is_refused_and_can_be_marked_as_text(text):
    with pytest.raises(UserError, match=r"formula.*write text\("):
        given_to_solver(text)
    assert given_to_solver(f"text({text})") == text


@pytest.mark.parametrize("text", ["N/A", "log(A)", "(-N)**0.5", "min(1/A, 5)", "1e308*N", "N**999"])
def test_a_formula_without_a_value_is_refused_unless_a_rule_replaces_it(text):
    with pytest.raises(UserError, match=r"X = .* has no value on a case with [AN]="):
        given_to_solver(text)
    assert values_for([Rule({"X": text}), Rule({"X": 1}, {"A": (0, 0)})], CASE) == {"X": 1}


@QUICK
@given(st.lists(st.sampled_from([*"Nn1e0.()+-*/^,_ '#\0\n", "log(", "text("])).map("".join))
def test_any_text_can_be_kept_and_none_gives_a_traceback(text):
    assert given_to_solver(marked_plain(text, CASE)) == text


def test_tables_do_not_load_numpy():
    code = "import sys, ahc022.solver.table as t; t.values_for([t.Rule({'X': '1/N'})], {'N': 2})"
    subprocess.run([sys.executable, "-c", code + "; assert 'numpy' not in sys.modules"], check=True)
