"""A user's program that reads a case and prints one feature of it.

Its values are kept by the cases' keys, in a file that is named after the program's content. Each
line of that file is a JSON object, so a line that was cut off is known by not parsing.
"""

import json
import math
import re
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

from ahc022.solver.errors import UserError
from ahc022.tester.core.case import Case
from ahc022.tester.core.files import digest, digest_of
from ahc022.tester.core.game import Program
from ahc022.tester.core.notices import log
from ahc022.tester.core.numbers import number_or_text
from ahc022.tester.core.problem import FeatureError, FeatureSource
from ahc022.tester.core.solver import Project
from ahc022.tester.core.text import decode
from ahc022.tester.process.playing import crash, overwrite
from ahc022.tester.project.cargo import without_cargo
from ahc022.tester.project.files import ProjectFiles, is_code, named_code
from ahc022.tester.project.sandbox import run_tool, scratch_folder, tool_in_copy
from ahc022.tester.project.snapshot import mentioned
from ahc022.tester.settings import FILE
from ahc022.tester.store.damage import DamagedError
from ahc022.tester.store.layout import make_ignored

FEATURES = ".features"  # in the results folder: a cache, which may be deleted
CASES_FOR_A_COPY = 8  # fewer are not worth another copy of the project
MANY = 100  # more cases than this are worth a notice

_alone = threading.Lock()  # the dashboard asks from several threads


class FeatureProgram(FeatureSource):
    """A feature's command. It runs in private copies of the project, `jobs` at a time."""

    def __init__(
        self, name: str, command: Sequence[str], project: Project, results: Path, jobs: int | None
    ) -> None:
        self.name, self.command, self.project = name, command, project
        self.results, self.jobs = results, jobs
        self._files: list[Path] = []
        self._stamp: list[int] | None = None
        self._known: dict[int, float] = {}

    def __reduce__(self) -> Any:
        return FeatureProgram, (self.name, self.command, self.project, self.results, self.jobs)

    @property
    def is_stale(self) -> bool:
        return self._stamp not in (None, self._times())

    def values(
        self, keys: Sequence[int], case: Callable[[int], Case], text: Callable[[Case], bytes]
    ) -> list[float]:
        with _alone:
            try:
                if self._stamp != self._times() or not self._known.keys() >= set(keys):
                    self._load()
                if missing := {key: k for k, key in enumerate(keys) if key not in self._known}:
                    self._compute(missing, case, text)
            except UserError as error:
                raise FeatureError(f"cannot compute the feature {self.name}: {error}") from error
            return [self._known.get(key, math.nan) for key in keys]

    def _times(self) -> list[int]:
        return [path.stat().st_ctime_ns if path.exists() else 0 for path in self._files]

    def _load(self) -> None:
        """Find the program as it is now, and the values that it has given."""
        home = self.project.home
        self._words = without_cargo(self.command, home)
        near = ProjectFiles(self.project, self.results).files
        stems = re.findall(r"\w+", " ".join(self._words))  # as in `python3 -m area` or `java Area`
        modules = [path.name for path in near if path.stem in stems and is_code(path)]
        used = mentioned([*self._words, *modules], [p for p in near if p.name != FILE.name])
        self._files = sorted({*named_code(self._words, home), *used})
        self._stamp, self._known = self._times(), {}
        version = digest([self._words, sorted(digest_of(p.read_bytes()) for p in self._files)])
        self._cache = self.results / FEATURES / version
        with suppress(OSError):
            for line in self._cache.read_bytes().splitlines():
                with suppress(ValueError, TypeError, AttributeError):
                    self._known |= {int(key): float(x) for key, x in json.loads(line).items()}

    def _compute(
        self, missing: dict[int, int], case: Callable[[int], Case], text: Callable[[Case], bytes]
    ) -> None:
        """Compute the missing values. Those that are found are kept after an error or Ctrl-C."""
        from joblib import cpu_count  # it is slow to load

        if len(missing) > MANY:
            log.info(f"Computing the feature {self.name} for {len(missing):,} cases.")
        due, found = list(missing.items())[::-1], dict[int, float]()

        def taken() -> Iterator[tuple[int, int]]:
            with suppress(IndexError):
                while True:
                    yield due.pop()

        def work(program: Program, given: Path) -> None:
            try:
                for key, position in taken():
                    with suppress(DamagedError):  # a stored run has lost this input
                        overwrite(given, text(each := case(position)))
                        found[key] = self._value(program, given, each.seed)
            finally:
                due.clear()

        count = min(self.jobs or cpu_count(), math.ceil(len(due) / CASES_FOR_A_COPY))
        with scratch_folder() as scratch, ThreadPoolExecutor(count) as pool:
            roots = (scratch / f"copy-{k}" for k in range(count))
            copies = [tool_in_copy(self._words, self.project, root) for root in roots]
            try:
                list(pool.map(work, copies, (scratch / f"in-{k}.txt" for k in range(count))))
            finally:
                due.clear()
                self._keep(dict(found))

    def _value(self, program: Program, given: Path, seed: int) -> float:
        try:
            done = run_tool(program, {"in": str(given)}, given, capture_output=True)
            if done.returncode:
                raise UserError(crash(done.returncode, done.stderr))
            if isinstance(value := number_or_text(decode(done.stdout).strip()), str):
                raise UserError(f"it must print one number, and printed {value[:60]!r}")
        except UserError as error:
            raise UserError(f"its command failed on seed {seed}: {error}") from None
        return float(value)

    def _keep(self, found: dict[int, float]) -> None:
        self._known |= found
        with suppress(OSError):  # they are then computed again
            if found:
                make_ignored(self.results)
                self._cache.parent.mkdir(exist_ok=True)
                with self._cache.open("a") as file:
                    file.write("\n" + json.dumps(found))
