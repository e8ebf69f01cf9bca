"""Which cards each view of the dashboard has, given the keys of its address."""

from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from ahc022.solver.errors import UserError
from ahc022.tester.analysis.case_table import Against, CaseTable
from ahc022.tester.analysis.comparison import apart_note, compare, share_cases
from ahc022.tester.analysis.groups import main_feature
from ahc022.tester.analysis.run_index import ProblemRuns, RunIndex
from ahc022.tester.core.problem import MEASURES, Measure
from ahc022.tester.stats.paired import mean_interval
from ahc022.tester.views.about import local_time, run_note
from ahc022.tester.views.cases import title
from ahc022.tester.views.scoreboard import Scoreboard
from ahc022.tester.views.text import counted
from ahc022.tester.views.values import decimals_for, margin_cell, signed_cell, value_cell
from ahc022.visualizer.dashboard.results import Folders, ReadStore
from ahc022.visualizer.dashboard.scatter import plottable, scatter
from ahc022.visualizer.dashboard.source import source_cards
from ahc022.visualizer.report import ratings, scores, weakness
from ahc022.visualizer.report.cards import Card, Fact, Section, link, run_link
from ahc022.visualizer.report.cases import case_table, seeds_card
from ahc022.visualizer.report.traces import trace_cards

VIEWS = {
    "board": "Scoreboard",
    "run": "Cases",
    "seeds": "Seeds",
    "scatter": "Scatter",
    "source": "Source",
    "ratings": "Ratings",
    "study": "Studies",
}
NO_RUN = "-"  # which no run may be called
COLUMNS = {"": 8, "30": 30, "all": None}
MOST_AT_WORK = 3
TONES = {"better": "good", "worse": "bad"}

Menu = tuple[str, Mapping[Any, str], str]
"""It sets one key of the address: its label, the words for each value, and the chosen value."""


class Views:
    """One request's. A view adds to `menus` as it goes, so an error keeps them."""

    def __init__(
        self,
        store: ReadStore,
        folders: Folders,
        keys: Mapping[str, str],
        against: Against | None,
        measure: Measure | None,
    ) -> None:
        self.store, self.folders, self.keys = store, folders, keys
        asked = next((known for known in MEASURES if known == keys.get("measure")), measure)
        self.index = RunIndex(store, against, asked)
        self.menus: dict[str, Menu] = {}

    def sections(self, view: str) -> list[Section]:
        """By the method that has the view's name."""
        if view not in VIEWS:
            raise UserError(f"there is no view {view!r}")
        if view != "study" and not self.index.runs:
            note = f"`ahc022 run` stores one in {self.store.root}, and it will show here."
            return [Section("", [*self._notices(), Card("No runs yet", note)])]
        return getattr(self, f"_{view}")()

    def _board(self) -> list[Section]:
        groups = self.index.by_problem()[::-1]
        self._choose_measure(groups[0])
        sections: list[Section] = []
        for runs in groups:
            board, latest = Scoreboard(runs), runs.tables[-1]
            playing = [
                games.run.name
                for games in runs.tables
                if games.run.name in self.folders.active_runs
                and len(games) < games.run.info.planned
            ]
            figures = [
                _named_run("Best run", runs.table(best))
                for best in filter(None, [runs.standings.best])
            ]
            figures.append(_named_run("Latest run", latest))
            if baseline := runs.standings.baseline(latest.run):
                figures.append(_gain(runs.table(baseline), latest))
            others = [name for name in playing if name != latest.run.name][:MOST_AT_WORK]
            figures += [_named_run("Playing", self.index.table(name)) for name in others]
            notices, studies = ([], []) if sections else (self._notices(), self._tuning())
            cards = [*notices, Card("Figures", facts=figures + studies)]
            if sum(board.standings.difference(run).cases > 0 for run in runs.runs) > 1:
                cards.append(scores.progress(board))
            cards.append(
                scores.scoreboard(board, [*map(runs.table, runs.standings.order)], playing)
            )
            sections.append(Section(f"Other runs, of {runs.title}", cards))
        return sections

    def _run(self) -> list[Section]:
        games, beside = self._pair()
        tables, board = [games, *([beside] if beside else [])], Scoreboard(self._runs)
        feature, maps = main_feature(tables), weakness.maps(games)
        top = [Card("Figures", facts=_run_facts(games, beside))]
        top += [scores.by_band(board, tables), *maps[:1]] if feature else []
        more = [scores.by_feature(board, tables, feature)] if feature else []
        more += [*trace_cards(tables), *weakness.spending(games), *maps[1:]]
        return [Section("", [*top, case_table(games, beside), *more])]

    def _seeds(self) -> list[Section]:
        games, beside = self._pair()
        chosen = self.keys.get("columns", "")
        words = {key: f"{count} runs" if count else "all runs" for key, count in COLUMNS.items()}
        self.menus["columns"] = "Show", words, chosen
        shown = [games.run, *([beside.run] if beside else [])]
        others = [other for other in self._runs.tables[::-1] if other.run not in shown]
        if count := COLUMNS.get(chosen, COLUMNS[""]):
            others = others[: count - len(shown)]
        charts = scores.difference(Scoreboard(self._runs), beside, games, 0) if beside else []
        return [Section("", [seeds_card(games, beside, others), *charts])]

    def _scatter(self) -> list[Section]:
        games, beside = self._pair()
        if not (names := plottable(games)):
            return [Section("", [Card("Scatter", "No column varies in this run.")])]
        usual = {"x": main_feature([games]), "y": "relative" if "relative" in names else "score"}
        chosen = []
        for key, label in (("x", "Across"), ("y", "Up")):
            wanted = (self.keys.get(key), usual[key], names[0])
            chosen.append(next(name for name in wanted if name and name in names))
            self.menus[key] = label, {n: title(games.run.problem, n) for n in names}, chosen[-1]
        return [Section("", [scatter([games, *([beside] if beside else [])], *chosen)])]

    def _source(self) -> list[Section]:
        games, beside = self._pair(measured=False)
        if beside is None:
            return [Section("", [Card("Source", "Choose a second run to compare with.")])]
        return [Section("", source_cards(beside.run, games.run))]

    def _ratings(self) -> list[Section]:
        games, beside = self._pair()
        tables = [games, *([beside] if beside else [])]
        return [Section("", ratings.rating_cards(self._runs, tables, games))]

    def _study(self) -> list[Section]:
        stamps = self.folders.studies
        names = sorted(stamps, key=lambda name: -max((file[2] for file in stamps[name]), default=0))
        if not names:
            note = "`ahc022 tune` starts one, and it will show here."
            return [Section("", [Card("No studies yet", note)])]
        from ahc022.visualizer.report.studies import study_sections  # Optuna is slow to load

        chosen = self._choose("study", names) or names[0]
        if not (sections := study_sections(self.store.root, chosen)):
            raise UserError(f"there is no study {chosen!r} yet")
        return sections

    @cached_property
    def _runs(self) -> ProblemRuns:
        """Those of the chosen run's problem."""
        return self.index.problem_runs(self.index.find(self.keys.get("run") or "latest"))

    def _pair(self, measured: bool = True) -> tuple[CaseTable, CaseTable | None]:
        """The chosen run, and the one beside it: by default its baseline, or the run before."""
        name = self._choose("run", [run.name for run in self.index.runs[::-1]])
        games, runs = self.index.table(name or "latest"), self._runs
        others = {t.run.name: t for t in runs.tables[::-1] if t.run is not games.run and len(t)}
        default = runs.standings.baseline(games.run) or self.index.before(games.run)
        options = {"": f"baseline: {default.name if default else 'none'}", NO_RUN: "none"}
        options |= {name: name for name in others}
        chosen = self.keys.get("beside", "") if self.keys.get("beside") in options else ""
        self.menus["beside"] = "beside", options, chosen
        if measured:
            self._choose_measure(runs)
            games.run.require_cases()
        return games, others.get(chosen or (default.name if default else ""))

    def _choose(self, key: str, names: list[str]) -> str:
        """By a menu of names, the latest first. It gives "" to follow the latest."""
        options = {"": f"latest: {names[0]}"} | {name: name for name in names}
        self.menus[key] = key.capitalize(), options, self.keys.get(key, "")
        return self.keys.get(key, "")

    def _choose_measure(self, runs: ProblemRuns) -> None:
        self.menus["measure"] = "Measure", {each: each for each in MEASURES}, runs.measure

    def _notices(self) -> list[Card]:
        notices = " ".join([*self.store.problems, apart_note(self.index.runs)]).strip()
        return [Card("Runs left out", warning=notices, wide=True)] if notices else []

    def _tuning(self) -> list[Fact]:
        return [
            Fact("Study", name, "written to just now", link=link(view="study", study=name))
            for name in self.folders.active_studies[:MOST_AT_WORK]
        ]


def _named_run(role: str, games: CaseTable) -> Fact:
    """With a progress bar if it is not finished."""
    run, planned = games.run, games.run.info.planned
    cases = counted(planned, "case")
    figure = f"{games.measure_words} {value_cell(games, games.pool.standings.means(games)[0]).full}"
    if len(games) >= planned:
        return Fact(role, run.name, f"{figure} on {cases}", link=run_link(run))
    note = f"{len(games):,} of {cases}" + (f", {figure}" if len(games) else "")
    return Fact(role, run.name, note, len(games) / planned, run_link(run))


def _gain(before: CaseTable, after: CaseTable) -> Fact:
    name = f"{after.run.name} against {before.run.name}"
    if not share_cases(before, after):
        return Fact(name, "–", "no case in common")
    paired = compare(before, after)
    difference = paired.difference
    verdict = "noise: the same solver" if paired.same_solver else paired.verdict
    to_seeds = link(view="seeds", run=after.run.name, beside=before.run.name, only="")
    words = signed_cell(difference.mean, decimals_for(difference)).full
    note = f"{verdict}, on {counted(difference.cases, 'shared case')}"
    return Fact(name, words, note, link=to_seeds, tone=TONES.get(verdict, ""))


def _run_facts(games: CaseTable, beside: CaseTable | None) -> list[Fact]:
    info, interval = games.run.info, mean_interval(games.values)
    statuses = Counter(games["status"][~games.ok].tolist())
    failures = ", ".join(f"{count:,} {status}" for status, count in statuses.most_common())
    unfinished = len(games) < info.planned
    about = run_note(games.run) or f"started {local_time(games.run)[:16]}"
    cases = f"{len(games):,}" + (f" of {info.planned:,}" if unfinished else "")
    margin = f"± {margin_cell(games, interval).full} (95%)"
    limit = (
        f"the limit is {info.limits.in_real_time().seconds:g} s" if info.time_limit else "no limit"
    )
    return [
        Fact(f"Mean {games.measure_words}", value_cell(games, interval.mean).full, margin),
        *([_gain(beside, games)] if beside else []),
        Fact("Cases", cases, about, len(games) / info.planned if unfinished else None),
        Fact("Failed", f"{games.failed:,}", failures, tone="bad" if failures else ""),
        Fact("Slowest", f"{games['seconds'].max():.2f} s", limit),
    ]
