"""A stored run's project as files, and what its build and its command do with them."""

import os
import re
import subprocess
from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise, takewhile
from pathlib import Path

from ahc022.solver.errors import UserError
from ahc022.tester.core.command import filled_script, plain_words
from ahc022.tester.core.output import is_bundle
from ahc022.tester.core.solver import in_copy
from ahc022.tester.core.text import decode, read_bytes, read_text
from ahc022.tester.play.request import Request
from ahc022.tester.project.build import used_by_build
from ahc022.tester.project.files import absolute
from ahc022.tester.project.sandbox import Sandbox
from ahc022.tester.project.version import CommandSolver, banded_names, fixed_values, stored_version
from ahc022.tester.store.run import Run

OPERATOR = re.compile(r"[0-9]?[|&;<>()\n]+")
VARIABLE = re.compile(r"\$\{(\w+)\}|\$(\w+)")


class StoredProject:
    """A run's `version` in a sandbox. `build` and `command` are the words of its two commands.

    table: the run's parameters, and then those of the request.
    build_folder, folder: where each does its work.
    from_outside: the files that were read although the run does not keep them.
    """

    def __init__(self, request: Request, run: Run, root: Path) -> None:
        version, self.run, self.root = stored_version(run, request.settings), run, root
        solver, project = version.solver, version.solver.project
        self.table = solver.checked([*run.info.params, *request.named_rules])
        self.version = version._replace(unset=tuple({*version.unset, *banded_names(self.table)}))
        Sandbox(project, version.snapshot, root, request.files.read)
        self.home, self.start = in_copy(root, project.home), in_copy(root, project.folder)
        self.kept = [absolute(self.home, name) for name in version.snapshot.files]
        self._private = {absolute(self.home, name).resolve() for name in version.snapshot.private}
        before, values = fixed_values(run.info.params), fixed_values(self.table)
        changed = {k for rule in self.table for k in rule.values if before.get(k) != values.get(k)}
        copied = CommandSolver(solver.command, project._replace(home=self.home))
        if used := used_by_build(copied, changed):
            raise UserError(
                f"the build of run {run.name} uses {used[0]}, so another value makes another "
                "program. Play that value with `ahc022 run`, and bundle the new run"
            )
        self.command = plain_words(solver.command)
        self.folder = self.place(self.start, entered(self.command))
        words = build_words(run.info.build, values)
        folder = self.place(self.home, entered(words))
        programs = [self.place(self.folder, word) for word in self.command]
        self.build, self.build_folder = made_by_make(words, folder, programs, values) or (
            words,
            folder,
        )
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
        if not real.is_relative_to(self.root.resolve()):
            self.from_outside.append(real)
        return read_bytes(path)

    def place(self, folder: Path, name: str) -> Path:
        """Where a path that a command or a source file names lies in the copy."""
        path = Path(os.path.expanduser(name))  # noqa: PTH111 (any word may start with ~)
        return in_copy(self.root, path) if path.is_absolute() else absolute(folder, name)

    def named(self, words: Sequence[str], folder: Path, suffixes: Sequence[str]) -> list[Path]:
        """The source files that a command names, as they are or by a pattern such as `*.cpp`."""
        found = []
        for word in (word for word in words if word.endswith(tuple(suffixes))):
            path = self.place(folder, word)
            found += [kept for kept in self.kept if kept == path or kept.match(str(path))]
        return list(dict.fromkeys(found))

    def only_with(self, pattern: str, suffixes: Sequence[str]) -> list[Path]:
        """The source file in which a program starts, where no command names it."""
        texts = {path: read_text(path) for path in self.kept if path.suffix in suffixes}
        found = [p for p, t in texts.items() if re.search(pattern, t) and not is_bundle(t.encode())]
        programs = {Path(word).stem for word in self.command}
        found = [path for path in found if path.stem in programs] or found
        if len(found) > 1:
            names = " and ".join(path.name for path in found[:2])
            raise UserError(f"{names} could each be the solver: name it with --main FILE")
        return found


def build_words(build: str, values: Mapping[str, str]) -> list[str]:
    words = _split(filled_script(build, values))
    return [VARIABLE.sub(lambda m: values.get(m[1] or m[2], m[0]), word) for word in words]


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
