"""What a user may change about a stored run: its comment, and whether it is the pinned one."""

import json
from collections.abc import Iterable
from dataclasses import replace

from ahc022.tester.core.files import read_json, write_whole
from ahc022.tester.store import layout
from ahc022.tester.store.run import Run

PIN = "pinned"  # an empty file in the run's folder


def set_comment(run: Run, comment: str) -> None:
    """The rest of the file stays as it is, in the format that it has."""
    path = run.path / layout.INFO
    write_whole(path, json.dumps(read_json(path) | {"comment": comment}, indent=1) + "\n")
    run.info = replace(run.info, comment=comment)


def is_pinned(run: Run) -> bool:
    return (run.path / PIN).exists()


def pin(run: Run, instead_of: Iterable[Run]) -> None:
    (run.path / PIN).touch()
    for other in instead_of:
        if other.path != run.path:
            unpin(other)


def unpin(run: Run) -> None:
    (run.path / PIN).unlink(missing_ok=True)
