"""Runs at several time scales: their live rows, and what a doubling of time gains."""

import numpy as np

from ahc022.tester.analysis.case_table import CaseTable, mean
from ahc022.tester.analysis.time_gain import TimeGain
from ahc022.tester.play.listener import Round
from ahc022.tester.play.time_check import WHY_NOT
from ahc022.tester.stats.paired import Interval
from ahc022.tester.views.progress import LiveRows, note
from ahc022.tester.views.racing import figures, score_text
from ahc022.tester.views.table import Cell, Row, table
from ahc022.tester.views.text import Line, amount, counted, fixed, prose
from ahc022.tester.views.values import HEADINGS, difference_text, score_cell, value_cell

GAIN = ["gain for a doubling", "95% interval"]


class ScaleRows(LiveRows):
    def header(self, opponent: str) -> str:
        self._labels = [f"scale {run.info.time_scale:g}" for run in self.runs]
        return _row("case", "seed", self._labels)

    def round(self, round: Round) -> None:
        games = [round.games[player] for player in sorted(round.games)]
        notes = "".join(note(game, f"{at}: ") for at, game in zip(self._labels, games, strict=True))
        row = _row(round.number, round.case.seed, list(map(score_text, games)))
        self.show(row + notes, "red" * any(game.status != "AC" for game in games))


def time_gain_report(found: TimeGain) -> list[list[Line]]:
    first, rows = found.whole[0], []
    for games, gain in zip(found.whole, found.steps, strict=True):
        cells: list[Cell] = [f"{games.run.info.time_scale:g}", games.run.name, amount(games.failed)]
        cells += [f"{fixed(mean(games['seconds']), 2)} s", score_cell(games)]
        cells += [value_cell(games, mean(games.values), 4)] * (games.measure != "total")
        rows.append(Row([*cells, *(figures(gain.signed(games.sign)) if gain else ("", ""))]))
    header = ["scale", "run", "fail", "time", "score"]
    header += [HEADINGS[first.measure]] * (first.measure != "total")
    bands = [
        Row([name, amount(gain.cases), *figures(gain.signed(first.sign))])
        for name, gain in found.by_band.items()
    ]
    return [
        table([*header, *GAIN], rows, left=(0, 1)),
        table([found.bands.name, "cases", *GAIN], bands) if bands else [],
        _verdict(found, found.gain, found.tables[0]),
    ]


def _verdict(found: TimeGain, gain: Interval | None, games: CaseTable) -> list[Line]:
    if not len(games):
        words = "No case was accepted at every scale, so no gain can be measured. If the solver ran"
        return prose(f"{words} out of time, its time does not follow the scale. {WHY_NOT}", "bold")
    if not gain:
        words = "The solver's time does not follow the scale, so no gain can be measured."
        return prose(f"{words} {WHY_NOT}", "bold")
    change = difference_text(gain.signed(games.sign))
    words = f"Each doubling of time changes the {games.measure_words} by {change}"
    if games.measure == "total" and (size := np.abs(games.values).mean()):
        words += f", or {games.sign * gain.mean / size:+.2%}"
    meaning = "It is not clear that more time helps."
    if gain.clear:
        meaning = "More time clearly helps." if gain.mean > 0 else "More time clearly does harm."
    left_out = len(found.whole[0]) - len(games)
    notes = f"The gains leave out {counted(left_out, 'case')} that failed at some scale."
    return prose(notes * bool(left_out), "yellow") + prose(f"{words}. {meaning}", "bold")


def _row(number: object, seed: object, cells: list[str]) -> str:
    return f"{number:>5} {seed:>6}" + "".join(f" {cell:>13}" for cell in cells)
