"""A study: its verdict, and for each band the winner's values and the search that found them."""

import shlex
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

from optuna.trial import FrozenTrial, TrialState

from ahc022.tester.tuning import storage
from ahc022.tester.views.text import amount, counted
from ahc022.tester.views.values import signed_cell
from ahc022.visualizer.report import trials as charts
from ahc022.visualizer.report.cards import Card, Cell, Section

Json = Mapping[str, Any]
"""A verdict as `tune --json` prints it, or one of its bands. Format 1 lacks some keys."""


def study_sections(results: Path, name: str) -> list[Section]:
    """Empty if there is no such study."""
    if (stored := storage.load(results, name)) is None:
        return []
    folder, verdict = storage.folder_of(results, name), stored.verdict
    finished = {
        label: search.get_trials(deepcopy=False, states=[TrialState.COMPLETE])
        for label, search in stored.searches.items()
    }
    everything = [trial for trials in finished.values() for trial in trials]
    later = stored.uncovered
    if verdict and later is None:
        later = _finished_after(everything, folder / storage.VERDICT)
    result = _result(verdict, folder, everything, later or 0)
    result.warning = " ".join([result.warning, *stored.damage]).strip()

    sections = [Section(f"Study {name}", [result])]
    bands = {band["label"]: band for band in verdict["bands"]} if verdict else {}
    for label, trials in finished.items():
        band = bands.get(label, {})
        effects = [] if later else band.get("parameters", [])
        cards = [_values(band, outdated=bool(later))] if band.get("winner") else []
        sections.append(Section(f"{name}: {label}", cards + charts.search_cards(trials, effects)))
    return sections


def _finished_after(trials: list[FrozenTrial], verdict: Path) -> int:
    """Format 1 did not note which trials a verdict covers, so the file's time has to tell."""
    written = datetime.fromtimestamp(verdict.stat().st_mtime)
    return sum((trial.datetime_complete or written) > written for trial in trials)


def _result(verdict: Json | None, folder: Path, trials: list[FrozenTrial], later: int) -> Card:
    games = sum(len(trial.user_attrs["scores"]) for trial in trials)
    so_far = f"{counted(len(trials), 'trial')} and {counted(games, 'game')}"
    again = f"`tune` with --name {shlex.quote(folder.name)} --trials 0"
    if verdict is None:
        return Card(
            "Result",
            f"If it was stopped, {again} gives one.",
            verdict=f"No verdict yet, after {so_far}.",
            wide=True,
        )
    warnings = [_failures(band) for band in verdict["bands"]]
    covers = f"It covers all {so_far}."
    if later:
        covers = ""
        warnings.append(
            f"This verdict is out of date: it covers the first {len(trials) - later:,} of "
            f"{len(trials):,} trials. When the search ends, or with {again}, there is a new one."
        )
    files = {"the new values" if verdict["improved"] else "the baseline": storage.PARAMS}
    if verdict.get("risky_params"):
        files["the gain with its failures"] = storage.RISKY
    use = [
        f"For {what}: --params {shlex.quote(str(folder / file))}" for what, file in files.items()
    ]
    return Card(
        "An earlier result" if later else "Result",
        f"{covers} Gains are over the baseline, on cases that had no part in the choice.",
        verdict=verdict["sentence"],
        warning=" ".join(filter(None, warnings)),
        rows=list(map(_band_row, verdict["bands"])),
        text=("Cases", "Kept"),
        code=use,
        wide=True,
    )


def _failures(band: Json) -> str:
    winner, baseline = band["failures"]["winner"], band["failures"]["baseline"]
    if not winner:
        return ""
    failed = counted(winner, "fresh case")
    return f"The winner for {band['label']} failed {failed}, and the baseline {baseline:,}."


def _band_row(band: Json) -> dict[str, str | Cell]:
    failures = band["failures"]
    return {
        "Cases": band["label"],
        "Gain": _gain(band["gain"]),
        "95% interval": f"{_gain(band['low'])} to {_gain(band['high'])}",
        "Fresh cases": f"{band['cases']:,}",
        "Winner failed": Cell(f"{failures['winner']:,}", tone="bad" if failures["winner"] else ""),
        "Baseline failed": f"{failures['baseline']:,}",
        "Kept": "the winner" if band["improved"] else "the baseline",
    }


def _gain(value: float | None) -> str:
    return "–" if value is None else signed_cell(value, 4 if abs(value) < 10 else 1).full


def _values(band: Json, outdated: bool) -> Card:
    """A row for each parameter, so that none is cut off."""
    effects = {effect["name"]: effect for effect in band.get("parameters", [])}
    rows = []
    for name in dict.fromkeys([*effects, *band["winner"], *band["best"]]):
        row: dict[str, str | Cell] = {
            "Parameter": name,
            "Winner": Cell(str(band["winner"].get(name, "–")), tone="wraps"),
        }
        if not band["improved"]:
            row["Kept"] = Cell(str(band["best"].get(name, "–")), tone="wraps")
        if effects:
            effect = effects.get(name)
            row["Worst value costs"] = amount(effect["effect"]).full if effect else "–"
            row["Mattered"] = Cell(_mattered(effect) if effect else "–", tone="wraps")
        rows.append(row)
    title = "Values of the earlier result" if outdated else "Values"
    return Card(title, rows=rows, text=("Parameter", "Winner", "Kept", "Mattered"), wide=True)


def _mattered(effect: Json) -> str:
    if effect["edge"]:
        return f"yes, and it is at the {effect['edge']} edge of its range"
    return "yes" if effect["mattered"] else "not clearly"
