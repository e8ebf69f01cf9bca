"""The lines that build and run a solver, as near to the judge's as this machine allows."""

import json
import os
import re
import shlex
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ahc022.solver.errors import UserError
from ahc022.tester.core.online_judge import OnlineJudge, Toolchain
from ahc022.tester.core.text import read_text
from ahc022.tester.init.draft import path_word
from ahc022.tester.init.solvers import Candidate, project_files

MISSING_HEADER = re.compile(r"fatal error: '?(.+?)(?:: No such file|' file not found)")


class Commands(NamedTuple):
    """`notes` say how this machine's compiler differs from the judge's."""

    build: str
    command: str
    notes: tuple[str, ...] = ()


def commands_for(solver: Candidate, judge: OnlineJudge) -> Commands:
    source = solver.source
    language = judge.language_of(
        source.with_suffix(".cs") if source.suffix == ".csproj" else source
    )
    if language is None or source.suffix == ".cs":
        instead = "make a project for it with `dotnet new console`, or " if language else ""
        raise UserError(
            f"init cannot build {source}: {instead}say how, with --build CMD -- COMMAND"
        )
    local = judge.toolchain(language)
    lines = {".csproj": _dotnet, ".java": _java, ".py": _python}.get(source.suffix, _compiled)
    build, command = _cargo(solver, local) if solver.name else lines(source, local)
    return Commands(build, command, tuple(local.gaps))


def _compiled(source: Path, local: Toolchain) -> tuple[str, str]:
    language = local.language
    if source.suffix == ".go" and source.with_name("go.mod").is_file():
        output = shlex.quote(os.path.relpath("a.out", source.parent))
        return _in(source.parent, f"go build -o {output} ."), language.run
    if language.standard:  # it has headers
        local = local._replace(options=[*local.options, *_include_options(source, local)])
    return local.line(language.build, source), language.run


def _include_options(source: Path, local: Toolchain) -> list[str]:
    """-I for each header that the compiler does not find, and the project has."""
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
    """The judge starts a script once before the cases. Only one that looks for that needs it."""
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
    """The user's project, with the judge's symbols for `#if`."""
    symbols = re.findall("<DefineConstants>(.*?)<", "".join(local.language.files.values()))
    words = [str(project), *(f"-p:DefineConstants={each.replace(';', '%3B')}" for each in symbols)]
    name = re.search(r"<AssemblyName>\s*([^<$]+?)\s*<", read_text(project))
    build = f"{local.line(local.language.build, project)} {shlex.join(words)}"
    return build, path_word(Path("publish", name[1] if name else project.stem))


def _cargo(solver: Candidate, local: Toolchain) -> tuple[str, str]:
    """The edition and the profile stay the package's own."""
    flags = json.dumps([option for option in local.options if option.startswith("--cfg")])
    words = ["cargo", "build", "--release", "--bin", solver.name]
    build = shlex.join([*words, "--config", f"build.rustflags={flags}"])
    return _in(solver.home, build), path_word(solver.made)


def _in(folder: Path, command: str) -> str:
    name = os.path.relpath(folder)
    return command if name == "." else f"cd {shlex.quote(name)} && {command}"
