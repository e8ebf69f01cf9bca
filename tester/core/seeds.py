"""Seed lists: `--seeds SPEC`, and files like the official `seeds.txt`."""

import os
import re
from pathlib import Path

from ahc022.solver.errors import UserError
from ahc022.tester.core.generator import Generator, Seed
from ahc022.tester.core.text import half_width, read_text

MAX_CASES = 200_000
RANGE = re.compile(r"([0-9]{1,30})(?:-([0-9]{1,30}))?")


def parse_spec(spec: str, generator: Generator | None) -> list[Seed]:
    """Seeds and ranges such as `0-99,120`, a file, or one of the generator's lists by name."""
    lists = generator.lists if generator else {}
    if (name := spec.strip().lower()) in lists:
        return parse_list(lists[name].read_text("utf-8"), name, generator)
    words = re.sub(r"\s*([-–~]|\.\.)\s*", "-", half_width(spec)).replace(",", " ").split()
    matches = [match for word in words if (match := RANGE.fullmatch(word))]
    if words and len(matches) == len(words):
        ranges = [(int(match[1]), int(match[2] or match[1])) for match in matches]
        if any(not low <= high < 2**64 for low, high in ranges):
            raise UserError(f"seeds {spec!r}: a range goes from low to high, and stays below 2^64")
        if sum(high - low + 1 for low, high in ranges) > MAX_CASES:
            raise UserError(f"seeds {spec!r}: more than {MAX_CASES:,} cases")
        return [Seed(seed) for low, high in ranges for seed in range(low, high + 1)]
    if os.path.exists(spec):  # noqa: PTH110 (it may be too long for a path)
        return parse_list(read_text(Path(spec)), spec, generator)
    others = f"a file, or one of {', '.join(lists)}" if lists else "or a file"
    raise UserError(f"seeds {spec!r}: not a range like 0-99, a list like 1,5,8, {others}")


def parse_list(text: str, source: str, generator: Generator | None) -> list[Seed]:
    """A seed on each line, perhaps with the values to fix. `#` starts a comment."""
    fixable = list(generator.fixable if generator else ())
    forms = f"`seed` or `seed {' '.join(fixable)}`" if fixable else "one seed"
    seeds = []
    for number, line in enumerate(text.splitlines(), 1):
        if not (words := half_width(line).partition("#")[0].split()):
            continue
        where = f"{source}, line {number}"
        whole = all(re.fullmatch("[0-9]{1,30}", word) for word in words)
        if len(words) not in (1, 1 + len(fixable)) or not whole:
            raise UserError(f"{where}: expected {forms}, got {line.strip()[:60]!r}")
        seed, *values = map(int, words)
        if seed >= 2**64:
            raise UserError(f"{where}: a seed must be below 2^64, got {seed}")
        fixed = {name: value for name, value in zip(fixable, values, strict=False) if value}
        if generator:
            generator.check(fixed, where)
        seeds.append(Seed(seed, fixed))
    if not 0 < len(seeds) <= MAX_CASES:
        raise UserError(f"{source}: expected 1 to {MAX_CASES:,} seeds, got {len(seeds):,}")
    return seeds
