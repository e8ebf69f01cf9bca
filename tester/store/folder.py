"""A results folder: finding, creating and removing its runs."""

import fcntl
import json
import shutil
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from itertools import count
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from ahc022.solver.errors import UserError
from ahc022.tester.instances import Instance
from ahc022.tester.store import layout
from ahc022.tester.store.layout import RunInfo
from ahc022.tester.store.run import Run
from ahc022.tester.store.writer import RunWriter

RESERVED = ("latest", "best", layout.DEBUG, layout.STUDIES, "reference")


def check_name(name: str) -> str:
    """A run's or study's name, which must be usable as a folder and on a command line."""
    if name.lower() in RESERVED:
        raise UserError(f"the name {name!r} is reserved")
    if not (name.isprintable() and 0 < len(name.encode()) <= 120) or "/" in name or name[0] in ".-":
        raise UserError(
            f"bad name {name!r}: use up to 120 printable characters, "
            "with no / and no leading dot or dash"
        )
    return name


class Store:
    def __init__(self, root: Path) -> None:
        self.root = root

    def names(self) -> list[str]:
        found = (path.parent.name for path in self.root.glob(f"*/{layout.INFO}"))
        return sorted(name for name in found if not name.startswith("."))

    def runs(self) -> list[Run]:
        """Every run, oldest first. Only the small `run.json` is read until more is asked for."""
        runs = (Run(self.root / name) for name in self.names())
        return sorted(runs, key=lambda run: run.info.started)

    def open(self, name: str) -> Run:
        return Run(self._path(name))

    def check_free(self, name: str) -> None:
        if (self.root / check_name(name)).exists():
            raise UserError(
                f"the name {name} is taken in {self.root}: choose another, or --resume {name}"
            )

    def create(
        self, name: str | None, info: RunInfo, plan: Sequence[Instance], source: Mapping[str, bytes]
    ) -> RunWriter:
        """Start a run. It appears whole or not at all. With no name, it is named by the time."""
        with self._locked() as scratch:
            name = self._free_name() if name is None else name
            self.check_free(name)
            for instance in plan:
                stored = self.root / layout.INPUTS / instance.identity
                if instance.file and not stored.exists():
                    stored.parent.mkdir(exist_ok=True)
                    (scratch / "input").write_bytes(instance.packed)
                    (scratch / "input").rename(stored)
            _write_header(scratch, info, plan, source)
            return RunWriter(scratch.rename(self.root / name))

    def remove(self, names: Sequence[str]) -> None:
        """Delete runs, and the input files that no other run needs."""
        paths = [self._path(name) for name in dict.fromkeys(names)]
        with self._locked() as scratch:
            for path in paths:
                with (path / layout.RECORDS).open("ab") as records:
                    try:
                        fcntl.flock(records, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    except BlockingIOError:
                        raise UserError(f"run {path.name} is still being played") from None
            for path in paths:
                path.rename(scratch / path.name)
            self._drop_unused_inputs()

    def _drop_unused_inputs(self) -> None:
        if not (stored := list(self.root.glob(f"{layout.INPUTS}/*"))):
            return
        try:
            needed = {instance.identity for run in self.runs() for instance in run.plan}
        except (UserError, OSError, ValueError):  # a run that cannot be read may need any of them
            return
        for path in stored:
            if path.name not in needed:
                path.unlink()

    def _path(self, name: str) -> Path:
        if name not in (names := self.names()):
            if name and (study := self.root / layout.STUDIES / name).is_dir():
                raise UserError(
                    f"{name} is a study, not a run: `ahc022 report` charts it, "
                    f"and deleting {study} removes it"
                )
            hint = "".join(f" (did you mean {near}?)" for near in get_close_matches(name, names, 1))
            raise UserError(f"there is no run {name!r} in {self.root}{hint}")
        return self.root / name

    def _free_name(self) -> str:
        stamp = time.strftime("%Y%m%d-%H%M%S")
        names = (f"{stamp}-{k}" if k > 1 else stamp for k in count(1))
        return next(name for name in names if not (self.root / name).exists())

    @contextmanager
    def _locked(self) -> Iterator[Path]:
        """Exclude other creators and removers, and lend an empty scratch folder."""
        self.root.mkdir(parents=True, exist_ok=True)
        scratch = self.root / ".scratch"
        with (self.root / ".lock").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            shutil.rmtree(scratch, ignore_errors=True)
            scratch.mkdir()
            try:
                yield scratch
            finally:
                shutil.rmtree(scratch, ignore_errors=True)


def _write_header(
    path: Path, info: RunInfo, plan: Sequence[Instance], source: Mapping[str, bytes]
) -> None:
    entries = [
        {"seed": seed, "features": features, "fixed": fixed, "file": file, "key": f"{key:x}"}
        for seed, features, fixed, file, key, _ in plan
    ]
    (path / layout.INFO).write_text(json.dumps(info.to_json(), indent=1) + "\n", "utf-8")
    (path / layout.PLAN).write_text(json.dumps(entries), "utf-8")
    (path / layout.RECORDS).touch()
    (path / layout.LOGS).touch()
    with ZipFile(path / layout.SOURCE, "w", ZIP_DEFLATED) as archive:
        for name, content in source.items():
            archive.writestr(name, content)
