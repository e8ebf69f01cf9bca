"""`cargo run` in a command becomes the program that Cargo would start.

A copy of a project holds Cargo's programs and not its cache, and a game's time should not include
Cargo's. So Cargo runs once, with a *runner* that only reports what it was asked to start.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ahc022.solver.errors import UserError
from ahc022.tester.core.command import is_script, plain_words, simple_commands
from ahc022.tester.core.files import read_json
from ahc022.tester.core.notices import run_build_step
from ahc022.tester.project.files import absolute

RELEASED = re.compile(r"(.*/|)target/release/([\w-]+)")
# Contests may share one target folder, and every kit has a program named `vis`.
IN_OWN_TARGET = ("--release", "--target-dir", "target")
RUNNER = "import json, os, sys; json.dump([sys.argv[2:], dict(os.environ)], open(sys.argv[1], 'w'))"
# What Cargo, rustup and the runner set for themselves. The rest is from the user's [env] table.
NOT_THE_USERS = re.compile(
    r"CARGO.*|RUSTUP.*|RUST_RECURSION_COUNT|(.*_)?PATH|SSL_CERT_.*|OUT_DIR|LC_CTYPE|__CF.*"
)


def find_cargo_run(words: Sequence[str]) -> tuple[int, int] | None:
    """The positions of `cargo` and of its `run`."""
    for start in (k for k, word in enumerate(words) if Path(word).name == "cargo"):
        verbs = (k for k in range(start + 1, len(words)) if not words[k].startswith(("-", "+")))
        if (verb := next(verbs, None)) and words[verb] in ("run", "r"):
            return start, verb
    return None


def metadata(package: Path, *options: str) -> Any:
    """What `cargo metadata` says about the package in this folder."""
    words = ["cargo", "metadata", "--quiet", "--format-version=1", *options]
    done = subprocess.run(words, cwd=package, capture_output=True, encoding="utf-8")
    if done.returncode:
        raise UserError(f"Cargo cannot read the project:\n{done.stderr.strip()}")
    return json.loads(done.stdout)


def may_have_become(typed: Sequence[str], played: Sequence[str]) -> bool:
    """Whether `without_cargo` could give the one command for the other. Nothing is built."""
    is_cargo = find_cargo_run(plain_words(typed)) and "target/" in " ".join(played)
    return tuple(typed) == tuple(played) or bool(is_cargo)


def without_cargo(
    words: Sequence[str], folder: Path, env: Mapping[str, str] = os.environ
) -> tuple[str, ...]:
    """Build the Rust programs of a command that runs in `folder`, and start them directly."""
    made = [
        _in_script(word, folder, env) if is_script(words, position) else word
        for position, word in enumerate(words)
    ]
    if change := _ask_cargo(made, folder, env):
        made[change[0]] = change[1]
    return tuple(made)


def _in_script(script: str, folder: Path, env: Mapping[str, str]) -> str:
    edits = []
    for words in simple_commands(script):
        plain = [word.plain for word in words]
        if plain[:1] == ["cd"] and plain[1:]:
            folder = absolute(folder, os.path.expandvars(Path(plain[1]).expanduser()))
        if change := _ask_cargo(plain, folder, env):
            edits.append((words[change[0]], shlex.join(change[1])))
    for words, program in reversed(edits):
        script = script[: words[0].start] + program + script[words[-1].end :]
    return script


def _ask_cargo(
    words: Sequence[str], folder: Path, env: Mapping[str, str]
) -> tuple[slice, list[str]] | None:
    """Which of these words are Cargo's own, and the words to put in their place."""
    env = {**env, "CARGO_TERM_QUIET": "true"}
    _build_missing(words, folder, env)
    if not (found := find_cargo_run(words)):
        return None
    start, verb = found
    env.update(word.partition("=")[::2] for word in words[:start] if re.match(r"\w+=", word))
    with TemporaryDirectory() as scratch:
        report = Path(scratch, "report")
        runner = json.dumps([sys.executable, "-IS", "-c", RUNNER, str(report)], ensure_ascii=False)
        option = ["--config", f"target.'cfg(all())'.runner = {runner}"]
        asked = [*words[start : verb + 1], *option, *words[verb + 1 :]]
        run_build_step(asked, folder, env, f"`{shlex.join(words[start:])}`", quiet=True)
        if not report.exists():
            raise UserError(
                "Cargo has a runner set, so give the program's path in place of `cargo run`"
            )
        (program, *arguments), given = read_json(report)
    added = [
        f"{k}={v}" for k, v in given.items() if env.get(k) != v and not NOT_THE_USERS.fullmatch(k)
    ]
    path = "./" + os.path.relpath(folder.resolve() / program, folder.resolve())
    setter = ["env", *sorted(added)] if added else []
    return slice(start, len(words) - len(arguments)), [*setter, path]


def _build_missing(words: Sequence[str], folder: Path, env: Mapping[str, str]) -> None:
    """Build each program in a `target/release` folder that the words name, if it is missing."""
    for found in filter(None, map(RELEASED.fullmatch, words)):
        package = absolute(folder, found[1])
        build = ["cargo", "build", *IN_OWN_TARGET, "--bin", found[2]]
        if not os.path.lexists(folder / found[0]) and os.path.isfile(package / "Cargo.toml"):
            run_build_step(build, package, env, f"`{shlex.join(build)}`")
