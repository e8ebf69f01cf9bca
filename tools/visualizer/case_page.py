"""The page of one case: the problem's own, or else its pictures side by side."""

from ahc022.tester.core.numbers import json_number
from ahc022.tester.core.picture import Drawing, Painter, Played, Scene
from ahc022.tester.core.problem import Problem
from ahc022.tester.workbench import Workbench
from ahc022.visualizer.ahc022.painter import GamePainter
from ahc022.visualizer.line_charts import trace_charts
from ahc022.visualizer.pages import fragment, render

LONGEST_LOG = 100_000
BUILT_IN: dict[str, Painter] = {"ahc022": GamePainter()}
"""The painters that come with the package, by the kind of problem that each draws."""


def painter_of(bench: Workbench, problem: Problem, input: bytes) -> Painter:
    """A built-in painter if one knows the input, or else the one that the settings give.

    It never comes from a stored run, so someone else's results cannot start a program.
    """
    named = bench.named_problem
    own = named.painter if problem.identity == named.identity else None
    if own and not problem.judge_command:  # The user has written it in Python.
        return own
    knowing = (painter for painter in BUILT_IN.values() if painter.recognises(input))
    return BUILT_IN.get(problem.kind) or next(knowing, own or Painter())


def drawn(bench: Workbench, problem: Problem, scene: Scene) -> Drawing:
    return painter_of(bench, problem, scene.input).draw(scene._replace(home=bench.settings.home))


def case_page(scene: Scene, drawing: Drawing) -> str:
    if drawing.page:
        return drawing.page
    games = drawing.games
    outputs = {f"output-{index}": game.output for index, game in enumerate(games)}
    return render(
        "web/case",
        {"input": scene.input, **outputs},
        title=scene.title,
        about=scene.about,
        input=scene.input,
        games=games,
        scores=[_score_and_change(game, games[-1]) for game in games],
        preamble=fragment("web/picture"),
        charts=trace_charts(games),
        longest=LONGEST_LOG,
    )


def _score_and_change(game: Played, last: Played) -> tuple[str, str]:
    score = "" if game.score is None else f"{json_number(game.score):,}"
    change = ""
    if game is not last and game.score and last.score and not (game.failure or last.failure):
        difference = json_number(round(game.score - last.score, 9))
        change = f"{difference:+,} ({difference / abs(last.score):+.2%})"
    return "failed" if game.failure else score, change
