"""Opening a run of any format. All that is known of format 1, which 0.1.0 wrote, is here.

Its files stay as they are, and reading them gives today's values. It kept no programs, so such a
run can be read, compared and scored again, but not played again.
"""

import bz2
import json
import shlex
import zlib
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import cache, cached_property
from pathlib import Path
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from ahc022.solver.errors import UserError
from ahc022.solver.table import Rule, Table
from ahc022.solver.value_text import marked_plain
from ahc022.tester.core.case import content_key
from ahc022.tester.core.game import Status
from ahc022.tester.core.problem import Problem
from ahc022.tester.store import layout
from ahc022.tester.store.damage import SPARE, UNREADABLE, DamagedError, unzipped
from ahc022.tester.store.layout import RunInfo
from ahc022.tester.store.records import NOTES, Records, record_type
from ahc022.tester.store.run import Run

FORMULAS_FROM = 4  # before this format, a parameter's text was never a formula
KEYS_TRIED, SECTOR = 10, 512
FAILED_OUTPUT = 2**18  # how many bytes it kept of a failed game's output


def open_run(path: Path, today: Problem | None = None) -> Run:
    try:
        stored = json.loads((path / layout.INFO).read_bytes())
        if stored["format"] != 1:
            return Run(path, _with_old_text(RunInfo.from_json(stored), today), today)
        problem = stored["problem"]
        problem["kind"] = "external" if problem["tester"] or problem["scorer"] else "ahc022"
        return Format1Run(path, _with_old_text(RunInfo.from_json(stored), today), today)
    except layout.LaterFormatError as error:
        raise UserError(f"cannot read {path / layout.INFO}: {error}") from None
    except UNREADABLE:
        # Users edit this file, so its spare copy is used only when they ask.
        advice = f"; `ahc022 run --resume {shlex.quote(path.name)}` restores it"
        spared = layout.INFO in (unzipped(path / SPARE) or {})
        raise DamagedError(path / layout.INFO, advice if spared else "") from None


def _with_old_text(info: RunInfo, today: Problem | None) -> RunInfo:
    """An old run's parameters, written so that the solver still gets what it got then."""
    if info.format >= FORMULAS_FROM:
        return info
    features = info.features + (today.features if today else ())
    params = (
        Rule({name: marked_plain(value, features) for name, value in values.items()}, ranges)
        for values, ranges in info.params
    )
    return replace(info, params=tuple(params))


def needed_marks(table: Table, features: Collection[str]) -> list[str]:
    """How to write those values of an old study that would no longer be read as plain text."""
    items = dict.fromkeys(item for rule in table for item in rule.values.items())
    return [f'{k} = "{new}"' for k, old in items if (new := marked_plain(old, features)) is not old]


def covered_trials(verdict: Mapping[str, Any], path: Path, ends: Sequence[datetime | None]) -> int:
    """How many trials a study's verdict covers. Format 1 did not say, so its file's time tells."""
    written = datetime.fromtimestamp(path.stat().st_mtime)
    return verdict.get("covers", sum((end or written) <= written for end in ends))


class Format1Run(Run):
    """A run of 0.1.0. Its records have no memory and no checks, and its keys ignore spacing."""

    def __init__(self, path: Path, info: RunInfo, today: Problem | None) -> None:
        super().__init__(path, info, today)
        self.record_type = record_type(info.problem["features"], info.problem["metrics"], {})

    @cached_property
    def cases(self) -> Records:
        """The cases with today's keys. The first few show whether any key has to change."""
        cases, inputs = super().cases, self.path.parent.absolute() / layout.INPUTS
        keys = cases["key"].tolist() if self.info.problem["kind"] == "external" else []
        if any(_key_of_today(inputs, key) != key for key in keys[:KEYS_TRIED]):
            cases["key"] = [_key_of_today(inputs, key) for key in keys]
        return cases

    @cached_property
    def input_names(self) -> list[str]:
        return [case.file and f"{case.key:016x}" for case in self.plan]

    def output_was_cut(self, row: int) -> bool:
        return self.cases["status"][row] != "AC" and len(self.output(row)) == FAILED_OUTPUT

    def snapshot(self, repair: bool = False) -> None:
        return None

    @property
    def _advice(self) -> str:
        return ""

    def _are_whole(self, records: Records) -> NDArray[np.bool_]:
        """Which records look whole. There is no check, so a damaged one's neighbours go too."""
        plausible = np.isin(records["status"], get_args(Status)) & records["log_sizes"].all(axis=1)
        padded = np.concatenate([[True], plausible, [True]])
        whole = padded[:-2] & plausible & padded[2:]
        if whole.any() and self._ends_in_zeros(records[whole]):
            whole[np.flatnonzero(whole)[-1]] = False
        return whole

    def _ends_in_zeros(self, records: Records) -> bool:
        """Whether the last record has lost its last number, which is rarely 0."""
        name, stored = (records.dtype.names or ())[-1], records.tobytes()
        if name == "log_sizes" or stored[-1]:
            return False
        with suppress(UserError, LookupError):
            return bool(records[name][-1] != self.plan[records["index"][-1]].features[name])
        # A metric can be 0, so only zeros from the start of a disk sector count as damage.
        return len(stored.rstrip(b"\0")) <= (len(stored) - 1) // SECTOR * SECTOR

    def _is_whole(self, piece: bytes, row: int, part: int) -> bool:
        with suppress(*UNREADABLE):
            content = json.loads(piece)["data"] if part == NOTES else bz2.decompress(piece)
            return content is not None
        return False


@cache
def _key_of_today(inputs: Path, key: int) -> int:
    with suppress(*UNREADABLE):
        return content_key(zlib.decompress((inputs / f"{key:016x}").read_bytes()))
    return key
