"""The files that the contest's scorer or tester seems to be made of.

This is a guess, and no score rests on it: it only decides how many stored outputs `judging`
scores again.
"""

import os
import re
import shutil
from collections.abc import Collection, Sequence
from pathlib import Path

from ahc022.tester.batch.project_files import absolute
from ahc022.tester.core.command import plain_words

MAX_SCRIPT_BYTES = 2**20
NAME = re.compile(r"[\w.-]+")
IMPORT = re.compile(r"(?m)(?:(?:^|;)\s*(?:import|from)\b|\brequire\b)([^\n;#]*)")


def in_project(command: Sequence[str], files: Collection[Path]) -> set[Path]:
    """Those of `files` whose names are in the command, or in a script that is found in this way."""
    found: set[Path] = set()
    texts = [" ".join(command)]
    while texts:
        text = texts.pop()
        names = set(NAME.findall(text))
        modules = set(re.findall(r"\w+", " ".join(IMPORT.findall(text))))
        names |= {module + suffix for module in modules for suffix in (".py", ".js", ".rb")}
        for path in [path for path in files if path.name in names and path not in found]:
            found.add(path)
            texts.append(_script(path))
    return found


def outside(command: Sequence[str], home: Path, copied: Collection[Path]) -> list[object]:
    """The size and time of each file that the command names and no copy holds, as on the PATH."""
    marks: list[object] = []
    for word in plain_words(command):
        path = Path(shutil.which(word) or home) if "/" not in word else absolute(home, word)
        if os.path.isfile(path) and path.resolve() not in copied:  # noqa: PTH113 (a long word)
            marks.append((word, path.stat().st_size, path.stat().st_mtime_ns))
    return marks


def _script(path: Path) -> str:
    try:
        with path.open("rb") as file:
            start = file.read(MAX_SCRIPT_BYTES)
    except OSError:
        return ""
    return "" if b"\0" in start else os.fsdecode(start)
