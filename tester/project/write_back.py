"""Giving the user the files that a solver wrote in its sandbox. None is left half written."""

import filecmp
import os
import shutil
import tempfile
from collections.abc import Collection, Iterator
from pathlib import Path

from ahc022.tester.core.files import digest_of, replacing
from ahc022.tester.core.notices import log
from ahc022.tester.project.files import is_cargo_target, label
from ahc022.tester.project.sandbox import VIEW, Sandbox
from ahc022.tester.store.snapshot import BYTE_CODE, File


def write_back(sandbox: Sandbox, aside: Path) -> None:
    """Lines that were added to the end of a file are added to the real one.

    Any other file that the user has changed meanwhile stays theirs, and the solver's goes `aside`.
    """
    home = sandbox.project.home
    for copy in _regular_files(sandbox.root, list(map(sandbox.path, sandbox.own))):
        real = Path("/", copy.relative_to(sandbox.root))
        old, status = sandbox.files.get(real), copy.stat()
        if old and (old.size, old.modified) == (status.st_size, status.st_mtime_ns):
            continue
        try:
            if not _delivered(copy, real, old, home) and BYTE_CODE not in real.parts:
                _copy_whole(copy, place := aside / label(real, home))
                log.warning(f"Your {real.name} has changed, so the solver's is in {place}")
        except OSError as error:
            place = Path(tempfile.mkdtemp(), real.name)
            copy.rename(place)
            log.warning(f"Cannot write {real} ({error.strerror}), so the solver's is in {place}")


def _delivered(copy: Path, real: Path, old: File | None, home: Path) -> bool:
    if not os.path.lexists(real):
        if home.is_dir():
            _copy_whole(copy, real)
        return home.is_dir()
    if old and _appended(copy, real, old):
        return True
    if old and real.stat().st_size == old.size and digest_of(real.read_bytes()) == old.digest:
        _copy_whole(copy, real)
        return True
    return filecmp.cmp(copy, real, shallow=False)


def _appended(copy: Path, real: Path, old: File) -> bool:
    """Whether the solver only added lines. If the disk fills, the real file gets none of them."""
    with copy.open("rb") as written:
        start = written.read(old.size)
        if not (start.endswith(b"\n") and digest_of(start) == old.digest):
            return False
        size = real.stat().st_size
        try:
            with real.open("ab") as file:
                shutil.copyfileobj(written, file)
        except OSError:
            os.truncate(real, size)
            raise
    return True


def _copy_whole(source: Path, destination: Path) -> None:
    destination.parent.mkdir(parents=True, exist_ok=True)
    with replacing(destination) as draft:
        shutil.copy2(source, draft)


def _regular_files(folder: Path, skipped: Collection[Path]) -> Iterator[Path]:
    """Without Cargo's cache, a Python environment, or what a scorer wrote."""
    with os.scandir(folder) as listing:
        entries = list(listing)
    for entry in entries:
        if entry.is_file(follow_symlinks=False):
            yield Path(entry)
        elif entry.is_dir(follow_symlinks=False) and not entry.name.startswith(VIEW):
            path = Path(entry)
            if not (path in skipped or is_cargo_target(path) or (path / "pyvenv.cfg").exists()):
                yield from _regular_files(path, skipped)
