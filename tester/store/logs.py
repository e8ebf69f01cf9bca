"""Reading a run's logs: each case's notes, output and stderr."""

import bz2
import json
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from ahc022.tester.store.damage import UNREADABLE
from ahc022.tester.store.records import LOG_CHECKS, Records

NOTES, OUTPUT, STDERR = range(3)


def pieces(path: Path, records: Records, rows: Iterable[int], part: int) -> Iterator[bytes | None]:
    """That part of each row's logs as it is stored, or None if it is damaged."""
    offsets, sizes = records["log_offset"].tolist(), records["log_sizes"]
    checks = records[LOG_CHECKS][:, part] if LOG_CHECKS in (records.dtype.names or ()) else None
    with ExitStack() as stack:
        file: BinaryIO = BytesIO()
        with suppress(OSError):
            file = stack.enter_context(path.open("rb", buffering=0))
        end = file.seek(0, 2)
        for row in rows:
            *before, size = sizes[row, : part + 1].tolist()
            if (start := offsets[row] + sum(before)) + size > end:
                yield None
                continue
            file.seek(start)
            piece = file.read(size)
            whole = _unpacks(piece, part) if checks is None else zlib.crc32(piece) == checks[row]
            yield piece if whole else None


def _unpacks(piece: bytes, part: int) -> bool:
    with suppress(*UNREADABLE):
        return (json.loads(piece)["data"] if part == NOTES else bz2.decompress(piece)) is not None
    return False
