"""One version of a project: which files it has, and their contents, which all runs share."""

import fcntl
import json
import os
import weakref
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import msgspec
import zstandard

from ahc022.tester.core.files import digest_of, write_whole
from ahc022.tester.store.damage import SPARE, DamagedError, read_whole, unzipped
from ahc022.tester.store.layout import IGNORE, make_ignored

SNAPSHOT = "files.json"
BYTE_CODE = "__pycache__"
FILES = ".files"


class File(NamedTuple):
    digest: str
    size: int
    mode: int
    modified: int
    """The time of the last change, in nanoseconds. Caches such as numba's depend on it."""


@dataclass(frozen=True)
class Snapshot:
    """The files of one version. Paths start at the project's home, and may lead out of it.

    version: a digest of the solver's command, code and `data`, without the contest's tools.
    folders: those that were copied. links: the symbolic links in them, and where they lead.
    in_place: what lies in them but was not copied, and is used where it is.
    source: the files that a run shows as its source, by their names there.
    tool: the files that the contest's scorer or tester seems to be made of.
    private: the files that git ignores or other users cannot read. They are played, never shown.
    """

    version: str
    files: Mapping[str, File]
    folders: Sequence[str] = ()
    links: Mapping[str, str] = field(default_factory=dict)
    in_place: Sequence[str] = ()
    source: Mapping[str, str] = field(default_factory=dict)
    tool: Sequence[str] = ()
    private: Sequence[str] = ()

    def differences(self, other: "Snapshot") -> list[str]:
        """The names of the files that differ between the two, or that only one has."""
        ours, theirs = (
            {name: file.digest for name, file in each.files.items()} | dict(each.links)
            for each in (self, other)
        )
        names = {name for name, _ in ours.items() ^ theirs.items()}
        return sorted(name for name in names if BYTE_CODE not in name)

    def with_tool_of(self, today: "Snapshot") -> "Snapshot":
        """The same version, with today's scorer or tester in place of its own."""
        files = {**self.files, **{name: today.files[name] for name in today.tool}}
        links = {name: target for name, target in self.links.items() if name not in today.tool}
        return replace(self, files=files, links=links, tool=today.tool)

    def read_source(self, read: Callable[[str], bytes]) -> dict[str, bytes]:
        return {label: read(self.files[name].digest) for label, name in self.source.items()}

    def save(self, folder: Path) -> None:
        write_whole(folder / SNAPSHOT, json.dumps(vars(self)))


def load_snapshot(folder: Path, repair: bool = False) -> Snapshot | None:
    """The snapshot in a run's or a study's folder, or None if it has none."""
    path = folder / SNAPSHOT
    if not (path.exists() or SNAPSHOT in (unzipped(folder / SPARE) or {})):
        return None
    return read_whole(path, _parse, repair)


def _parse(data: bytes) -> Snapshot:
    # Only Python's JSON takes a name that is not valid text.
    entries = json.loads(data)
    files = {name: msgspec.convert(file, File) for name, file in entries.pop("files").items()}
    snapshot = Snapshot(files=files, **entries)
    if not files.keys() >= set(snapshot.source.values()):
        raise ValueError
    return snapshot


class FileStore:
    """File contents by digest. After an `add`, nothing is deleted until `release` or exit."""

    def __init__(self, results: Path) -> None:
        self.folder = results.absolute() / FILES

    def add(self, content: bytes, mode: int = 0o644) -> str:
        """Store the content, and return its digest. The copy of a private file is private too."""
        fcntl.flock(self._lock, fcntl.LOCK_SH)
        digest = digest_of(content)
        if not self.has(digest):
            write_whole(self.folder / digest, zstandard.compress(content), mode & 0o044 | 0o600)
        return digest

    def release(self) -> None:
        if "_lock" in vars(self):
            fcntl.flock(self._lock, fcntl.LOCK_UN)

    def has(self, digest: str) -> bool:
        with suppress(DamagedError):
            return self.read(digest) is not None
        return False

    def read(self, digest: str) -> bytes:
        with suppress(FileNotFoundError, zstandard.ZstdError, MemoryError):
            content = zstandard.decompress((self.folder / digest).read_bytes())
            if digest_of(content) == digest:
                return content
        raise DamagedError(self.folder / digest)

    def drop_others(self, needed: Callable[[], Collection[str]]) -> None:
        """Delete the files that nothing needs, unless a batch may be about to need them."""
        if not self.folder.is_dir():
            return
        with suppress(BlockingIOError):
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            kept = {IGNORE, *needed()}
            for path in [path for path in self.folder.iterdir() if path.name not in kept]:
                path.unlink()

    @cached_property
    def _lock(self) -> int:
        make_ignored(self.folder.parent)
        self.folder.mkdir(exist_ok=True)
        if not (self.folder / IGNORE).exists():  # also where the user keeps their results in git
            write_whole(self.folder / IGNORE, "*\n")
        descriptor = os.open(self.folder, os.O_RDONLY)
        weakref.finalize(self, os.close, descriptor)
        return descriptor
