"""The one rule for every file that a command writes for the user.

A command replaces only what it would have written itself, unless it is forced:

- a file that is empty, or already holds the new content
- its own earlier output at that path, if nobody has changed it since

We cannot put a mark into an input or a CSV file, so the digests of earlier outputs are noted in the
user's state folder. Where there is no note, as for a file from another machine or an earlier
release, the command may know its output by how it starts.
"""

import hashlib
import json
import os
import stat
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from ahc022.solver.errors import UserError
from ahc022.tester.core.files import digest, digest_of, write_together

START_BYTES = 2**16
STREAM_FOLDERS = (Path("/dev"), Path("/dev/fd"), Path("/proc/self/fd"))


def is_bundle(start: bytes) -> bool:
    """Whether a file that starts so is a submission, from `ahc022 bundle`."""
    return b"ritten by `ahc022 bundle`" in start[:200]


class Output:
    """Writes one command's files. Call `check` before long work; writing checks again.

    command: its name. With none, even its own earlier output is kept.
    recognises: whether a file with no note, which starts with these bytes, is this command's.
    """

    def __init__(
        self,
        command: str | None,
        force: bool = False,
        recognises: Callable[[bytes], bool] = lambda start: False,
    ) -> None:
        self.command, self.force, self.recognises = command, force, recognises
        self._allowed: set[tuple[Path, str]] = set()
        self._notes: dict[Path, dict[str, set[tuple[str, str]]]] = {}

    def allow(self, path: Path) -> None:
        """Let this file be replaced as it is now, because the output is an update of it."""
        if path.is_file():
            self._allowed.add((_real(path), _digest_of_file(path)))

    def check(self, path: Path, content: bytes | None = None) -> None:
        """Refuse a path that could not be written, or that holds something to keep."""
        if _is_stream(path):
            return
        real = _real(path)
        if real.is_dir() or not real.parent.is_dir():
            raise UserError(f"cannot write {path}: name a file in a folder that exists")
        if not os.access(real.parent, os.W_OK):
            raise UserError(f"cannot write {path}: its folder is read-only")
        self._refuse_to_replace({path: content})

    def write(self, path: Path, content: str | bytes) -> None:
        """Write the file in one step. It follows a symbolic link, and keeps the file's mode."""
        data = content.encode(errors="replace") if isinstance(content, str) else content
        self.check(path, data)
        if _is_stream(path):
            with path.open("ab") as stream:
                stream.write(data)
        else:
            self.write_all({path: data})

    def write_all(self, files: Mapping[Path, bytes], modes: Mapping[Path, int] = {}) -> None:
        """Write files and make their folders. If one is refused or fails, none is replaced."""
        for path in files:
            nearest = next(folder for folder in path.absolute().parents if folder.exists())
            if not nearest.is_dir() or path.is_dir():
                raise UserError(f"cannot write {path}: a file and a folder have the same name")
        self._refuse_to_replace(files)
        drafts = {}
        for path, content in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            self._note(real := _real(path), content)
            before = stat.S_IMODE(real.stat().st_mode) if real.exists() else None
            drafts[real] = content, modes.get(path, before)
        write_together(drafts)

    def _refuse_to_replace(self, files: Mapping[Path, bytes | None]) -> None:
        """Raise an error that names every file which must be kept, unless writing is forced."""
        reasons = ((path, self._reason_to_keep(_real(path), files[path])) for path in files)
        if not self.force and (kept := [f"{path} {why}." for path, why in reasons if why]):
            them = "them" if kept[1:] else "it"
            raise UserError("\n".join(kept) + f" Move {them} away, write elsewhere, or add --force")

    def _reason_to_keep(self, real: Path, content: bytes | None) -> str | None:
        if not real.exists():
            return None
        held = _digest_of_file(real)
        if content is not None and held == digest_of(content):
            return None
        if not real.stat().st_mode & stat.S_IWUSR:
            return "is read-only"
        if held == digest_of(b"") or (real, held) in self._allowed:
            return None
        if self.command is None:
            return "exists and differs"
        notes = self._notes_in(real.parent).get(real.name, set())
        if (self.command, held) in notes:
            return None
        if any(command == self.command for command, _ in notes):
            return f"was changed after `ahc022 {self.command}` wrote it"
        with real.open("rb") as file:
            if not notes and self.recognises(file.read(START_BYTES)):
                return None
        return f"exists, and `ahc022 {self.command}` did not write it"

    def _notes_in(self, folder: Path) -> dict[str, set[tuple[str, str]]]:
        """By a file's name, each command that wrote it, with the digest of what it wrote."""
        if folder not in self._notes:
            notes = self._notes[folder] = {}
            with suppress(OSError, RuntimeError):  # the second, with no home folder
                for line in _notes_file(folder).read_bytes().splitlines():
                    with suppress(ValueError):
                        name, command, written = json.loads(line)
                        notes.setdefault(name, set()).add((command, written))
        return self._notes[folder]

    def _note(self, real: Path, data: bytes) -> None:
        if self.command is None:
            return
        note = self.command, digest_of(data)
        notes = self._notes_in(real.parent).setdefault(real.name, set())
        if note not in notes:
            notes.add(note)
            with suppress(OSError, RuntimeError):  # the file is then only harder to replace
                (path := _notes_file(real.parent)).parent.mkdir(parents=True, exist_ok=True)
                with path.open("a") as file:
                    file.write("\n" + json.dumps([real.name, *note]))


def _notes_file(folder: Path) -> Path:
    state = os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state"
    return Path(state, "ahc022", "written", digest(str(folder)))


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _is_stream(path: Path) -> bool:
    """Whether the path is a pipe or a device, such as /dev/stdout, and no plain file."""
    if not path.exists() or path.is_dir():
        return False
    return path.parent in STREAM_FOLDERS or not path.is_file()


def _digest_of_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
