"""Which language a solver is in, and in which of its files it starts."""

import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from ahc022.bundler.languages.cpp import CPP_SUFFIXES, CppSubmission
from ahc022.bundler.languages.crates import cargo_source
from ahc022.bundler.languages.python import OwnSubmission, PythonSubmission, named_script
from ahc022.bundler.languages.rust import RustSubmission
from ahc022.bundler.project import StoredProject
from ahc022.bundler.submission import Submission, as_it_was_played
from ahc022.solver.errors import UserError
from ahc022.tester.core.text import read_text
from ahc022.tester.project.files import SOURCE_SUFFIXES
from ahc022.tester.project.snapshot import kits_among

JOINED: dict[str, type[Submission]] = {
    **dict.fromkeys(CPP_SUFFIXES, CppSubmission),
    ".rs": RustSubmission,
    ".py": PythonSubmission,
}
SHELL = (".sh", ".bash")
NEVER_FIRST = (".h", ".hh", ".hpp", ".inc", ".csproj")
MAIN = re.compile(r"\b[Mm]ain\s*\([^;{}]*\)[^;{}]*\{")


def submission_of(project: StoredProject, main: Path | None = None) -> Submission:
    """The submission for a project. `main` names its main file, if its commands do not."""
    name = project.subject.name
    if not project.command:
        return OwnSubmission(project, project.judge.languages["python"], [])
    if main:
        found = [project.place(project.start, str(main))]
        if found[0] not in project.kept:
            raise UserError(f"{name} has no {main}; `ahc022 source` lists its files")
    elif not (found := next(filter(None, _starts(project)), [])):
        raise project.subject.damage or UserError(
            f"cannot tell which file is the solver of {name}: name it with --main FILE"
        )
    language = project.judge.language_of(found[0]) or as_it_was_played(project, found[0])
    kind = JOINED.get(found[0].suffix, Submission)
    sources = [path for path in found if JOINED.get(path.suffix, Submission) is kind]
    return kind(project, language, sources)


def _starts(project: StoredProject) -> Iterator[list[Path]]:
    """Where the solver may start, from the surest sign to the weakest."""
    known = [each.suffixes.split() for each in project.judge.languages.values()]
    others = sorted(SOURCE_SUFFIXES.difference(SHELL, NEVER_FIRST, *known))
    compiled = [suffixes for suffixes in known if ".py" not in suffixes]
    yield named_script(project)
    yield project.named(project.command, project.folder, [*others, *chain(*compiled)])[:1]
    for suffixes in [*compiled, others]:
        yield project.named(project.build, project.build_folder, suffixes)
    yield cargo_source(project)
    tools = {Path(word).name for word in (*project.build, *project.command)}
    for language in project.judge.languages.values():
        if language.build and language.program in tools:
            yield _only_one(project, language.suffixes.split(), project.build_folder)
    if project.build or not project.named(project.command, project.folder, SHELL):
        yield from (_only_one(project, suffixes, project.home) for suffixes in compiled)
    yield project.named(project.command, project.folder, SHELL)[:1]


def _only_one(project: StoredProject, suffixes: list[str], folder: Path) -> list[Path]:
    """The one file below a folder in which a program starts."""
    files = [p for p in project.source if p.suffix in suffixes and p.is_relative_to(folder)]
    kits = kits_among(project.kept, project.start)
    files = [path for path in files if not any(map(path.is_relative_to, kits))]
    found = [path for path in files if MAIN.search(read_text(path))] or files
    programs = {Path(word).stem for word in project.command}
    found = [path for path in found if path.stem in programs] or found
    if found[1:]:
        names = " and ".join(str(path.relative_to(folder)) for path in found[:2])
        raise UserError(f"{names} could each be the solver: name it with --main FILE")
    return found
