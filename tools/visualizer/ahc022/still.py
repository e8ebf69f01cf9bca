"""A still picture of one or two games: the field, the costs, and uncertainty against cost."""

import textwrap
from collections.abc import Sequence
from typing import BinaryIO

import matplotlib_fontja  # noqa: F401 (it adds the font IPAexGothic, for Japanese)
import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter
from rich.cells import chop_cells

from ahc022.tester.views.text import counted, printable
from ahc022.visualizer import palette
from ahc022.visualizer.ahc022.game import COST_COLOURS, ReplayedGame

STYLE = {
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 11,
    "figure.constrained_layout.h_pad": 0.1,
    "figure.constrained_layout.w_pad": 0.1,
    "font.family": ["DejaVu Sans", "IPAexGothic"],
    "font.size": 9.5,
    "legend.frameon": False,
    "text.parse_math": False,  # names and faults are the user's text
}
CAPTION = 48  # the width of a field's title, in narrow letters
LINE_HEIGHT = 0.24  # inches


def save_still(title: str, games: Sequence[ReplayedGame], file: BinaryIO) -> None:
    L, N, S, _ = games[0].case.layout
    placed = np.concatenate([game.field[: game.rows_placed].ravel() for game in games])
    low, high = (placed.min(), placed.max()) if placed.size else (0, 1)
    labels = ["A", "B"] if len(games) > 1 else [""]
    captions = [_caption(game, label) for game, label in zip(games, labels, strict=True)]
    heights = [LINE_HEIGHT * max(caption.count("\n") + 1 for caption in captions), 4.3]
    with rc_context(STYLE):  # type: ignore[arg-type]
        figure = Figure(figsize=(5.4 * (len(games) + 1), sum(heights) + 1.2), layout="constrained")
        figure.suptitle(
            f"{_lines(title, 40 * len(games), 1)}    L = {L}, N = {N}, S = {S}", size=14
        )
        grid = figure.add_gridspec(2, len(games) + 1, wspace=0.04, height_ratios=heights)
        for column, game in enumerate(games):
            above = figure.add_subplot(grid[0, column])
            above.set_axis_off()
            above.text(0, 0, captions[column], size=11, va="bottom", in_layout=False)
            _draw_field(figure.add_subplot(grid[1, column]), game, low, max(high, low + 1))
        side = grid[:, -1].subgridspec(2, 1, height_ratios=[1, 2.2], hspace=0.05)
        _draw_costs(figure.add_subplot(side[0]), games, labels)
        _draw_curves(figure.add_subplot(side[1]), games, labels)
        figure.savefig(file, format="png", dpi=130)


def _caption(game: ReplayedGame, label: str) -> str:
    outcome = f"score {game.score:,}, {len(game.readings):,} readings, {len(game.wrong)} wrong"
    if game.fault:
        outcome = textwrap.fill(printable(game.fault), CAPTION, max_lines=5, placeholder=" …")
    return _lines(f"{label}: {game.name}" if label else game.name, CAPTION, 3) + "\n" + outcome


def _draw_field(axes: Axes, game: ReplayedGame, low: int, high: int) -> None:
    field = game.field.astype(float)
    field[game.rows_placed :] = np.nan
    image = axes.imshow(field, cmap="viridis", vmin=low, vmax=high)
    axes.figure.colorbar(image, ax=axes, label="temperature", shrink=0.8, aspect=30)
    y, x = np.transpose(game.case.layout.exits)
    axes.scatter(x, y, s=14, color="white", edgecolors="#10121a", linewidths=0.6)
    missed = [game.case.truth[wormhole] for wormhole in game.wrong]
    axes.scatter(x[missed], y[missed], s=70, marker="X", color=palette.WRONG, edgecolors="white")
    axes.locator_params(integer=True)
    axes.set_xlabel("dots are exits, crosses are wrong answers" if game.wrong else "dots are exits")
    axes.spines[:].set_visible(False)


def _draw_costs(axes: Axes, games: Sequence[ReplayedGame], labels: Sequence[str]) -> None:
    rows, left = np.arange(len(games)), np.zeros(len(games))
    for name, colour in COST_COLOURS.items():
        costs = [game.costs[name] for game in games]
        axes.barh(rows, costs, left=left, height=0.6, color=colour, label=name.lower())
        left += costs
    axes.set_yticks(rows, labels)
    axes.set(title="Where the cost went", ylim=(len(games) - 0.5, -1.2))
    axes.tick_params(left=False)
    axes.spines["left"].set_visible(False)
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.legend(ncols=4, loc="upper left", borderpad=0, columnspacing=1.2, handlelength=1)


def _draw_curves(axes: Axes, games: Sequence[ReplayedGame], labels: Sequence[str]) -> None:
    top = max(game.history.uncertainty.max() for game in games)
    for row, (game, label) in enumerate(zip(games, labels, strict=True), 1):
        idle, colour = game.history.idle, palette.SERIES[row - 1]
        name = ": ".join(filter(None, [label, counted(len(idle), "idle reading")]))
        axes.plot(game.spent, game.history.uncertainty, color=colour, linewidth=2, label=name)
        axes.plot(game.spent[idle], np.full(len(idle), -0.06 * row * top), "|", color=colour)
    axes.set(title="Uncertainty against cost", xlabel="measurement cost", ylabel="bits left")
    axes.set_yticks([bits for bits in axes.get_yticks() if 0 <= bits <= top])
    axes.set(xlim=(0, None), ylim=(-0.06 * (len(games) + 1) * top, 1.05 * top))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.grid(axis="y", alpha=0.3)
    marked = "marked below 0" if any(len(game.history.idle) for game in games) else None
    axes.legend(title=marked, alignment="left", loc="upper right")


def _lines(text: str, width: int, most: int) -> str:
    """Wrapped by its width on the page, as a Japanese letter takes two places.

    Too long a text loses its middle, since names often differ only at the end.
    """
    texts = chop_cells(printable(text), width)
    if len(texts) > most:
        texts[most - 1 :] = ["…" + chop_cells("".join(texts)[::-1], width - 1)[0][::-1]]
    return "\n".join(texts)
