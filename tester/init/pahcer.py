"""Taking over the settings of pahcer, another tester.

Its compile steps become the build. Its first test step is the solver, or a tester with the solver
after it, and the later ones are the scorer. A step that cannot keep its meaning is refused: pahcer
saves what each step prints to files, and we do not, so a step that read one would read an old one.

Its templates move programs out of Cargo's `target`, so that a rebuild cannot disturb a run. A batch
has its own copy, so those steps are left out.
"""

import os
import re
import shlex
import shutil
import warnings
from itertools import pairwise
from pathlib import Path
from typing import Annotated, NoReturn

import msgspec

from ahc022.solver.errors import UserError
from ahc022.tester.core.command import filled, seed_marks
from ahc022.tester.core.text import parse_toml, read_text
from ahc022.tester.init.draft import Draft, path_word
from ahc022.tester.play.selection import numbered_files
from ahc022.tester.problems.external.kit import PROGRAMS, Kit
from ahc022.tester.project.cargo import RELEASED, find_cargo_run

FILE = Path("pahcer_config.toml")
USUAL_PATTERN = r"(?m)^\s*Score\s*=\s*(?P<score>\d+)\s*$"
CARGO_OPTION_WITH_VALUE = re.compile(
    "-[pFj]|--(bin|package|manifest-path|profile|features|target(-dir)?)"
)
TESTER_NAME = re.compile(r"(?i).*(tester|judge|interact).*")
FILE_COMMANDS = ("cp", "mv", "rm", "mkdir", "touch", "ln")  # they print no score
PATH = re.compile(r"""[^\s'"<>|&;=()]+""")  # in a word, which may be a script
# Rust's names for classes of characters, as in [[:digit:]].
CLASSES = {"digit": "0-9", "alpha": "A-Za-z", "alnum": "0-9A-Za-z", "space": r"\s", "blank": r" \t"}


class Step(msgspec.Struct):
    """One of pahcer's steps. `current_dir` applies to its words, but not to its three files."""

    program: str
    args: list[str] = []
    current_dir: str = "."
    stdin: str = ""
    stdout: str = ""
    stderr: str = ""
    measure_time: bool = False

    @property
    def words(self) -> list[str]:
        return [self.program, *self.args]

    @property
    def paths(self) -> list[str]:
        """Every part of its words that may be the path of a file."""
        return [self.place(name) for word in self.words for name in (word, *PATH.findall(word))]

    def place(self, word: str) -> str:
        return os.path.relpath(Path(self.current_dir, word))

    def refuse(self, reason: str) -> NoReturn:
        _refuse(f"the step `{_joined(self.words)}` cannot be taken over, because {reason}")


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
    """Turns pahcer's settings into ours. `programs` are the kit's, already built."""

    def __init__(self, kit: Kit | None, programs: dict[str, Path]) -> None:
        try:
            self.config = msgspec.convert(parse_toml(read_text(FILE), FILE), Config)
        except msgspec.ValidationError as error:
            _refuse(str(error))
        self.kit, self.programs = kit, programs
        self.moved = self._moved()

    def draft(self, has_judge: bool) -> Draft:
        """Our settings. With `has_judge`, the user has named a scorer, so later steps go."""
        problem, test = self.config.problem, self.config.test
        first, *later = test.test_steps
        if not first.measure_time and any(step.measure_time for step in later):
            first.refuse("it runs before the solver on each case")
        draft = Draft(notes=[f"Took over {FILE}."], numbers=range(test.start_seed, test.end_seed))
        keys = draft.problem = {"name": problem.problem_name, "objective": problem.objective}
        marks = {os.path.relpath(first.stdout): "{out}"} if first.stdout else {}
        if given := self._input(first):
            keys["inputs"], marks[given] = str(Path(given).parent), "{in}"

        words = self._words(first)
        if length := self._tester_length(words):
            keys["tester"] = self._command(first, words[:length], marks)
            solver = [self._from_here(first, word) for word in words[length:]]
            command = _joined(_with_python(solver))
        else:
            command = self._command(first, words, {} if first.stdin else {given: "/dev/stdin"})
        while later and (has_judge or self._adds_nothing(later[-1], "tester" in keys)):
            draft.notes.append(f"Its step `{_joined(later.pop().words)}` is left out.")
        if later and "tester" in keys:
            later[-1].refuse("it runs after the tester, and may print another score")
        if scorers := [self._scorer(step, marks) for step in later]:
            chain = " && ".join(f"({scorer}) 2>&1" for scorer in scorers)
            keys["scorer"] = chain if scorers[1:] else scorers[0]
        elif "tester" not in keys:
            keys["self_scored"] = True
        is_official = all(map(self._kits_program, later or [first]))
        if problem.score_regex != USUAL_PATTERN or not is_official:
            keys["score_pattern"] = _pattern(problem.score_regex)
        draft.keys = {"build": self._build(), "command": command, "jobs": test.threads}
        return draft

    def _input(self, step: Step) -> str:
        """The path of a case's input, with its {SEED}. It is empty if the step reads none."""
        seed = self.config.test.start_seed

        def first_file(path: str) -> Path:
            return Path(*filled([path], seed_marks(seed)))

        named = [p for p in step.paths if "{SEED" in p and os.path.isfile(first_file(p))]
        if not (given := os.path.relpath(step.stdin) if step.stdin else next(iter(named), "")):
            return ""
        file = first_file(given)
        is_numbered = "{SEED" in given and file.parent == Path(given).parent
        if not is_numbered or (
            file.is_file() and numbered_files(file.parent, False).get(seed) != file
        ):
            step.refuse(f"{given} is not a folder of numbered inputs, such as in/{{SEED04}}.txt")
        return given

    def _adds_nothing(self, step: Step, has_tester: bool) -> bool:
        """Whether a last step leaves the score as it is. A kit's `vis` agrees with its tester."""
        return step.program in FILE_COMMANDS or (has_tester and self._kits_program(step) == "vis")

    def _scorer(self, step: Step, marks: dict[str, str]) -> str:
        steps, stdin = self.config.test.test_steps, step.stdin and os.path.relpath(step.stdin)
        saved = {os.path.relpath(path) for s in steps for path in (s.stdout, s.stderr) if path}
        reads = {stdin, *step.paths}
        if old := (reads & saved) - marks.keys():
            step.refuse(f"it reads {min(old)}, which only pahcer writes")
        # The solver may also write a file that it is given. A script could read anything.
        own = {path for path in steps[0].paths if "{SEED" in path and Path(path).suffix}
        outputs = {path for path in own | marks.keys() if marks.get(path) != "{in}"}
        if saved and (step.program in FILE_COMMANDS or not reads & outputs):
            step.refuse("it does not score the solver's output by its file's name")
        command = self._command(step, self._words(step), marks)
        if stdin and stdin not in marks:
            return f"({command}) < {_joined([stdin])}"
        return f"{command} < {marks[stdin]}" if stdin else command

    def _moved(self) -> dict[str, str]:
        """Where Cargo leaves each program that a test step names in another place."""
        test, moved = self.config.test, {}
        named = {step.place(word) for step in test.test_steps for word in step.words}
        for step in test.compile_steps:
            files = [step.place(word) for word in step.args if not word.startswith("-")]
            is_move = step.program in ("mv", "cp") and len(files) == 2 and files[1] in named
            if is_move and (found := RELEASED.fullmatch(files[0])):
                is_kits = self._is_in_kit(found[1]) or found[2] in self._built_in_kit()
                built = self.programs.get(found[2]) if is_kits else None
                moved[files[1]] = os.path.relpath(built or files[0])
        return moved

    def _built_in_kit(self) -> set[str]:
        steps = self.config.test.compile_steps
        return {self._kits_program(step) for step in steps if step.program == "cargo"} - {""}

    def _build(self) -> str:
        """The build command. Steps that only build or move the kit's programs are left out."""

        def only_moves(step: Step) -> bool:
            files = [step.place(word) for word in step.args if not word.startswith("-")]
            changed = files if step.program == "rm" else files[1:]
            return step.program in ("rm", "mv", "cp") and {*changed} <= self.moved.keys()

        steps = [step for step in self.config.test.compile_steps if not only_moves(step)]
        named = [path for step in steps + self.config.test.test_steps for path in step.paths]
        needed = {found[2] for found in map(RELEASED.fullmatch, named) if found}
        commands = []
        for step in steps:
            if not (name := self._kits_program(step)) or name in needed or step.program != "cargo":
                command = shlex.join(_with_python(step.words))
                commands.append(
                    f"({_in_folder(step, command)})" if _is_elsewhere(step) else command
                )
        return " && ".join(commands)

    def _words(self, step: Step) -> list[str]:
        """A step's words, with the kit's built program in place of `cargo run`."""
        if find_cargo_run(step.words) and (name := self._kits_program(step)):
            program = "./" + os.path.relpath(self.programs[name], step.current_dir)
            return [program, *step.words[_program(step.words)[0] :]]
        return step.words

    def _kits_program(self, step: Step) -> str:
        """The name of the kit's program that a step starts or builds, if there is one."""
        if Path(step.program).name != "cargo":
            place = self.moved.get(step.place(step.program), step.place(step.program))
            return next((k for k, v in self.programs.items() if os.path.relpath(v) == place), "")
        after = dict(pairwise(re.split(r"[ =]", " ".join(step.args))))
        folder = Path(step.place(after.get("--manifest-path", "Cargo.toml"))).parent
        name = after.get("--bin", "")
        return name if name in self.programs and self._is_in_kit(folder) else ""

    def _is_in_kit(self, folder: Path | str) -> bool:
        return self.kit is not None and Path(folder).resolve() == self.kit.folder.resolve()

    def _tester_length(self, words: list[str]) -> int:
        """How many of the words are a tester's. 0 if the step is the solver alone."""
        length, name = _program(words)
        length += any("{SEED" in word for word in words[length : length + 1])
        return length if TESTER_NAME.fullmatch(name) and words[length:] else 0

    def _command(self, step: Step, words: list[str], marks: dict[str, str]) -> str:
        """A step as a command. It keeps its own folder, unless it is a program of the kit."""

        def marked(word: str) -> str:
            whole = marks.get(step.place(word))
            return whole or PATH.sub(lambda path: marks.get(step.place(path[0]), path[0]), word)

        words = _with_python(list(map(marked, words)))
        if not _is_elsewhere(step) or (Path(words[0]).name in PROGRAMS and "/" in words[0]):
            return _joined([self._from_here(step, word) for word in words])
        back = {place: os.path.relpath(to, step.current_dir) for place, to in self.moved.items()}
        return _in_folder(step, _joined([back.get(step.place(word), word) for word in words]))

    def _from_here(self, step: Step, word: str) -> str:
        place = step.place(word)
        is_path = word.startswith(("./", "../")) and PATH.fullmatch(word)
        is_there = _is_elsewhere(step) and word[:1] not in "/" and os.path.lexists(place)
        if is_path or is_there or place in self.moved:
            return shlex.split(path_word(self.moved.get(place, place)))[0]
        return word


def _refuse(reason: str) -> NoReturn:
    raise UserError(f"{FILE}: {reason}. Change that, or add --no-pahcer")


def _pattern(rust: str) -> str:
    """The pattern in Python's syntax, unless Python would read it in another way."""
    pattern = re.sub(r"\(\?<(?=\w)", "(?P<", rust)
    pattern = re.sub(r"\[:(\w+):\]", lambda name: CLASSES.get(name[1], name[0]), pattern)
    try:
        with warnings.catch_warnings(action="error"):
            re.compile(pattern)
    except (re.error, FutureWarning) as error:
        _refuse(f"score_regex has syntax that only Rust knows ({error})")
    if found := re.search(r"(?<!\\)\\([Az<>]|b\{)|\[:\^?\w+:\]", pattern):
        _refuse(f"score_regex has {found[0]}, which would have another meaning here")
    return pattern


def _program(words: list[str]) -> tuple[int, str]:
    """How many of a step's words name its program, and that program's name."""
    if not (found := find_cargo_run(words)):
        length = 2 if re.fullmatch(r"(python|pypy)[0-9.]*|(ba)?sh", words[0]) else 1
        return length, Path(words[:length][-1]).name
    length = found[1] + 1
    while words[length:] and words[length].startswith("-") and words[length - 1] != "--":
        length += 2 if CARGO_OPTION_WITH_VALUE.fullmatch(words[length]) else 1
    options = " ".join(words[:length]).replace("=", " ").split()
    return length, dict(pairwise(options)).get("--bin", "")


def _is_elsewhere(step: Step) -> bool:
    return step.place(".") != "."


def _in_folder(step: Step, command: str) -> str:
    return f"cd {shlex.quote(step.place('.'))} && {command}"


def _with_python(words: list[str]) -> list[str]:
    return ["python3", *words[1:]] if words[0] == "python" and not shutil.which("python") else words


def _joined(words: list[str]) -> str:
    """The words as one command. Marks such as {in} get no quotes."""
    return " ".join(w if re.fullmatch(r"[\w./{}=-]+", w) else shlex.quote(w) for w in words)
