"""Which cards each view of the dashboard has, given the keys of its address."""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from ahc022.solver.errors import UserError
from ahc022.tester.analysis.case_table import Against, CaseTable
from ahc022.tester.analysis.comparison import apart_note, compare, share_cases
from ahc022.tester.analysis.groups import main_feature
from ahc022.tester.analysis.run_index import ProblemRuns
from ahc022.tester.core.problem import MEASURES, Measure
from ahc022.tester.stats.paired import mean_interval
from ahc022.tester.store.run import Run
from ahc022.tester.views.about import local_time, run_note, verdict_text
from ahc022.tester.views.cases import title
from ahc022.tester.views.ratings import too_few_runs
from ahc022.tester.views.scoreboard import Scoreboard
from ahc022.tester.views.text import counted
from ahc022.tester.views.values import decimals_for, margin_cell, signed_cell, value_cell
from ahc022.visualizer.dashboard.results import Folders, Results
from ahc022.visualizer.dashboard.source import source_cards
from ahc022.visualizer.report import ratings, scores, weakness
from ahc022.visualizer.report.cards import Card, Fact, Section, link, run_link
from ahc022.visualizer.report.cases import case_table, plottable, scatter, seeds_card

VIEWS = {
    "board": "Scoreboard",
    "run": "Cases",
    "seeds": "Seeds",
    "scatter": "Scatter",
    "source": "Source",
    "ratings": "Ratings",
    "study": "Studies",
}
NO_RUN = "-"  # No run can have this name.
COLUMNS = {"8": "8 runs", "30": "30 runs", "all": "all runs"}
MOST_ACTIVE = 3
TONES = {"better": "good", "won": "good", "worse": "bad", "lost": "bad", "dropped": "bad"}

Measuring = tuple[Measure | None, Against | None]
"""The options --measure and --against."""


class Menu(NamedTuple):
    """It sets one key of the address. `options` has the words for each value.

    chosen: "" while it follows its default, such as the latest run. shown: the value in use.
    missing: what the address asked for, if that was not found.
    """

    label: str
    options: Mapping[str, str]
    chosen: str
    shown: str
    missing: str = ""


class Views:
    """The views for one request. A view adds to `menus` as it goes, so an error keeps them."""

    def __init__(
        self, results: Results, folders: Folders, keys: Mapping[str, str], usual: Measuring
    ) -> None:
        self.folders, self.keys = folders, keys
        asked = next((known for known in MEASURES if known == keys.get("measure")), usual[0])
        self.index = results.bench.index(asked, usual[1])
        self.index.runs, self.errors = results.runs(folders)
        self.menus: dict[str, Menu] = {}

    def tabs(self, view: str) -> dict[str, str]:
        """The views to offer beside this one. Ratings wait until there are enough runs."""
        rated = view == "ratings" or (self.index.runs and not too_few_runs(self._runs))
        return {name: words for name, words in VIEWS.items() if rated or name != "ratings"}

    def sections(self, view: str) -> list[Section]:
        if view not in VIEWS:
            raise UserError(f"there is no view {view!r}")
        if view == "study":
            return self._study()
        if not self.index.runs:
            note = f"`ahc022 run` stores a run in {self.index.store.root}, and it appears here."
            return [Section("", [*self._notices(), Card("No runs yet", note)])]
        if view == "board":
            return self._board()
        games, beside = self._pair()
        if view == "source":
            alone = [Card("Source", "Choose a second run to compare with.")]
            return [Section("", source_cards(beside.run, games.run) if beside else alone)]
        self._choose_measure(self._runs)
        games.run.require_cases()
        return [Section("", getattr(self, f"_{view}")([games, *filter(None, [beside])]))]

    def _board(self) -> list[Section]:
        groups = self.index.by_problem()[::-1]
        self._choose_measure(groups[0])
        sections: list[Section] = []
        for runs in groups:
            board, latest, best = Scoreboard(runs), runs.tables[-1], runs.standings.best
            playing = list(filter(self._is_playing, runs.tables))
            figures = [self._named_run("Best run", runs.table(best))] if best else []
            figures += [self._named_run("Latest run", latest), *_verdict(latest.run)]
            figures += [_gain(runs.table(run), latest) for run in _rival(latest)]
            others = [games for games in playing if games is not latest][:MOST_ACTIVE]
            figures += [self._named_run("Playing", games) for games in others]
            notices, studies = ([], []) if sections else (self._notices(), self._tuning())
            cards = [*notices, Card("Figures", facts=figures + studies)]
            if sum(board.standings.difference(run).cases > 0 for run in runs.runs) > 1:
                cards.append(scores.progress(board))
            ranked = list(map(runs.table, runs.standings.order))
            cards.append(scores.scoreboard(board, ranked, playing))
            sections.append(Section(f"Other runs, of {runs.title}" if sections else "", cards))
        if reason := too_few_runs(groups[0]):
            sections[0].cards = [*sections[0].cards, Card("Ratings", reason)]
        return sections

    # Each of these views gets the chosen run, and then the run beside it if there is one.

    def _run(self, tables: list[CaseTable]) -> list[Card]:
        board, feature = Scoreboard(self._runs), main_feature(tables)
        maps = weakness.maps(tables[0])
        top = [Card("Figures", facts=self._run_facts(*tables))]
        top += [scores.by_band(board, tables), *maps[:1]] if feature else []
        more = [scores.by_feature(board, tables, feature)] if feature else []
        more += [*scores.curves(tables), *weakness.spending(tables[0]), *maps[1:]]
        return [*top, case_table(*tables), *more, *weakness.breaking(tables)]

    def _seeds(self, tables: list[CaseTable]) -> list[Card]:
        count, shown = self._choose("columns", "Show", COLUMNS, "8"), [t.run for t in tables]
        others = [games for games in self._runs.tables[::-1] if games.run not in shown]
        others = others if count == "all" else others[: int(count) - len(shown)]
        if len(tables) == 1:
            return [seeds_card(tables[0], None, others)]
        charts = scores.difference(Scoreboard(self._runs), tables[1], tables[0], 0)
        return [seeds_card(tables[0], tables[1], others), *charts]

    def _scatter(self, tables: list[CaseTable]) -> list[Card]:
        names = {name: title(tables[0].run.problem, name) for name in plottable(tables[0])}
        if not names:
            return [Card("Scatter", "No column varies in this run.")]
        x = self._choose("x", "Across", names, main_feature(tables[:1]))
        y = self._choose("y", "Up", names, "relative" if "relative" in names else "score")
        return [scatter(tables, x, y)]

    def _ratings(self, tables: list[CaseTable]) -> list[Card]:
        return ratings.rating_cards(self._runs, tables, tables[0])

    def _study(self) -> list[Section]:
        stamps = self.folders.studies
        if not stamps:
            note = "`ahc022 tune` starts a study, and it appears here."
            return [Section("", [Card("No studies yet", note)])]
        from ahc022.visualizer.report.studies import study_sections  # Optuna is slow to load

        names = sorted(stamps, key=lambda name: max(stamps[name].values(), default=()))[::-1]
        chosen = self._follow("study", "Study", names, "latest", names[0])
        if not (sections := study_sections(self.index.store.root, chosen)):
            raise UserError(f"study {chosen} has no trial yet")
        return sections

    @cached_property
    def _latest(self) -> Run:
        """A run that has just started has nothing to show, so it does not count yet."""
        return next((run for run in self.index.runs[::-1] if len(run.cases)), self.index.runs[-1])

    @cached_property
    def _runs(self) -> ProblemRuns:
        """The runs of the chosen run's problem."""
        by_name = {run.name: run for run in self.index.runs}
        return self.index.problem_runs(by_name.get(self._asked("run"), self._latest))

    def _asked(self, key: str) -> str:
        """The address's value for a key. A word such as `best` becomes the name of its run."""
        with suppress(UserError):
            if key != "study" and self.keys.get(key):
                return self.index.find(self.keys[key]).name
        return self.keys.get(key, "")

    def _pair(self) -> tuple[CaseTable, CaseTable | None]:
        """The chosen run, and the one beside it: by default its rival, or the run before it."""
        names = [run.name for run in self.index.runs[::-1]]
        games = self.index.table(self._follow("run", "Run", names, "latest", self._latest.name))
        others = {t.run.name: t for t in self._runs.tables[::-1] if t.run is not games.run and t}
        usual = (run.name for run in [*_rival(games), self.index.before(games.run)] if run)
        default = next((name for name in usual if name in others), NO_RUN)
        beside = self._follow("beside", "beside", [NO_RUN, *others], "default", default)
        return games, others.get(beside)

    def _follow(self, key: str, label: str, names: list[str], role: str, default: str) -> str:
        """Add a menu of names that follows a changing default until the user chooses one."""
        words = {name: "none" if name == NO_RUN else name for name in names}
        chosen = asked if (asked := self._asked(key)) in words else ""
        is_stored = asked in (self.folders.studies if key == "study" else self.folders.runs)
        options, missing = {"": f"{role}: {words[default]}"} | words, not (chosen or is_stored)
        self.menus[key] = Menu(label, options, chosen, chosen or default, asked * missing)
        return chosen or default

    def _choose(self, key: str, label: str, options: Mapping[str, str], default: str | None) -> str:
        """Add a menu. Its value is the address's, or else the default, or else the first."""
        chosen = next(x for x in (self.keys.get(key), default, *options) if x and x in options)
        self.menus[key] = Menu(label, options, chosen, chosen)
        return chosen

    def _choose_measure(self, runs: ProblemRuns) -> None:
        self._choose("measure", "Measure", {each: each for each in MEASURES}, runs.measure)

    def _notices(self) -> list[Card]:
        notices = " ".join([*self.errors, apart_note(self.index.runs)]).strip()
        return [Card("Runs left out", warning=notices, wide=True)] if notices else []

    def _tuning(self) -> list[Fact]:
        return [
            Fact("Study", name, "had a new trial just now", link=link(view="study", study=name))
            for name in self.folders.active_studies[:MOST_ACTIVE]
        ]

    def _is_playing(self, games: CaseTable) -> bool:
        return games.run.name in self.folders.active_runs and len(games) < games.run.info.planned

    def _done(self, games: CaseTable) -> float | None:
        """The share for a progress bar, which only a playing run has."""
        return len(games) / games.run.info.planned if self._is_playing(games) else None

    def _named_run(self, role: str, games: CaseTable) -> Fact:
        mean = value_cell(games, games.pool.standings.means(games)[0]).full
        cases = f"{scores.played(games)} case" + "s" * (games.run.info.planned != 1)
        note = f"{games.measure_words} {mean} on {cases}" if len(games) else cases
        return Fact(role, games.run.name, note, self._done(games), run_link(games.run))

    def _run_facts(self, games: CaseTable, beside: CaseTable | None = None) -> list[Fact]:
        info, interval = games.run.info, mean_interval(games.values)
        statuses = Counter(games["status"][~games.ok].tolist())
        failures = ", ".join(f"{count:,} {status}" for status, count in statuses.most_common())
        about = run_note(games.run) or f"started {local_time(games.run)[:16]}"
        margin = f"± {margin_cell(games, interval).full} (95%). {scores.failure_note(games)}"
        limit = f"the limit is {info.limits.in_real_time().seconds:g} s"
        return [
            Fact(f"Mean {games.measure_words}", value_cell(games, interval.mean).full, margin),
            *_verdict(games.run),
            *([_gain(beside, games)] if beside else []),
            Fact("Cases", scores.played(games), about, self._done(games)),
            Fact("Failed", f"{games.failed:,}", failures, tone="bad" if failures else ""),
            Fact("Slowest", f"{games['seconds'].max():.2f} s", limit if info.time_limit else ""),
        ]


def _rival(games: CaseTable) -> list[Run]:
    """The run to compare with, if any: its opponent in a race or sweep, or else its baseline."""
    run, runs = games.run, games.pool
    opponents = [r for r in runs.runs if r.name == run.verdict.get("opponent") and r is not run]
    return opponents or list(filter(None, [runs.standings.baseline(run)]))


def _verdict(run: Run) -> list[Fact]:
    """How its race or sweep ended, if it had one."""
    word, name = scores.outcome(run), "Sweep" if run.info.sweep else "Race"
    return [Fact(name, word, verdict_text(run), tone=TONES.get(word, ""))] if word else []


def _gain(before: CaseTable, after: CaseTable) -> Fact:
    name = f"{after.run.name} against {before.run.name}"
    if not share_cases(before, after):
        return Fact(name, "–", "no case in common")
    paired = compare(before, after)
    difference = paired.difference
    verdict = "noise: the same solver" if paired.same_solver else paired.verdict
    cases = counted(difference.cases, "shared case")
    # A race allows for stopping early, so its own verdict is the one to believe.
    raced = after.run.verdict.get("opponent") == before.run.name
    note = f"on {cases}" if raced else f"{verdict}, on {cases}"
    note = ". ".join(filter(None, [note, scores.failure_note(*paired.played)]))
    to_seeds = link(view="seeds", run=after.run.name, beside=before.run.name, only="")
    words = signed_cell(difference.mean, decimals_for(difference)).full
    return Fact(name, words, note, link=to_seeds, tone="" if raced else TONES.get(verdict, ""))
