"""A solver: a user's command, or a problem's built-in one."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from ahc022.solver.table import Rule, Table, Value
from ahc022.tester.core.case import Case
from ahc022.tester.core.game import Game, Outcome, Program
from ahc022.tester.core.problem import Problem


class Project(NamedTuple):
    """The files that a solver is made of.

    home: their folder, where the build and the contest's tools run. folder: where it runs.
    sources, data: glob patterns of more files to keep, and of files that the solver reads.
    inputs: the folder of input files, which are stored apart.
    writes_back: whether the files that it writes reach the user's folder.
    prefix: what a run puts before the names of its source files.
    """

    home: Path
    folder: Path
    build: str = ""
    sources: tuple[str, ...] = ()
    data: tuple[str, ...] = ()
    inputs: Path | None = None
    writes_back: bool = True
    prefix: str = ""


class Declared(Protocol):
    """The parameters that a solver declares, from which the tuner takes its ranges."""

    def default_specs(self, assignments: Sequence[str], banded: bool) -> dict[str, str]: ...

    def space(self, specs: Mapping[str, str], start: Table, cases: Sequence[Case]) -> Any: ...


class Solver(ABC):
    """A solver. It plays in a private copy of its `project`, which lies below a `root`.

    command: its words, as a run stores them. A built-in solver has none.
    warm: it plays inside the workers.
    """

    project: Project
    command: tuple[str, ...] = ()
    warm: bool = False

    @property
    def declared(self) -> Declared | None:
        return None

    def checked(self, table: Table) -> list[Rule]:
        """The table as the solver will get it, or an error that names a bad value."""
        return list(table)

    @abstractmethod
    def prepare(self, problem: Problem, root: Path) -> None:
        """Make a new copy ready to play, or say why it cannot."""

    @abstractmethod
    def program(
        self, root: Path, case: Case, values: Mapping[str, Value], unset: Collection[str]
    ) -> Program:
        """The process that plays a case with these values. Other names in `unset` get none."""

    def play(
        self,
        problem: Problem,
        game: Game,
        root: Path,
        values: Mapping[str, Value],
        unset: Collection[str],
    ) -> Outcome:
        return problem.play(game, game.clocked(self.program(root, game.case, values, unset)))


def in_copy(root: Path, path: Path) -> Path:
    """Where a path lies in the copy below `root`. With the root `/`, that is the real file."""
    return root / path.absolute().relative_to("/")
