"""The languages that a solver can be bundled in: `cpp`, `python` and `rust`."""

import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from ahc022.bundler.project import StoredProject
from ahc022.bundler.variants import Variant
from ahc022.solver.errors import UserError
from ahc022.tester.core.problem import Problem

Runnable = tuple[Path, list[str]]
"""The one file that a game needs, and the command that plays it from that file's folder."""


class Language(Protocol):
    @property
    def SUFFIXES(self) -> Sequence[str]:
        """The first is the submission's."""

    COMMENT: str
    MAIN: str
    """A pattern that only the file in which a program starts has."""

    def named_sources(self, project: StoredProject) -> list[Path]:
        """Where the solver starts, if the run's commands say so."""

    def bundle(
        self,
        project: StoredProject,
        sources: list[Path],
        variants: Sequence[Variant],
        problem: Problem,
    ) -> str:
        """The one file, with the first variant that holds applied before anything else runs."""

    def build_alone(self, project: StoredProject, sources: list[Path], file: Path) -> Runnable:
        """Build a submission in its folder, as the judge does."""


def compile_with(words: Sequence[str], folder: Path) -> None:
    done = subprocess.run(words, cwd=folder, capture_output=True, text=True, errors="replace")
    if done.returncode:
        start = "\n".join(done.stderr.splitlines()[:30])
        raise UserError(f"it does not build alone with {words[0]}:\n{start}")
