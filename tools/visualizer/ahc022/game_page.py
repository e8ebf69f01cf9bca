"""The interactive page for one or two games on the same case."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np

from ahc022.visualizer.ahc022.game import COST_COLOURS, ReplayedGame
from ahc022.visualizer.line_charts import LineChart, line_chart
from ahc022.visualizer.pages import as_json, render
from ahc022.visualizer.palette import HEAT, SERIES, WRONG

COLOURS = {"heat": HEAT, "belief": "#ffa53d", "wrong": WRONG, "games": SERIES} | COST_COLOURS
MOST_POINTS = 1000  # in a curve


def game_page(title: str, games: Sequence[ReplayedGame], charts: Sequence[LineChart]) -> str:
    layout, truth = games[0].case.layout, games[0].case.truth
    cost = max(1000, *(game.spent[-1] for game in games))
    bits = 1.02 * max(game.history.uncertainty.max() for game in games)
    curves = {}
    for number, game in enumerate(games):
        steps = np.unique(np.linspace(0, len(game.readings), MOST_POINTS, dtype=int))
        curves[number, game.name] = game.spent[steps] / 1000, game.history.uncertainty[steps]
    chart = line_chart(("cost, in thousands", "bits"), curves, (0, cost / 1000), (0, bits))
    scene = {
        "mostCost": cost,
        "mostBits": bits,
        "L": layout.L,
        "N": layout.N,
        "exits": [y * layout.L + x for y, x in layout.exits],
        "truth": truth,
        "wormholeOf": np.argsort(truth),
        "colours": COLOURS,
        "recorded": [_for_script(game) for game in games],
    }
    beliefs = {f"beliefs-{index}": game.history.rows for index, game in enumerate(games)}
    blobs: dict[str, Any] = {"scene": as_json(scene), **beliefs}
    about = {"layout": layout, "games": games, "colours": COLOURS, "most_cost": cost}
    return render("ahc022/web/game", blobs, title=title, charts=charts, uncertainty=chart, **about)


def _for_script(game: ReplayedGame) -> dict[str, Any]:
    L, N = game.case.layout[:2]
    wormhole, y, x, value = game.readings.T
    comments = {
        step: "\n".join(comment.text for comment in group)
        for step, group in groupby(game.comments, lambda comment: comment.readings)
    }
    idle = np.isin(range(1, len(wormhole) + 1), game.history.idle)
    totals = [np.bincount(wormhole, weights, N) for weights in (None, idle, game.prices)]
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
        "readAt": [np.flatnonzero(wormhole == i) + 1 for i in range(N)],
        "totals": np.transpose(totals),  # each wormhole's readings, idle readings and cost
    }
