"""Games to draw, from stored runs or from files."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ahc022.solver.errors import UserError
from ahc022.tester.analysis.comparison import require_comparable
from ahc022.tester.core.numbers import json_number
from ahc022.tester.core.picture import Played, Scene
from ahc022.tester.core.text import as_judge_gives, read_bytes
from ahc022.tester.store.run import Run


def case_ids(run: Run) -> NDArray[np.object_]:
    """Each game's name in an address: its input's key, and a count if the run repeats it.

    So a case has one name in every run, and keeps it while a run grows.
    """
    before: Counter[int] = Counter()
    names = []
    for key in run.cases["key"].tolist():
        names.append(f"{key:x}-{before[key]}" if before[key] else f"{key:x}")
        before[key] += 1
    return np.array(names, dtype=object)


def row_of_case(run: Run, name: str) -> int | None:
    """If the name is of a repeated game that this run lacks, its first game on that input."""
    rows = {case: row for row, case in enumerate(case_ids(run))}
    return rows.get(name, rows.get(name.partition("-")[0]))


def failure(run: Run, row: int) -> str:
    status = run.cases["status"][row]
    return "" if status == "AC" else f"{status}: {run.messages[row]}"


def stored_scene(run: Run, row: int, others: Sequence[Run] = ()) -> Scene:
    """A run's game, and the other runs' games on the same input."""
    seed, games = int(run.cases["seed"][row]), [_played(run, row)]
    for other in others:
        require_comparable(run, other)
        rows = np.flatnonzero(other.cases["key"] == run.cases["key"][row])
        if not rows.size:
            raise UserError(f"run {other.name} has not played seed {seed} of run {run.name}")
        games.append(_played(other, int(rows[0])))
    title = run.plan[run.cases["index"][row]].file or f"Seed {seed}"
    return Scene(title, seed, run.input(row), games, _features(run, row))


def file_scene(source: Path, outputs: Sequence[Path]) -> Scene:
    """Outputs stay bytes, as the judge sees them, so that a garbled one can still be drawn."""
    given, *written = (as_judge_gives(read_bytes(path)) for path in (source, *outputs))
    games = [Played(str(path), output) for path, output in zip(outputs, written, strict=True)]
    return Scene(source.name, int(source.stem) if source.stem.isdecimal() else 0, given, games)


def _features(run: Run, row: int) -> str:
    values = {name: json_number(run.cases[name][row]) for name in run.problem.features}
    return ", ".join(f"{name} = {x:.9g}" for name, x in values.items() if x is not None)


def _played(run: Run, row: int) -> Played:
    score = float(run.cases["score"][row])
    logs = run.output(row), run.stderr(row)
    return Played(run.name, *logs, failure(run, row), score, trace=run.trace(row))
