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
    """A file that the solver merely mentions is its log, and is let go, if it has changed by the
    end of the first case. Otherwise it is taken for the solver's data.
    """

    def __init__(self, contents: Mapping[Path, bytes], mentioned: Iterable[Path]) -> None:
        self._unsure = set(mentioned) - contents.keys()
        self._stamps: dict[Path, object] = {path: _stamp(path) for path in self._unsure}
        self.data = {path: file_digest(path) for path in self._unsure}
        self._code = {path: hashlib.sha256(text).hexdigest() for path, text in contents.items()}

    def check(self) -> None:
        for path in self._unsure:
            if _stamp(path) != self._stamps[path]:
                del self.data[path]
        self._unsure = set()
        for path, expected in (self._code | self.data).items():
            if (stamp := _stamp(path)) != self._stamps.get(path, "unseen"):
                if file_digest(path) != expected:
                    raise SolverChanged(path)
                self._stamps[path] = stamp


def file_digest(path: Path) -> str:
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
