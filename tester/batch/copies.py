"""A snapshot as real files in a private folder, and what a solver writes there."""

import filecmp
import os
import shutil
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from pathlib import Path

from ahc022.tester.batch.project_files import absolute, is_cargo_target, is_code
from ahc022.tester.batch.snapshot import label
from ahc022.tester.core.solver import in_copy
from ahc022.tester.store.snapshot import BYTE_CODE, File, Snapshot, digest_of

Read = Callable[[str], bytes]
"""Gives a file's content by its digest."""


def unpack(snapshot: Snapshot, home: Path, root: Path, read: Read, own: Collection[Path]) -> None:
    """What is not in the snapshot, such as `../lib`, becomes a link to the real thing.

    own: folders that get no such links, as the batch fills them.
    """
    copied = {*own, *(absolute(home, name) for name in snapshot.folders)}
    places = [absolute(home, name) for name in (*snapshot.files, *snapshot.links)]
    for folder in copied | {place.parent for place in places}:
        in_copy(root, folder).mkdir(parents=True, exist_ok=True)
    for name, file in snapshot.files.items():
        copy = in_copy(root, absolute(home, name))
        copy.write_bytes(read(file.digest))
        copy.chmod(file.mode)
        os.utime(copy, ns=(file.modified, file.modified))
    for name, target in snapshot.links.items():
        link = absolute(home, name)
        with suppress(FileExistsError):
            in_copy(root, link).symlink_to(os.path.relpath(absolute(home, target), link.parent))

    def link_to(real: Path) -> None:
        try:
            in_copy(root, real).symlink_to(real)
        except FileExistsError:
            if real not in copied and not in_copy(root, real).is_symlink():
                with suppress(OSError):  # it is a file, or is not on this machine
                    for path in list(real.iterdir()):
                        link_to(path)
        except FileNotFoundError:  # it lies in a folder that is itself read in place
            pass

    for real in (Path("/"), *(absolute(home, name) for name in snapshot.in_place)):
        link_to(real)


def share(source: str, destination: str) -> None:
    """Copy a file for one worker. A link is quicker, and will do for what no tool writes over."""
    if is_code(Path(source)):
        os.link(source, destination)
    else:
        shutil.copy2(source, destination)


def give_back(
    snapshot: Snapshot, home: Path, root: Path, own: Collection[Path], aside: Path
) -> list[Path]:
    """Put the files that were written in a copy into the project.

    Lines added to the end of a file are added to the real one. Any other file that the user has
    changed meanwhile stays theirs: the solver's goes below `aside`, and those are returned.
    """
    before = {absolute(home, name): file for name, file in snapshot.files.items()}
    put_aside = []
    for copy in _regular_files(root, [in_copy(root, folder) for folder in own]):
        real = Path("/", copy.relative_to(root))
        old, status = before.get(real), copy.stat()
        if old and (old.size, old.modified) == (status.st_size, status.st_mtime_ns):
            continue
        if not _delivered(copy, real, old, home) and BYTE_CODE not in real.parts:
            put_aside.append(_copied(copy, aside / label(real, home)))
    return put_aside


def _delivered(copy: Path, real: Path, old: File | None, home: Path) -> bool:
    try:
        if not os.path.lexists(real):
            return home.is_dir() and bool(_copied(copy, real))
        if old is None:
            return filecmp.cmp(copy, real, shallow=False)
        with copy.open("rb") as written:
            start = written.read(old.size)
            if start.endswith(b"\n") and digest_of(start) == old.digest:
                with real.open("ab") as file:
                    shutil.copyfileobj(written, file)
                return True
        if real.stat().st_size == old.size and digest_of(real.read_bytes()) == old.digest:
            return bool(_copied(copy, real))
        return filecmp.cmp(copy, real, shallow=False)
    except OSError:
        return False


def _copied(source: Path, destination: Path) -> Path:
    destination.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy2(source, destination)
    return destination


def _regular_files(folder: Path, skipped: Collection[Path]) -> Iterator[Path]:
    with os.scandir(folder) as listing:
        entries = list(listing)
    for entry in entries:
        if entry.is_file(follow_symlinks=False):
            yield Path(entry)
        elif entry.is_dir(follow_symlinks=False):
            path = Path(entry)
            if path not in skipped and not is_cargo_target(path):
                yield from _regular_files(path, skipped)
