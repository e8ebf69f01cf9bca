"""Reporting stored files that are damaged or missing, and using a run's spare copies."""

import zlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import TypeVar
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from ahc022.solver.errors import UserError
from ahc022.tester.core.files import write_whole
from ahc022.tester.core.notices import log

SPARE = "spare.zip"
EMPTY_ZIP_BYTES = 22
# What reading and parsing raise when the bytes are not those that were written.
UNREADABLE = (
    *(OSError, EOFError, ValueError, LookupError, TypeError, AttributeError, RuntimeError),
    *(OverflowError, BadZipFile, zlib.error),
)

T = TypeVar("T")


class DamagedError(UserError):
    def __init__(self, path: Path, advice: str = "") -> None:
        state = "damaged" if path.exists() else "missing"
        super().__init__(f"{path} is {state}{advice}")


def warn(path: Path, advice: str = "") -> None:
    """Say that a file is damaged or missing. It is said once, until the file changes."""
    changed = path.stat().st_mtime_ns if path.exists() else 0
    _say_once(str(DamagedError(path, advice)), path.absolute(), changed)


@cache
def _say_once(message: str, path: Path, changed: int) -> None:
    log.error(message)


def zipped(files: Mapping[str, bytes]) -> bytes:
    with ZipFile(packed := BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def unzipped(path: Path) -> dict[str, bytes] | None:
    """The files in a zip archive, or None if it is damaged."""
    with suppress(*UNREADABLE), ZipFile(path) as archive:
        if archive.namelist() or path.stat().st_size == EMPTY_ZIP_BYTES:
            return {name: archive.read(name) for name in archive.namelist()}
    return None


def read_whole(path: Path, parse: Callable[[bytes], T], repair: bool = False) -> T:
    """Parse a file, or its spare copy if it is damaged. `repair` also restores the file."""
    with suppress(*UNREADABLE):
        return parse(path.read_bytes())
    try:
        spare = (unzipped(path.with_name(SPARE)) or {})[path.name]
        parsed = parse(spare)
    except UNREADABLE:
        raise DamagedError(path) from None
    warn(path, ", so its spare copy is used")
    if repair:
        write_whole(path, spare)
    return parsed
