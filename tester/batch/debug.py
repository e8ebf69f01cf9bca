"""One case in the foreground, with live stderr and no limits, saved for a debugger."""

import os
import shlex
import sys
from dataclasses import replace
from pathlib import Path

from ahc022.tester.batch import game, snapshot
from ahc022.tester.batch.scratch import scratch_folder
from ahc022.tester.batch.setup import Job, Setup
from ahc022.tester.batch.stage import Stage, stage_here
from ahc022.tester.outcome import Outcome
from ahc022.tester.process.supervisor import Limits


def debug_case(setup: Setup, job: Job, folder: Path) -> Outcome:
    """Write in.txt, out.txt and stdin.txt to the folder. The last is saved even after Ctrl-C."""
    folder.mkdir(parents=True, exist_ok=True)
    given, written, read = (folder / f"{name}.txt" for name in ("in", "out", "stdin"))
    setup = replace(setup, limits=Limits(), debug=read.absolute(), warm=False)
    with scratch_folder() as root:
        stage = stage_here(setup, snapshot.take(setup), root, keep_logs=True)
        given.write_bytes(job.instance.text().encode())
        written.unlink(missing_ok=True)
        try:
            outcome = game.play(stage, job)
        finally:
            replay = f"{_as_typed(stage, job)} < {shlex.quote(str(read))}"
            print(f"Replay it, alone or under a debugger: {replay}", file=sys.stderr)
    written.write_bytes(outcome.output)
    if setup.problem.builtin:
        print(f"Draw it: ahc022 vis {shlex.join([str(given), str(written)])}", file=sys.stderr)
    return outcome


def _as_typed(stage: Stage, job: Job) -> str:
    typed = stage._replace(solver=stage.setup.command or ("ahc022", "solve"), env={})
    program = game.program_for(typed, job)
    added = sorted((program.env or {}).items() - os.environ.items())
    settings = [f"{name}={shlex.quote(value)}" for name, value in added]
    return " ".join([*settings, shlex.join(program.words)])
