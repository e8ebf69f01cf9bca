"""The live rows and the results of a race, a sweep, and runs at several time scales."""

import math

import numpy as np

from ahc022.solver.table import Rule
from ahc022.tester.analysis.case_table import CaseTable, mean
from ahc022.tester.analysis.comparison import more_cases_sentence
from ahc022.tester.analysis.time_gain import TimeGain
from ahc022.tester.core.game import Outcome
from ahc022.tester.play.listener import Round
from ahc022.tester.play.time_check import WHY_NOT
from ahc022.tester.racing.race import OURS, THEIRS, Race
from ahc022.tester.racing.sweep import Combination, Sweep
from ahc022.tester.stats.measures import WORDS, Scale
from ahc022.tester.stats.paired import Interval
from ahc022.tester.views.about import params_text
from ahc022.tester.views.progress import LiveRows, note
from ahc022.tester.views.table import Cell, Row, clipped, table
from ahc022.tester.views.text import (
    MISSING,
    Line,
    amount,
    counted,
    fixed,
    printable,
    prose,
)
from ahc022.tester.views.values import (
    HEADINGS,
    difference_text,
    score_cell,
    signed_texts,
    value_cell,
)

RACE_ROW = "{:>5} {:>6} {:>13} {:>13}  {}"
SWEEP_ROW = "{:>5} {:>6} {:>7}  {}"
GAIN = ["gain for a doubling", "95% interval"]


class RaceRows(LiveRows):
    def header(self, opponent: str) -> str:
        self._opponent, name = opponent, clipped(printable(opponent), 13)
        return RACE_ROW.format("case", "seed", "score", name, "mean difference")

    def round(self, round: Round) -> None:
        ours, theirs = round.games[OURS], round.games[THEIRS]
        mean, ends = figures(round.lead) if round.lead else ("", "")
        so_far = f"{mean} ({ends})" if ends else mean
        row = RACE_ROW.format(
            round.number, round.case.seed, score_text(ours), score_text(theirs), so_far
        )
        notes = note(ours) + note(theirs, f"{self._opponent}: ")
        self.show(row.rstrip() + notes, "red" * (ours.status != "AC"))
        if round.is_won and round.number < len(self.runs[0].plan):
            verdict = f"{self.runs[0].name} is better than {self._opponent} so far."
            self.show(printable(f"{verdict} It plays on to the last case."), "bold green")


class SweepRows(LiveRows):
    def header(self, opponent: str) -> str:
        self._labels = [_label(run.info.params[-1].values) for run in self.runs]
        return SWEEP_ROW.format("case", "seed", "playing", "in the lead")

    def round(self, round: Round) -> None:
        labels, games = self._labels, round.games
        row = SWEEP_ROW.format(round.number, round.case.seed, len(games), labels[round.leader])
        row += "".join(note(game, f"{labels[player]}: ") for player, game in games.items())
        row += "".join(f"\n    Dropped {labels[player]}" for player in round.dropped)
        self.show(row, "red" * any(game.status != "AC" for game in games.values()))


def race_verdict(race: Race) -> list[Line]:
    """The result of a race in words. The last line is the verdict."""
    gap, name, opponent, planned = race.difference, race.name, race.opponent, race.test.planned
    (mean, ends), words = figures(gap), WORDS[race.tally.scale.measure]
    told = [f"The mean {words} differs by {mean}" + (f" (95% interval {ends})." if ends else ".")]
    after = f"after {gap.cases:,} of {counted(planned, 'case')}"
    verdict = f"No clear difference between {name} and {opponent}, {after}."
    if race.decision.sign:
        verdict = f"{name} is {race.verdict} than {opponent}, {after}."
    elif gap.low == gap.high == 0:
        told = ["They scored the same on every case."]
    else:
        told.append(more_cases_sentence(gap))
        verdict += f" {name} has little chance of ending ahead." * (gap.cases < planned)
    if failed := race.opponent_failures:
        told.append(f"{opponent} failed {counted(failed, 'case')}.")
    if race.turns_because:
        told.append(f"Both played, because {race.turns_because}.")
    if (first := race.first_verdict) and race.decision.sign <= 0:
        verdict += f" This overturns the verdict after {first.difference.cases:,} cases."
    return [*prose(" ".join(told)), Line(printable(verdict), "bold")]


def sweep_table(sweep: Sweep) -> list[Line]:
    combinations, names = sweep.combinations, sweep.names
    scale, results, rows = sweep.tally.scale, sweep.results(), []
    for each in results:
        best = each.player == sweep.leader
        gap = ("", "") if best else figures(each.gap.signed(scale.sign))
        cells: list[Cell] = [_label(combinations[each.player]), names[each.player]]
        cells += [amount(each.cases), amount(each.failed)]
        cells += [MISSING if each.dropped else _mean(each.mean, scale), *gap]
        verdict = each.verdict.replace("no clear difference", "close")
        rows.append(Row([*cells, "dropped" if each.dropped else verdict], style="bold" * best))
    header = ["values", "run", "cases", "fail", "mean", "difference", "95% interval", ""]
    legend = (
        f"mean: {WORDS[scale.measure]}. difference: from the best, on the cases that both "
        "played. close: no clear difference."
    )
    lines = table(header, rows, left=(0, 1, 7)) + prose(legend, "dim")
    if all(each.failed == each.cases for each in results):
        lines += prose(f"Every game failed, so none is best. See `ahc022 show {names[0]}`.")
    elif all(each.gap.mean == each.gap.deviation == 0 for each in results):
        swept = ", ".join(combinations[0])
        lines += prose(f"They all scored the same on every case. Does the solver read {swept}?")
    return lines


def _label(values: Combination) -> str:
    return printable(params_text([Rule(values)]))


def score_text(outcome: Outcome) -> str:
    full, short = amount(outcome.score)
    return outcome.status if outcome.status != "AC" else full if len(full) <= 13 else short


def _mean(value: float, scale: Scale) -> Cell:
    shown = scale.sign * value
    return amount(shown) if scale.measure == "total" else fixed(shown, 4)


def figures(gap: Interval) -> tuple[str, str]:
    """The mean, and the ends if it has any."""
    middle, low, high = signed_texts(gap)
    return middle, f"{low} to {high}" if math.isfinite(gap.low) else ""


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
