"""The records of `cases.bin`, and telling the whole ones from the damaged."""

from collections.abc import Sequence
from functools import cache
from typing import get_args

import numpy as np
from numpy.typing import NDArray

from ahc022.tester.core.game import Status

Records = NDArray[np.void]

# A record is these fields, then a float for each of the problem's features and metrics.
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
SINCE_FORMAT_2 = {MEMORY: "<f8", LOG_CHECKS: "(3,)<u4", CHECK: "<u8"}
MULTIPLIER = 0x9E3779B97F4A7C15


def record_type(features: Sequence[str], metrics: Sequence[str], format: int) -> np.dtype[np.void]:
    numbers = dict.fromkeys([*features, *metrics], "<f8")
    return np.dtype(list((FIELDS | numbers | (SINCE_FORMAT_2 if format > 1 else {})).items()))


def checks_of(records: Records) -> NDArray[np.uint64]:
    """1 + Σ wₖ · MULTIPLIERᵏ modulo 2⁶⁴, over the 32-bit words w₁, w₂, … before the check.

    Unlike a CRC, numpy computes it for a whole file at once.
    """
    words = records.view("<u4").reshape(len(records), records.itemsize // 4)[:, :-2]
    return words @ _powers(words.shape[1]) + np.uint64(1)


@cache
def _powers(count: int) -> NDArray[np.uint64]:
    return np.cumprod(np.full(count, MULTIPLIER, np.uint64), dtype=np.uint64)


def whole_records(data: bytes, kind: np.dtype[np.void], planned: int) -> tuple[Records, bool]:
    """Those that can be trusted, in the file's order, and whether that is all of the file."""
    records = np.frombuffer(data, kind, len(data) // kind.itemsize)
    if CHECK in (kind.names or ()):
        whole = records[CHECK] == checks_of(records)
    else:
        # With no check to go by, damage may reach unseen into the records on either side.
        plausible = np.isin(records["status"], get_args(Status)) & records["log_sizes"].all(axis=1)
        padded = np.concatenate([[True], plausible, [True]])
        whole = padded[:-2] & plausible & padded[2:]
    whole &= records["index"] < planned
    kept = records if whole.all() else records[whole]
    return kept, kept.nbytes == len(data)


def last_of_each(records: Records) -> Records:
    """In the planned order. A case that was played again has its later record."""
    backwards = records[::-1]
    return backwards.take(np.unique(backwards["index"], return_index=True)[1])
