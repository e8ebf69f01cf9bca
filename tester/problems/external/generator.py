"""Another contest's cases by seed: its input files where it has them, and else its generator's.

The generator runs in a private copy of the project, whose folders of inputs are empty. Every
official `gen` reads a seed list and writes `in/0000.txt` and so on, numbered by line. The oldest
reads that list on stdin, so it is given both ways.
"""

import os
import re
import subprocess
import weakref
import zlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import cached_property
from itertools import dropwhile
from pathlib import Path
from typing import Any, NamedTuple

from ahc022.solver.errors import UserError
from ahc022.tester.core.case import Case, content_key
from ahc022.tester.core.command import filled, plain_words, seed_marks
from ahc022.tester.core.files import digest, digest_of, write_whole
from ahc022.tester.core.game import Program
from ahc022.tester.core.generator import Generator, Seed, parse_list
from ahc022.tester.core.problem import Problem
from ahc022.tester.core.solver import Project, in_copy
from ahc022.tester.core.text import as_judge_gives, decode, read_bytes, read_text
from ahc022.tester.play.selection import numbered_files
from ahc022.tester.process.stderr import crash_reason, last_lines
from ahc022.tester.project.cargo import find_cargo_run, without_cargo
from ahc022.tester.project.files import ProjectFiles, absolute, named_code
from ahc022.tester.project.sandbox import scratch_folder, tool_in_copy
from ahc022.tester.store.layout import make_ignored

OPTION = re.compile(r"(?<![\w-])--?([A-Za-z][\w-]*)")
CHUNK = 1000  # inputs on the disk at a time
NOT_FEATURES = {"dir", "d", "verbose", "v", "version", "V"}


class ReadyGenerator(NamedTuple):
    """A generator in its copy. It may write to `outputs`. `version` is "" if unknown."""

    program: Program
    seed_list: Path
    outputs: list[Path]
    version: str


class GeneratorProgram:
    """A contest's generator. It is copied when first used, so later edits do not affect it.

    cache: a folder that keeps what a compiled generator has made.
    """

    def __init__(
        self, command: Sequence[str], home: Path, inputs: Path | None, cache: Path | None = None
    ) -> None:
        self.command, self.home, self.inputs, self.cache = command, home, inputs, cache
        words = plain_words(command)
        own = list(dropwhile("--".__ne__, words))[1:] if find_cargo_run(words) else words
        self.prints = any("{SEED" in word for word in words)
        self.has_options = not self.prints and any(word.startswith("--") for word in own)
        self._folder = absolute(home, words[words.index("cd") + 1] if "cd" in words[:-1] else "")

    def __reduce__(self) -> Any:
        return GeneratorProgram, (self.command, self.home, self.inputs, self.cache)

    def texts(self, seeds: Sequence[int], options: Sequence[str] = ()) -> list[bytes]:
        """The input of each seed."""
        version = self._copy.version
        kept = self.cache / digest([version, options]) if self.cache and version else None
        found: dict[int, bytes] = {}
        for seed in seeds if kept and kept.is_dir() else ():
            with suppress(OSError, zlib.error):
                found[seed] = zlib.decompress(Path(kept or "", str(seed)).read_bytes())
        missing = [seed for seed in dict.fromkeys(seeds) if seed not in found]
        for start in range(0, len(missing), CHUNK):
            some = missing[start : start + CHUNK]
            made = self._printed(some, options) if self.prints else self._written(some, options)
            found.update(zip(some, map(as_judge_gives, made), strict=True))
        if kept and missing:
            with suppress(OSError):  # they are then made again
                make_ignored(kept.parents[1])
                kept.mkdir(parents=True, exist_ok=True)
                for seed in missing:
                    write_whole(kept / str(seed), zlib.compress(found[seed], 1))
        return [found[seed] for seed in seeds]

    def says(self, seeds: Sequence[int], options: Sequence[str]) -> str:
        """What it prints while it makes these cases."""
        return decode(self._run_on_list(seeds, options))

    @cached_property
    def options(self) -> dict[str, str]:
        """The options that its help shows, by their names."""
        done = self._run(["--help"], check=False)
        found = OPTION.finditer(decode(done.stdout + done.stderr))
        return {option[1]: option[0] for option in found if option[1] not in ("h", "help")}

    @cached_property
    def files(self) -> Mapping[int, Path]:
        """The input files by seed. There are none if the generator's command has options."""
        folder = self.inputs
        if folder is None or self.has_options or not any(folder.glob("[!.]*")):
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
            texts = self.texts([listed[line] for line in lines]) if lines else []
            return {
                line: listed[line]
                for line, text in zip(lines, texts, strict=True)
                if content_key(text) == content_key(as_judge_gives(read_bytes(numbered[line])))
            }
        return {}

    def _printed(self, seeds: Sequence[int], options: Sequence[str]) -> list[bytes]:
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            return list(pool.map(lambda seed: self._run(options, seed).stdout, seeds))

    def _written(self, seeds: Sequence[int], options: Sequence[str]) -> list[bytes]:
        self._run_on_list(seeds, options)
        names = [f"{line:04}.txt" for line in range(len(seeds))]
        for folder in self._copy.outputs:
            if {path.name for path in folder.glob("*.txt")} == set(names):
                return [read_bytes(folder / name) for name in names]
        raise UserError(
            "the generator did not write one file for each line of a seed list, as in/0000.txt "
            "and so on. If it prints the input of one seed, put {SEED} in `generator`"
        )

    def _run_on_list(self, seeds: Sequence[int], options: Sequence[str]) -> bytes:
        """Delete the earlier files, run it on these seeds, and return what it prints."""
        for path in [path for folder in self._copy.outputs for path in folder.glob("*.txt")]:
            path.unlink(missing_ok=True)
        self._copy.seed_list.write_bytes(listed := b"".join(b"%d\n" % seed for seed in seeds))
        return self._run([str(self._copy.seed_list), *options], stdin=listed).stdout

    def _run(
        self, arguments: Sequence[str], seed: int = 0, check: bool = True, stdin: bytes = b""
    ) -> subprocess.CompletedProcess[bytes]:
        words, cwd, env = self._copy.program
        words = [*filled(words, seed_marks(seed)), *arguments]
        done = subprocess.run(words, cwd=cwd, env=env, input=stdin, capture_output=True)
        if check and done.returncode:
            said = done.stderr or done.stdout
            reason = crash_reason(said) if b"panicked" in said else last_lines(said, 4)
            raise UserError(f"the generator failed with exit code {done.returncode}{reason}")
        return done

    @cached_property
    def _copy(self) -> ReadyGenerator:
        if not self._folder.is_dir():
            raise UserError(f"the generator runs in {self._folder}, which is not a folder")
        words = without_cargo(self.command, self.home)
        weakref.finalize(self, (stack := ExitStack()).close)
        scratch = stack.enter_context(scratch_folder())
        project, root = Project(self.home, self._folder, inputs=self.inputs), scratch / "copy"
        found = ProjectFiles(project, self.home / "results")
        folders = [self._folder / "in", self.inputs or self.home, *found.in_place, *found.links]
        outputs = [*{path.parent.resolve() / "in": 0 for path in folders if path.name == "in"}]
        program = tool_in_copy(words, project, root, outputs)
        outputs = [in_copy(root, folder) for folder in outputs]
        return ReadyGenerator(program, scratch / "seeds.txt", outputs, self._version(words, root))

    def _version(self, command: Sequence[str], root: Path) -> str:
        """A digest of a compiled generator. A script gets "", as it may import anything."""
        words, code = plain_words(command), named_code(command, self._folder)
        named = [word for word in words if os.path.isfile(self._folder / word)]
        content = in_copy(root, code[0]).read_bytes() if len(code) == len(named) == 1 else b""
        return digest([words, digest_of(content)]) if b"\0" in content[:100] else ""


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
                    f"{where}: the generator has no option for {name}{has}; use --only instead"
                )

    @property
    def files(self) -> Mapping[int, Path]:
        return self.program.files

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
