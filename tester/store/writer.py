"""Adding cases to a run. Both files are only appended to, and a case's record goes last."""

import bz2
import fcntl
import json
import math
import zlib
from pathlib import Path
from typing import Self

import numpy as np

from ahc022.solver.errors import UserError
from ahc022.tester.core.game import Outcome
from ahc022.tester.core.problem import Problem
from ahc022.tester.store import layout
from ahc022.tester.store.damage import read_whole
from ahc022.tester.store.migrate import open_run
from ahc022.tester.store.records import CHECK, checks_of, packed_trace


class RunWriter:
    """Adds games to a run. While it is open, no other process can write to that run."""

    def __init__(self, path: Path, today: Problem | None = None) -> None:
        self._records = (path / layout.RECORDS).open("ab")
        try:
            fcntl.flock(self._records, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self._records.close()
            raise UserError(f"run {path.name} is being played by another process") from None
        try:
            read_whole(path / layout.PLAN, layout.parse_plan, repair=True)
            self.run = open_run(path, today)  # the cases that had finished when it was opened
            self._drop_damage()
            self._logs = (path / layout.LOGS).open("ab")
        except BaseException:
            self._records.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        with self._records, self._logs:
            pass

    def add(self, index: int, outcome: Outcome) -> None:
        """Save the outcome of the plan's case number `index`."""
        info, case = self.run.info, self.run.plan[index]
        notes: dict[str, object] = {"message": outcome.message, "data": dict(outcome.data)}
        if outcome.load:
            notes["load"] = [float(f"{x:.4g}") for x in outcome.load]
        if outcome.trace:
            notes["trace"] = packed_trace(outcome.trace)
        logs = (bz2.compress(log, 1) for log in (outcome.output, outcome.stderr))
        parts = [json.dumps(notes).encode(), *logs]
        record = (
            *(index, case.seed, outcome.key, outcome.status, outcome.score, outcome.seconds),
            *(self._logs.tell(), list(map(len, parts))),
            *(case.features[name] for name in info.stored_features),
            *(outcome.metrics.get(name, math.nan) for name in info.problem["metrics"]),
            *(outcome.memory / 2**20 or math.nan, list(map(zlib.crc32, parts)), 0),
        )
        stored = np.array([record], self.run.record_type)
        stored[CHECK] = checks_of(stored)
        self._logs.write(b"".join(parts))
        self._logs.flush()
        self._records.write(stored.tobytes())
        self._records.flush()

    def _drop_damage(self) -> None:
        """Remove damaged records, and make sure that new logs do not overlap any record's own."""
        records, path = self.run.records, self.run.path
        if records.nbytes != (path / layout.RECORDS).stat().st_size:
            with (path / layout.RECORDS).open("r+b") as file:  # in place, as it bears the lock
                file.write(records[np.argsort(records["log_offset"])].tobytes())
                file.truncate()
        end = int((records["log_offset"] + records["log_sizes"].sum(axis=1)).max(initial=0))
        with (path / layout.LOGS).open("ab") as logs:
            logs.truncate(max(end, logs.tell()))
