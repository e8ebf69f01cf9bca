"""Seed lists: the official `seeds.txt` format, `--seeds SPEC`, and the lists that we ship."""

import re
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from ahc022.solver.errors import UserError
from ahc022.solver.rules import LIMITS
from ahc022.tester.options import read_text

MAX_CASES = 200_000
SHIPPED = ("quick", "system", "tuning", "validation")
RANGE = re.compile(r"([0-9]{1,30})(?:-([0-9]{1,30}))?")


class Seed(NamedTuple):
    """A line of a seed list. 0 leaves L, N or S to the generator."""

    seed: int
    L: int = 0
    N: int = 0
    S: int = 0


def parse_spec(spec: str) -> list[Seed]:
    """A shipped list's name, seeds and ranges such as `0-99,120`, or a file."""
    if (name := spec.strip().lower()) in SHIPPED:
        return parse_list(files("ahc022.seeds").joinpath(f"{name}.txt").read_text("utf-8"), name)
    words = re.sub(r"\s*(-|–|\.\.)\s*", "-", spec).replace(",", " ").split()
    matches = [match for word in words if (match := RANGE.fullmatch(word))]
    if words and len(matches) == len(words):
        ranges = [(int(match[1]), int(match[2] or match[1])) for match in matches]
        if any(not low <= high < 2**64 for low, high in ranges):
            raise UserError(f"seeds {spec!r}: a range goes from low to high, and stays below 2^64")
        if sum(high - low + 1 for low, high in ranges) > MAX_CASES:
            raise UserError(f"seeds {spec!r}: more than {MAX_CASES:,} cases")
        return [Seed(seed) for low, high in ranges for seed in range(low, high + 1)]
    if spec and Path(spec).exists():
        return parse_list(read_text(Path(spec)), spec)
    raise UserError(
        f"seeds {spec!r}: not a range like 0-99, a list like 1,5,8, a file, "
        f"or one of {', '.join(SHIPPED)}"
    )


def parse_list(text: str, source: str) -> list[Seed]:
    """One `seed` or `seed L N S` on each line. Blank lines and `#` comments are skipped."""
    seeds = []
    for number, line in enumerate(text.splitlines(), 1):
        if not (words := line.partition("#")[0].split()):
            continue
        where = f"{source}, line {number}"
        if len(words) not in (1, 4) or not all(re.fullmatch("[0-9]{1,30}", w) for w in words):
            raise UserError(f"{where}: expected `seed` or `seed L N S`, got {line.strip()[:60]!r}")
        seeds.append(checked(Seed(*map(int, words)), where))
    if not 0 < len(seeds) <= MAX_CASES:
        raise UserError(f"{source}: expected 1 to {MAX_CASES:,} seeds, got {len(seeds):,}")
    return seeds


def checked(seed: Seed, where: str) -> Seed:
    if seed.seed >= 2**64:
        raise UserError(f"{where}: a seed must be below 2^64, got {seed.seed}")
    for name, (low, high) in LIMITS.items():
        if (value := getattr(seed, name)) and not low <= value <= high:
            raise UserError(f"{where}: {name} must be from {low} to {high}, got {value}")
    return seed
