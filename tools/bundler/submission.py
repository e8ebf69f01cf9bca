"""A stored run's solver as one file."""

import json
import subprocess
import sys
from abc import ABC, abstractmethod
from pathlib import Path

from ahc022.bundler.languages import Language, Runnable, cpp, python, rust
from ahc022.bundler.project import StoredProject
from ahc022.bundler.variants import Variant, variants
from ahc022.solver.errors import UserError
from ahc022.tester.problems.ahc022.own_solver import USE_COPY, with_files_renamed
from ahc022.tester.store.run import Run

LANGUAGES: tuple[Language, ...] = (python, cpp, rust)
OWN = """import json
from ahc022.bundler.own import bundle
from ahc022.solver.table import Rule
sys.stdout.buffer.write(bundle([Rule(*rule) for rule in json.loads(sys.argv[2])]).encode())
"""


class Submission(ABC):
    """`name` is the file to write unless the user names another."""

    name: str
    text: str
    variants: list[Variant]

    @abstractmethod
    def build_alone(self, file: Path) -> Runnable:
        """Build it in the file's folder, as the judge does."""


class OwnSubmission(Submission):
    """The built-in solver, bundled by a process that imports the run's copy of it."""

    def __init__(self, project: StoredProject) -> None:
        table = project.table
        stored = with_files_renamed(table, lambda name: project.place(project.home, name))
        words = [
            sys.executable,
            "-P",
            "-c",
            USE_COPY + OWN,
            str(project.home.parent),
            json.dumps(stored),
        ]
        done = subprocess.run(words, capture_output=True, encoding="utf-8")
        if done.returncode:
            raise UserError(f"that version cannot be bundled: {done.stderr.splitlines()[-1]}")
        self.name, self.text = "Main.py", done.stdout
        self.variants = variants(table, (), (), bool)

    def build_alone(self, file: Path) -> Runnable:
        subprocess.run([sys.executable, file, "ONLINE_JUDGE"], check=False)
        return file, [sys.executable, file.name]


class UserSubmission(Submission):
    def __init__(self, project: StoredProject, main: Path | None) -> None:
        self.project, run, version = project, project.run, project.version
        self.language, self.sources = _start(project, main, run)
        self.variants = variants(
            project.table, version.solver.command, version.unset, self._is_program
        )
        self.name, name = f"submission{self.language.SUFFIXES[0]}", ascii(run.name)[1:-1]
        heading = f"{self.language.COMMENT} Written by `ahc022 bundle` from run {name}.\n"
        self.text = heading + self.language.bundle(
            project, self.sources, self.variants, run.problem
        )

    def build_alone(self, file: Path) -> Runnable:
        return self.language.build_alone(self.project, self.sources, file)

    def _is_program(self, word: str) -> bool:
        """Whether a word of the command is the solver itself, after which its arguments come."""
        command = self.project.command
        path = self.project.place(self.project.folder, word)
        return path in self.project.kept or (f"-m {word}" in " ".join(command) and word in command)


def submission_of(project: StoredProject, main: Path | None = None) -> Submission:
    """`main` is the file in which the solver starts, where the run's commands do not say."""
    return UserSubmission(project, main) if project.run.info.command else OwnSubmission(project)


def _start(project: StoredProject, main: Path | None, run: Run) -> tuple[Language, list[Path]]:
    """The language, and the source files in which the solver starts."""
    if main:
        if (path := project.place(project.start, str(main))) not in project.kept:
            raise UserError(f"run {run.name} has no {main}; `ahc022 source` lists its files")
        found = [(each, [path]) for each in LANGUAGES if path.suffix in each.SUFFIXES]
    else:
        found = [(each, each.named_sources(project)) for each in LANGUAGES]
        found = [(each, sources) for each, sources in found if sources]
    if not (found or main):
        found = [(each, project.only_with(each.MAIN, each.SUFFIXES)) for each in (cpp, rust)]
        found = [(each, sources) for each, sources in found if sources]
    if not found:
        raise UserError(
            f"cannot tell which C++, Rust or Python file is the solver of run {run.name}: "
            "name it with --main FILE"
        )
    return found[0]
