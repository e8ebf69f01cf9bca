"""Noticing a change in the files of a solver that could not be copied."""

import hashlib
from collections.abc import Iterable, Mapping
from pathlib import Path

from ahc022.solver.errors import UserError


class SolverChanged(UserError):
    def __init__(self, path: Path | str) -> None:
        super().__init__(
            f"{path} has changed, so playing on would mix two versions of the solver; "
            "the cases finished before the change are unaffected"
        )


class Guard:
    """`contents` must stay as they are. A file that is only `mentioned` is the solver's log if it
    has changed by the end of the first case, and otherwise its `data`.
    """

    def __init__(self, contents: Mapping[Path, bytes], mentioned: Iterable[Path]) -> None:
        self._code = {path: hashlib.sha256(text).hexdigest() for path, text in contents.items()}
        self._unsure = {path for path in mentioned if path not in contents and path.stat().st_size}
        self._stamps = {path: _stamp(path) for path in self._unsure}
        self.data = {path: _digest(path) for path in self._unsure}

    def expect(self, data: Mapping[Path, str]) -> None:
        """Hold the solver to the `data` of an earlier batch."""
        self.data |= data
        self._unsure -= data.keys()
        self._stamps = {path: self._stamps[path] for path in self._unsure}
        self._compare({path: data[path] for path in data if path.exists()})

    def check(self) -> None:
        """To be called after a case ends, and before its result is believed."""
        while self._unsure:
            path = self._unsure.pop()
            if _stamp(path) != self._stamps[path]:
                del self.data[path]
        self._compare(self._code | {path: self.data[path] for path in self.data if path.exists()})

    def _compare(self, digests: Mapping[Path, str]) -> None:
        for path, expected in digests.items():
            if (stamp := _stamp(path)) != self._stamps.get(path, "unseen"):
                if _digest(path) != expected:
                    raise SolverChanged(path)
                self._stamps[path] = stamp


def _digest(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""


def _stamp(path: Path) -> object:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
