"""What a run's commands do, as plain words: with its values in place, and with Make's steps."""

import os
import re
import subprocess
from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise, takewhile
from pathlib import Path

from ahc022.tester.batch.project_files import absolute
from ahc022.tester.core.command import filled_script, plain_words

OPERATORS = ("&&", "||", ";", "|", ">", ">>", ">&")
VARIABLE = re.compile(r"\$\{(\w+)\}|\$(\w+)")


def build_words(build: str, values: Mapping[str, str]) -> list[str]:
    words = _split(filled_script(build, values))
    return [VARIABLE.sub(lambda m: values.get(m[1] or m[2], m[0]), word) for word in words]


def entered(words: Sequence[str]) -> str:
    """The folder of a leading `cd FOLDER &&`."""
    script = words[2:] if words[1:2] == ["-c"] else words
    return script[1] if len(script) > 2 and script[0] == "cd" else "."


def made_by_make(
    words: Sequence[str], folder: Path, programs: Collection[Path], values: Mapping[str, str]
) -> tuple[list[str], Path] | None:
    """The words of the steps by which Make builds one of these programs, and where they run."""
    if "make" not in words:
        return None
    make = list(takewhile(lambda word: word not in OPERATORS, words[words.index("make") :]))
    try:
        done = subprocess.run(
            [*make, "--dry-run", "--always-make"],
            cwd=folder,
            env={**os.environ, **values},
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )
    except OSError:
        return None
    folder = absolute(folder, dict(pairwise(make)).get("-C", "."))
    lines = os.fsdecode(done.stdout).replace("\\\n", " ").splitlines()
    steps = {absolute(folder, made): step for step in map(_split, lines) for made in _outputs(step)}
    if not (last := next((steps[path] for path in programs if path in steps), None)):
        return None
    objects = [absolute(folder, word) for word in last if word.endswith(".o")]
    return [*(word for path in objects for word in steps.get(path, ())), *last], folder


def _outputs(step: Sequence[str]) -> list[str]:
    if named := [word for flag, word in pairwise(step) if flag == "-o"]:
        return named
    sources = [Path(word) for word in step if Path(word).suffix.startswith(".c")]
    return [f"{source.stem}.o" for source in sources] if "-c" in step else ["a.out"] * len(sources)


def _split(script: str) -> list[str]:
    return plain_words(["sh", "-c", script])[2:]
