"""Choosing the cases of a batch: from seeds or a folder of inputs, filtered or fixed."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ahc022.solver.errors import UserError
from ahc022.tester.core.case import Case, exact_key
from ahc022.tester.core.conditions import Column, feature_named, parse_conditions, parse_ranges
from ahc022.tester.core.generator import Generator, Seed, parse_spec
from ahc022.tester.core.problem import Problem
from ahc022.tester.core.text import as_judge_gives, read_bytes


def select(
    problem: Problem,
    spec: str | None,
    folder: Path | None,
    only: Sequence[str] = (),
    fix: Sequence[str] = (),
) -> list[Case]:
    """The cases of `--seeds`, `--in`, `--only` and `--fix`, without repeats.

    With a folder, the seeds pick its files by the number in their names.
    """
    generator = problem.generator
    if folder is not None:
        if fix:
            raise UserError("--fix generates cases, so it cannot go with input files; use --only")
        found = from_folder(folder, problem, spec)
    elif generator:
        found = from_generator(generator, problem, spec, fix)
    else:
        raise UserError(f"{problem.name} has no cases: set `inputs` or `generator`, or give --in")
    distinct = list({(case.seed, case.identity): case for case in found}.values())
    if not (chosen := meeting(problem.with_command_features(distinct), only, problem)):
        raise UserError(f"none of the {len(found)} cases has {' and '.join(only)}")
    return chosen


def meeting(cases: Sequence[Case], conditions: Sequence[str], problem: Problem) -> list[Case]:
    def column(name: str) -> Column:
        if name.lower() == "seed":
            return np.array([case.seed for case in cases], dtype=np.uint64)
        feature = feature_named(name, problem.features)
        return np.array([case.features[feature] for case in cases])

    kept = np.ones(len(cases), dtype=bool)
    for condition in parse_conditions(conditions):
        kept &= condition.holds(column)
    return [case for case, keep in zip(cases, kept, strict=True) if keep]


def from_generator(
    generator: Generator, problem: Problem, spec: str | None, fix: Sequence[str]
) -> list[Case]:
    """The cases of these seeds. An existing input file is used, unless a value is fixed."""
    files = {} if fix else generator.files
    if spec is None and files:
        seeds = [Seed(seed) for seed in sorted(files)]
    else:
        seeds = with_fixed(generator, problem, generator.default if spec is None else spec, fix)
    ready = [seed in files and not fixed for seed, fixed in seeds]
    missing = [seed for seed, is_ready in zip(seeds, ready, strict=True) if not is_ready]
    made = iter(generator.cases(missing) if missing else ())
    cases = []
    for (seed, _), is_ready in zip(seeds, ready, strict=True):
        case = _read(files[seed], seed, problem) if is_ready else next(made)
        cases.append(case._replace(file=f"{seed:04}.txt") if is_ready else case)
    return _told_apart(cases, problem)


def with_fixed(generator: Generator, problem: Problem, spec: str, fix: Sequence[str]) -> list[Seed]:
    """The seeds of `spec`, each with the values of `--fix`."""
    names = dict.fromkeys([*(generator.options if fix else ()), *problem.features])
    fixed = {}
    for name, (low, high) in parse_ranges(fix, [*names]).items():
        if low != high:
            raise UserError(f"--fix takes one number for {name}; --only takes a range")
        fixed[name] = low
    generator.check(fixed, "--fix")
    return [Seed(seed, {**values, **fixed}) for seed, values in parse_spec(spec, generator)]


def from_folder(folder: Path, problem: Problem, spec: str | None = None) -> list[Case]:
    numbered = numbered_files(folder, by_number=spec is not None)
    if spec is None:
        wanted = sorted(numbered)
    else:
        wanted = [seed.seed for seed in parse_spec(spec, problem.generator)]
    if missing := [seed for seed in wanted if seed not in numbered]:
        hint = "" if problem.generator else "; with `generator` set, any seed can be played"
        raise UserError(f"{folder} has no input number {missing[0]}{hint}")
    return _told_apart([_read(numbered[k], k, problem) for k in dict.fromkeys(wanted)], problem)


def numbered_files(folder: Path, by_number: bool) -> dict[int, Path]:
    """A folder's input files, by the last number in their names.

    If two files have one number, the shorter name gets it: `1.txt`, and not `1 - Copy.txt`. The
    other files get numbers after the highest. With `by_number` they get none, and a tie is refused.
    """
    with os.scandir(folder) as entries:
        names = sorted(entry.name for entry in entries if entry.is_file() and entry.name[0] != ".")
    names = [name for name in names if name.lower().endswith((".txt", ".in"))] or names
    files = [folder / name for name in names]
    if not files:
        raise UserError(f"there are no input files in {folder}")
    claims = defaultdict(list)
    for path in files:
        if digits := re.findall("[0-9]{1,19}", re.sub(r"\([0-9]+\)", "", path.stem)):
            claims[int(digits[-1])].append(path)
    numbered = {}
    for number, paths in claims.items():
        first, *others = sorted(paths, key=lambda p: (not p.stem.isdecimal(), len(p.stem)))
        if by_number and others and len(others[0].stem) == len(first.stem):
            raise UserError(f"{first} and {others[0].name} are both number {number}; rename one")
        numbered[number] = first
    if by_number and numbered:
        return numbered
    rest = sorted(set(files) - set(numbered.values()))
    return numbered | dict(enumerate(rest, max(numbered, default=-1) + 1))


def _told_apart(cases: Sequence[Case], problem: Problem) -> list[Case]:
    """Give separate keys to inputs that have the same words, but in different lines."""
    alike = defaultdict(list)
    for case in cases:
        if case.file:
            alike[case.key].append(case)

    def text(case: Case) -> bytes:
        return problem.input_of(case).rstrip(b"\n")

    clashes = {key for key, group in alike.items() if group[1:] and len(set(map(text, group))) > 1}
    return [c._replace(key=exact_key(text(c))) if c.key in clashes else c for c in cases]


def _read(path: Path, seed: int, problem: Problem) -> Case:
    return problem.case_of(as_judge_gives(read_bytes(path)), seed, str(path))
