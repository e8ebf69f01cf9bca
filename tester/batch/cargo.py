"""Rust programs in commands. `cargo run` becomes a build, and the path of what it builds.

A batch's copy of a project holds Cargo's programs and not its cache, and a game's time should not
include Cargo's.
"""

import json
import os
import re
import shlex
import subprocess
import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ahc022.tester.batch.project_files import absolute
from ahc022.tester.core.command import is_script
from ahc022.tester.core.shell import Word, simple_commands

# fmt: off
WITH_VALUE = {
    "--bin", "--example", "--package", "--manifest-path", "--profile", "--features", "--target",
    "--target-dir", "--jobs", "--config", "--color", "--message-format", "-Z",
}
# fmt: on
LONG = {"-p": "--package", "-F": "--features", "-j": "--jobs", "-r": "--release"}
PROFILE_FOLDERS = {"dev": "debug", "test": "debug", "bench": "release"}
RELEASED = re.compile(r"(.*/|)target/release/([\w-]+)")


class Built(NamedTuple):
    """A command, and the shell commands that make its programs."""

    words: tuple[str, ...]
    builds: tuple[str, ...] = ()


class Run(NamedTuple):
    """A `cargo run`: how many words it takes before the program's own, and what they mean."""

    length: int
    build: list[str]
    options: dict[str, str]


def prebuilt(words: Sequence[str], folder: Path) -> Built:
    """The command that runs in `folder`, without `cargo run`.

    A program in a package's `target/release` that is not there yet gets a build too.
    """
    builds: list[str] = []
    made = [
        _in_script(word, folder, builds) if is_script(words, position) else word
        for position, word in enumerate(words)
    ]
    for position in range(len(made)):
        if run := parse_run(made[position:]):
            builds.append(_in_folder(folder, shlex.join(run.build)))
            if program := _program(run, folder, {}):
                made[position : position + run.length] = [program]
            break
    builds += _builds_of_missing(words, folder)
    return Built(tuple(made), tuple(builds))


def metadata(folder: Path, *options: str, env: dict[str, str] | None = None) -> Any:
    """Cargo's account of a project. None if it has none to give: the build then says why."""
    words = ["cargo", "metadata", "--no-deps", "--offline", "--format-version=1", *options]
    try:
        done = subprocess.run(words, cwd=folder, env=os.environ | (env or {}), capture_output=True)
        return json.loads(done.stdout)
    except (OSError, ValueError):
        return None


def _in_script(script: str, folder: Path, builds: list[str]) -> str:
    edits: list[tuple[Word, Word, str]] = []
    for command in simple_commands(script):
        words = command.words[[w.text for w in command.words[:1]] == ["exec"] :]
        plain = [word.plain for word in words]
        if plain[:1] == ["cd"] and plain[1:]:
            folder = absolute(folder, os.path.expandvars(Path(plain[1]).expanduser()))
        builds += _builds_of_missing(plain, folder)
        for position in range(len(plain)):
            if run := parse_run(plain[position:]):
                env = dict(word.plain.split("=", 1) for word in command.assignments)
                build = [*(word.text for word in command.assignments), shlex.join(run.build)]
                builds.append(_in_folder(folder, " ".join(build)))
                if program := _program(run, folder, env):
                    last = words[position + run.length - 1]
                    edits.append((words[position], last, shlex.quote(program)))
                break
    for first, last, program in reversed(edits):
        script = script[: first.start] + program + script[last.end :]
    return script


def _builds_of_missing(words: Sequence[str], folder: Path) -> Iterator[str]:
    """Each looks again when it runs, as the user's own build may have made the program by then."""
    for found in filter(None, map(RELEASED.fullmatch, words)):
        package, name = absolute(folder, found[1]), found[2]
        if not os.path.lexists(folder / found[0]) and os.path.isfile(package / "Cargo.toml"):  # noqa: PTH113
            build = f"test -e target/release/{name} || cargo build --release --bin {name}"
            yield _in_folder(package, build)


def parse_run(words: Sequence[str]) -> Run | None:
    if Path(words[0]).name != "cargo":
        return None
    build, options, running = [words[0]], {}, False
    rest = list(words[1:])
    while rest and rest[0] != "--":
        if rest[0] in ("run", "r") and not running:
            running, rest[0] = True, "build"
        elif not rest[0].startswith("-" if running else ("-", "+")):
            break
        build.append(rest.pop(0))
        name, equals, value = build[-1].partition("=")
        name = "-r" if re.fullmatch("-[qv]*r[qv]*", name) else name
        name = LONG.get(name, name)
        if name in WITH_VALUE and not equals and rest:
            build.append(value := rest.pop(0))
        options[name] = value
    own_words = len(rest) - (rest[:1] == ["--"])
    return Run(len(words) - own_words, build, options) if running else None


def _program(run: Run, folder: Path, env: dict[str, str]) -> str | None:
    """Its path from `folder`. None where Cargo itself would refuse to choose."""
    options = run.options
    passed = [f"{k}={v}" for k, v in options.items() if k in ("--manifest-path", "--config")]
    if not (project := metadata(folder, *passed, env=env)):
        return None
    name = options.get("--bin") or options.get("--example") or _only_program(project, options)
    if not name:
        return None
    profile = options.get("--profile", "release" if "--release" in options else "dev")
    path = Path(
        folder / options.get("--target-dir", project["target_directory"]),
        options.get("--target") or _configured_target(folder, os.environ | env),
        PROFILE_FOLDERS.get(profile, profile),
        "examples" if "--example" in options else "",
        name,
    )
    return "./" + os.path.relpath(path, folder.resolve())


def _only_program(project: Any, options: dict[str, str]) -> str | None:
    usual = project.get("workspace_default_members") or project["workspace_members"]
    wanted = options.get("--package")
    packages = [
        p for p in project["packages"] if (p["name"] == wanted if wanted else p["id"] in usual)
    ]
    names = [p["default_run"] for p in packages if p.get("default_run")] or [
        target["name"] for p in packages for target in p["targets"] if "bin" in target["kind"]
    ]
    return names[0] if len(names) == 1 else None


def _configured_target(folder: Path, env: dict[str, str]) -> str:
    """The machine that Cargo is set to build for, which is then a part of the path."""
    if target := env.get("CARGO_BUILD_TARGET"):
        return target
    homes = [parent / ".cargo" for parent in (folder, *folder.parents)]
    for home in [*homes, Path(env.get("CARGO_HOME", "~/.cargo")).expanduser()]:
        for path in filter(Path.is_file, [home / "config", home / "config.toml"]):
            target = tomllib.loads(path.read_text("utf-8-sig")).get("build", {}).get("target")
            if isinstance(target, str):
                return target
    return ""


def _in_folder(folder: Path, command: str) -> str:
    return f"cd {shlex.quote(str(folder))} && {command}"
