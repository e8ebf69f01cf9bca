"""One version of a project: which files it has. Their contents are in the `FileStore`."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import msgspec

from ahc022.tester.core.files import write_whole
from ahc022.tester.store.damage import SPARE, read_whole, unzipped

SNAPSHOT = "files.json"
BYTE_CODE = "__pycache__"


class File(NamedTuple):
    digest: str
    size: int
    mode: int
    modified: int
    """In nanoseconds. Caches such as numba's go by it."""


@dataclass(frozen=True)
class Snapshot:
    """Paths are relative to the project's home, and may lead out of it.

    version: a digest of the solver's command, code and `data`, without the contest's tools.
    folders: those that were copied. links: the symbolic links in them, and where they lead.
    in_place: what lies in them but was not copied, and is used where it is.
    source: the files that a run shows as its source, by their names there.
    tool: the files that the contest's scorer or tester seems to be made of.
    """

    version: str
    files: Mapping[str, File]
    folders: Sequence[str] = ()
    links: Mapping[str, str] = field(default_factory=dict)
    in_place: Sequence[str] = ()
    source: Mapping[str, str] = field(default_factory=dict)
    tool: Sequence[str] = ()

    def differences(self, other: "Snapshot") -> list[str]:
        """The files that only one has, or that hold something else."""
        ours, theirs = (
            {name: file.digest for name, file in each.files.items()} | dict(each.links)
            for each in (self, other)
        )
        names = {name for name, _ in ours.items() ^ theirs.items()}
        return sorted(name for name in names if BYTE_CODE not in name)

    def read_source(self, read: Callable[[str], bytes]) -> dict[str, bytes]:
        return {label: read(self.files[name].digest) for label, name in self.source.items()}

    def save(self, folder: Path) -> None:
        write_whole(folder / SNAPSHOT, json.dumps(vars(self)))


def load_snapshot(folder: Path, mend: bool = False) -> Snapshot | None:
    """A run's or a study's. Format 1 kept none."""
    path = folder / SNAPSHOT
    if not (path.exists() or SNAPSHOT in (unzipped(folder / SPARE) or {})):
        return None
    return read_whole(path, _parse, mend)


def _parse(data: bytes) -> Snapshot:
    # Only Python's JSON takes a name that is not valid text.
    entries = json.loads(data)
    files = {name: msgspec.convert(file, File) for name, file in entries.pop("files").items()}
    snapshot = Snapshot(files=files, **entries)
    if not files.keys() >= set(snapshot.source.values()):
        raise ValueError
    return snapshot
