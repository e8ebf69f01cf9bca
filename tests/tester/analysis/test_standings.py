"""The standings, on random contests: whole runs, stopped ones, and runs on other cases."""

import numpy as np
import pytest
from scipy import stats

from ahc022 import Workbench
from ahc022.tester.core.problem import MEASURES
from ahc022.tester.views.scoreboard import Scoreboard
from ahc022.visualizer.report import scores


class Contest:
    """Cases differ far more than runs do, so a run's own mean says little about it."""

    def __init__(self, results, measure, maximize, seed):
        self.results, self.measure, self.maximize = results, measure, maximize
        self.rng, self.played = np.random.default_rng(seed), {}
        self.size = self.rng.lognormal(8, 1, 2000)
        for k in range(4):
            self.add(f"whole{k}", range(60), fails=0.03 * (k == 0))
        for k in range(3):
            self.add(f"part{k}", self.some(), planned=60)

    def some(self):
        return self.rng.choice(60, self.rng.integers(3, 50), replace=False).tolist()

    def add(self, name, cases, fails=0.0, **info):
        level = self.rng.normal(1, 0.03) + self.rng.normal(0, 0.03, len(cases))
        found = [None if self.rng.random() < fails else x for x in self.size[[*cases]] * level]
        self.store(name, dict(zip(cases, found, strict=True)), **info)

    def store(self, name, by_case, **info):
        self.played[name] = by_case
        self.results.add_tours(name, [*by_case.values()], by_case, maximize=self.maximize, **info)

    def worse(self, score):
        return score * (1 - self.rng.uniform(1e-4, 0.01)) ** (1 if self.maximize else -1)

    def rows(self):
        listed = self.results.json("list", "--measure", self.measure)["runs"]
        return {row["name"]: row for row in listed}

    def best(self):
        return self.index().find("best").name

    def index(self):
        return Workbench(results=self.results.root).index(self.measure)


@pytest.fixture(
    params=[(m, up, seed) for m in MEASURES for up in (True, False) for seed in range(3)], ids=str
)
def contest(request, results):
    return Contest(results, *request.param)


def test_a_run_that_lost_every_shared_case_never_looks_better(contest):
    best = contest.best()
    legal = {k: x for k, x in contest.played[best].items() if x is not None}
    index = contest.index()
    its = index.table(best)
    strongest = [k for k in its["seed"][np.argsort(-its.values)].tolist() if k in legal][:12]
    contest.store("raced", {k: contest.worse(legal[k]) for k in strongest}, planned=60)
    elsewhere = {k: contest.size[k] for k in range(100, 160)}
    contest.store("wider", {k: contest.worse(x) for k, x in legal.items()} | elsewhere)
    rows, sign = contest.rows(), its.sign
    best = contest.best()
    assert next(iter(rows)) == best and best not in ("raced", "wider")
    index = contest.index()
    board = Scoreboard(index.problem_runs(), "band")
    for name in ("raced", "wider"):
        shared = contest.played[name].keys() & contest.played[best].keys()
        ours, theirs = (
            np.array([contest.played[n][k] for k in shared], float) for n in (name, best)
        )
        if not ((ours < theirs) if contest.maximize else (ours > theirs)).all():
            assert contest.measure == "rank"  # a larger run has changed which is the best
            continue
        row, top = rows[name], rows[best]
        assert sign * row["value"] < sign * top["value"] and sign * row["difference"] < 0
        for band, value in row["band_values"].items():
            assert value is None or sign * value < sign * top["band_values"][band]
        tables = [index.table(name), index.table(best)]
        for card in scores.by_band(board, tables), scores.by_feature(board, tables, "N"):
            dots = [trace for trace in card.figure["data"] if "error_y" in trace]
            low, high = (dict(zip(np.round(t["x"]), t["y"], strict=True)) for t in dots)
            assert low and all(sign * y < sign * high[x] for x, y in low.items())
        chart = scores.progress(board).figure["data"][1:]
        dots = {
            t.split(":")[0]: y
            for trace in chart
            for t, y in zip(trace["text"], trace["y"], strict=True)
        }
        assert sign * dots[name] <= sign * dots[best]


def test_a_run_that_shares_no_case_has_no_rank(contest):
    before = contest.rows()
    contest.add("fresh", range(1000, 1100))
    rows = contest.rows()
    assert [*rows] == [*before, "fresh"]
    assert [rows["fresh"][key] for key in ("rank", "value", "difference")] == [None] * 3


def test_a_partial_run_that_wins_nowhere_moves_no_other(contest):
    before, pick = contest.rows(), max if contest.maximize else min
    for name, info in (("stopped", {"planned": 60}), ("small", {})):
        scores_on = {
            k: [run[k] for run in contest.played.values() if run.get(k)] for k in contest.some()
        }
        between = {k: contest.worse(pick(contest.rng.choice(x, 2))) for k, x in scores_on.items()}
        contest.store(name, between, **info)
        assert [name for name in contest.rows() if name in before] == [*before]


def test_the_lead_passes_from_100_seeds_to_1000(contest):
    old = contest.best()
    more = {k: contest.size[k] for k in range(60, 1000)}
    gain = 1.2 if contest.maximize else 0.8
    contest.store("large", {k: contest.size[k] * gain for k in range(60)} | more)
    assert contest.best() == "large" and contest.rows()[old]["shared"] == len(contest.played[old])
    contest.store("larger", {k: contest.worse(x) for k, x in contest.played["large"].items()})
    rows = contest.rows()
    assert contest.best() == "large" and rows["larger"]["shared"] == 1000


def test_the_difference_is_students_paired_one(results):
    rng = np.random.default_rng(0)
    first = rng.lognormal(8, 1, 40)
    second = first[:25] + rng.normal(10, 5, 25)
    results.add_tours("a", first)
    results.add_tours("b", second, planned=40)
    row = results.json("list", "--measure", "total")["runs"][1]
    low, high = stats.ttest_rel(second, first[:25]).confidence_interval()
    assert (row["low"], row["high"], row["shared"]) == pytest.approx((low, high, 25))
    assert row["value"] == pytest.approx(first.mean() + (low + high) / 2)
    assert "partial" in row["marks"]


@pytest.mark.parametrize("looser", [{"time_limit": 9}, {"time_limit": 2, "memory_limit": 2**33}])
def test_a_run_with_looser_limits_is_marked_and_sets_no_best(results, looser):
    results.add_tours("fair", [100] * 30, time_limit=2, memory_limit=2**30)
    results.add_tours("long", [50] * 30, **looser)
    fair, long = results.json("list")["runs"]
    assert (fair["marks"], fair["relative"], fair["best_count"]) == (["best"], 1, 30)
    assert (long["rank"], long["best_count"]) == (None, 0) and "looser limits" in long["marks"]
    results.configure_tours("")
    settings = results.root.parent / "ahc022.toml"
    settings.write_text("time_limit = 1\n" + settings.read_text())
    assert "no run is the best" in results.error("show", "best")


def test_the_steadiest_run_leads_though_it_is_best_on_no_case(results):
    results.add_tours("large", [300] * 400)
    results.add_tours("even", [100, 200] * 20)
    results.add_tours("odd", [200, 100] * 20)
    results.add_tours("steady", [110] * 40)
    assert results.json("show", "best")["name"] == "steady"
