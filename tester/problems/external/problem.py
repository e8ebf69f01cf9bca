"""Another contest as a problem: its tester hosts the solver, or its scorer reads the output."""

import os
from dataclasses import dataclass
from typing import ClassVar

from ahc022.tester.core.command import filled, seed_marks
from ahc022.tester.core.game import Game, Limits, Program
from ahc022.tester.core.outcome import Outcome
from ahc022.tester.core.problem import Problem
from ahc022.tester.problems.external.scoring import Scoring, scored_by_tool
from ahc022.tester.process.playing import input_file, outcome_of, play_input
from ahc022.tester.process.supervisor import supervise
from ahc022.tester.process.verdict import last_words

SCORER_LIMITS = Limits(seconds=60)
TAP = ("bash", "-c", 'exec "$@" < <(tee "$0")')  # copies a command's stdin to a file
HOSTED = ("sh", "-c", 'cd "$1" && shift && exec "$@" 2>"$0"')  # a file for stderr, and a folder


@dataclass(frozen=True)
class External(Problem):
    """The fields are the keys of [problem].

    tester: the words before the solver's command, for an interactive contest.
    scorer: the command that scores the files `{in}` and `{out}`, for any other.
    score_pattern: a regular expression whose group is the score, in what either one prints.
    lowest_score: any score below it stands for illegal output; None for the official tools' way.
    """

    tester: tuple[str, ...] = ()
    scorer: tuple[str, ...] = ()
    score_pattern: str = ""
    lowest_score: float | None = None

    kind: ClassVar[str] = "external"

    @property
    def judge_command(self) -> tuple[str, ...]:
        return self.tester or self.scorer

    @property
    def scoring(self) -> Scoring:
        tool = "tester" if self.tester else "scorer"
        return Scoring(tool, self.score_pattern, self.lowest_score, self.maximize)

    def play(self, game: Game, program: Program) -> Outcome:
        written = game.scratch / "out.txt"
        marks = {"in": str(input_file(game)), "out": str(written)} | seed_marks(game.case.seed)
        tool = game.judge._replace(words=filled(game.judge.words, marks))
        if self.tester:
            return self._play_hosted(game, program, tool)
        outcome = play_input(game, program, self.input_of(game.case))
        if outcome.status != "AC":
            return outcome
        written.write_bytes(outcome.output)
        report = supervise(tool, written, SCORER_LIMITS)
        said = report.output + b"\n" + report.stderr
        return scored_by_tool(outcome, self.scoring, report.code, said)

    def _play_hosted(self, game: Game, program: Program, tester: Program) -> Outcome:
        """The solver's stderr is kept apart, so that its own `Score =` is never believed."""
        given, fifo = input_file(game), game.scratch / "stderr"
        given.write_bytes(self.input_of(game.case))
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
        outcome = scored_by_tool(outcome, self.scoring, result.code, result.stderr or result.output)
        if outcome.message and (words := last_words(result.solver_stderr)):
            return outcome._replace(message=f"{outcome.message}; the solver said{words}")
        return outcome
