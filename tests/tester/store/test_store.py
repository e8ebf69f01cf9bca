import json
import zlib
from pathlib import Path

import pytest

from ahc022.solver.errors import UserError
from ahc022.solver.table import Rule
from ahc022.tester.core.case import Case
from ahc022.tester.core.game import Outcome
from ahc022.tester.core.problem import Problem
from ahc022.tester.problems.ahc022.generator import input_of
from ahc022.tester.problems.ahc022.protocol import replay
from ahc022.tester.store.folder import Store
from ahc022.tester.store.layout import RunInfo, record_of
from ahc022.tester.store.writer import RunWriter

PROBLEM = Problem("toy", ("N",))
INFO = RunInfo(
    record_of(PROBLEM), "2027-01-01", 3, ("./a.out",), (Rule({"T": 1.5}, {"N": (1, 2)}),)
)
PLAN = [
    Case(2**64 - 1 - n, {"N": n}, file=f"{n}.txt", key=n, packed=zlib.compress(b"%d\n" % n))
    for n in range(3)
]


def outcome(n):
    return Outcome("AC", 10 + n, data={"x": n}, output=b"out%d" % n, stderr=b"\xff", key=n)


def stored(root, name="a", order=(2, 0, 1)):
    with Store(root).create(name, INFO, PLAN, {"src/main.c": b"int"}) as writer:
        for n in order:
            writer.add(n, outcome(n))
    return Store(root).open(writer.run.name)


def test_a_run_gives_back_what_it_was_given_in_the_planned_order(tmp_path):
    run = stored(tmp_path)
    assert (run.info, run.source()) == (INFO, {"src/main.c": b"int"})
    assert (run.cases["score"].tolist(), run.data) == ([10, 11, 12], {"x": [0, 1, 2]})
    row = run.row_of(2**64 - 2)
    assert (run.input(row), run.output(row), run.stderr(row)) == (b"1\n", b"out1", b"\xff")


@pytest.mark.parametrize("torn", [1, 40])
def test_a_torn_write_costs_only_its_own_case(tmp_path, torn):
    path = stored(tmp_path).path
    (path / "cases.bin").write_bytes((path / "cases.bin").read_bytes()[:-torn])
    (path / "logs.bin").write_bytes((path / "logs.bin").read_bytes()[:-5])
    assert [case["score"] for case in Store(tmp_path).open("a").case_dicts()] == [10, 12]
    with RunWriter(path) as writer:
        writer.add(1, outcome(1))
    run = Store(tmp_path).open("a")
    assert [run.output(row) for row in range(3)] == [b"out0", b"out1", b"out2"]


def test_names_are_never_reused(tmp_path):
    stored(tmp_path)
    with pytest.raises(UserError, match="taken"):
        stored(tmp_path, order=())
    assert len(Store(tmp_path).open("a").cases) == 3
    assert len({stored(tmp_path, None).name for _ in range(3)}) == 3


@pytest.mark.parametrize("name", ["", "..", "a/b", "Latest", "best", "a\nb", "x" * 200])
def test_bad_names(tmp_path, name):
    with pytest.raises(UserError, match="name"):
        stored(tmp_path, name)


def test_a_run_being_played_can_be_neither_resumed_nor_removed(tmp_path):
    stored(tmp_path, "other")
    with RunWriter(stored(tmp_path).path) as writer:
        with pytest.raises(UserError, match="being played"):
            RunWriter(writer.run.path)
        with pytest.raises(UserError, match="being played"):
            Store(tmp_path).remove(["other", "a"])
    assert Store(tmp_path).names() == ["a", "other"]


def test_inputs_stay_as_long_as_a_run_needs_them(tmp_path):
    stored(tmp_path, "a")
    kept = stored(tmp_path, "b")
    Store(tmp_path).remove(["a"])
    assert kept.input(2) == b"2\n"
    Store(tmp_path).remove(["b"])
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == [".lock"]


def test_a_damaged_run_keeps_the_inputs_and_hinders_no_removal(tmp_path):
    stored(tmp_path, "a")
    (stored(tmp_path, "b").path / "run.json").write_text("{")
    Store(tmp_path).remove(["a"])
    assert (Store(tmp_path).names(), len(list(tmp_path.glob(".inputs/*")))) == (["b"], 3)


def test_a_study_named_as_a_run_is_explained(tmp_path):
    (tmp_path / "studies" / "s").mkdir(parents=True)
    with pytest.raises(UserError, match="s is a study"):
        Store(tmp_path).remove(["s"])


def test_a_later_format_is_refused_by_name(tmp_path):
    path = stored(tmp_path).path / "run.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format": 99}))
    with pytest.raises(UserError, match="format 99"):
        Store(tmp_path).open("a")


def test_format_1_opens():
    run = Store(Path(__file__).parents[1] / "fixtures" / "format-1").open("sample")
    assert run.cases[["seed", "S", "status"]].tolist() == [(3, 4, "AC"), (1, 289, "RE")]
    assert run.info.params[0].values["STEP"] == "9"
    assert run.messages[1] == "exited with code 1: ValueError: my own bug"
    result = replay(input_of(run.case(0)), run.output(0)).referee.result()
    assert (result.score, result.placement) == (run.cases["score"][0], run.cases["placement"][0])
    assert list(run.source()) == ["rogue.py"]
