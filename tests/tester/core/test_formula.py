import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ahc022.solver.errors import UserError
from ahc022.tester.core.conditions import evaluate

QUICK = settings(derandomize=True, max_examples=150, deadline=None, database=None)
VALUES = {"N": 7.0, "eps": 0.25}
FORMULAS = st.recursive(
    st.sampled_from(["N", "eps", "2.0", "0.0", "1e3"]),
    lambda inner: st.one_of(
        st.builds("{} {} {}".format, inner, st.sampled_from("+-*"), inner),
        st.builds("{}({})".format, st.sampled_from(["", "-", "abs"]), inner),
        st.builds("{}({}, {})".format, st.sampled_from(["min", "max"]), inner, inner),
        st.builds("({}) {} eps".format, inner, st.sampled_from(["/", "//", "%"])),
    ),
    max_leaves=8,
)


def value_of(name):
    if name not in VALUES:
        raise UserError(f"no {name}")
    return VALUES[name]


@QUICK
@given(FORMULAS)
def test_it_agrees_with_python(formula):
    assert evaluate(formula, value_of) == pytest.approx(eval(formula, dict(VALUES)))


@QUICK
@given(st.text("N1e0.()+-*/^,_ []'\0\nlogmax", max_size=20))
def test_any_text_is_a_number_or_is_refused(text):
    try:
        value = evaluate(text, value_of)
    except UserError:
        return
    assert value.shape == () and not np.isinf(value)


@pytest.mark.parametrize(
    ("formula", "value"),
    [("2 * N ^ 2", 98), (" log10(1000) ", 3), ("N / 0", math.nan), ("9 ** 9 ** 9", math.nan)],
)
def test_values(formula, value):
    assert evaluate(formula, value_of) == pytest.approx(value, nan_ok=True)


@pytest.mark.parametrize(
    "formula",
    ["open('x')", "N.real", "[N]", "N if N else 1", "'a'", "max(N)", "", "N+" * 200 + "1"],
)
def test_code_is_refused(formula):
    with pytest.raises(UserError, match="formula"):
        evaluate(formula, value_of)
