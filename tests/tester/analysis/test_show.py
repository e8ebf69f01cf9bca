import csv
from pathlib import Path

import numpy as np
import pytest

from ahc022 import Workbench
from ahc022.tester.core.generator import parse_spec
from ahc022.tester.problems.ahc022.generator import generate
from ahc022.tester.problems.ahc022.inputs import format_input
from ahc022.tester.problems.ahc022.problem import AHC022
from ahc022.tester.views.summary import run_summary
from ahc022.tester.views.text import show


@pytest.fixture
def run(results):
    def notes(k):
        data = {"mode": ["Fast", "slow"][k % 2], "score": k} | ({"loops": 99 - k} if k else {})
        return {"data": data, "output": b"out %d\n" % k, "stderr": b"\xff\x1b[2Jerr %d\n" % k}

    results.add("a", [None if k == 7 else 1 - k / 100 for k in range(60)], notes=notes)
    return results


def seeds(results, *words):
    return [case["seed"] for case in results.json("show", *words)["cases"]]


def test_groups_have_raw_means_and_shrunk_ones_nearer_the_truth(results):
    scores = np.random.default_rng(0).normal(1, 0.1, 90)
    results.add("a", scores)
    groups = results.json("show", "--by", "s")["groups"]
    raw, shrunk = (np.array([group[key] for group in groups]) for key in ("relative", "shrunk"))
    assert raw == pytest.approx(scores.reshape(3, 30).mean(axis=0), abs=1e-6)
    assert np.sum((shrunk - 1) ** 2) < np.sum((raw - 1) ** 2) / 2
    row = next(line for line in results.text("show").splitlines() if line.startswith("900"))
    assert row.split()[4:7:2] == [f"{raw[-1]:.3f}", f"{shrunk[-1]:.3f}"]


def test_the_cost_table_leaves_failed_games_out(run):
    row = run.text("show", "--costs").splitlines()[8].split()
    assert row[:6] == ["64", "300,000", "600,000", "30%", "200,000", "400"]


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("S=1-4", [0, 1, 30, 31]),
        (" s = 1 .. 4 , seed<30", [0, 1]),
        ("S=1,900", [0, 29, 30, 59]),
        ("status!=ac", [7]),
        ("mode=fast,relative>0.95", [0, 2, 4]),
        ("loops>=98", [1]),
        ("data.score==3", [3]),
    ],
)
def test_filters(run, condition, expected):
    assert seeds(run, "--where", condition) == expected


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["b"], "no run 'b'"),
        (["--by", "Z"], "only seed, L, N, S"),
        (["--where", "S"], "such as NAME=1-9"),
        (["--where", "S=big"], "expected a number"),
        (["--where", "mode>3"], "numbers"),
        (["--where", "S=2"], "no case"),
        (["--seed", "-1"], "no finished case"),
        (["--output"], "--seed"),
    ],
)
def test_bad_requests_are_explained(run, words, message):
    assert message in run.error("show", *words)


def test_data_columns_sort_and_group(run):
    assert seeds(run, "--sort", "loops")[::59] == [59, 0]
    assert seeds(run, "--sort", "loops", "--reverse")[::59] == [1, 0]
    by_mode, by_loops = (run.json("show", "--by", name)["groups"] for name in ("mode", "loops"))
    assert [(g["label"], g["count"], g["failed"]) for g in by_mode] == [
        ("Fast", 30, 0),
        ("slow", 30, 1),
    ]
    assert (len(by_loops), by_loops[0]["label"], by_loops[-1]["label"]) == (11, "40-45", "none")
    assert "loops" in run.text("show", "--cases")


def test_the_worst_seeds_can_be_run_again(run):
    Path("worst.txt").write_text(run.text("show", "--worst", 3))
    assert [seed.seed for seed in parse_spec("worst.txt", AHC022().generator)] == [7, 59, 58]


def test_one_case_shows_its_logs_as_text(run):
    text = run.text("show", "--seed", 7)
    assert all(part in text for part in ("it crashed", "out 7", "\\x1b[2Jerr 7"))
    assert run.text("show", "--seed", 7, "--output") == "out 7\n"


def test_files_for_the_official_visualizer_overwrite_nothing(run):
    run.text("show", "--worst", 1, "--export", "kit")
    assert Path("kit/in/0007.txt").read_text() == format_input(generate(7))
    assert Path("kit/err/0007.txt").read_bytes() == b"\xff\x1b[2Jerr 7\n"
    assert "already has files" in run.error("show", "--export", "kit")
    assert [path.name for path in Path("kit/out").iterdir()] == ["0007.txt"]


def test_csv_is_exact_and_holds_no_formula(results):
    data = {"=name": '=HYPERLINK("x"), 1', "gain": -1.5}
    results.add("a", [1, None], seeds=[2**64 - 1, 0], notes=lambda k: {"data": data})
    first, second = csv.DictReader(results.text("show", "--csv").splitlines())
    assert (first["seed"], first["placement"]) == (str(2**64 - 1), "300000")
    assert (first["'=name"], first["gain"]) == ("'" + data["=name"], "-1.5")
    assert (second["status"], second["score"], second["placement"]) == ("RE", "0", "")


def test_the_summary_of_a_run(run, capsys):
    run.add("[bold]b", [1.0] * 59 + [None], planned=90)
    show(*run_summary(Workbench(results=run.root).index().table("[bold]b")))
    text = capsys.readouterr().out
    total = next(line for line in text.splitlines() if line.startswith("all")).split()
    assert total[1:3] + total[4:] == [
        *("60", "1", "0.983", "0.983"),
        *("300,000", "600,000", "400", "0.00", "1.06", "s"),
    ]
    assert all(part in text for part in ("[bold]b", "60 of 90", "it crashed", "run): better"))
    assert max(map(len, text.splitlines())) <= 100
