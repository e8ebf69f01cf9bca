"""Playing a solver's program in a game: what every problem's `play` is made of."""

import os
from pathlib import Path

from ahc022.tester.core.game import Game, Limits, Program
from ahc022.tester.core.outcome import Outcome
from ahc022.tester.process.data import data_values
from ahc022.tester.process.keeper import Keeper
from ahc022.tester.process.pipes import Dialogue
from ahc022.tester.process.supervisor import ProcessResult, supervise
from ahc022.tester.process.verdict import crowded, verdict


def play_input(game: Game, program: Program, text: bytes) -> Outcome:
    """Give the program the whole input. An `AC` outcome's output is still to be scored."""
    if game.debug:
        game.debug.write_bytes(text)
    given = input_file(game)
    overwrite(given, text)
    return outcome_of(_kept(game, program, given), game.limits)


def play_dialogue(game: Game, program: Program, dialogue: Dialogue) -> Outcome:
    """Let the program talk to a judge, who then knows the score of an `AC` outcome."""
    result = _kept(game, program, dialogue)
    outcome = outcome_of(result, game.limits, dialogue)
    if outcome.status == "AC" or dialogue.over or result.stop == "flood":
        return outcome
    return unfinished(outcome._replace(output=result.output[: result.heard]))


def unfinished(outcome: Outcome) -> Outcome:
    """A dialogue that broke off keeps only the whole lines, as the judge answered no other."""
    whole, end, half = outcome.output.rpartition(b"\n")
    note = ""
    if end:
        number, last = whole.count(b"\n") + 1, whole[whole.rfind(b"\n") + 1 :]
        note = f"; its last line was line {number}: {_shown(last)}"
    if half.strip():
        note += f"; it did not end the line {_shown(half)}"
    return outcome._replace(output=whole + end, message=outcome.message + note)


def input_file(game: Game) -> Path:
    return game.scratch / "in.txt"


def overwrite(path: Path, content: bytes) -> None:
    """In place: ext4 takes a file that is emptied and written again straight to the disk."""
    with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT, 0o666), "wb") as file:
        file.write(content)
        file.truncate()


def outcome_of(result: ProcessResult, limits: Limits, dialogue: Dialogue | None = None) -> Outcome:
    status, message = verdict(result, limits, dialogue)
    return Outcome(
        status,
        seconds=result.seconds,
        message=message,
        data=data_values(result.stderr),
        output=result.output,
        stderr=result.stderr,
        crowded=status == "TLE" and crowded(result, limits),
        memory=result.memory,
    )


def _kept(game: Game, program: Program, stdin: Dialogue | Path) -> ProcessResult:
    keeper = Keeper(program, game.limits.memory, game.scratch)
    started = Program(keeper.words, None, program.env)
    return supervise(started, stdin, game.limits, bool(game.debug), keeper)


def _shown(line: bytes) -> str:
    return repr(line[:60].decode(errors="replace").rstrip()) + ("..." if len(line) > 60 else "")
