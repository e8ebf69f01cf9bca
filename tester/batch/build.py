"""Running the settings file's build command."""

import os
import re
import subprocess
import sys
from collections.abc import Collection, Iterable

from ahc022.solver.errors import UserError
from ahc022.solver.table import Table, Value
from ahc022.tester.core.command import as_text, filled_script
from ahc022.tester.core.solver import Project


def build(project: Project, table: Table, unset: Collection[str], varied: Collection[str]) -> None:
    """It gets the parameters that are the same in every game. `varied` ones are not."""
    varied = {*varied, *(name for rule in table if rule.ranges for name in rule.values)}
    for name in sorted(varied):
        if re.search(rf"[${{]{re.escape(name)}\b", project.build):
            raise UserError(
                f"the build command uses the parameter {name}, which changes from game to game, "
                "but the build runs once. Let the solver read it from its environment"
            )
    fixed: dict[str, Value] = {k: v for rule in table for k, v in rule.values.items()}
    values = as_text({name: value for name, value in fixed.items() if name not in varied})
    env = {k: v for k, v in os.environ.items() if k not in {*unset, *varied}} | values
    if command := filled_script(project.build, values):
        print(f"Building: {command}", file=sys.stderr, flush=True)
        if code := subprocess.call(command, shell=True, cwd=project.home, env=env, stdout=2):
            raise UserError(f"the build failed with exit code {code}, so nothing was run")
    build_programs(project.cargo_builds, env)


def build_programs(commands: Iterable[str], env: dict[str, str] | None = None) -> None:
    """Cargo's builds, which skip what is up to date themselves. They are quiet unless they fail."""
    for command in dict.fromkeys(commands):
        if code := subprocess.call(f"{command} --quiet", shell=True, env=env, stdout=2):
            raise UserError(f"`{command}` failed with exit code {code}, so nothing was run")
