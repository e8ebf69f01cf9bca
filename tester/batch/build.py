"""Building a solver: only when needed, and so that the source which is stored is what was built."""

import fcntl
import os
import re
import subprocess
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import pairwise
from pathlib import Path

from ahc022.solver.errors import UserError
from ahc022.solver.table import Table, Value
from ahc022.tester.batch.build_inputs import Footprint, footprint
from ahc022.tester.batch.project_files import ProjectFiles, absolute, is_source, named_code
from ahc022.tester.core.command import as_text, filled_script, plain_words
from ahc022.tester.core.files import digest, write_whole
from ahc022.tester.core.solver import Project
from ahc022.tester.core.text import read_text
from ahc022.tester.store.snapshot import Snapshot, digest_of

BUILDS = ".builds"  # in the results folder: a digest of each project's last build
TRIES = 3
RUST_SOURCES = ("*.rs", "src/**/*.rs", "*/src/**/*.rs")
MAKEFILES = ("GNUmakefile", "makefile", "Makefile")

Taken = tuple[Snapshot, list[Path]]


def build(
    project: Project,
    table: Table,
    unset: Collection[str],
    varied: Collection[str],
    results: Path,
    take: Callable[[], Taken],
) -> Taken:
    """Build, and `take` the snapshot. If the source was edited meanwhile, do both again.

    The build gets the parameters that are the same in every game. `varied` ones are not.
    """
    if not (project.build or project.cargo_builds):
        return take()
    varied = {*varied, *(name for rule in table if rule.ranges for name in rule.values)}
    if used := used_by_build(project, varied):
        raise UserError(
            f"the build command uses the parameter {used[0]}, which changes from game to game, "
            "but the build runs once. Let the solver read it from its environment"
        )
    fixed: dict[str, Value] = {k: v for rule in table for k, v in rule.values.items()}
    values = as_text({name: value for name, value in fixed.items() if name not in varied})
    env = {k: v for k, v in os.environ.items() if k not in {*unset, *varied}} | values
    command = filled_script(project.build, values)
    with _alone_in(project.home):
        for _ in range(TRIES):
            before = _sources(project, results)
            with _for_make(project, values, results) as flag:
                flags = {"MAKEFLAGS": f"{env.get('MAKEFLAGS', '')} {flag}"} if flag else {}
                known = _run(command, project.home, env | flags, results) if command else None
            build_programs(project.cargo_builds, env)
            taken = take()
            edited = _edited(before, taken[0], project.home)
            edited -= {*_named_outputs(command, project.home), *(known.writes if known else ())}
            edited |= set(known.changed() if known else ())
            if not edited:
                return taken
            print(f"{min(edited).name} changed during the build.", file=sys.stderr)
            for path in () if known else edited & before.keys():
                with suppress(OSError):  # or Make would take its own output to be the newer
                    os.utime(path)
    raise UserError(
        f"{min(edited)} changed during each of {TRIES} builds, so nothing was run. If the build "
        "writes it, let it write to a folder named build"
    )


def build_programs(commands: Iterable[str], env: Mapping[str, str] | None = None) -> None:
    """Cargo's builds, which skip what is up to date themselves. They are quiet unless they fail."""
    quiet = {**(os.environ if env is None else env), "CARGO_TERM_QUIET": "true"}
    for command in dict.fromkeys(commands):
        if code := subprocess.call(command, shell=True, env=quiet, stdout=2):
            raise UserError(f"`{command}` failed with exit code {code}, so nothing was run")


def _run(command: str, home: Path, env: Mapping[str, str], results: Path) -> Footprint | None:
    known, record = footprint(command, home, env), results / BUILDS / digest(str(home))
    with suppress(OSError):
        if known and record.read_bytes() == _state(known):
            print("The build is up to date.", file=sys.stderr, flush=True)
            return known
        record.unlink()
    print(f"Building: {command}", file=sys.stderr, flush=True)
    if code := subprocess.call(command, shell=True, cwd=home, env=env, stdout=2):
        raise UserError(f"the build failed with exit code {code}, so nothing was run")
    if known:
        record.parent.mkdir(parents=True, exist_ok=True)
        write_whole(record, _state(known))
    return known


def _state(known: Footprint) -> bytes:
    return digest([known.facts, known.reads, known.written()]).encode()


def used_by_build(project: Project, names: Collection[str]) -> list[str]:
    """Those of these parameters that the build command, its script, Make or Rust's `env!` reads."""
    words = ("sh", "-c", project.build)
    scripts = [path for path in named_code(words, project.home) if path.suffix in (".sh", ".bash")]
    scripts += _makefiles(project)
    texts = [project.build, *map(read_text, scripts if names else ())]

    def is_used(name: str, text: str) -> bool:
        word = re.escape(name) + r"\b"
        is_its_own = re.search(rf"(?m)^\s*{word}\s*:?=(?!.*{word})", text)
        return bool(re.search(rf"(\$\(?|\{{){word}", text)) and not is_its_own

    used = {name for name in names if any(is_used(name, text) for text in texts)}
    return sorted(used | (_compiled_into_rust(project).intersection(names) if names else set()))


def _compiled_into_rust(project: Project) -> set[str]:
    """The variables that `env!` or `option_env!` reads, and that are not also read in play."""
    if not (project.cargo_builds or re.search(r"\b(cargo|rustc)\b", project.build)):
        return set()
    paths = [path for pattern in RUST_SOURCES for path in project.home.glob(pattern)]
    text = "\n".join(read_text(path) for path in paths if path.is_file())
    built_in = re.findall(r'env!\s*\(\s*"(\w+)"', text)
    return set(built_in) - set(re.findall(r'\bvar(?:_os)?\s*\(\s*"(\w+)"', text))


def _makefiles(project: Project) -> list[Path]:
    words = plain_words(("sh", "-c", project.build))
    if "make" not in words:
        return []
    after = dict(pairwise(words))
    folder = project.home / after.get("cd", "") / after.get("-C", "")
    names = [after["-f"]] if "-f" in after else []
    return [folder / name for name in (*names, *MAKEFILES) if (folder / name).is_file()][:1]


@contextmanager
def _for_make(project: Project, values: Mapping[str, str], results: Path) -> Iterator[str]:
    """Make goes by the times of files alone. For other values than last time, it gets this flag."""
    used = used_by_build(project, values) if _makefiles(project) else []
    record = results / BUILDS / digest([str(project.home), "make"])
    if not (used or record.exists()):
        yield ""
        return
    state = digest([(name, values[name]) for name in used]).encode()
    is_same = record.exists() and record.read_bytes() == state
    record.parent.mkdir(parents=True, exist_ok=True)
    write_whole(record, b"unfinished")
    yield "" if is_same else "--always-make"
    write_whole(record, state)


def _sources(project: Project, results: Path) -> dict[Path, str]:
    found = ProjectFiles(project, results)
    paths = list(filter(is_source, found.files))
    for pattern in project.sources:
        with suppress(UserError):  # the build may be about to make it
            paths += map(Path.resolve, found.matching(project.home, [pattern]))
    digests = {}
    for path in paths:
        with suppress(FileNotFoundError):
            digests[path] = digest_of(path.read_bytes())
    return digests


def _edited(before: Mapping[Path, str], snapshot: Snapshot, home: Path) -> set[Path]:
    """The source files that are stored with other content than they had before the build."""
    stored = {absolute(home, name): snapshot.files[name] for name in snapshot.source.values()}
    edited = {path for path, file in stored.items() if before.get(path, file.digest) != file.digest}
    return edited | {path for path in before if not path.exists()}


def _named_outputs(command: str, home: Path) -> list[Path]:
    pairs = pairwise(plain_words(("sh", "-c", command)))
    return [absolute(home, word) for sign, word in pairs if sign in (">", ">>", "-o")]


@contextmanager
def _alone_in(folder: Path) -> Iterator[None]:
    """Two batches with other parameters would otherwise overwrite each other's program."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):  # some network drives have no locks
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
