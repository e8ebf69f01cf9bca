"""A batch plays a copy of the project, so nothing that happens to the project changes it."""

import json
import resource
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace
from zipfile import ZipFile

import pytest

from ahc022 import Workbench
from ahc022.tester.project import files as project_files
from ahc022.tester.store.folder import Store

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


def playing(*command):
    """A batch that stays open. Calling what it gives plays the first case, for its score."""
    return Workbench().evaluator(command=command, seeds=0, measure="total", time_limit=100, jobs=1)


def snapshot_of(*command, **keys):
    """The `files.json` of a new run, with these keys in its settings."""
    write({"ahc022.toml": "".join(f"{k} = {list(v)}\n" for k, v in keys.items()) + SETTINGS})
    run = Workbench().run(command=command, seeds=0, time_limit=100, jobs=1)
    return SimpleNamespace(**json.loads(Path("results", run.name, "files.json").read_text()))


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
    with playing(*(word.replace("{home}", str(Path.cwd())) for word in command)) as play:
        write(dict.fromkeys([*files, "tools/scale", "score"], "9"))
        assert play({}) == 7
        for name in [*files, "score"]:
            Path(name).unlink()
        assert play({}) == 7


def test_links_are_followed_into_the_copy():
    write({"../lib/main.py": "import util", "../lib/util.py": "print(open('w/x').read())"})
    write({"../weights/x": "7"})
    for link, target in {"main.py": "../lib/main.py", "w": "../weights", "loop": "."}.items():
        Path(link).symlink_to(target)
    with playing(sys.executable, "main.py") as play:
        write(dict.fromkeys(["../lib/main.py", "../lib/util.py", "../weights/x"], "9"))
        assert play({}) == 7


def test_what_is_not_copied_is_still_found(monkeypatch, caplog):
    monkeypatch.setattr(project_files, "MAX_BYTES", 1000)
    write(
        {".hidden/a": "1", "../up": "2", "env/pyvenv.cfg": "", "env/c": "3", "big": "4" + " " * 999}
    )
    with playing("sh", "-c", "cat .hidden/a ../up env/c big") as play:
        assert play({}) == 1234
    assert "big will be read in place" in caplog.text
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


def test_what_a_solver_writes_reaches_the_user_and_the_scorer_s_does_not(caplog):
    write({"log": "old\n", "state": "old", "mine": "old", "vis.html": "my own"})
    script = "echo game >> log; mkdir -p d; echo n > d/new; echo s > state; echo s > mine; echo 1"
    with playing("sh", "-c", script) as play:
        play({}), play({})
        write({"log": "old\nnote\n", "mine": "edited"})
    found = {name: Path(name).read_text() for name in ("log", "d/new", "state", "mine", "vis.html")}
    assert found == {
        "log": "old\nnote\ngame\ngame\n",
        "d/new": "n\n",
        "state": "s\n",
        "mine": "edited",
        "vis.html": "my own",
    }
    assert Path(caplog.text.split()[-1]).read_text() == "s\n"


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


def test_data_that_a_solver_rewrites_is_not_taken_for_a_log(caplog):
    write({"best": "1"})
    with playing("sh", "-c", "printf 12 > best; echo 1") as play:
        play({})
        write({"best": "7"})
    assert Path("best").read_text() == "7"
    assert Path(caplog.text.split()[-1]).read_text() == "12"


def test_a_program_named_through_a_linked_folder_is_played_from_the_copy():
    write({"s": "#!/bin/sh\necho 7"})
    Path("../link").symlink_to(Path.cwd())
    with playing(str(Path.cwd().with_name("link") / "s")) as play:
        write({"s": "#!/bin/sh\necho 9"})
        assert play({}) == 7


def test_a_read_only_project_with_a_private_file():
    write({"my data/重み": "7", "token": "secret"})
    for name, mode in {"my data/重み": 0o444, "my data": 0o555, "token": 0o600}.items():
        Path(name).chmod(mode)
    with playing("cat", "my data/重み") as play:
        assert play({}) == 7
    stored = Path("results/.files", snapshot_of("true").files["token"][0])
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


def test_the_scorer_finds_what_the_solver_wrote(here):
    settings = SETTINGS.replace("{out}", "answers/{SEED04}.txt")
    write({"ahc022.toml": f"command = 'sh s.sh > answers/{{SEED04}}.txt'\n{settings}"})
    write({f"answers/{k:04}.txt": "1" for k in range(3)})
    for score in (2, 3):
        write({"s.sh": f"echo {score}"})
        assert scores(here, "--name", f"v{score}") == [score] * 3
    write({"s.sh": "echo 7"})
    assert Workbench().race("v2", measure="total").difference.mean == 5
    assert Workbench().compare("v2", "v3", measure="total").difference.mean == 1
    assert Path("answers/0001.txt").read_text() == "7\n"


@pytest.mark.parametrize("exists", [False, True])
def test_the_scorer_finds_a_file_beside_the_settings_too(here, exists):
    write(
        {"score": '#!/bin/sh\necho "Score = $(cat answer)"'} | ({"answer": "9"} if exists else {})
    )
    assert scores(here, "--", "sh", "-c", "cat > answer") == [1, 2, 3]


def test_a_batch_has_one_copy_of_a_large_file(here):
    write(
        {"video": "x" * 2**21, "score": '#!/bin/sh\nsleep 0.2; echo "Score = $(stat -Lc %i video)"'}
    )
    assert len(set(scores(here, "-j", 3, "--", "true"))) == 1


def test_an_old_version_writes_nothing_into_the_project(here):
    script = "echo {0} | tee out/$1.txt .last .cache/last plain; mkdir -p new; echo {0} > new/x"
    write({"s.sh": script.format(1), "out/0000.txt": "", ".last": "", ".cache/last": ""})
    scores(here, "--name", "old", "--", "sh", "s.sh", "{SEED04}")
    written = [path for path in Path().rglob("*") if path.is_file() and path.read_bytes() == b"1\n"]
    written = [path for path in written if path.parts[0] != "in"]
    write(dict.fromkeys(written, "mine"))
    race = Workbench().race("old", command="echo 5", measure="total", time_limit=99)
    assert (race.difference.mean, len(written)) == (4, 7)
    assert {path.read_text() for path in written} == {"mine"}


@pytest.mark.parametrize("name", ["sol.pth", "__editable___sol_finder.py"])
def test_a_package_that_is_installed_from_the_project_is_played_from_the_copy(here, name):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", ".venv"], check=True)
    [packages] = Path(".venv").glob("lib/*/site-packages")
    line = (
        f"{Path.cwd()}/src" if name == "sol.pth" else f"MAPPING = {{'sol': '{Path.cwd()}/src/sol'}}"
    )
    write({packages / name: line, "src/sol/__main__.py": "print(100)"})
    command = [".venv/bin/python", "-m", "sol"]
    scores(here, "--name", "v1", "--", *command)
    write({"src/sol/__main__.py": "print(50)"})
    assert Workbench().race("v1", command=command, measure="total").difference.mean == -50


def test_uv_is_kept_from_installing_the_copy_into_the_users_environment(here):
    command = ["sh", "-c", "echo ${UV_NO_SYNC:-2}"]
    assert scores(here, "--", *command) == [2] * 3
    write({".venv/pyvenv.cfg": ""})
    assert scores(here, "--", *command) == [1] * 3


def test_an_opponent_that_plays_todays_library_is_noticed(here):
    write({"s": "#!/bin/sh\n. ../lib", "../lib": "echo 100"})
    scores(here, "--name", "v1", "--", "./s")
    write({"../lib": "echo 50"})
    err = here("run", "--vs", "v1", "--time-limit", 100, "--", "./s")[2]
    assert "v1 no longer gives its stored scores" in err


@pytest.mark.parametrize("script", ["yes | head -c 99999 > book", "yes | head -c 99999 >> book"])
def test_a_full_disk_leaves_the_users_file_whole(caplog, script):
    write({"book": "old\n"})
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    try:
        with playing("sh", "-c", f"{script}; echo 1") as play:
            play({})
            resource.setrlimit(resource.RLIMIT_FSIZE, (5000, usual[1]))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    kept = Path(caplog.text.split()[-1])
    assert (Path("book").read_text(), kept.stat().st_size >= 99999) == ("old\n", True)
    assert not list(Path().glob(".*"))
    shutil.rmtree(kept.parent)


@pytest.mark.parametrize("how", ["ignored", "in an ignored folder", "unreadable"])
def test_a_secret_is_played_but_never_shown_or_bundled(here, how):
    name = "keys/login.py" if "folder" in how else "login.py"
    write(
        {
            name: "SCORE = 7  # hunter2",
            ".gitignore": "" if how == "unreadable" else name.split("/")[0],
        }
    )
    write({"s.py": f"from {name[:-3].replace('/', '.')} import SCORE; print(SCORE)"})
    Path(name).chmod(0o600 if how == "unreadable" else 0o644)
    subprocess.run(["git", "init", "-q"], check=True)
    write({"ahc022.toml": f"sources = ['.']\n{SETTINGS}"})
    assert scores(here, "--name", "a", "--", sys.executable, "-B", "s.py") == [7] * 3
    listed = here("source", "a")[1]
    assert "s.py" in listed and "login.py" not in listed
    assert not any("login" in name for name in ZipFile("results/a/source.zip").namelist())
    code, _, err = here("bundle", "--run", "a", "-o", "../sent.py")
    assert (code, "login.py is not bundled" in err, Path("../sent.py").exists()) == (2, True, False)
    here("source", "a", "--restore", "old")
    staged = subprocess.check_output(["git", "add", "--all", "--dry-run"], text=True)
    assert "old/s.py" in staged and "results/" not in staged and f"old/{name}" not in staged

    write({"ahc022.toml": f"sources = ['{name}']\n{SETTINGS}"})
    scores(here, "--name", "b", "--", sys.executable, "-B", "s.py")
    assert "login.py" in here("source", "b")[1]


def test_a_project_that_git_ignores_whole_still_has_source(here):
    write({"../.gitignore": "*", "s.sh": "echo 1"})
    subprocess.run(["git", "init", "-q", ".."], check=True)
    scores(here, "--name", "a", "--", "sh", "s.sh")
    assert "s.sh" in here("source", "a")[1]


def test_source_names_a_data_file_that_differs_between_two_runs(here):
    for name, weight in ("a", "1"), ("b", "2"):
        write({"s.sh": "cat weight.bin", "weight.bin": weight})
        scores(here, "--name", name, "--", "sh", "s.sh")
    assert here("source", "a", "b")[1:] == (
        "",
        "No source file differs.\nThese other files differ: weight.bin\n",
    )


def test_a_script_runs_as_in_the_users_terminal(here):
    write({"ahc022.toml": f"command = '[[ 1 ]] && echo {{1..3}} | tr -d \" \"'\n{SETTINGS}"})
    assert scores(here) == [123] * 3
