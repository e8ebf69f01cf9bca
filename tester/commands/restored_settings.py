"""The settings file of a restored run."""

import re
import shlex
from collections.abc import Collection, Mapping, MutableMapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.items import Item

from ahc022.tester.batch.cargo import prebuilt
from ahc022.tester.batch.project_files import absolute, named_code
from ahc022.tester.batch.snapshot import label
from ahc022.tester.commands.options.contest import Contest
from ahc022.tester.core.solver import Project
from ahc022.tester.core.text import decode, read_text
from ahc022.tester.settings import FILE, OTHER_NAMES, Settings
from ahc022.tester.store.run import Run
from ahc022.tester.store.snapshot import FileStore, Snapshot

TOOL_KEYS = ("tester", "scorer", "generator", "vis", "python")
PATH_WORD = re.compile(r"[^\s\"'=;&|<>()]+")
Keys = MutableMapping[str, Any]


def restored_settings(
    run: Run,
    contest: Contest,
    snapshot: Snapshot | None,
    project: Project,
    restored: Collection[str],
    params: str,
) -> str:
    """The file that the run had, or else today's, with what its command line changed."""
    info, text = run.info, ""
    if snapshot and (file := snapshot.files.get(FILE.name)):
        text = decode(FileStore(run.path.parent).read(file.digest))
    elif contest.settings.path and run.info.problem["kind"] == contest.problem.kind:
        text = read_text(contest.settings.path)
    keys = tomlkit.parse(text)
    home = project.home if info.command else contest.home
    at_home = not info.command or project.folder == home

    command = _get(keys, "command") or ""
    if prebuilt(Settings().words("command", command), home).words != info.command or not at_home:
        command = list(info.command)
    programs = named_code(info.command, project.folder)
    _put(keys, "command", _relocated(command, project.folder, restored, programs))
    _put(keys, "build", info.build if at_home else "")
    _put(keys, "set", None)
    _put(keys, "params_file", params)
    usual = run.problem.limits
    for key, limit, default, unit in (
        ("time_limit", info.time_limit, usual.seconds, 1),
        ("memory_limit", info.memory_limit, usual.memory, 2**20),
    ):
        if limit and (limit != default or _get(keys, key)):
            _put(keys, key, limit / unit)
    for key in ("data", "sources"):
        patterns = (_get(keys, key) or []) if at_home and info.command else []
        _put(keys, key, [label(absolute(home, pattern), home) for pattern in patterns])

    problem, tools = _get(keys, "problem", plain=False) or {}, restored if at_home else ()
    for table in (keys, problem):
        if inputs := _get(table, "inputs"):
            _put(table, "inputs", str(absolute(home, str(Path(inputs).expanduser()))))
    if problem:
        _put(problem, "name", run.problem.name)
    for table, key in [(keys, "seeds"), *((problem, key) for key in TOOL_KEYS)]:
        if isinstance(words := _get(table, key), str | list):
            _put(table, key, _relocated(words, home, tools, ()))
    return tomlkit.dumps(keys)


def _relocated(
    words: str | list[str], origin: Path, restored: Collection[str], programs: Collection[Path]
) -> str | list[str]:
    """A path leads to the restored file, or else to the original, though never to `programs`."""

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


def _spellings(table: Mapping[str, Any], key: str) -> list[str]:
    plain = {written: written.lower().replace("-", "_") for written in table}
    return [written for written, name in plain.items() if OTHER_NAMES.get(name, name) == key]


def _get(table: Keys, key: str, plain: bool = True) -> Any:
    value = next((table[written] for written in _spellings(table, key)), None)
    return value.unwrap() if plain and isinstance(value, Item) else value


def _put(table: Keys, key: str, value: Any) -> None:
    """An empty value takes the key out."""
    written = next(iter(_spellings(table, key)), key)
    if not value:
        table.pop(written, None)
    elif value != _get(table, key):
        table[written] = value
