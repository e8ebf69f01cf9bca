"""The plumbing that stored runs and studies share: digests, whole writes, JSON and dated names."""

import hashlib
import json
import os
import time
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any

from ahc022.solver.errors import UserError


def digest(data: Any) -> str:
    """16 hexadecimal digits that stand for anything that JSON can hold."""
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()[:16]


def write_whole(path: Path, content: str | bytes, mode: int | None = None) -> None:
    """Replace a file at one stroke, so that no reader or crash sees half of it."""
    draft = path.with_name(f".{path.name[:50]}.{os.getpid()}")
    try:
        if mode is not None:
            draft.touch(0o600)
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        if mode is not None:
            draft.chmod(mode)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise UserError(f"{path} is damaged: {error}") from None


def dated_names(prefix: str = "") -> Iterator[str]:
    """Names made of the date and time, to be tried in turn until one is free."""
    stamp = prefix + time.strftime("%Y%m%d-%H%M%S")
    return (f"{stamp}-{k}" if k > 1 else stamp for k in count(1))
