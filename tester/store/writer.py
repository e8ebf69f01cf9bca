"""Adding cases to a run. Both files are only appended to, and a case's record goes last."""

import bz2
import fcntl
import json
import math
from pathlib import Path
from typing import Self

import numpy as np

from ahc022.solver.errors import UserError
from ahc022.tester.core.outcome import Outcome
from ahc022.tester.store import layout
from ahc022.tester.store.run import ProblemOf, Run


class RunWriter:
    """The only writer of a run, for as long as it is open."""

    def __init__(self, path: Path, problem_of: ProblemOf = layout.problem_from) -> None:
        self._records = (path / layout.RECORDS).open("ab")
        try:
            fcntl.flock(self._records, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self._records.close()
            raise UserError(f"run {path.name} is being played by another process") from None
        self._logs = (path / layout.LOGS).open("ab")
        self.run = Run(path, problem_of)  # the cases that had finished when it was opened
        self._records.truncate(self.run.records.nbytes)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        with self._records, self._logs:
            pass

    def add(self, index: int, outcome: Outcome) -> None:
        """Save the outcome of the plan's case number `index`."""
        problem, case = self.run.info.problem, self.run.plan[index]
        notes = json.dumps({"message": outcome.message, "data": dict(outcome.data)}).encode()
        parts = [notes, bz2.compress(outcome.output, 1), bz2.compress(outcome.stderr, 1)]
        record = (
            *(index, case.seed, outcome.key, outcome.status, outcome.score, outcome.seconds),
            *(self._logs.tell(), list(map(len, parts))),
            *(case.features[name] for name in problem["features"]),
            *(outcome.metrics.get(name, math.nan) for name in problem["metrics"]),
            outcome.memory / 2**20 or math.nan,
        )
        stored = self.run.record_type  # format 1 ends before the memory
        self._logs.write(b"".join(parts))
        self._logs.flush()
        self._records.write(np.array(record[: len(stored.names or ())], stored).tobytes())
        self._records.flush()
