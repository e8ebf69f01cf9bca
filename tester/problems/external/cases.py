"""Another contest's cases by seed: its input files where it has them, and else its generator's."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from ahc022.solver.errors import UserError
from ahc022.tester.batch.selection import numbered_files
from ahc022.tester.core.case import Case, content_key
from ahc022.tester.core.generator import Generator, Seed
from ahc022.tester.core.problem import Problem
from ahc022.tester.core.seeds import parse_list
from ahc022.tester.core.text import as_judge_gives, read_bytes, read_text
from ahc022.tester.problems.external.program import GeneratorProgram

NOT_FEATURES = {"dir", "d", "verbose", "v", "version", "V"}


class KitGenerator(Generator):
    def __init__(self, problem: Problem, program: GeneratorProgram) -> None:
        self.problem, self.program = problem, program

    def cases(self, seeds: Sequence[Seed]) -> list[Case]:
        groups = defaultdict(list)
        for position, seed in enumerate(seeds):
            groups[tuple(seed.fixed.items())].append(position)
        made = {}
        for fixed, positions in groups.items():
            numbers = [seeds[position].seed for position in positions]
            texts = self.program.texts(numbers, self._arguments(dict(fixed)))
            for position, number, text in zip(positions, numbers, texts, strict=True):
                made[position] = _checked(self.problem.case_of(text, number), dict(fixed))
        return [made[position] for position in range(len(seeds))]

    @property
    def options(self) -> tuple[str, ...]:
        return tuple(name for name in self.program.options if name not in NOT_FEATURES)

    def check(self, fixed: Mapping[str, float], where: str) -> None:
        for name in fixed:
            if self._option(name) is None:
                has = f" (it has {', '.join(self.options)})" if self.options else ""
                raise UserError(
                    f"{where}: the generator has no option for {name}{has}; --only picks by it"
                )

    @cached_property
    def files(self) -> Mapping[int, Path]:
        """They were made with no options, so they do not stand for a generator that has some."""
        folder = self.program.inputs
        if folder is None or self.program.has_options or not any(folder.glob("[!.]*")):
            return {}
        numbered = numbered_files(folder, by_number=True)
        listed = self._listed(folder.parent / "seeds.txt", numbered)
        others = {number: path for number, path in numbered.items() if number not in listed}
        return others | {seed: numbered[line] for line, seed in listed.items()}

    def _listed(self, seed_list: Path, numbered: Mapping[int, Path]) -> dict[int, int]:
        """The seed of each file by its line in the kit's list, if that list made the files."""
        with suppress(OSError, UserError):  # there is no list, or it is not of plain seeds
            seeds = parse_list(read_text(seed_list), str(seed_list), None)
            listed = {line: seed for line, (seed, _) in enumerate(seeds) if line in numbered}
            lines = [line for line, seed in listed.items() if line != seed]
            texts = self.program.texts([listed[line] for line in lines]) if lines else []
            return {
                line: listed[line]
                for line, text in zip(lines, texts, strict=True)
                if content_key(text) == content_key(as_judge_gives(read_bytes(numbered[line])))
            }
        return {}

    def _arguments(self, fixed: Mapping[str, float]) -> list[str]:
        self.check(fixed, "--fix")
        return [w for k, v in fixed.items() for w in (self._option(k) or "", f"{v:.15g}")]

    def _option(self, name: str) -> str | None:
        alike = [option for option in self.options if option.lower() == name.lower()]
        return self.program.options[name if name in alike else alike[0]] if alike else None


def _checked(case: Case, fixed: Mapping[str, float]) -> Case:
    for name, value in fixed.items():
        if case.features.get(name, value) != value:
            raise UserError(
                f"--fix: the generator was asked for {name} = {value:g}, but seed {case.seed} "
                f"has {name} = {case.features[name]:g}. Check the order of `features`"
            )
    return case
