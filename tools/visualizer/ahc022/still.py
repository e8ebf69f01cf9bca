"""A still picture of one or two games: the field, the costs, and uncertainty against cost."""

import textwrap
from collections.abc import Sequence
from typing import BinaryIO

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from ahc022.tester.views.text import counted
from ahc022.visualizer.ahc022 import palette
from ahc022.visualizer.ahc022.game import Game

STYLE = {
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 11,
    "figure.constrained_layout.h_pad": 0.1,
    "figure.constrained_layout.w_pad": 0.1,
    "font.size": 9.5,
    "legend.frameon": False,
    "text.parse_math": False,  # names and faults are the user's text
}


def save_still(title: str, games: Sequence[Game], file: BinaryIO) -> None:
    L, N, S, _ = games[0].case.layout
    placed = np.concatenate([game.field[: game.rows_placed].ravel() for game in games])
    low, high = (placed.min(), placed.max()) if placed.size else (0, 1)
    with rc_context(STYLE):  # type: ignore[arg-type]
        figure = Figure(figsize=(5.4 * (len(games) + 1), 5.5), layout="constrained")
        figure.suptitle(f"{title}    L = {L}, N = {N}, S = {S}", weight="bold", size=13)
        grid = figure.add_gridspec(1, len(games) + 1, wspace=0.04)
        for column, game in enumerate(games):
            _draw_field(figure.add_subplot(grid[column]), game, low, max(high, low + 1))
        side = grid[-1].subgridspec(2, 1, height_ratios=[1, 2.2], hspace=0.05)
        _draw_costs(figure.add_subplot(side[0]), games)
        _draw_curves(figure.add_subplot(side[1]), games)
        figure.savefig(file, format="png", dpi=130)


def _draw_field(axes: Axes, game: Game, low: int, high: int) -> None:
    field = game.field.astype(float)
    field[game.rows_placed :] = np.nan
    image = axes.imshow(field, cmap="viridis", vmin=low, vmax=high)
    axes.figure.colorbar(image, ax=axes, label="temperature", shrink=0.8, aspect=30)
    y, x = np.transpose(game.case.layout.exits)
    axes.scatter(x, y, s=14, color="white", edgecolors="#10121a", linewidths=0.6)
    missed = [game.case.truth[wormhole] for wormhole in game.wrong]
    axes.scatter(x[missed], y[missed], s=70, marker="X", color=palette.WRONG, edgecolors="white")
    outcome = textwrap.fill(game.fault, 55, max_lines=3) or (
        f"score {game.score:,}, {len(game.readings):,} readings, {len(game.wrong)} wrong"
    )
    axes.set_title(f"{game.name}\n{outcome}")
    axes.set_xlabel("dots are exits" + ", crosses are wrong answers" * bool(game.wrong))
    axes.spines[:].set_visible(False)


def _draw_costs(axes: Axes, games: Sequence[Game]) -> None:
    rows, left = np.arange(len(games)), np.zeros(len(games))
    for name, colour in palette.COSTS.items():
        costs = [game.costs[name] for game in games]
        axes.barh(rows, costs, left=left, height=0.6, color=colour, label=name.lower())
        left += costs
    axes.set_yticks(rows, [game.name[-16:] for game in games] if len(games) > 1 else [""])
    axes.set(title="Where the cost went", ylim=(len(games) - 0.5, -1.2))
    axes.tick_params(left=False)
    axes.spines["left"].set_visible(False)
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.legend(ncols=4, loc="upper left", borderpad=0, columnspacing=1.2, handlelength=1)


def _draw_curves(axes: Axes, games: Sequence[Game]) -> None:
    lines = []
    for game, colour in zip(games, palette.SERIES, strict=False):
        lines += axes.plot(game.spent, game.history.uncertainty, color=colour, linewidth=2)
        idle = game.history.idle
        axes.plot(game.spent[idle], game.history.uncertainty[idle], "|", color=palette.WRONG)
    axes.set(title="Uncertainty against cost", xlabel="measurement cost", ylabel="bits left")
    axes.set(xlim=(0, None), ylim=(0, None))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.grid(axis="y", alpha=0.3)
    names = [f"{g.name[-24:]}, {counted(len(g.history.idle), 'idle reading')}" for g in games]
    axes.legend(lines, names, loc="best")
