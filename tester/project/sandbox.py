"""A version of a project as real files in a private folder. Every private copy is made here.

No edit, rebuild or deletion in the real project can reach it. What is not in the version's
snapshot, such as `../lib`, is a link to the real thing. The files that a solver writes there are
given back to the user at the end.
"""

import fcntl
import filecmp
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir
from typing import Any

from ahc022.solver.errors import UserError
from ahc022.tester.core.command import filled, startable
from ahc022.tester.core.files import digest_of, replacing
from ahc022.tester.core.game import Program
from ahc022.tester.core.notices import log
from ahc022.tester.core.solver import Project, in_copy
from ahc022.tester.core.text import read_text
from ahc022.tester.project.files import (
    NUMBERED,
    ProjectFiles,
    absolute,
    is_cargo_target,
    is_code,
    is_foreign,
    label,
    named_code,
)
from ahc022.tester.store.snapshot import BYTE_CODE, File, Snapshot

SEARCH_PATHS = ("PATH", "PYTHONPATH", "LD_LIBRARY_PATH", "CLASSPATH")
TOOL_SECONDS = 60
SMALL = 2**20  # bytes of a file that is copied for a tool, and not read in place
SMALL_FOLDER = 200  # entries of a hidden folder that is copied for an old version
PICTURES = (".html", ".svg", ".png")  # in order of preference
VIEW = ".ahc022-worker-"  # and a process id: the name of a `WorkerView`
PREFIX = "ahc022-"
LOCK = ".ahc022-scratch"

Read = Callable[[str], bytes]
"""Gives a file's content by its digest."""


class Sandbox:
    """A copy of a project. Creating one writes each file below `root`, with its whole path.

    own: folders that start empty, because the tester fills them.
    """

    def __init__(
        self,
        project: Project,
        snapshot: Snapshot,
        root: Path,
        read: Read,
        own: Collection[Path] = (),
    ) -> None:
        self.project, self.root, self.own = project, root, own
        home = project.home
        self.files = {absolute(home, name): file for name, file in snapshot.files.items()}
        self._copied = {*own, *(absolute(home, name) for name in snapshot.folders)}
        links = {absolute(home, k): absolute(home, v) for k, v in snapshot.links.items()}
        for folder in self._copied | {path.parent for path in (*self.files, *links)}:
            self.path(folder).mkdir(parents=True, exist_ok=True)
        for path, file in self.files.items():
            (copy := self.path(path)).write_bytes(read(file.digest))
            copy.chmod(file.mode)
            os.utime(copy, ns=(file.modified, file.modified))
        for link, target in links.items():
            with suppress(FileExistsError):
                self.path(link).symlink_to(os.path.relpath(target, link.parent))
        in_place = [absolute(home, name) for name in snapshot.in_place]
        for path in () if project.writes_back else in_place:
            with suppress(OSError):  # it is gone, or is not on this machine
                self._shield(path)
        for path in (Path("/"), *in_place):
            self._link_to(path)

    def path(self, real: Path) -> Path:
        return in_copy(self.root, real)

    def _shield(self, real: Path) -> None:
        """Keep a version that must not write to the user's folder from doing so through a link.

        It gets copies of hidden files, and empty folders in place of `out/` and its like.
        Environments, inputs and whatever is large are there to be read, and stay links.
        """
        if real.is_file() and real.stat().st_size <= SMALL:
            shutil.copy2(real, self.path(real))
        elif is_foreign(real, names := [path.name for path in real.iterdir()]):
            return
        elif real.name.startswith("."):
            if real.name != ".git" and not next(islice(real.rglob("*"), SMALL_FOLDER, None), None):
                shutil.copytree(real, self.path(real), symlinks=True)
        elif (
            real != self.project.inputs
            and not real.name.startswith("in")
            and all(map(NUMBERED.fullmatch, names))
        ):
            self.path(real).mkdir()
            self._copied.add(real)

    def _link_to(self, real: Path) -> None:
        try:
            self.path(real).symlink_to(real)
        except FileExistsError:
            if real not in self._copied and not self.path(real).is_symlink():
                with suppress(OSError):  # it is a file, or is not on this machine
                    for path in list(real.iterdir()):
                        self._link_to(path)
        except FileNotFoundError:  # it lies in a folder that is itself read in place
            pass


class WorkerView:
    """The folder in which one worker's scorer or tester starts. It shows the sandbox's home.

    The scorer finds there what the solver has written. What it writes there itself, such as
    `vis.html` or a scratch file, reaches neither another worker nor the user.
    """

    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox, self._home = sandbox, sandbox.path(sandbox.project.home)
        self.folder = self._home.with_name(f"{VIEW}{os.getpid()}")
        self.folder.mkdir(exist_ok=True)
        self._linked: set[str] = set()

    def refresh(self) -> None:
        """Link each new file of the sandbox. A small one is copied, until the solver changes it."""
        for name in set(os.listdir(self._home)) - self._linked:  # noqa: PTH208
            shared, own = self._home / name, self.folder / name
            file = self._sandbox.files.get(self._sandbox.project.home / name)
            with suppress(OSError):  # the solver has just removed it
                if not (file and file.size <= SMALL and file.modified == shared.stat().st_mtime_ns):
                    own.unlink(missing_ok=True)
                    own.symlink_to(shared)
                    self._linked.add(name)
                elif not own.exists():
                    shutil.copy2(shared, own)
                    self._linked.update([name] if is_code(shared) else ())


def tool_in_copy(
    words: Sequence[str], project: Project, root: Path, own: Collection[Path] = ()
) -> Program:
    """Make a quick copy of the project as it is now, and give a tool's command in that copy.

    It is for a generator, a feature's command or a drawing tool, which no run stores.
    """
    found = ProjectFiles(project, project.home / "results")
    found.add(named_code(words, project.folder))
    files, in_place = {}, list(found.in_place)
    for path in found.files:
        with suppress(FileNotFoundError):
            status = path.stat()
            if status.st_size > SMALL and not (is_code(path) or path.suffix in PICTURES):
                in_place.append(path)
            else:  # its path stands for its digest
                files[str(path)] = File(str(path), 0, status.st_mode & 0o777, status.st_mtime_ns)
    links = {str(link): str(to) for link, to in found.links.items() if link not in own}
    snapshot = Snapshot("", files, [*map(str, found.folders)], links, [*map(str, in_place)])
    Sandbox(project, snapshot, root, lambda name: Path(name).read_bytes(), own)
    check_startable(program := program_in(root, words, project, project.home), words[0])
    return program


def run_tool(
    program: Program, marks: Mapping[str, str], stdin: Path, **streams: Any
) -> subprocess.CompletedProcess[bytes]:
    """Run such a tool once. It is an error if it cannot start, or does not end in time."""
    words, options = filled(program.words, marks), {"timeout": TOOL_SECONDS, **streams}
    try:
        with stdin.open("rb") as file:
            return subprocess.run(words, cwd=program.cwd, env=program.env, stdin=file, **options)
    except subprocess.TimeoutExpired:
        raise UserError(f"it was still running after {TOOL_SECONDS} s") from None
    except OSError as error:
        raise UserError(f"it cannot be started ({error.strerror})") from None


def program_in(root: Path, words: Sequence[str], project: Project, folder: Path) -> Program:
    """A command that runs in `folder`, with every path into the project changed to its copy."""
    paths = {project.home, project.folder, *named_code(words, project.folder)} - {Path("/")}
    either = "|".join(re.escape(str(path)) for path in paths) or "(?!)"
    before_path = re.compile(rf"(?<![\w./-])(?=(?:{either})(?![\w.-]))")

    def moved(text: str) -> str:
        return before_path.sub(lambda _: str(root).rstrip("/"), text)

    # Games run side by side, so each gets one core.
    env = {"OPENBLAS_NUM_THREADS": "1", **os.environ, **_for_python(project.home)}
    env |= {name: moved(env[name]) for name in SEARCH_PATHS if name in env}
    cwd = str(in_copy(root, folder))
    return Program(startable(list(map(moved, words))), cwd, env | {"PWD": cwd})


def _for_python(home: Path) -> dict[str, str]:
    """Variables that make Python import from the copy, and leave its environment unchanged.

    `uv run` would otherwise install the copy into it, and `pip install -e` name the real source.
    """
    active = [
        Path(os.environ[k]) for k in ("VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT") if k in os.environ
    ]
    own = [path.parent for path in home.glob("*/pyvenv.cfg")]
    folders = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    for packages in (path for each in own + active for path in each.glob("lib/*/site-packages")):
        named = [line for path in packages.glob("*.pth") for line in read_text(path).splitlines()]
        for finder in packages.glob("__editable__*_finder.py"):  # setuptools names each package
            named += [
                str(Path(path).parent) for path in re.findall(": '(/.*?)'", read_text(finder))
            ]
        folders += [name for name in named if Path(name).is_relative_to(home)]
    env = {"PYTHONPATH": os.pathsep.join(filter(None, folders))} if any(folders) else {}
    return env | ({"UV_NO_SYNC": "1"} if own or "UV_PROJECT_ENVIRONMENT" in os.environ else {})


def check_startable(program: Program, typed: str) -> None:
    word, folder = program.words[0], Path(program.cwd or ".")
    if "{" in word or shutil.which(str(absolute(folder, word)) if "/" in word else word):
        return
    reason = "there is no such program"
    if os.access(folder / word, os.X_OK) and (folder / word).is_file():
        reason = f"write ./{word}"
    elif (folder / word).is_file():
        reason = "it is not executable; build it, or put its interpreter first"
    elif " " in typed:
        reason += "; leave out the quotes around the command"
    raise UserError(f"cannot run {typed}: {reason}")


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A private folder, which is locked while in use. Making one removes the abandoned ones."""
    _sweep()
    with TemporaryDirectory(prefix=PREFIX, ignore_cleanup_errors=True) as name:
        draft = Path(name, "lock")
        with draft.open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            draft.rename(draft.with_name(LOCK))  # so that no sweep finds it before it is locked
            yield Path(name)


def _sweep() -> None:
    for folder in Path(gettempdir()).glob(f"{PREFIX}*"):
        with suppress(OSError):  # it is in use, or is not one of these
            if folder.lstat().st_uid == os.getuid():
                with (folder / LOCK).open("r+") as lock:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    shutil.rmtree(folder)


def write_back(sandbox: Sandbox, aside: Path) -> None:
    """Give the user the files that a solver wrote in its sandbox. None is left half written.

    Lines that were added to the end of a file are added to the real one.

    Any other file that the user has changed meanwhile stays theirs, and the solver's goes `aside`.
    """
    home = sandbox.project.home
    for copy in _regular_files(sandbox.root, list(map(sandbox.path, sandbox.own))):
        real = Path("/", copy.relative_to(sandbox.root))
        old, status = sandbox.files.get(real), copy.stat()
        if old and (old.size, old.modified) == (status.st_size, status.st_mtime_ns):
            continue
        try:
            if not _delivered(copy, real, old, home) and BYTE_CODE not in real.parts:
                _copy_whole(copy, place := aside / label(real, home))
                log.warning(f"{real.name} changed meanwhile, so the solver's copy is in {place}")
        except OSError as error:
            place = Path(tempfile.mkdtemp(), real.name)
            copy.rename(place)
            log.warning(f"Cannot write {real} ({error.strerror}), so it is saved as {place}")


def _delivered(copy: Path, real: Path, old: File | None, home: Path) -> bool:
    if not os.path.lexists(real):
        if home.is_dir():
            _copy_whole(copy, real)
        return home.is_dir()
    if old and _appended(copy, real, old):
        return True
    if old and real.stat().st_size == old.size and digest_of(real.read_bytes()) == old.digest:
        _copy_whole(copy, real)
        return True
    return filecmp.cmp(copy, real, shallow=False)


def _appended(copy: Path, real: Path, old: File) -> bool:
    """If the solver only added lines, add them to the real file (all or none), and say so."""
    with copy.open("rb") as written:
        start = written.read(old.size)
        if not (start.endswith(b"\n") and digest_of(start) == old.digest):
            return False
        size = real.stat().st_size
        try:
            with real.open("ab") as file:
                shutil.copyfileobj(written, file)
        except OSError:
            os.truncate(real, size)
            raise
    return True


def _copy_whole(source: Path, destination: Path) -> None:
    destination.parent.mkdir(parents=True, exist_ok=True)
    with replacing(destination) as draft:
        shutil.copy2(source, draft)


def _regular_files(folder: Path, skipped: Collection[Path]) -> Iterator[Path]:
    """The files below a folder, except Cargo's cache, environments and a scorer's files."""
    with os.scandir(folder) as listing:
        entries = list(listing)
    for entry in entries:
        if entry.is_file(follow_symlinks=False):
            yield Path(entry)
        elif entry.is_dir(follow_symlinks=False) and not entry.name.startswith(VIEW):
            path = Path(entry)
            if not (path in skipped or is_cargo_target(path) or (path / "pyvenv.cfg").exists()):
                yield from _regular_files(path, skipped)
