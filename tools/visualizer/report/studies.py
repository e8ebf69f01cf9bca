"""A study's progress and the effect of each parameter, in Optuna's own plots."""

import html
import warnings
from pathlib import Path
from typing import Any

import optuna
from optuna import visualization
from optuna.distributions import BaseDistribution, CategoricalDistribution
from optuna.importance import PedAnovaImportanceEvaluator
from optuna.trial import FrozenTrial, TrialState

from ahc022.tester.tuning import storage
from ahc022.tester.views.text import counted, fixed
from ahc022.visualizer.palette import GREY
from ahc022.visualizer.report.cards import Card, Section
from ahc022.visualizer.report.charts import Spec, colour, series, text

TOP_SHARE = 0.25
FEWEST_FOR_IMPORTANCE = 20  # PED-ANOVA wants five trials in the top share
EARLY_TO_LATE = [[0, "#aab1be"], [1, "#1769d8"]]


def study_sections(results: Path, name: str) -> list[Section]:
    """Empty if there is no such study."""
    if (stored := storage.load(results, name)) is None:
        return []
    bands = [
        Section(f"{name}: {label}", _cards(search)) for label, search in stored.searches.items()
    ]
    return [Section(f"Study {name}", [_verdict(stored.verdict)]), *bands]


def _verdict(verdict: dict[str, Any] | None) -> Card:
    if verdict is None:
        return Card("Result", "The study has no verdict yet.")
    rows = [
        {
            "Cases": band["label"],
            "Gain": fixed(band["gain"], 4, "+"),
            "95% interval": " to ".join(
                "–" if band[end] is None else fixed(band[end], 4, "+") for end in ("low", "high")
            ),
            "Kept": "the winner" if band["improved"] else "the baseline",
            "Winner": " ".join(f"{key}={value}" for key, value in band["winner"].items()),
        }
        for band in verdict["bands"]
    ]
    note = "Gains are in relative score, on seeds that had no part in the choice."
    left = ("Cases", "Kept", "Winner")
    return Card("Result", note, verdict=verdict["sentence"], rows=rows, text=left, wide=True)


def _cards(search: optuna.Study) -> list[Card]:
    trials = search.get_trials(deepcopy=False, states=[TrialState.COMPLETE])
    if not trials:
        return [Card("Progress", "No trial has finished.")]
    study = _for_plots([trial for trial in trials if trial.params])
    cards = [_progress(trials)]
    varied = [
        name
        for name in dict.fromkeys(name for trial in study.trials for name in trial.params)
        if len({trial.params[name] for trial in study.trials if name in trial.params}) > 1
    ]
    if len(varied) > 1 and len(trials) >= FEWEST_FOR_IMPORTANCE:
        cards.append(_importance(study, varied))
    for name in varied:
        plot = visualization.plot_slice(study, [name], target_name="relative score")
        plot.update_traces(
            marker={"colorscale": EARLY_TO_LATE, "size": 8, "colorbar_thickness": 10}
        )
        cards.append(Card(f"Effect of {html.unescape(name)}", "Each dot is a trial.", _spec(plot)))
    return cards


def _importance(study: optuna.Study, names: list[str]) -> Card:
    # Over the whole space: among the trials alone, a parameter that is settled looks idle.
    evaluator = PedAnovaImportanceEvaluator(target_quantile=TOP_SHARE, evaluate_on_local=False)
    with warnings.catch_warnings(action="ignore"):  # of parameters that few trials set
        plot = visualization.plot_param_importances(study, evaluator, names)
    plot.update_traces(marker_color=colour(0), width=0.6)
    plot.update_layout(xaxis_title="importance", yaxis_title="", margin_r=40, yaxis_ticksuffix=" ")
    note = f"How much each parameter matters for reaching the best {TOP_SHARE:.0%} of trials."
    return Card("Importance", note + " A rough guide, by PED-ANOVA.", _spec(plot))


def _progress(trials: list[FrozenTrial]) -> Card:
    """The best so far counts only trials that played every case."""
    pruned = [trial for trial in trials if trial.user_attrs["kind"] == "pruned"]
    study = _for_plots([trial for trial in trials if trial.user_attrs["kind"] != "pruned"])
    plot = visualization.plot_optimization_history(study, target_name="relative score")
    plot.update_traces(marker_color=colour(0), name="played in full", selector={"mode": "markers"})
    plot.update_traces(
        line={"color": colour(1), "shape": "hv"}, name="best", selector={"mode": "lines"}
    )
    x, y = [trial.number for trial in pruned], [trial.values[0] for trial in pruned]
    plot.add_trace(series("pruned (estimate)", GREY, x, y, "markers", hoverinfo="x+y", opacity=0.5))
    for trial in trials:
        if trial.user_attrs["kind"] == "baseline":
            plot.add_hline(trial.value)
    note = (
        f"{counted(len(trials), 'trial')}, {len(pruned):,} pruned. The dashed line is the baseline."
    )
    return Card("Progress", note, _spec(plot))


def _for_plots(trials: list[FrozenTrial]) -> optuna.Study:
    """A copy in memory with the same trial numbers, and with the user's words escaped."""
    study = optuna.create_study(direction="maximize")
    kept = {trial.number: trial for trial in trials}
    for number in range(max(kept, default=-1) + 1):
        trial = kept.get(number)
        study.add_trial(_escaped(trial) if trial else optuna.create_trial(state=TrialState.FAIL))
    return study


def _escaped(trial: FrozenTrial) -> FrozenTrial:
    params: dict[str, Any] = {}
    distributions: dict[str, BaseDistribution] = {}
    for name, value in trial.params.items():
        distribution = trial.distributions[name]
        if isinstance(distribution, CategoricalDistribution):
            value = text(str(value))
            distribution = CategoricalDistribution([text(str(c)) for c in distribution.choices])
        params[text(name)], distributions[text(name)] = value, distribution
    return optuna.create_trial(value=trial.value, params=params, distributions=distributions)


def _spec(plot: Any) -> Spec:
    """The figure without Optuna's title, size and theme, which the page sets."""
    plot.update_layout(title=None, width=None, template=None)
    return plot.to_dict()
