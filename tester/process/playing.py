"""Playing a solver's program in a game: what every problem's `play` is made of."""

from pathlib import Path

from ahc022.tester.core.game import Game, Limits, Program
from ahc022.tester.core.outcome import Outcome
from ahc022.tester.process.data import data_values
from ahc022.tester.process.supervisor import Dialogue, ProcessResult, supervise
from ahc022.tester.process.verdict import crowded, verdict


def play_input(game: Game, program: Program, text: bytes) -> Outcome:
    """Give the program the whole input. An `AC` outcome's output is still to be scored."""
    if game.debug:
        game.debug.write_bytes(text)
    given = input_file(game)
    given.write_bytes(text)
    return outcome_of(supervise(program, given, game.limits, bool(game.debug)), game.limits)


def play_dialogue(game: Game, program: Program, dialogue: Dialogue) -> Outcome:
    """Let the program talk to a judge, who then knows the score of an `AC` outcome."""
    result = supervise(program, dialogue, game.limits, bool(game.debug))
    return outcome_of(result, game.limits, dialogue)


def input_file(game: Game) -> Path:
    return game.scratch / "in.txt"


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
