"""The painter through which `vis`, `report` and `serve` draw a game of AHC022."""

from typing import BinaryIO

from ahc022.solver.errors import UserError
from ahc022.tester.core.picture import Drawing, Painter, Scene
from ahc022.tester.core.text import decode
from ahc022.tester.problems.ahc022.inputs import parse_input


class GamePainter(Painter):
    """Its methods import what they draw with, as numba and matplotlib are slow to load."""

    def recognises(self, input: bytes) -> bool:
        try:
            parse_input(decode(input), "")
        except UserError:
            return False
        return True

    def draw(self, scene: Scene) -> Drawing:
        from ahc022.visualizer.ahc022.game import replayed
        from ahc022.visualizer.ahc022.game_page import game_page
        from ahc022.visualizer.line_charts import trace_charts

        games, judged = replayed(scene)
        return Drawing(judged, game_page(scene.title, games, trace_charts(scene.games)))

    def save_still(self, scene: Scene, file: BinaryIO) -> Drawing:
        from ahc022.visualizer.ahc022.game import replayed
        from ahc022.visualizer.ahc022.still import save_still

        games, judged = replayed(scene)
        save_still(scene.title, games, file)
        return Drawing(judged)
