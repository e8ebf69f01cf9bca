"""Rust: modules, the package's library and crates on a local path become inline modules."""

import re
import shutil
import tomllib
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import tomli_w

from ahc022.bundler.files import StoredProject
from ahc022.bundler.languages import Built, compile_with
from ahc022.bundler.variants import Variant, condition
from ahc022.tester.core.problem import Problem

SUFFIXES = (".rs",)
COMMENT = "//"
MAIN = r"\bfn\s+main\s*\(\s*\)[^{;]*\{"

NOT_CODE = (
    r"""//.*|/\*[\s\S]*?\*/|\bb?r(?P<hashes>\#*)"[\s\S]*?"(?P=hashes)"""
    r"""|"(?:\\[\s\S]|[^"\\])*"|'(?:\\.[^']*|[^'\\])'"""
)
MODULE = (
    r"""(?:\#\[path\s*=\s*"(?P<path>[^"]+)"\]\s*(?P<more>(?:\#\[[^\]]*\]\s*)*))?"""
    r"(?P<head>\b(?:pub(?:\([^)]*\))?\s+)?mod\s+(?:r\#)?(?P<name>\w+))\s*(?P<end>[;{])"
)
INCLUDE = r"""\binclude(?P<kind>_str|_bytes|)!\s*\(\s*"(?P<file>[^"]+)"\s*\)"""
HEAD = re.compile(r"(?:\s|//.*|/\*[\s\S]*?\*/)*#!\[[^\]]*\]|\s*//!.*")  # must stay at the top
FUNCTIONS = {"log": "ln", "pow": "powf", "round": "round_ties_even"}
ONCE = "std::sync::OnceLock"
PEEK = """\
    // Look at the top of the input, and leave it for the solver to read.
    let mut input = std::io::stdin().lock();
    let text = String::from_utf8_lossy(std::io::BufRead::fill_buf(&mut input).unwrap());
    let top: Vec<f64> = text.split_whitespace().take(%d).map(|w| w.parse().unwrap()).collect();"""


def named_sources(project: StoredProject) -> list[Path]:
    if named := project.named(project.build, project.home, SUFFIXES):
        return named[:1]
    programs = {Path(word).name for word in project.command}
    for manifest in (path for path in project.kept if path.name == "Cargo.toml"):
        cargo, folder = _cargo(project, manifest), manifest.parent
        paths = {cargo.get("package", {}).get("name"): ["src/main.rs"]}
        paths |= {
            name: [f"src/bin/{name}.rs", f"src/bin/{name}/main.rs", *paths.get(name, [])]
            for name in programs
        }
        paths |= {each["name"]: [each["path"]] for each in cargo.get("bin", []) if "path" in each}
        found = [folder / path for name in sorted(programs) for path in paths[name]]
        if found := [path for path in found if path.is_file()]:
            return found[:1]
    return []


def bundle(
    project: StoredProject, sources: list[Path], variants: Sequence[Variant], problem: Problem
) -> str:
    text = _inlined(project, sources[0], sources[0].parent)
    crates: dict[str, str] = {}
    _gather_crates(project, _manifest_of(project, sources[0]), text, crates)
    modules = "".join(_as_module(name, crate, [*crates]) for name, crate in crates.items())
    text = _with_local_paths(text, [*crates])
    start = 0
    while head := HEAD.match(text, start):
        start = head.end()
    text = f"{text[:start]}\n{modules}{text[start:]}".lstrip("\n")

    fixed = variants[-1].env
    text = _in_code(
        r"""\b(?P<optional>option_)?env!\s*\(\s*"(?P<name>\w+)"\s*\)""",
        lambda m: _built_in(m, fixed),
        text,
    )
    if not any(variant.env or variant.arguments for variant in variants):
        return text
    text = _in_code(MAIN, lambda found: f"{found[0]} crate::ahc022_parameters();", text)
    if any(variant.arguments for variant in variants):
        own = "crate::AHC022_ARGUMENTS.get().unwrap().clone().into_iter()"
        text = _in_code(
            r"(?<![\w.])(?<!fn )(?:::)?(?:std::)?(?:env::)?args\(\)", lambda _: own, text
        )
    return text + _parameters(variants, problem)


def build_alone(project: StoredProject, sources: list[Path], file: Path) -> Built:
    """With the crates from a registry that the project uses. The judge must have them too."""
    manifest = _manifest_of(project, sources[0])
    editions = re.findall(r"--edition[= ](\d+)", " ".join(project.build))
    cargo = _cargo(project, manifest) if manifest else {}
    edition = (editions or [cargo.get("package", {}).get("edition")])[0]
    edition = edition if isinstance(edition, str) else "2021"
    needed = _registry_crates(project, manifest)
    if not (manifest and needed):
        compile_with(["rustc", "-O", "--edition", edition, "-o", "a.out", file.name], file.parent)
        return file.with_name("a.out"), ["./a.out"]
    alone = {
        "package": {"name": "main", "version": "0.0.0", "edition": edition},
        "bin": [{"name": "main", "path": file.name}],
        "dependencies": needed,
        "workspace": {},
    }
    file.with_name("Cargo.toml").write_text(tomli_w.dumps(alone), "utf-8")
    for name in ("Cargo.lock", "rust-toolchain", "rust-toolchain.toml"):
        if manifest.with_name(name).exists():
            shutil.copy(manifest.with_name(name), file.parent)
    compile_with(["cargo", "build", "--release", "--quiet", "--target-dir", "target"], file.parent)
    return file.parent / "target/release/main", ["./main"]


def _in_code(pattern: str, replace: Callable[[re.Match[str]], str], text: str) -> str:
    """Replace what is neither in a comment nor in a string."""
    either = re.compile(f"(?P<skipped>{NOT_CODE})|{pattern}")
    return either.sub(lambda found: found["skipped"] or replace(found), text)


def _inlined(project: StoredProject, path: Path, folder: Path) -> str:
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
        return f"{found['more'] or ''}{found['head']} {{\n{_inlined(project, files[0], own)}\n}}"

    return _in_code(f"{MODULE}|{INCLUDE}|[{{}}]", replace, project.read(path))


def _included(project: StoredProject, file: Path, found: re.Match[str]) -> str:
    if not file.is_file():
        return found[0]
    if found["kind"] == "_bytes":
        return 'b"' + "".join(f"\\x{byte:02x}" for byte in file.read_bytes()) + '"'
    return (
        _text(file.read_text("utf-8"))
        if found["kind"]
        else _inlined(project, file, file.parent) + "\n"
    )


def _cargo(project: StoredProject, manifest: Path) -> dict[str, Any]:
    return tomllib.loads(project.read(manifest))


def _manifest_of(project: StoredProject, source: Path) -> Path | None:
    manifests = (folder / "Cargo.toml" for folder in source.parents)
    return next((path for path in manifests if path in project.kept), None)


def _local_crates(project: StoredProject, manifest: Path) -> dict[str, Path]:
    """The manifests of the crates that it names by path."""
    return {
        name.replace("-", "_"): project.place(manifest.parent, entry["path"]) / "Cargo.toml"
        for name, entry in _cargo(project, manifest).get("dependencies", {}).items()
        if isinstance(entry, dict) and "path" in entry
    }


def _registry_crates(project: StoredProject, manifest: Path | None) -> dict[str, Any]:
    found: dict[str, Any] = {}
    if manifest:
        for other in _local_crates(project, manifest).values():
            found |= _registry_crates(project, other)
        entries = _cargo(project, manifest).get("dependencies", {})
        found |= {k: v for k, v in entries.items() if isinstance(v, str) or "path" not in v}
    return found


def _gather_crates(
    project: StoredProject, manifest: Path | None, user: str, crates: dict[str, str]
) -> None:
    """Add the text of each local library that `user` mentions, after those that it needs."""
    if not manifest:
        return
    cargo = _cargo(project, manifest)
    own = cargo.get("lib", {}).get("name") or cargo.get("package", {}).get("name", "")
    for name, other in {
        own.replace("-", "_"): manifest,
        **_local_crates(project, manifest),
    }.items():
        library = other.parent / _cargo(project, other).get("lib", {}).get("path", "src/lib.rs")
        mentioned = re.search(rf"\b{name}::|\b(crate|use)\s+{name}\b", user)
        if name not in crates and mentioned and library.is_file():
            crates[name] = ""
            text = _inlined(project, library, library.parent)
            _gather_crates(project, other, text, crates)
            del crates[name]
            crates[name] = text


def _as_module(name: str, text: str, crates: Sequence[str]) -> str:
    """An exported macro would land in the root, so it is exported from the module by name."""
    exported = r"#\[macro_export[^\]]*\]\s*(?:#\[[^\]]*\]\s*|//.*\s*)*macro_rules!\s*(?P<name>\w+)"
    macros: list[str] = []

    def unexport(found: re.Match[str]) -> str:
        macros.append(f"#[allow(unused_imports)]\npub(crate) use {found['name']};\n")
        return f"macro_rules! {found['name']}"

    text = _in_code(exported, unexport, text)
    text = _in_code(MODULE, lambda found: f"#[macro_use] {found[0]}", text)
    text = _with_local_paths(_in_code(r"\bcrate::", lambda _: f"crate::{name}::", text), crates)
    return f"#[macro_use]\n#[allow(unused)]\nmod {name} {{\n{text}\n{''.join(macros)}}}\n"


def _with_local_paths(text: str, crates: Sequence[str]) -> str:
    if not crates:
        return text
    names = "|".join(crates)
    text = _in_code(rf"(#\[macro_use\]\s*)?\bextern\s+crate\s+({names})\s*;", lambda _: "", text)
    return _in_code(
        rf"(?<![\w:])(?:::)?(?P<name>{names})(?=::|\s+as\b)", lambda m: f"crate::{m['name']}", text
    )


def _built_in(found: re.Match[str], values: Mapping[str, str]) -> str:
    """`env!` reads the build's environment."""
    if found["name"] not in values:
        return found[0]
    text = _text(values[found["name"]])
    return f"Some({text})" if found["optional"] else text


def _parameters(variants: Sequence[Variant], problem: Problem) -> str:
    has_arguments = any(variant.arguments for variant in variants)
    lines = [""]
    if has_arguments:
        lines.append(f"static AHC022_ARGUMENTS: {ONCE}<Vec<String>> = {ONCE}::new();")
    lines += ["#[allow(unused)]", "fn ahc022_parameters() {"]
    if len(variants) > 1:
        lines.append(PEEK % len(problem.input_features))
    for ranges, env, arguments in variants:
        holds = " && ".join(condition(ranges, problem, _call))
        lines.append(f"    if {holds} {{" if holds else "    {")
        lines += [
            f"        unsafe {{ std::env::set_var({_text(k)}, {_text(v)}) }};"
            for k, v in env.items()
        ]
        if has_arguments:
            words = ", ".join(map(_text, ["a.out", *arguments]))
            lines.append(f"        AHC022_ARGUMENTS.set([{words}].map(String::from).to_vec());")
        lines += ["        return;", "    }"]
    return "\n".join([*lines, "}\n"])


def _call(name: str, arguments: list[str]) -> str:
    return f"f64::{FUNCTIONS.get(name, name)}({', '.join(arguments)})"


def _text(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\r", "\\r") + '"'
