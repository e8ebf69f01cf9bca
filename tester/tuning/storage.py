"""A study's folder, RESULTS/studies/NAME. docs/tuning.md describes the format."""

import fcntl
import json
import shlex
import sqlite3
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from contextvars import ContextVar
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import optuna
from optuna.exceptions import StorageInternalError
from optuna.storages import RDBStorage
from optuna.trial import FrozenTrial, TrialState
from sqlalchemy.exc import DBAPIError

from ahc022.solver.errors import UserError
from ahc022.tester.core.files import dated_names, write_whole
from ahc022.tester.core.interrupts import held
from ahc022.tester.store.damage import UNREADABLE, DamagedError, warn
from ahc022.tester.store.folder import Store
from ahc022.tester.store.layout import STUDIES
from ahc022.tester.store.migrate import covered_trials
from ahc022.tester.tuning import Values

FORMAT = 1
MANIFEST, DATABASE, VERDICT, PARAMS = "study.json", "study.db", "verdict.json", "params.toml"
RISKY, TOOL, REPLAYS = "risky.toml", "tool.json", "replays"
SOLVER = "solver.json"  # how its solver is built and played, as in a run's `run.json`
UNPROVEN, OPTIONS, START = "unproven.toml", "options.json", "start.toml"
HANDED_ON = 5

# We show our own progress, and our tests cover the experimental features that we use.
optuna.logging.set_verbosity(optuna.logging.ERROR)
warnings.filterwarnings("ignore", category=optuna.exceptions.ExperimentalWarning)

_uncommitted: ContextVar[set[sqlite3.Connection]] = ContextVar("uncommitted")


class _DeferringConnection(sqlite3.Connection):
    """A connection whose commits wait for the end of a `transaction`, if one is open."""

    def commit(self) -> None:
        if (waiting := _uncommitted.get(None)) is None:
            super().commit()
        else:
            waiting.add(self)


class StoredStudy(NamedTuple):
    """A stored study, opened for reading.

    searches: one Optuna study for each band, by the band's label.
    uncovered: how many trials have finished since the verdict.
    verdict: what `tune --json` last printed. damage: a message for each file that was left out.
    """

    searches: dict[str, optuna.Study]
    verdict: dict[str, Any] | None
    uncovered: int
    damage: Sequence[str]

    @property
    def trials(self) -> int:
        """The number of finished trials."""
        return sum(len(_finished(study)) for study in self.searches.values())

    def best_values(self, label: str) -> list[Values]:
        """The winner and best trials of the band with this label or, failing that, of each band."""
        labels = [label] if label in self.searches else [*self.searches]
        winners = {
            band["label"]: band["winner"] for band in (self.verdict or {"bands": ()})["bands"]
        }
        found: list[Values] = []
        for each in labels:
            trials = _finished(self.searches[each])
            trials.sort(key=lambda t: (t.user_attrs["kind"] == "full", t.values), reverse=True)
            best = filter(None, [winners.get(each), *(t.user_attrs["values"] for t in trials)])
            found += list(best)[: max(1, HANDED_ON // len(labels))]
        return found


def folder_of(results: Path, name: str) -> Path:
    return results / STUDIES / name


def reserve_name(results: Path) -> str:
    """Make a folder that is named by the time."""
    for name in dated_names("tune-"):
        try:
            folder_of(results, name).mkdir(parents=True)
            break
        except FileExistsError:
            continue
    return name


def load(results: Path, name: str) -> StoredStudy | None:
    """The study of that name, or None if there is none. Only its database has to be whole."""
    if (
        name not in Store(results).study_names()
        or not (folder_of(results, name) / MANIFEST).exists()
    ):
        return None
    folder, damaged = folder_of(results, name), []
    labels = verdict = None
    try:
        labels = list(identity(folder)["cases"])
    except DamagedError:
        damaged.append(folder / MANIFEST)
    try:
        if (folder / VERDICT).exists():
            verdict = json.loads((folder / VERDICT).read_bytes())
    except UNREADABLE:
        damaged.append(folder / VERDICT)
    for path in damaged:
        warn(path, ", so it is left out")
    with _database_errors(folder):
        searches = _searches(folder, labels)
    ends = [trial.datetime_complete for search in searches.values() for trial in _finished(search)]
    uncovered = len(ends) - covered_trials(verdict, folder / VERDICT, ends) if verdict else 0
    return StoredStudy(searches, verdict, uncovered, [str(DamagedError(path)) for path in damaged])


def identity(folder: Path) -> dict[str, Any]:
    """What must stay the same for a study's trials to be comparable; empty if it has not begun."""
    if not (path := folder / MANIFEST).exists():
        return {}
    try:
        manifest = json.loads(path.read_bytes())
        newer = manifest["format"] > FORMAT
    except UNREADABLE:
        raise DamagedError(path, f". {_way_on(folder)}") from None
    if newer:
        raise UserError(f"study {folder.name} was written by a newer ahc022; upgrade to open it")
    return manifest


@contextmanager
def joined(folder: Path, wanted: Mapping[str, Any]) -> Iterator[dict[str, optuna.Study]]:
    """Create or resume a study, perhaps beside other processes, and give each band's search.

    `wanted` is its `identity`, whose "cases" go by band. Everyone at work on a study holds a shared
    lock. So a process that can get the lock to itself may create the tables, and knows that a trial
    which is stored as running is dead.
    """
    folder.mkdir(parents=True, exist_ok=True)
    wanted = json.loads(json.dumps({"format": FORMAT, **wanted}))
    with (folder / "lock").open("a") as lock, _database_errors(folder):
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            alone = True
        except BlockingIOError:
            fcntl.flock(lock, fcntl.LOCK_SH)
            alone = False
        if alone and not identity(folder):
            _create(folder, wanted)
        stored = identity(folder)
        if differing := [key for key in wanted if stored.get(key) != wanted[key]]:
            raise changed(folder, differing)
        searches = _searches(folder, list(stored["cases"]))
        for study in searches.values() if alone else ():
            with held():
                for trial in study.get_trials(deepcopy=False, states=[TrialState.RUNNING]):
                    study.tell(trial.number, state=TrialState.FAIL)
        fcntl.flock(lock, fcntl.LOCK_SH)  # not sooner, or another's new trial could be failed above
        yield searches


@contextmanager
def transaction() -> Iterator[None]:
    """One write to the disk for a block. Optuna alone makes one for each parameter or attribute."""
    token = _uncommitted.set(connections := set[sqlite3.Connection]())
    with held(), ExitStack() as stack:
        try:
            yield
        finally:
            _uncommitted.reset(token)
            for connection in connections:
                stack.enter_context(connection)  # which commits, or rolls back after an error


def changed(folder: Path, what: list[str]) -> UserError:
    return UserError(
        f"the {' and the '.join(what)} changed since study {folder.name} began, so its trials "
        f"cannot be compared with new ones.\n{_way_on(folder)}"
    )


def _way_on(folder: Path) -> str:
    names = (f"{folder.name}-{k}" for k in count(2))
    free = next(name for name in names if not folder.with_name(name).exists())
    options = shlex.join(["--name", free, "--from", folder.name])
    return f"To start a new study from its best trials, use {options}"


def _create(folder: Path, manifest: Mapping[str, Any]) -> None:
    with held():
        storage = _connect(folder, create=True)
    for label in manifest["cases"]:
        with held():
            study = optuna.create_study(
                storage=storage, study_name=label, direction="maximize", load_if_exists=True
            )
            if study.get_trials(deepcopy=False):  # of which nothing says what they played
                raise DamagedError(folder / MANIFEST)
    write_whole(folder / MANIFEST, json.dumps(manifest, indent=1) + "\n")


def _searches(folder: Path, labels: Sequence[str] | None) -> dict[str, optuna.Study]:
    """Each band's Optuna study. Each is read through once, so that damage shows here."""
    path, searches = folder / DATABASE, {}
    try:
        if not path.stat().st_size:  # which SQLite would take for a new database
            raise EOFError
        with closing(_open(path)) as database:
            if database.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                raise EOFError
        with held():
            storage = _connect(folder)
            labels = labels or optuna.get_all_study_names(storage)
        for label in labels:
            with held():
                searches[label] = optuna.load_study(study_name=label, storage=storage)
                searches[label].get_trials(deepcopy=False)
    except sqlite3.DatabaseError as error:
        raise DamagedError(path, f": {error}") from None
    except UNREADABLE:
        raise DamagedError(path) from None
    return searches


def _finished(study: optuna.Study) -> list[FrozenTrial]:
    with held():
        return list(study.get_trials(deepcopy=False, states=[TrialState.COMPLETE]))


def _open(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(path, timeout=60, check_same_thread=False, factory=_DeferringConnection)


def _connect(folder: Path, create: bool = False) -> RDBStorage:
    # The path goes round the URL, where a ? or a { in it would be read as syntax.
    # A `transaction` needs the pool to give the same connection each time, and not to roll it back.
    pool = {"pool_use_lifo": True, "pool_reset_on_return": None}
    engine = {"creator": lambda: _open(folder / DATABASE), **pool}
    return RDBStorage(f"sqlite:///{DATABASE}", engine_kwargs=engine, skip_table_creation=not create)


@contextmanager
def _database_errors(folder: Path) -> Iterator[None]:
    try:
        yield
    except (DBAPIError, StorageInternalError, sqlite3.Error) as error:
        cause: BaseException = error
        while cause.__cause__:
            cause = cause.__cause__
        raise UserError(f"{folder / DATABASE}: {cause}") from None
