"""A shell script as its simple commands, so that the usual ones can be understood."""

import re
import shlex
from collections.abc import Iterator
from typing import NamedTuple

TOKEN = re.compile(
    r"""(?P<blank>[ \t]+|\\\n|\#.*)
    |(?P<redirect>[0-9]?(?:>>|[<>]&|<<|[<>]))
    |(?P<end>&&|\|\||[;&|()\n])
    |(?P<word>(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s'"\\;&|()<>])+)
    |(?P<other>[\s\S])""",
    re.VERBOSE,
)
ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=.*", re.DOTALL)


class Word(NamedTuple):
    """`text` is as it was written, with its quotes, and starts at `start` in the script."""

    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def plain(self) -> str:
        """Without quotes. Variables are not expanded."""
        return "".join(shlex.split(self.text)) if re.search(r"['\"\\]", self.text) else self.text


class Simple(NamedTuple):
    """One command. `ends` is the operator after it, or a character that the shell would refuse."""

    assignments: list[Word]
    words: list[Word]
    redirects: list[tuple[str, Word]]
    ends: str = ""


def simple_commands(script: str) -> Iterator[Simple]:
    command, redirect = Simple([], [], []), ""
    for token in TOKEN.finditer(script):
        word = Word(token[0], token.start())
        if token.lastgroup == "redirect":
            redirect = token[0]
        elif token.lastgroup in ("end", "other"):
            yield command._replace(ends=token[0])
            command, redirect = Simple([], [], []), ""
        elif token.lastgroup == "word" and redirect:
            command.redirects.append((redirect, word))
            redirect = ""
        elif token.lastgroup == "word":
            assigns = not command.words and ASSIGNMENT.fullmatch(word.text)
            (command.assignments if assigns else command.words).append(word)
    yield command
