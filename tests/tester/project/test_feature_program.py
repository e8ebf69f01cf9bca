"""Features that a user's command prints."""

import json
import shutil
import sys
import tomllib
from pathlib import Path

import pytest

from ahc022 import UserError, Workbench
from ahc022.tester.project import sandbox
from ahc022.tester.store.folder import Store

SETTINGS = """command = "./solve"
jobs = 2
time_limit = 100
[problem]
name = "walls"
scorer = "./score {in} {out}"
objective = "max"
measure = "total"
features = ["N"]
"""
FEATURES = '[features]\nE = { command = "./walls {in}" }\nshare = "E / N"\n'
CASES = range(20)


def walls(seed):
    return seed * 7 % 10


@pytest.fixture
def contest(toy, tmp_path, monkeypatch):
    """Case k has N = 10 + k, and then its walls. Gives a function that counts the calls so far."""
    monkeypatch.setenv("CALLS", str(calls := tmp_path / "calls"))
    calls.touch()
    toy({f"in/{k:04}.txt": f"{10 + k}\n{'#' * walls(k)}.\n" for k in CASES})
    toy({"walls": '#!/bin/sh\necho >>"$CALLS"; touch litter\n. ./count.sh\n'})
    toy({"count.sh": "tr -cd '#' <\"$1\" | wc -c\n", "solve": "#!/bin/sh\necho ${K:-1}\n"})
    toy({"gen": '#!/bin/sh\necho 10; echo "#########" | head -c $(($1 * 7 % 10)); echo ".$1"\n'})
    toy({"ahc022.toml": SETTINGS + 'inputs = "in"\n' + FEATURES})
    return lambda: len(calls.read_text())


def column(name, run="latest"):
    return [row[name] for row in Workbench()[run].rows()]


def test_it_is_computed_once_and_again_when_a_file_of_its_program_changes(contest, toy):
    bench = Workbench()
    bench.run(name="a")
    bench.run(name="b", seeds="0-9")
    assert column("E", "a") == list(map(walls, CASES))
    assert column("share", "b") == [walls(k) / (10 + k) for k in range(10)]
    toy({"solve": "#!/bin/sh\necho 2\n"})
    assert column("E") and contest() == 20 and not Path("litter").exists()
    toy({"count.sh": "echo 0.5\n"})
    assert {row["E"] for row in bench["a"].rows()} == {0.5} == set(column("E"))
    assert contest() == 40


def test_a_module_that_the_command_names_is_part_of_its_program(contest, toy):
    command = f"{sys.executable} -S -m lib.area"
    toy({"ahc022.toml": f'{SETTINGS}inputs = "in"\n[features]\nE.command = "{command}"\n'})
    for value in (1, 22):
        toy({"lib/area.py": "from . import rule", "lib/rule.py": f"print({value})"})
        assert Workbench().request(seeds=0).cases[0].features["E"] == value


def test_it_chooses_cases_and_rules_in_runs_races_and_resumed_runs(contest, toy, here):
    toy({"rules.toml": "[[rule]]\nE = [5, 9]\nK = 7\n"})
    here("run", "--name", "a", "--only", "E>=3", "--params", "rules.toml")
    seeds = [k for k in CASES if walls(k) >= 3]
    scores = [7 if walls(k) >= 5 else 1 for k in seeds]
    assert (column("seed"), column("score")) == (seeds, scores)
    Path("results/a/cases.bin").write_bytes(b"")
    assert here("run", "--resume", "a")[0] == 0 and column("score") == scores
    race = Workbench().race("a", both=True, only="E=5-9")
    assert (race.verdict, race.difference.mean) == ("worse", -6)
    toy({"score": '#!/bin/sh\necho "Score = $(($(cat "$2") * 2))"'})
    here("run", "--rescore", "a")
    assert Store(Path("results")).open("a-rescored").cases["E"].tolist() == [*map(walls, seeds)]


@pytest.mark.parametrize("cases", ['inputs = "in"', 'generator = "./gen {SEED}"'])
def test_tune_finds_a_rule_for_each_of_its_bands(contest, toy, cases):
    toy({"ahc022.toml": f"{SETTINGS}{cases}\n{FEATURES}"})
    toy({f"in/{k:04}.txt": f"{10 + k}\n{'#' * walls(k)}.\n" for k in range(60)})
    solver = 'grep -q "#####" && best=b || best=c; [ $K = $best ] && echo 9 || echo 1'
    toy({"solve": f"#!/bin/sh\n{solver}"})
    study = Workbench().tune(
        {"K": "a,b,c"}, params={"K": "a"}, by="E=5", cases=8, replay=12, trials=6
    )
    rules = tomllib.loads(Path(study.params_file).read_text())["rule"]
    assert [(rule["E"][0] <= 4, rule["K"]) for rule in rules] == [(True, "c"), (False, "b")]


@pytest.mark.parametrize("fixture", ["format-1-contest", "format-2", "format-3"])
def test_it_applies_to_old_runs(here, monkeypatch, fixture):
    monkeypatch.chdir(shutil.copytree(Path(__file__).parents[1] / "fixtures" / fixture, "moved"))
    with Path("ahc022.toml").open("a") as file:
        file.write('\n[features]\nE = { command = "read n rest; echo $((n * n))" }\n')
    shown = json.loads(here("show", "full", "--where", "E>100", "--by", "E", "--json")[1])
    assert [group["label"] for group in shown["groups"]] == ["121", "144", "169"]


def test_it_reads_the_built_in_problem_s_generated_cases(desk):
    (desk.folder / "ahc022.toml").write_text('[features]\nE = { command = "wc -l < {in}" }\n')
    run = Workbench(desk.folder).run(seeds="0-2", command="true")
    assert [row["E"] for row in run.rows()] == [run.input(k).count(b"\n") for k in range(3)]


def test_a_run_keeps_the_values_and_not_the_command(contest):
    problem = Workbench().run(name="a").games.run.problem
    assert problem.features_from_commands == ["E", "share"]
    assert "./walls" not in Path("results/a/run.json").read_text()
    shutil.rmtree("results/.features")
    cases = Store(Path("results")).open("a").cases
    assert cases["share"].tolist() == [walls(k) / (10 + k) for k in CASES] and contest() == 20


def test_a_cut_cache_or_a_lost_input_gives_no_wrong_value(contest):
    run = Workbench().run().games.run
    [cache] = Path("results/.features").iterdir()
    cache.write_bytes(cache.read_bytes()[:-30])
    Path("results/.inputs", run.input_names[3]).unlink()
    assert column("E") == [None if k == 3 else walls(k) for k in CASES]


@pytest.mark.parametrize("printed", [r" 2.5e0 \r\n\r\n", r"\357\273\2772.5", "+2.50"])
def test_the_number_may_be_printed_in_any_way(contest, toy, printed):
    toy({"count.sh": f"echo noise >&2; printf '{printed}'"})
    assert Workbench().request(seeds=1).cases[0].features["E"] == 2.5


@pytest.mark.parametrize(
    ("script", "said"),
    [
        ("grep -q ^13 $1 && echo oops >&2 && exit 3; echo 1", "seed 3: exited with code 3: oops"),
        ("echo E = 4", "must print one number, and printed 'E = 4'"),
        ("echo nan", "must print one number"),
        ("exec sleep 100", "still running after"),
        (None, "cannot run ./walls: there is no such program"),
    ],
)
def test_a_command_that_fails_gives_one_error(contest, toy, here, monkeypatch, script, said):
    Workbench().run(), Workbench().run()
    monkeypatch.setattr(sandbox, "TOOL_SECONDS", 0.1 if "sleep" in str(script) else 60)
    toy({"count.sh": script}) if script else Path("walls").unlink()
    for command in ("run", "list", "compare"):
        code, out, err = here(command)
        assert (code, out, err.count("\n")) == (2, "", 1) and "feature E" in err and said in err


@pytest.mark.parametrize(
    "entry", ["3", "{}", '{ command = " " }', '{ comand = "x" }', "{ command = 3 }"]
)
def test_a_bad_entry_names_its_line(contest, toy, entry):
    toy({"ahc022.toml": f"{SETTINGS}[features]\nE = {entry}\n"})
    with pytest.raises(UserError, match="line 11"):
        Workbench()
