"""The names and contents of a run's files, which their reader and their writer share."""

import json
import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, fields
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import msgspec

from ahc022.solver.errors import UserError
from ahc022.solver.table import Rule
from ahc022.tester.core.game import Limits
from ahc022.tester.core.problem import Problem

FORMAT = 4
INFO, PLAN, RECORDS, LOGS, SOURCE = "run.json", "plan.json", "cases.bin", "logs.bin", "source.zip"
TOOLS = "tools.json"  # later tools that have scored all its outputs alike
VERDICT = "verdict.json"  # of the race or sweep that played it
PIN = "pinned"  # an empty file in the pinned run
AGREED = "agreed.json"  # the scorer groups that have scored its outputs again, and whether alike
INPUTS = ".inputs"  # beside the runs: input files by their digests, shared between them
IGNORE = ".gitignore"
STUDIES, DEBUG, WRITTEN = "studies", "debug", ".written"  # also beside the runs

ProblemRecord = Mapping[str, Any]
"""A problem's `kind` and fields, as JSON."""


class LaterFormatError(UserError):
    pass


class Planned(msgspec.Struct):
    """An entry of the plan. `input` names its file in `INPUTS`, if it has one."""

    seed: int
    features: dict[str, int | float]
    fixed: tuple[int, ...]
    file: str
    key: str
    input: str = ""


def parse_plan(data: bytes) -> list[Planned]:
    # Python's JSON has NaN, which a formula can give.
    return msgspec.convert(json.loads(data), list[Planned])


def record_of(problem: Problem) -> ProblemRecord:
    entries = {f.name: getattr(problem, f.name) for f in fields(problem) if f.compare}
    entries["features"] = entries.pop("input_features")
    return _with_tuples(json.loads(json.dumps({"kind": problem.kind} | entries, default=str)))


def problem_from(record: ProblemRecord) -> Problem:
    """The stored problem. One written in Python becomes a plain `Problem`: no code is loaded."""
    kind, entries = _class_of(record["kind"]), {**record, "input_features": record["features"]}
    return kind(**{f.name: entries[f.name] for f in fields(kind) if f.name in entries})


@cache
def _class_of(kind: str) -> type[Problem]:
    """The class of a kind of problem: the `CLASS` of the module `problems.KIND.problem`."""
    package = f"ahc022.tester.problems.{kind}"
    is_ours = kind.isidentifier() and find_spec(package)
    return import_module(f"{package}.problem").CLASS if is_ours else Problem


@dataclass(frozen=True)
class RunInfo:
    """What was run, as `run.json` has it. An empty `command` stands for the built-in solver.

    started: ISO 8601, in UTC. planned: how many cases the run has when it is complete.
    version: see `Snapshot`. unset: parameters that a case has only if `params` gives them.
    judging, tool: see `play.scorer_check.ScorerGroup`. typed: the command before Cargo was asked.
    machine, jobs: where it was played, and how many games at a time. sweep: the name of its sweep.
    The rest is the batch's limits and `Project`, from which the run can be resumed.
    """

    problem: ProblemRecord
    started: str
    planned: int
    command: tuple[str, ...] = ()
    params: tuple[Rule, ...] = ()
    comment: str = ""
    commit: str = ""
    version: str = ""
    time_limit: float | None = None
    memory_limit: float | None = None
    warm: bool = False
    folder: str = ""
    home: str = ""
    build: str = ""
    data: tuple[str, ...] = ()
    inputs: str = ""
    unset: tuple[str, ...] = ()
    judging: str = ""
    tool: str = ""
    typed: tuple[str, ...] = ()
    machine: str = ""
    jobs: int = 0
    sweep: str = ""
    time_scale: float = 1
    format: int = FORMAT

    @property
    def stored_features(self) -> tuple[str, ...]:
        """The features that each record holds."""
        return (*self.problem["features"], *self.problem.get("command_features", ()))

    @property
    def features(self) -> tuple[str, ...]:
        """Those that its cases had."""
        return (*self.stored_features, *self.problem.get("formulas", ()))

    @property
    def limits(self) -> Limits:
        return Limits(self.time_limit or math.inf, self.memory_limit or math.inf, self.time_scale)

    def to_json(self) -> dict[str, Any]:
        params = [{"values": dict(r.values), "ranges": dict(r.ranges)} for r in self.params]
        return {"format": self.format} | vars(self) | {"params": params}

    @staticmethod
    def parse(text: bytes) -> "RunInfo":
        return RunInfo.from_json(json.loads(text))

    @staticmethod
    def from_json(stored: Mapping[str, Any]) -> "RunInfo":
        entries = _with_tuples(stored)
        if (version := entries["format"]) > FORMAT:
            raise LaterFormatError(f"it has format {version}, and needs a later release of ahc022")
        problem = entries["problem"] = _with_tuples(entries["problem"])
        entries["params"] = tuple(
            Rule(rule["values"], _with_tuples(rule["ranges"])) for rule in entries["params"]
        )
        msgspec.convert(entries, RunInfo)  # for the error, if a value has the wrong type
        msgspec.convert(problem, _ProblemBasics)
        return RunInfo(**entries)


class _ProblemBasics(msgspec.Struct):
    kind: str
    name: str
    features: tuple[str, ...]
    metrics: tuple[str, ...]
    maximize: bool
    command_features: tuple[str, ...] = ()


def _with_tuples(entries: Mapping[str, Any]) -> dict[str, Any]:
    return {k: tuple(v) if isinstance(v, list) else v for k, v in dict(entries).items()}


def make_ignored(folder: Path) -> None:
    """Make a folder that git leaves out, unless the folder is there already."""
    with suppress(FileExistsError):
        folder.mkdir(parents=True)
        (folder / IGNORE).write_text("*\n")
