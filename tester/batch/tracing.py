"""Which of the user's files make up the program that a command runs."""

import ast
import os
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ahc022.tester.batch.sources import SOURCE_SUFFIXES, absolute, read_all, source_files

NATIVE_MAGIC = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
COMPILED_SUFFIXES = {".class", ".dll", ".dylib", ".jar", ".so"}
FILE_NAME = re.compile(rb"[\w.+/\x80-\xff-]*[./][\w.+/\x80-\xff-]+")
# Signs that a program finds things from where it lies, and so cannot run from a copy.
ROOTED_NATIVE = (b"$ORIGIN", b"@loader_path", b"@executable_path", b"hostfxr")
ROOTED_SCRIPT = re.compile(rb"__file__|argv\[0\]|cache\s*=\s*True|\$\{?0|BASH_SOURCE")
HIDDEN_IMPORTS = re.compile(rb"sys\.path|importlib|__import__|pkgutil|runpy")


@dataclass
class Trace:
    """`code` is the program itself. `mentioned` files may be its data, or just its logs.

    `movable` says that it runs the same from a copy of `code`, wherever that is.
    """

    code: dict[Path, bytes] = field(default_factory=dict)
    mentioned: set[Path] = field(default_factory=set)
    movable: bool = True


def trace(words: Sequence[str], folder: Path) -> Trace:
    """Start from the files that the command names, and follow what they import and mention."""
    found = Trace()
    if not words:
        return found
    names = words if "/" in words[0] else words[1:]
    for path in _existing(names, folder):
        if _is_code(path):
            _follow(path, path.parent, folder, found)
    for word in names:
        _follow_mentions(os.fsencode(word), [folder], folder, found)
    if not found.code:  # `cargo run`, `java Main` or `python -m solver`: it could be any of it
        found.code = read_all(source_files(folder, SOURCE_SUFFIXES | COMPILED_SUFFIXES))
        found.movable = False
    found.mentioned -= found.code.keys()
    if launcher := shutil.which(str(absolute(folder, words[0])) if "/" in words[0] else words[0]):
        found.mentioned |= {Path(launcher)} - found.code.keys()
    return found


def is_installed(path: Path) -> bool:
    """Whether a file is an interpreter or a tool: it lies in a `bin` that has a `lib` beside it."""
    return path.parent.name == "bin" and (path.parent.parent / "lib").is_dir()


def _follow(path: Path, root: Path, folder: Path, found: Trace) -> None:
    """`root` is the folder of the main script, where Python looks for modules."""
    if path in found.code:
        return
    content = found.code[path] = path.read_bytes()
    if content.startswith(NATIVE_MAGIC) or path.suffix in COMPILED_SUFFIXES:
        if path.suffix in COMPILED_SUFFIXES or any(sign in content for sign in ROOTED_NATIVE):
            found.code |= read_all(source_files(path.parent, COMPILED_SUFFIXES))
            found.movable = False
        for name in _names_within(content, folder):
            if (other := absolute(folder, name)).suffix not in SOURCE_SUFFIXES:
                found.mentioned.add(other)
        return
    python = path.suffix == ".py" or b"python" in content[:100].partition(b"\n")[0]
    found.movable &= not ROOTED_SCRIPT.search(content) and not path.is_symlink()
    if python:
        for module in _imports(content, root):
            _follow(module, root, folder, found)
    if HIDDEN_IMPORTS.search(content) if python else path.suffix not in ("", ".sh"):
        for base in (folder, root):
            kin = source_files(base, {".py" if python else path.suffix})
            found.code = read_all(kin) | found.code
        found.movable = False
    _follow_mentions(content, [folder, path.parent], folder, found)
    if not python and len(found.code) == 1:  # a shell script that starts something by other means
        found.code |= read_all(source_files(folder, SOURCE_SUFFIXES | COMPILED_SUFFIXES))
        found.movable = False


def _follow_mentions(text: bytes, bases: Sequence[Path], folder: Path, found: Trace) -> None:
    names = {os.fsdecode(name) for name in FILE_NAME.findall(text[: 2**20])}
    names |= {name.lstrip("/") for name in names}  # as in "$here/a.out"
    for base in bases:
        for path in _existing(sorted(names), base):
            if not _is_code(path):
                found.mentioned.add(path)
            elif path not in found.code:
                found.movable = False  # it will be looked for in its own place
                _follow(path, path.parent, folder, found)


def _imports(content: bytes, root: Path) -> Iterator[Path]:
    names = set()
    with suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse(content)):
            if isinstance(node, ast.Import):
                names |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and node.module:
                names.add(node.module.partition(".")[0])
    for name in sorted(names):
        for pattern in (f"{name}.py", f"{name}.*so", f"{name}/**/*.py", f"{name}/**/*.so"):
            yield from sorted(root.glob(pattern))


def _names_within(binary: bytes, folder: Path) -> list[str]:
    """The files of a folder that a compiled program names."""
    names = [path.name for path in folder.iterdir() if path.suffix and path.is_file()]
    return [name for name in names[:200] if os.fsencode(name) in binary]


def _existing(names: Sequence[str], folder: Path) -> Iterator[Path]:
    for name in names:
        path = absolute(folder, name)
        with suppress(OSError, ValueError):  # most words are no file's name
            system = path.parts[1:2] in (("proc",), ("sys",), ("dev",))
            if path.is_file() and os.access(path, os.R_OK) and not (system or is_installed(path)):
                yield path


def _is_code(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(4)
    known = path.suffix in SOURCE_SUFFIXES | COMPILED_SUFFIXES
    return known or start.startswith((b"#!", *NATIVE_MAGIC))
