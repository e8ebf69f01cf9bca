"""A contest's settings and results, which change while the dashboard reads them."""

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
from ahc022.tester.settings import FILE
from ahc022.tester.store import layout
from ahc022.tester.store.migrate import open_run
from ahc022.tester.store.run import Run
from ahc022.tester.workbench import Workbench
from ahc022.visualizer.dashboard.web_visualizer import WebVisualizer

ACTIVE_SECONDS = 30

FolderStamp = dict[str, tuple[int, int]]
"""The time and the size of each file in a folder, by its name."""


class Folders(NamedTuple):
    """The stamps of the runs and studies at one moment, and the names of the active ones.

    One is active if it got a result in the last `ACTIVE_SECONDS`, and no verdict after that.
    """

    runs: dict[str, FolderStamp]
    studies: dict[str, FolderStamp]
    active_runs: list[str]
    active_studies: list[str]


class Results:
    """It reads a run again only when its files have changed. Call `runs` from one thread.

    saved_page: a web visualizer to use in place of the one that the settings name.
    """

    def __init__(self, load: Callable[[], Workbench], saved_page: Path | None = None) -> None:
        self._load, self._saved_page = load, saved_page
        self._runs: dict[str, tuple[FolderStamp, Run]] = {}
        self._read_settings()

    @property
    def bench(self) -> Workbench:
        """It is made again when the settings, or the program of a feature, have changed."""
        if self._settings_stamp() != self._settings or self._has_stale_features():
            self._read_settings()
        return self._bench

    def folders(self) -> Folders:
        root = self._bench.store.root
        runs = {name: _stamp(root / name) for name in self._bench.store.names()}
        studies = {path.name: _stamp(path) for path in (root / layout.STUDIES).glob("[!.]*/")}
        return Folders(runs, studies, _active(runs, layout.RECORDS), _active(studies, "study.db"))

    def stamp(self, folders: Folders) -> str:
        """A text that changes whenever any view may have changed."""
        return digest([folders, self._settings_stamp(), self._has_stale_features()])

    def runs(self, folders: Folders) -> tuple[list[Run], list[str]]:
        """The runs, oldest first, and why any others could not be read.

        They are copies, so that what a view reads of their logs is not kept after it.
        """
        store, runs, errors = self.bench.store, {}, []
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
                errors.append(f"Run {name}: {error}.")
        self._runs = runs
        copies = (copy.copy(run) for _, run in runs.values())
        return sorted(copies, key=lambda run: run.info.started), errors

    def _read_settings(self) -> None:
        bench = self._load()
        page = self._saved_page or bench.settings.visualizer
        self.visualizer = WebVisualizer(page) if page else None
        self._bench = bench
        self._settings = self._settings_stamp()
        self._runs = {}

    def _has_stale_features(self) -> bool:
        return any(each.is_stale for each in self._bench.named_problem.feature_sources.values())

    def _settings_stamp(self) -> int:
        """The time of the settings file. While there is none, it looks where one may appear."""
        settings = self._bench.settings
        places = [folder / FILE for folder in (settings.home, *settings.home.parents)]
        for path in [settings.path] if settings.path else places:
            with suppress(OSError):
                return path.stat().st_mtime_ns
        return 0


def _stamp(folder: Path) -> FolderStamp:
    with suppress(OSError), os.scandir(folder) as entries:  # It may have just been removed.
        return {each.name: (each.stat().st_mtime_ns, each.stat().st_size) for each in entries}
    return {}


def _active(stamps: dict[str, FolderStamp], results: str) -> list[str]:
    """`results` names the file that grows with each result."""
    since = time.time_ns() - ACTIVE_SECONDS * 10**9
    return [
        name
        for name, files in stamps.items()
        if files.get(results, [0])[0] > max(since, files.get(layout.VERDICT, [0])[0])
    ]
