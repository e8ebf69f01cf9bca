"""Reading one stored run."""

import bz2
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np
from numpy.typing import NDArray

from ahc022.solver.errors import UserError
from ahc022.tester.core.case import Case
from ahc022.tester.core.files import read_json
from ahc022.tester.core.numbers import json_number
from ahc022.tester.core.problem import Problem
from ahc022.tester.store import layout
from ahc022.tester.store.layout import ProblemRecord, RunInfo

NOTES, OUTPUT, STDERR = range(3)


ProblemOf = Callable[[ProblemRecord], Problem]


class Run:
    """The finished cases of a run. Methods take a `row`, which is a position in `cases`.

    `problem_of` makes the problem from what was stored about it.
    """

    def __init__(self, path: Path, problem_of: ProblemOf = layout.problem_from) -> None:
        self.path = path
        self.name = path.name
        try:
            self.info = info = RunInfo.parse((path / layout.INFO).read_text("utf-8"))
            stored = info.problem["features"], info.problem["metrics"]
            self.record_type = layout.record_type(*stored, info.format)
            self.problem = problem_of(info.problem)
        except (ValueError, KeyError, TypeError) as error:
            raise UserError(f"cannot read {path / layout.INFO}: {error}") from None

    @cached_property
    def records(self) -> NDArray[np.void]:
        """As they are stored, in the planned order, without a torn end."""
        data = (self.path / layout.RECORDS).read_bytes()
        records = np.frombuffer(data, self.record_type, len(data) // self.record_type.itemsize)
        return records.take(np.argsort(records["index"], kind="stable"))

    @cached_property
    def cases(self) -> NDArray[np.void]:
        """A structured array in the planned order, such as `cases["score"]` and `cases["N"]`.

        It has the columns of `layout.FIELDS`, the metrics, the memory, and the problem's features
        as they are named today. A failed case has score 0 and NaN metrics. Equal keys mean equal
        inputs, in any run.
        """
        problem, records = self.problem, self.records
        wanted = layout.record_type(problem.features, problem.metrics, layout.FORMAT)
        if wanted == records.dtype:
            return records
        features, cases = (
            problem.with_formulas(self._input_features()),
            np.empty(len(records), wanted),
        )
        for name in wanted.names or ():
            stored = records[name] if name in (records.dtype.names or ()) else np.nan
            cases[name] = features.get(name, stored)
        return cases

    @cached_property
    def data(self) -> dict[str, list[float | str | None]]:
        """The solver's `[DATA]` values as columns, with None where a case gave none."""
        names = dict.fromkeys(name for notes in self._notes for name in notes["data"])
        return {name: [notes["data"].get(name) for notes in self._notes] for name in names}

    @cached_property
    def messages(self) -> list[str]:
        """Why each case failed, or "" if it did not."""
        return [notes["message"] for notes in self._notes]

    @cached_property
    def plan(self) -> list[Case]:
        """Every case that the run is to play, by `index`, without the text of input files."""
        return [
            Case(e["seed"], e["features"], tuple(e["fixed"]), e["file"], int(e["key"], 16))
            for e in self._plan_entries
        ]

    @cached_property
    def input_names(self) -> list[str]:
        """For each case of the plan, the file in `layout.INPUTS` that has its text, if one does."""
        return [e.get("input", e["file"] and e["key"].zfill(16)) for e in self._plan_entries]

    def row_of(self, seed: int) -> int:
        if seed not in (seeds := self.cases["seed"].tolist()):
            raise UserError(f"run {self.name} has no finished case with seed {seed}")
        return seeds.index(seed)

    def planned(self, index: int) -> Case:
        """An entry of the plan, ready to be played."""
        case, name = self.plan[index], self.input_names[index]
        if not name:
            return case
        return case._replace(packed=(self.path.parent / layout.INPUTS / name).read_bytes())

    def case(self, row: int) -> Case:
        return self.planned(self.records["index"][row])

    def input(self, row: int) -> bytes:
        return self.problem.input_of(self.case(row))

    def output(self, row: int) -> bytes:
        return next(self._logs([row], OUTPUT))

    def stderr(self, row: int) -> bytes:
        return next(self._logs([row], STDERR))

    def source(self) -> dict[str, bytes]:
        """The solver's source files as they were, by relative path."""
        with ZipFile(self.path / layout.SOURCE) as archive:
            return {name: archive.read(name) for name in archive.namelist()}

    def case_dicts(self) -> list[dict[str, Any]]:
        """The cases as plain values, for JSON and CSV."""
        names, cases = self.problem.columns, self.cases
        columns = [map(json_number, cases[name].tolist()) for name in names]
        return [
            dict(zip(names, values, strict=True)) | notes
            for notes, *values in zip(self._notes, *columns, strict=True)
        ]

    def _input_features(self) -> dict[str, Any]:
        """Those that were not stored under today's names are read from the inputs."""
        names = self.problem.input_features
        if names == self.info.problem["features"][: len(names)]:
            return {name: self.records[name] for name in names}
        columns = {name: np.full(len(self.records), np.nan) for name in names}
        for row in range(len(self.records)):
            with suppress(UserError, OSError):  # an input that lacks them, or is lost
                for name, value in self.problem.read_features(self.input(row), "").items():
                    columns[name][row] = value
        return columns

    @cached_property
    def _plan_entries(self) -> list[dict[str, Any]]:
        return read_json(self.path / layout.PLAN)

    @cached_property
    def _notes(self) -> list[dict[str, Any]]:
        return list(self._logs(range(len(self.cases)), NOTES))

    def _logs(self, rows: Sequence[int], part: int) -> Iterator[Any]:
        offsets, sizes = self.cases["log_offset"], self.cases["log_sizes"]
        unpack = json.loads if part == NOTES else bz2.decompress
        with (self.path / layout.LOGS).open("rb", buffering=0) as file:
            for row in rows:
                *before, size = sizes[row, : part + 1].tolist()
                file.seek(int(offsets[row]) + sum(before))
                try:
                    yield unpack(file.read(size))
                except (OSError, ValueError):
                    raise UserError(f"{file.name} is damaged") from None
