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
SAMPLE = 10
# The start of the code that writes an input, up to the arguments of its first line.
WRITER = re.compile(
    r"Display\s+for\s+Input\b(?P<before>.*?)"
    r'write(?:ln)?!\s*\(\s*\w+\s*,\s*"(?P<format>[^"]*)"(?P<values>[^;]*)',
    re.DOTALL,
)
# The single numbers that the code which reads an input starts with.
READER = re.compile(
    r"fn\s+(?:parse|read)_input.*?input!\s*[{(]\s*from\s[^,]+,(?P<names>(?:[\w\s]+:\s*\w+\s*,?)*)",
    re.DOTALL,
)


def proposed(
    texts: Sequence[bytes], library: str, generator: GeneratorProgram | None
) -> tuple[list[str], bool]:
    """The names, and whether all of them are the kit's own."""
    heads = [_head(text) for text in texts]
    if len(widths := set(map(len, heads))) != 1 or not 0 < (width := widths.pop()) <= MOST:
        return [], True
    if (writer := WRITER.search(library)) and re.search(r"\b(for|while)\b", writer["before"]):
        return [], True  # the first line is the first of many alike, and no heading
    names = _in_source(writer, width) if writer else [""] * width
    read = re.findall(r"(\w+)\s*:", reader["names"]) if (reader := READER.search(library)) else []
    if not all(names) and len(read) >= width:
        names = read[:width]
    if generator and not all(names):
        told = _in_verbose(generator, width)
        names = [name or other for name, other in zip(names, told, strict=True)]
    if not any(names) and len(heads) > 1 and all(head == heads[0] for head in heads):
        return [], True
    names = [name.upper() if len(name) == 1 else name for name in names]
    usable = [
        n if n.isidentifier() and n not in TAKEN and names.count(n) == 1 else "" for n in names
    ]
    return [name or f"x{k}" for k, name in enumerate(usable, 1)], all(usable)


def _head(text: bytes) -> list[float]:
    words = text.lstrip().partition(b"\n")[0].decode(errors="replace").split()
    # A long word of digits is a row of a map.
    are_numbers = all(re.fullmatch(NUMBER, word) and len(word) < 20 for word in words)
    return list(map(float, words)) if are_numbers else []


def _in_source(writer: re.Match[str], width: int) -> list[str]:
    """From `writeln!(f, "{} {}", self.N, self.items.len())`."""
    values = iter(writer["values"].split(",")[1:])
    marks = re.findall(r"\{(\w*)[^}]*\}", writer["format"].partition("\\n")[0])
    found = [re.search(r"(?:self\.)?([A-Za-z]\w*)", mark or next(values, "")) for mark in marks]
    return [name[1] if name else "" for name in found] if len(found) == width else [""] * width


def _in_verbose(generator: GeneratorProgram, width: int) -> list[str]:
    """A column of `gen --verbose` names the number that it agrees with in every case."""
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
    return [""] * width
