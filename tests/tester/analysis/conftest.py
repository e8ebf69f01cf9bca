import json
from dataclasses import replace
from itertools import count

import numpy as np
import pytest

from ahc022 import Workbench
from ahc022.cli import main
from ahc022.tester.core.case import Case
from ahc022.tester.core.game import Outcome
from ahc022.tester.problems.ahc022.estimate import contest_best
from ahc022.tester.problems.ahc022.problem import AHC022
from ahc022.tester.problems.external.problem import External
from ahc022.tester.store.folder import Store
from ahc022.tester.store.layout import RunInfo, record_of
from ahc022.tester.views.summary import run_summary
from ahc022.tester.views.text import show

TOURS = External("tours", ("M", "N"), maximize=False, scorer=("score",))


class Results:
    """A results folder with made-up runs, and the commands that read it."""

    def __init__(self, root, capsys):
        self.root, self.capsys, self.clock = root, capsys, count()

    def add(self, name, relative, cases=None, seeds=None, notes=None, **info):
        """An AHC022 run with these scores relative to the contest; None is a crash.

        Case k has S = (1 + k % 30)², and `notes(k)` gives more fields of its outcome.
        """
        cases = list(range(len(relative)) if cases is None else cases)
        sizes = [{"L": 10 + k % 41, "N": 60 + k % 7, "S": (1 + k % 30) ** 2} for k in cases]
        scores = [
            None if x is None else round(x * contest_best(**size))
            for x, size in zip(relative, sizes, strict=True)
        ]
        self._write(AHC022(), name, scores, cases, seeds or cases, sizes, notes, info)

    def add_tours(self, name, scores, cases=None, notes=None, maximize=False, **info):
        """A run of another problem, which is usually minimised. M never varies."""
        cases = list(range(len(scores)) if cases is None else cases)
        sizes = [{"M": 5, "N": 10 + k} for k in cases]
        problem = replace(TOURS, maximize=maximize)
        self._write(problem, name, scores, cases, cases, sizes, notes, info)

    def configure_tours(self, more):
        keys = 'name = "tours"\nscorer = "score"\nobjective = "min"\nfeatures = ["M", "N"]'
        (self.root.parent / "ahc022.toml").write_text(f"[problem]\n{keys}\n{more}\n")

    def words(self, *words):
        """The text on one line, however it was wrapped."""
        return " ".join(self.text(*words).split())

    def summary(self, name):
        show(*run_summary(Workbench(results=self.root).index().table(name)))
        return " ".join(self.capsys.readouterr().out.split())

    def ladder(self, runs, cases, noise=0.05):
        rng = np.random.default_rng(0)
        for k, level in enumerate(np.linspace(0.7, 1, runs)):
            self.add(f"r{k}", level + np.linspace(0.1, -0.1, cases) + rng.normal(0, noise, cases))

    def text(self, *words):
        assert main([*map(str, words), "--results", str(self.root)]) == 0
        return self.capsys.readouterr().out

    def json(self, *words):
        return json.loads(self.text(*words, "--json"), parse_constant=pytest.fail)

    def error(self, *words):
        assert main([*map(str, words), "--results", str(self.root)]) == 2
        return self.capsys.readouterr().err

    def _write(self, problem, name, scores, cases, seeds, sizes, notes, info):
        started = f"2030-01-01T00:00:00.{next(self.clock):06}+00:00"
        info = RunInfo(record_of(problem), started, **{"planned": len(cases)} | info)
        plan = [Case(int(seed), size) for seed, size in zip(seeds, sizes, strict=True)]
        metrics = {"wrong": 0, "placement": 300_000, "measurement": 600_000, "count": 400}
        with Store(self.root).create(name, info, plan, {}) as writer:
            for index, (score, k) in enumerate(zip(scores, cases, strict=True)):
                outcome = Outcome("RE", 0, 0.1, "it crashed")
                if score is not None:
                    outcome = Outcome("AC", score, 1 + k / 1000, metrics=metrics)
                more = notes(k) if notes else {}
                writer.add(index, outcome._replace(key=2**63 + int(k), **more))


@pytest.fixture
def results(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Results(tmp_path / "results", capsys)
