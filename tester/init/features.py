"""Proposing names for the numbers at the top of a contest's inputs."""

import csv
import re
from collections.abc import Sequence
from contextlib import suppress

from ahc022.solver.errors import UserError
from ahc022.tester.core.conditions import NUMBER
from ahc022.tester.problems.external.generator import GeneratorProgram
from ahc022.tester.settings import TAKEN

MOST = 12
SAMPLE = 8
# The start of the code that writes an input, up to the arguments of its first line.
WRITER = re.compile(
    r"Display\s+for\s+\w*Input\b(?P<before>.*?)"
    r'write(?:ln)?!\s*\(\s*\w+\s*,\s*"(?P<format>[^"]*)"(?P<values>[^;]*)',
    re.DOTALL,
)
# The single numbers that the code which reads an input starts with.
READER = re.compile(
    r"fn\s+(?:parse|read)_input.*?input!\s*[{(]\s*from\s[^,]+,(?P<names>(?:[\w\s]+:\s*\w+\s*,?)*)",
    re.DOTALL,
)
# Other kits read one number to a line, and give it the problem's name for their error messages.
LABELLED = re.compile(r"fn\s+(?:parse|read)_input.*?(?=\bfor\s+\w+\s+in\b|\n\})", re.DOTALL)
LABEL = re.compile(r'\bread\(.*\.context\("([^"]*)"\)')


def proposed(
    texts: Sequence[bytes], library: str, generator: GeneratorProgram | None
) -> tuple[list[str], list[str]]:
    """Names for the numbers on an input's first line, and which of them we had to make up."""
    heads = [_head(text) for text in texts]
    if len(widths := set(map(len, heads))) != 1 or not 0 < (width := widths.pop()) <= MOST:
        return [], []
    if (writer := WRITER.search(library)) and re.search(r"\b(for|while)\b", writer["before"]):
        return [], []  # the first line is the first of many alike, and no heading
    labels = LABEL.findall(code[0]) if (code := LABELLED.search(library)) else []
    read = re.findall(r"(\w+)\s*:", reader["names"]) if (reader := READER.search(library)) else []
    sources = [labels, _in_writer(writer, width) if writer else [], read]
    names = _first_of(sources, width)
    if generator and not all(names):
        names = _first_of([names, _in_verbose(generator, width)], width)
    if not any(names) and len(heads) > 1 and all(head == heads[0] for head in heads):
        return [], []
    names = [name.upper() if len(name) == 1 else name for name in names]
    usable = [
        n if n.isidentifier() and n not in TAKEN and names.count(n) == 1 else "" for n in names
    ]
    names = [name or f"x{k}" for k, name in enumerate(usable, 1)]
    return names, [name for name in names if name not in usable]


def _first_of(sources: Sequence[Sequence[str]], width: int) -> list[str]:
    """For each position, the first name that a source has for it."""
    return [next((s[k] for s in sources if s[k:] and s[k]), "") for k in range(width)]


def _head(text: bytes) -> list[float]:
    words = text.lstrip().partition(b"\n")[0].decode(errors="replace").split()
    # A long word of digits is a row of a map.
    are_numbers = all(re.fullmatch(NUMBER, word) and len(word) < 20 for word in words)
    return list(map(float, words)) if are_numbers else []


def _in_writer(writer: re.Match[str], width: int) -> list[str]:
    """The names in code such as `writeln!(f, "{} {}", self.N, self.M)`."""
    values = iter(writer["values"].split(",")[1:])
    marks = re.findall(r"\{(\w*)[^}]*\}", writer["format"].partition("\\n")[0])
    plain = r"\s*(?:self\.)?([A-Za-z]\w*)[\s)?]*"
    found = [re.fullmatch(plain, mark or next(values, "")) for mark in marks]
    return [name[1] if name else "" for name in found] if len(found) == width else []


def _in_verbose(generator: GeneratorProgram, width: int) -> list[str]:
    """The names of the columns of `gen --verbose` that equal the numbers in every case."""
    with suppress(UserError, ValueError, IndexError):
        if "verbose" in generator.options:
            seeds = range(SAMPLE)
            titles, *rows = csv.reader(generator.says(seeds, ["--verbose"]).strip().splitlines())
            heads = list(map(_head, generator.texts(seeds)))
            columns = {
                title.strip(): [float(row[k]) for row in rows]
                for k, title in enumerate(titles)
                if title not in ("file", "seed") and re.fullmatch(NUMBER, rows[0][k].strip())
            }
            names = []
            for position in range(width):
                values = [head[position] for head in heads]
                names.append(next((name for name in columns if columns[name] == values), ""))
                columns.pop(names[-1], None)
            return names
    return []
