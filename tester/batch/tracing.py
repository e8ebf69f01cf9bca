"""Which of the user's files make up the program that a command runs."""

import ast
import os
import re
import shutil
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice, product
from pathlib import Path

from ahc022.solver.errors import UserError
from ahc022.tester.batch.sources import SOURCE_SUFFIXES, absolute, read_all, source_files

NATIVE_MAGIC = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
COMPILED_SUFFIXES = {".class", ".dll", ".dylib", ".jar", ".so"}
CODE_SUFFIXES = SOURCE_SUFFIXES | COMPILED_SUFFIXES
WORD = re.compile(rb"[\w.+/\x80-\xff-]+")
MAX_NEIGHBOURS = 300  # files whose names are looked for inside a binary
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

    def take_all(self, folders: Iterable[Path], suffixes: Iterable[str] = CODE_SUFFIXES) -> None:
        """Where we cannot tell which files are used, all of these count."""
        for folder in dict.fromkeys(folders):
            self.code = read_all(set(source_files(folder, suffixes)) - self.code.keys()) | self.code
        self.movable = False


def trace(words: Sequence[str], folder: Path) -> Trace:
    """Start from the files that the command names, and follow what they import and mention."""
    found = Trace()
    if not words:
        return found
    launcher = _launcher(words[0], folder)
    names = words if "/" in words[0] else words[1:]
    for path in _existing(names, folder):
        if _is_code(path):
            _follow(path, path.parent, folder, found)
    for word in names:
        _follow_mentions(os.fsencode(word), [folder], folder, found)
    if not found.code:  # `cargo run`, `java Main` or `python -m solver`: it could be any of it
        found.take_all([folder])
    found.mentioned -= found.code.keys()
    found.mentioned |= {launcher} - found.code.keys()
    return found


def _launcher(word: str, folder: Path) -> Path:
    if program := shutil.which(str(absolute(folder, word)) if "/" in word else word):
        return Path(program)
    reason = "there is no such program"
    if os.access(folder / word, os.X_OK) and (folder / word).is_file():
        reason = f"write ./{word}"
    elif (folder / word).is_file():
        reason = "it is not executable; build it, or put its interpreter first"
    elif " " in word:
        reason += "; leave out the quotes round the command"
    raise UserError(f"cannot run {word}: {reason}")


def is_installed(path: Path, folder: Path) -> bool:
    """Whether a file is an interpreter or a tool, and so no part of the project in `folder`."""
    prefix = path.parent.parent
    in_prefix = path.parent.name == "bin" and (prefix / "lib").is_dir()
    return folder not in (path.parent, prefix) and (
        in_prefix or str(path.parent) in os.get_exec_path()
    )


def _follow(path: Path, root: Path, folder: Path, found: Trace) -> None:
    """`root` is the folder of the main script, where Python looks for modules."""
    if path in found.code:
        return
    content = found.code[path] = path.read_bytes()
    found.movable &= not path.is_symlink()
    if content.startswith(NATIVE_MAGIC) or path.suffix in COMPILED_SUFFIXES:
        _follow_compiled(path, folder, found)
        return
    found.movable &= not ROOTED_SCRIPT.search(content)
    if path.suffix == ".py" or re.match(rb"#!.*(python|pypy)", content):
        _follow_python(path, root, folder, found)
        return
    _follow_mentions(re.sub(rb"(?m)^\s*#.*", b"", content), [folder, path.parent], folder, found)
    if path.suffix not in ("", ".sh"):  # a language whose imports we do not read
        found.take_all([folder, root], {path.suffix})
    elif len(found.code) == 1:  # a shell script that starts something by other means
        found.take_all([folder])


def _follow_compiled(path: Path, folder: Path, found: Trace) -> None:
    content = found.code[path]
    if path.suffix in COMPILED_SUFFIXES or any(sign in content for sign in ROOTED_NATIVE):
        found.take_all([path.parent], COMPILED_SUFFIXES)
    for other in islice(folder.iterdir(), MAX_NEIGHBOURS):
        name = os.fsencode(other.name if other.suffix else f"./{other.name}")
        if other.suffix not in SOURCE_SUFFIXES and other.is_file() and name in content:
            found.mentioned.add(other)


def _follow_python(path: Path, root: Path, folder: Path, found: Trace) -> None:
    modules, strings = _python_names(found.code[path])
    extra = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    for base in [root, *(absolute(folder, entry) for entry in extra)]:
        for name, form in product(modules, ("{}.py", "{}.*so", "{}/**/*.py", "{}/**/*.so")):
            for module in sorted(base.glob(form.format(name))):
                found.movable &= base == root
                _follow(module, root, folder, found)
    _follow_mentions(
        " ".join(strings).encode(errors="ignore"), [folder, path.parent], folder, found
    )
    if HIDDEN_IMPORTS.search(found.code[path]):
        found.take_all([folder, root], {".py"})


def _follow_mentions(text: bytes, bases: Sequence[Path], folder: Path, found: Trace) -> None:
    words = {os.fsdecode(word) for word in WORD.findall(text) if b"." in word or b"/" in word}
    names = sorted(words | {word.lstrip("/") for word in words})  # as in "$here/a.out"
    for base in bases:
        for path in _existing(names, base):
            if not _is_code(path):
                found.mentioned.add(path)
            elif path not in found.code:
                found.movable = False  # it will be looked for in its own place
                _follow(path, path.parent, folder, found)


def _python_names(content: bytes) -> tuple[list[str], list[str]]:
    """The top-level modules that a script imports, and its strings other than docstrings."""
    try:
        with warnings.catch_warnings(action="ignore"):
            nodes = list(ast.walk(ast.parse(content)))
    except (SyntaxError, ValueError):  # perhaps for a later Python, so every word may count
        text = content.decode(errors="ignore")
        return sorted(set(re.findall(r"(?:import|from|,)\s+(\w+)", text))), [text]
    modules = [a.name for node in nodes if isinstance(node, ast.Import) for a in node.names]
    modules += [node.module for node in nodes if isinstance(node, ast.ImportFrom) and node.module]
    unused = {node.value for node in nodes if isinstance(node, ast.Expr)}
    values = [n.value for n in nodes if isinstance(n, ast.Constant) and n not in unused]
    strings = [value for value in values if isinstance(value, str) and len(value) < 1000]
    return sorted({module.partition(".")[0] for module in modules}), strings


def _existing(names: Sequence[str], folder: Path) -> Iterator[Path]:
    for name in names:
        path = absolute(folder, name)
        with suppress(OSError, ValueError):  # most words are no file's name
            system = path.parts[1:2] in (("proc",), ("sys",), ("dev",))
            if (
                path.is_file()
                and os.access(path, os.R_OK)
                and not (system or is_installed(path, folder))
            ):
                yield path


def _is_code(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(4)
    return path.suffix in CODE_SUFFIXES or start.startswith((b"#!", *NATIVE_MAGIC))
