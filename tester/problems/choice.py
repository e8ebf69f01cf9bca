"""Which problem a settings file names: AHC022, another contest, or one written in Python."""

import re
import runpy
from dataclasses import replace
from pathlib import Path

from ahc022.solver.errors import UserError
from ahc022.tester.core.game import Limits
from ahc022.tester.core.problem import Problem
from ahc022.tester.core.solver import Project
from ahc022.tester.core.text import as_judge_gives, read_bytes
from ahc022.tester.problems.ahc022.problem import AHC022
from ahc022.tester.problems.external.generator import GeneratorProgram
from ahc022.tester.problems.external.kit import PROGRAMS, Kit, find_kit
from ahc022.tester.problems.external.problem import External
from ahc022.tester.project.feature_program import FeatureProgram
from ahc022.tester.settings import ProblemKeys, Settings

GENERATED = ".generated"  # in the results folder: a cache of inputs, which may be deleted


def named_problem(settings: Settings, results: Path) -> Problem:
    """The problem that the settings name, or AHC022 if they name none."""
    if (keys := settings.problem) is None:
        problem: Problem = AHC022()
    elif keys.python:
        problem = _custom(settings, keys.python)
    else:
        problem = _external(settings, keys, results)
    commands, formulas = settings.features(problem.features, problem.metrics)
    project = Project(settings.home, settings.home, inputs=settings.real_inputs)
    return replace(
        problem,
        formulas={**problem.formulas, **formulas},
        command_features=tuple(commands),
        feature_sources={
            name: FeatureProgram(name, words, project, results, settings.keys.jobs)
            for name, words in commands.items()
        },
        measure=settings.measure or problem.measure,
        named_limits=settings.limits_over(Limits()),
    )


def refuse_unnamed_contest(settings: Settings) -> None:
    """Refuse to play AHC022 by default in a folder that holds another contest's kit."""
    is_named = settings.problem or settings.names_built_in
    if not is_named and (kit := find_kit(settings.folder)) and is_of_another_contest(kit):
        fix = "add [problem] to it" if settings.path else "run `ahc022 init` first"
        start = f"{settings.path} names no contest, and " if settings.path else ""
        where = "this folder" if kit.folder == Path() else kit.folder
        raise UserError(f"{start}{where} holds another contest than AHC022: {fix}")


def is_of_another_contest(kit: Kit) -> bool:
    """Whether a kit is not AHC022's, going by its first input, or else by its source."""
    if kit.inputs:
        first = min(kit.inputs.glob("*.txt"))
        try:
            AHC022().read_features(as_judge_gives(read_bytes(first)), str(first))
        except UserError:
            return True
        return False
    library = kit.library()
    in_use = library.strip() or (kit.folder / "seeds.txt").exists() or any(map(kit.ready, PROGRAMS))
    return bool(in_use) and not re.search(r"(?i)measure(ment)?[ _]cost", library)


def _external(settings: Settings, keys: ProblemKeys, results: Path) -> Problem:
    generator = settings.words("generator", keys.generator)
    program = GeneratorProgram(generator, settings.home, settings.real_inputs, results / GENERATED)
    return External(
        name=keys.name or settings.home.name,
        input_features=keys.features,
        maximize="max" in keys.objective.lower(),
        tester=settings.words("tester", keys.tester),
        scorer=settings.words("scorer", keys.scorer),
        vis=settings.words("vis", keys.vis),
        generator_program=program if generator else None,
        score_pattern=keys.score_pattern,
        lowest_score=keys.lowest_score,
    )


def _custom(settings: Settings, file: str) -> Problem:
    try:
        problem = runpy.run_path(str(settings.home / file)).get("PROBLEM")
    except Exception as error:
        raise UserError(f"cannot load {file}: {error!r}") from None
    if not isinstance(problem, Problem):
        settings.fail("python", f"{file} must set PROBLEM to a Problem")
    return problem
