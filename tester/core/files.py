"""Helpers for stored files: digests, safe writing, JSON, and names made from the date."""

import hashlib
import json
import os
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path
from typing import Any

from ahc022.solver.errors import UserError


def digest(data: Any) -> str:
    """16 hexadecimal digits that stand for anything that JSON can hold."""
    return digest_of(json.dumps(data, sort_keys=True).encode())[:16]


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a draft to write. If there is no error, it then replaces the file in one step."""
    draft = path.with_name(f".{digest(path.name)}.{os.getpid()}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_whole(path: Path, content: str | bytes, mode: int | None = None) -> None:
    """Replace a file so that no reader or crash sees half of it."""
    write_together({path: (content.encode() if isinstance(content, str) else content, mode)})


def write_together(files: Mapping[Path, tuple[bytes, int | None]]) -> None:
    """Write each content with its mode. No file is replaced until all are on the disk."""
    with ExitStack() as stack:
        for path, (content, mode) in files.items():
            draft = stack.enter_context(replacing(path))
            if mode is not None:
                draft.touch(0o600)
            draft.write_bytes(content)
            if mode is not None:
                draft.chmod(mode)


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise UserError(f"{path} is damaged: {error}") from None


def dated_names(prefix: str = "") -> Iterator[str]:
    """Names made of the date and time, to be tried in turn until one is free."""
    stamp = prefix + time.strftime("%Y%m%d-%H%M%S")
    return (f"{stamp}-{k}" if k > 1 else stamp for k in count(1))
