"""A user's solver: any command."""

import os
import re
import shutil
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from ahc022.solver.errors import UserError
from ahc022.solver.table import Value
from ahc022.tester.batch.project_files import absolute, named_code
from ahc022.tester.core.case import Case
from ahc022.tester.core.command import as_text, filled, seed_marks, without
from ahc022.tester.core.game import Program
from ahc022.tester.core.problem import Problem
from ahc022.tester.core.solver import Project, Solver, in_copy

SEARCH_PATHS = ("PATH", "PYTHONPATH", "LD_LIBRARY_PATH", "CLASSPATH")


class CommandSolver(Solver):
    """It gets each parameter as an environment variable, and in place of `{NAME}`."""

    def __init__(self, command: tuple[str, ...], project: Project) -> None:
        self.command, self.project = command, project
        self._places = places(command, project)
        self._programs: dict[Path, Program] = {}

    def prepare(self, problem: Problem, root: Path) -> None:
        program = self._in(root)
        check_startable(program, self.command[0])
        problem.prepare(program)

    def program(
        self, root: Path, case: Case, values: Mapping[str, Value], unset: Collection[str]
    ) -> Program:
        if root not in self._programs:
            self._programs[root] = self._in(root)
        words, cwd, env = self._programs[root]
        texts, missing = as_text(values), [name for name in unset if name not in values]
        words = filled(without(words, missing), seed_marks(case.seed) | texts)
        env = {**(env or {}), "PWD": str(cwd), **texts}
        for name in missing:
            env.pop(name, None)
        return Program(words, cwd, env)

    def _in(self, root: Path) -> Program:
        given = {name: os.environ[name] for name in SEARCH_PATHS if name in os.environ}
        env = dict(zip(given, moved([*given.values()], self._places, root), strict=True))
        cwd = str(in_copy(root, self.project.folder))
        return Program(moved(self.command, self._places, root), cwd, os.environ | env)


def places(words: Sequence[str], project: Project) -> re.Pattern[str]:
    """Matches before each absolute path that is to be found in the project's copy."""
    paths = {project.home, project.folder, *named_code(words, project.folder)} - {Path("/")}
    either = "|".join(re.escape(str(path)) for path in paths) or "(?!)"
    return re.compile(rf"(?<![\w./-])(?=(?:{either})(?![\w.-]))")


def moved(words: Sequence[str], places: re.Pattern[str], root: Path) -> list[str]:
    return [places.sub(lambda _: str(root).rstrip("/"), word) for word in words]


def check_startable(program: Program, typed: str) -> None:
    word, folder = program.words[0], Path(program.cwd or ".")
    if "{" in word or shutil.which(str(absolute(folder, word)) if "/" in word else word):
        return
    reason = "there is no such program"
    if os.access(folder / word, os.X_OK) and (folder / word).is_file():
        reason = f"write ./{word}"
    elif (folder / word).is_file():
        reason = "it is not executable; build it, or put its interpreter first"
    elif " " in typed:
        reason += "; leave out the quotes round the command"
    raise UserError(f"cannot run {typed}: {reason}")
