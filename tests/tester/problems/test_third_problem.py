"""A problem that the product has never heard of works with every command."""

import json
import shutil
from pathlib import Path

import pytest

KNAPSACK = Path(__file__).parents[1] / "fixtures" / "knapsack.py"
SETTINGS = """command = "awk -f solver.awk"
[features]
each = "room / items"
[problem]
python = "knapsack.py"
"""
# Fills FILL percent of the bag.
SOLVER = """NR == 1 { left = $2 * ENVIRON["FILL"] / 100 }
NR == 2 { for (k = 1; k <= NF; k++) if ($k <= left) { left -= $k; print k - 1 } }"""


@pytest.fixture(autouse=True)
def knapsack(desk):
    shutil.copy(KNAPSACK, desk.folder)
    (desk.folder / "ahc022.toml").write_text(SETTINGS)
    (desk.folder / "solver.awk").write_text(SOLVER)


def test_run_compare_and_report(desk, here):
    half = json.loads(here("run", "--json", "--name", "half", "--set", "FILL=50")[1])
    assert [case["relative"] for case in half["cases"]] == [
        case["score"] / case["room"] for case in half["cases"]
    ]
    assert [group["label"] for group in half["groups"]] == ["20-29", "30-39"]
    assert all(case["each"] == case["room"] / case["items"] for case in half["cases"])
    assert "spare room" in here("run", "--name", "full", "--set", "FILL=100")[1]
    assert "full is better than half" in here("compare")[1]
    code, out, _ = here("run", "--seeds", 3, "--set", "FILL=150")
    assert (code, "the bag bursts" in out) == (1, True)
    assert here("report", "half", "full")[0] == 0
    assert "a full bag" in Path("report.html").read_text()


def test_tune(here):
    words = ["--param", "FILL=50,100,150", "--set", "FILL=50", "--cases", 8, "--json"]
    assert json.loads(here("tune", *words)[1])["best"] == {"FILL": 100}


def test_its_runs_open_without_its_code(desk, here):
    here("run", "--name", "a", "--set", "FILL=50")
    (desk.folder / "ahc022.toml").unlink()
    (desk.folder / "knapsack.py").write_text("raise SystemExit('a stored run ran code')")
    assert len(json.loads(here("show", "a", "--json")[1])["cases"]) == 12


def test_the_manuals_problem_plays(desk):
    manual = (Path(__file__).parents[3] / "docs/other-contests.md").read_text("utf-8")
    (desk.folder / "bags.py").write_text(manual.split("```python\n")[1].split("```")[0])
    (desk.folder / "ahc022.toml").write_text('[problem]\npython = "bags.py"')
    first_weight = "read items room; read weight rest; echo 0; echo [DATA] weight = $weight >&2"
    for case in desk.run("--seeds", "0-1", "--", "sh", "-c", first_weight)["cases"]:
        assert (case["status"], case["score"]) == ("AC", case["data"]["weight"])
