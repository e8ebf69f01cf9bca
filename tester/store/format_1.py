"""What reading a run of format 1 needs: it has other keys, and no checksums."""

import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

from ahc022.solver.errors import UserError
from ahc022.tester.core.case import Case, content_key
from ahc022.tester.store.damage import UNREADABLE
from ahc022.tester.store.records import Records

KEYS_TRIED, SECTOR = 10, 512


def keys_of_today(records: Records, inputs: Path) -> list[int]:
    """Format 1 ignored all spacing. That shows in the first inputs, if it matters to any."""
    keys = records["key"].tolist()
    if all(_key_of_today(inputs, key) == key for key in keys[:KEYS_TRIED]):
        return keys
    return [_key_of_today(inputs, key) for key in keys]


def ends_in_zeros(records: Records, plan: Callable[[], list[Case]]) -> bool:
    """Whether the last record has lost its last number, which is rarely 0."""
    name = (records.dtype.names or ())[-1]
    if not len(records) or name == "log_sizes" or records[-1:].tobytes()[-1]:
        return False
    with suppress(UserError):
        planned = plan()[records["index"][-1]].features
        if name in planned:
            return bool(records[name][-1] != planned[name])
    # A metric can be 0, so only zeros from the start of a disk sector count as damage.
    stored = records.tobytes()
    return len(stored.rstrip(b"\0")) <= (len(stored) - 1) // SECTOR * SECTOR


@cache
def _key_of_today(inputs: Path, key: int) -> int:
    with suppress(*UNREADABLE):
        return content_key(zlib.decompress((inputs / f"{key:016x}").read_bytes()))
    return key
