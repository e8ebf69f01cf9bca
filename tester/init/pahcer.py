"""Taking over the settings of pahcer, another tester.

Its compile steps become the build. Its first test step is the solver, or a tester with the solver
after it, and the last one is the scorer. Its templates move programs out of Cargo's `target`, so
that a rebuild cannot disturb a run; a batch has its own copy, so those steps are left out.
"""

import os
import re
import shlex
import shutil
from itertools import pairwise
from pathlib import Path
from typing import Annotated

import msgspec

from ahc022.solver.errors import UserError
from ahc022.tester.core.text import parse_toml, read_text
from ahc022.tester.init.draft import Draft, path_word
from ahc022.tester.problems.external.kit import PROGRAMS, Kit
from ahc022.tester.project.cargo import RELEASED, find_cargo_run

FILE = Path("pahcer_config.toml")
USUAL_PATTERN = r"(?m)^\s*Score\s*=\s*(?P<score>\d+)\s*$"
CARGO_OPTION_WITH_VALUE = re.compile(
    "-[pFj]|--(bin|package|manifest-path|profile|features|target(-dir)?)"
)
TESTER_NAME = re.compile(r"(?i).*(tester|judge|interact).*")


class Step(msgspec.Struct):
    """`current_dir` applies to the words, and not to the three files."""

    program: str
    args: list[str] = []
    current_dir: str = "."
    stdin: str = ""
    stdout: str = ""
    measure_time: bool = False

    def place(self, word: str) -> str:
        return os.path.normpath(Path(self.current_dir, word))


class ProblemTable(msgspec.Struct):
    problem_name: str
    objective: str
    score_regex: str = USUAL_PATTERN


class TestTable(msgspec.Struct):
    test_steps: Annotated[list[Step], msgspec.Meta(min_length=1)]
    compile_steps: list[Step] = []
    start_seed: int = 0
    end_seed: int = 0
    threads: int = 0


class Config(msgspec.Struct):
    problem: ProblemTable
    test: TestTable


class Takeover:
    """`programs` are the kit's, already built."""

    def __init__(self, kit: Kit | None, programs: dict[str, Path]) -> None:
        try:
            self.config = msgspec.convert(parse_toml(read_text(FILE), FILE), Config)
        except msgspec.ValidationError as error:
            raise UserError(f"{FILE}: {error}. Mend it, or add --no-pahcer") from None
        self.kit, self.programs = kit, programs
        self.moved = {
            step.place(step.args[1]): step.place(step.args[0])
            for step in self.config.test.compile_steps
            if step.program in ("mv", "cp") and len(step.args) == 2 and _is_released(step)
        }

    def draft(self) -> Draft:
        problem, test = self.config.problem, self.config.test
        steps = test.test_steps
        first = next((step for step in steps if step.measure_time), steps[0])
        draft = Draft(notes=[f"Took over {FILE}."])
        draft.problem = {"name": problem.problem_name, "objective": problem.objective}
        if problem.score_regex != USUAL_PATTERN:
            draft.problem["score_pattern"] = re.sub(r"\(\?<(?=\w)", "(?P<", problem.score_regex)
        given = first.stdin or next((first.place(w) for w in first.args if "{SEED" in w), "")
        if given and "{" not in str(Path(given).parent):
            draft.problem["inputs"] = str(Path(given).parent)
        marks = {os.path.normpath(given): "{in}", os.path.normpath(first.stdout): "{out}"}
        marks.pop(".", None)

        words, used = self._words(first), [first]
        if length := self._tester_length(first, words):
            draft.problem["tester"] = self._command(first, words[:length], marks)
            solver = [self._from_here(first, word) for word in words[length:]]
            command = _joined(_with_python(solver))
        else:
            command = self._command(first, words, {})
            if (last := steps[-1]) is not first:
                reads = marks.get(os.path.normpath(last.stdin))
                scorer = self._command(last, self._words(last), marks)
                draft.problem["scorer"] = f"{scorer} < {reads}" if reads else scorer
                used.append(last)
            else:
                draft.problem["self_scored"] = True
        for step in steps:
            if not any(step is other for other in used):
                draft.notes.append(f"Its step `{_joined([step.program, *step.args])}` is left out.")
        draft.keys = {"build": self._build(), "command": command, "jobs": test.threads}
        if test.start_seed < test.end_seed:
            draft.keys["seeds"] = f"{test.start_seed}-{test.end_seed - 1}"
        return draft

    def _build(self) -> str:
        commands = []
        for step in self.config.test.compile_steps:
            files = {step.place(word) for word in step.args if not word.startswith("-")}
            moves = step.program in ("rm", "mv", "cp") and files <= {
                *self.moved,
                *self.moved.values(),
            }
            builds_kit = step.program == "cargo" and self._is_in_kit(step) and self.programs
            if not (moves or builds_kit):
                command = shlex.join(_with_python([step.program, *step.args]))
                commands.append(
                    f"({_in_folder(step, command)})" if _is_elsewhere(step) else command
                )
        return " && ".join(commands)

    def _words(self, step: Step) -> list[str]:
        """With the kit's program in place of the `cargo run` that starts it."""
        words = [step.program, *step.args]
        length, name = _program(words)
        if find_cargo_run(words) and self._is_in_kit(step) and (path := self.programs.get(name)):
            return ["./" + os.path.relpath(path, step.current_dir), *words[length:]]
        return words

    def _tester_length(self, step: Step, words: list[str]) -> int:
        """How many of the words are a tester's. 0 if the step is the solver alone."""
        length, name = _program(words)
        length += any("{SEED" in word for word in words[length : length + 1])
        return length if TESTER_NAME.fullmatch(name) and words[length:] else 0

    def _command(self, step: Step, words: list[str], marks: dict[str, str]) -> str:
        """A kit's program runs from anywhere. Any other stays in the folder that it had."""
        if not _is_elsewhere(step) or (Path(words[0]).name in PROGRAMS and "/" in words[0]):
            words = [marks.get(step.place(word)) or self._from_here(step, word) for word in words]
            return _joined(_with_python(words))
        back = {place: os.path.relpath(to, step.current_dir) for place, to in self.moved.items()}
        words = [(back | marks).get(step.place(word), word) for word in words]
        return _in_folder(step, _joined(_with_python(words)))

    def _from_here(self, step: Step, word: str) -> str:
        place = step.place(word)
        if word.startswith(("./", "../")) or (
            _is_elsewhere(step) and os.path.lexists(place) and word
        ):
            return shlex.split(path_word(self.moved.get(place, place)))[0]
        return word

    def _is_in_kit(self, step: Step) -> bool:
        """Whether Cargo works on the kit's package, and not on a solver that lies in it."""
        words = re.split(r"[ =]", " ".join(step.args))
        manifests = [step.place(word) for word in words if word.endswith("Cargo.toml")]
        folder = Path(manifests[0]).parent if manifests else Path(step.current_dir)
        is_kit = self.kit is not None and folder.resolve() == self.kit.folder.resolve()
        return is_kit and any(name in words for name in PROGRAMS)


def _program(words: list[str]) -> tuple[int, str]:
    """How many of a step's words name its program, and that program's name."""
    if not (found := find_cargo_run(words)):
        length = 2 if re.fullmatch(r"(python|pypy)[0-9.]*|(ba)?sh", words[0]) else 1
        return length, Path(words[:length][-1]).name
    length = found[1] + 1
    while words[length:] and words[length].startswith("-") and words[length - 1] != "--":
        length += 2 if CARGO_OPTION_WITH_VALUE.fullmatch(words[length]) else 1
    return length, dict(pairwise(" ".join(words[:length]).replace("=", " ").split())).get(
        "--bin", ""
    )


def _is_released(step: Step) -> bool:
    found = RELEASED.fullmatch(step.place(step.args[0]))
    return found is not None and Path(found[1], "Cargo.toml").is_file()


def _is_elsewhere(step: Step) -> bool:
    return step.place(".") != "."


def _in_folder(step: Step, command: str) -> str:
    return f"cd {shlex.quote(step.place('.'))} && {command}"


def _with_python(words: list[str]) -> list[str]:
    return ["python3", *words[1:]] if words[0] == "python" and not shutil.which("python") else words


def _joined(words: list[str]) -> str:
    """Marks such as {in} need no quotes."""
    return " ".join(w if re.fullmatch(r"[\w./{}=-]+", w) else shlex.quote(w) for w in words)
