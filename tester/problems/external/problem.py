"""Another contest as a problem: its tester hosts the solver, or its scorer reads the output."""

import math
import re
from dataclasses import dataclass, field, replace
from typing import ClassVar

from ahc022.tester.core.command import filled, seed_marks
from ahc022.tester.core.game import Game, Limits, Outcome, Program
from ahc022.tester.core.generator import Generator
from ahc022.tester.core.picture import Painter
from ahc022.tester.core.problem import Problem
from ahc022.tester.problems.external.generator import GeneratorProgram, KitGenerator
from ahc022.tester.problems.external.scoring import Scoring, scored_by_tool
from ahc022.tester.process.playing import (
    crash,
    input_file,
    outcome_of,
    overwrite,
    play_input,
    unfinished,
)
from ahc022.tester.process.stderr import TRACE_LINE, crash_reason, data_values
from ahc022.tester.process.supervisor import Said, supervise
from ahc022.tester.process.wrapper import Wrapper


@dataclass(frozen=True)
class External(Problem):
    """The contest of a settings file. The fields are the keys of [problem].

    tester: the words before the solver's command, for an interactive contest.
    scorer: the command that scores the files `{in}` and `{out}`, for any other.
        With neither, the solver prints its own score.
    vis: the command that draws the files `{in}` and `{out}`.
    score_pattern: a regular expression whose group is the score, in what either one prints.
    lowest_score: any score below it stands for illegal output; None for the official tools' way.
    """

    tester: tuple[str, ...] = ()
    scorer: tuple[str, ...] = ()
    score_pattern: str = ""
    lowest_score: float | None = None
    vis: tuple[str, ...] = ()
    # This is of today's settings, and no run stores it.
    generator_program: GeneratorProgram | None = field(default=None, compare=False)

    kind: ClassVar[str] = "external"
    limits_are_a_guess: ClassVar[bool] = True

    @property
    def judge_command(self) -> tuple[str, ...]:
        return self.tester or self.scorer

    @property
    def judge_name(self) -> str:
        return "tester" if self.tester else "scorer"

    def with_judge(self, words: tuple[str, ...]) -> "External":
        return replace(self, tester=words) if self.tester else replace(self, scorer=words)

    @property
    def scores_output_alone(self) -> bool:
        return not (self.tester or self.reads_solver_files)

    @property
    def reads_solver_files(self) -> bool:
        """Whether the scorer is given a file such as `out/{SEED04}.txt` in place of `{out}`."""
        return "{SEED" in "".join(self.scorer) and "{out}" not in "".join(self.scorer)

    @property
    def generator(self) -> Generator | None:
        return KitGenerator(self, self.generator_program) if self.generator_program else None

    @property
    def painter(self) -> Painter | None:
        """Draws with `vis`, or else with the scorer, or else with the `vis` beside the tester."""
        from ahc022.tester.problems.external.drawing import ToolPainter, vis_beside

        command = self.vis or self.scorer or vis_beside(self.tester)
        return ToolPainter(command, self.scorer, self.scoring) if command else None

    @property
    def scoring(self) -> Scoring:
        tool = "tester" if self.tester else "scorer" if self.scorer else "solver"
        return Scoring(tool, self.score_pattern, self.lowest_score, self.maximize)

    def play(self, game: Game, program: Program) -> Outcome:
        play = play_hosted if self.tester else play_scored if self.scorer else play_self_scored
        outcome = play(game, program, self.input_of(game.case), self.scoring)
        is_named = math.isfinite(self.named_limits.seconds)
        by_default = not is_named and game.limits.seconds == self.limits.seconds
        if outcome.status == "TLE" and by_default:
            hint = "if the contest allows more, set time_limit"
            return outcome._replace(message=f"{outcome.message} ({hint})")
        return outcome


SCORER_LIMITS = Limits(seconds=60)
TAP = ("bash", "-c", 'exec "$@" < <(tee "$0")')  # copies a command's stdin to a file


def play_scored(game: Game, program: Program, text: bytes, scoring: Scoring) -> Outcome:
    outcome = play_input(game, program, text)
    return run_scorer(game, outcome, scoring) if outcome.status == "AC" else outcome


def play_self_scored(game: Game, program: Program, text: bytes, scoring: Scoring) -> Outcome:
    """Play a solver that prints its own score: on stderr, on stdout, or in its trace."""
    outcome = play_input(game, program, text)
    if outcome.status != "AC":
        return outcome
    for said in (TRACE_LINE.sub(b"", outcome.stderr), outcome.output, outcome.stderr):
        if re.search(scoring.score_pattern, said.decode(errors="replace"), re.M):
            return scored_by_tool(outcome, scoring, 0, said)
    return scored_by_tool(outcome, scoring, 0, outcome.output)


def run_scorer(game: Game, outcome: Outcome, scoring: Scoring) -> Outcome:
    """Score the outcome's output. The input is in its file already."""
    written = game.scratch / "out.txt"
    overwrite(written, outcome.output)
    report = supervise(_tool(game), written, SCORER_LIMITS)
    if report.stop == "time":
        message = f"the scorer was still running after {SCORER_LIMITS.seconds:g} s"
        return outcome._replace(status="WA", message=message)
    return scored_by_tool(outcome, scoring, report.code, report.output + b"\n" + report.stderr)


def play_hosted(game: Game, program: Program, text: bytes, scoring: Scoring) -> Outcome:
    """Play under the contest's tester. A `Score =` that the solver prints is never believed."""

    def scored(outcome: Outcome, said: Said) -> Outcome:
        words = said.stderr if said.stderr.strip() else outcome.output
        return scored_by_tool(outcome, scoring, said.code, words)

    def accepts(said: Said) -> bool:
        return scored(Outcome("AC", output=said.output), said).status == "AC"

    tester, given = _tool(game), input_file(game)
    overwrite(given, text)
    if game.debug:
        program = program._replace(words=[*TAP, str(game.debug), *program.words])
    wrapper = Wrapper(program, game.limits.memory, game.scratch, hosted=True)
    hosting = Program([*tester.words, *wrapper.words], tester.cwd, program.env)
    result = supervise(hosting, given, game.limits, bool(game.debug), wrapper, accepts)
    outcome = outcome_of(result, game.limits)._replace(stderr=result.stderr + result.tester.stderr)
    outcome = outcome._replace(data={**outcome.data, **data_values(result.tester.stderr)})
    if result.stop == "tester":
        return outcome._replace(status="WA", message="the tester did not end", crowded=False)
    if result.stop or result.answered or wrapper.missed or outcome.status == "MLE":
        if outcome.status == "AC":
            return scored(outcome, result.tester)
        return outcome if result.answered or outcome.status == "WA" else unfinished(outcome)
    outcome = scored(outcome._replace(crowded=False), result.tester)  # illegal before all else
    if result.code:
        note = f"; then the solver failed, {crash(result.code, result.stderr)}"
    else:
        note = (words := crash_reason(result.stderr)) and f"; the solver said{words}"
    return outcome._replace(message=outcome.message + note)


def _tool(game: Game) -> Program:
    files = {name: f"{game.scratch}/{name}.txt" for name in ("in", "out")}
    judge = game.judge()
    return judge._replace(words=filled(judge.words, files | seed_marks(game.case.seed)))


CLASS = External
