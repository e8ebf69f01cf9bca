"""All that a build reads and writes, for the builds of which that can be known for sure.

Those are made of C and C++ compilers, `rustc`, a few file commands, and scripts of the same. The
compiler itself says what it reads, so a header anywhere counts, and so does one that has newly
come to hide another. Any other build has no `Footprint`, and always runs: Cargo, Go and Make skip
their own work.
"""

import hashlib
import os
import re
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ahc022.tester.core.command import SHELLS
from ahc022.tester.core.shell import Simple, Word, simple_commands

COMPILER = re.compile(r"(cc|c\+\+|gcc|g\+\+|clang|clang\+\+)(-[0-9.]+)?")
SOURCE = re.compile(r"[^-@].*\.(c|cc|cpp|cxx|rs)")
# Options that make the compiler read or write no file which it does not report.
PLAIN_OPTION = re.compile(
    r"-([DUIO]|std=|m|g(?!split)|W(?![alp],)|pedantic|static|isystem|iquote|include).*"
    r"|-f(?!.*(profile|plugin|module|use-ld|dump|coverage|list|=.*[/.])).*"
    r"|-(w|s|pipe|pthread|lm|lpthread|lstdc\+\+)|-Wl,(-z,stack-size=|-stack_size,)\w+"
)
WITH_VALUE = ("-D", "-U", "-I", "-isystem", "-iquote", "-include")
PLAIN_RUST_OPTION = re.compile(
    r"-[Og]|--(edition|cfg)=.*|-[AWD].*|-C=?(opt-level|target-cpu|debug|overflow|lto|panic)[\w=-]*"
)
READ_FILE = re.compile(rb'^#(?: [0-9]+| *pragma GCC pch_preprocess) "([^<"][^"]*)"', re.MULTILINE)
NO_FILES = ("echo", "printf", "true", ":", "sleep", "set")
CHANGE_FILES = ("mv", "rm", "chmod", "touch", "mkdir", "strip")
VOLATILE = ("_", "PWD", "OLDPWD", "SHLVL")
DEEPEST_SCRIPT = 3


class InDoubt(Exception):
    """The build may read something that cannot be listed."""


class Footprint:
    """It is taken before the build.

    facts: what the build depends on, as JSON. reads: the files among that, with their `stamp`.
    writes: the files that it makes.
    """

    def __init__(self, script: str, folder: Path, env: Mapping[str, str]) -> None:
        self.env = env
        self.facts: list[Any] = [script, {k: v for k, v in env.items() if k not in VOLATILE}]
        self.reads: dict[str, Any] = {}
        self.writes: list[Path] = []
        self._script(script, folder, 0)

    def written(self) -> list[Any]:
        """The state of the files that it makes."""
        return [[stamp(path), _content(path)] for path in self.writes]

    def changed(self) -> list[Path]:
        """The files that it reads and does not write, which are no longer as they were."""
        paths = [Path(path) for path, then in self.reads.items() if stamp(Path(path)) != then]
        return [path for path in paths if path not in self.writes]

    def _script(self, script: str, folder: Path, depth: int) -> None:
        if depth > DEEPEST_SCRIPT or "`" in script or "$(" in script:
            raise InDoubt
        for command in simple_commands(script):
            if command.ends not in ("&&", ";", "\n", "") or command.assignments:
                raise InDoubt
            self._redirects(command, folder)
            if not (words := self._expanded(command.words, folder)):
                continue
            self.facts.append([str(folder), words])
            if words[0] == "cd" and len(words) == 2 and "CDPATH" not in self.env:
                folder = folder / words[1]
            elif words[0] not in NO_FILES:
                self._command(words, folder, depth)

    def _redirects(self, command: Simple, folder: Path) -> None:
        for sign, word in command.redirects:
            names = self._expanded([word], folder)
            if sign.endswith(("<<", "<&")) or len(names) != 1:
                raise InDoubt
            if sign.endswith("<"):
                self._read(folder / names[0])
            elif not sign.endswith("&") and names != [os.devnull]:
                self.writes.append(folder / names[0])

    def _command(self, words: list[str], folder: Path, depth: int) -> None:
        program, name = self._program(words[0], folder), Path(words[0]).name
        files = [folder / word for word in words[1:] if not word.startswith("-")]
        with program.open("rb") as file:
            first_line = file.readline(100)
        if re.fullmatch(rb"#! ?(/usr)?/bin/(env )?(ba)?sh( -e)?\s*", first_line):
            if not words[1:]:
                return self._script(program.read_text("utf-8"), folder, depth + 1)
        elif first_line.startswith(b"#!") or words[0].startswith("."):
            pass
        elif name in SHELLS and len(words) == 2 and files:
            self._read(files[0])
            return self._script(files[0].read_text("utf-8"), folder, depth + 1)
        elif COMPILER.fullmatch(name):
            return self._compile(words, folder)
        elif name == "rustc":
            return self._compile_rust(words, folder)
        elif name in ("cat", "cp", *CHANGE_FILES):
            return self._file_command(name, words[1:], files)
        raise InDoubt

    def _file_command(self, name: str, words: Sequence[str], files: list[Path]) -> None:
        plain = all(word in ("-f", "-p") for word in words if word.startswith("-"))
        if not plain or not files or (name != "mkdir" and any(map(Path.is_dir, files))):
            raise InDoubt
        read = {"cat": len(files), "cp": len(files) - 1}.get(name, 0)
        for path in files[:read]:
            self._read(path)
        self.writes += files[read:]

    def _compile(self, words: list[str], folder: Path) -> None:
        kept, rest, output = words[:1], words[1:], "a.out"
        while rest:
            word = rest.pop(0)
            if word.startswith("-o"):
                output = word[2:] or rest.pop(0)
            elif word in WITH_VALUE:
                kept += [word, rest.pop(0)]
            elif SOURCE.fullmatch(word) or PLAIN_OPTION.fullmatch(word):
                kept.append(word)
            else:
                raise InDoubt
        text = self._ask([*kept, "-E", "-v", "-fpch-preprocess"], folder)
        if b".incbin" in text:
            raise InDoubt
        for name in set(READ_FILE.findall(text)):
            if not name.endswith(b"/"):  # with -g, its working folder
                self._read(folder / os.fsdecode(name), by_content=False)
        for tool in ("as", "ld"):
            self._program(tool, folder)
        self.writes.append(folder / output)

    def _compile_rust(self, words: list[str], folder: Path) -> None:
        kept, rest, output = [], words[1:], ""
        while rest:
            word = rest.pop(0)
            if word == "-o":
                output = rest.pop(0)
                continue
            word += "=" + rest.pop(0) if word in ("--edition", "--cfg") else ""
            word += rest.pop(0) if word in ("-C", "-A", "-W", "-D") else ""
            if not (SOURCE.fullmatch(word) or PLAIN_RUST_OPTION.fullmatch(word)):
                raise InDoubt
            kept.append(word)
        if not output:
            raise InDoubt
        self._ask([words[0], "-vV"], folder)
        with TemporaryDirectory() as scratch:
            self._ask([words[0], *kept, f"--emit=dep-info={scratch}/read"], folder)
            lines = Path(scratch, "read").read_text("utf-8").splitlines()
        for name in [line[:-1].replace("\\ ", " ") for line in lines if line.endswith(":")]:
            self._read(folder / name)
        self.writes.append(folder / output)

    def _ask(self, words: Sequence[str], folder: Path) -> bytes:
        done = subprocess.run(
            words, cwd=folder, env=self.env, stdin=subprocess.DEVNULL, capture_output=True
        )
        if done.returncode:
            raise InDoubt
        self.facts.append(hashlib.sha256(done.stdout + done.stderr).hexdigest())
        return done.stdout

    def _program(self, word: str, folder: Path) -> Path:
        places = os.pathsep.join(str(folder / place) for place in os.get_exec_path(self.env))
        if not (found := shutil.which(str(folder / word) if "/" in word else word, path=places)):
            raise InDoubt
        self._read(Path(found), by_content=False)
        return Path(found)

    def _read(self, path: Path, by_content: bool = True) -> None:
        if path in self.writes:  # an earlier step makes it, from what that step reads
            return
        if not path.is_file() or path.resolve().parts[1] in ("proc", "sys"):
            raise InDoubt
        self.reads[str(path)] = stamp(path)
        if by_content:
            self.facts.append(_content(path))

    def _expanded(self, words: Sequence[Word], folder: Path) -> list[str]:
        """As the shell will see them."""
        line = " ".join(word.text for word in words)
        if not re.search(r"[$*?\[~]", line):
            return [word.plain for word in words]
        if re.search(r"\$\{?[0-9@*]|\$\{\w+:?=", line):
            raise InDoubt
        listed = self._ask(["/bin/sh", "-c", f"printf '%s\\0' {line}"], folder)
        return os.fsdecode(listed).split("\0")[:-1]


def footprint(script: str, folder: Path, env: Mapping[str, str]) -> Footprint | None:
    try:
        return Footprint(script, folder, env)
    except (InDoubt, OSError, ValueError, IndexError):
        return None


def stamp(path: Path) -> list[int] | None:
    """It changes whenever the file does, as no program can set the time of the last change."""
    try:
        status = path.stat()
    except OSError:
        return None
    return [] if path.is_dir() else [status.st_ino, status.st_size, status.st_ctime_ns]


def _content(path: Path) -> str:
    if not path.is_file():
        return ""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
