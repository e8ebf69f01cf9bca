"""The page of one case: the problem's own, or else its pictures side by side."""

from ahc022.tester.core.picture import Drawing, Scene
from ahc022.tester.core.text import decode
from ahc022.visualizer.pages import render

LONGEST_LOG = 100_000


def case_page(scene: Scene, drawing: Drawing) -> str:
    if drawing.page:
        return drawing.page
    game = drawing.games[0]
    logs = {"Stderr": game.stderr, "Output": game.output, "Input": scene.input}
    texts = {name: decode(log) for name, log in logs.items()}
    return render("web/logs", {}, title=scene.title, logs=texts, longest=LONGEST_LOG)
