"""`run --vs` and `run --sweep`, with a shell script that scores itself."""

import json
import signal

import pytest

from ahc022.tester.store.folder import Store

SETTINGS = """command = "sh main.sh"
inputs = "in"
time_limit = 100
jobs = 2
{more}
[problem]
name = "toy"
objective = "{objective}"
features = ["N"]
self_scored = true
"""


class Toy:
    """Each game adds its version, case and T to a log outside the project."""

    def __init__(self, desk, here, log):
        self.desk, self.here, self.log = desk, here, log
        (desk.folder / "in").mkdir()
        for seed in range(60):
            (desk.folder / "in" / f"{seed:04}.txt").write_text(f"{seed}\n")
        self.settings()

    def settings(self, more="", objective="max"):
        text = SETTINGS.format(more=more, objective=objective)
        (self.desk.folder / "ahc022.toml").write_text(text)

    def write(self, version, score, before=""):
        (self.desk.folder / "main.sh").write_text(
            f'read n\necho {version} $n "$T" >> {self.log}\n{before}\n'
            f'echo "Score = $(({score}))" >&2\n'
        )

    def run(self, *words):
        self.log.write_text("")
        code, out, err = self.here("run", "--json", *words)
        assert code in (0, 1), err
        return json.loads(out)

    def games(self, version=None):
        games = [line.split() for line in self.log.read_text().splitlines()]
        return [game for game in games if version in (None, game[0])]

    def stored(self, name):
        return Store(self.desk.folder / "results").open(name)


@pytest.fixture
def toy(desk, here, tmp_path_factory):
    return Toy(desk, here, tmp_path_factory.mktemp("outside") / "log")


def load(toy):
    """A machine that slows down with every game of a batch."""
    return f"$(wc -l < {toy.log})"


def test_a_regression_ends_early_and_resumes_as_a_normal_run(toy):
    toy.write("old", "1000 + n")
    toy.run("--name", "base")
    toy.write("new", "800 + n + n % 7")
    document = toy.run("--vs", "best", "--name", "try")
    race, played = document["race"], [case["seed"] for case in document["cases"]]
    assert race["verdict"] == "worse" and race["cases"] == len(played) <= 12
    expected = sum((800 + n + n % 7) / (1000 + n) - 1 for n in played) / len(played)
    assert race["low"] < race["difference"] == pytest.approx(expected) and race["high"] < 0
    assert max(played) > 20
    toy.write("newer", "1")
    resumed = toy.run("--resume", "try")
    assert [c["score"] for c in resumed["cases"]] == [800 + n + n % 7 for n in range(60)]
    assert len(toy.games("new")) == 60 - len(played)


def test_with_both_they_take_turns_so_that_load_gives_no_verdict(toy):
    toy.write("old", f"5000 - 9 * {load(toy)}")
    toy.run("--name", "base", "-j", 1)
    toy.write("new", f"5000 - 9 * {load(toy)}")
    race = toy.run("--vs", "base", "--both", "-j", 1)["race"]
    assert (race["verdict"], race["reused"]) == ("no clear difference", 0)
    assert race["low"] < 0 < race["high"] < 0.002 and race["games"] == len(toy.games())
    versions, cases, *_ = zip(*toy.games()[:40], strict=True)
    assert versions == ("new", "old", "old", "new") * 10
    assert cases[::2] == cases[1::2]


def test_a_winner_plays_alone_to_the_last_case_and_becomes_the_best(toy):
    toy.write("old", "1000 + n")
    toy.run("--name", "base")
    toy.write("new", "1010 + n + n % 3")
    race = toy.run("--vs", "base", "--name", "try")["race"]
    assert (race["verdict"], race["cases"], race["reused"], race["games"]) == ("better", 60, 60, 60)
    assert len(toy.games("new")) == len(toy.games()) == 60
    assert json.loads(toy.here("show", "best", "--json")[1])["verdict"] == race
    assert all("better than base" in toy.here(command)[1] for command in ("list", "show"))


@pytest.mark.parametrize(
    ("words", "reason"),
    [("--time-limit 99", "other limits"), ("-j 1", "2 games at a time"), ("", "another machine")],
)
def test_they_take_turns_where_stored_scores_would_be_unfair(toy, monkeypatch, words, reason):
    toy.write("old", "1000")
    toy.run("--name", "base")
    toy.write("new", "900 + n % 3")
    if not words:
        monkeypatch.setattr("platform.node", lambda: "another")
    race = toy.run("--vs", "base", *words.split())["race"]
    assert reason in race["turns_because"] and (race["verdict"], race["reused"]) == ("worse", 0)
    assert len(toy.games("old")) >= race["cases"]


@pytest.mark.parametrize("by_the_clock", [True, False])
def test_less_of_the_cpu_starts_turns_unless_the_opponent_repeats_its_scores(
    toy, monkeypatch, by_the_clock
):
    work = "i=0; while [ $i -lt 40000 ]; do i=$((i + 1)); done; sleep $WAIT"
    toy.write("v", f"1000 + n - LOSS * {int(by_the_clock)}", work)
    monkeypatch.setenv("WAIT", "0")
    monkeypatch.setenv("LOSS", "0")
    toy.run("--name", "base", "--seeds", "0-11")
    monkeypatch.setenv("WAIT", "0.4")
    monkeypatch.setenv("LOSS", "100")
    race = toy.run("--vs", "base", "--name", "again")["race"]
    assert (race["verdict"], race["difference"]) == ("no clear difference", 0)
    assert race["reused"] == (0 if by_the_clock else 12)
    assert ("less of the CPU" in str(race["turns_because"])) == by_the_clock
    assert ("had different load" in toy.here("compare", "base", "again")[1]) == by_the_clock


def test_the_last_line_overturns_a_verdict_that_later_failures_undo(toy):
    toy.write("old", "1000")
    toy.run("--name", "base", "-j", 1)
    toy.write("new", "1005 + n % 2", f"[ {load(toy)} -lt 50 ] || exit 1")
    toy.log.write_text("")
    lines = toy.here("run", "--vs", "base", "--name", "try", "-j", 1)[1].splitlines()
    assert "try is better than base so far. It plays on to the last case." in lines
    assert lines[-1].startswith("try is worse than base, after 60 of 60 cases. This overturns")


def test_an_undecided_race_says_what_would_settle_it(toy):
    toy.write("old", "1000")
    toy.run("--name", "base", "--seeds", "0-9")
    toy.write("new", "n % 2 ? 1100 : 960")
    words = " ".join(toy.here("run", "--vs", "base")[1].split())
    assert "95% interval" in words and "more cases would settle it" in words


def test_a_race_in_words(toy):
    toy.write("old", "1000")
    toy.run("--name", "base")
    toy.write("new", "1000", "exit 3")
    code, out, _ = toy.here("run", "--vs", "base", "--name", "try")
    assert code == 1 and "try is worse than base, after" in out.splitlines()[-1]
    assert "--resume try" in out and "Against" not in out


def test_a_sweep_keeps_its_values_and_verdicts_in_view_and_goes_by_its_name(toy):
    toy.write("v", "1000 + 100 * T + n % 3")
    toy.run("--sweep", "T=1,2", "--name", "s", "-c", "hotter")
    words = " ".join(toy.here("list")[1].split())
    assert "T=2; hotter; won sweep s" in words and "T=1; hotter; worse than s-2, dropped" in words
    assert toy.here("remove", "s")[0] == 0 and not Store(toy.desk.folder / "results").names()


@pytest.mark.parametrize("words", ["--set TEMP=1", "--sweep TEMP=1,2", "--params p.toml"])
def test_a_name_that_the_solver_never_reads_is_named(toy, words):
    (toy.desk.folder / "p.toml").write_text("TEMP = 1\nT = 2")
    toy.write("v", "5 + ${TEMPERATURE:-0}")
    err = toy.here("run", "--seeds", "0-1", *words.split())[2]
    assert err.count("is nowhere in") == 1 and "TEMP is nowhere in" in err


def test_both_are_judged_by_todays_scorer(toy):
    settings, scorer = (toy.desk.folder / name for name in ("ahc022.toml", "score.sh"))
    with_scorer = 'scorer = "sh score.sh {in} {out}"'
    settings.write_text(settings.read_text().replace("self_scored = true", with_scorer))
    scorer.write_text('echo "Score = $(cat $2)"')
    toy.write("old", "0", "echo 500")
    toy.run("--name", "base", "--seeds", "0-29")
    scorer.write_text('echo "Score = $(($(cat $2) * 2))"')
    toy.write("new", "0", "echo 400")
    race = toy.run("--vs", "base", "--measure", "total")["race"]
    assert (race["verdict"], race["difference"], race["reused"]) == ("worse", -200, 0)


def test_each_side_has_its_own_values_and_only_ours_writes_back(toy):
    toy.write("old", "${T:-5} * 100 + ${K:-0} + n", "touch old.txt")
    toy.run("--name", "base", "--set", "T=7")
    (toy.desk.folder / "old.txt").unlink()
    toy.settings("[set]\nK = 50")
    toy.write("new", "${T:-5} * 100 + K + n", "touch new.txt")
    race = toy.run("--vs", "latest", "--both", "--measure", "total", "--only", "N=10-29")["race"]
    assert (race["difference"], race["planned"]) == (-150, 20)
    assert {(game[0], *game[2:]) for game in toy.games()} == {("old", "7"), ("new",)}
    assert [path.name for path in toy.desk.folder.glob("*.txt")] == ["new.txt"]


@pytest.mark.parametrize("measure", ["total", "rank"])
def test_the_verdict_follows_the_measure(toy, measure):
    toy.settings(objective="min")
    toy.write("old", "1000")
    toy.run("--name", "base")
    toy.write("new", "n % 8 ? 999 : 1200")
    race = toy.run("--vs", "base", "--measure", measure)["race"]
    assert (race["verdict"] == "better") == (measure == "rank") and race["difference"] > 0


def test_a_safer_solver_is_not_called_worse_before_the_failures_that_it_cures(toy):
    toy.write("old", "1000", "[ $n != 33 ] || exit 1")
    toy.run("--name", "base")
    toy.write("new", "998")
    race = toy.run("--vs", "base")["race"]
    assert race["verdict"] == "no clear difference" and race["difference"] > 0


def test_a_sweep_drops_losers_and_leaves_normal_runs(toy):
    toy.write("v", "1000 + n - (T - 2) * (T - 2) * 100 + (n + K) % 2")
    document = toy.run("--sweep", "T=1,", "2", ",4", "K=0,1", "--name", "s")
    rows = {row["name"]: row for row in document["sweep"]}
    assert document["sweep"][0]["name"] == document["best"] in ("s-3", "s-4")
    assert [rows[f"s-{k}"]["dropped"] for k in range(1, 7)] == [1, 1, 0, 0, 1, 1]
    assert rows["s-6"]["values"] == {"T": "4", "K": "1"} and rows["s-6"]["high"] < -0.3
    assert len(toy.games()) == sum(row["cases"] for row in rows.values()) < 200
    assert all(len(toy.stored(name).cases) == row["cases"] for name, row in rows.items())
    resumed = toy.run("--resume", "s-6")
    assert [c["score"] for c in resumed["cases"]] == [600 + n + (n + 1) % 2 for n in range(60)]


def test_a_sweep_brings_back_a_loser_when_the_leader_fails(toy):
    count = f"$(grep -c ' 2$' {toy.log})"
    toy.write("v", "1000 + T", f"[ $T = 1 ] || [ {count} != 40 ] || exit 1")
    document = toy.run("--sweep", "T=1,2", "--name", "s", "-j", 1)
    assert [game[2] for game in toy.games()[50:60]] == ["2"] * 10
    assert (document["best"], document["sweep"][0]["cases"]) == ("s-1", 60)


def test_a_value_that_the_build_uses_gets_a_build(toy):
    toy.settings('build = "echo {B} > built.txt"')
    toy.write("v", "$(cat built.txt) * 100 + T")
    document = toy.run("--sweep", "B=1,2", "T=3,4", "--seeds", "0-2", "--measure", "total")
    assert [row["mean"] for row in document["sweep"]] == [204, 203, 104, 103]


def test_a_sweep_says_when_no_value_matters(toy):
    toy.write("v", "5")
    code, out, _ = toy.here("run", "--sweep", "TYPO=1,2", "--seeds", "0-3")
    assert code == 0 and "Does the solver read TYPO?" in out


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--sweep T=1", "two values"),
        ("--sweep T=1,2 ./a.out", "after --"),
        ("--sweep T=1,2,K=3", "no comma"),
        ("--sweep T=1,2 T=3", "twice"),
        ("--sweep T=1,2 --set T=3", "both"),
        ("--sweep A=1,2,3,4,5 B=1,2,3,4,5 C=1,2,3", "at most 64"),
        ("--vs latest", "no runs"),
        ("--vs nothing", "no run"),
    ],
)
def test_a_bad_request_stores_nothing(toy, words, message):
    code, _, err = toy.here("run", *words.split())
    assert code == 2 and message in err
    assert not Store(toy.desk.folder / "results").names()


def test_an_interrupted_race_says_how_to_go_on(toy):
    toy.write("old", "1000")
    toy.run("--name", "base")
    toy.write("new", "1000", f"[ {load(toy)} -lt 12 ] || sleep 60")
    toy.log.write_text("")
    tester = toy.desk.start("run", "--vs", "base", "--name", "try", "-j", 1)
    toy.desk.until(lambda: len(toy.games()) >= 12)
    tester.send_signal(signal.SIGINT)
    _, err = tester.communicate(timeout=60)
    assert "--resume try" in err and "Traceback" not in err
    assert len(toy.stored("try").cases) >= 4


def test_two_copies_of_our_solver_take_turns_in_one_worker(desk):
    words = ["--warm", "--seeds", "0-2", "--time-limit", 100, "-j", 1]
    base = desk.run(*words, "--name", "base")
    other = desk.run(*words, "--vs", "base", "--set", "pattern=gradient")
    gap = other["summary"]["relative"] - base["summary"]["relative"]
    assert other["race"]["difference"] == pytest.approx(gap) != 0


def test_resuming_a_race_renews_its_verdict(toy):
    toy.write("old", "1000 + n")
    toy.run("--name", "base")
    lucky = f'[ "$(wc -l < {toy.log})" -gt 30 ] && more=500'
    toy.write("new", "990 + n + n % 3 + ${more:-0}", before=lucky)
    race = toy.run("--vs", "base", "--name", "try", "-c", "an idea")["race"]
    assert race["verdict"] == "worse" and race["cases"] < 30
    for words in (["--resume", "try"], ["--rescore", "try"]):
        code, _, said = toy.here("run", *words, "-c", "another idea")
        assert code == 2 and "show RUN -c TEXT" in said
    toy.log.write_text("\n" * 30)
    assert toy.here("run", "--resume", "try", "-c", "an idea")[0] == 0
    verdict = toy.stored("try").verdict
    assert (verdict["verdict"], verdict["cases"], verdict["opponent"]) == ("better", 60, "base")
    assert "better than base" in toy.here("list")[1]


def test_run_and_show_choose_cases_by_the_same_words(toy):
    toy.write("v", "n + 1")
    for option in ("--only", "--where"):
        played = toy.run(option, "N<3,seed!=1")["cases"]
        shown = json.loads(toy.here("show", option, "N<3,seed!=1", "--json")[1])["cases"]
        assert [case["seed"] for case in played] == [case["seed"] for case in shown] == [0, 2]


@pytest.mark.parametrize("option", ["--ours", "--warm"])
def test_another_contest_is_told_to_leave_out_the_options_of_our_solver(toy, option):
    code, _, said = toy.here("run", option)
    assert code == 2 and "leave out --ours and --warm" in said
