"""A study: its verdict, and for each band the winner's values and the search that found them.

Every figure in a chart is a gain over the baseline, so higher is better under any measure.
"""

import shlex
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution
from optuna.importance import PedAnovaImportanceEvaluator, get_param_importances
from optuna.trial import FrozenTrial, TrialState

from ahc022.tester.stats import Floats
from ahc022.tester.stats.measures import WORDS
from ahc022.tester.tuning import storage
from ahc022.tester.views.text import amount, counted
from ahc022.tester.views.values import signed_cell
from ahc022.visualizer.palette import GREY
from ahc022.visualizer.report.cards import Card, Entry, Section
from ahc022.visualizer.report.charts import (
    FAINT,
    Spec,
    axis,
    categories,
    colour,
    figure,
    series,
    text,
)

Json = Mapping[str, Any]
"""A verdict as `tune --json` prints it, or a part of one. Format 1 lacks some keys."""

TOP_SHARE = 0.25
FEWEST_FOR_IMPORTANCE = 20  # PED-ANOVA wants five trials in the top share
WINDOW = 10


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
    result = _result(verdict, folder, everything, later)
    result.warning = " ".join([result.warning, *stored.damage]).strip()

    sections = [Section(f"Study {name}", [result])]
    bands = {band["label"]: band for band in verdict["bands"]} if verdict else {}
    for label, trials in finished.items():
        band = bands.get(label, {})
        effects = [] if later else band.get("parameters", [])
        cards = (
            [_values(band, outdated=bool(later))] if band.get("winner") or band.get("best") else []
        )
        kinds = {name: kind for trial in trials for name, kind in trial.distributions.items()}
        curves = [c for c in band.get("formulas", ()) if len({y for _, y in c["points"]}) > 1]
        cards += [_formula(curve, kinds.get(curve["name"])) for curve in curves]
        sections.append(Section(f"{name}: {label}", cards + search_cards(trials, effects)))
    return sections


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
    return f"The search's best for {band['label']} failed {failed}, and the baseline {baseline:,}."


def _band_row(band: Json) -> dict[str, str | Entry]:
    failures = band["failures"]
    return {
        "Cases": band["label"],
        "Gain": _gain(band["gain"]),
        "95% interval": f"{_gain(band['low'])} to {_gain(band['high'])}",
        "Fresh cases": f"{band['cases']:,}",
        "New values failed": Entry(
            f"{failures['winner']:,}", tone="bad" if failures["winner"] else ""
        ),
        "Baseline failed": f"{failures['baseline']:,}",
        "Kept": "the new values" if band["improved"] else "the baseline",
    }


def _gain(value: float | None) -> str:
    return "–" if value is None else signed_cell(value, 4 if abs(value) < 10 else 1).full


def _values(band: Json, outdated: bool) -> Card:
    """A row for each parameter, so that none is cut off."""
    effects = {effect["name"]: effect for effect in band.get("parameters", [])}
    rows, found = [], "Winner" if band["improved"] else "Best in the search"
    for name in dict.fromkeys([*effects, *band["winner"], *band["best"]]):
        row: dict[str, str | Entry] = {"Parameter": name}
        if band["winner"]:
            row[found] = Entry(str(band["winner"].get(name, "–")), tone="wraps")
        if not band["improved"]:
            row["Kept"] = Entry(str(band["best"].get(name, "–")), tone="wraps")
        if effects:
            effect = effects.get(name)
            row["Worst value costs"] = amount(effect["effect"]).full if effect else "–"
            row["Mattered"] = Entry(_mattered(effect) if effect else "–", tone="wraps")
        rows.append(row)
    title = "Values of the earlier result" if outdated else "Values"
    return Card(title, rows=rows, text=("Parameter", found, "Kept", "Mattered"), wide=True)


def _formula(curve: Json, kind: BaseDistribution | None) -> Card:
    name, feature, (x, y) = curve["name"], curve["feature"], zip(*curve["points"], strict=True)
    note = f"The value that the search's best formula gives for each {feature}"
    note += "".join(f", with {other} = {value:g}" for other, value in curve["others"].items())
    line = series(name, 0, x, y, mode="lines", hoverinfo="x+y")
    chart = figure([line], axis(feature), _along(name, kind, [])[1])
    return Card(f"{name} against {feature}", f"{note}.", chart)


def _mattered(effect: Json) -> str:
    if effect["edge"]:
        return f"yes, and it is at the {effect['edge']} edge of its range"
    return "yes" if effect["mattered"] else "not clearly"


def search_cards(trials: list[FrozenTrial], effects: Sequence[Json]) -> list[Card]:
    """With no `effects`, as in a study that is under way, the trials alone tell of them."""
    if not trials:
        return [Card("Progress", "No trial has finished.")]
    measure = _measure(trials[-1])
    trials = [trial for trial in trials if _measure(trial) == measure]
    baseline = next((t.values[0] for t in trials if t.user_attrs["kind"] == "baseline"), 0)
    tried = [trial for trial in trials if trial.user_attrs["kind"] != "baseline"]
    gains, words = np.array([t.values[0] - baseline for t in tried]), f"gain in {WORDS[measure]}"
    cards = [_progress(tried, gains, words)]
    ranges = {name: kind for trial in trials for name, kind in trial.distributions.items()}
    if effects:
        if len(effects) > 1:
            sizes = {effect["name"]: effect["effect"] for effect in effects}
            cards.append(_importance(sizes, "The most that a wrong value of each would lose."))
        return cards + [_curve(effect, ranges.get(effect["name"]), words) for effect in effects]
    varied = [n for n in ranges if len({t.params[n] for t in tried if n in t.params}) > 1]
    if len(varied) > 1 and len(trials) >= FEWEST_FOR_IMPORTANCE:
        note = f"How much each matters for reaching the best {TOP_SHARE:.0%} of trials."
        cards.append(_importance(_shares(trials, varied), f"{note} A rough guide, by PED-ANOVA."))
    return cards + [_slice(name, ranges[name], tried, gains, words) for name in varied]


def _measure(trial: FrozenTrial) -> Any:
    return trial.user_attrs.get("measure", "relative")


def _progress(trials: list[FrozenTrial], gains: Floats, words: str) -> Card:
    numbers = [trial.number for trial in trials]
    usual = [np.median(gains[max(0, k + 1 - WINDOW) : k + 1]) for k in range(len(trials))]
    hover = list(map(_about, trials, gains))
    dots = series("trial", 0, numbers, gains, text=hover, marker=FAINT | {"size": 6})
    line = series(f"median of the last {WINDOW}", 1, numbers, usual, mode="lines")
    note = f"{counted(len(trials), 'trial')} against the baseline, which is the dashed line."
    note += " A trial on few cases is a rough estimate."
    return Card("Progress", note, figure([dots, line], axis("trial"), axis(words), 0))


def _about(trial: FrozenTrial, gain: float) -> str:
    games = counted(len(trial.user_attrs["scores"]), "game")
    values = (f"{name} = {value}" for name, value in trial.user_attrs["values"].items())
    return text(f"trial {trial.number}: {signed_cell(gain, 4).full} in {games}", *values)


def _shares(trials: list[FrozenTrial], names: list[str]) -> dict[str, float]:
    study = optuna.create_study(direction="maximize")
    study.add_trials([trial for trial in trials if trial.params])
    # Over the whole space: among the trials alone, a parameter that is settled looks idle.
    evaluator = PedAnovaImportanceEvaluator(target_quantile=TOP_SHARE, evaluate_on_local=False)
    with warnings.catch_warnings(action="ignore"):  # of parameters that few trials set
        return get_param_importances(study, evaluator=evaluator, params=names)


def _importance(sizes: Mapping[str, float], note: str) -> Card:
    names = sorted(sizes, key=sizes.__getitem__)
    bars = {
        "type": "bar",
        "orientation": "h",
        "width": min(0.6, len(names) / 10),
        "marker": {"color": colour(0)},
    }
    bars |= {"x": [sizes[name] for name in names], "y": list(range(len(names))), "hoverinfo": "x"}
    height = max(320, 70 + 22 * len(names))
    return Card("Importance", note, figure([bars], {}, categories("", names), height=height))


def _curve(effect: Json, kind: BaseDistribution | None, words: str) -> Card:
    name, (values, gains) = effect["name"], zip(*effect["curve"], strict=True)
    (*x, winner), along = _along(name, kind, [*values, effect["value"]])
    mode = "markers" if "tickvals" in along else "lines"
    hover = [text(f"{value}: {signed_cell(gain, 4).full}") for value, gain in effect["curve"]]
    curve = series("estimate", 0, x, gains, mode=mode, text=hover)
    best = series(
        "value found", 1, [winner], [0], text=[text(str(effect["value"]))], marker={"size": 11}
    )
    note = "What would be gained or lost if only this changed, as the search estimates it."
    return Card(f"Effect of {name}", note, figure([curve, best], along, axis(words)))


def _slice(
    name: str, kind: BaseDistribution, trials: list[FrozenTrial], gains: Floats, words: str
) -> Card:
    rows = [k for k, trial in enumerate(trials) if name in trial.params]
    x, along = _along(name, kind, [trials[k].params[name] for k in rows])
    hover = [_about(trials[k], gains[k]) for k in rows]
    dots = series("trial", 0, x, gains[rows], text=hover)
    dots["marker"] |= {"color": rows, "colorscale": [[0, colour(GREY, 0.5)], [1, colour(0)]]}
    note = "Each dot is a trial. The later ones are blue."
    return Card(f"Effect of {name}", note, figure([dots], along, axis(words), 0))


def _along(name: str, kind: BaseDistribution | None, values: list[Any]) -> tuple[list[Any], Spec]:
    """Where a parameter's values go on the x axis, and that axis."""
    if isinstance(kind, CategoricalDistribution) or any(isinstance(x, str | bool) for x in values):
        labels = list(dict.fromkeys(map(str, [*getattr(kind, "choices", ()), *values])))
        return [labels.index(str(value)) for value in values], categories(name, labels)
    scale = "log" if getattr(kind, "log", False) else "linear"
    return values, axis(name, type=scale, minexponent=7)
