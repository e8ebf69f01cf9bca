"""The library, as a script or a notebook uses it."""

import json
import math
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from ahc022 import UserError, Workbench

MANUAL = Path(__file__).parents[2] / "docs" / "library.md"
EXAMPLES = re.findall(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL)
# A tour is shortest where T is 3.
SOLVER = (
    '{ t = ENVIRON["T"] == "" ? 9 : ENVIRON["T"]; print int((1000 + $1) * (1 + log(t / 3) ^ 2)) }'
)
SETTINGS = """command = "awk -f solver.awk"
time_limit = 100
[problem]
generator = "echo {SEED}"
scorer = "sed s/^/Score=/ {out}"
objective = "min"
features = ["N"]
"""


@pytest.fixture
def contest(tmp_path, monkeypatch):
    (tmp_path / "ahc022.toml").write_text(SETTINGS)
    (tmp_path / "solver.awk").write_text(SOLVER)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_the_manuals_example_is_right_and_prints_nothing(contest, capfd):
    code = f"{EXAMPLES[0]}\nimport json\njson.dump([rows, answer.decode(), verdict, race.verdict, "
    code += "sweep.best == sweep.rows()[0]['name'], sweep.rows()[0]['values'], study.best, "
    code += "study.improved], open('../found.json', 'w'))"
    subprocess.run([sys.executable, "-c", code], check=True)
    assert capfd.readouterr() == ("", "")
    rows, answer, *verdicts, swept, best, improved = json.loads(Path("../found.json").read_text())
    assert [row["score"] for row in rows] == [
        int((1000 + n) * (1 + math.log(1.5) ** 2)) for n in range(100)
    ]
    assert (int(answer), verdicts, swept) == (
        rows[7]["score"],
        ["better", "better", True],
        {"T": 2},
    )
    assert improved and best["T"] == pytest.approx(3, rel=0.1)


def test_the_manuals_optuna_study_stores_only_its_race(contest):
    Workbench().run(seeds="0-29", name="base")
    exec(EXAMPLES[1], names := {})
    assert names["study"].best_params["T"] == pytest.approx(3, rel=0.3)
    assert [run.name for run in Workbench()] == ["base", names["race"].name]
    assert names["race"].verdict == "better"


def test_a_run_has_what_show_prints_from_any_folder(contest, here, monkeypatch):
    monkeypatch.chdir("/")
    bench = Workbench(contest)
    run = bench.run(
        seeds=np.arange(3), only="N>0", params={"T": np.int64(3)}, command="awk -f solver.awk"
    )
    shown = json.loads(here("show", run.name, "--json", "--config", contest / "ahc022.toml")[1])
    assert (run.rows(), run.summary()) == (shown["cases"], shown["summary"])
    assert (run.input(seed=2), run.output(seed=2), run.stderr(seed=2)) == (b"2\n", b"1002\n", b"")


def test_ahc022_needs_no_settings(bench):
    options = {"seeds": "0-2", "warm": True, "time_limit": 100, "jobs": 1}
    for pattern in ("sample", "gradient"):
        run = bench.run(params={"pattern": pattern}, name=pattern, **options)
    scores = [[row["relative"] for row in each.rows()] for each in bench]
    assert bench.compare("sample", run).difference.mean == pytest.approx(
        np.diff(scores, axis=0).mean()
    )
    assert run.input(seed=0).startswith(b"50 95 36\n")


@pytest.mark.parametrize("measure", ["total", "relative", "rank", "log"])
def test_an_evaluator_orders_its_calls_and_puts_failures_last(contest, measure):
    Path("solver.awk").write_text(f'ENVIRON["T"] > 50 + $1 {{ exit 1 }}\n{SOLVER}')
    with Workbench().evaluator(seeds="0-3", measure=measure) as evaluate:
        values = {t: evaluate({"T": t}) for t in (99, 9, 52, 3, 4)}
        assert evaluate({"T": 9}) == values[9]
    assert sorted(values, key=values.get) == [99, 52, 9, 4, 3]
    assert not list(Workbench())


def test_tune_gives_the_solver_the_parameters_that_run_does(contest, monkeypatch):
    monkeypatch.setenv("B", "from the shell")
    Path("ahc022.toml").write_text(f'{SETTINGS}[params]\nA = "1:5"\nB = "1:5"')
    command = ["sh", "-c", 'echo "[$*] [$B]" >> .seen; echo 5', "sh", "--b", "{B}"]
    Workbench().tune({"A": (1, 5)}, command=command, trials=2, cases=2)
    Workbench().run(command=command, seeds=0)
    assert set(Path(".seen").read_text().splitlines()) == {"[] []"}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda bench: bench.run(seed=3), "no option 'seed'"),
        (lambda bench: bench.run(params={"T": [1]}), "a number or text"),
        (lambda bench: bench.run(measure="mean"), "measure must be"),
        (lambda bench: bench.run(command="echo 'a"), "quot"),
        (lambda bench: bench.sweep({"T": "1,2"}), "a list of values"),
        (lambda bench: bench.tune({"T": "1:9"}, game=5), "no option 'game'"),
        (lambda bench: bench["v9"], "there is no run"),
        (lambda bench: Workbench("no/such/folder"), "there is no"),
    ],
)
def test_bad_input_raises_one_kind_of_error(contest, call, message):
    with pytest.raises(UserError, match=message):
        call(Workbench())


def test_a_failed_build_prints_nothing_and_its_error_has_the_output(contest):
    Path("ahc022.toml").write_text(f'build = "echo main.cpp:1: oops; false"\n{SETTINGS}')
    code = (
        "from ahc022 import *\ntry: Workbench().run()\nexcept UserError as e: print(*e.__notes__)"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.stdout.strip(), done.stderr) == ("main.cpp:1: oops", "")


def test_a_progress_bar_is_there_for_the_asking(contest, capfd):
    bench = Workbench(progress=True)
    bench.run(seeds="0-4", name="a")
    assert "5/5" in capfd.readouterr().err
    bench.tune({"T": "1:9"}, trials=2, cases=2, replay=2, name="s")
    assert "s: 100%" in capfd.readouterr().err


def test_importing_the_package_loads_nothing():
    code = "import sys, ahc022; print([name for name in sys.modules if name.startswith('ahc022')])"
    assert subprocess.check_output([sys.executable, "-P", "-c", code], text=True) == "['ahc022']\n"


def test_no_type_name_has_two_meanings():
    root, names = Path(__file__).parents[2], Counter()
    for path in [*root.glob("tester/**/*.py"), *root.glob("tools/**/*.py")]:
        names.update(re.findall(r"(?m)^(?:class )?([A-Z][a-z]\w*)(?:[(:]| = )", path.read_text()))
    assert len(names) > 100 and [name for name, count in names.items() if count > 1] == []
