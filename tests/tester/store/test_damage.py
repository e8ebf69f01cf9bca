"""A damaged file is named and never gives a wrong number, and a resumed run is whole again."""

import json
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ahc022.solver.errors import UserError
from ahc022.tester.core.game import Outcome
from ahc022.tester.store.folder import Store
from ahc022.tester.store.writer import RunWriter

FIXTURES = Path(__file__).parents[1] / "fixtures"
WAYS = {
    "cut": lambda data, at, size: data[:at],
    "zeros to the end": lambda data, at, size: data[:at].ljust(len(data), b"\0"),
    "some zeros": lambda data, at, size: (data[:at] + bytes(size) + data[at + size :])[: len(data)],
    "flip": lambda data, at, size: data[:at] + bytes([data[at] ^ 4]) + data[at + 1 :],
}


def readings(run):
    """Everything that can be read, by name."""
    found = {}

    def read(name, how, *arguments):
        with suppress(UserError):
            found[name] = how(*arguments)

    read("plan", lambda: run.plan)
    read("source", run.source)
    for row, game in enumerate(run.case_dicts()):
        seed, notes = game["seed"], (game.pop("message"), game.pop("data"))
        found[seed, "game"] = game
        if any(notes):
            found[seed, "notes"] = notes
        for part in ("input", "output", "stderr"):
            read((seed, part), getattr(run, part), row)
    return found


@pytest.mark.parametrize("sample", ["format-1-contest", "format-2"])
@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(data=st.data())
def test_damage_at_any_byte(sample, data):
    """Format 1 has no checks, so it is promised only the ways of a crash; JSON can be edited."""
    original = FIXTURES / sample / "stored"
    truth = readings(Store(original).open("full"))
    files = sorted([*original.glob("full/*"), *original.glob(".*/*")])
    file = data.draw(st.sampled_from(files) | st.sampled_from(sorted(original.glob("full/*.bin"))))
    ways = list(WAYS)[: 2 if sample != "format-2" else 3 if file.suffix == ".json" else 4]
    content = file.read_bytes()
    at, size = data.draw(st.integers(0, len(content) - 1)), data.draw(st.integers(1, 200))
    damaged = WAYS[data.draw(st.sampled_from(ways))](content, at, size)
    with tempfile.TemporaryDirectory() as folder:
        store = Store(shutil.copytree(original, Path(folder, "results")))
        (store.root / file.relative_to(original)).write_bytes(damaged)
        assert "stopped" in [run.name for run in store.runs()]
        try:
            store.repair("full")
            found = readings(store.open("full"))
            writer = RunWriter(store.root / "full")
        except UserError as error:
            refusal = str(error)
        else:
            refusal = None
        if refusal:
            assert (sample, file.name in refusal) == ("format-1-contest", True)
            return
        assert found == {name: truth[name] for name in found}
        whole = Store(original).open("full")
        if sample != "format-2":  # which is read, and never played on
            with writer:
                return
        with writer:
            for index in writer.run.lacking:
                game = whole.case_dicts()[index]
                told = {
                    name: game[name] for name in ("status", "score", "seconds", "message", "data")
                }
                logs = {"output": whole.output(index), "stderr": whole.stderr(index)}
                writer.add(index, Outcome(**told, **logs, key=whole.plan[index].key))
        mended = store.open("full")
        assert not mended.lacking
        for row in range(4):
            assert (mended.output(row), mended.data) == (whole.output(row), whole.data)
            assert mended.cases["score"][row] == whole.cases["score"][row]


DAMAGE = {
    "missing": lambda path: path.unlink(),
    "cut": lambda path: path.write_bytes(path.read_bytes()[:5]),
    "zeros": lambda path: path.write_bytes(bytes(path.stat().st_size)),
    "other JSON": lambda path: path.write_text('{"format": 2, "files": 3}'),
}
FILES = ["run.json", "plan.json", "cases.bin", "logs.bin", "source.zip", "files.json"]


@pytest.mark.parametrize("way", DAMAGE)
@pytest.mark.parametrize("name", [*FILES, "../.inputs/*", "../.files/*"])
def test_every_file_is_named_and_resume_plays_the_rest(here, monkeypatch, name, way):
    monkeypatch.chdir(shutil.copytree(FIXTURES / "format-2", "project"))
    paths = list(Path("stored/stopped").glob(name))
    for path in paths:
        DAMAGE[way](path)
    said = ""
    for words in ("list", "show full", "show stopped --json", "source stopped", "compare"):
        code, _, err = here(*words.split())
        assert code == 0 or words not in ("list", "show full")
        said += err
    code, out, err = here("run", "--resume", "stopped", "--json")
    assert [case["score"] for case in json.loads(out)["cases"]] == [30, 33, 0, 39]
    assert any(f"{path.name} is" in said + err for path in paths)
    assert here("show", "stopped", "--seed", 0)[::2] == (0, "")


def test_a_lost_program_that_has_changed_since_is_refused_by_name(here, monkeypatch):
    monkeypatch.chdir(shutil.copytree(FIXTURES / "format-2", "project"))
    shutil.rmtree("stored/.files")
    Path("weight").write_text("2")
    code, _, err = here("run", "--resume", "stopped")
    assert (code, "It held weight" in err) == (2, True)
    assert here("source", "stopped", "--restore", "old")[0] == 0
    assert Path("old/solver.sh").read_bytes() == Path("solver.sh").read_bytes()
