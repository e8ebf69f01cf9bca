"""Rust source as one text, with its modules, included files and local crates put in place."""

import re
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from ahc022.bundler.project import StoredProject

NOT_CODE = (
    r"""//.*|/\*[\s\S]*?\*/|\bb?r(?P<hashes>\#*)"[\s\S]*?"(?P=hashes)"""
    r"""|"(?:\\[\s\S]|[^"\\])*"|'(?:\\.[^']*|[^'\\])'"""
)
MODULE = (
    r"""(?:\#\[path\s*=\s*"(?P<path>[^"]+)"\]\s*(?P<more>(?:\#\[[^\]]*\]\s*)*))?"""
    r"(?P<head>\b(?:pub(?:\([^)]*\))?\s+)?mod\s+(?:r\#)?(?P<name>\w+))\s*(?P<end>[;{])"
)
INCLUDE = r"""\binclude(?P<kind>_str|_bytes|)!\s*\(\s*"(?P<file>[^"]+)"\s*\)"""


def in_code(pattern: str, replace: Callable[[re.Match[str]], str], text: str) -> str:
    """Replace what is neither in a comment nor in a string."""
    either = re.compile(f"(?P<skipped>{NOT_CODE})|{pattern}")
    return either.sub(lambda found: found["skipped"] or replace(found), text)


def inlined(project: StoredProject, path: Path, folder: Path) -> str:
    """`folder` holds the files of this one's modules."""
    blocks: list[str] = []  # for each open brace, its module's name if it has one

    def replace(found: re.Match[str]) -> str:
        if found["file"]:
            return _included(project, project.place(path.parent, found["file"]), found)
        if found["end"] != ";":
            blocks[:] = blocks[:-1] if found[0] == "}" else [*blocks, found["name"] or ""]
            return found[0]
        own = folder.joinpath(*blocks, found["name"])
        files = [own.with_name(f"{own.name}.rs"), own / "mod.rs"]
        if found["path"]:
            files = [project.place(own.parent if any(blocks) else path.parent, found["path"])]
            own = files[0].parent
        if not (files := [file for file in files if file.is_file()]):
            return found[0]  # under a `cfg` that is off
        return f"{found['more'] or ''}{found['head']} {{\n{inlined(project, files[0], own)}\n}}"

    return in_code(f"{MODULE}|{INCLUDE}|[{{}}]", replace, project.read(path))


def _included(project: StoredProject, file: Path, found: re.Match[str]) -> str:
    if not file.is_file():
        return found[0]
    if found["kind"] == "_bytes":
        return 'b"' + "".join(f"\\x{byte:02x}" for byte in project.read_bytes(file)) + '"'
    return (
        literal(project.read_bytes(file).decode())
        if found["kind"]
        else inlined(project, file, file.parent) + "\n"
    )


def literal(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\r", "\\r") + '"'


def with_features(text: str, features: Collection[str]) -> str:
    """Inside the one file, a library has no features of its own, so each is decided now."""
    pattern = r'(?<=[(,])\s*feature\s*=\s*"(?P<name>[^"]+)"'
    return in_code(pattern, lambda found: "all()" if found["name"] in features else "any()", text)


def as_module(name: str, text: str, crates: Sequence[str]) -> str:
    """An exported macro would land in the root, so it is exported from the module by name."""
    exported = r"#\[macro_export[^\]]*\]\s*(?:#\[[^\]]*\]\s*|//.*\s*)*macro_rules!\s*(?P<name>\w+)"
    macros: list[str] = []

    def unexport(found: re.Match[str]) -> str:
        macros.append(f"#[allow(unused_imports)]\npub(crate) use {found['name']};\n")
        return f"macro_rules! {found['name']}"

    text = in_code(exported, unexport, text)
    text = in_code(MODULE, lambda found: f"#[macro_use] {found[0]}", text)
    text = with_local_paths(in_code(r"\bcrate::", lambda _: f"crate::{name}::", text), crates)
    return f"#[macro_use]\n#[allow(unused)]\nmod {name} {{\n{text}\n{''.join(macros)}}}\n"


def with_local_paths(text: str, crates: Sequence[str]) -> str:
    if not crates:
        return text
    names = "|".join(crates)
    text = in_code(rf"(#\[macro_use\]\s*)?\bextern\s+crate\s+({names})\s*;", lambda _: "", text)
    return in_code(
        rf"(?<![\w:])(?:::)?(?P<name>{names})(?=::|\s+as\b)", lambda m: f"crate::{m['name']}", text
    )
