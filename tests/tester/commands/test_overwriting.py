"""One rule for every command that writes a file."""

import os
import shutil
from pathlib import Path

import pytest

from ahc022.solver.errors import UserError
from ahc022.tester.core.output import Output

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "format-1"
TUNE = "tune --param K=1:9 --trials 1 --cases 2 -o mine.toml"
# The words, the file, and whether the command replaces its own earlier output.
COMMANDS = [
    ("gen 0-1 -d mine", "mine/0001.txt", True),
    ("show --csv mine.csv", "mine.csv", True),
    ("show --export mine", "mine/out/0003.txt", False),
    ("vis", "vis.html", True),
    ("vis -o mine.png", "mine.png", True),
    ("report", "report.html", True),
    ("recommend -o mine.txt", "mine.txt", True),
    ("source sample --restore mine", "mine/rogue.py", False),
    ("bundle --no-check", "Main.py", True),
    ("init", "ahc022.toml", False),
]
MINE = b"# mine\n"


@pytest.mark.parametrize(("command", "name", "again"), COMMANDS)
def test_a_command_replaces_only_its_own_unchanged_output(here, command, name, again):
    shutil.copytree(FORMAT_1, "results")
    words, path = command.split(), Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(MINE)
    code, _, err = here(*words)
    assert (code, "--force" in err, path.read_bytes()) == (2, True, MINE)
    assert here(*words, "--force")[0] == 0
    assert path.read_bytes() != MINE
    if again:
        assert here(*words)[0] == 0
    path.write_bytes(edited := path.read_bytes() + MINE)
    assert (here(*words)[0], path.read_bytes()) == (2, edited)


def test_tune_refuses_before_it_plays_and_can_tune_a_table_in_place(here, toy):
    toy({"mine.toml": "K = 3\nOTHER = 1\n", "in/0003.txt": "4\n"})
    solver = "--", "sh", "-c", "echo ${K:-1}"
    assert here(*TUNE.split(), *solver)[0] == 2
    assert not Path("results/studies").exists()
    assert here(*TUNE.split(), "--params", "mine.toml", *solver)[0] == 0
    assert "OTHER = 1" in Path("mine.toml").read_text()
    assert here(*TUNE.split(), *solver)[0] == 0


@pytest.mark.parametrize(
    ("command", "name"), [("report", "report.html"), ("bundle --no-check", "Main.py")]
)
def test_a_page_or_bundle_from_elsewhere_is_known_by_its_start(here, monkeypatch, command, name):
    shutil.copytree(FORMAT_1, "results")
    here(*command.split())
    Path(name).write_bytes(Path(name).read_bytes() + b"\n")
    monkeypatch.setenv("XDG_STATE_HOME", str(Path("another machine").absolute()))
    assert here(*command.split())[0] == 0


def test_one_refusal_stops_all_of_gen(here):
    Path("in").mkdir()
    Path("in/0002.txt").write_bytes(MINE)
    assert (here("gen", "0-3")[0], os.listdir("in")) == (2, ["0002.txt"])  # noqa: PTH208


def test_links_and_modes_stay(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    link.symlink_to("real")
    Output("a").write(link, "1")
    real.chmod(0o640)
    Output("a").write(link, "2")
    assert (link.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (True, "2", 0o640)
    with pytest.raises(UserError, match="did not write"):
        Output("b").write(link, "3")
    real.chmod(0o440)
    with pytest.raises(UserError, match="read-only"):
        Output("a").write(link, "3")


def test_an_edit_during_the_work_is_kept(tmp_path):
    (path := tmp_path / "table").write_text("1")
    (output := Output("a")).allow(path)
    output.check(path)
    path.write_text("edited")
    with pytest.raises(UserError):
        output.write(path, "2")


def test_stdout_is_written_to_wherever_it_leads(desk):
    (log := desk.folder / "log").write_bytes(MINE)
    with log.open("a") as file:
        words = "show", "--results", FORMAT_1, "--csv", "/dev/stdout"
        assert desk.start(*words, stdout=file).wait() == 0
    assert log.read_bytes().startswith(MINE + b"seed,")
