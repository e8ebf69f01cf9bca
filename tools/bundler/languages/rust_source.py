"""Rust source as one text, with its modules, included files and local crates put in place."""

import re
import tomllib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from ahc022.bundler.project import StoredProject
from ahc022.tester.core.text import read_text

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


def read_manifest(project: StoredProject, manifest: Path) -> dict[str, Any]:
    return tomllib.loads(read_text(manifest))


def manifest_of(project: StoredProject, source: Path) -> Path | None:
    manifests = (folder / "Cargo.toml" for folder in source.parents)
    return next((path for path in manifests if path in project.kept), None)


def _local_crates(project: StoredProject, manifest: Path) -> dict[str, Path]:
    """The manifests of the crates that it names by path."""
    return {
        name.replace("-", "_"): project.place(manifest.parent, entry["path"]) / "Cargo.toml"
        for name, entry in read_manifest(project, manifest).get("dependencies", {}).items()
        if isinstance(entry, dict) and "path" in entry
    }


def registry_crates(project: StoredProject, manifest: Path | None) -> dict[str, Any]:
    found: dict[str, Any] = {}
    if manifest:
        for other in _local_crates(project, manifest).values():
            found |= registry_crates(project, other)
        entries = read_manifest(project, manifest).get("dependencies", {})
        found |= {k: v for k, v in entries.items() if isinstance(v, str) or "path" not in v}
    return found


def gather_crates(
    project: StoredProject, manifest: Path | None, user: str, crates: dict[str, str]
) -> None:
    """Add the text of each local library that `user` mentions, after those that it needs."""
    if not manifest:
        return
    cargo = read_manifest(project, manifest)
    own = cargo.get("lib", {}).get("name") or cargo.get("package", {}).get("name", "")
    for name, other in {
        own.replace("-", "_"): manifest,
        **_local_crates(project, manifest),
    }.items():
        library = other.parent / read_manifest(project, other).get("lib", {}).get(
            "path", "src/lib.rs"
        )
        mentioned = re.search(rf"\b{name}::|\b(crate|use)\s+{name}\b", user)
        if name not in crates and mentioned and library.is_file():
            crates[name] = ""
            text = inlined(project, library, library.parent)
            gather_crates(project, other, text, crates)
            del crates[name]
            crates[name] = text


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
