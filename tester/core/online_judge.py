"""How the contest's judge builds and runs each language, and how this machine differs."""

import os
import re
import shlex
import subprocess
import tomllib
from collections.abc import Mapping, Sequence
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, NamedTuple

import msgspec

from ahc022.solver.errors import UserError


class Language(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """One entry of `online_judge.toml`. A list is written as words with spaces between them.

    file: the submission's name on the judge. files: what lies beside it there.
    program, version: the compiler or interpreter. smallest: a source on which to try `options`.
    build, prepare, run: commands. The judge ignores a failure of `prepare`.
    standard, libraries: the headers that come with the compiler, and what else is installed.
    """

    suffixes: str
    file: str
    run: str
    name: str = ""
    program: str = ""
    version: str = ""
    options: str = ""
    build: str = ""
    prepare: str = ""
    smallest: str = ""
    standard: str = ""
    libraries: str = ""
    files: dict[str, str] = {}


class Toolchain(NamedTuple):
    """A language as this machine has it. `gaps` are sentences on how the judge's differs."""

    language: Language
    program: str
    options: Sequence[str] = ()
    gaps: Sequence[str] = ()

    @property
    def edition(self) -> str:
        """The edition of Rust that the options name, or ""."""
        return dict(option.partition("=")[::2] for option in self.options).get("--edition", "")

    def line(self, command: str, source: Path | str) -> str:
        """The language's `build`, `prepare` or `run`, for this source file."""
        marks = {
            "program": [self.program],
            "options": self.options,
            "source": [str(source)],
            "stem": [Path(source).stem],
        }
        return re.sub(rf"\{{({'|'.join(marks)})\}}", lambda m: shlex.join(marks[m[1]]), command)


class OnlineJudge(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The contents of `online_judge.toml`. `source_limit` is in KiB."""

    source_limit: Annotated[float, msgspec.Meta(gt=0)]
    nearest: dict[str, str]
    languages: dict[str, Language]

    def language_of(self, source: Path) -> Language | None:
        """The first language that has this file's suffix."""
        known = self.languages.values()
        return next((each for each in known if source.suffix in each.suffixes.split()), None)

    def toolchain(self, language: Language, program: str = "") -> Toolchain:
        """Ask the compiler which of the judge's options it takes. `program` names a compiler."""
        program = program or _nearest_program(language)
        local, gaps = Toolchain(language, program, shlex.split(language.options)), []
        if language.version and (version := _version(program)) not in ("", language.version):
            gaps.append(
                f"The judge has {language.program} {language.version}, and yours is {version}."
            )
        if not language.smallest or _builds(local) or not _builds(local._replace(options=[])):
            return local._replace(gaps=gaps)
        taken: list[str] = []
        for option in local.options:
            tried = [option, *self.nearest.get(option, "").split()]
            works = (each for each in tried if _builds(local._replace(options=[*taken, each])))
            taken += filter(None, [next(works, "")])
        refused = ", ".join(option for option in local.options if option not in taken)
        gaps.append(f"Your {Path(program).name} does not take the judge's {refused}.")
        return Toolchain(language, program, taken, gaps)


def online_judge(overrides: Mapping[str, Any] = {}) -> OnlineJudge:
    """AtCoder's judge, changed by the keys of the user's [judge] table."""
    table = tomllib.loads(files(__package__).joinpath("online_judge.toml").read_text("utf-8"))
    for written, value in overrides.items():
        key = written.lower().replace("-", "_")
        if isinstance(value, dict) and isinstance(table.get(key, {}), dict):
            value = table.get(key, {}) | (value if key == "nearest" else _tidied(value))
        table[key] = value
    languages = {}
    try:
        for key in [k for k, v in table.items() if isinstance(v, dict) and k != "nearest"]:
            place = f"[judge.{key}]"
            languages[key] = msgspec.convert({"name": key} | table.pop(key), Language)
            shlex.split(languages[key].options)
        place = "[judge]"
        return msgspec.convert(table | {"languages": languages}, OnlineJudge)
    except ValueError as error:
        raise UserError(f"{place}: {str(error).replace('$.', '')}") from None


def _tidied(entry: Mapping[str, Any]) -> dict[str, Any]:
    """A user's entry with its keys in lower case, and each TOML list joined into words."""
    return {k.lower(): " ".join(map(str, v)) if type(v) is list else v for k, v in entry.items()}


def _nearest_program(language: Language) -> str:
    """The compiler whose version is nearest to the judge's, such as Homebrew's `g++-15`."""
    numbered = re.compile(re.escape(language.program) + r"-\d+")
    paths = (path for folder in os.get_exec_path() for path in Path(folder).glob("g*-*"))
    others = sorted({path.name for path in paths if numbered.fullmatch(path.name)})

    def distance(program: str) -> float:
        major = _version(program).partition(".")[0]
        wanted = re.match(r"\d+", language.version)
        return abs(int(major) - int(wanted[0] if wanted else 99)) if major.isdigit() else 100

    return min([language.program, *others], key=distance) if others else language.program


def _version(program: str) -> str:
    """The program's version, such as `15.2` or `Clang 17.0`, or "" if it is not installed."""
    for word in ("--version", "version"):
        try:
            done = subprocess.run([program, word], capture_output=True, stdin=subprocess.DEVNULL)
        except OSError:
            break
        first = done.stdout.decode(errors="replace").partition("\n")[0]
        if found := re.search(r"\d+\.\d+", first.removeprefix(Path(program).name)):
            return f"Clang {found[0]}" if "clang" in first else found[0]
    return ""


def _builds(local: Toolchain) -> bool:
    """Whether the smallest source builds with no warning that an option is ignored."""
    language = local.language
    with TemporaryDirectory() as folder:
        Path(folder, language.file).write_text(language.smallest + "\n")
        line = local.line(language.build, language.file)
        done = subprocess.run(line, shell=True, cwd=folder, capture_output=True)
    return not done.returncode and not re.search(rb"warning.*(argument|option|flag)", done.stderr)
