"""A restored folder plays the run's solver, with its values."""

import json
import os
import resource
import shutil
from functools import partial
from pathlib import Path

import pytest

SETTINGS = """# mine
command = "./s"
jobs = 1
time-limit = 100
[set]
K = 1
[problem]
inputs = "in"
scorer = "./score {in} {out}"
objective = "max"
features = ["N"]
"""
SHIFT_JIS_NAME = os.fsdecode("メモ.cpp".encode("cp932"))


@pytest.fixture(autouse=True)
def project(toy):
    toy({"ahc022.toml": SETTINGS, "s": "#!/bin/sh\necho $((K * $(cat data/w)))", "data/w": "10"})


def scores(here, *words):
    code, out, err = here("run", "--json", *words)
    assert code == 0, out + err
    return [case["score"] for case in json.loads(out)["cases"]]


def restored_scores(here, monkeypatch, folder):
    code, _, err = here("source", "a", "--restore", folder)
    assert code == 0, err
    monkeypatch.chdir(folder)
    return scores(here)


@pytest.mark.parametrize("folder", ["old", "../別の 場所/old"])
def test_the_values_and_weights_come_back(here, toy, monkeypatch, folder):
    toy({"params.toml": "K = 2\n[[rule]]\nN = [2, 2]\nK = 5"})
    assert scores(here, "--name", "a", "--params", "params.toml") == [20, 50, 20]
    toy({"s": "#!/bin/sh\necho 1", "data/w": "3", "params.toml": "K = 9"})
    assert restored_scores(here, monkeypatch, folder) == [20, 50, 20]
    assert Path("ahc022.toml").read_text().startswith("# mine")


@pytest.mark.parametrize(
    ("start", "words"),
    [
        (".", ["sh", "t.sh"]),
        (".", ["{home}/t.sh"]),
        (".", ["../other/t.sh"]),
        (".", ["sh", "-c", "./t.sh; cat .hidden"]),
        ("sub", ["./t.sh"]),
    ],
)
def test_a_command_line_s_solver_comes_back(here, toy, monkeypatch, start, words):
    scripts = ["t.sh", "../other/t.sh", "sub/t.sh"]
    toy(dict.fromkeys(scripts, "#!/bin/sh\necho $K") | {".hidden": ""})
    home = Path.cwd()
    monkeypatch.chdir(start)
    scores(here, "--name", "a", "--set", "K=7", "--", *(w.format(home=home) for w in words))
    toy({home / name: "#!/bin/sh\necho 1" for name in scripts})
    assert restored_scores(here, monkeypatch, home.with_name("old")) == [7, 7, 7]


def test_modes_names_and_links_survive_and_secrets_stay_behind(here, toy):
    toy({SHIFT_JIS_NAME: "// memo\n", "lib/a.py": "", ".env": "TOKEN"})
    Path("lib/a.py").chmod(0o400)
    Path("b.py").symlink_to("lib/a.py")
    scores(here, "--name", "a")
    assert "メモ.cpp" in here("source", "a")[1]
    for _ in range(2):
        assert here("source", "a", "--restore", "../old")[0] == 0
    assert Path("../old", SHIFT_JIS_NAME).read_text() == "// memo\n"
    assert [Path("../old", name).stat().st_mode & 0o777 for name in ("s", "b.py")] == [0o755, 0o400]
    assert Path("../old/b.py").readlink() == Path("lib/a.py")
    assert not Path("../old/.env").exists()


def test_a_diff_names_a_shift_jis_file_by_its_own_bytes(desk, here, toy):
    for name in "ab":
        toy({SHIFT_JIS_NAME: f"{name}\n"})
        scores(here, "--name", name)
    done = desk.call("source", "a", "b", "--results", Path("results").absolute(), errors="replace")
    assert (done.returncode, "-a\n+b\n" in done.stdout) == (0, True)


def test_into_its_own_project_only_the_source_and_values_go(here, toy):
    scores(here, "--name", "a", "--set", "K=4")
    toy({"s": "#!/bin/sh\necho 1", "notes.md": "new"})
    assert here("source", "a", "--restore", ".")[0] == 2
    assert not Path("params.toml").exists()
    out = here("source", "a", "--restore", ".", "--force")[1]
    assert (Path("ahc022.toml").read_text(), Path("notes.md").read_text()) == (SETTINGS, "new")
    assert scores(here, *out.split("ahc022 run")[1].split()) == [40, 40, 40]


def test_a_restored_folder_is_no_part_of_later_runs(here):
    scores(here, "--name", "a")
    here("source", "a", "--restore", "old")
    scores(here, "--name", "b")
    a, b = (json.loads(here("show", name, "--json")[1])["version"] for name in "ab")
    assert (a, here("source", "a")[1]) == (b, here("source", "b")[1])
    shutil.rmtree("old")
    here("source", "b", "--restore", "new")
    assert not Path("new/old").exists()


def test_every_replaced_file_is_named_and_copied_unless_a_run_holds_it(here, toy):
    toy({"idea.py": "# draft"})
    scores(here, "--name", "a", "--set", "K=4")
    toy({"s": "#!/bin/sh\necho 1"})
    scores(here, "--name", "b")
    toy({"idea.py": "# a day of work", "params.toml": "K = 37"})
    refusal = here("source", "a", "--restore", ".")[2]
    out = here("source", "a", "--restore", ".", "--force")[1]
    for name in ("s", "idea.py", "params.toml"):
        assert f"{name} exists and differs" in refusal and f"Replaced {name}\n" in out
    [copies] = Path("results/.written").iterdir()
    kept = {path.name: path.read_text() for path in copies.iterdir()}
    assert kept == {"idea.py": "# a day of work", "params.toml": "K = 37"} and str(copies) in out


def test_a_full_disk_restores_nothing(desk, here, toy):
    toy({"a.py": "old", "z.py": "#" * 9000})
    scores(here, "--name", "a")
    toy({"a.py": "new", "z.py": "new"})
    desk.folder = Path.cwd()
    small = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (8000, 8000))
    done = desk.call("source", "a", "--restore", ".", "--force", preexec_fn=small)
    assert (done.returncode, Path("a.py").read_text(), Path("z.py").read_text()) == (
        2,
        "new",
        "new",
    )


def test_a_parameter_that_was_set_since_is_left_out(here, toy):
    toy({"s": "#!/bin/sh\necho ${T:-1}"})
    scores(here, "--name", "a")
    toy({"ahc022.toml": SETTINGS.replace("K = 1", "K = 1\nT = 5")})
    out = here("source", "a", "--restore", ".")[1]
    assert (scores(here), scores(here, *out.split("ahc022 run")[1].split())) == ([5] * 3, [1] * 3)
