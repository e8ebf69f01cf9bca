import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import optuna
import pytest

from ahc022.cli import main
from ahc022.tester.tuning import storage

pytestmark = pytest.mark.usefixtures("contest")
SMALL = "--param X=2,8 --cases 4 --replay 8"
FIXTURE = Path(__file__).parent / "format-1"


@pytest.fixture
def old():
    """A study that 0.1.0 stored, and was killed in, with the project that it played."""
    shutil.copytree(FIXTURE, ".", dirs_exist_ok=True)
    for size in range(60):
        Path("in", f"{size:04}.txt").write_text(f"{size}  7\n")
    folder = Path("results/studies/old")
    shutil.copytree("study", folder)
    with closing(sqlite3.connect(folder / storage.DATABASE)) as database:
        database.executescript((folder / "study.sql").read_text())
    return folder


def test_format_1_opens(old):
    stored = storage.load(Path("results"), "old")
    assert stored.verdict["best"] == stored.best_values("all cases")[0]
    assert (stored.trials, stored.uncovered) == (8, 0)
    url = f"sqlite:///{old / storage.DATABASE}"
    assert optuna.load_study(study_name="all cases", storage=url).best_params["X"] > 6


def test_a_transaction_is_stored_whole_or_not_at_all():
    with storage.joined(Path("results/studies/s"), {"cases": {"all": ""}}) as studies:

        def stored():
            return storage.load(Path("results"), "s").searches["all"].trials

        with storage.transaction():
            trial = studies["all"].ask({"x": optuna.distributions.IntDistribution(1, 1)})
        with pytest.raises(SystemExit), storage.transaction():
            trial.set_user_attr("kind", "full")
            studies["all"].tell(trial, 1.0)
            raise SystemExit
        [kept] = stored()
        assert (kept.state.name, kept.params, kept.user_attrs) == ("RUNNING", {"x": 1}, {})


def test_format_1_is_not_resumed_but_hands_on_its_best_trials(old, tune):
    line = "--param X=0:10.0 --cases 8 --replay 8 --trials 5"
    refused = tune(f"{line} --name old")
    assert refused["status"] == 2 and "--name old-2 --from old" in refused["stderr"]
    assert tune(f"{line} --name old-2 --from old")["best"]["X"] == pytest.approx(8, abs=0.5)


def test_a_study_keeps_its_limit_and_its_files_when_the_contest_gains_a_generator(tune):
    line = "--param X=0:10.0 --cases 8 --replay 8 --name s --trials 3"
    tune(line, "--time-limit", "4")
    Path("ahc022.toml").write_text(Path("ahc022.toml").read_text() + "generator = 'echo {SEED}'\n")
    assert "the limits changed" in tune(line, "--time-limit", "2")["stderr"]
    assert (
        tune(line)["covers"] == 6 and storage.identity(Path("results/studies/s"))["limits"][0] == 4
    )


@pytest.mark.parametrize("harm", ["empty", "cut", "zeros"])
def test_a_damaged_file_is_named_and_blocks_nothing_else(tune, capsys, harm):
    tune(f"{SMALL} --name whole")
    whole = Path("results/studies/whole")
    [replay] = whole.glob("replays/*")
    fatal = {storage.MANIFEST: True, storage.DATABASE: True, replay.relative_to(whole): False}
    for k, (file, stops) in enumerate(fatal.items()):
        path = shutil.copytree(whole, whole.with_name(f"s{k}")) / file
        content = path.read_bytes()
        kept = {"empty": b"", "cut": content[: len(content) // 2], "zeros": bytes(len(content))}
        path.write_bytes(kept[harm])
        report = tune(f"{SMALL} --name s{k}")
        assert f"{path} is damaged" in report["stderr"] and report["status"] == 2 * stops
    (whole / storage.VERDICT).write_bytes(kept[harm])
    stored = storage.load(Path("results"), "whole")
    assert (stored.verdict, stored.trials, len(stored.damage)) == (None, 3, 1)
    assert tune(f"{SMALL} --name new --from s0")["best"] == {"X": 8}
    assert main(["run", "--seeds", "0"]) == main(["list"]) == 0
