"""A results folder that is being written to, as the dashboard reads it."""

import copy
import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ahc022.solver.errors import UserError
from ahc022.tester.core.files import digest
from ahc022.tester.core.problem import FeatureError
from ahc022.tester.store import layout
from ahc022.tester.store.folder import Store
from ahc022.tester.store.migrate import open_run
from ahc022.tester.store.run import Run
from ahc022.tester.workbench import Workbench

ACTIVE_SECONDS = 30  # what was written to this lately counts as being at work

FolderStamp = tuple[tuple[str, int, int], ...]
"""The name, size and time of each file in a folder."""


class Folders(NamedTuple):
    """The stamps of the runs and studies at one moment, and the names of those at work."""

    runs: dict[str, FolderStamp]
    studies: dict[str, FolderStamp]
    active_runs: list[str]
    active_studies: list[str]


class ReadStore(Store):
    """The runs as they were at one moment. `problems` says why any is missing."""

    def __init__(self, store: Store, runs: list[Run], problems: list[str]) -> None:
        super().__init__(store.root, store.today)
        self._runs, self.problems = runs, problems

    def runs(self) -> list[Run]:
        return self._runs


class Results:
    """It reads a run again only when its files have changed. Call `store` from one thread."""

    def __init__(self, load: Callable[[], Workbench]) -> None:
        self._load, self._bench = load, load()
        self._settings = self._settings_stamp()
        self._runs: dict[str, tuple[FolderStamp, Run]] = {}

    @property
    def bench(self) -> Workbench:
        """As the settings file, and the programs of its features, have it now."""
        if (stamp := self._settings_stamp()) != self._settings or self._has_stale_features():
            self._bench, self._settings, self._runs = self._load(), stamp, {}
        return self._bench

    def folders(self) -> Folders:
        root = self._bench.store.root
        runs = {name: _stamp(root / name) for name in self._bench.store.names()}
        studies = {path.name: _stamp(path) for path in (root / layout.STUDIES).glob("[!.]*/")}
        return Folders(runs, studies, _active(runs), _active(studies))

    def stamp(self, folders: Folders) -> str:
        """It changes when any view may have."""
        return digest([folders, self._settings_stamp(), self._has_stale_features()])

    def store(self, folders: Folders) -> ReadStore:
        """Its runs are copies, so that what a view reads of their logs is not kept after it."""
        store, runs, problems = self.bench.store, {}, []
        for name, stamp in folders.runs.items():
            if name in self._runs and self._runs[name][0] == stamp:
                runs[name] = self._runs[name]
                continue
            try:
                run = open_run(store.root / name, store.today)
                run.records = run.cases  # With new features, it would hold every game twice.
                runs[name] = stamp, run
            except FeatureError:
                raise
            except (UserError, OSError) as error:
                problems.append(f"Run {name}: {error}.")
        self._runs = runs
        copies = (copy.copy(run) for _, run in runs.values())
        return ReadStore(store, sorted(copies, key=lambda run: run.info.started), problems)

    def _has_stale_features(self) -> bool:
        return any(each.is_stale for each in self._bench.named_problem.feature_sources.values())

    def _settings_stamp(self) -> int:
        with suppress(OSError):
            return path.stat().st_mtime_ns if (path := self._bench.settings.path) else 0
        return 0


def _stamp(folder: Path) -> FolderStamp:
    with suppress(OSError), os.scandir(folder) as entries:  # it may have just been removed
        found = [(entry.name, entry.stat()) for entry in entries]
        return tuple(sorted((name, status.st_size, status.st_mtime_ns) for name, status in found))
    return ()


def _active(stamps: dict[str, FolderStamp]) -> list[str]:
    since = time.time_ns() - ACTIVE_SECONDS * 10**9
    return [name for name, stamp in stamps.items() if any(file[2] > since for file in stamp)]
