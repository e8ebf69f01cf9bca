"""The settings file that `init` writes."""

import os
import shlex
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

import tomlkit

from ahc022.tester.core.numbers import json_number

# Keys that are shown as comments where they are not set: an example, and what it means.
MORE_KEYS = {
    "seeds": ('"0-99"', "or a file of seeds"),
    "jobs": ("4", "cases at a time; one for each core by default"),
    "time_limit": ("2", "seconds"),
    "memory_limit": ("1024", "MiB"),
    "sources": ('["../lib"]', "more files to keep with each run"),
    "data": ('["../model.bin"]', "files outside this folder that the solver reads"),
}
MORE_PROBLEM_KEYS = {
    "measure": ('"total"', "how the contest adds up: total, relative, rank or log"),
    "features": ('["N", "M"]', "names for the numbers at the top of an input"),
    "lowest_score": ("0", "if a legal score can be 0 or less"),
}
ORDER = (
    *("name", "objective", "measure", "inputs", "generator", "tester", "scorer", "self_scored"),
    *("vis", "score_pattern", "features"),
)


@dataclass
class Draft:
    """The settings that `init` has found. `problem` is empty for AHC022. `notes` are printed.

    numbers: those of the input files to play, if not all of them.
    """

    keys: dict[str, Any] = field(default_factory=dict)
    problem: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    numbers: range = range(0)
    judge: dict[str, Any] = field(default_factory=dict)

    def lines(self) -> str:
        """The lines of the keys that are set, without the comments of the template."""
        return _lines(self.keys) + (f"\n{self._problem_lines()}" if self.problem else "")

    def text(self) -> str:
        template = Template(files("ahc022.tester").joinpath("template.toml").read_text("utf-8"))
        problem = ""
        if self.problem:
            problem = f"\n{self._problem_lines()}{_comments(MORE_PROBLEM_KEYS, self.problem)}"
        keys = _lines(self.keys) + _comments(MORE_KEYS, self.keys)
        judge = f"\n{tomlkit.dumps({'judge': self.judge})}" if self.judge else ""
        return template.substitute(keys=keys, problem=problem + judge)

    def _problem_lines(self) -> str:
        return "[problem]\n" + _lines({key: self.problem.get(key) for key in ORDER})


def path_word(path: Path | str) -> str:
    """A program's path from here, as a word of a command."""
    name = os.path.relpath(path)
    return shlex.quote(name if "/" in name else f"./{name}")


def _lines(keys: dict[str, Any]) -> str:
    """The keys as TOML. A pattern gets single quotes, and a whole number no decimal point."""
    entries = {key: json_number(value) for key, value in keys.items() if value}
    for key, text in entries.items():
        if isinstance(text, str) and "\\" in text and text.isprintable() and "'" not in text:
            entries[key] = tomlkit.string(text, literal=True)
    return tomlkit.dumps(entries)


def _comments(more: dict[str, tuple[str, str]], given: dict[str, Any]) -> str:
    unset = {f"{key} = {value}": use for key, (value, use) in more.items() if not given.get(key)}
    return "".join(f"# {line:<24}  # {use}\n" for line, use in unset.items())
