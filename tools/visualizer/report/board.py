"""The scoreboard, and the runs' progress over time."""

import math
from collections.abc import Collection, Sequence

import numpy as np

from ahc022.tester.analysis.case_table import CaseTable, mean
from ahc022.tester.stats import Floats
from ahc022.tester.stats.paired import mean_interval
from ahc022.tester.views.about import command_text, local_time, params_text
from ahc022.tester.views.scoreboard import Scoreboard, leaders_decimals
from ahc022.tester.views.text import counted
from ahc022.tester.views.values import failure_legend, margin_cell, measure_legend, value_cell
from ahc022.visualizer.palette import GREY
from ahc022.visualizer.report.cards import Card, Cell
from ahc022.visualizer.report.charts import figure, series, text
from ahc022.visualizer.report.links import range_of, run_link


def band_ranges(board: Scoreboard) -> list[str]:
    """For each band, the range by which a link narrows a table to it."""
    name, bucket = board.bands.name, board.bands.bucket
    values = np.concatenate([games.feature(name) for games in board.problem_runs.tables])
    return [range_of(name, values[bucket == k]) for k in range(len(board.bands.labels))]


def scoreboard(
    board: Scoreboard,
    tables: Sequence[CaseTable],
    playing: Collection[str] = (),
    links: bool = True,
) -> Card:
    """The bands are those of `list`, whichever runs are shown."""
    decimals, ranges = leaders_decimals(tables), band_ranges(board)
    bands = np.array([[*board.by_band(games, games.values).values()] for games in tables])
    heats = np.transpose([_heat(column) for column in bands.T])
    same_command = len({games.run.info.command for games in tables}) == 1 and len(tables) > 1
    rows = []
    for k, games in enumerate(tables):
        run, info, interval = games.run, games.run.info, mean_interval(games.values)
        tags = [*board.marks(games), *(["playing"] if run.name in playing else [])]
        unfinished = f" of {info.planned:,}" if len(games) < info.planned else ""
        slowest, (bests, _) = games["seconds"].max(initial=0), board.counts(games)
        row: dict[str, str | Cell] = {
            "Run": Cell(run.name, link=run_link(run) if links else "", tags=tags),
            games.measure_words.capitalize(): _value(games, interval.mean, decimals, tone="main"),
            "± 95%": Cell(margin_cell(games, interval).full, _known(interval.high - interval.low)),
            "Cases": Cell(f"{len(games):,}{unfinished}", len(games)),
            "Failed": Cell(f"{games.failed:,}", games.failed, tone="bad" if games.failed else ""),
            "Bests": Cell(f"{bests:,}", bests),
        }
        for band, value in enumerate(bands[k]):
            row[f"{board.bands.name} {board.bands.labels[band]}"] = _value(
                games, value, short=True, heat=heats[k, band]
            )._replace(link=run_link(run, ranges[band]) if links and math.isfinite(value) else "")
        solver = ["" if same_command else command_text(run), params_text(info.params)]
        row["Slowest"] = Cell(f"{slowest:.2f} s", slowest)
        row["Started"] = local_time(run)[:16].removeprefix(local_time(tables[0].run)[:5])
        row["Notes"] = Cell(" · ".join(filter(None, [info.comment, *solver])), tone="long")
        rows.append(row)
    notes = [
        measure_legend(tables[0]),
        next(filter(None, map(failure_legend, (t for t in tables if t.measure == "total"))), ""),
        "Bests: the cases on which no run is better.",
    ]
    left = ("Run", "Started", "Notes")
    return Card("Runs", " ".join(notes), rows=rows, text=left, sortable=True, wide=True)


def progress(board: Scoreboard) -> Card:
    """A run on few of the cases is no record, since its cases may be the easy ones."""
    tables = [games for games in board.problem_runs.tables if len(games)]
    sign, words = tables[0].sign, tables[0].measure_words
    usual = np.median([len(games) for games in tables])
    full = np.array([len(games) >= max(games.run.info.planned, usual) for games in tables])
    times = np.array([local_time(games.run) for games in tables])
    values = np.array([mean(games.values) for games in tables])
    hover = np.array([_about(games, value) for games, value in zip(tables, values, strict=True)])
    links = np.array([run_link(games.run) for games in tables])
    record = np.maximum.accumulate(values[full])
    # One broken run would flatten the rest, so what is far below the usual sits at the edge.
    low = min([np.percentile(values, 25), *record[:1]])
    floor = low - 0.3 * (values.max() - low) if values.max() > low else -np.inf
    traces = [series("best so far", 1, times[full], sign * record, "lines")]
    traces[0]["line"]["shape"] = "hv"
    for name, index, which, symbol in (
        ("full run", 0, full & (values >= floor), "circle"),
        ("fewer cases", GREY, ~full & (values >= floor), "circle-open"),
        ("off the scale", GREY, values < floor, "triangle-down" if sign > 0 else "triangle-up"),
    ):
        y = sign * np.maximum(values[which], floor)
        dots = series(name, index, times[which], y, "markers", text=hover[which], legendgroup=name)
        dots["marker"] |= {"symbol": symbol, "size": 9 if len(tables) < 50 else 6}
        traces.append(dots | {"customdata": links[which]})
    chart = figure(traces, {"type": "date"}, f"mean {words}")
    chart["layout"]["height"] = 230
    return Card("Progress", figure=chart)


def _about(games: CaseTable, value: float) -> str:
    run, figures = games.run, f"{value_cell(games, value).full} on {counted(len(games), 'case')}"
    lines = [f"{run.name}: {figures}", run.info.comment[:100]]
    return "<br>".join(map(text, filter(None, lines)))


def _value(
    games: CaseTable,
    value: float,
    decimals: int = 3,
    short: bool = False,
    tone: str = "",
    heat: float = 0,
) -> Cell:
    figure = value_cell(games, value, decimals)
    words = figure.short if short else figure.full
    return Cell(words, _known(games.sign * value), tone=tone, heat=heat)


def _known(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


def _heat(values: Floats) -> Floats:
    """1 for the highest, down to 0 for the median and below."""
    known = values[np.isfinite(values)]
    if not len(known) or known.max() == (middle := np.median(known)):
        return np.zeros(len(values))
    return np.nan_to_num(np.clip((values - middle) / (known.max() - middle), 0, 1))
