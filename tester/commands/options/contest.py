"""The user's contest: its settings, its problem and its results. Problems are looked up here."""

import argparse
import re
import runpy
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from ahc022.solver.errors import UserError
from ahc022.tester import settings
from ahc022.tester.batch.cargo import prebuilt
from ahc022.tester.core.picture import Painter
from ahc022.tester.core.problem import Problem
from ahc022.tester.core.text import as_judge_gives, read_bytes
from ahc022.tester.problems.ahc022.problem import AHC022
from ahc022.tester.problems.external.generator import GeneratorProgram
from ahc022.tester.problems.external.kit import PROGRAMS, Kit, find_kit
from ahc022.tester.problems.external.problem import External
from ahc022.tester.settings import ProblemKeys
from ahc022.tester.store.folder import Store
from ahc022.tester.store.layout import ProblemRecord, problem_from
from ahc022.tester.store.run import Run

GENERATED = ".generated"  # in the results folder: a cache of inputs, which may be deleted
KINDS: dict[str, type[Problem]] = {kind.kind: kind for kind in (AHC022, External)}


class Contest:
    def __init__(self, config: Path | None = None, results: Path | None = None) -> None:
        self.settings = settings.load(config)
        self.home = self.settings.folder.resolve()
        self.store = Store(results or self.settings.results, self.problem_of)

    @cached_property
    def problem(self) -> Problem:
        """The settings file's, or else AHC022, though never beside another contest's kit."""
        named = self.settings.problem or self.settings.names_built_in
        if not named and (kit := find_kit(self.settings.folder)) and is_of_another_contest(kit):
            fix = "add [problem] to it" if self.settings.path else "run `ahc022 init` first"
            start = f"{self.settings.path} names no contest, and " if self.settings.path else ""
            where = "this folder" if kit.folder == Path() else kit.folder
            raise UserError(f"{start}{where} holds another contest than AHC022: {fix}")
        return self._named

    @property
    def inputs(self) -> Path | None:
        """The settings' folder of inputs, unless their generator has it, to add to its own."""
        keys = self.settings.problem
        return None if keys and keys.generator else self.settings.inputs

    def require_built_in(self, what: str) -> None:
        """Refuse, in another contest, something that only AHC022 has."""
        if not isinstance(self.problem, AHC022):
            raise UserError(
                f"{what} is for AHC022 only, and {self.settings.path} names {self.problem.name}"
            )

    def problem_of(self, record: ProblemRecord) -> Problem:
        """For reading a stored run: today's settings apply to it, if it is of their problem."""
        return self._named if self._is_ours(record) else self.as_stored(record)

    def as_stored(self, record: ProblemRecord) -> Problem:
        """For playing on. A run never names code to load: only the settings file does."""
        if record["kind"] in KINDS:
            problem = problem_from(record, KINDS[record["kind"]])
            if isinstance(problem, External):  # format 1 stored `cargo run`
                tester, scorer = (prebuilt(w, self.home) for w in (problem.tester, problem.scorer))
                builds = (*tester.builds, *scorer.builds)
                return replace(problem, tester=tester.words, scorer=scorer.words, builds=builds)
            return problem
        return self._named if self._is_ours(record) else problem_from(record)

    def for_resume(self, record: ProblemRecord) -> Problem:
        """Format 1 kept a tool's `cargo run` as it was."""
        if not isinstance(problem := self.as_stored(record), External):
            return problem
        tester, scorer = (prebuilt(words, self.home) for words in (problem.tester, problem.scorer))
        builds = (*tester.builds, *scorer.builds)
        return replace(problem, tester=tester.words, scorer=scorer.words, builds=builds)

    def home_of(self, run: Run) -> Path:
        """Where a run's project is now. One that holds its results may have moved with them."""
        there, moved_with = Path(run.info.home), run.path.resolve().is_relative_to(self.home)
        return self.home if not there.is_dir() or (moved_with and self.settings.path) else there

    def painter_of(self, problem: Problem, input: bytes) -> Painter:
        """Ours for an input of AHC022, whatever judged it. A run never names a command to start."""
        ours = self._named.painter if problem.identity == self._named.identity else None
        if isinstance(problem, External) or not ours:
            built_in = AHC022().painter
            if built_in.recognises(input):
                return built_in
        return ours or Painter()

    @cached_property
    def _named(self) -> Problem:
        keys = self.settings.problem
        if keys is None:
            problem: Problem = AHC022()
        else:
            problem = self._custom(keys.python) if keys.python else self._external(keys)
        formulas = self.settings.formulas(problem.features, problem.metrics)
        measure = self.settings.measure or problem.measure
        return replace(problem, formulas={**problem.formulas, **formulas}, measure=measure)

    def _is_ours(self, record: ProblemRecord) -> bool:
        return (record["kind"], record["name"], record["maximize"]) == self._named.identity

    def _external(self, keys: ProblemKeys) -> Problem:
        tester, scorer, vis, generator = (
            prebuilt(self.settings.words(key, getattr(keys, key)), self.home)
            for key in ("tester", "scorer", "vis", "generator")
        )
        inputs = self.settings.inputs and self.settings.inputs.resolve()
        program = GeneratorProgram(generator, self.home, inputs, self.store.root / GENERATED)
        return External(
            name=keys.name or self.home.name,
            input_features=keys.features,
            maximize="max" in keys.objective.lower(),
            tester=tester.words,
            scorer=scorer.words,
            vis=vis.words,
            generator_program=program if generator.words else None,
            builds=(*tester.builds, *scorer.builds, *vis.builds),
            has_time_limit=self.settings.keys.time_limit is not None,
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


def is_of_another_contest(kit: Kit) -> bool:
    """By its first input, or else by its source."""
    if kit.inputs:
        first = min(kit.inputs.glob("*.txt"))
        try:
            AHC022().read_features(as_judge_gives(read_bytes(first)), str(first))
        except UserError:
            return True
        return False
    library = kit.library()
    in_use = library.strip() or (kit.folder / "seeds.txt").exists() or any(map(kit.ready, PROGRAMS))
    return bool(in_use) and not re.search(r"(?i)measurement[ _]cost", library)


def contest_from(args: argparse.Namespace) -> Contest:
    return Contest(args.config, args.results)
