"""A results folder: finding, creating and removing its runs."""

import fcntl
import json
import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from difflib import get_close_matches
from pathlib import Path

from ahc022.solver.errors import UserError
from ahc022.tester.core.case import Case
from ahc022.tester.core.files import dated_names, digest_of, write_whole
from ahc022.tester.core.notices import log
from ahc022.tester.core.problem import Problem
from ahc022.tester.core.text import decode
from ahc022.tester.store import layout
from ahc022.tester.store.damage import SPARE, read_whole, zipped
from ahc022.tester.store.layout import RunInfo, make_ignored
from ahc022.tester.store.migrate import open_run
from ahc022.tester.store.run import Run
from ahc022.tester.store.snapshot import SNAPSHOT, FileStore, Snapshot, load_snapshot
from ahc022.tester.store.writer import RunWriter

RESERVED = ("latest", "best", "pinned", layout.DEBUG, layout.STUDIES, "reference")
STUDY_LOCK = "lock"  # held by every process that works on a study


def check_name(name: str) -> str:
    """A run's or study's name, which must be usable as a folder and on a command line."""
    if name.lower() in RESERVED:
        raise UserError(f"the name {name!r} is reserved")
    fits = name.isprintable() and 0 < len(os.fsencode(name)) <= 120
    if not fits or "/" in name or name[0] in ".-":
        raise UserError(
            f"bad name {name!r}: use up to 120 printable characters, "
            "with no / and no leading dot or dash"
        )
    return name


class Store:
    """A results folder. `today` is the problem of the settings file; see `Run`."""

    def __init__(self, root: Path, today: Problem | None = None) -> None:
        self.root, self.today = root, today

    def names(self) -> list[str]:
        """The names of the runs, including those that have lost a file."""
        patterns = (f"[!.]*/{name}" for name in (layout.INFO, layout.RECORDS))
        return sorted({path.parent.name for each in patterns for path in self.root.glob(each)})

    def study_names(self) -> list[str]:
        return sorted(path.name for path in self.root.glob(f"{layout.STUDIES}/*/"))

    def runs(self) -> list[Run]:
        """Every run that opens, oldest first. Only the small `run.json` is read for now."""
        runs = []
        for name in self.names():
            try:
                runs.append(open_run(self.root / name, self.today))
            except (UserError, OSError) as error:
                log.error(f"skipping run {name}: {error}")
        return sorted(runs, key=lambda run: run.info.started)

    def open(self, name: str) -> Run:
        return open_run(self._path(name), self.today)

    def repair(self, name: str) -> None:
        """If a run has this name and its `run.json` is damaged, restore that from its copy."""
        if name in self.names() and (self.root / name / SPARE).exists():
            with suppress(layout.LaterFormatError):
                read_whole(self.root / name / layout.INFO, RunInfo.parse, repair=True)

    def pin(self, run: Run, pinned: bool = True) -> None:
        """Pin or unpin a run. A problem has at most one pinned run."""
        same = [each for each in self.runs() if each.problem.identity == run.problem.identity]
        for other in same if pinned else [run]:
            (other.path / layout.PIN).unlink(missing_ok=True)
        if pinned:
            (run.path / layout.PIN).touch()

    def aside(self) -> Path:
        """The path of a new folder for files that would be lost. The folder is not created."""
        folders = (self.root / layout.WRITTEN / name for name in dated_names())
        return next(folder for folder in folders if not folder.exists())

    def numbered_names(self, name: str | None, ends: Sequence[object]) -> list[str]:
        """A free name NAME-END for each of these ends. With no name, NAME is the date and time."""
        each = ([f"{stem}-{end}" for end in ends] for stem in ([name] if name else dated_names()))
        names = next(names for names in each if name or set(self.names()).isdisjoint(names))
        for numbered in names:
            self.check_free(numbered)
        return names

    def check_free(self, name: str | None) -> None:
        if name is not None and (self.root / check_name(name)).exists():
            raise UserError(
                f"the name {name} is taken in {self.root}: choose another, or --resume {name}"
            )

    def create(
        self,
        name: str | None,
        info: RunInfo,
        plan: Sequence[Case],
        source: Mapping[str, bytes],
        snapshot: Snapshot | None = None,
    ) -> RunWriter:
        """Start a run. It appears whole or not at all. With no name, it is named by the time."""
        with self._locked() as scratch:
            if name is None:
                name = next(name for name in dated_names() if not (self.root / name).exists())
            self.check_free(name)
            inputs = [self._add_input(case.packed) if case.file else "" for case in plan]
            _write_header(scratch, info, plan, inputs, source, snapshot)
            return RunWriter(scratch.rename(self.root / name), self.today)

    def remove(self, names: Sequence[str], studies: Sequence[str] = ()) -> None:
        """Delete runs and studies, and the inputs and programs that nothing else needs."""
        if unknown := set(studies) - set(self.study_names()):
            raise UserError(f"there is no study {min(unknown)!r} in {self.root}")
        locks = {self._path(name) / layout.RECORDS: "run" for name in names}
        locks |= {self.root / layout.STUDIES / name / STUDY_LOCK: "study" for name in studies}
        with self._locked() as scratch, ExitStack() as held:
            for path, kind in locks.items():
                try:
                    fcntl.flock(held.enter_context(path.open("ab")), fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    raise UserError(f"{kind} {path.parent.name} is still being played") from None
            for number, path in enumerate(locks):
                path.parent.rename(scratch / str(number))
            with suppress(UserError, OSError):  # a run that cannot be read may need any of them
                self._drop_unused_inputs()
            with suppress(UserError, OSError):
                FileStore(self.root).drop_others(self.needed_files)

    def _add_input(self, packed: bytes) -> str:
        path = self.root / layout.INPUTS / digest_of(packed)[:32]
        if not (path.exists() and path.read_bytes() == packed):
            path.parent.mkdir(exist_ok=True)
            write_whole(path, packed)
        return path.name

    def _drop_unused_inputs(self) -> None:
        if stored := list(self.root.glob(f"{layout.INPUTS}/*")):
            runs = (open_run(self.root / name) for name in self.names())
            needed = {name for run in runs for name in run.input_names}
            for path in stored:
                if path.name not in needed:
                    path.unlink()

    def needed_files(self) -> set[str]:
        """The digests of the files that some run or study holds."""
        runs = (self.root / name for name in self.names())
        studies = (self.root / layout.STUDIES / name for name in self.study_names())
        snapshots = filter(None, map(load_snapshot, (*runs, *studies)))
        return {file.digest for snapshot in snapshots for file in snapshot.files.values()}

    def _path(self, name: str) -> Path:
        if name not in (names := self.names()):
            if name in self.study_names():
                raise UserError(f"{name} is a study, not a run: `ahc022 report` charts it")
            hint = "".join(f" (did you mean {near}?)" for near in get_close_matches(name, names, 1))
            raise UserError(f"there is no run {name!r} in {self.root}{hint}")
        return self.root / name

    @contextmanager
    def _locked(self) -> Iterator[Path]:
        """Lock out others who create or remove runs, and give an empty scratch folder."""
        make_ignored(self.root)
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
    path: Path,
    info: RunInfo,
    plan: Sequence[Case],
    inputs: Sequence[str],
    source: Mapping[str, bytes],
    snapshot: Snapshot | None,
) -> None:
    entries = [
        {"seed": seed, "features": features, "fixed": fixed, "file": file}
        | {"key": f"{key:x}", "input": stored}
        for (seed, features, fixed, file, key, _), stored in zip(plan, inputs, strict=True)
    ]
    (path / layout.INFO).write_text(json.dumps(info.to_json(), indent=1) + "\n", "utf-8")
    (path / layout.PLAN).write_text(json.dumps(entries), "utf-8")
    (path / layout.RECORDS).touch()
    (path / layout.LOGS).touch()
    (path / layout.SOURCE).write_bytes(
        zipped({decode(os.fsencode(name)): content for name, content in source.items()})
    )
    if snapshot:
        snapshot.save(path)
    spared = [layout.INFO, layout.PLAN, *([SNAPSHOT] if snapshot else [])]
    (path / SPARE).write_bytes(zipped({name: (path / name).read_bytes() for name in spared}))
