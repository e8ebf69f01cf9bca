"""The boundary between the tester and a contest. AHC022 is built in; a TOML file names others."""

from dataclasses import dataclass

from ahc022.solver.rules import LIMITS


@dataclass(frozen=True)
class Problem:
    """All that running, storing and comparing need to know about a contest.

    features: names for the numbers at the top of an input.
    metrics: what the judge reports beside the score.
    tester: the words before the solver's command, for an interactive contest.
    scorer: the command that scores the files `{in}` and `{out}`, for any other.
    score_pattern: a regular expression whose group is the score, in what either one prints.
    lowest_score: any score below it stands for illegal output; None for the official tools' way.
    """

    name: str
    features: tuple[str, ...] = ()
    metrics: tuple[str, ...] = ()
    maximize: bool = True
    tester: tuple[str, ...] = ()
    scorer: tuple[str, ...] = ()
    score_pattern: str = ""
    lowest_score: float | None = None

    @property
    def builtin(self) -> bool:
        """Whether this is AHC022, with our generator, judge, visualizer and contest estimate."""
        return not (self.tester or self.scorer)

    @property
    def columns(self) -> list[str]:
        """What is stored about each case, in the order in which it is shown."""
        return ["seed", *self.features, "status", "score", *self.metrics, "seconds"]


AHC022 = Problem(
    name="ahc022",
    features=tuple(LIMITS),
    metrics=("wrong", "placement", "measurement", "count"),
)
