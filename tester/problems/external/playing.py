"""A game of another contest: its tester hosts the solver, or its scorer reads the output."""

import os
import re

from ahc022.tester.core.command import filled, seed_marks
from ahc022.tester.core.game import Game, Limits, Program
from ahc022.tester.core.outcome import Outcome
from ahc022.tester.problems.external.scoring import Scoring, scored_by_tool
from ahc022.tester.process.playing import input_file, outcome_of, play_input
from ahc022.tester.process.supervisor import supervise
from ahc022.tester.process.verdict import last_words

SCORER_LIMITS = Limits(seconds=60)
TAP = ("bash", "-c", 'exec "$@" < <(tee "$0")')  # copies a command's stdin to a file
HOSTED = ("sh", "-c", 'cd "$1" && shift && exec "$@" 2>"$0"')  # a file for stderr, and a folder


def play_scored(game: Game, program: Program, text: bytes, scoring: Scoring) -> Outcome:
    outcome = play_input(game, program, text)
    return run_scorer(game, outcome, scoring) if outcome.status == "AC" else outcome


def play_self_scored(game: Game, program: Program, text: bytes, scoring: Scoring) -> Outcome:
    """The score is the solver's own word: on stderr, or else on stdout."""
    outcome = play_input(game, program, text)
    if outcome.status != "AC":
        return outcome
    on_stderr = re.search(scoring.score_pattern, outcome.stderr.decode(errors="replace"), re.M)
    return scored_by_tool(outcome, scoring, 0, outcome.stderr if on_stderr else outcome.output)


def run_scorer(game: Game, outcome: Outcome, scoring: Scoring) -> Outcome:
    """Score the outcome's output. The input is in its file already."""
    written = game.scratch / "out.txt"
    written.write_bytes(outcome.output)
    report = supervise(_tool(game), written, SCORER_LIMITS)
    return scored_by_tool(outcome, scoring, report.code, report.output + b"\n" + report.stderr)


def play_hosted(game: Game, program: Program, text: bytes, scoring: Scoring) -> Outcome:
    """The solver's stderr is kept apart, so that its own `Score =` is never believed."""
    tester, given, fifo = _tool(game), input_file(game), game.scratch / "stderr"
    given.write_bytes(text)
    fifo.unlink(missing_ok=True)
    os.mkfifo(fifo)
    wrapper = [*TAP, str(game.debug)] if game.debug else []
    wrapper += [*HOSTED, str(fifo), program.cwd or "."]
    hosted = Program([*tester.words, *wrapper, *program.words], tester.cwd, program.env)
    result = supervise(hosted, given, game.limits, bool(game.debug), fifo)
    both = result._replace(code=0, stderr=result.solver_stderr + result.stderr)
    outcome = outcome_of(both, game.limits)
    if outcome.status != "AC":
        return outcome
    outcome = scored_by_tool(outcome, scoring, result.code, result.stderr or result.output)
    if outcome.message and (words := last_words(result.solver_stderr)):
        return outcome._replace(message=f"{outcome.message}; the solver said{words}")
    return outcome


def _tool(game: Game) -> Program:
    files = {"in": str(input_file(game)), "out": str(game.scratch / "out.txt")}
    return game.judge._replace(words=filled(game.judge.words, files | seed_marks(game.case.seed)))
