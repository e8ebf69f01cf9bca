"""A solver as one file. The subclasses in `languages` join several files, and add parameters."""

import re
import shlex
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

from ahc022.bundler.project import StoredProject
from ahc022.bundler.room import Room
from ahc022.bundler.variants import refuse_computed, variants
from ahc022.solver.errors import UserError
from ahc022.tester.core.online_judge import Language, Toolchain
from ahc022.tester.core.values import check_values, formula_features
from ahc022.tester.play.recording import cases_of
from ahc022.tester.play.selection import select

STRING = re.compile(r"""(["'])([\w\s,{}%]+)\1""")
PLACEHOLDER = re.compile(r"\{\w*\}|%\w")


class Submission:
    """A solver that is one file already. `sources` are the files in which it starts."""

    def __init__(self, project: StoredProject, language: Language, sources: list[Path]) -> None:
        self.project, self.language, self.sources = project, language, sources
        self.subject = subject = project.subject
        self.problem, version = subject.request.problem, subject.version
        features = self.problem.features
        refuse_computed(subject.table, self.problem, Path(language.file).suffix)
        self.variants = variants(
            subject.table, version.solver.command, version.unset, self._is_program, features
        )
        self.formula_cases = (
            self._case_features() if formula_features(subject.table, features) else []
        )
        if self.formula_cases:
            check_values(version.solver, subject.table, self.formula_cases)

    @property
    def name(self) -> str:
        """The default name to write. It is .txt, as Go or .NET would build a source file too."""
        return "submission.txt"

    @cached_property
    def text(self) -> str:
        text, name = self.project.read(self.sources[0]), self.language.name
        if self.sources[1:]:
            raise UserError(f"bundle cannot join files in {name}; put the solver into one file")
        for _, env, arguments in self.variants:
            read = [key for key in env if re.search(rf"\b{re.escape(key)}\b", text)]
            if given := [*read, *arguments]:
                raise UserError(
                    f"{self.subject.name} gives its solver {given[0]}, but bundle cannot build "
                    f"values into {name}. Write them into the source, and run without them"
                )
        return text

    def room(self, folder: Path) -> Room:
        """The file in a clean room, not yet built."""
        homes = self.subject.version.solver.project.home, Path.home()
        return Room(folder, self.toolchain(), self.text, homes)

    def toolchain(self) -> Toolchain:
        local = self.project.judge.toolchain(self.language)
        if self.language in self.project.judge.languages.values():
            return local
        gap = (
            f"The judge's way to build and run {self.language.name} is not known, so your own "
            "commands were used. [judge] in the settings can describe it."
        )
        return local._replace(gaps=[gap])

    def build(self, room: Room) -> set[str] | None:
        """Build the file. Returns the names of the variables that it may read, if known."""
        room.hints.append("The judge gets only this file. Is the solver made of several files?")
        room.build()
        return None

    def unread(self, asked: set[str] | None) -> list[str]:
        """The parameters that can reach the solver only as variables, which it does not ask for.

        It may put a prefix before a name, or a number after it. A name that is nowhere in its
        code was not read when it was played either.
        """
        if asked is None:
            return []
        command = " ".join(self.project.command)
        names = {name for rule in self.subject.table for name in rule.values}
        names -= {*self.project.built_with, *re.findall(r"[{$](\w+)", command)}
        names = names and names - self.subject.unmentioned
        either = "|".join(map(re.escape, asked)) or "(?!)"
        return sorted(n for n in names if not re.fullmatch(rf"(?i)(\w+_)?({either})(_?\d+)*", n))

    def heading(self, comment: str) -> str:
        return f"{comment} Written by `ahc022 bundle` from {ascii(self.subject.name)[1:-1]}.\n"

    def _case_features(self) -> Sequence[Mapping[str, float]]:
        """Those of the cases on which a formula has to have a value."""
        run, settings, problem = self.subject.run, self.subject.request.settings, self.problem
        inputs = self.subject.version.solver.project.inputs or settings.inputs
        folder = None if problem.generator else inputs
        cases = run.plan if run else select(problem, settings.seeds, folder)
        if run and problem.input_features - cases[0].features.keys():  # some were named since
            cases = cases_of(run, problem)
        return [problem.with_formulas(case.features) for case in cases]

    def _is_program(self, word: str) -> bool:
        """Whether a word of the command is the solver itself, after which its arguments come."""
        command = self.project.command
        path = self.project.place(self.project.folder, word)
        is_module = f"-m {word}" in " ".join(command) and word in command
        return is_module or path in self.project.kept or self._is_lost(word)

    def _is_lost(self, word: str) -> bool:
        """Whether the word is the solver's program, which a git clone of the results lacks."""
        return bool(self.subject.damage) and word == self.project.command[0] and "/" in word


def names_in_strings(code: str) -> set[str]:
    """The words of those string literals that hold a name, or a list of names."""
    texts = (PLACEHOLDER.sub("", found[2]) for found in STRING.finditer(code))
    return {word for text in texts for word in re.findall(r"\w+", text)}


def as_it_was_played(project: StoredProject, source: Path) -> Language:
    """A language that the judge's table lacks, described by the solver's own commands."""
    solver = project.subject.version.solver
    if not source.is_relative_to(project.home) or project.start != project.home:
        raise UserError(
            f"bundle does not know how the judge runs {source.name}. Describe that under [judge] "
            "in the settings"
        )
    build, run = (
        line.replace(str(solver.project.home), ".")
        for line in (solver.project.build, shlex.join(solver.command))
    )
    file = str(source.relative_to(project.home))
    return Language(source.suffix, file, run, f"{source.suffix} files", build=build)
