"""Another contest as a problem."""

from dataclasses import dataclass
from typing import ClassVar

from ahc022.tester.core.game import Game, Program
from ahc022.tester.core.outcome import Outcome
from ahc022.tester.core.problem import Problem
from ahc022.tester.problems.external.playing import play_hosted, play_scored
from ahc022.tester.problems.external.scoring import Scoring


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
        play = play_hosted if self.tester else play_scored
        return play(game, program, self.input_of(game.case), self.scoring)
