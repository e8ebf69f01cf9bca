"""A stored solver's project as files, and what its build and its command do with them."""

import os
import re
import subprocess
from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise, takewhile
from pathlib import Path

from ahc022.bundler.subject import Subject
from ahc022.solver.errors import UserError
from ahc022.tester.core.command import filled_script, plain_words
from ahc022.tester.core.solver import in_copy
from ahc022.tester.core.text import decode, read_bytes
from ahc022.tester.project.build import used_by_build
from ahc022.tester.project.files import absolute
from ahc022.tester.project.sandbox import Sandbox
from ahc022.tester.project.version import CommandSolver, banded_names, fixed_values, refuse_varied

OPERATOR = re.compile(r"[0-9]?[|&;<>()\n]+")
VARIABLE = re.compile(r"\$\{(\w+)\}|\$(\w+)")


class StoredProject:
    """A subject's version in a sandbox. `build` and `command` are the words of its two commands.

    build_folder, folder: where each does its work.
    kept: its files. source: those that it shows as its source.
    from_outside: the files that were read although it does not keep them.
    """

    def __init__(self, subject: Subject, root: Path) -> None:
        self.subject, self.root, self.judge = subject, root, subject.request.settings.judge
        solver, snapshot = subject.version.solver, subject.version.snapshot
        project = solver.project
        Sandbox(project, snapshot, root, subject.request.files.read)
        self.home, self.start = in_copy(root, project.home), in_copy(root, project.folder)
        self.kept = [absolute(self.home, name) for name in snapshot.files]
        self.source = [absolute(self.home, name) for name in snapshot.source.values()]
        self._private = {absolute(self.home, name).resolve() for name in snapshot.private}
        features = subject.request.problem.features
        before, values = (fixed_values(t, features) for t in (subject.played_with, subject.table))
        names = {name for rule in subject.table for name in rule.values}
        copied = CommandSolver(solver.command, project._replace(home=self.home))
        self.built_with = used_by_build(copied, names)
        if name := next((n for n in self.built_with if before.get(n) != values.get(n)), None):
            refuse_varied(copied, copied, banded_names(subject.table, features))
            raise UserError(
                f"the build of {subject.name} uses {name}, so another value makes another "
                "program. Play that value with `ahc022 run`, and bundle the new run"
            )
        self.command = plain_words(solver.command)
        self.folder = self.place(self.start, entered(self.command))
        words = build_words(project.build, values)
        folder = self.place(self.home, entered(words))
        programs = [self.place(self.folder, word) for word in self.command]
        made = made_by_make(words, folder, programs, values)
        self.build, self.build_folder = made or (words, folder)
        self.from_outside: list[Path] = []

    def read(self, path: Path) -> str:
        """The text of a file that goes into the submission."""
        return decode(self.read_bytes(path))

    def read_bytes(self, path: Path) -> bytes:
        real = path.resolve()
        if real in self._private:
            raise UserError(
                f"{path.name} is not bundled, as git ignores it or other users cannot read it. "
                "If it belongs in the submission, name it under `sources`, and run again"
            )
        if self.subject.damage and not path.exists():
            raise self.subject.damage
        if not real.is_relative_to(self.root.resolve()):
            self.from_outside.append(real)
        return read_bytes(path)

    def place(self, folder: Path, name: str) -> Path:
        """Where a path that a command or a source file names lies in the copy."""
        path = Path(os.path.expanduser(name))
        if not path.is_absolute():
            return absolute(folder, name)
        return path if path.is_relative_to(self.root) else in_copy(self.root, path)

    def named(self, words: Sequence[str], folder: Path, suffixes: Sequence[str]) -> list[Path]:
        """The source files that a command names, as they are or by a pattern such as `*.cpp`."""
        found = []
        for word in (word for word in words if word.endswith(tuple(suffixes))):
            path = self.place(folder, word)
            found += [kept for kept in self.kept if kept == path or kept.match(str(path))]
        return list(dict.fromkeys(found))


def build_words(build: str, values: Mapping[str, str]) -> list[str]:
    words = _split(filled_script(build, values))
    known = {**os.environ, **values}
    return [VARIABLE.sub(lambda m: known.get(m[1] or m[2], m[0]), word) for word in words]


def entered(words: Sequence[str]) -> str:
    """The folder of a leading `cd FOLDER &&`."""
    script = words[2:] if words[1:2] == ["-c"] else words
    return script[1] if len(script) > 2 and script[0] == "cd" else "."


def made_by_make(
    words: Sequence[str], folder: Path, programs: Collection[Path], values: Mapping[str, str]
) -> tuple[list[str], Path] | None:
    """The words of the steps by which Make builds one of these programs, and where they run."""
    if "make" not in words:
        return None
    make = list(takewhile(lambda word: not OPERATOR.fullmatch(word), words[words.index("make") :]))
    try:
        done = subprocess.run(
            [*make, "--dry-run", "--always-make"],
            cwd=folder,
            env={**os.environ, **values},
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )
    except OSError:
        return None
    folder = absolute(folder, dict(pairwise(make)).get("-C", "."))
    lines = os.fsdecode(done.stdout).replace("\\\n", " ").splitlines()
    steps = {absolute(folder, made): step for step in map(_split, lines) for made in _outputs(step)}
    if not (last := next((steps[path] for path in programs if path in steps), None)):
        return None
    objects = [absolute(folder, word) for word in last if word.endswith(".o")]
    return [*(word for path in objects for word in steps.get(path, ())), *last], folder


def _outputs(step: Sequence[str]) -> list[str]:
    if named := [word for flag, word in pairwise(step) if flag == "-o"]:
        return named
    sources = [Path(word) for word in step if Path(word).suffix.startswith(".c")]
    return [f"{source.stem}.o" for source in sources] if "-c" in step else ["a.out"] * len(sources)


def _split(script: str) -> list[str]:
    return plain_words(["sh", "-c", script])[2:]
