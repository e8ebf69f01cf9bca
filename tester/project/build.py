"""Building a solver, so that the program which plays is made of the source which is stored.

Make and Cargo go by the times of files, which `mv` and `cp -p` set back, and Make knows only the
headers that its rules name. So a record is kept of the files after each build. Where they differ
from it, the tools are made to build. Where nothing differs, a build by GCC is skipped.
"""

import fcntl
import json
import os
import re
import shlex
import shutil
import stat
import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from ahc022.solver.errors import UserError
from ahc022.tester.core.command import (
    filled_script,
    in_shell,
    plain_words,
    simple_commands,
    startable,
)
from ahc022.tester.core.files import digest, digest_of, write_whole
from ahc022.tester.core.notices import log, run_build_step
from ahc022.tester.core.solver import Project, Solver
from ahc022.tester.core.text import read_text
from ahc022.tester.project.files import ProjectFiles, absolute, is_code, is_source, named_code
from ahc022.tester.store.damage import UNREADABLE
from ahc022.tester.store.snapshot import Snapshot

BUILDS = ".builds"  # in the results folder: the record of each project's last build
TRIES = 3
RUST_SOURCES = ("*.rs", "src/**/*.rs", "*/src/**/*.rs")
MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
# GCC lists the headers that it reads in this file. DEPENDENCIES_OUTPUT would leave out those in
# system folders, such as a library on CPLUS_INCLUDE_PATH.
HEADER_LIST = "SUNPRO_DEPENDENCIES"
COMPILER = re.compile(r"(.*/)?(cc|c\+\+|gcc|g\+\+)(-[0-9.]+)?")
NEVER_READ = (".html", ".svg", ".png", ".log", ".md")
VOLATILE = ("_", "PWD", "OLDPWD", "SHLVL")
MOMENT = 5 * 10**8  # nanoseconds, in which an editor may write a file and rename it


class BuildRecord(msgspec.Struct):
    """A project just after a build.

    recipe: a digest of the command and its environment. stamps: the state of each file.
    headers: those that the compiler listed. With none, the build is never skipped.
    """

    recipe: str = ""
    stamps: dict[str, list[int]] = {}
    headers: list[str] = []
    time: int = 0


@contextmanager
def alone_in(folder: Path) -> Iterator[None]:
    """Lock a folder, so that two batches do not overwrite each other's program."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):  # some network drives have no locks
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


class Build:
    """One attempt to build a project. `values` are the parameters that every game has."""

    def __init__(
        self, project: Project, values: Mapping[str, str], env: Mapping[str, str], results: Path
    ) -> None:
        self.project, self.env, self.results = project, env, results
        self.command = filled_script(project.build, values)
        self._recipe = digest([self.command, {k: env[k] for k in env.keys() - VOLATILE}])
        self._path, self._last = results / BUILDS / digest(str(project.home)), BuildRecord()
        with suppress(*UNREADABLE):
            self._last = msgspec.convert(json.loads(self._path.read_bytes()), BuildRecord)
        self._headers = self._last.headers
        self._before = _sources(project, results)

    def run(self) -> None:
        last, stamps = self._last, self._stamps()
        changed = [name for name, stamp in stamps.items() if stamp != last.stamps.get(name)]
        sources = [
            path for path in map(Path, changed) if path in self._before or path.suffix == ".rs"
        ]
        for path in sources:
            _make_new(path, last.time)
        is_same = (self._recipe, stamps) == (last.recipe, last.stamps)
        if self.command and is_same and last.headers:
            log.info("The build is up to date.")
        elif self.command:
            log.info(f"Building: {self.command}")
            # Cargo would repeat the warnings of the last build.
            self._run_command(force=not is_same, quiet=self._recipe == last.recipe and not sources)

    def edited(self, snapshot: Snapshot) -> set[Path]:
        """The source files that were saved during the build. If none, record the build as done."""
        home = self.project.home
        now = {absolute(home, name): file.digest for name, file in snapshot.files.items()}
        edited = {p for p, was in self._before.items() if now.get(p, was) != was or not p.exists()}
        for text in [self.command, *_scripts(self.project)]:
            pairs = pairwise(plain_words(in_shell(text)))
            edited -= {absolute(home, word) for sign, word in pairs if sign in (">", ">>", "-o")}
        if not edited:
            record = BuildRecord(self._recipe, self._stamps(), self._headers, time.time_ns())
            self._path.parent.mkdir(exist_ok=True)
            write_whole(self._path, json.dumps(msgspec.structs.asdict(record)))
        for path in edited:
            _make_new(path, time.time_ns())
        return edited

    def _run_command(self, force: bool, quiet: bool) -> None:
        with TemporaryDirectory() as scratch:
            (listing := Path(scratch, "headers")).touch()
            began, env = listing.stat().st_ctime_ns, {**self.env, HEADER_LIST: str(listing)}
            if force:
                env["MAKEFLAGS"] = f"{env.get('MAKEFLAGS', '')} --always-make"
            words = startable(in_shell(self.command))
            run_build_step(words, self.project.home, env, "the build", quiet)
            headers = [self._folder / name for name in _prerequisites(listing)]
        # A header that is not found was named from another folder, and may be anywhere.
        are_known = all(path.exists() and path.stat().st_ctime_ns <= began for path in headers)
        self._headers = sorted(map(str, set(headers))) if are_known else []

    @property
    def _folder(self) -> Path:
        words = plain_words(in_shell(self.command))
        return self.project.home / dict(pairwise(words)).get("cd", "")

    def _stamps(self) -> dict[str, list[int]]:
        """The state of each file that the build may read or write. ctime cannot be faked."""
        found = ProjectFiles(self.project, self.results)
        programs = [words[0].plain for words in simple_commands(self.command) if words]
        if all(word == "cd" or COMPILER.fullmatch(word) for word in programs):
            paths = list(filter(is_code, found.files))
        else:  # a script may read anything
            paths = [p for p in (*found.files, *found.in_place) if p.suffix not in NEVER_READ]
        for program in (path for path in found.files if path.parent.name in ("release", "debug")):
            paths += map(Path, _prerequisites(program.with_suffix(".d")))  # Cargo's own list
        for word in plain_words(in_shell(self.command))[2:-1]:
            named = absolute(self._folder, re.sub("^(-[IL]|@)", "", word))
            with suppress(OSError):  # a word may be too long for a path
                inside = named.iterdir() if named.is_dir() else ()
                paths += [named, *(p for p in inside if is_source(p) or p.suffix in (".a", ".so"))]
        paths += [Path(shutil.which(word) or "") for word in (*programs, "gcc", "g++")]
        stamps = {}
        for path in [*paths, *self._before, *map(Path, self._headers)]:
            with suppress(OSError):
                if stat.S_ISREG((status := path.stat()).st_mode):
                    stamps[str(path)] = [status.st_ino, status.st_size, status.st_ctime_ns]
        return stamps


def _make_new(path: Path, built: int) -> None:
    """Set a changed file's time to now, if Make or Cargo might think that it is old."""
    with suppress(OSError):
        status = path.stat()
        if status.st_mtime_ns < max(built, status.st_ctime_ns - MOMENT):
            os.utime(path)


def _prerequisites(rules: Path) -> list[str]:
    """The files that Make's rules in this file depend on."""
    with suppress(OSError, ValueError):
        words = shlex.split(os.fsdecode(rules.read_bytes()).replace("\\\n", " "))
        return [word for word in words if not word.endswith(":")]
    return []


def _scripts(project: Project) -> list[str]:
    """The texts of the shell scripts that the build command names, and of its Makefile."""
    words = plain_words(in_shell(project.build))
    paths = [path for path in named_code(words, project.home) if path.suffix in (".sh", ".bash")]
    if "make" in words:
        after = dict(pairwise(words))
        folder = project.home / after.get("cd", "") / after.get("-C", "")
        names = [after["-f"]] if "-f" in after else MAKEFILES
        paths += [folder / name for name in names if (folder / name).is_file()][:1]
    return list(map(read_text, paths))


def used_by_build(solver: Solver, names: Collection[str]) -> list[str]:
    """Which of these parameters are read by the build command, its script, Make or `env!`."""
    if not names:
        return []
    texts = [solver.project.build, *_scripts(solver.project)]

    def is_used(name: str, text: str) -> bool:
        word = re.escape(name) + r"\b"
        is_its_own = re.search(rf"(?m)^\s*{word}\s*:?=(?!.*{word})", text)
        return bool(re.search(rf"(\$\(?|\{{){word}", text)) and not is_its_own

    used = {name for name in names if any(is_used(name, text) for text in texts)}
    return sorted(used | _compiled_into_rust(solver).intersection(names))


def _compiled_into_rust(solver: Solver) -> set[str]:
    """The variables that `env!` or `option_env!` reads, and that are not also read in play."""
    project = solver.project
    if not re.search(r"\b(cargo|rustc|target)\b", " ".join([project.build, *solver.command])):
        return set()
    paths = [path for pattern in RUST_SOURCES for path in project.home.glob(pattern)]
    text = "\n".join(read_text(path) for path in paths if path.is_file())
    built_in = re.findall(r'env!\s*\(\s*"(\w+)"', text)
    return set(built_in) - set(re.findall(r'\bvar(?:_os)?\s*\(\s*"(\w+)"', text))


def _sources(project: Project, results: Path) -> dict[Path, str]:
    """The digest of each source file."""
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
