"""Finding the user's solver, and building it as AtCoder's judge does."""

import json
import os
import re
import shlex
import subprocess
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ahc022.solver.errors import UserError
from ahc022.tester.core.text import read_text
from ahc022.tester.init.draft import path_word
from ahc022.tester.problems.external.kit import PROGRAMS, Kit

AS_JUDGE = "-O2 -DONLINE_JUDGE -DATCODER"
CPP = f"g++ -std=gnu++20 {AS_JUDGE}{{library}} -o a.out {{source}}"
BUILDS = {
    **dict.fromkeys((".cpp", ".cc", ".cxx"), CPP),
    ".c": f"gcc {AS_JUDGE} -o a.out {{source}} -lm",
    ".rs": "rustc --edition 2021 -O -o a.out {source}",
    ".go": "go build -o a.out {source}",
    ".py": "",
}
USUAL_NAME = re.compile(r"(?i)main|sol(ve|ver|ution)?|(.*-)?a|answer|submi(t|ssion)")
LIKELY_NAME = re.compile(r"(?i)(main|sol).*")
TOOL_NAME = re.compile(r"(?i)gen(erator)?|vis|tester|scorer?|judge|setup|conftest|build")
LAST_RANK = 9
NOT_SOLVERS = ("target", "results", "build", "venv", "node_modules", "ac-library", "pahcer")


class Candidate(NamedTuple):
    """`rank` is lowest for the most likely solver."""

    source: Path
    build: str
    command: str
    rank: int = 0


def likeliest(kit: Kit | None) -> list[Candidate]:
    """Those that are equally likely: in this folder, or else one folder down."""
    below = [
        folder
        for folder in sorted(Path().glob("[!.]*/"))
        if folder.name not in NOT_SOLVERS and not (kit and folder.samefile(kit.folder))
    ]
    is_package = Path("Cargo.toml").is_file()
    found = list(_in_folder(Path()))
    for folder in below:
        if not (is_package and folder.name == "src"):
            found += [each._replace(rank=each.rank + 1) for each in _in_folder(folder)]
    best = min((each.rank for each in found), default=0)
    return [each for each in found if each.rank == best]


def named(source: Path) -> Candidate:
    """The solver with this source file."""
    if not source.is_file():
        raise UserError(f"--solver: there is no file {source}")
    if source.suffix not in BUILDS:
        raise UserError(
            f"init cannot build {source}: give the solver's command after --, and --build"
        )
    for folder in source.absolute().parents if source.suffix == ".rs" else ():
        for program in _of_cargo(folder) if (folder / "Cargo.toml").is_file() else ():
            if program.source.resolve() == source.resolve():
                return program
    return of_file(source)


def of_file(source: Path) -> Candidate:
    word = shlex.quote(str(source))
    if source.suffix == ".go" and source.with_name("go.mod").is_file():
        output = shlex.quote(os.path.relpath("a.out", source.parent))
        return Candidate(source, _in(source.parent, f"go build -o {output} ."), "./a.out")
    library = next((f" -I {p}" for p in (".", "ac-library") if Path(p, "atcoder").is_dir()), "")
    build = BUILDS[source.suffix].format(source=word, library=library)
    return Candidate(source, build, "./a.out" if build else f"python3 {word}", _rank(source.stem))


def _in_folder(folder: Path) -> Iterator[Candidate]:
    programs = list(_of_cargo(folder)) if (folder / "Cargo.toml").is_file() else []
    for program in programs:  # a kit's own package holds the solver only if nothing else does
        yield program._replace(rank=LAST_RANK) if Kit(folder).is_kit() else program
    for path in [path for suffix in BUILDS for path in sorted(folder.glob(f"[!.]*{suffix}"))]:
        is_taken = TOOL_NAME.fullmatch(path.stem) or any(path == p.source for p in programs)
        if path.is_file() and not is_taken and _can_start(path):
            yield of_file(path)._replace(rank=_rank(path.stem))


def _can_start(source: Path) -> bool:
    if source.suffix == ".py" or USUAL_NAME.fullmatch(source.stem):
        return True
    return bool(re.search(r"\bmain\s*\(", read_text(source)))


def _of_cargo(folder: Path) -> Iterator[Candidate]:
    """The programs of a package or workspace, less those of a kit."""
    words = ["cargo", "metadata", "--no-deps", "--offline", "--format-version=1"]
    try:
        project = json.loads(subprocess.run(words, cwd=folder, capture_output=True).stdout)
    except (OSError, ValueError):
        if not Kit(folder).is_kit():
            yield _of_unread_package(folder)
        return
    for package in project["packages"]:
        home = Path(package["manifest_path"]).parent
        is_kit = Kit(home).is_kit()
        if not home.is_relative_to(folder.resolve()) or (is_kit and home != folder.resolve()):
            continue
        for target in package["targets"]:
            name, source = target["name"], Path(os.path.relpath(target["src_path"]))
            if "bin" in target["kind"] and not (is_kit and name in PROGRAMS):
                program = Path(project["target_directory"], "release", name)
                build = _in(home, shlex.join(["cargo", "build", "--release", "--bin", name]))
                is_default = name == package.get("default_run")
                rank = -1 if is_default else min(_rank(source.stem), _rank(name), 2)
                yield Candidate(source, build, path_word(program), rank)


def _of_unread_package(folder: Path) -> Candidate:
    """Where Cargo is not installed, or the package is not finished."""
    try:
        name = tomllib.loads(read_text(folder / "Cargo.toml"))["package"]["name"]
    except (tomllib.TOMLDecodeError, KeyError):
        name = "main"
    program = f"./{folder / 'target/release' / name}"
    return Candidate(folder / "Cargo.toml", _in(folder, "cargo build --release"), program)


def _in(folder: Path, command: str) -> str:
    name = os.path.relpath(folder)
    return command if name == "." else f"cd {shlex.quote(name)} && {command}"


def _rank(name: str) -> int:
    return 0 if USUAL_NAME.fullmatch(name) else 2 if LIKELY_NAME.fullmatch(name) else 4
