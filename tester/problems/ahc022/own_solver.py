"""Our solver as the tester plays it: from a copy of `solver/`, through pipes or warm."""

import json
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import ahc022.solver
from ahc022.solver.errors import UserError
from ahc022.solver.table import Rule, Table, Value
from ahc022.tester.core.case import Case
from ahc022.tester.core.game import Game, Outcome, Program
from ahc022.tester.core.notices import log
from ahc022.tester.core.problem import Problem
from ahc022.tester.core.solver import Declared, Project, Solver, in_copy
from ahc022.tester.problems.ahc022.generator import input_of

USE_COPY = "import sys, ahc022; ahc022.__path__.insert(0, sys.argv[1]); "
PREPARE = "import ahc022.solver.pipe, ahc022.solver.machine as machine; machine.load()"
SOLVE = """import json
from ahc022.solver.errors import UserError
from ahc022.solver.pipe import solve
from ahc022.solver.table import Rule
try:
    solve([Rule(json.loads(sys.argv[2]))], free_compile=True)
except (UserError, BrokenPipeError) as error:
    sys.exit(str(error))
"""
PATIENCE = 2.0  # seconds
NOTE = "Loading our solver. The first time after an install, it has to be compiled."


class OwnSolver(Solver):
    def __init__(self, warm: bool) -> None:
        home = Path(ahc022.solver.__file__).parent.resolve()
        self.project = Project(home, home, data=(".",), writes_back=False, prefix="solver/")
        self.warm = warm

    @property
    def declared(self) -> Declared:
        return self

    def default_specs(self, assignments: Sequence[str], banded: bool) -> dict[str, str]:
        from ahc022.tester.problems.ahc022 import space  # Optuna is slow to import

        return space.default_specs(assignments, banded)

    def space(self, specs: Mapping[str, str], start: Table, cases: Sequence[Case]) -> Any:
        from ahc022.tester.problems.ahc022 import space

        words = ((name, word.strip()) for name, spec in specs.items() for word in spec.split(","))
        choices = [Rule({name: word}) for name, word in words]
        self.checked([rule for rule in choices if user_files([rule])])
        return space.space(specs, start, cases)

    def checked(self, table: Table) -> list[Rule]:
        """The checked table. The user's own files that it names become part of the project."""
        from ahc022.solver.settings import checked  # our solver is slow to import

        rules = checked(table)
        data = dict.fromkeys([*self.project.data, *user_files(rules)])
        self.project = self.project._replace(data=tuple(data))
        return rules

    def prepare(self, problem: Problem, root: Path) -> None:
        """Compile the byte code and the machine code now, so that no game spends time on it."""
        words, _, env = self._python(root, PREPARE, PYTHONDONTWRITEBYTECODE="")
        with compile_notice():
            done = subprocess.run(words, env=env, capture_output=True, text=True)
        if done.returncode:
            raise UserError(f"our solver does not load:\n{done.stderr.replace(str(root), '')}")

    def program(
        self, root: Path, case: Case, values: Mapping[str, Value], unset: Collection[str]
    ) -> Program:
        return self._python(root, SOLVE, json.dumps(_rule_in(root, values).values))

    def play(
        self,
        problem: Problem,
        game: Game,
        root: Path,
        values: Mapping[str, Value],
        unset: Collection[str],
    ) -> Outcome:
        if not self.warm:
            return super().play(problem, game, root, values, unset)
        from ahc022.tester.problems.ahc022.warm import play_warm

        package = in_copy(root, self.project.home).parent
        return play_warm(
            package, input_of(game.case), [_rule_in(root, values)], game.limits.seconds
        )

    def _python(self, root: Path, code: str, *arguments: str, **env: str) -> Program:
        package = str(in_copy(root, self.project.home).parent)
        words = [sys.executable, "-P", "-c", USE_COPY + code, package, *arguments]
        return Program(words, None, {"OPENBLAS_NUM_THREADS": "1", **os.environ, **env})


def _rule_in(root: Path, values: Mapping[str, Value]) -> Rule:
    """The values, with each of the user's files named by its copy."""
    return with_files_renamed([Rule(values)], lambda name: in_copy(root, Path(name)))[0]


def user_files(table: Table) -> list[str]:
    values = (str(value) for rule in table for value in rule.values.values())
    return list(dict.fromkeys(value for value in values if value.lower().endswith(".py")))


def with_files_renamed(table: Table, rename: Callable[[str], object]) -> list[Rule]:
    """The table with another name for each file."""
    names: dict[Value, str] = {name: str(rename(name)) for name in user_files(table)}
    return [
        Rule({key: names.get(value, value) for key, value in rule.values.items()}, rule.ranges)
        for rule in table
    ]


@contextmanager
def compile_notice() -> Iterator[None]:
    """Tell the user why they are waiting, if loading the solver in this block is slow."""
    timer = threading.Timer(PATIENCE, log.info, [NOTE])
    if sys.stderr.isatty():
        timer.start()
    try:
        yield
    finally:
        timer.cancel()
