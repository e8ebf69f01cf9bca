import math
from random import Random

import pytest
from rich.cells import cell_len

from ahc022.tester.views.table import Row, table
from ahc022.tester.views.text import amount


@pytest.mark.parametrize(
    ("value", "full", "short"),
    [
        (0, "0", "0"),
        (12.345, "12.35", "12.35"),
        (-1234567.8, "-1,234,568", "-1.235M"),
        (999_999, "999,999", "1.000M"),
        (1e300, "1.000000e+300", "1.00e+300"),
        (math.nan, "-", "-"),
    ],
)
def test_amounts(value, full, short):
    assert amount(value) == (full, short)


def test_columns_line_up_under_wide_characters():
    rows = [Row(["焼きなまし", amount(5)]), Row(["a\x1b", amount(10**12)], "note")]
    assert [line.text for line in table(["run", "score"], rows)] == [
        "run                     score",
        "焼きなまし                  5",
        "a\\x1b       1,000,000,000,000  note",
    ]


@pytest.mark.parametrize("seed", range(30))
def test_any_table_fits_and_loses_no_number(seed):
    rng = Random(seed)
    columns = rng.randint(1, 25)

    def text():
        return "".join(rng.choices("ab 漢\n", k=rng.choice([1, 10, 60, 200])))

    figures = [
        [amount(rng.uniform(-1, 1) * 10 ** rng.randint(-6, 20)) for _ in range(columns)]
        for _ in range(5)
    ]
    lines = table(["name", *["x"] * columns], [Row([text(), *row], text()) for row in figures])
    assert max(cell_len(line.text) for line in lines) <= 100
    words = {word for line in lines for word in line.text.split()}
    assert all(words & set(figure) for row in figures for figure in row)
