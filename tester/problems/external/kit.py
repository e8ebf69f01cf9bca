"""A contest's official kit: the folder, usually `tools/`, with its generator, scorer and inputs."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ahc022.tester.core.text import read_text

PROGRAMS = ("gen", "vis", "tester")
LEVELS_UP = 3


class Kit(NamedTuple):
    folder: Path

    @property
    def inputs(self) -> Path | None:
        folder = self.folder / "in"
        return folder if any(folder.glob("*.txt")) else None

    def source(self, name: str) -> Path | None:
        path = self.folder / "src" / "bin" / f"{name}.rs"
        return path if path.is_file() else None

    def ready(self, name: str) -> Path | None:
        """The built program or the script of that name. A kit for Windows has them at its top."""
        paths = [self.folder / "target" / "release" / name, self.folder / name]
        found = [path for path in paths if path.is_file() and os.access(path, os.X_OK)]
        script = self.folder / f"{name}.py"
        return found[0] if found else script if script.is_file() else None

    def has(self, name: str) -> bool:
        return bool(self.source(name) or self.ready(name))

    def library(self) -> str:
        """The source that its programs share."""
        return "\n".join(map(read_text, sorted(self.folder.glob("src/*.rs"))))

    def is_kit(self) -> bool:
        """Whether the folder is a kit. It takes two signs, as a solver's project may show one."""
        count = sum(map(self.has, PROGRAMS))
        cases = bool(self.inputs) or (self.folder / "seeds.txt").is_file()
        named = self.folder.resolve().name.lower().startswith("tools")
        return (count > 0) + cases + named >= 2 or sum(bool(self.source(p)) for p in PROGRAMS) >= 2


def find_kit(folder: Path) -> Kit | None:
    """The nearest kit: below this folder, the folder itself, or `tools` a little way up."""
    for place in _places(folder):
        with suppress(OSError):  # it is not ours to read
            if (kit := Kit(place)).is_kit():
                return kit
    return None


def _places(folder: Path) -> Iterator[Path]:
    yield from (folder / "tools", folder / "tools" / "tools", folder)
    if folder.resolve() not in (Path.home(), Path("/tmp"), Path("/")):
        yield from sorted(folder.glob("[!.]*/"))
    for _ in range(LEVELS_UP):
        if (folder / ".git").exists():
            return
        folder = folder / ".."
        yield folder / "tools"
        if folder.resolve().name == "tools":
            yield folder
