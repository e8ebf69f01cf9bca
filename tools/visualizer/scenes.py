"""Games to draw, from stored runs or from files."""

import codecs
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ahc022.solver.errors import UserError
from ahc022.tester.core.picture import Played, Scene
from ahc022.tester.core.text import MAX_FILE_BYTES, as_judge_gives, read_bytes
from ahc022.tester.store.run import Run


def case_label(run: Run, row: int) -> str:
    return run.plan[run.cases["index"][row]].file or f"Seed {run.cases['seed'][row]}"


def failure(run: Run, row: int) -> str:
    status = run.cases["status"][row]
    return "" if status == "AC" else f"{status}: {run.messages[row]}"


def stored_scene(run: Run, row: int, others: Sequence[Run] = ()) -> Scene:
    """A run's game, and the other runs' games on the same input."""
    seed, games = int(run.cases["seed"][row]), [_played(run, row)]
    for other in others:
        rows = np.flatnonzero(other.cases["key"] == run.cases["key"][row])
        if not rows.size:
            raise UserError(f"run {other.name} has not played seed {seed} of run {run.name}")
        games.append(_played(other, int(rows[0])))
    return Scene(case_label(run, row), seed, run.input(row), games)


def file_scene(source: Path, outputs: Sequence[Path]) -> Scene:
    given = as_judge_gives(read_bytes(source))
    seed = int(source.stem) if source.stem.isdecimal() else 0
    return Scene(source.name, seed, given, [Played(str(path), _output(path)) for path in outputs])


def _played(run: Run, row: int) -> Played:
    score = float(run.cases["score"][row])
    return Played(run.name, run.output(row), run.stderr(row), failure(run, row), score)


def _output(path: Path) -> bytes:
    """Kept as bytes, as the judge sees it: garbage is a fault to draw, and no error."""
    with path.open("rb") as file:
        output = file.read(MAX_FILE_BYTES)
        if file.read(1):
            raise UserError(f"{path} is over {MAX_FILE_BYTES >> 20} MiB; draw its start instead")
    return output.removeprefix(codecs.BOM_UTF8)
