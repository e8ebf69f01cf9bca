"""Adding cases to a run. Both files are only appended to, and a case's record goes last."""

import bz2
import fcntl
import json
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Self

import numpy as np

from ahc022.solver.errors import UserError
from ahc022.tester.outcome import Outcome
from ahc022.tester.store import layout
from ahc022.tester.store.run import Run


class RunWriter:
    """The only writer of a run, for as long as it is open."""

    def __init__(self, path: Path) -> None:
        self._records = (path / layout.RECORDS).open("ab")
        try:
            fcntl.flock(self._records, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self._records.close()
            raise UserError(f"run {path.name} is being played by another process") from None
        self._logs = (path / layout.LOGS).open("ab")
        self.run = Run(path)  # the cases that had finished when it was opened
        self._records.truncate(self.run.cases.nbytes)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        with self._records, self._logs:
            pass

    def note_data(self, digests: Mapping[Path, str]) -> None:
        """Record the digests of the other files that the solver seems to read."""
        draft = self.run.path / f".{layout.DATA}"
        draft.write_text(json.dumps({str(path): digests[path] for path in digests}), "utf-8")
        draft.rename(self.run.path / layout.DATA)

    def add(self, index: int, outcome: Outcome) -> None:
        """Save the outcome of the plan's case number `index`."""
        problem, instance = self.run.problem, self.run.plan[index]
        notes = json.dumps({"message": outcome.message, "data": dict(outcome.data)}).encode()
        parts = [notes, bz2.compress(outcome.output, 1), bz2.compress(outcome.stderr, 1)]
        record = (
            *(index, instance.seed, outcome.key, outcome.status, outcome.score, outcome.seconds),
            *(self._logs.tell(), list(map(len, parts))),
            *(instance.features[name] for name in problem.features),
            *(outcome.metrics.get(name, math.nan) for name in problem.metrics),
        )
        self._logs.write(b"".join(parts))
        self._logs.flush()
        self._records.write(np.array(record, self.run.cases.dtype).tobytes())
        self._records.flush()
