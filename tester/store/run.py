"""Reading one stored run."""

import bz2
import json
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np
from numpy.typing import NDArray

from ahc022.solver.errors import UserError
from ahc022.tester.instances import Instance
from ahc022.tester.plain import plain
from ahc022.tester.store import layout
from ahc022.tester.store.layout import RunInfo

NOTES, OUTPUT, STDERR = range(3)


class Run:
    """The finished cases of a run. Methods take a `row`, which is a position in `cases`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.name = path.name
        try:
            self.info = RunInfo.parse((path / layout.INFO).read_text("utf-8"))
        except (ValueError, KeyError, TypeError) as error:
            raise UserError(f"cannot read {path / layout.INFO}: {error}") from None
        self.problem = self.info.problem

    @cached_property
    def cases(self) -> NDArray[np.void]:
        """A structured array in the planned order, such as `cases["score"]` and `cases["S"]`.

        It has the columns of `layout.FIELDS`, and the problem's features and metrics. A failed
        case has score 0 and NaN metrics. Equal keys mean equal inputs, in any run.
        """
        record = layout.record_type(self.problem)
        data = (self.path / layout.RECORDS).read_bytes()
        cases = np.frombuffer(data, record, len(data) // record.itemsize)  # without a torn end
        return cases.take(np.argsort(cases["index"], kind="stable"))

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
    def plan(self) -> list[Instance]:
        """Every case that the run is to play, by `index`, without the text of input files."""
        entries = json.loads((self.path / layout.PLAN).read_text("utf-8"))
        return [
            Instance(e["seed"], e["features"], tuple(e["fixed"]), e["file"], int(e["key"], 16))
            for e in entries
        ]

    def row_of(self, seed: int) -> int:
        if seed not in (seeds := self.cases["seed"].tolist()):
            raise UserError(f"run {self.name} has no finished case with seed {seed}")
        return seeds.index(seed)

    def planned(self, index: int) -> Instance:
        """An entry of the plan, ready to be played."""
        instance = self.plan[index]
        if not instance.file:
            return instance
        stored = self.path.parent / layout.INPUTS / instance.identity
        return instance._replace(packed=stored.read_bytes())

    def instance(self, row: int) -> Instance:
        """The input of a finished case: see its `text()` and `case()`."""
        return self.planned(self.cases["index"][row])

    def output(self, row: int) -> bytes:
        return next(self._logs([row], OUTPUT))

    def stderr(self, row: int) -> bytes:
        return next(self._logs([row], STDERR))

    def source(self) -> dict[str, bytes]:
        """The solver's source files as they were, by relative path."""
        with ZipFile(self.path / layout.SOURCE) as archive:
            return {name: archive.read(name) for name in archive.namelist()}

    def data_digests(self) -> dict[Path, str]:
        """See `RunWriter.note_data`."""
        path = self.path / layout.DATA
        digests = json.loads(path.read_text("utf-8")) if path.exists() else {}
        return {Path(name): digest for name, digest in digests.items()}

    def case_dicts(self) -> list[dict[str, Any]]:
        """The cases as plain values, for JSON and CSV."""
        names, cases = self.problem.columns, self.cases
        columns = [map(plain, cases[name].tolist()) for name in names]
        return [
            dict(zip(names, values, strict=True)) | notes
            for notes, *values in zip(self._notes, *columns, strict=True)
        ]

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
