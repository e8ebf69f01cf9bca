"""Building a kit's programs, and trying each one to learn how it is used."""

import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from ahc022.solver.errors import UserError
from ahc022.tester.batch.cargo import prebuilt
from ahc022.tester.commands.setting_up.draft import path_word
from ahc022.tester.core.game import Limits, Program
from ahc022.tester.core.text import decode, read_text
from ahc022.tester.problems.external.kit import PROGRAMS, Kit
from ahc022.tester.process.supervisor import supervise

# An official tester starts the command that it is given, on one input. A contestant's own may have
# the same name, and plays a folder of inputs with a command that it knows.
PLAYS_A_BATCH = re.compile(r'\bread_dir\b|Command::new\(\s*"')
SCORE_OR_NUMBER = r"^\s*(?:Score\s*=\s*)?(-?[0-9.]+)\s*$"
PATIENCE = Limits(seconds=20)


def built(kit: Kit) -> dict[str, Path]:
    """The kit's programs by name. Those that are missing or out of date are built."""
    names = [name for name in PROGRAMS if kit.has(name)]
    if (source := kit.source("tester")) and PLAYS_A_BATCH.search(read_text(source)):
        names.remove("tester")
    found = {name: path for name in names if (path := kit.ready(name))}
    stale = [name for name in names if name not in found or _is_stale(kit, found[name])]
    if not stale:
        return found
    if not shutil.which("cargo"):
        raise UserError(
            f"the contest's tools in {kit.folder} need Rust to be built: install it from "
            "https://rustup.rs, and run `ahc022 init` again"
        )
    words = ["cargo", "build", "--release", *(f"--bin={name}" for name in stale)]
    print(f"Building the contest's tools in {kit.folder}", file=sys.stderr, flush=True)
    if subprocess.call(words, cwd=kit.folder, stdout=2):
        raise UserError(f"`{shlex.join(words)}` failed in {kit.folder}, so nothing was written")
    for name in stale:
        run = ["cargo", "run", "--release", "--bin", name]
        found[name] = kit.folder / prebuilt(run, kit.folder).words[0]
    return found


def command_of(program: Path) -> str:
    return f"python3 {path_word(program)}" if program.suffix == ".py" else path_word(program)


def tester_command(tester: Path, example: bytes) -> str | None:
    """None if it starts no solver, neither as `tester CMD < IN` nor as `tester IN CMD`."""
    for before, mark in (((), ""), (("in.txt",), " {in}")):
        if "started" in _tried(tester, [*before, "touch", "started"], example)[1]:
            return command_of(tester) + mark
    return None


def score_pattern(kit: Kit, vis: Path, example: bytes) -> str | None:
    """None for the usual `Score = N`. The oldest kits print the number alone."""
    said, _ = _tried(vis, ["in.txt", "out.txt"], example)
    source = kit.source("vis")
    usual = re.search(r"Score\s*=", said + (read_text(source) if source else ""))
    return None if usual else SCORE_OR_NUMBER


def _tried(program: Path, arguments: Sequence[str], example: bytes) -> tuple[str, list[str]]:
    """What it printed, and the files that it left in an empty folder."""
    words = [*(["python3"] if program.suffix == ".py" else []), str(program.absolute())]
    with TemporaryDirectory(ignore_cleanup_errors=True) as name:
        given = Path(name, "in.txt")
        given.write_bytes(example)
        Path(name, "out.txt").touch()
        result = supervise(Program([*words, *arguments], name), given, PATIENCE)
        return decode(result.output + result.stderr), [path.name for path in Path(name).iterdir()]


def _is_stale(kit: Kit, program: Path) -> bool:
    """Whether Cargo built it before its source last changed, as when a contest mends its kit."""
    if not program.with_suffix(".d").is_file():
        return False
    changed = [path.stat().st_ctime for path in kit.folder.glob("src/**/*.rs")]
    return bool(shutil.which("cargo")) and max(changed, default=0) > program.stat().st_mtime
