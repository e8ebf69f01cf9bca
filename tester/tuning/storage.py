"""A study's folder, RESULTS/studies/NAME. docs/tuning.md describes the format."""

import fcntl
import json
import shlex
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import optuna
from optuna.exceptions import StorageInternalError
from optuna.storages import RDBStorage
from optuna.trial import TrialState
from sqlalchemy.exc import DBAPIError

from ahc022.solver.errors import UserError
from ahc022.tester.core.files import dated_names, read_json, write_whole
from ahc022.tester.store.layout import STUDIES
from ahc022.tester.tuning import Values

FORMAT = 1
MANIFEST, DATABASE, VERDICT, PARAMS = "study.json", "study.db", "verdict.json", "params.toml"
REPLAYS = "replays"
HANDED_ON = 5
HEARTBEAT_SECONDS, GRACE_SECONDS = 1, 4


class Stored(NamedTuple):
    searches: dict[str, optuna.Study]
    """One Optuna study for each band, by the band's label."""
    verdict: dict[str, Any] | None
    """What `tune --json` last printed."""

    def best_values(self, label: str) -> list[Values]:
        """The best full trials of the band with this label or, failing that, each band's best."""
        studies = [self.searches[label]] if label in self.searches else [*self.searches.values()]
        found: list[Values] = []
        for study in studies:
            finished = study.get_trials(deepcopy=False, states=[TrialState.COMPLETE])
            full = [trial for trial in finished if trial.user_attrs["kind"] == "full"]
            full.sort(key=lambda trial: trial.values, reverse=True)
            found += [
                trial.user_attrs["values"] for trial in full[: max(1, HANDED_ON // len(studies))]
            ]
        return found


def folder_of(results: Path, name: str) -> Path:
    return results / STUDIES / name


def study_names(results: Path) -> list[str]:
    return sorted(path.parent.name for path in (results / STUDIES).glob(f"*/{MANIFEST}"))


def reserve_name(results: Path) -> str:
    """Make a folder that is named by the time."""
    for name in dated_names("tune-"):
        try:
            folder_of(results, name).mkdir(parents=True)
            break
        except FileExistsError:
            continue
    return name


def load(results: Path, name: str) -> Stored | None:
    """A study for reading, or None if there is none of that name."""
    if name not in study_names(results):
        return None
    folder = folder_of(results, name)
    with _database_errors(folder):
        searches = _searches(_connect(folder), _manifest(folder))
    return Stored(searches, read_json(folder / VERDICT) if (folder / VERDICT).exists() else None)


@contextmanager
def joined(folder: Path, identity: Mapping[str, Any]) -> Iterator[dict[str, optuna.Study]]:
    """Create or resume a study, perhaps beside other processes, and give each band's search.

    `identity` is what must stay the same for trials to be comparable. Its "cases" go by band.

    Everyone at work on a study holds a shared lock. So a process that can get the lock to itself
    may create the tables, and knows at once that every running trial is dead. The heartbeat
    catches a sharer that dies while others go on.
    """
    folder.mkdir(parents=True, exist_ok=True)
    wanted = json.loads(json.dumps({"format": FORMAT, **identity}))
    with (folder / "lock").open("a") as lock, _database_errors(folder):
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            storage = None
        else:
            storage = _prepare(folder, wanted)
        fcntl.flock(lock, fcntl.LOCK_SH)
        stored = _manifest(folder)
        if differing := [key for key in wanted if stored.get(key) != wanted[key]]:
            raise changed(folder, differing)
        yield _searches(storage or _connect(folder), stored)


def stored_version(folder: Path) -> str | None:
    """Of the study's solver, if the study has begun."""
    return _manifest(folder)["solver"] if (folder / MANIFEST).exists() else None


def changed(folder: Path, what: list[str]) -> UserError:
    names = (f"{folder.name}-{k}" for k in count(2))
    free = next(name for name in names if not folder.with_name(name).exists())
    return UserError(
        f"the {' and the '.join(what)} changed since study {folder.name} began, so its trials "
        "cannot be compared with new ones.\nTo start a new study from its best trials, use "
        + shlex.join(["--name", free, "--from", folder.name])
    )


def _prepare(folder: Path, wanted: Mapping[str, Any]) -> RDBStorage:
    fresh = not (folder / MANIFEST).exists()
    manifest = wanted if fresh else _manifest(folder)
    storage = _connect(folder)
    for label in manifest["cases"]:
        study = optuna.create_study(
            storage=storage, study_name=label, direction="maximize", load_if_exists=True
        )
        for trial in study.get_trials(deepcopy=False, states=[TrialState.RUNNING]):
            study.tell(trial.number, state=TrialState.FAIL)
    if fresh:
        write_whole(folder / MANIFEST, json.dumps(manifest, indent=1) + "\n")
    return storage


def _manifest(folder: Path) -> dict[str, Any]:
    manifest = read_json(folder / MANIFEST)
    if manifest["format"] > FORMAT:
        raise UserError(f"study {folder.name} was written by a newer ahc022; upgrade to open it")
    return manifest


def _searches(storage: RDBStorage, manifest: Mapping[str, Any]) -> dict[str, optuna.Study]:
    return {
        label: optuna.load_study(study_name=label, storage=storage) for label in manifest["cases"]
    }


def _connect(folder: Path) -> RDBStorage:
    # The path goes round the URL, where a ? or a { in it would be read as syntax.
    def connect() -> sqlite3.Connection:
        return sqlite3.connect(folder / DATABASE, timeout=60, check_same_thread=False)

    return RDBStorage(
        f"sqlite:///{DATABASE}",
        engine_kwargs={"creator": connect},
        heartbeat_interval=HEARTBEAT_SECONDS,
        grace_period=GRACE_SECONDS,
    )


@contextmanager
def _database_errors(folder: Path) -> Iterator[None]:
    try:
        yield
    except (DBAPIError, StorageInternalError) as error:
        cause: BaseException = error
        while cause.__cause__:
            cause = cause.__cause__
        raise UserError(f"{folder / DATABASE}: {cause}") from None
