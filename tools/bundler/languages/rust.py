"""Rust: modules, the package's library and the user's own crates become inline modules."""

import re
import shutil
import subprocess
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import tomlkit

from ahc022.bundler.languages.crates import SOLVER, Crate, crates_of
from ahc022.bundler.project import StoredProject
from ahc022.bundler.room import Room
from ahc022.bundler.submission import Submission, names_in_strings
from ahc022.bundler.variants import FORMULA, Variant, condition, text_code
from ahc022.solver.errors import UserError
from ahc022.tester.core.online_judge import Toolchain
from ahc022.tester.core.problem import Problem
from ahc022.tester.project.build import BUILDS, alone_in
from ahc022.tester.store.layout import make_ignored

NOT_CODE = (
    r"""//.*|/\*[\s\S]*?\*/|\bb?r(?P<hashes>\#*)"[\s\S]*?"(?P=hashes)"""
    r"""|"(?:\\[\s\S]|[^"\\])*"|'(?:\\.[^']*|[^'\\])'"""
)
MODULE = (
    r"""(?:\#\[path\s*=\s*"(?P<path>[^"]+)"\]\s*(?P<more>(?:\#\[[^\]]*\]\s*)*))?"""
    r"(?P<head>\b(?:pub(?:\([^)]*\))?\s+)?mod\s+(?:r\#)?(?P<name>\w+))\s*(?P<end>[;{])"
)
INCLUDE = r"""\binclude(?P<kind>_str|_bytes|)!\s*\(\s*"(?P<file>[^"]+)"\s*\)"""
MAIN = r"\bfn\s+main\s*\(\s*\)[^{;]*\{"

HEAD = re.compile(r"(?:\s|//.*|/\*[\s\S]*?\*/)*#!\[[^\]]*\]|\s*//!.*")  # must stay at the top
ONCE = "std::sync::OnceLock"
SET = """\
    let set = |pair: &str| {
        let (name, value) = pair.split_once('=').unwrap();
        unsafe { std::env::set_var(name, value) }
    };"""
JOIN = """\
    // A formula's result has 6 significant digits, or else all its digits before the point.
    fn ahc022_join(before: &str, result: f64, after: &str) -> String {
        let short: f64 = format!("{:.5e}", result + 0.0).parse().unwrap();
        match short.abs() {
            size if size >= 1e5 => format!("{}{:.0}{}", before, result, after),
            size if size > 0.0 && size < 1e-4 => {
                let start = if size < 1e-9 { "e-" } else { "e-0" };
                format!("{}{}{}", before, format!("{:e}", short).replace("e-", start), after)
            }
            _ => format!("{}{}{}", before, short, after),
        }
    }"""
PEEK = """\
    // Look at the top of the input, and leave it for the solver to read.
    let mut input = std::io::stdin().lock();
    let text = String::from_utf8_lossy(std::io::BufRead::fill_buf(&mut input).unwrap());
    let top: Vec<f64> = text.split_whitespace().take(%d).map(|w| w.parse().unwrap()).collect();"""


def in_code(pattern: str, replace: Callable[[re.Match[str]], str], text: str) -> str:
    """Replace what is neither in a comment nor in a string."""
    either = re.compile(f"(?P<skipped>{NOT_CODE})|{pattern}")
    return either.sub(lambda found: found["skipped"] or replace(found), text)


def inlined(project: StoredProject, path: Path, folder: Path) -> str:
    """A file's text with its modules, which lie in `folder`, and its included files in place."""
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
    if found["kind"] == "_str":
        return literal(project.read_bytes(file).decode())
    return inlined(project, file, file.parent) + "\n"


def literal(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\r", "\\r") + '"'


def with_features(text: str, features: Collection[str]) -> str:
    """A library's text with each `feature = "x"` decided, as a module has no features."""
    pattern = r'(?<=[(,])\s*feature\s*=\s*"(?P<name>[^"]+)"'
    return in_code(pattern, lambda found: "all()" if found["name"] in features else "any()", text)


def as_module(name: str, text: str, crates: Sequence[str]) -> str:
    """A library as a module. Its exported macros are exported from that module instead."""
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


class RustSubmission(Submission):
    @property
    def name(self) -> str:
        return "submission.rs"

    @cached_property
    def text(self) -> str:
        main, variants = self.sources[0], self.variants
        text = inlined(self.project, main, main.parent)
        libraries = self._libraries(self._crates.get(SOLVER), text, {})
        modules = "".join(as_module(name, each, [*libraries]) for name, each in libraries.items())
        text, start = with_local_paths(text, [*libraries]), 0
        while head := HEAD.match(text, start):
            start = head.end()
        text = f"{text[:start]}\n{modules}{text[start:]}".lstrip("\n")
        text = in_code(
            r"""\b(?P<optional>option_)?env!\s*\(\s*"(?P<name>\w+)"\s*\)""",
            lambda found: _built_in(found, variants[-1].env),
            text,
        )
        if any(variant.arguments for variant in variants):
            own = "crate::AHC022_ARGUMENTS.get().unwrap().clone().into_iter()"
            arguments = r"(?<![\w.])(?<!fn )(?:::)?(?:std::)?(?:env::)?args\(\)"
            text = in_code(arguments, lambda _: own, text)
        if any(variant.env or variant.arguments for variant in variants):
            text = in_code(MAIN, lambda found: f"{found[0]} crate::ahc022_parameters();", text)
            text += _parameters(variants, self.problem)
        return self.heading("//") + text

    def toolchain(self) -> Toolchain:
        """The toolchain, with the judge's exact version if rustup has it."""
        program = ""
        with suppress(OSError, subprocess.CalledProcessError):
            listed = subprocess.check_output(["rustup", "toolchain", "list"], text=True)
            for name in re.findall(rf"(?m)^{re.escape(self.language.version)}[.-]\S+", listed):
                asked = ["rustup", "which", "--toolchain", name, "rustc"]
                program = subprocess.check_output(asked, text=True).strip()
        return self.project.judge.toolchain(self.language, program)

    def build(self, room: Room) -> set[str]:
        """Build with those of the judge's crates that the file names. Their builds are cached."""
        options, edition = room.local.options, room.local.edition or "2021"
        manifest = {
            "package": {"name": "main", "version": "0.0.0", "edition": edition},
            "bin": [{"name": "main", "path": self.language.file}],
            "profile": {"release": {"lto": "-Clto" in options}},
            "dependencies": self._dependencies(room),
            "workspace": {},
        }
        (room.folder / "Cargo.toml").write_text(tomlkit.dumps(manifest), "utf-8")
        room.hints.append(
            f"The judge builds with edition {edition}, and with no Cargo feature. [judge.rust] in "
            "the settings can describe another judge."
        )
        flags = [each for each in options if not each.startswith(("--edition", "-Clto"))]
        env = {"RUSTC": room.local.program, "CARGO_ENCODED_RUSTFLAGS": "\x1f".join(flags)}
        try:
            room.ask(["cargo", "fetch", "--offline"], env)
        except UserError:
            room.ask(["cargo", "fetch"], env)
        make_ignored(target := self.subject.request.store.root.absolute() / BUILDS / "judge")
        with alone_in(target):
            for old in target.glob("release/deps/main-*"):
                old.unlink()
            words = ["cargo", "rustc", "--release", "--quiet", "--offline", "--target-dir"]
            room.ask([*words, str(target), "--", "--emit=mir"], env)
            shutil.copy(target / "release/main", room.folder / "a.out")
            # This is the code after `cfg` and the macros have done their work.
            paths = target.glob("release/deps/main-*.mir")
            code = "".join(path.read_text("utf-8") for path in paths)
        return names_in_strings(code) if re.search(r"\bvars?(_os)?(::<|\()", code) else set()

    @cached_property
    def _crates(self) -> dict[str, Crate]:
        return crates_of(self.project, self.sources[0])

    @cached_property
    def _on_the_judge(self) -> dict[str, dict[str, Any]]:
        """Each crate's entry in a manifest, from `NAME@VERSION` or `NAME@VERSION:FEATURE,...`."""
        entries = re.findall(r"([\w-]+)@([^\s:]+):?(\S*)", self.language.libraries)
        return {
            name: {"version": f"={version}", "features": re.findall(r"[^,]+", features)}
            for name, version, features in entries
        }

    def _libraries(self, user: Crate | None, text: str, found: dict[str, str]) -> dict[str, str]:
        """Add each of the user's libraries that `text` names, after those that it needs."""
        for name, key in user.uses.items() if user else ():
            crate = self._crates[key]
            is_known = crate.package in self._on_the_judge
            is_users = crate.origin == "path" or (crate.origin == "git" and not is_known)
            if is_users and name not in found and not crate.is_macro and _mentions(text, name):
                source, outside = crate.source, len(self.project.from_outside)
                if crate.origin == "path":
                    source = self.project.place(self.project.home, str(source))
                own = with_features(inlined(self.project, source, source.parent), crate.features)
                if crate.origin == "git":  # Cargo.lock holds it still
                    del self.project.from_outside[outside:]
                self._libraries(crate, own, found)[name] = own
        return found

    def _dependencies(self, room: Room) -> dict[str, Any]:
        """The judge's crates that the file names. Hints say where they differ from the user's."""
        users = [crate for crate in self._crates.values() if crate.origin in ("path", "git")]
        used = {name: self._crates[key] for user in users for name, key in user.uses.items()}
        for name, crate in used.items():
            if not _mentions(self.text, name) or f"mod {name} {{" in self.text:
                continue
            theirs = self._on_the_judge.get(crate.package, {}).get("version", "")[1:]
            if not theirs or _library_name(crate.package) != name:
                room.hints.append(f"The crate {name} is neither in the file nor on the judge.")
            elif _series(theirs) != _series(crate.version):
                room.hints.append(
                    f"The judge has {crate.package} {theirs}, and you built with {crate.version}."
                )
        return {
            k: v for k, v in self._on_the_judge.items() if _mentions(self.text, _library_name(k))
        }


def _mentions(text: str, crate: str) -> bool:
    return bool(re.search(rf"\b{crate}\s*::|\b(crate|use)\s+(::)?{crate}\b|\b{crate}!", text))


def _library_name(package: str) -> str:
    return package.removesuffix("-rs").replace("-", "_")


def _series(version: str) -> str:
    """What compatible versions have in common: 1 of 1.2.3, or 0.8 of 0.8.5."""
    return re.sub(r"(?<=[1-9])(0*)\..*", r"\1", version, count=1)


def _built_in(found: re.Match[str], values: Mapping[str, str]) -> str:
    """The value for an `env!`. It reads the build's environment, which has no formula's result."""
    if FORMULA in values.get(found["name"], FORMULA):
        return found[0]
    text = literal(values[found["name"]])
    return f"Some({text})" if found["optional"] else text


def _parameters(variants: Sequence[Variant], problem: Problem) -> str:
    has_arguments = any(variant.arguments for variant in variants)
    lines = [""]
    if has_arguments:
        lines.append(f"static AHC022_ARGUMENTS: {ONCE}<Vec<String>> = {ONCE}::new();")
    lines += ["#[allow(unused)]", "fn ahc022_parameters() {", SET]
    has_formula = any(variant.has_formula for variant in variants)
    code = partial(text_code, problem=problem, suffix=".rs", literal=literal)
    lines += [JOIN] * has_formula
    if has_formula or len(variants) > 1:
        lines.append(PEEK % len(problem.input_features))
    for ranges, env, arguments in variants:
        holds = " && ".join(condition(ranges, problem, ".rs"))
        lines.append(f"    if {holds} {{" if holds else "    {")
        lines += [f"        set({code(f'{name}={value}')});" for name, value in env.items()]
        if has_arguments:
            words = ", ".join(map(code, ["a.out", *arguments]))
            lines.append(f"        AHC022_ARGUMENTS.set([{words}].map(String::from).to_vec());")
        lines += ["        return;", "    }"]
    return "\n".join([*lines, "}\n"])
