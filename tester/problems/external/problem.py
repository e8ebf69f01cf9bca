"""Another contest as a problem."""

from dataclasses import dataclass, field
from typing import ClassVar

from ahc022.tester.core.game import Game, Program
from ahc022.tester.core.generator import Generator
from ahc022.tester.core.outcome import Outcome
from ahc022.tester.core.picture import Painter
from ahc022.tester.core.problem import Problem
from ahc022.tester.problems.external.cases import KitGenerator
from ahc022.tester.problems.external.playing import play_hosted, play_scored, play_self_scored
from ahc022.tester.problems.external.program import GeneratorProgram
from ahc022.tester.problems.external.scoring import Scoring


@dataclass(frozen=True)
class External(Problem):
    """The fields are the keys of [problem].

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
    # These are today's settings, which no run stores.
    generator_program: GeneratorProgram | None = field(default=None, compare=False)
    builds: tuple[str, ...] = field(default=(), compare=False)
    has_time_limit: bool = field(default=True, compare=False)

    kind: ClassVar[str] = "external"

    @property
    def judge_command(self) -> tuple[str, ...]:
        return self.tester or self.scorer

    @property
    def judge_name(self) -> str:
        return "tester" if self.tester else "scorer"

    @property
    def interactive(self) -> bool:
        return bool(self.tester)

    @property
    def cargo_builds(self) -> tuple[str, ...]:
        return self.builds

    @property
    def generator(self) -> Generator | None:
        return KitGenerator(self, self.generator_program) if self.generator_program else None

    @property
    def painter(self) -> Painter | None:
        """An official scorer draws as it scores, and an official tester has a `vis` beside it."""
        from ahc022.tester.problems.external.drawing import ToolPainter, vis_beside

        command = self.vis or self.scorer or vis_beside(self.tester)
        return ToolPainter(command, self.scorer, self.scoring, self.builds) if command else None

    @property
    def scoring(self) -> Scoring:
        tool = "tester" if self.tester else "scorer" if self.scorer else "solver"
        return Scoring(tool, self.score_pattern, self.lowest_score, self.maximize)

    def play(self, game: Game, program: Program) -> Outcome:
        play = play_hosted if self.tester else play_scored if self.scorer else play_self_scored
        outcome = play(game, program, self.input_of(game.case), self.scoring)
        by_default = not self.has_time_limit and game.limits.seconds == self.limits.seconds
        if outcome.status == "TLE" and by_default:
            hint = "if the contest allows more, set time_limit"
            return outcome._replace(message=f"{outcome.message} ({hint})")
        return outcome
