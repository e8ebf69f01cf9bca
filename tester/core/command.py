"""Commands as users type them: their words, their shell scripts, and their `{NAME}` marks."""

import re
import shlex
import shutil
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import PurePath
from typing import NamedTuple

from ahc022.solver.table import Value

QUOTED_OR_PLAIN = r"""'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s'"\\;&|()<>]++"""
TOKEN = re.compile(
    rf"""(?P<blank>[ \t]+|\\\n|\#.*)
    |(?P<redirect>[0-9&]?(?:>>|[<>]&|<<|[<>]))
    |(?P<end>&&|\|\||[;&|()\n])
    |(?P<word>(?:{QUOTED_OR_PLAIN})+)
    |(?P<other>[\s\S])""",
    re.VERBOSE,
)
SHELL_SYNTAX = re.compile(r"[|&;<>$*`\n]|^\s*\w+=|(^|\s)~")
SHELLS = ("sh", "bash", "dash", "zsh")
MARK = re.compile(r"\$?\{([^{}]+)\}")


class Word(NamedTuple):
    """A word of a script: its `text` as written, with quotes, and the position of its `start`."""

    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def plain(self) -> str:
        """The word without its quotes. Variables are not expanded."""
        return "".join(shlex.split(self.text)) if re.search(r"['\"\\]", self.text) else self.text


def simple_commands(script: str) -> Iterator[list[Word]]:
    """The words of each command in a script, without its redirections."""
    words: list[Word] = []
    before = None
    for token in TOKEN.finditer(script):
        if token.lastgroup in ("end", "other"):
            yield words
            words = []
        elif token["word"] and before != "redirect":
            words.append(Word(token[0], token.start()))
        before = before if token["blank"] else token.lastgroup
    yield words


def filled(words: Sequence[str], values: Mapping[str, str]) -> list[str]:
    """The words with each `{NAME}` replaced by its value. Other braces are left as they are."""
    return [
        filled_script(word, values)
        if is_script(words, position)
        else MARK.sub(lambda mark: values.get(mark[1], mark[0]), word)
        for position, word in enumerate(words)
    ]


def filled_script(script: str, values: Mapping[str, str]) -> str:
    """The script with each `{NAME}` replaced and quoted. `${NAME}` is left for the shell."""

    def fill(mark: re.Match[str], quote: str) -> str:
        if mark[1] not in values or mark[0].startswith("$"):
            return mark[0]
        return values[mark[1]] and quote + shlex.quote(values[mark[1]]) + quote

    def fill_piece(piece: re.Match[str]) -> str:
        quote = piece[0][0] if piece[0][0] in "'\"" else ""
        return MARK.sub(lambda mark: fill(mark, quote), piece[0])

    return re.sub(QUOTED_OR_PLAIN, fill_piece, script)


def words_of(command: str | Sequence[str], takes_more: bool = False) -> tuple[str, ...]:
    """The words of a typed command. It runs in a shell only if it uses shell syntax.

    takes_more: we add arguments to it. Quotes that are not closed raise ValueError.
    """
    if not isinstance(command, str):
        return tuple(map(str, command))
    command = command.replace("\N{NO-BREAK SPACE}", " ")  # as pasted from a web page
    if SHELL_SYNTAX.search(command):
        return in_shell(f'{command.rstrip()} "$@"' if takes_more else command)
    return tuple(shlex.split(command))


def in_shell(script: str) -> tuple[str, ...]:
    """The words that run a script, as a run stores them. `startable` chooses the shell."""
    return "sh", "-c", script, "sh"


def startable(words: Sequence[str]) -> list[str]:
    """The words to start. A script gets bash if there is one, as dash misreads `&>`."""
    is_ours = len(words) == 4 and tuple(words) == in_shell(words[2])
    return ["bash", *words[1:]] if is_ours and shutil.which("bash") else list(words)


def plain_words(words: Sequence[str]) -> list[str]:
    """The words, with a shell's script split into its own words and operators."""
    found = []
    for position, word in enumerate(words):
        if not is_script(words, position):
            found.append(word)
            continue
        tokens = (token for token in TOKEN.finditer(word) if token.lastgroup != "blank")
        found += [Word(token[0], 0).plain if token["word"] else token[0] for token in tokens]
    return found


def is_script(words: Sequence[str], position: int) -> bool:
    """Whether this word is what a shell's `-c` runs."""
    after_option = position > 1 and re.fullmatch(r"-[a-z]*c", words[position - 1])
    return bool(after_option) and any(PurePath(word).name in SHELLS for word in words[:position])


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
