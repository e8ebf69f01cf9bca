"""`source --restore`: writing a folder in which `ahc022 run` plays a stored run again."""

import glob
import math
import os
import re
import shlex
import shutil
from collections.abc import Collection, MutableMapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import tomlkit
from tomlkit.items import Item

from ahc022.solver.errors import UserError
from ahc022.tester.core.command import words_of
from ahc022.tester.core.files import digest_of
from ahc022.tester.core.output import Output
from ahc022.tester.core.params_file import format_table
from ahc022.tester.core.solver import Project
from ahc022.tester.core.text import decode, read_text
from ahc022.tester.project.cargo import may_have_become
from ahc022.tester.project.files import absolute, inner_projects, label, named_code
from ahc022.tester.project.version import fixed_values, project_of
from ahc022.tester.settings import BUILT_IN, FILE, Settings, key_named
from ahc022.tester.store.damage import warn
from ahc022.tester.store.folder import Store
from ahc022.tester.store.layout import IGNORE
from ahc022.tester.store.run import Run
from ahc022.tester.store.snapshot import BYTE_CODE, FileStore, Snapshot

TOOL_KEYS = ("tester", "scorer", "generator", "vis", "python")
LIMIT_UNITS = (("time_limit", 1), ("memory_limit", 2**20), ("time_scale", 1))
PATH_WORD = re.compile(r"[^\s\"'=;&|<>()]+")
TomlTable = MutableMapping[str, Any]


class Restored(NamedTuple):
    """What was restored. `command` plays it. `replaced` are the files that had other content.

    copies: the folder that has those of them which no run holds, if there are any.
    """

    files: int
    command: str
    replaced: list[Path]
    copies: Path | None


def restore(run: Run, settings: Settings, folder: Path, force: bool) -> Restored:
    """Write a run's files into a folder. Its own project gets only the source and the values."""
    files, snapshot, project = run.source(), None, project_of(run, settings)
    with suppress(UserError):
        snapshot = run.snapshot()
    modes = {name: 0o755 for name, content in files.items() if content.startswith(b"#!")}
    if snapshot:
        modes |= {label: snapshot.files[name].mode for label, name in snapshot.source.items()}
    words, table = ["ahc022", "run"], format_table(run.info.params)
    fixed = fixed_values(run.info.params, run.problem.features)
    params = "run-params.toml" if "params.toml" in files else "params.toml"
    if folder.resolve() not in (settings.home, project.folder):
        if snapshot and run.info.command:
            for name, (content, mode) in _other_files(run, snapshot, project).items():
                files[name], modes[name] = content, mode
            private = [label(absolute(project.home, n), project.folder) for n in snapshot.private]
            if private:
                files[IGNORE] = os.fsencode("".join(f"/{glob.escape(name)}\n" for name in private))
        config = FILE.name
    elif all(rule.values.keys() <= fixed.keys() for rule in settings.table()):
        config, table = "", "" if table == format_table(settings.table()) else table
        words += ["--params", params] if table else []
    else:  # today's settings give a parameter that the run did not have
        config = "run-settings.toml"
        words += ["--config", config]
    if table:
        files[params] = table.encode()
    if config:
        text = _settings(run, settings, snapshot, project, files, params if table else "")
        files[config] = text.encode()
    for name in files:
        if Path(name).is_absolute() or ".." in Path(name).parts:
            raise UserError(f"the run names a file outside the folder: {name!r}")

    paths = {folder / name: content for name, content in files.items()}
    replaced = [path for path, new in paths.items() if path.is_file() and path.read_bytes() != new]
    copies = _keep_copies(replaced, folder, Store(run.path.parent)) if force else None
    Output(None, force).write_all(paths, {folder / name: mode for name, mode in modes.items()})
    if snapshot and run.info.command:
        _link(snapshot, project, folder)
    return Restored(len(files), shlex.join(words), replaced, copies)


def _keep_copies(paths: Sequence[Path], folder: Path, store: Store) -> Path | None:
    """Copy the files that no run holds, and give the folder of the copies."""
    held: set[str] = set()
    with suppress(UserError):  # a run is damaged, so all are copied
        held = store.needed_files() if paths else held
    copies, unheld = store.aside(), [p for p in paths if digest_of(p.read_bytes()) not in held]
    for path in unheld:
        (copy := copies / path.relative_to(folder)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(path, copy)
    return copies if unheld else None


def _settings(
    run: Run,
    settings: Settings,
    snapshot: Snapshot | None,
    project: Project,
    restored: Collection[str],
    params: str,
) -> str:
    """The settings file that the run had, or else today's, with what its command line changed."""
    info, text = run.info, ""
    if snapshot and (file := snapshot.files.get(FILE.name)):
        text = decode(FileStore(run.path.parent).read(file.digest))
    elif settings.path and bool(settings.problem) == (info.problem["kind"] != BUILT_IN):
        text = read_text(settings.path)
    keys = tomlkit.parse(text)
    home = project.home if info.command else settings.home
    at_home = not info.command or project.folder == home

    command, typed = _get(keys, "command") or "", info.typed or info.command
    if not (at_home and may_have_become(words_of(command), typed)):
        command = list(typed)
    programs = named_code(info.command, project.folder)
    _put(keys, "command", _relocated(command, project.folder, restored, programs))
    _put(keys, "build", info.build if at_home else "")
    _put(keys, "set", None)
    _put(keys, "params_file", params)
    for (key, unit), limit, usual in zip(LIMIT_UNITS, info.limits, run.problem.limits, strict=True):
        if limit < math.inf and (limit != usual or _get(keys, key)):
            _put(keys, key, limit / unit)
    for key in ("data", "sources"):
        patterns = (_get(keys, key) or []) if at_home and info.command else []
        _put(keys, key, [label(absolute(home, pattern), home) for pattern in patterns])

    problem, tools = keys.get(_spelling(keys, "problem")) or {}, restored if at_home else ()
    for table in (keys, problem):
        if inputs := _get(table, "inputs"):
            _put(table, "inputs", str(absolute(home, str(Path(inputs).expanduser()))))
    if problem:
        _put(problem, "name", run.problem.name)
    for table, key in [(keys, "seeds"), *((problem, key) for key in TOOL_KEYS)]:
        if isinstance(words := _get(table, key), str | list):
            _put(table, key, _relocated(words, home, tools, ()))
    return tomlkit.dumps(keys)


def _other_files(run: Run, snapshot: Snapshot, project: Project) -> dict[str, tuple[bytes, int]]:
    """The files that are not source, such as programs and weights, with their modes."""
    store, found = FileStore(run.path.parent), {}
    paths = {absolute(project.home, name): file for name, file in snapshot.files.items()}
    named = {absolute(project.folder, word) for word in run.info.command}
    inner = inner_projects(paths, project, named)
    for path, file in paths.items():
        wanted = project.folder == project.home or path.is_relative_to(project.folder)
        if BYTE_CODE in path.parts or any(map(path.is_relative_to, inner)):
            continue
        if wanted or path in named:
            try:
                found[label(path, project.folder)] = store.read(file.digest), file.mode
            except UserError:
                warn(store.folder / file.digest, f", so {path.name} is left out")
    return found


def _link(snapshot: Snapshot, project: Project, folder: Path) -> None:
    """Make the snapshot's symbolic links, so that they lead to the restored files."""
    for names in snapshot.links.items():
        link, target = (folder / label(absolute(project.home, n), project.folder) for n in names)
        if target.exists() and link.parent.is_dir():
            with suppress(FileExistsError):
                link.symlink_to(os.path.relpath(target, link.parent))


def _relocated(
    words: str | list[str], origin: Path, restored: Collection[str], programs: Collection[Path]
) -> str | list[str]:
    """The words with each path leading to the restored file, or else to the original.

    The originals of `programs` are never used.
    """

    def new_path(found: re.Match[str]) -> str:
        word, path = found[0], absolute(origin, found[0])
        here = label(path, origin)
        if here in restored or path in programs:
            return f"./{here}" if word.startswith(("..", "/")) else word
        if word.startswith("/") or any(name.startswith(f"{here}/") for name in restored):
            return word
        with suppress(OSError):  # it is too long for a path
            if path.is_file() or ("/" in word and path.is_dir()):
                is_alone = not isinstance(words, str) and word in words
                return str(path) if is_alone else shlex.quote(str(path))
        return word

    if isinstance(words, str):
        return PATH_WORD.sub(new_path, words)
    return [PATH_WORD.sub(new_path, word) for word in words]


def _spelling(table: TomlTable, key: str) -> str:
    return next((written for written in table if key_named(written) == key), key)


def _get(table: TomlTable, key: str) -> Any:
    value = table.get(_spelling(table, key))
    return value.unwrap() if isinstance(value, Item) else value


def _put(table: TomlTable, key: str, value: Any) -> None:
    """Set a key. An empty value takes it out."""
    if not value:
        table.pop(_spelling(table, key), None)
    elif value != _get(table, key):
        table[_spelling(table, key)] = value
