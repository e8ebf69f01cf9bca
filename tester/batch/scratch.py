"""Temporary folders that do not pile up, even when their process is killed before it can tidy."""

import fcntl
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

PREFIX = "ahc022-"
LOCK = ".ahc022-scratch"


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A private folder, which is locked while in use. Making one removes the abandoned ones."""
    _sweep()
    with TemporaryDirectory(prefix=PREFIX, ignore_cleanup_errors=True) as name:
        draft = Path(name, "lock")
        with draft.open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            draft.rename(draft.with_name(LOCK))  # so that no sweep finds it before it is locked
            yield Path(name)


def _sweep() -> None:
    for folder in Path(gettempdir()).glob(f"{PREFIX}*"):
        with suppress(OSError):  # it is in use, or is not one of these
            if folder.lstat().st_uid == os.getuid():
                with (folder / LOCK).open("r+") as lock:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    shutil.rmtree(folder)
