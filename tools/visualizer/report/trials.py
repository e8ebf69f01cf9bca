"""One band's search in charts: its progress, and the effect of each parameter.

Every figure is a gain over the baseline, so higher is better under any measure.
"""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution
from optuna.importance import PedAnovaImportanceEvaluator, get_param_importances
from optuna.trial import FrozenTrial

from ahc022.tester.stats import Floats
from ahc022.tester.stats.measures import WORDS
from ahc022.tester.views.text import counted
from ahc022.tester.views.values import signed_cell
from ahc022.visualizer.palette import GREY
from ahc022.visualizer.report.cards import Card
from ahc022.visualizer.report.charts import Spec, categories, colour, figure, series, text

Effect = Mapping[str, Any]
"""An entry of a verdict's `parameters`."""

TOP_SHARE = 0.25
FEWEST_FOR_IMPORTANCE = 20  # PED-ANOVA wants five trials in the top share
WINDOW = 10


def search_cards(trials: list[FrozenTrial], effects: Sequence[Effect]) -> list[Card]:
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
    dots = series("trial", 0, numbers, gains, "markers", text=list(map(_about, trials, gains)))
    dots["marker"] |= {"size": 6, "opacity": 0.6}
    line = series(f"median of the last {WINDOW}", 1, numbers, usual, "lines")
    note = f"{counted(len(trials), 'trial')} against the baseline, which is the dashed line."
    note += " A trial on few cases is a rough estimate."
    return Card(
        "Progress",
        note,
        figure([dots, line], {"title": {"text": "trial"}, "zeroline": False}, words, 0),
    )


def _about(trial: FrozenTrial, gain: float) -> str:
    games = counted(len(trial.user_attrs["scores"]), "game")
    values = (f"{name} = {value}" for name, value in trial.user_attrs["values"].items())
    lines = [f"trial {trial.number}: {signed_cell(gain, 4).full} in {games}", *values]
    return "<br>".join(map(text, lines))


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
    chart = figure([bars], {}, "")
    chart["layout"] |= {"yaxis": categories("", names), "height": max(320, 70 + 22 * len(names))}
    return Card("Importance", note, chart)


def _curve(effect: Effect, kind: BaseDistribution | None, words: str) -> Card:
    name, (values, gains) = effect["name"], zip(*effect["curve"], strict=True)
    (*x, winner), axis = _along(name, kind, [*values, effect["value"]])
    mode = "markers" if "tickvals" in axis else "lines"
    hover = [text(f"{value}: {signed_cell(gain, 4).full}") for value, gain in effect["curve"]]
    curve = series("estimate", 0, x, gains, mode, text=hover)
    best = series("winner", 1, [winner], [0], "markers", text=[text(str(effect["value"]))])
    best["marker"]["size"] = 11
    note = "What the winner would gain or lose if only this changed, as the search estimates it."
    return Card(f"Effect of {name}", note, figure([curve, best], axis, words))


def _slice(
    name: str, kind: BaseDistribution, trials: list[FrozenTrial], gains: Floats, words: str
) -> Card:
    rows = [k for k, trial in enumerate(trials) if name in trial.params]
    x, axis = _along(name, kind, [trials[k].params[name] for k in rows])
    hover = [_about(trials[k], gains[k]) for k in rows]
    dots = series("trial", 0, x, gains[rows], "markers", text=hover)
    dots["marker"] |= {"color": rows, "colorscale": [[0, colour(GREY, 0.5)], [1, colour(0)]]}
    note = "Each dot is a trial. The later ones are blue."
    return Card(f"Effect of {name}", note, figure([dots], axis, words, 0))


def _along(name: str, kind: BaseDistribution | None, values: list[Any]) -> tuple[list[Any], Spec]:
    """Where a parameter's values go on the x axis, and that axis."""
    if isinstance(kind, CategoricalDistribution) or any(isinstance(x, str | bool) for x in values):
        labels = list(dict.fromkeys(map(str, [*getattr(kind, "choices", ()), *values])))
        return [labels.index(str(value)) for value in values], categories(name, labels)
    scale = "log" if getattr(kind, "log", False) else "linear"
    return values, {
        "title": {"text": text(name)},
        "type": scale,
        "minexponent": 7,
        "zeroline": False,
    }
