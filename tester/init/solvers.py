"""Finding the user's solver, and the commands that build and run it nearly as the judge does.

`init` plays the one that it finds, and a helper script may upload or delete things. So a program is
taken without a question only if it looks like a solver, and no other one does as much.
"""

import json
import os
import re
import shlex
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ahc022.solver.errors import UserError
from ahc022.tester.core.online_judge import OnlineJudge, Toolchain
from ahc022.tester.core.solver import Project
from ahc022.tester.core.text import read_text
from ahc022.tester.init.draft import path_word
from ahc022.tester.problems.external.kit import PROGRAMS, Kit
from ahc022.tester.project.cargo import metadata
from ahc022.tester.project.files import SOURCE_SUFFIXES, ProjectFiles, inner_projects

USUAL_NAME = re.compile(r"(?i)main|program|sol(ve|ver|ution)?|(.*-)?a|ans(wer)?|ahc[0-9]+")
BUNDLE_NAME = re.compile(r"(?i)submi(t|ssion)")  # often made from the real source
TOOL_NAME = re.compile(r"(?i)gen(erator)?|vis(uali[sz]er)?|tester|scorer?|judge|setup|build")
SIDE_NAME = re.compile(
    r"(?i)(.*[\W_])?(old|bak|backup|archive|submissions|submitted|sample|example|template|test"
    r"|bench(mark)?|script|tool|util|lib(rary)?|third|vendor|vis(uali[sz]er)?|runner|tuner|tester"
    r"|gen(erator)?|judge)(e?s)?([\W_].*)?"
)
NOT_SOURCE = {"target", "build", "obj", "results", "ac-library", "atcoder", "__pycache__"}
NOT_PROGRAMS = {".h", ".hh", ".hpp", ".inc", ".sh", ".bash", ".awk", ".d", ".js", ".mjs", ".ts"}
COMPILED = {".c", ".cc", ".cpp", ".cxx", ".go", ".java", ".rs"}
HAS_MAIN = re.compile(r"\bmain\s*\(")
READS_INPUT = re.compile(
    r"(?i)\bstdin\b|\binput\s*\(\s*\)|\binput!|open\(0|\bcin\b|scanf?\b|System\.in\b"
    r"|\bread_?line\b|\bgets\b"
)
DRIVES_OTHERS = re.compile(r"\b(subprocess|optuna|boto3|requests|shutil|os\.(system|popen))\b")
# From the most likely solver to the least.
USUAL, SPARE, OTHER, DOUBTFUL = range(4)
MISSING_HEADER = re.compile(r"fatal error: '?(.+?)(?:: No such file|' file not found)")


class Candidate(NamedTuple):
    """A program that may be the solver. Cargo builds `name`, in the package `home`, as `made`."""

    source: Path
    kind: int = USUAL
    reads_input: bool = True
    name: str = ""
    home: Path = Path()
    made: Path = Path()
    edition: str = ""

    @property
    def depth(self) -> int:
        return sum(part not in ("src", "bin") for part in self.source.parent.parts)

    @property
    def is_script(self) -> bool:
        return self.source.suffix == ".py"


def project_files() -> list[Path]:
    """The files of this folder, except those in a subfolder with its own settings file."""
    project = Project(home := Path.cwd(), home)
    paths = ProjectFiles(project, home / "results").files
    inner = inner_projects(paths, project, ())
    own = (p for p in paths if p.is_relative_to(home) and not any(map(p.is_relative_to, inner)))
    return [path.relative_to(home) for path in own]


def candidates() -> list[Candidate]:
    """The programs that may be the solver: the likeliest first, and of those the newest."""
    files = [path for path in project_files() if not NOT_SOURCE & {*path.parent.parts}]
    packages = [path.parent for path in files if path.name == "Cargo.toml"]
    found = {each.source: each for folder in packages for each in _of_cargo(folder)}
    # These folders hold the modules of a program, and no programs of their own.
    owned = [(".rs", folder / "src") for folder in packages]
    owned += [(".cs", path.parent) for path in files if path.suffix == ".csproj"]
    for path in files:
        is_part = any(path.suffix == kind and path.is_relative_to(up) for kind, up in owned)
        is_new = path.suffix in SOURCE_SUFFIXES - NOT_PROGRAMS and path not in found
        if is_new and not is_part and (program := _of_file(path)):
            found[path] = program
    return sorted(found.values(), key=lambda c: (c.kind, c.depth, -c.source.stat().st_mtime))


def certain(found: list[Candidate]) -> Candidate | None:
    """The first of these candidates, if there is no reason to ask."""
    if not found or found[0].kind == DOUBTFUL:
        return None
    best, *others = found
    if not others and (best.reads_input or (best.kind == USUAL and not best.depth)):
        return best

    def is_rival(other: Candidate) -> bool:
        if other.source.suffix == best.source.suffix:
            return (other.kind, other.depth) == (best.kind, best.depth)
        return other.kind == best.kind or (best.is_script and other.kind != DOUBTFUL)

    is_likely = best.kind < OTHER and (best.reads_input or not best.is_script)
    return best if is_likely and not any(map(is_rival, others)) else None


def named(source: Path) -> Candidate:
    """The program with this source file."""
    if not source.is_file():
        raise UserError(f"--solver: there is no file {source}")
    for folder in source.absolute().parents:
        if source.suffix == ".cs" and (projects := sorted(folder.glob("*.csproj"))):
            return Candidate(Path(os.path.relpath(projects[0])))
        if source.suffix == ".rs" and (folder / "Cargo.toml").is_file():
            for program in _of_cargo(folder):
                if program.source.resolve() == source.resolve():
                    return program
    return Candidate(source)


def _of_file(source: Path) -> Candidate | None:
    if source.suffix == ".csproj":
        return Candidate(source, _kind(source, "main"))
    text = read_text(source)
    reads = bool(READS_INPUT.search(text))
    can_start = HAS_MAIN.search(text) if source.suffix in COMPILED else reads
    if TOOL_NAME.fullmatch(source.stem) or not (can_start or USUAL_NAME.fullmatch(source.stem)):
        return None
    is_driver = source.suffix == ".py" and DRIVES_OTHERS.search(text)
    return Candidate(source, DOUBTFUL if is_driver else _kind(source, source.stem), reads)


def _of_cargo(folder: Path) -> Iterator[Candidate]:
    """The programs of a Cargo package, except those of a kit."""
    is_kit = Kit(folder).is_kit()
    try:
        project = metadata(folder, "--no-deps", "--offline")
    except (OSError, UserError):  # Cargo is not installed, or the package is not finished
        if (source := Path(os.path.relpath(folder / "src/main.rs"))).is_file() and not is_kit:
            name = re.search(r'(?m)^\s*name\s*=\s*"([\w-]+)"', read_text(folder / "Cargo.toml"))
            made = folder / "target/release" / (name[1] if name else folder.resolve().name)
            yield Candidate(source, _kind(source, "main"), True, made.name, folder, made)
        return
    for package in project["packages"]:
        if not Path(package["manifest_path"]).parent.samefile(folder):
            continue
        for target in package["targets"]:
            name, source = target["name"], Path(os.path.relpath(target["src_path"]))
            if "bin" in target["kind"] and source.is_file() and not (is_kit and name in PROGRAMS):
                kind = min(_kind(source, source.stem), _kind(source, name))
                if default := package.get("default_run"):
                    kind = _kind(source, "main") if name == default else max(kind, OTHER)
                made = Path(project["target_directory"], "release", name)
                kind = max(kind, SPARE * is_kit)
                yield Candidate(source, kind, True, name, folder, made, target["edition"])


def _kind(source: Path, name: str) -> int:
    if any(map(SIDE_NAME.fullmatch, [*source.parent.parts, source.stem])):
        return DOUBTFUL
    return USUAL if USUAL_NAME.fullmatch(name) else SPARE if BUNDLE_NAME.fullmatch(name) else OTHER


class Commands(NamedTuple):
    """How to build and run a solver. `notes` say how this machine differs from the judge."""

    build: str
    command: str
    notes: tuple[str, ...] = ()


def commands_for(solver: Candidate, judge: OnlineJudge) -> Commands:
    source = solver.source
    language = judge.language_of(Path(str(source).replace(".csproj", ".cs")))
    if language is None or source.suffix == ".cs":
        instead = "make a project for it with `dotnet new console`, or " if language else ""
        raise UserError(
            f"init cannot build {source}: {instead}say how, with --build CMD -- COMMAND"
        )
    local = judge.toolchain(language)
    lines = {".csproj": _dotnet, ".java": _java, ".py": _python}.get(source.suffix, _compiled)
    build, command = _cargo(solver, local) if solver.name else lines(source, local)
    notes = list(local.gaps)
    if solver.edition and local.edition not in ("", solver.edition):
        notes.append(
            f"The judge builds Rust as edition {local.edition}, and yours is {solver.edition}. To "
            f'get the same errors here, set edition = "{local.edition}" in your Cargo.toml.'
        )
    return Commands(build, command, tuple(notes))


def _compiled(source: Path, local: Toolchain) -> tuple[str, str]:
    language = local.language
    if source.suffix == ".go" and source.with_name("go.mod").is_file():
        output = shlex.quote(os.path.relpath("a.out", source.parent))
        return _in(source.parent, f"go build -o {output} ."), language.run
    if language.standard:  # it has headers
        local = local._replace(options=[*local.options, *_include_options(source, local)])
    return local.line(language.build, source), language.run


def _include_options(source: Path, local: Toolchain) -> list[str]:
    """An -I option for each header that the project has, but the compiler does not find."""
    options: list[str] = []
    files = project_files()
    with suppress(OSError):  # there is no compiler
        while True:
            words = [local.program, *local.options, *options, "-M", str(source)]
            said = subprocess.run(words, capture_output=True, env=os.environ | {"LC_ALL": "C"})
            missing = MISSING_HEADER.search(os.fsdecode(said.stderr))
            parts = Path(missing[1]).parts if missing else ()
            found = [
                f"-I{p.parents[len(parts) - 1]}" for p in files if p.parts[-len(parts) :] == parts
            ]
            if not found or found[0] in options:
                break
            options.append(found[0])
    return options


def _python(source: Path, local: Toolchain) -> tuple[str, str]:
    """A script's commands. It has a build step only if it looks for the judge's compile step."""
    language = local.language
    prepares = re.search(r"argv.*ONLINE_JUDGE|ONLINE_JUDGE.*argv", read_text(source))
    build = f"{local.line(language.prepare, source)} < /dev/null || true" if prepares else ""
    return build, local.line(language.run, source)


def _java(source: Path, local: Toolchain) -> tuple[str, str]:
    package = re.findall(r"(?m)^\s*package\s+([\w.]+)", read_text(source))[:1]
    root = os.path.normpath(source.parent.joinpath(*[".." for p in package for _ in p.split(".")]))
    build = f"{local.line(local.language.build, source)} -sourcepath {shlex.quote(root)}"
    return build, local.line(local.language.run, ".".join([*package, source.name]))


def _dotnet(project: Path, local: Toolchain) -> tuple[str, str]:
    """The commands for the user's .NET project, with the judge's symbols for `#if`."""
    symbols = re.findall("<DefineConstants>(.*?)<", "".join(local.language.files.values()))
    words = [str(project), *(f"-p:DefineConstants={each.replace(';', '%3B')}" for each in symbols)]
    name = re.search(r"<AssemblyName>\s*([^<$]+?)\s*<", read_text(project))
    build = f"{local.line(local.language.build, project)} {shlex.join(words)}"
    return build, path_word(Path("publish", name[1] if name else project.stem))


def _cargo(solver: Candidate, local: Toolchain) -> tuple[str, str]:
    """The commands for a Cargo package. It keeps its own edition and profile."""
    flags = json.dumps([option for option in local.options if option.startswith("--cfg")])
    words = ["cargo", "build", "--release", "--bin", solver.name]
    build = shlex.join([*words, "--config", f"build.rustflags={flags}"])
    return _in(solver.home, build), path_word(solver.made)


def _in(folder: Path, command: str) -> str:
    name = os.path.relpath(folder)
    return command if name == "." else f"cd {shlex.quote(name)} && {command}"
