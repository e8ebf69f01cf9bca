"""AHC022 as a problem."""

import os
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from ahc022.solver.rules import LIMITS, MEMORY_LIMIT, TIME_LIMIT
from ahc022.tester.core.case import Case, words_key
from ahc022.tester.core.game import Game, Limits, Outcome, Program
from ahc022.tester.core.generator import Generator
from ahc022.tester.core.problem import Bands, Columns, Costs, Measure, Problem, Reference
from ahc022.tester.core.solver import Solver
from ahc022.tester.core.text import decode
from ahc022.tester.problems.ahc022.estimate import BANDS, COSTS, contest_best
from ahc022.tester.problems.ahc022.generator import Official, generate, input_of
from ahc022.tester.problems.ahc022.inputs import format_input, format_layout, parse_input
from ahc022.tester.problems.ahc022.own_solver import OwnSolver, compile_notice
from ahc022.tester.problems.ahc022.protocol import LineJudge
from ahc022.tester.problems.ahc022.referee import METRICS, scored
from ahc022.tester.process.playing import play_dialogue

BUNDLE_HEADING = b'"""A solver for AtCoder Heuristic Contest 022, written by `ahc022 bundle`.'


@dataclass(frozen=True)
class AHC022(Problem):
    name: str = "ahc022"
    input_features: tuple[str, ...] = tuple(LIMITS)
    metrics: tuple[str, ...] = METRICS
    measure: Measure | None = "relative"

    kind: ClassVar[str] = "ahc022"
    limits: ClassVar[Limits] = Limits(TIME_LIMIT, MEMORY_LIMIT)
    titles: ClassVar[Mapping[str, str]] = {"count": "readings"}
    clean_words: ClassVar[str] = "no wrong answer"
    reference: ClassVar[Reference | None] = Reference(
        "the estimated contest best", lambda of: contest_best(*map(of, LIMITS))
    )
    bands: ClassVar[Bands | None] = BANDS
    costs: ClassVar[Costs | None] = COSTS

    def play(self, game: Game, program: Program) -> Outcome:
        dialogue = LineJudge(input_of(game.case))
        try:
            outcome = play_dialogue(game, program, dialogue)
        finally:
            if game.debug:
                game.debug.write_bytes(dialogue.solver_input())
        return scored(outcome, dialogue.referee.result()) if outcome.status == "AC" else outcome

    def read_features(self, text: bytes, source: str) -> dict[str, float]:
        layout = parse_input(decode(text), source).layout
        return {name: getattr(layout, name) for name in LIMITS}

    def input_of(self, case: Case) -> bytes:
        return format_input(input_of(case)).encode()

    def key_of(self, text: bytes) -> int:
        return words_key(text)

    def clean(self, columns: Columns) -> NDArray[np.bool_]:
        return super().clean(columns) & (columns("wrong") == 0)

    @property
    def generator(self) -> Generator:
        return Official(self)

    def own_solver(self, warm: bool) -> Solver:
        return OwnSolver(warm)

    def prepare(self, program: Program) -> None:
        """Let `ahc022 solve` or our bundle compile now, so that its first game is not late."""
        for end, word in enumerate(program.words, 1):
            if _is_our_bundle(Path(program.cwd or "", word)):
                words = [*program.words[:end], "ONLINE_JUDGE"]
                with compile_notice():
                    subprocess.run(words, cwd=program.cwd, input=b"", capture_output=True)
        for end, (name, verb) in enumerate(pairwise(program.words), 2):
            if (Path(name).name, verb) == ("ahc022", "solve"):
                opening = format_layout(generate(0).layout).encode()
                words = [*program.words[:end], "--set", "pattern=sample"]
                with compile_notice():
                    subprocess.run(words, cwd=program.cwd, input=opening, capture_output=True)

    @property
    def has_pictures(self) -> bool:
        """True, because the visualizer has its own page for AHC022's games."""
        return True


CLASS = AHC022


def _is_our_bundle(path: Path) -> bool:
    if not os.path.isfile(path):
        return False
    with path.open("rb") as file:
        return file.read(len(BUNDLE_HEADING)) == BUNDLE_HEADING
