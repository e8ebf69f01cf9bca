"""Write ahc022.toml, so that `ahc022 run` builds and plays your own solver.

The build and solver commands are guessed from the files in this folder. Check them.
"""

import argparse
import shlex
import tomllib
from importlib.resources import files
from pathlib import Path
from string import Template

import tomli_w

from ahc022.tester.commands.options.common import add_force_option
from ahc022.tester.core.output import Output
from ahc022.tester.core.text import read_text
from ahc022.tester.settings import FILE

# suffix: (build, command), where {} is the source file
LANGUAGES = {
    ".cpp": ("g++ -std=c++20 -O2 -o a.out {}", "./a.out"),
    ".cc": ("g++ -std=c++20 -O2 -o a.out {}", "./a.out"),
    ".c": ("gcc -O2 -o a.out {} -lm", "./a.out"),
    ".rs": ("rustc -O -o a.out {}", "./a.out"),
    ".go": ("go build -o a.out {}", "./a.out"),
    ".py": ("", "python3 {}"),
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("command", nargs="*", metavar="-- CMD", help="the solver's command")
    parser.add_argument("--build", help="the shell command that builds it")
    add_force_option(parser)


def main(args: argparse.Namespace) -> int:
    build, command = _guess()
    if args.command and shlex.join(args.command) != command:
        build, command = "", shlex.join(args.command)
    build = args.build or build
    commands = tomli_w.dumps({"build": build, "command": command})
    template = Template(files("ahc022.tester").joinpath("template.toml").read_text("utf-8"))
    Output(None, args.force).write(FILE, template.substitute(commands=commands))
    print(f"Wrote {FILE}, with:\n\n{commands}\nCheck these, then try `ahc022 run`.")
    return 0


def _guess() -> tuple[str, str]:
    if Path("Cargo.toml").exists():
        try:
            name = tomllib.loads(read_text("Cargo.toml"))["package"]["name"]
        except (tomllib.TOMLDecodeError, KeyError):
            name = "main"
        return "cargo build --release", f"./target/release/{name}"
    found = [path for suffix in LANGUAGES for path in sorted(Path().glob(f"*{suffix}"))]
    likely = [path for path in found if path.stem.lower().startswith(("main", "sol"))]
    source = (likely or found or [Path("main.cpp")])[0]
    build, command = (text.format(shlex.quote(source.name)) for text in LANGUAGES[source.suffix])
    return build, command
