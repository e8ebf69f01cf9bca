"""The user's contest: its settings, its problem and its results. Problems are looked up here."""

import argparse
import runpy
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from ahc022.solver.errors import UserError
from ahc022.tester import settings
from ahc022.tester.core.picture import Painter
from ahc022.tester.core.problem import Problem
from ahc022.tester.problems.ahc022.problem import AHC022
from ahc022.tester.problems.external.problem import External
from ahc022.tester.settings import ProblemKeys
from ahc022.tester.store.folder import Store
from ahc022.tester.store.layout import ProblemRecord, problem_from
from ahc022.tester.store.run import Run

KINDS: dict[str, type[Problem]] = {kind.kind: kind for kind in (AHC022, External)}


class Contest:
    def __init__(self, config: Path | None = None, results: Path | None = None) -> None:
        self.settings = settings.load(config)
        self.home = self.settings.folder.resolve()
        self.store = Store(results or self.settings.results, self.problem_of)

    @cached_property
    def problem(self) -> Problem:
        """The settings file's, or else AHC022."""
        keys = self.settings.problem
        if keys is None:
            problem: Problem = AHC022()
        else:
            problem = self._custom(keys.python) if keys.python else self._external(keys)
        formulas = self.settings.formulas(problem.features, problem.metrics)
        measure = self.settings.measure or problem.measure
        return replace(problem, formulas={**problem.formulas, **formulas}, measure=measure)

    def problem_of(self, record: ProblemRecord) -> Problem:
        """For reading a stored run: today's settings apply to it, if it is of their problem."""
        return self.problem if self._is_ours(record) else self.as_stored(record)

    def as_stored(self, record: ProblemRecord) -> Problem:
        """For playing on. A run never names code to load: only the settings file does."""
        if record["kind"] in KINDS:
            return problem_from(record, KINDS[record["kind"]])
        return self.problem if self._is_ours(record) else problem_from(record)

    def home_of(self, run: Run) -> Path:
        """Where a run's project is now. One that holds its results may have moved with them."""
        there, moved_with = Path(run.info.home), run.path.resolve().is_relative_to(self.home)
        return self.home if not there.is_dir() or (moved_with and self.settings.path) else there

    def painter_of(self, problem: Problem, input: bytes) -> Painter:
        """Ours for an input of AHC022, whatever judged it. A run never names a command to start."""
        ours = self.problem.painter if problem.identity == self.problem.identity else None
        if isinstance(problem, External) or not ours:
            built_in = AHC022().painter
            if built_in.recognises(input):
                return built_in
        return ours or Painter()

    def _is_ours(self, record: ProblemRecord) -> bool:
        return (record["kind"], record["name"], record["maximize"]) == self.problem.identity

    def _external(self, keys: ProblemKeys) -> Problem:
        return External(
            name=keys.name or self.home.name,
            input_features=keys.features,
            maximize="max" in keys.objective.lower(),
            tester=self.settings.words("tester", keys.tester),
            scorer=self.settings.words("scorer", keys.scorer),
            score_pattern=keys.score_pattern,
            lowest_score=keys.lowest_score,
        )

    def _custom(self, file: str) -> Problem:
        try:
            problem = runpy.run_path(str(self.home / file)).get("PROBLEM")
        except Exception as error:
            raise UserError(f"cannot load {file}: {error!r}") from None
        if not isinstance(problem, Problem):
            self.settings.fail("python", f"{file} must set PROBLEM to a Problem")
        return problem


def contest_from(args: argparse.Namespace) -> Contest:
    return Contest(args.config, args.results)
