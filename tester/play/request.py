"""What a batch is asked to do: the options of one call, laid over the settings file."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypedDict

import numpy as np

from ahc022.solver.errors import UserError
from ahc022.solver.table import Rule, Value, parse_table
from ahc022.tester.core.case import Case
from ahc022.tester.core.command import words_of
from ahc022.tester.core.game import Limits
from ahc022.tester.core.notices import log
from ahc022.tester.core.problem import DEFAULT_MEASURE, Measure, Problem, checked_measure
from ahc022.tester.core.solver import Project, Solver
from ahc022.tester.core.text import read_text
from ahc022.tester.core.values import check_values
from ahc022.tester.play.selection import select
from ahc022.tester.project.version import CommandSolver, Version, built_version, unread_names
from ahc022.tester.settings import Settings
from ahc022.tester.store.folder import Store
from ahc022.tester.store.snapshot import FileStore

MAX_JOBS = 512
LEAST_SCALE, LARGEST_SCALE, MOST_SCALES = 0.01, 100, 8


class Options(TypedDict, total=False):
    """The options of every call that plays. Each is like the command line's of the same name.

    params: as `--set`. params_file: as `--params`. inputs: as `--in`. memory_limit: in MiB.
    folder: where `command` runs, if that is not the folder of the settings file.
    """

    seeds: str | int | Iterable[int] | None
    inputs: str | Path | None
    only: str | Sequence[str]
    fix: str | Sequence[str]
    params: Mapping[str, Value]
    params_file: str | Path | None
    command: str | Sequence[str]
    folder: Path
    build: bool
    ours: bool
    warm: bool
    jobs: int | None
    time_limit: float | None
    memory_limit: float | None
    time_scale: float | Sequence[float] | None
    cluster: str
    measure: Measure | None


@dataclass(frozen=True)
class Request:
    """What to play. `given` has the caller's options; the properties add the defaults."""

    settings: Settings
    problem: Problem
    store: Store
    given: Options

    def __post_init__(self) -> None:
        if unknown := self.given.keys() - Options.__optional_keys__:
            known = ", ".join(Options.__annotations__)
            raise UserError(f"there is no option {min(unknown)!r}; the options are {known}")

    @property
    def seeds(self) -> str | None:
        seeds = self.given.get("seeds")
        if seeds is None or isinstance(seeds, str):
            return seeds
        return ",".join(map(str, seeds)) if isinstance(seeds, Iterable) else str(seeds)

    @property
    def inputs(self) -> Path | None:
        return Path(folder) if (folder := self.given.get("inputs")) else None

    @property
    def only(self) -> list[str]:
        return as_list(self.given.get("only", ()))

    @property
    def fix(self) -> list[str]:
        return as_list(self.given.get("fix", ()))

    @property
    def names_cases(self) -> bool:
        return self.seeds is not None or bool(self.inputs or self.fix)

    @property
    def usual_inputs(self) -> Path | None:
        """The settings' folder of inputs. None if there is a generator, which reads it itself."""
        keys = self.settings.problem
        return None if keys and keys.generator else self.settings.inputs

    @cached_property
    def cases(self) -> list[Case]:
        """The cases to play. Seeds go to the generator if there is one, or else pick files."""
        spec, folder = self.seeds, self.inputs
        if spec is None and folder is None:
            spec, folder = self.settings.seeds, self.usual_inputs
        elif not self.problem.generator:
            folder = folder or self.settings.inputs
        cases = select(self.problem, spec, folder, self.only, self.fix)
        check_values(self.solver, self.table, [case.features for case in cases])
        return cases

    @cached_property
    def project(self) -> Project:
        settings, inputs = self.settings, self.inputs or self.settings.inputs
        folder = self.given.get("folder") if self.given.get("command") else None
        build = settings.build if self.given.get("build", True) else ""
        sources, data = settings.keys.sources, settings.keys.data
        home = settings.home
        return Project(home, folder or home, build, sources, data, inputs and inputs.resolve())

    @cached_property
    def solver(self) -> Solver:
        try:
            command = words_of(self.given.get("command", ()))
        except ValueError as error:
            raise UserError(f"command: {error}") from None
        warm = self.given.get("warm", False)
        ours = warm or self.given.get("ours")
        if ours and command:
            raise UserError("--ours and --warm play our solver, so they take no command")
        if not ours and (command := command or self.settings.command):
            return CommandSolver(command, self.project)
        if solver := self.problem.own_solver(warm):
            return solver
        advice = "leave out --ours and --warm" if ours else "give a command, or set `command`"
        raise UserError(f"{self.problem.name} has no built-in solver: {advice}")

    @cached_property
    def named_rules(self) -> list[Rule]:
        """The rules that the caller gave: those of `params_file`, and then `params`."""
        path = self.given.get("params_file")
        rules = parse_table(read_text(path), str(path)) if path else []
        return [rule for rule in (*rules, rule_of(self.given.get("params", {}))) if rule.values]

    @cached_property
    def table(self) -> list[Rule]:
        """The parameter table: the settings' rules, and then the caller's."""
        usual = self.settings.table() if self.settings.describes(self.solver.command) else []
        return self.solver.checked([*(rule for rule in usual if rule.values), *self.named_rules])

    @property
    def limits(self) -> Limits:
        return self.limits_over(self.problem.limits)

    def limits_over(self, usual: Limits) -> Limits:
        """The limits that the call or the settings name, and otherwise the `usual` ones."""
        given = self.given.get("time_limit"), self.given.get("memory_limit")
        for option, limit in zip(("--time-limit", "--memory-limit"), given, strict=True):
            if limit is not None and not 0 < limit < math.inf:
                raise UserError(f"{option} must be a positive number, got {limit:g}")
        (seconds, memory), usual = given, self.settings.limits_over(usual)
        scale, *more = self.time_scales or [usual.time_scale]
        if more:
            raise UserError("give one time scale here; only a plain run takes several")
        return Limits(seconds or usual.seconds, memory * 2**20 if memory else usual.memory, scale)

    @property
    def time_scales(self) -> list[float]:
        """The time scales that the caller names, or else that of the settings, if any."""
        given = self.given.get("time_scale")
        given = self.settings.keys.time_scale if given is None else given
        scales = sorted(set(np.ravel([] if given is None else given).astype(float).tolist()))
        if scales[MOST_SCALES:] or not all(LEAST_SCALE <= each <= LARGEST_SCALE for each in scales):
            raise UserError(
                f"a time scale is from {LEAST_SCALE} to {LARGEST_SCALE}, and a run takes up to "
                f"{MOST_SCALES} of them; got {', '.join(f'{each:g}' for each in scales)}"
            )
        return scales

    @property
    def jobs(self) -> int | None:
        """How many games to play at a time. None stands for one on each core."""
        if (jobs := self.given.get("jobs")) is None:
            jobs = self.settings.keys.jobs
        if jobs is not None and not 1 <= jobs <= MAX_JOBS:
            raise UserError(f"the number of jobs must be from 1 to {MAX_JOBS}, got {jobs}")
        return jobs

    @property
    def measure(self) -> Measure:
        return checked_measure(self.given.get("measure")) or self.problem.measure or DEFAULT_MEASURE

    @cached_property
    def files(self) -> FileStore:
        return FileStore(self.store.root)

    def version(self, varied: Collection[str] = (), values: Mapping[str, Value] = {}) -> Version:
        """Build the solver, with these `values` too. `varied` parameters change between games."""
        table, known = [*self.table, Rule(values)], self.settings.keys.params
        version = built_version(self.solver, self.problem, self.files, table, known, varied)
        names = {*varied, *values, *(name for rule in self.named_rules for name in rule.values)}
        for name in unread_names(sorted(names - self._checked), version, self.files):
            log.warning(
                f"{name} is nowhere in the solver's command or code. Check its name, and that the "
                "solver reads it."
            )
        self._checked.update(names)
        return version

    def scorer_version(self) -> Version:
        """Today's project as a version with no solver, for a batch that needs only the scorer."""
        project = self.project._replace(writes_back=False)
        return built_version(CommandSolver((), project), self.problem, self.files)

    @cached_property
    def _checked(self) -> set[str]:
        """The names that have been looked for in the solver."""
        return set()


def rule_of(values: Mapping[str, Any]) -> Rule:
    """A caller's parameters as a rule, with numpy's numbers turned into Python's."""
    plain = {k: v.item() if isinstance(v, np.generic) else v for k, v in values.items()}
    for name, value in plain.items():
        if not isinstance(value, str | int | float):
            raise UserError(f"the parameter {name} must be a number or text, got {value!r}")
    return Rule(plain)


def as_list(words: str | Sequence[str]) -> list[str]:
    return [words] if isinstance(words, str) else list(words)
