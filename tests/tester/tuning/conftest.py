import json
import sys
from functools import partial
from pathlib import Path

import numpy as np
import optuna
import pytest
from threadpoolctl import threadpool_limits

from ahc022.cli import main
from ahc022.solver.table import Rule, values_for
from ahc022.tester.stats.measures import Scale
from ahc022.tester.tuning.budget import Budget, Spender
from ahc022.tester.tuning.search import Search
from ahc022.tester.tuning.slopes import Depends
from ahc022.tester.tuning.watcher import Watcher

# The score peaks where X is 2 on cases below 30, and where it is 8 on the others.
SOLVER = """{
    x = ENVIRON["X"] == "" ? 5 : ENVIRON["X"]
    if (ENVIRON["MODE"] == "crash") exit 1
    peak = ENVIRON["SPLIT"] && $1 < 30 ? 2 : 8
    print "Score = " (100 + $1) / (1 + (x - peak) ^ 2 / 10)
}"""
SETTINGS = """command = "awk -f solver.awk"
jobs = 1

[problem]
inputs = "in"
scorer = "cat {out}"
objective = "maximize"
features = ["size"]
"""


@pytest.fixture(autouse=True)
def _one_thread():
    with threadpool_limits(1):
        yield


@pytest.fixture
def contest(tmp_path, monkeypatch):
    """A folder with another contest, whose solver has a known best X."""
    monkeypatch.chdir(tmp_path)
    Path("solver.awk").write_text(SOLVER)
    Path("ahc022.toml").write_text(SETTINGS)
    Path("in").mkdir()
    for size in range(60):
        Path("in", f"{size:04}.txt").write_text(f"{size}\n")
    return tmp_path


@pytest.fixture
def tune(capsys, monkeypatch):
    """Run the command here, and give its JSON with its stderr."""
    monkeypatch.setattr("ahc022.tester.tuning.study.Search", partial(Search, seed=0))

    def run(line, *more):
        status = main(["tune", "--json", *line.split(), *more])
        out, err = capsys.readouterr()
        return (json.loads(out) if status == 0 else {}) | {"status": status, "stderr": err}

    return run


@pytest.fixture
def command():
    return [sys.executable, "-P", "-m", "ahc022", "tune"]


@pytest.fixture
def searched():
    """Search in memory, on `score(values, case)`. The search's `played` lists its games."""

    def run(
        space, score, games, size=30, study=None, seed=0, time=lambda v, c: 0, depends=None, **scale
    ):
        depends = depends or Depends((), [{}] * size)
        played = []

        def play(due):
            for position, (values, case) in enumerate(due):
                played.append((values, case))
                values = values_for([Rule(space.start), Rule(values)], depends.cases[case])
                yield position, float(score(values, case)), time(values, case)

        study = study or optuna.create_study(direction="maximize")
        scale = Scale("relative", reference=np.ones(size))._replace(**scale)
        search = Search(study, space, range(size), scale, depends=depends, seed=seed)
        Spender({"all": search}, play, Budget(games=games), Watcher()).spend()
        search.played = played
        return search

    return run
