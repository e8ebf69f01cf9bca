"""Reading and checking `ahc022.toml`: the user's commands, their defaults and their contest."""

import math
import os
import re
import shlex
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, NoReturn, TypeVar, get_args

import msgspec
from msgspec import Meta

from ahc022.solver.errors import UserError
from ahc022.solver.table import Rule, Value, parse_table
from ahc022.tester.core.command import words_of
from ahc022.tester.core.conditions import evaluate
from ahc022.tester.core.game import Limits
from ahc022.tester.core.online_judge import OnlineJudge, online_judge
from ahc022.tester.core.problem import MEASURES, Measure
from ahc022.tester.core.text import parse_toml, read_text

FILE = Path("ahc022.toml")
TAKEN = (
    *("index", "seed", "key", "status", "score", "seconds", "memory", "log_offset", "log_sizes"),
    *("message", "data", "relative", "best", "band", "case", "mean", "time"),
)
OTHER_NAMES = {"score_regex": "score_pattern", "gen": "generator"}  # as others spell our keys
TAKE_MORE = ("tester", "generator")  # commands to which we add arguments
BUILT_IN = "ahc022"
BAD_NAME = "it is in use, or is not one plain word"
FEATURE_FORMS = 'a formula in quotes, such as "Q / N", or { command = "python3 area.py {in}" }'

# Each type carries the words by which an error describes it.
Text = Annotated[str, Meta(description="text in quotes")]
Command = Annotated[str | tuple[str, ...], Meta(description="a command in quotes")]
Words = Annotated[tuple[str, ...], Meta(description="a list of quoted words")]
Positive = Annotated[
    Annotated[float, Meta(gt=0, lt=1e9)] | None, Meta(description="a positive number")
]
Jobs = Annotated[Annotated[int, Meta(gt=0)] | None, Meta(description="a positive integer")]
TomlSection = Annotated[dict[str, Any], Meta(description="a [table]")]


class ProblemKeys(msgspec.Struct, frozen=True):
    """The [problem] table."""

    name: Text = ""
    inputs: Text = ""
    tester: Command = ()
    scorer: Command = ()
    self_scored: Annotated[bool, Meta(description="true or false")] = False
    generator: Command = ()
    vis: Command = ()
    python: Text = ""
    score_pattern: Text = r"Score\s*=\s*(\S+)"
    lowest_score: Annotated[float | None, Meta(description="a number")] = None
    objective: Text = ""
    measure: Text = ""
    features: Words = ()


class FeatureKeys(msgspec.Struct, frozen=True):
    """An entry of [features] that is a command, and not a formula."""

    command: Command = ()


class Keys(msgspec.Struct, frozen=True):
    """The keys at the top of the file, before any table."""

    build: Command = ""
    command: Command = ()
    sources: Words = ()
    data: Words = ()
    seeds: Annotated[str | int | None, Meta(description="text in quotes")] = None
    inputs: Text = ""
    results: Text = "results"
    visualizer: Text = ""
    measure: Text = ""
    jobs: Jobs = None
    time_limit: Positive = None
    memory_limit: Positive = None
    time_scale: Positive = None
    params_file: Text = ""
    set: TomlSection = {}
    params: TomlSection = {}
    features: TomlSection = {}
    judge: TomlSection = {}
    problem: Annotated[dict[str, Any] | None, Meta(description="a [table]")] = None


T = TypeVar("T", Keys, ProblemKeys, FeatureKeys)


class Settings:
    """A settings file, checked. With no `path`, every key has its default.

    `keys` and `problem` are as written. The other attributes are worked out from them, and paths
    start at the file's `folder`, whose real path is `home`.
    """

    def __init__(self, path: Path | None = None, folder: Path = Path()) -> None:
        self.path, self._text = path, read_text(path) if path else ""
        self.folder = path.parent if path else folder
        self.home = self.folder.resolve()
        self.keys = keys = self._checked(parse_toml(self._text, path), Keys)
        self.problem = None if keys.problem is None else self._checked(keys.problem, ProblemKeys)
        self.names_built_in = keys.problem is not None and _is_built_in(keys.problem)
        if self.names_built_in:
            self.problem = None
        if self.problem:
            self._check_problem(self.problem)
        for name, value in keys.set.items():
            if not isinstance(value, str | int | float):
                self.fail(name, f"{name} must be a number or text")
        self.measure = self._measure((self.problem and self.problem.measure) or keys.measure)
        self.values: dict[str, Value] = keys.set
        self.build = keys.build if isinstance(keys.build, str) else shlex.join(keys.build)
        self.command = self.words("command", keys.command)
        self.results = self._path(keys.results)
        self.visualizer = self._path(keys.visualizer) if keys.visualizer else None
        inputs = (self.problem and self.problem.inputs) or keys.inputs
        self.inputs = self._path(inputs) if inputs else None
        self.real_inputs = self.inputs and self.inputs.resolve()
        self.seeds = None if keys.seeds is None else str(keys.seeds)
        if self.seeds and os.path.isfile(self._path(self.seeds)):
            self.seeds = str(self._path(self.seeds))

    @cached_property
    def judge(self) -> OnlineJudge:
        try:
            return online_judge(self.keys.judge)
        except UserError as error:
            self.fail("judge", str(error))

    def table(self) -> list[Rule]:
        """The parameter table: the values of [set], and then the rules of `params_file`."""
        path = self._path(self.keys.params_file)
        rules = parse_table(read_text(path), str(path)) if self.keys.params_file else []
        return [Rule(self.values), *rules]

    def limits_over(self, usual: Limits) -> Limits:
        """The limits that the file names, and the `usual` ones where it names none."""
        keys = self.keys
        memory = keys.memory_limit * 2**20 if keys.memory_limit else usual.memory
        return Limits(keys.time_limit or usual.seconds, memory, keys.time_scale or usual.time_scale)

    def describes(self, command: tuple[str, ...]) -> bool:
        """Whether [set] and [params] apply to this solver: they belong to `command`, if set."""
        return bool(command) or not self.command

    def words(self, key: str, command: str | tuple[str, ...]) -> tuple[str, ...]:
        try:
            return words_of(command, takes_more=key in TAKE_MORE)
        except ValueError as error:
            self.fail(key, f"{key}: {error}")

    def features(
        self, features: tuple[str, ...], metrics: tuple[str, ...]
    ) -> tuple[dict[str, tuple[str, ...]], dict[str, str]]:
        """The commands and the formulas of [features]. A formula may use the features before it."""
        known, commands, formulas = list(features), {}, {}

        def value_of(name: str) -> float:
            if name not in known:
                raise UserError(f"cases have no {name}, only {', '.join(known) or 'a seed'}")
            return 1

        for name, entry in self.keys.features.items():
            if name in (*TAKEN, *known, *metrics) or not name.isidentifier():
                self.fail(name, f"{name!r} cannot name a feature: {BAD_NAME}")
            command = isinstance(entry, dict) and self._checked(entry, FeatureKeys, name).command
            if command and (words := self.words(name, command)):
                commands[name] = words
            elif isinstance(entry, str):
                formulas[name] = entry
                try:
                    evaluate(entry, value_of)
                except UserError as error:
                    self.fail(name, str(error))
            else:
                self.fail(name, f"{name} must be {FEATURE_FORMS}")
            known.append(name)
        return commands, formulas

    def fail(self, key: str, message: str) -> NoReturn:
        pattern = re.escape(key).replace("_", "[-_]")
        found = re.search(rf"(?im)^[ \t\[\"']*{pattern}\b", self._text)
        line = found and self._text.count("\n", 0, found.start()) + 1
        raise UserError(f"{self.path}{f', line {line}' if line else ''}: {message}")

    def _measure(self, written: str) -> Measure | None:
        name = written.strip().lower()
        if self.keys.measure and self.keys.measure.strip().lower() != name:
            self.fail("measure", "measure is given twice")
        if name and name not in MEASURES:
            self.fail("measure", f"measure must be one of {', '.join(MEASURES)}, got {written!r}")
        return next((measure for measure in MEASURES if measure == name), None)

    def _path(self, name: str) -> Path:
        return self.folder / os.path.expanduser(name)

    def _checked(self, table: dict[str, Any], kind: type[T], line_of: str = "") -> T:
        """The table as a `kind`. For an inline table, errors name the line of the key `line_of`."""
        types = {field.name: field.type for field in msgspec.structs.fields(kind)}
        entries = {}
        for written, value in table.items():
            if (key := key_named(written)) not in types:
                near = get_close_matches(key, types, 1)
                hint = f"did you mean {near[0]}?" if near else f"known here: {', '.join(types)}"
                self.fail(line_of or written, f"unknown key {written!r} ({hint})")
            if key in entries:
                self.fail(line_of or written, f"{key} is given twice")
            try:
                entries[key] = msgspec.convert(value, types[key])
            except msgspec.ValidationError:
                wanted = get_args(types[key])[-1].description
                self.fail(line_of or written, f"{written} must be {wanted}, got {value!r}")
        return kind(**entries)

    def _check_problem(self, keys: ProblemKeys) -> None:
        if keys.python:
            return
        if sum(map(bool, (keys.tester, keys.scorer, keys.self_scored))) != 1:
            self.fail(
                "problem",
                "[problem] needs a tester if it is interactive, or else a scorer, or "
                "self_scored = true if the solver prints its own score: one of the three",
            )
        if re.search(r"(^|\s)(-d|--dir)\b", " ".join(self.words("generator", keys.generator))):
            self.fail("generator", "leave --dir out of generator: it runs in a private folder")
        if not re.fullmatch(r"(?i)\s*(max|min)(imi[sz]e)?\s*", keys.objective):
            self.fail("objective", '[problem] needs objective = "maximize" or "minimize"')
        try:
            if not re.compile(keys.score_pattern).groups:
                self.fail("score_pattern", "score_pattern needs (parentheses) around the score")
        except re.error as error:
            self.fail("score_pattern", f"score_pattern is not a regular expression: {error}")
        for name in keys.features:
            if name in TAKEN or keys.features.count(name) > 1 or not name.isidentifier():
                self.fail("features", f"{name!r} cannot name a feature: {BAD_NAME}")
        if not math.isfinite(keys.lowest_score or 0):
            self.fail("lowest_score", "lowest_score must be finite, such as 0 or -1e18")


def key_named(written: str) -> str:
    """Our name for a key, however the user has spelled it."""
    key = written.lower().replace("-", "_")
    return OTHER_NAMES.get(key, key)


def _is_built_in(table: dict[str, Any]) -> bool:
    """Whether a [problem] table says no more than `name = "ahc022"`."""
    return {key.lower(): str(value).lower() for key, value in table.items()} == {"name": BUILT_IN}


def find_settings(place: Path | None = None) -> Settings:
    """The settings in that file, or in the nearest file in that folder or above it."""
    if not (place := place or Path()).exists():
        raise UserError(f"there is no file or folder {place}")
    if not place.is_dir():
        return Settings(place)
    folders = (place.joinpath(*[".."] * depth) for depth in range(len(place.resolve().parts)))
    return Settings(next((each / FILE for each in folders if (each / FILE).exists()), None), place)
