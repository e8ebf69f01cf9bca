import numpy as np
import pytest

from ahc022.tester.core.case import Case
from ahc022.tester.core.game import Outcome
from ahc022.tester.core.problem import Problem
from ahc022.tester.problems.ahc022.problem import AHC022
from ahc022.tester.views.progress import RowFormat

MANY = Problem("wide", tuple(f"feature{k}" for k in range(12)), maximize=False)


@pytest.mark.parametrize("problem", [AHC022(), MANY], ids=["ahc022", "wide"])
def test_columns_stay_aligned_within_100_at_any_size(problem):
    plan = [Case(seed, dict.fromkeys(problem.features, 50)) for seed in (0, 2**64 - 1)]
    table = RowFormat(problem, plan, {0: 7.0})
    rows = [table.row(1, plan[0], Outcome("TLE", seconds=1234.5))]
    for size in (0.001, 1, 12345.678, 10**9, 10**18, 1e300):
        outcome = Outcome("AC", size, size, metrics=dict.fromkeys(problem.metrics, size))
        rows.append(table.row(2, plan[1], outcome))
    assert {len(row) for row in rows} == {len(table.header())}
    assert {len(row.split()) for row in rows} == {len(table.widths)}
    assert len(table.header()) <= 100


@pytest.mark.parametrize("count", [30, 3000])
def test_usual_runs_keep_every_figure_under_the_summary_s_names(count):
    plan = [Case(20_000 + k, {"L": 50, "N": 100, "S": 900}) for k in range(count)]
    metrics = {"wrong": 100, "placement": 24_958_000, "measurement": 11_000_000, "count": 10_000}
    table = RowFormat(AHC022(), plan, {})
    row = table.row(1, plan[0], Outcome("AC", 123_456_789, 3.456, metrics=metrics))
    cells = dict(zip(table.header().split(), row.split(), strict=True))
    shown = [cells[name] for name in ("score", "placement", "readings", "best", "time")]
    assert shown == ["123,456,789", "24.96M", "10,000", "1.000", "3.46"]


def test_rows_use_the_summarys_reference_which_includes_the_game_itself():
    case = Case(0, {})
    table = RowFormat(Problem("tours", maximize=False), [case], {1: 347.0, 2: 100.0})
    table.count_earlier(np.array([0.5]))
    outcomes = [Outcome("AC", 100, key=1), Outcome("AC", 200, key=2), Outcome("RE", key=3)]
    assert list(map(table.beats_best, outcomes)) == [True, False, False]
    rows = [table.row(1, case, outcome).split()[-4:-2] for outcome in outcomes]
    assert rows == [["1.000", "0.750"], ["0.500", "0.667"], ["0.000", "0.500"]]
