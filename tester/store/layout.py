"""The files of a run, shared by their reader and their writer."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from ahc022.solver.table import Rule
from ahc022.tester.problem import Problem

FORMAT = 1
INFO, PLAN, RECORDS, LOGS, SOURCE = "run.json", "plan.json", "cases.bin", "logs.bin", "source.zip"
DATA = "data.json"
INPUTS = ".inputs"  # beside the runs: input files by content key, shared between them
STUDIES, DEBUG = "studies", "debug"  # also beside the runs

# A record is these fields, then a float for each of the problem's features and metrics.
FIELDS = {
    "index": "<u4",
    "seed": "<u8",
    "key": "<u8",
    "status": "<U3",
    "score": "<f8",
    "seconds": "<f8",
    "log_offset": "<u8",
    "log_sizes": "(3,)<u4",
}


def record_type(problem: Problem) -> np.dtype[np.void]:
    numbers = [(name, "<f8") for name in (*problem.features, *problem.metrics)]
    return np.dtype([*FIELDS.items(), *numbers])


@dataclass(frozen=True)
class RunInfo:
    """What was run. An empty `command` is our solver, and `version` a digest of the solver's files.

    started: ISO 8601, in UTC. planned: how many cases the run has when it is complete.
    The rest is the batch's `Setup`, from which the run can be resumed.
    """

    problem: Problem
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

    def to_json(self) -> dict[str, Any]:
        params = [{"values": dict(r.values), "ranges": dict(r.ranges)} for r in self.params]
        return {"format": FORMAT} | asdict(self) | {"params": params}

    @staticmethod
    def parse(text: str) -> "RunInfo":
        entries = _with_tuples(json.loads(text))
        if (version := entries.pop("format")) > FORMAT:
            raise ValueError(f"it has format {version}, and needs a later release of ahc022")
        entries["problem"] = Problem(**_with_tuples(entries["problem"]))
        entries["params"] = tuple(
            Rule(rule["values"], _with_tuples(rule["ranges"])) for rule in entries["params"]
        )
        return RunInfo(**entries)


def _with_tuples(entries: Mapping[str, Any]) -> dict[str, Any]:
    return {k: tuple(v) if isinstance(v, list) else v for k, v in dict(entries).items()}
