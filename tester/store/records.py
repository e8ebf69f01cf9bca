"""A run's games on the disk: the records of `cases.bin`, and their pieces of `logs.bin`."""

import base64
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

import msgspec
import numpy as np
from numpy.typing import NDArray

from ahc022.tester.core.game import Trace

Records = NDArray[np.void]

# A record is these fields, a float for each of the problem's features and metrics, and LAST_FIELDS.
FIELDS = {
    "index": "<u4",
    "seed": "<u8",
    "key": "<u8",
    "status": "<U3",
    "score": "<f8",
    "seconds": "<f8",
    "log_offset": "<u8",
    "log_sizes": "(3,)<u4",
}
MEMORY = "memory"  # in MiB
LOG_CHECKS, CHECK = "log checks", "record check"  # with a space, which no feature's name has
LAST_FIELDS = {MEMORY: "<f8", LOG_CHECKS: "(3,)<u4", CHECK: "<u8"}
MULTIPLIER = 0x9E3779B97F4A7C15
NOTES, OUTPUT, STDERR = range(3)


def record_type(
    features: Sequence[str], metrics: Sequence[str], last: Mapping[str, str] = LAST_FIELDS
) -> np.dtype[np.void]:
    return np.dtype(
        [*FIELDS.items(), *((name, "<f8") for name in (*features, *metrics)), *last.items()]
    )


def checks_of(records: Records) -> NDArray[np.uint64]:
    """1 + Σ wₖ · MULTIPLIERᵏ modulo 2⁶⁴, over the 32-bit words w₁, w₂, … before the check.

    Unlike a CRC, numpy computes it for a whole file at once.
    """
    words = records.view("<u4").reshape(len(records), records.itemsize // 4)[:, :-2]
    return words @ _powers(words.shape[1]) + np.uint64(1)


@cache
def _powers(count: int) -> NDArray[np.uint64]:
    return np.cumprod(np.full(count, MULTIPLIER, np.uint64), dtype=np.uint64)


def last_of_each(records: Records) -> Records:
    """The latest record of each case, in the planned order."""
    backwards = records[::-1]
    return backwards.take(np.unique(backwards["index"], return_index=True)[1])


def packed_trace(trace: Trace) -> str:
    """The trace as one short text, so that the rest of a game's notes is quick to read."""
    return base64.b64encode(zlib.compress(msgspec.json.encode(trace))).decode()


def unpacked_trace(packed: str | None) -> Trace:
    return msgspec.json.decode(zlib.decompress(base64.b64decode(packed))) if packed else {}


def pieces(path: Path, records: Records, rows: Iterable[int], part: int) -> Iterator[bytes | None]:
    """That part of each row's logs as it is stored, or None if it is cut off."""
    offsets, sizes = records["log_offset"].tolist(), records["log_sizes"]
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
            yield file.read(size)
