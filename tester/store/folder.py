"""A results folder: finding, creating and removing its runs."""

import fcntl
import json
import os
import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from difflib import get_close_matches
from pathlib import Path

from ahc022.solver.errors import UserError
from ahc022.tester.core.case import Case
from ahc022.tester.core.files import dated_names, write_whole
from ahc022.tester.core.text import decode
from ahc022.tester.store import layout
from ahc022.tester.store.damage import SPARE, read_whole, zipped
from ahc022.tester.store.layout import RunInfo
from ahc022.tester.store.run import ProblemOf, Run
from ahc022.tester.store.snapshot import SNAPSHOT, FileStore, Snapshot, digest_of, load_snapshot
from ahc022.tester.store.writer import RunWriter

RESERVED = ("latest", "best", "pinned", layout.DEBUG, layout.STUDIES, "reference")
STUDY_LOCK = "lock"  # held by everyone who is at work on a study


def check_name(name: str) -> str:
    """A run's or study's name, which must be usable as a folder and on a command line."""
    if name.lower() in RESERVED:
        raise UserError(f"the name {name!r} is reserved")
    if (
        not (name.isprintable() and 0 < len(os.fsencode(name)) <= 120)
        or "/" in name
        or name[0] in ".-"
    ):
        raise UserError(
            f"bad name {name!r}: use up to 120 printable characters, "
            "with no / and no leading dot or dash"
        )
    return name


class Store:
    def __init__(self, root: Path, problem_of: ProblemOf = layout.problem_from) -> None:
        self.root, self.problem_of = root, problem_of

    def names(self) -> list[str]:
        """Of the runs, also of those that have lost a file."""
        marks = (layout.INFO, layout.RECORDS)
        return sorted({path.parent.name for name in marks for path in self._each(name)})

    def study_names(self) -> list[str]:
        return sorted(path.name for path in self.root.glob(f"{layout.STUDIES}/*/"))

    def runs(self) -> list[Run]:
        """Every run that opens, oldest first. Only the small `run.json` is read for now."""
        runs = []
        for name in self.names():
            try:
                runs.append(Run(self.root / name, self.problem_of))
            except (UserError, OSError) as error:
                print(f"ahc022: skipping run {name}: {error}", file=sys.stderr)
        return sorted(runs, key=lambda run: run.info.started)

    def open(self, name: str) -> Run:
        return Run(self._path(name), self.problem_of)

    def mend(self, name: str) -> None:
        """If it is a run's name, replace a damaged `run.json` by its spare copy."""
        if name in self.names():
            with suppress(layout.LaterFormatError):
                read_whole(self.root / name / layout.INFO, RunInfo.parse, mend=True)

    def check_free(self, name: str) -> None:
        if (self.root / check_name(name)).exists():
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
            return RunWriter(scratch.rename(self.root / name), self.problem_of)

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
                FileStore(self.root).drop_others(self._needed_files)

    def _add_input(self, packed: bytes) -> str:
        path = self.root / layout.INPUTS / digest_of(packed)[:32]
        if not (path.exists() and path.read_bytes() == packed):
            path.parent.mkdir(exist_ok=True)
            write_whole(path, packed)
        return path.name

    def _drop_unused_inputs(self) -> None:
        if stored := list(self.root.glob(f"{layout.INPUTS}/*")):
            needed = {each for name in self.names() for each in Run(self.root / name).input_names}
            for path in stored:
                if path.name not in needed:
                    path.unlink()

    def _needed_files(self) -> set[str]:
        runs = (self.root / name for name in self.names())
        studies = (self.root / layout.STUDIES / name for name in self.study_names())
        snapshots = filter(None, map(load_snapshot, (*runs, *studies)))
        return {file.digest for snapshot in snapshots for file in snapshot.files.values()}

    def _each(self, name: str) -> Iterator[Path]:
        """That file of every run."""
        return self.root.glob(f"[!.]*/{name}")

    def _path(self, name: str) -> Path:
        if name not in (names := self.names()):
            if name in self.study_names():
                raise UserError(f"{name} is a study, not a run: `ahc022 report` charts it")
            hint = "".join(f" (did you mean {near}?)" for near in get_close_matches(name, names, 1))
            raise UserError(f"there is no run {name!r} in {self.root}{hint}")
        return self.root / name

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
