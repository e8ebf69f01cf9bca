"""Filling a command's `{NAME}` marks, so that each value arrives as it was given."""

import re
import shlex
from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise
from pathlib import PurePath

from ahc022.solver.table import Value

SHELLS = ("sh", "bash", "dash", "zsh")
MARK = re.compile(r"\$?\{([^{}]+)\}")
SHELL_PIECE = re.compile(rf"\\.|['\"]|{MARK.pattern}")


def filled(words: Sequence[str], values: Mapping[str, str]) -> list[str]:
    """Braces that do not hold a known name are left as they are."""
    return [
        filled_script(word, values)
        if is_script(words, position)
        else MARK.sub(lambda mark: values.get(mark[1], mark[0]), word)
        for position, word in enumerate(words)
    ]


def filled_script(script: str, values: Mapping[str, str]) -> str:
    """A value is quoted to suit its place. `${NAME}` is left for the shell."""
    quote = ""

    def replace(piece: re.Match[str]) -> str:
        nonlocal quote
        if piece[0] in ("'", '"') and quote in ("", piece[0]):
            quote = "" if quote else piece[0]
        if piece[1] not in values or piece[0].startswith("$"):
            return piece[0]
        value = values[piece[1]]
        return value and quote + shlex.quote(value) + quote

    return SHELL_PIECE.sub(replace, script)


def is_script(words: Sequence[str], position: int) -> bool:
    """Whether this word is what a shell's `-c` runs."""
    after_option = position > 1 and re.fullmatch(r"-[a-z]*c", words[position - 1])
    return bool(after_option) and any(PurePath(word).name in SHELLS for word in words[:position])


def plain_words(words: Sequence[str]) -> list[str]:
    """The words, with a shell's script split into its own."""
    found = []
    for position, word in enumerate(words):
        if not is_script(words, position):
            found.append(word)
            continue
        lexer = shlex.shlex(word, posix=True, punctuation_chars=True)
        lexer.whitespace_split = True
        try:
            found += list(lexer)
        except ValueError:  # the shell will say what is wrong with it
            found += word.split()
    return found


def without(words: Sequence[str], names: Collection[str]) -> list[str]:
    """A command without the arguments `{NAME}`, `--option {NAME}` and `--option={NAME}`."""
    marks = {f"{{{name}}}" for name in names}
    kept: list[str] = []
    for before, word in pairwise(["", *words]):
        if word in marks and re.fullmatch(r"--[\w-]+|-[a-zA-Z]", before):
            kept.pop()
        if not (word in marks or (word.startswith("-") and word.partition("=")[2] in marks)):
            kept.append(word)
    return filled(kept, dict.fromkeys(names, ""))


def as_text(values: Mapping[str, Value]) -> dict[str, str]:
    return {k: str(v).lower() if isinstance(v, bool) else str(v) for k, v in values.items()}


def seed_marks(seed: int) -> dict[str, str]:
    return {"SEED": str(seed), "SEED04": f"{seed:04}"}
