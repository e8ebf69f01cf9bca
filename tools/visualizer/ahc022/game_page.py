"""The interactive page for one or two games on the same case."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np

from ahc022.visualizer.ahc022 import palette
from ahc022.visualizer.ahc022.game import Game
from ahc022.visualizer.pages import as_json, render


def game_page(title: str, games: Sequence[Game]) -> str:
    layout, truth = games[0].case.layout, games[0].case.truth
    colours = {
        "heat": palette.HEAT,
        "belief": palette.BELIEF,
        "wrong": palette.WRONG,
        "games": palette.SERIES,
    }
    scene = {
        "L": layout.L,
        "N": layout.N,
        "exits": [y * layout.L + x for y, x in layout.exits],
        "truth": truth,
        "wormholeOf": np.argsort(truth),
        "colours": colours,
        "games": [_for_script(game) for game in games],
    }
    blobs = {f"beliefs-{index}": game.history.rows for index, game in enumerate(games)}
    return render(
        "ahc022/web/game",
        {"scene": as_json(scene), **blobs},
        title=title,
        layout=layout,
        games=games,
        colours=colours | palette.COSTS,
    )


def _for_script(game: Game) -> dict[str, Any]:
    L, N = game.case.layout[:2]
    wormhole, y, x, value = game.readings.T
    comments = {
        step: "\n".join(comment.text for comment in group)
        for step, group in groupby(game.comments, lambda comment: comment.readings)
    }
    return {
        "cellsPlaced": game.rows_placed * L,
        "layers": {
            "temperature": game.field.ravel(),
            "placement": game.cell_costs.ravel(),
            "visits": np.bincount(game.cells_read, minlength=L * L),
        },
        "readings": {"wormhole": wormhole, "y": y, "x": x, "value": value, "cell": game.cells_read},
        "spent": game.spent,
        "uncertainty": game.history.uncertainty.round(2),
        "idle": game.history.idle,
        "beliefSteps": game.history.steps,
        "comments": {"steps": list(comments), "texts": list(comments.values())},
        "answer": game.referee.answers,
        "wrong": game.wrong,
        "wormholes": {
            "count": np.bincount(wormhole, minlength=N),
            "cost": np.bincount(wormhole, game.prices, minlength=N),
            "idle": np.bincount(wormhole[game.history.idle - 1], minlength=N),
        },
    }
