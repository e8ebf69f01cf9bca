"""The contents of snapshots' files, compressed, and shared by all runs and studies."""

import fcntl
import hashlib
import os
import weakref
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import zstandard

from ahc022.tester.core.files import write_whole
from ahc022.tester.store.damage import DamagedError

FILES, IGNORE = ".files", ".gitignore"


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def unpacked(packed: bytes, digest: str) -> bytes | None:
    """None if it is damaged."""
    with suppress(zstandard.ZstdError, MemoryError):
        if digest_of(content := zstandard.decompress(packed)) == digest:
            return content
    return None


class FileStore:
    """Once it has been added to, nothing is dropped from it while this object lives."""

    def __init__(self, results: Path) -> None:
        self.folder = results.absolute() / FILES

    def add(self, content: bytes, mode: int = 0o644) -> str:
        """Gives the digest. A damaged copy is replaced. A private file's copy is private."""
        fcntl.flock(self._lock, fcntl.LOCK_SH)
        digest = digest_of(content)
        if not self.has(digest):
            write_whole(self.folder / digest, zstandard.compress(content), mode & 0o044 | 0o600)
        return digest

    def has(self, digest: str) -> bool:
        return unpacked(self.packed(digest), digest) is not None

    def packed(self, digest: str) -> bytes:
        try:
            return (self.folder / digest).read_bytes()
        except FileNotFoundError:
            return b""

    def read(self, digest: str) -> bytes:
        if (content := unpacked(self.packed(digest), digest)) is None:
            raise DamagedError(self.folder / digest)
        return content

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
        self.folder.mkdir(parents=True, exist_ok=True)
        if not (self.folder / IGNORE).exists():  # it holds files that git is told to leave out
            write_whole(self.folder / IGNORE, "*\n")
        descriptor = os.open(self.folder, os.O_RDONLY)
        weakref.finalize(self, os.close, descriptor)
        return descriptor
