import operator

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ahc022.solver.errors import UserError
from ahc022.tester.core.conditions import inside, parse_conditions, parse_ranges

QUICK = settings(derandomize=True, max_examples=150, deadline=None, database=None)
N = np.arange(-6, 7)
COLUMNS = {"N": N, "Q": N * N, "status": np.where(N > 0, "AC", "WA")}
SIGNS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq}
NUMBERS = st.integers(-14, 14).map(lambda k: k / 2)


def column_of(name):
    if name not in COLUMNS:
        raise UserError(f"no {name}")
    return COLUMNS[name]


def kept(*words):
    return N[np.all([each.holds(column_of) for each in parse_conditions(words)], 0)].tolist()


@QUICK
@given(
    st.lists(st.tuples(st.sampled_from([*SIGNS]), NUMBERS), min_size=1, max_size=3), st.booleans()
)
def test_conditions_and_ranges_keep_what_python_would(parts, spaced):
    gap = " " if spaced else ""
    text = f",{gap}".join(f"N{gap}{sign}{gap}{number:g}" for sign, number in parts)
    wanted = [n for n in N if all(SIGNS[sign](n, number) for sign, number in parts)]
    ranges = parse_ranges([text.lower()], ["N"])
    assert kept(text) == wanted == [n for n in N if inside({"N": n}, ranges)]


@QUICK
@given(NUMBERS, NUMBERS, st.sampled_from(["-", " - ", "..", ":", "–"]))
def test_a_range_has_both_its_ends(one, other, dash):
    low, high = sorted([one, other])
    assert kept(f"N={low:g}{dash}{high:g}") == [n for n in N if low <= n <= high]


@QUICK
@given(st.text("NQ status=<>!,-.19e()/", max_size=14))
def test_any_text_chooses_cases_or_is_refused(text):
    try:
        chosen = kept(text)
    except UserError:
        return
    assert set(chosen) <= set(N)


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("N=1,3-4,Q>1", [3, 4]),
        ("status!=wa,N!=2-6", [1]),
        ("Q/N>=5", [5, 6]),
        ("N>3,max(N,Q)<26", [4, 5]),
        ("Ｎ＝１－２", [1, 2]),
    ],
)
def test_examples(text, wanted):
    assert kept(text) == wanted


@pytest.mark.parametrize("text", ["N", "N=", "N=5-1", "status>1", "status+1=2", "1=1", "M=1"])
def test_a_mistake_is_refused(text):
    with pytest.raises(UserError):
        kept(text)
