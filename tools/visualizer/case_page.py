"""The page of one case: the problem's own, or else its pictures side by side."""

from ahc022.tester.commands.options.contest import Contest
from ahc022.tester.core.numbers import json_number
from ahc022.tester.core.picture import Drawing, Played, Scene
from ahc022.tester.core.problem import Problem
from ahc022.visualizer.pages import fragment, render

LONGEST_LOG = 100_000


def drawn(contest: Contest, problem: Problem, scene: Scene) -> Drawing:
    return contest.painter_of(problem, scene.input).draw(scene._replace(home=contest.home))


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
        longest=LONGEST_LOG,
    )


def _score_and_change(game: Played, last: Played) -> tuple[str, str]:
    score = "" if game.score is None else f"{json_number(game.score):,}"
    change = ""
    if game is not last and game.score and last.score and not (game.failure or last.failure):
        difference = json_number(round(game.score - last.score, 9))
        change = f"{difference:+,} ({difference / abs(last.score):+.2%})"
    return "failed" if game.failure else score, change
