"""A batch plays a copy of the project, so nothing that happens to the project changes it."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from ahc022.tester.batch import project_files
from ahc022.tester.batch.command_solver import CommandSolver
from ahc022.tester.batch.runner import BatchRunner
from ahc022.tester.batch.setup import Job, Setup, current
from ahc022.tester.commands.options.contest import Contest
from ahc022.tester.core.game import Limits
from ahc022.tester.core.solver import Project
from ahc022.tester.store.folder import Store
from ahc022.tester.store.snapshot import FileStore

SCORER = '#!/bin/sh\necho drawn > vis.html; echo "Score = $(($(cat "$2") * $(cat tools/scale)))"'
SETTINGS = '[problem]\ninputs = "in"\nscorer = "./score {in} {out}"\nobjective = "max"\n'


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
        Path(name).chmod(0o755)


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch, here):
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    write({"ahc022.toml": SETTINGS, "score": SCORER, "tools/scale": "1"})
    write({f"in/{k:04}.txt": f"{k + 1}\n" for k in range(3)})


def runner_of(*command, **project):
    home, contest = Path.cwd(), Contest()
    setup = Setup(contest.problem, Limits(100), FileStore(home / "results"))
    solver = CommandSolver(command, Project(home, home, inputs=home / "in", **project))
    return BatchRunner(setup, [current(solver, setup)])


def snapshot_of(*command, **project):
    return runner_of(*command, **project).entrants[0].snapshot


def play(runner):
    [(_, outcome)] = runner.play([Job(runner.setup.problem.case_of(b"1\n", 0))])
    assert outcome.status == "AC", outcome.message
    return outcome.score


def scores(here, *words):
    code, out, err = here("run", "--json", "-j", 1, "--time-limit", 100, *words)
    assert code == 0, out + err
    return [case["score"] for case in json.loads(out)["cases"]]


@pytest.mark.parametrize(
    ("command", "files"),
    [
        (["./s"], {"s": "#!/bin/sh\ncat data/deep/weights", "data/deep/weights": "7"}),
        (["bin/s"], {"bin/s": '#!/bin/sh\ncat "$(dirname "$0")/w"', "bin/w": "7"}),
        (["sh", "wrap"], {"wrap": "target/release/s", "target/release/s": "#!/bin/sh\necho 7"}),
        ([sys.executable, "-m", "s"], {"s.py": "import pkg.a", "pkg/a.py": "print(7)"}),
        (["sh", "-c", "{home}/s"], {"s": "#!/bin/sh\necho 7"}),
        (["../other/s"], {"../other/s": "#!/bin/sh\necho 7"}),
        (["sh", "-c", "../other/s; true"], {"../other/s": "#!/bin/sh\necho 7"}),
        ([".build/s"], {".build/s": "#!/bin/sh\necho 7"}),
    ],
)
def test_no_edit_or_deletion_reaches_a_batch(command, files):
    write(files)
    with runner_of(*(word.replace("{home}", str(Path.cwd())) for word in command)) as runner:
        write(dict.fromkeys([*files, "tools/scale", "score"], "9"))
        assert play(runner) == 7
        for name in [*files, "score"]:
            Path(name).unlink()
        assert play(runner) == 7


def test_links_are_followed_into_the_copy():
    write({"../lib/main.py": "import util", "../lib/util.py": "print(open('w/x').read())"})
    write({"../weights/x": "7"})
    for link, target in {"main.py": "../lib/main.py", "w": "../weights", "loop": "."}.items():
        Path(link).symlink_to(target)
    with runner_of(sys.executable, "main.py") as runner:
        write(dict.fromkeys(["../lib/main.py", "../lib/util.py", "../weights/x"], "9"))
        assert play(runner) == 7


def test_what_is_not_copied_is_still_found(monkeypatch, capfd):
    monkeypatch.setattr(project_files, "MAX_BYTES", 1000)
    write(
        {".hidden/a": "1", "../up": "2", "env/pyvenv.cfg": "", "env/c": "3", "big": "4" + " " * 999}
    )
    with runner_of("sh", "-c", "cat .hidden/a ../up env/c big") as runner:
        assert play(runner) == 1234
    assert "big will be read in place" in capfd.readouterr().err
    assert "big" in snapshot_of("true", data=("big",)).files


def test_secrets_results_and_build_products_stay_out_unless_named(here):
    write(dict.fromkeys([".env", ".git/config", "lib/.key", "lib/a.hpp", "out/0001.txt"], "x"))
    write(dict.fromkeys(["target/release/deps/a", "target/release/a", "old/plan.json"], "x"))
    write({"old/run.json": "{}"})
    scores(here, "--", "echo", "1")
    expected = {"ahc022.toml", "score", "tools/scale", "lib/a.hpp", "target/release/a"}
    assert set(snapshot_of("true").files) == expected
    for pattern in (".", "*", "**/*"):
        taken = snapshot_of("true", sources=(pattern,)).files
        assert not [name for name in taken if name.startswith((".", "results", "lib/."))]
    assert set(snapshot_of("true", data=(".env",)).files) == {*expected, ".env"}


def test_what_a_solver_writes_reaches_the_user_and_the_scorer_s_does_not(capfd):
    write({"log": "old\n", "state": "old", "mine": "old", "vis.html": "my own"})
    script = "echo game >> log; mkdir -p d; echo n > d/new; echo s > state; echo s > mine; echo 1"
    with runner_of("sh", "-c", script) as runner:
        play(runner), play(runner)
        write({"log": "old\nnote\n", "mine": "edited"})
    found = {name: Path(name).read_text() for name in ("log", "d/new", "state", "mine", "vis.html")}
    assert found == {
        "log": "old\nnote\ngame\ngame\n",
        "d/new": "n\n",
        "state": "s\n",
        "mine": "edited",
        "vis.html": "my own",
    }
    assert Path(capfd.readouterr().err.split()[-1]).read_text() == "s\n"


def test_the_version_follows_code_and_data_but_not_logs_or_the_scorer():
    write({"s.py": "import util", "util.py": "", "model": "1"})

    def version():
        return snapshot_of("python3", "s.py", data=("model",)).version

    first = version()
    write(
        {
            "warn.log": "x",
            "submit.py": "# Written by `ahc022 bundle`",
            "score": SCORER + "\n# rebuilt",
        }
    )
    assert version() == first
    write({"util.py": "# edited"})
    second = version()
    write({"model": "2"})
    assert len({first, second, version()}) == 3


def test_resume_plays_the_stored_version_even_in_a_moved_project(here, monkeypatch):
    write({"s": "#!/bin/sh\ncat w", "w": "7"})
    scores(here, "--name", "a", "--", "./s")
    records = Path("results/a/cases.bin")
    records.write_bytes(records.read_bytes()[: records.stat().st_size // 3])
    write({"w": "8", "tools/scale": "2"})
    Path("s").unlink()
    monkeypatch.chdir(Path.cwd().rename(Path.cwd().with_name("moved")))
    assert scores(here, "--resume", "a") == [7, 7, 7]


def test_programs_are_shared_and_go_with_their_last_run(here):
    write({"s": "#!/bin/sh\necho 7"})
    scores(here, "--name", "a", "--", "./s")
    first = set(Path("results/.files").iterdir())
    write({"s": "#!/bin/sh\necho 8"})
    scores(here, "--name", "b", "--", "./s")
    assert len(set(Path("results/.files").iterdir()) - first) == 1
    subprocess.run([sys.executable, "-m", "ahc022", "remove", "b"], check=True)
    assert set(Path("results/.files").iterdir()) == first


@pytest.mark.parametrize("mark", ["{T}", "'{T}'", '"{T}"', '"${T}"', '"$T"'])
@pytest.mark.parametrize("value", ["250", "a b;'c\" $HOME *"])
def test_a_parameter_arrives_as_given(here, mark, value):
    script = f"printf %s {mark} >&2; echo 1"
    scores(here, "--seeds", 0, "--name", "a", "--set", f"T={value}", "--", "sh", "-c", script)
    assert Store(Path("results")).open("a").stderr(0).decode() == value


def test_a_variable_left_in_the_shell_is_no_parameter(here, monkeypatch):
    monkeypatch.setenv("T", "77")
    write({"p.toml": "[[rule]]\nN = [2, 2]\nT = 5", "ahc022.toml": SETTINGS + 'features = ["N"]'})
    assert scores(here, "--params", "p.toml", "--", "sh", "-c", "echo ${T:-1}") == [1, 5, 1]


def test_the_build_gets_fixed_parameters_and_refuses_others(here):
    write({"ahc022.toml": f"build = 'echo ${{W:-1}} > w'\ncommand = 'cat w'\n{SETTINGS}"})
    assert scores(here, "--set", "W=7") == [7, 7, 7]
    write({"in/0003.txt": "4\n"})
    code, _, err = here("tune", "--param", "W=1:9")
    assert (code, "the build command uses the parameter W" in err) == (2, True)


def test_a_command_can_open_its_case_by_seed(here):
    write(
        {"ahc022.toml": "command = 'echo $(($(cat in/{SEED04}.txt) * 10 + {SEED}))'\n" + SETTINGS}
    )
    assert scores(here) == [10, 21, 32]
    assert sorted(path.read_text() for path in Path("in").iterdir()) == ["1\n", "2\n", "3\n"]


@pytest.mark.parametrize(
    "texts", [("# S #\n", "#  S #\n"), ("a b\nc\n", "a\nb c\n"), ("a\n", "a \n")]
)
def test_each_input_is_played_with_its_own_bytes(here, texts):
    shutil.rmtree("in")
    write({"in/0.txt": texts[0], "in/1.txt": texts[1]})
    scores(here, "--name", "a", "--", "sh", "-c", "cat >&2; echo 1")
    run = Store(Path("results")).open("a")
    assert (run.stderr(0).decode(), run.stderr(1).decode()) == texts
    assert len(set(run.cases["key"])) == 2


def test_a_seed_means_its_file_whatever_else_is_there(here):
    write({"in/0001 - Copy.txt": "8", "in/0002 (1).txt": "8", "in/notes.txt": "9"})
    assert scores(here, "--seeds", "1,2", "--", "cat") == [2, 3]


def test_features_added_later_apply_to_stored_runs(here):
    scores(here, "--name", "a", "--", "cat")
    write({"ahc022.toml": f'[features]\nsquare = "N ^ 2"\n{SETTINGS}features = ["N"]'})
    cases = json.loads(here("show", "--json", "--where", "square / N > 1")[1])["cases"]
    assert [(case["N"], case["square"]) for case in cases] == [(2, 4), (3, 9)]


def test_the_settings_are_found_from_a_subfolder(here, monkeypatch):
    write({"deep/er/s": "#!/bin/sh\necho 7"})
    monkeypatch.chdir("deep/er")
    assert scores(here, "--", "./s") == [7, 7, 7]
    assert len(Store(Path("../../results")).names()) == 1


def test_workers_share_no_file_that_a_scorer_writes_over(here):
    scorer = 'cp "$2" scratch; sleep 0.1; echo "Score = $(cat scratch)"'
    write({"score": f"#!/bin/sh\n{scorer}", "scratch": "from a call by hand"})
    assert scores(here, "-j", 3, "--", "cat") == [1, 2, 3]


def test_data_that_a_solver_rewrites_is_not_taken_for_a_log(capfd):
    write({"best": "1"})
    with runner_of("sh", "-c", "printf 12 > best; echo 1") as runner:
        play(runner)
        write({"best": "7"})
    assert Path("best").read_text() == "7"
    assert Path(capfd.readouterr().err.split()[-1]).read_text() == "12"


def test_a_program_named_through_a_linked_folder_is_played_from_the_copy():
    write({"s": "#!/bin/sh\necho 7"})
    Path("../link").symlink_to(Path.cwd())
    with runner_of(str(Path.cwd().with_name("link") / "s")) as runner:
        write({"s": "#!/bin/sh\necho 9"})
        assert play(runner) == 7


def test_a_read_only_project_with_a_private_file():
    write({"my data/重み": "7", "token": "secret"})
    for name, mode in {"my data/重み": 0o444, "my data": 0o555, "token": 0o600}.items():
        Path(name).chmod(mode)
    with runner_of("cat", "my data/重み") as runner:
        assert play(runner) == 7
    stored = Path("results/.files", runner.entrants[0].snapshot.files["token"].digest)
    assert stored.stat().st_mode & 0o077 == 0


def test_bulk_is_read_in_place(monkeypatch):
    monkeypatch.setattr(project_files, "MAX_DATA_BYTES", 1000)
    write({f"cases/{k:04}.txt": "1" for k in range(100)} | {"cases/seeds.txt": "0"})
    write({f"photos/{k}.jpg": "" for k in range(400)} | {"video": "x" * 1001, "lib/w": "7"})

    def tops():
        return {name.split("/")[0] for name in snapshot_of("true").files}

    assert tops() & {"cases", "photos", "video", "lib"} == {"photos", "lib"}
    monkeypatch.setenv("HOME", str(Path.cwd()))
    assert tops() & {"photos", "lib"} == {"lib"}
