"""Filling in [problem] from a kit: building its programs, and trying how each is used."""

import os
import re
import shlex
import shutil
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from ahc022.solver.errors import UserError
from ahc022.tester.core.command import words_of
from ahc022.tester.core.game import Limits, Program
from ahc022.tester.core.notices import log, run_build_step
from ahc022.tester.core.text import as_judge_gives, decode, read_bytes, read_text
from ahc022.tester.init import features
from ahc022.tester.init.draft import Draft, path_word
from ahc022.tester.play.selection import numbered_files
from ahc022.tester.problems.external.generator import GeneratorProgram
from ahc022.tester.problems.external.kit import PROGRAMS, Kit
from ahc022.tester.process.stderr import crash_reason
from ahc022.tester.process.supervisor import supervise
from ahc022.tester.project.cargo import IN_OWN_TARGET, without_cargo

JUDGES = ("tester", "scorer", "self_scored")


def complete(draft: Draft, kit: Kit | None, built: dict[str, Path]) -> None:
    """Fill in the keys of [problem] that the draft lacks. `built` has the kit's programs."""
    keys = draft.problem
    keys.setdefault("name", Path.cwd().name)
    if "inputs" not in keys and (folder := (kit and kit.inputs) or Kit(Path()).inputs):
        keys["inputs"] = os.path.relpath(folder)
    generator = _generator(draft, built)
    texts = _examples(draft, generator)
    if draft.numbers:
        draft.keys["seeds"] = _seeds(draft.numbers, generator)
    said = _tried(built["vis"], ["in.txt", "out.txt"], texts[0])[0] if "vis" in built else ""
    if "vis" in built and _reads_output(built["vis"], texts[0], said):
        keys["vis"] = command_of(built["vis"]) + " {in} {out}"
    if not any(key in keys for key in JUDGES):
        _choose_judge(draft, kit, built, texts[0], said)
    if kit and "vis" in keys and keys.get("scorer") == keys["vis"] and "score_pattern" not in keys:
        keys["score_pattern"] = score_pattern(kit, said)
    keys["features"], unnamed = features.proposed(texts, kit.library() if kit else "", generator)
    if unnamed:
        draft.notes.append(
            f"`features` names the numbers on an input's first line. No name was found for "
            f"{', '.join(unnamed)}: replace that with the name in the problem statement."
        )


def _seeds(numbers: range, generator: GeneratorProgram | None) -> str | None:
    """The seeds of the files with these numbers, which a kit gives by the lines of its list."""
    files = generator.files if generator else {}
    others = {int(p.stem): k for k, p in files.items() if p.stem.isdecimal() and int(p.stem) != k}
    if not any(number in numbers for number in others):
        return f"{numbers[0]}-{numbers[-1]}"
    seeds = [others.get(number, number) for number in numbers]
    return None if {*seeds} == files.keys() else ",".join(map(str, seeds))


def _generator(draft: Draft, built: dict[str, Path]) -> GeneratorProgram | None:
    if "gen" not in built:
        return None
    command, inputs = command_of(built["gen"]), draft.problem.get("inputs")
    words = words_of(command, takes_more=True)
    generator = GeneratorProgram(words, Path.cwd(), Path(inputs).resolve() if inputs else None)
    try:
        generator.texts([0])
    except UserError as error:
        draft.notes.append(f"{command} is left out, because {error}.")
        return None
    draft.problem["generator"] = command
    return generator


def _examples(draft: Draft, generator: GeneratorProgram | None) -> list[bytes]:
    folder = Path(draft.problem.get("inputs", ""))
    if "inputs" in draft.problem and any(folder.glob("[!.]*")):
        paths = [path for _, path in sorted(numbered_files(folder, by_number=False).items())]
        return [as_judge_gives(read_bytes(path)) for path in paths[:100]]
    if generator:
        return generator.texts(range(features.SAMPLE))
    why = [note for note in draft.notes if " is left out, because " in note]
    raise UserError(" ".join([*why, "Where are the contest's inputs? Add --in DIR"]))


def _choose_judge(
    draft: Draft, kit: Kit | None, built: dict[str, Path], example: bytes, said: str
) -> None:
    """Set `tester`, `scorer` or `self_scored`. `said` is what the kit's `vis` printed."""
    keys = draft.problem
    if "tester" in built and (tester := tester_command(built["tester"], example)):
        keys["tester"] = tester
        return
    if kit and kit.has("tester"):
        draft.notes.append("The kit's tester did not start our test command, so it is not used.")
    if "vis" in keys:
        keys["scorer"] = keys["vis"]
    elif "vis" in built:
        raise UserError(
            f"the kit's vis does not work as `vis IN OUT`{crash_reason(said.encode())}\n"
            "How is an output scored? Add --scorer CMD, with {in} and {out} for the two files"
        )
    else:
        keys["self_scored"] = True
        draft.notes.append(
            "There is no scorer or tester here, so the solver has to print `Score = N` on stderr. "
            "If the contest has one, add --scorer or --tester."
        )


# An official tester starts the command that it is given, on one input. A contestant's own may have
# the same name, and plays a folder of inputs with a command that it knows.
PLAYS_A_BATCH = re.compile(r'\bread_dir\b|Command::new\(\s*"')
SCORE_OR_NUMBER = r"^\s*(?:Score\s*=\s*)?(-?[0-9.]+)\s*$"
PATIENCE = Limits(seconds=20)


def built_programs(kit: Kit) -> dict[str, Path]:
    """The kit's programs by name. Cargo builds those that are missing or out of date."""
    names = [name for name in PROGRAMS if kit.has(name)]
    if (source := kit.source("tester")) and PLAYS_A_BATCH.search(read_text(source)):
        names.remove("tester")
    found = {name: path for name in names if (path := kit.ready(name))}
    stale = [name for name in names if name not in found or _is_cargos(kit, found[name])]
    if not stale:
        return found
    if not shutil.which("cargo"):
        raise UserError(
            f"the contest's tools in {kit.folder} need Rust to be built: install it from "
            "https://rustup.rs, and run `ahc022 init` again"
        )
    words = ["cargo", "build", *IN_OWN_TARGET, *(f"--bin={name}" for name in stale)]
    log.info(f"Building the contest's tools in {kit.folder}. The first time may take a minute.")
    step = f"`{shlex.join(words)}` in {kit.folder}"
    run_build_step(words, kit.folder, os.environ, step, quiet=True)
    for name in stale:
        run = ["cargo", "run", *IN_OWN_TARGET, "--bin", name]
        found[name] = kit.folder / without_cargo(run, kit.folder)[-1]
    return found


def command_of(program: Path) -> str:
    return f"python3 {path_word(program)}" if program.suffix == ".py" else path_word(program)


def tester_command(tester: Path, example: bytes) -> str | None:
    """The command, as `tester CMD < IN` or `tester IN CMD`. None if neither starts CMD."""
    for before, mark in (((), ""), (("in.txt",), " {in}")):
        if "started" in _tried(tester, [*before, "touch", "started"], example)[1]:
            return command_of(tester) + mark
    return None


def score_pattern(kit: Kit, said: str) -> str | None:
    """The pattern for an old kit that prints a bare number, or None for `Score = N`."""
    source = kit.source("vis")
    usual = re.search(r"Score\s*=", said + (read_text(source) if source else ""))
    return None if usual else SCORE_OR_NUMBER


def _reads_output(vis: Path, example: bytes, said: str) -> bool:
    """Whether it is used as `vis IN OUT`. One that a contestant has changed may read other files.

    It said `said` of an empty output, and should say something else of a missing one.
    """
    if re.search(SCORE_OR_NUMBER, said, re.MULTILINE):
        return True
    other = _tried(vis, ["in.txt", "missing.txt"], example)[0]
    return re.sub(r"\d", "", other) != re.sub(r"\d", "", said)  # a panic names its thread


def _tried(program: Path, arguments: Sequence[str], example: bytes) -> tuple[str, list[str]]:
    """Run a program in an empty folder. Returns what it printed, and the files that it left."""
    words = [*(["python3"] if program.suffix == ".py" else []), str(program.absolute())]
    with TemporaryDirectory(ignore_cleanup_errors=True) as name:
        given = Path(name, "in.txt")
        given.write_bytes(example)
        Path(name, "out.txt").touch()
        result = supervise(Program([*words, *arguments], name), given, PATIENCE)
        return decode(result.output + result.stderr), [path.name for path in Path(name).iterdir()]


def _is_cargos(kit: Kit, program: Path) -> bool:
    """Whether Cargo built it, and so can tell if its source has changed since."""
    has_source = kit.source(program.name) and program.with_suffix(".d").is_file()
    return bool(has_source and shutil.which("cargo"))
