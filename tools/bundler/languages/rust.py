"""Rust: modules, the package's library and crates on a local path become inline modules."""

import re
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

import tomlkit

from ahc022.bundler.languages import Runnable, compile_with
from ahc022.bundler.languages.rust_source import (
    as_module,
    gather_crates,
    in_code,
    inlined,
    literal,
    manifest_of,
    read_manifest,
    registry_crates,
    with_local_paths,
)
from ahc022.bundler.project import StoredProject
from ahc022.bundler.variants import Variant, condition
from ahc022.tester.core.problem import Problem

SUFFIXES = (".rs",)
COMMENT = "//"
MAIN = r"\bfn\s+main\s*\(\s*\)[^{;]*\{"

HEAD = re.compile(r"(?:\s|//.*|/\*[\s\S]*?\*/)*#!\[[^\]]*\]|\s*//!.*")  # must stay at the top
FUNCTIONS = {"log": "ln", "pow": "powf", "round": "round_ties_even"}
ONCE = "std::sync::OnceLock"
PEEK = """\
    // Look at the top of the input, and leave it for the solver to read.
    let mut input = std::io::stdin().lock();
    let text = String::from_utf8_lossy(std::io::BufRead::fill_buf(&mut input).unwrap());
    let top: Vec<f64> = text.split_whitespace().take(%d).map(|w| w.parse().unwrap()).collect();"""


def named_sources(project: StoredProject) -> list[Path]:
    if named := project.named(project.build, project.build_folder, SUFFIXES):
        return named[:1]
    programs = {Path(word).name for word in project.command}
    for manifest in (path for path in project.kept if path.name == "Cargo.toml"):
        cargo, folder = read_manifest(project, manifest), manifest.parent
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
    text = inlined(project, sources[0], sources[0].parent)
    crates: dict[str, str] = {}
    gather_crates(project, manifest_of(project, sources[0]), text, crates)
    modules = "".join(as_module(name, crate, [*crates]) for name, crate in crates.items())
    text = with_local_paths(text, [*crates])
    start = 0
    while head := HEAD.match(text, start):
        start = head.end()
    text = f"{text[:start]}\n{modules}{text[start:]}".lstrip("\n")

    fixed = variants[-1].env
    text = in_code(
        r"""\b(?P<optional>option_)?env!\s*\(\s*"(?P<name>\w+)"\s*\)""",
        lambda m: _built_in(m, fixed),
        text,
    )
    if not any(variant.env or variant.arguments for variant in variants):
        return text
    text = in_code(MAIN, lambda found: f"{found[0]} crate::ahc022_parameters();", text)
    if any(variant.arguments for variant in variants):
        own = "crate::AHC022_ARGUMENTS.get().unwrap().clone().into_iter()"
        text = in_code(
            r"(?<![\w.])(?<!fn )(?:::)?(?:std::)?(?:env::)?args\(\)", lambda _: own, text
        )
    return text + _parameters(variants, problem)


def build_alone(project: StoredProject, sources: list[Path], file: Path) -> Runnable:
    """With the crates from a registry that the project uses. The judge must have them too."""
    manifest = manifest_of(project, sources[0])
    editions = re.findall(r"--edition[= ](\d+)", " ".join(project.build))
    cargo = read_manifest(project, manifest) if manifest else {}
    edition = (editions or [cargo.get("package", {}).get("edition")])[0]
    edition = edition if isinstance(edition, str) else "2021"
    needed = registry_crates(project, manifest)
    if not (manifest and needed):
        compile_with(["rustc", "-O", "--edition", edition, "-o", "a.out", file.name], file.parent)
        return file.with_name("a.out"), ["./a.out"]
    alone = {
        "package": {"name": "main", "version": "0.0.0", "edition": edition},
        "bin": [{"name": "main", "path": file.name}],
        "dependencies": needed,
        "workspace": {},
    }
    file.with_name("Cargo.toml").write_text(tomlkit.dumps(alone), "utf-8")
    for name in ("Cargo.lock", "rust-toolchain", "rust-toolchain.toml"):
        if manifest.with_name(name).exists():
            shutil.copy(manifest.with_name(name), file.parent)
    compile_with(["cargo", "build", "--release", "--quiet", "--target-dir", "target"], file.parent)
    return file.parent / "target/release/main", ["./main"]


def _built_in(found: re.Match[str], values: Mapping[str, str]) -> str:
    """`env!` reads the build's environment."""
    if found["name"] not in values:
        return found[0]
    text = literal(values[found["name"]])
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
            f"        unsafe {{ std::env::set_var({literal(k)}, {literal(v)}) }};"
            for k, v in env.items()
        ]
        if has_arguments:
            words = ", ".join(map(literal, ["a.out", *arguments]))
            lines.append(f"        AHC022_ARGUMENTS.set([{words}].map(String::from).to_vec());")
        lines += ["        return;", "    }"]
    return "\n".join([*lines, "}\n"])


def _call(name: str, arguments: list[str]) -> str:
    return f"f64::{FUNCTIONS.get(name, name)}({', '.join(arguments)})"
