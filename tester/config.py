"""`ahc022.toml`: a user's build command, solver command and defaults, and perhaps their contest."""

import argparse
import math
import re
import shlex
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NoReturn

from ahc022.solver.errors import UserError
from ahc022.solver.rules import MEMORY_LIMIT, TIME_LIMIT
from ahc022.solver.table import Value
from ahc022.tester.options import read_text
from ahc022.tester.problem import AHC022, Problem

FILE = Path("ahc022.toml")
SHELL_SYNTAX = re.compile(r"[|&;<>$*`\n]|^\s*\w+=|(^|\s)~")
TAKEN = (
    *("index", "seed", "key", "status", "score", "seconds", "log_offset", "log_sizes"),
    *("message", "data", "relative", "best", "band", "case", "mean", "time"),
)

# The keys of each table, with their types and how an error describes them.
TEXT = ((str,), "text in quotes")
COMMAND = ((str, list), "a command in quotes")
WORDS = ((list,), "a list of quoted words")
POSITIVE = ((int, float), "a positive number")
TABLE = ((dict,), "a [table]")
KEYS = {
    "build": COMMAND,
    "command": COMMAND,
    "sources": WORDS,
    "data": WORDS,
    "seeds": ((str, int), "text in quotes"),
    "inputs": TEXT,
    "results": TEXT,
    "jobs": ((int,), "a positive integer"),
    "time_limit": POSITIVE,
    "memory_limit": POSITIVE,
    "set": TABLE,
    "params": TABLE,
    "problem": TABLE,
}
PROBLEM_KEYS = {
    "name": TEXT,
    "inputs": TEXT,
    "tester": COMMAND,
    "scorer": COMMAND,
    "score_pattern": TEXT,
    "lowest_score": ((int, float), "a number"),
    "objective": TEXT,
    "features": WORDS,
}


@dataclass(frozen=True)
class Config:
    """Paths start at the file's `folder`. `values` is [set]; `params` is the tuner's [params]."""

    folder: Path = Path()
    build: str = ""
    command: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()
    data: tuple[str, ...] = ()
    seeds: str | None = None
    inputs: Path | None = None
    results: Path = Path("results")
    jobs: int | None = None
    time_limit: float = TIME_LIMIT
    memory_limit: float = MEMORY_LIMIT / 2**20
    values: Mapping[str, Value] = field(default_factory=dict)
    params: Mapping[str, Any] = field(default_factory=dict)
    problem: Problem = AHC022

    def describes(self, command: tuple[str, ...]) -> bool:
        """Whether [set] and [params] apply. Beside a command, they are not for our solver."""
        return bool(command) or not self.command


def add_results_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--results", type=Path, metavar="DIR", help="the folder of stored runs (default: results)"
    )
    parser.add_argument(
        "--config", type=Path, metavar="FILE", help=f"the settings file (default: {FILE}, if any)"
    )


def results_from(args: argparse.Namespace) -> Path:
    return args.results or load(args.config).results


def results_words(args: argparse.Namespace) -> list[str]:
    """What a suggested command needs in order to find the same runs."""
    given = {"--results": args.results, "--config": args.config}
    return [word for option, path in given.items() if path for word in (option, str(path))]


def load(path: Path | None = None) -> Config:
    if path is None and not FILE.exists():
        return Config()
    path = path or FILE
    return _Reader(path, read_text(path)).config()


class _Reader:
    def __init__(self, path: Path, text: str) -> None:
        self.path, self.text = path, text

    def config(self) -> Config:
        try:
            entries = self.checked(tomllib.loads(self.text), KEYS)
        except tomllib.TOMLDecodeError as error:
            end = f"line {len(self.text.splitlines())}, the end of the file"
            raise UserError(f"{self.path}: {str(error).replace('end of document', end)}") from None
        folder = self.path.parent
        for key in ("jobs", "time_limit", "memory_limit"):
            if not 0 < entries.get(key, 1) < 1e9:
                self.fail(key, f"{key} must be {KEYS[key][1]}")
        if "problem" in entries:
            problem = self.checked(entries["problem"], PROBLEM_KEYS)
            entries["problem"] = self.problem(problem)
            if "inputs" in problem:
                entries["inputs"] = problem["inputs"]
        for name, value in entries.get("set", {}).items():
            if not isinstance(value, str | int | float):
                self.fail(name, f"{name} must be a number or text")
        if isinstance(entries.get("build"), list):
            entries["build"] = shlex.join(entries["build"])
        if "seeds" in entries:
            seeds = str(entries["seeds"])
            entries["seeds"] = str(folder / seeds) if (folder / seeds).is_file() else seeds
        if "inputs" in entries:
            entries["inputs"] = folder / Path(entries["inputs"]).expanduser()
        entries["results"] = folder / Path(entries.get("results", "results")).expanduser()
        entries["command"] = self.command(entries, "command")
        entries |= {key: tuple(entries.get(key, ())) for key in ("sources", "data")}
        return Config(folder, values=entries.pop("set", {}), **entries)

    def problem(self, entries: dict[str, Any]) -> Problem:
        tester, scorer = self.command(entries, "tester"), self.command(entries, "scorer")
        if bool(tester) == bool(scorer):
            self.fail("problem", "[problem] needs a tester if it is interactive, or else a scorer")
        objective = entries.get("objective", "").strip().lower()
        if not re.fullmatch("(max|min)(imi[sz]e)?", objective):
            self.fail("objective", '[problem] needs objective = "maximize" or "minimize"')
        pattern = entries.get("score_pattern", r"Score\s*=\s*(\S+)")
        try:
            if not re.compile(pattern).groups:
                self.fail("score_pattern", "score_pattern needs (parentheses) round the score")
        except re.error as error:
            self.fail("score_pattern", f"score_pattern is not a regular expression: {error}")
        features = tuple(entries.get("features", ()))
        for name in features:
            if name in TAKEN or features.count(name) > 1 or not name.isidentifier():
                self.fail("features", f"{name!r} cannot name a feature")
        if not math.isfinite((lowest := entries.get("lowest_score")) or 0):
            self.fail("lowest_score", "lowest_score must be finite, such as 0 or -1e18")
        name = entries.get("name", self.path.resolve().parent.name)
        maximize = objective.startswith("max")
        return Problem(name, features, (), maximize, tester, scorer, pattern, lowest)

    def command(self, entries: dict[str, Any], key: str) -> tuple[str, ...]:
        """Words to execute. A shell comes between only where its syntax is used."""
        command = entries.get(key, [])
        if isinstance(command, list):
            return tuple(command)
        command = command.replace("\N{NO-BREAK SPACE}", " ")  # as pasted from a web page
        if SHELL_SYNTAX.search(command):
            return ("sh", "-c", f'{command} "$@"' if key == "tester" else command, "sh")
        try:
            return tuple(shlex.split(command))
        except ValueError as error:
            self.fail(key, f"{key}: {error}")

    def checked(self, table: dict[str, Any], keys: Mapping[str, Any]) -> dict[str, Any]:
        entries = {}
        for written, value in table.items():
            key = written.lower().replace("-", "_")
            if key not in keys:
                near = get_close_matches(key, keys, 1)
                hint = f"did you mean {near[0]}?" if near else f"known here: {', '.join(keys)}"
                self.fail(written, f"unknown key {written!r} ({hint})")
            types, description = keys[key]
            items = value if isinstance(value, list) else []
            if type(value) not in types or not all(isinstance(item, str) for item in items):
                self.fail(written, f"{written} must be {description}, got {value!r}")
            entries[key] = value
        return entries

    def fail(self, key: str, message: str) -> NoReturn:
        found = re.search(rf"(?im)^[ \t\[\"']*{re.escape(key)}\b", self.text)
        line = found and self.text.count("\n", 0, found.start()) + 1
        raise UserError(f"{self.path}{f', line {line}' if line else ''}: {message}")
