"""Choosing the cases of a batch: from seeds or a folder of inputs, filtered or fixed."""

import math
import re
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count
from pathlib import Path
from random import Random

from ahc022.solver.errors import UserError
from ahc022.solver.rules import LIMITS
from ahc022.tester.cases import parse_case
from ahc022.tester.generator import sizes
from ahc022.tester.instances import Instance, content_key
from ahc022.tester.options import read_text
from ahc022.tester.problem import Problem
from ahc022.tester.seed_lists import Seed, checked, parse_spec

Ranges = Mapping[str, tuple[float, float]]
NUMBER = r"\s*(-?[0-9]+(?:\.[0-9]+)?)\s*"
CONDITION = re.compile(rf"\s*(\w+)\s*={NUMBER}(?:(?:-|:|\.\.){NUMBER})?")


def select(
    problem: Problem,
    spec: str | None,
    folder: Path | None,
    only: Sequence[str] = (),
    fix: Sequence[str] = (),
) -> list[Instance]:
    """The cases of `--seeds`, `--in`, `--only` and `--fix`, without repeats.

    With a folder, the seeds pick its files by the number in their names.
    """
    ranges, fixed = parse_ranges(only, problem), _parse_fixed(fix, problem)
    if folder is not None:
        if fixed:
            raise UserError("--fix generates cases, so it cannot go with input files; use --only")
        found = from_folder(folder, problem, spec)
    elif problem.builtin:
        seeds = parse_spec("quick" if spec is None else spec)
        found = [from_seed(seed._replace(**fixed)) for seed in seeds]
    else:
        raise UserError(f"{problem.name} has no generator here: name its inputs with --in DIR")
    distinct: dict[str, Instance] = {}
    for instance in found:
        if inside(instance.features, ranges):
            distinct.setdefault(f"{instance.seed} {instance.identity}", instance)
    if not distinct:
        raise UserError(f"none of the {len(found)} cases has {' and '.join(only)}")
    return list(distinct.values())


def from_seed(seed: Seed) -> Instance:
    return Instance(seed.seed, dict(zip(LIMITS, sizes(*seed), strict=True)), seed[1:])


def from_folder(folder: Path, problem: Problem, spec: str | None = None) -> list[Instance]:
    files = [path for path in folder.iterdir() if path.is_file() and path.name[0] != "."]
    files = sorted([path for path in files if path.suffix.lower() in (".txt", ".in")] or files)
    if not files:
        raise UserError(f"there are no input files in {folder}")
    digits = [re.findall("[0-9]{1,19}", path.stem) for path in files]
    numbered = {int(found[-1]): path for found, path in zip(digits, files, strict=True) if found}
    if len(numbered) < len(files):
        numbered = dict(enumerate(files))
    wanted = sorted(numbered) if spec is None else [seed.seed for seed in parse_spec(spec)]
    if missing := [seed for seed in wanted if seed not in numbered]:
        raise UserError(f"{folder} has no input number {missing[0]}")
    return [from_file(numbered[seed], seed, problem) for seed in wanted]


def from_file(path: Path, seed: int, problem: Problem) -> Instance:
    """Check an input file, and keep its text with plain line ends and no trailing space."""
    text = "\n".join(map(str.rstrip, read_text(path).split("\n")))
    if problem.builtin:
        parse_case(text, str(path))
    features = dict(zip(problem.features, _top_numbers(text, path, problem), strict=True))
    packed = zlib.compress((text.strip("\n") + "\n").encode(), 1)
    return Instance(seed, features, file=path.name, key=content_key(text), packed=packed)


def spread(ranges: Ranges, first_seed: int) -> Iterator[Instance]:
    """Endless AHC022 cases inside the ranges, in rounds that each hold every S there once."""
    allowed = {}
    for name, (low, high) in LIMITS.items():
        values = [v for v in range(low, high + 1) if inside({name: v}, ranges)]
        if not values:
            raise UserError(f"no case has {name} in that range; it goes from {low} to {high}")
        allowed[name] = values
    levels = [S for S in allowed["S"] if math.isqrt(S) ** 2 == S] or allowed["S"]
    for k in count():
        seed = first_seed + k
        L, N = map(Random(seed).choice, (allowed["L"], allowed["N"]))
        yield from_seed(Seed(seed, L, N, levels[k % len(levels)]))


def parse_ranges(conditions: Iterable[str], problem: Problem) -> dict[str, tuple[float, float]]:
    """Words such as `S=1-9` and `L=10`, perhaps joined by commas, as ranges of features."""
    names = {name.lower(): name for name in problem.features}
    ranges = {}
    for condition in (part for words in conditions for part in words.split(",")):
        if not (match := CONDITION.fullmatch(condition)):
            raise UserError(f"expected NAME=VALUE or NAME=LOW-HIGH, got {condition!r}")
        name = match[1] if match[1] in problem.features else names.get(match[1].lower())
        if name is None:
            raise UserError(f"cases have no {match[1]}, only {', '.join(problem.features)}")
        ranges[name] = (float(match[2]), float(match[3] or match[2]))
    return ranges


def inside(features: Mapping[str, float], ranges: Ranges) -> bool:
    return all(low <= features.get(name, low) <= high for name, (low, high) in ranges.items())


def _parse_fixed(conditions: Sequence[str], problem: Problem) -> dict[str, int]:
    fixed = {}
    for name, (low, high) in parse_ranges(conditions, problem).items():
        if low != high or not low.is_integer():
            raise UserError(f"--fix takes one whole number for {name}; --only takes a range")
        fixed[name] = int(low)
    if problem.builtin:
        checked(Seed(0, **fixed), "--fix")
    return fixed


def _top_numbers(text: str, path: Path, problem: Problem) -> Iterator[float]:
    words = re.finditer(r"\S+", text)
    for name in problem.features:
        word = next(words, None)
        try:
            yield float(word[0] if word else "")
        except ValueError:
            line = text.count("\n", 0, word.start() if word else len(text.rstrip())) + 1
            raise UserError(f"{path}, line {line}: expected a number for {name}") from None
