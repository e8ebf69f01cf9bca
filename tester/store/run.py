"""Reading one stored run."""

import bz2
import json
import shlex
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ahc022.solver.errors import UserError
from ahc022.tester.core.case import Case
from ahc022.tester.core.files import read_json, write_whole
from ahc022.tester.core.game import Trace
from ahc022.tester.core.numbers import json_number, plain_tree
from ahc022.tester.core.problem import Problem
from ahc022.tester.store import layout
from ahc022.tester.store.damage import UNREADABLE, DamagedError, read_whole, unzipped, warn
from ahc022.tester.store.layout import RunInfo, problem_from
from ahc022.tester.store.records import (
    CHECK,
    LOG_CHECKS,
    NOTES,
    OUTPUT,
    STDERR,
    Records,
    checks_of,
    last_of_each,
    pieces,
    record_type,
    unpacked_trace,
)
from ahc022.tester.store.snapshot import FileStore, Snapshot, load_snapshot

STDERR_CUT = b"\n[... cut ...]\n"  # it stands for the middle of a long stderr
CUT_NOTE = "MiB of its output are kept"  # how the message ends if a failed game's output was cut


class Run:
    """The finished cases of a run. Methods take a `row`, which is a position in `cases`.

    today: the problem as the settings have it now. It is the run's `problem` if they are of the
        same contest, so that features which were added later apply.
    """

    def __init__(self, path: Path, info: RunInfo, today: Problem | None = None) -> None:
        self.path, self.name, self.info = path, path.name, info
        self.record_type = record_type(info.stored_features, info.problem["metrics"])
        stored = problem_from(info.problem)
        name = stored.name
        if name == Path(info.home).name and not Path(info.home).exists() and today:
            # It was named after its folder, which has been renamed or moved with its results.
            holds_it = any(folder.name == today.name for folder in path.absolute().parents)
            name = today.name if holds_it else name
        identity = info.problem["kind"], name, stored.maximize
        self.problem = today if today and today.identity == identity else stored
        self.played_problem = self.problem if type(stored) is Problem else stored
        """The problem with the scorer or tester that the run had, to resume the run with."""

    @cached_property
    def records(self) -> Records:
        """The undamaged records as they are stored, in the planned order."""
        path, data = self.path / layout.RECORDS, None
        with suppress(OSError):
            data = path.read_bytes()
        kind = self.record_type
        records = np.frombuffer(data or b"", kind, len(data or b"") // kind.itemsize)
        whole = self._are_whole(records) & (records["index"] < self.info.planned)
        if data is None or whole.sum() * kind.itemsize != len(data):
            warn(path, self._advice)
        return last_of_each(records if whole.all() else records[whole])

    @cached_property
    def lacking(self) -> list[int]:
        """The plan's cases that are not finished, or whose logs are damaged."""
        whole = np.ones(len(self.records), bool)
        for part in (NOTES, OUTPUT, STDERR):
            found = self._pieces(range(len(whole)), part)
            whole &= np.array([piece is not None for piece in found], bool)
        if not whole.all():
            warn(self.path / layout.LOGS, self._advice)
        return sorted(set(range(self.info.planned)) - set(self.records["index"][whole].tolist()))

    @property
    def scorer_group(self) -> str:
        """A name that is the same for all runs of a problem whose scores may be compared."""
        alike = [name for name, same in self.agreed.items() if same]
        return alike[-1] if alike else self.info.judging

    @cached_property
    def agreed(self) -> dict[str, bool]:
        """For each scorer group that has scored its outputs again, whether the scores agreed."""
        return self._noted(layout.AGREED)

    def note_agreement(self, group: str, same: bool) -> None:
        self.agreed.pop(group, None)
        self.agreed[group] = same
        with suppress(PermissionError):
            write_whole(self.path / layout.AGREED, json.dumps(self.agreed))

    @cached_property
    def cases(self) -> Records:
        """A structured array in the planned order, such as `cases["score"]` and `cases["N"]`.

        It has the columns of `records.FIELDS`, the metrics, the memory, and the problem's features
        as they are named today. A failed case has score 0 and NaN metrics. Equal keys mean equal
        inputs, in any run.
        """
        problem, records = self.problem, self.records
        wanted = record_type(problem.features, problem.metrics)
        if wanted == records.dtype and problem.features == problem.input_features:
            return records
        features = problem.with_formulas(self._input_features() | self._command_features())
        cases = np.zeros(len(records), wanted)
        for name in wanted.names or ():
            stored = records[name] if name in (records.dtype.names or ()) else None
            if stored is not None or wanted[name].kind == "f":
                cases[name] = features.get(name, np.nan if stored is None else stored)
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
            Case(e.seed, e.features, e.fixed, e.file, int(e.key, 16)) for e in self._plan_entries
        ]

    @cached_property
    def input_names(self) -> list[str]:
        """For each case of the plan, the file in `layout.INPUTS` that has its text, if one does."""
        return [entry.input for entry in self._plan_entries]

    @cached_property
    def verdict(self) -> dict[str, Any]:
        """What the race or sweep that played it found. Empty for any other run."""
        return self._noted(layout.VERDICT)

    def note_verdict(self, verdict: Mapping[str, Any]) -> None:
        self.verdict = plain_tree(verdict)
        write_whole(self.path / layout.VERDICT, json.dumps(self.verdict) + "\n")

    @property
    def tools(self) -> list[str]:
        """The digests of the scorers or testers that are known to give all of its scores."""
        with suppress(*UNREADABLE):
            return [self.info.tool, *json.loads((self.path / layout.TOOLS).read_bytes())]
        return [self.info.tool]

    def note_tool(self, tool: str) -> None:
        with suppress(PermissionError):
            write_whole(self.path / layout.TOOLS, json.dumps([*self.tools[1:], tool]))

    @property
    def loads(self) -> NDArray[np.float64]:
        """Each game's share of a core and the speed of that core, or NaN. See `Outcome.load`."""
        return np.array([notes.get("load") or [np.nan] * 2 for notes in self._notes]).reshape(-1, 2)

    @property
    def is_pinned(self) -> bool:
        return (self.path / layout.PIN).exists()

    def set_comment(self, comment: str) -> None:
        """Change the comment. The rest of `run.json` stays as it is, in its own format."""
        path = self.path / layout.INFO
        write_whole(path, json.dumps(read_json(path) | {"comment": comment}, indent=1) + "\n")
        self.info = replace(self.info, comment=comment)

    def other_differences(self, other: "Run") -> list[str]:
        """The names of the data files and programs that differ. Some of them may be private."""
        with suppress(UserError):  # The list of a run's files may be damaged.
            if (ours := self.snapshot()) and (theirs := other.snapshot()):
                source = {*ours.source.values(), *theirs.source.values()}
                return [name for name in ours.differences(theirs) if name not in source]
        return []

    def require_cases(self) -> None:
        if not len(self.cases):
            raise UserError(f"run {self.name} has no finished case yet")

    def row_of(self, seed: int) -> int:
        if seed not in (seeds := self.cases["seed"].tolist()):
            raise UserError(f"run {self.name} has no finished case with seed {seed}")
        return seeds.index(seed)

    def planned(self, index: int) -> Case:
        """A case of the plan with the text of its input, ready to be played."""
        case, name = self.plan[index], self.input_names[index]
        if not name:
            return case
        path = self.path.parent / layout.INPUTS / name
        try:
            case = case._replace(packed=path.read_bytes())
            case.unpacked()
        except UNREADABLE:
            raise DamagedError(path, f". It held the input {case.file}") from None
        return case

    def case(self, row: int) -> Case:
        return self.planned(self.records["index"][row])

    def input(self, row: int) -> bytes:
        return self.problem.input_of(self.case(row))

    def output(self, row: int) -> bytes:
        return self._log(row, OUTPUT)

    def stderr(self, row: int) -> bytes:
        return self._log(row, STDERR)

    def trace(self, row: int) -> Trace:
        return next(self.traces([row]))

    def traces(self, rows: Sequence[int]) -> Iterator[Trace]:
        return (unpacked_trace(notes.get("trace")) for notes in self._read_notes(rows))

    def output_was_cut(self, row: int) -> bool:
        return self.cases["status"][row] != "AC" and self.messages[row].endswith(CUT_NOTE)

    def snapshot(self, repair: bool = False) -> Snapshot | None:
        """The run's copy of the project, or None if it kept no programs."""
        return load_snapshot(self.path, repair)

    def source(self) -> dict[str, bytes]:
        """The solver's source files as they were, by relative path."""
        path = self.path / layout.SOURCE
        files = unzipped(path)
        with suppress(UserError):  # the snapshot has the very names, which a zip file cannot hold
            if snapshot := self.snapshot():
                exact = snapshot.read_source(FileStore(self.path.parent).read)
                if files is None:
                    warn(path, ", so the run's other copy of the source is used")
                return exact
        if files is None:
            raise DamagedError(path)
        return files

    def case_dicts(self) -> list[dict[str, Any]]:
        """The cases as plain values, for JSON and CSV."""
        names, cases = self.problem.columns, self.cases
        columns = [map(json_number, cases[name].tolist()) for name in names]
        return [
            dict(zip(names, values, strict=True)) | {key: notes[key] for key in ("message", "data")}
            for notes, *values in zip(self._notes, *columns, strict=True)
        ]

    def _noted(self, name: str) -> dict[str, Any]:
        """The JSON object in one of the run's files. Empty if that is missing or damaged."""
        with suppress(*UNREADABLE):
            return dict(json.loads((self.path / name).read_bytes()).items())
        return {}

    def _input_features(self) -> dict[str, Any]:
        """The features in the inputs. They are read again if their names have changed."""
        names = self.problem.input_features
        if names == self.info.problem["features"][: len(names)]:
            return {name: self.records[name] for name in names}
        known = _features_by_key(self.path.parent, self.problem.identity, names)
        keys = self.records["key"].tolist()
        for row in [row for row, key in enumerate(keys) if key not in known]:
            with suppress(UserError, OSError):  # an input that lacks them, or is lost
                known[keys[row]] = [np.nan] * len(names)
                features = self.problem.read_features(self.input(row), "")
                known[keys[row]] = [features[name] for name in names]
        rows = np.array([known[key] for key in keys], float).reshape(len(keys), len(names))
        return dict(zip(names, rows.T, strict=True))

    def _command_features(self) -> dict[str, Any]:
        """The features that today's commands print, or the stored ones if there are no settings."""
        problem, records = self.problem, self.records
        stored = {*self.info.stored_features} & {*problem.command_features}
        return {name: records[name] for name in stored} | {
            name: source.values(records["key"].tolist(), self.case, problem.input_of)
            for name, source in problem.feature_sources.items()
        }

    @property
    def _advice(self) -> str:
        return f"; `ahc022 run --resume {shlex.quote(self.name)}` plays the cases that it lost"

    @cached_property
    def _plan_entries(self) -> list[layout.Planned]:
        return read_whole(self.path / layout.PLAN, layout.parse_plan)

    @cached_property
    def _notes(self) -> list[dict[str, Any]]:
        """The notes of every game, without the traces, which are large."""
        return [notes | {"trace": None} for notes in self._read_notes(range(len(self.records)))]

    def _read_notes(self, rows: Sequence[int]) -> Iterator[dict[str, Any]]:
        for piece in self._pieces(rows, NOTES):
            if piece is None:
                warn(self.path / layout.LOGS, self._advice)
            yield json.loads(piece) if piece else {"message": "", "data": {}}

    def _log(self, row: int, part: int) -> bytes:
        [piece] = self._pieces([row], part)
        if piece is None:
            raise DamagedError(self.path / layout.LOGS, self._advice)
        return bz2.decompress(piece)

    def _pieces(self, rows: Sequence[int], part: int) -> Iterator[bytes | None]:
        """One part of each row's logs, or None where it is damaged."""
        found = pieces(self.path / layout.LOGS, self.records, rows, part)
        for row, piece in zip(rows, found, strict=True):
            yield piece if piece is not None and self._is_whole(piece, row, part) else None

    def _are_whole(self, records: Records) -> NDArray[np.bool_]:
        return records[CHECK] == checks_of(records)

    def _is_whole(self, piece: bytes, row: int, part: int) -> bool:
        return bool(zlib.crc32(piece) == self.records[LOG_CHECKS][row, part])


@cache
def _features_by_key(results: Path, problem: object, names: object) -> dict[int, list[float]]:
    """A cache that the runs of a problem share, so that each input is read only once."""
    return {}
