"""A version of a solver: its command and its files, from a build or from a stored run."""

import os
import re
import shlex
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ahc022.solver.errors import UserError
from ahc022.solver.table import Table, Value
from ahc022.solver.value_text import formula_in, plain
from ahc022.tester.core.case import Case
from ahc022.tester.core.command import as_text, filled, plain_words, seed_marks, without
from ahc022.tester.core.files import digest_of
from ahc022.tester.core.game import Program
from ahc022.tester.core.notices import log
from ahc022.tester.core.problem import Problem
from ahc022.tester.core.solver import Project, Solver
from ahc022.tester.project.build import TRIES, Build, alone_in, used_by_build
from ahc022.tester.project.cargo import find_cargo_run, without_cargo
from ahc022.tester.project.files import absolute, is_source
from ahc022.tester.project.sandbox import check_startable, program_in
from ahc022.tester.project.snapshot import take_snapshot
from ahc022.tester.settings import FILE, Settings
from ahc022.tester.store import layout
from ahc022.tester.store.damage import DamagedError, unzipped, warn
from ahc022.tester.store.run import Run
from ahc022.tester.store.snapshot import BYTE_CODE, FileStore, Snapshot

NOTES = (".md", ".html", ".svg", ".png", ".log", str(FILE))
LARGEST_CODE = 32 * 2**20  # bytes of a file that is searched for the names of parameters


class CommandSolver(Solver):
    """A user's solver. It gets each parameter as an environment variable, and in place of `{NAME}`.

    With no command, it stands for a project of which only the scorer is needed.
    """

    def __init__(self, command: tuple[str, ...], project: Project) -> None:
        self.command, self.project = command, project
        self._programs: dict[Path, Program] = {}

    def prepare(self, problem: Problem, root: Path) -> None:
        if self.command:
            check_startable(program := self._program_in(root), self.command[0])
            problem.prepare(program)

    def program(
        self, root: Path, case: Case, values: Mapping[str, Value], unset: Collection[str]
    ) -> Program:
        words, cwd, env = self._program_in(root)
        texts, missing = as_text(values), [name for name in unset if name not in values]
        env = {**(env or {}), **texts}
        for name in missing:
            env.pop(name, None)
        return Program(filled(without(words, missing), seed_marks(case.seed) | texts), cwd, env)

    def _program_in(self, root: Path) -> Program:
        if root not in self._programs:
            self._programs[root] = program_in(root, self.command, self.project, self.project.folder)
        return self._programs[root]


class Version(NamedTuple):
    """A solver with fixed files. `problem` has the command that starts its copy of the scorer.

    unset: parameters that a game has only if its job gives them. They are taken out of the
        environment, and their `{NAME}` drops out of the command.
    clock: the library that scales its clock, if any game needs that. It travels to a cluster.
    """

    solver: Solver
    snapshot: Snapshot
    problem: Problem
    unset: tuple[str, ...] = ()
    clock: bytes = b""


def built_version(
    solver: Solver,
    problem: Problem,
    files: FileStore,
    table: Table = (),
    known: Collection[str] = (),
    varied: Collection[str] = (),
) -> Version:
    """Build the solver, and record it. If its source is saved meanwhile, both are done again.

    known: parameters that it has, besides those in `table`. varied: those that jobs will change.
    """
    project = solver.project
    unset = tuple(sorted({*known, *varied, *(name for rule in table for name in rule.values)}))
    varied = {*varied, *banded_names(table, problem.features)}
    refuse_varied(solver, solver, varied)
    values = {k: v for k, v in fixed_values(table, problem.features).items() if k not in varied}
    env = {name: text for name, text in os.environ.items() if name not in unset} | values

    def take() -> Version:
        command = without_cargo(solver.command, project.folder, env)
        ready = solver if command == solver.command else CommandSolver(command, project)
        refuse_varied(solver, ready, varied)
        judge = without_cargo(problem.judge_command, project.home, env)
        return Version(ready, take_snapshot(ready, judge, files), problem.with_judge(judge), unset)

    commands = (solver.command, problem.judge_command)
    if not (project.build or any(find_cargo_run(plain_words(words)) for words in commands)):
        return take()
    with alone_in(project.home):
        for _ in range(TRIES):
            (build := Build(project, values, env, files.folder.parent)).run()
            version = take()
            if not (edited := build.edited(version.snapshot)):
                return version
            log.warning(f"{min(edited).name} changed during the build.")
    raise UserError(
        f"{min(edited)} changed during each of {TRIES} builds, so nothing was run. If the build "
        "writes it, let it write to a folder named build"
    )


def refuse_varied(typed: Solver, built: Solver, varied: Collection[str]) -> None:
    """Refuse parameters that change from game to game, if the build has fixed their values."""
    added = {*plain_words(built.command)} - {*plain_words(typed.command)}
    if hidden := {word.partition("=")[0] for word in added}.intersection(varied):
        raise UserError(f"{min(hidden)} is a parameter, so take it out of Cargo's [env] table")
    if used := used_by_build(typed, varied):
        raise UserError(
            f"the build command uses the parameter {used[0]}, which changes from game to game, "
            "but the build runs once. Let the solver read it from its environment"
        )


def stored_version(
    run: Run,
    settings: Settings,
    writes_back: bool = False,
    files: FileStore | None = None,
    whole: bool = True,
) -> Version:
    """The exact version that played a run. What it writes is dropped, unless `writes_back`.

    files: where its files are, if not beside the run. whole: see `repaired`.
    """
    info, problem = run.info, run.played_problem
    if not (snapshot := run.snapshot(repair=True)):
        raise UserError(
            f"run {run.name} has no copy of its program, as release 0.1.0 kept none. Run it again: "
            f"`ahc022 source {shlex.quote(run.name)} --restore DIR` gives you its source"
        )
    solver = None if info.command else problem.own_solver(info.warm)
    solver = solver or CommandSolver(info.command, project_of(run, settings, writes_back))
    files = files or FileStore(run.path.parent)
    snapshot = repaired(snapshot, run.path, solver.project.home, files, whole)
    return Version(solver, snapshot, problem, info.unset)


def project_of(run: Run, settings: Settings, writes_back: bool = False) -> Project:
    """Where a run's project is now. One that holds its results may have moved with them."""
    info, moved_with = run.info, run.path.resolve().is_relative_to(settings.home)
    has_moved = not Path(info.home).is_dir() or (moved_with and settings.path)
    home = settings.home if has_moved else Path(info.home)

    def now(path: str) -> Path:
        inside = Path(path).is_relative_to(info.home)
        return home / Path(path).relative_to(info.home) if inside else Path(path)

    inputs = now(info.inputs) if info.inputs else None
    return Project(home, now(info.folder), info.build, (), info.data, inputs, writes_back)


def banded_names(table: Table, features: Collection[str]) -> set[str]:
    """The parameters that rules or formulas give other values on some cases."""
    last = {name: value for rule in table for name, value in rule.values.items()}
    formulas = {name for name, value in last.items() if formula_in(value, features) is not None}
    return formulas | {name for rule in table if rule.ranges for name in rule.values}


def fixed_values(table: Table, features: Collection[str]) -> dict[str, str]:
    """The values that are the same on every case, which are those that a build gets."""
    banded = banded_names(table, features)
    texts = as_text({k: v for rule in table for k, v in rule.values.items() if k not in banded})
    return {name: plain(text) for name, text in texts.items()}


def repaired(
    snapshot: Snapshot, folder: Path, home: Path, store: FileStore, whole: bool = True
) -> Snapshot:
    """The snapshot of a run or study. A damaged file is stored again, if a copy of it is found.

    A lost file is left out if it is no part of the solver, or if that need not be `whole`.
    """
    shown = set(snapshot.source.values())
    files = dict(snapshot.files)
    for name, file in snapshot.files.items():
        if store.has(file.digest):
            continue
        copies = list((unzipped(folder / layout.SOURCE) or {}).values())
        with suppress(OSError):
            copies.append(absolute(home, name).read_bytes())
        if same := [content for content in copies if digest_of(content) == file.digest]:
            warn(store.folder / file.digest, f", so {name} is stored again")
            store.add(same[0])
        elif not whole or BYTE_CODE in name or (name.endswith(NOTES) and name not in shown):
            del files[name]
        else:
            advice = f". It held {name}, which has changed; undo that change, or start a new run"
            raise DamagedError(store.folder / file.digest, advice)
    return replace(snapshot, files=files)


def unread_names(names: Sequence[str], version: Version, files: FileStore) -> list[str]:
    """The parameters that neither the command, the build nor the code mentions.

    A program is searched only if we did not build it, as a short name is in any by chance.
    """
    if not names:
        return []
    solver, snapshot = version.solver, version.snapshot
    own = {name: file for name, file in snapshot.files.items() if name not in snapshot.tool}
    named = {Path(word).name for word in plain_words(solver.command)}
    code = [file for name, file in own.items() if is_source(Path(name)) or Path(name).name in named]
    texts = [files.read(file.digest) for file in code if file.size <= LARGEST_CODE]
    if not (texts and solver.command):
        return []
    commands = os.fsencode(" ".join([*solver.command, solver.project.build]))
    source = b"\n".join([commands, *(text for text in texts if b"\0" not in text)])
    programs = b"".join(text for text in texts if b"\0" in text)
    whole_word = rb"(?<![^\W_])%b(?![^\W_])"
    names = [name for name in names if not re.search(whole_word % re.escape(name.encode()), source)]
    is_built = solver.project.build or "target/" in " ".join(solver.command)
    return [name for name in names if is_built or name.encode() not in programs]
