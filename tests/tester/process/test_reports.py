"""`[DATA]` and `[TRACE]` lines, from the solver's stderr to the stored run."""

import json
from pathlib import Path

import numpy as np
import pytest

from ahc022 import Workbench
from ahc022.tester.process.stderr import Reports


def read(text, rng=None):
    reports, stream = Reports(), text.encode()
    cuts = sorted(rng.integers(len(stream), size=50)) if rng else []
    for start, end in zip([0, *cuts], [*cuts, len(stream)], strict=True):
        reports.feed(stream[start:end])
    return reports


@pytest.mark.parametrize("count", [1, 2, 499, 500, 501, 999, 4001, 8193, 30_000])
def test_points_are_thinned_evenly_however_the_stream_is_cut(count):
    text = "".join(f"[TRACE] t={k} square={k * k}\nother words\n" for k in range(count))
    trace = read(text, np.random.default_rng(count)).trace()
    assert trace == read(text).trace() and trace["square"] == [t * t for t in trace["t"]]
    even = np.linspace(0, count - 1, min(count, 500))
    assert (trace["t"][0], trace["t"][-1], len(trace["t"])) == (0, count - 1, len(even))
    assert np.abs(trace["t"] - even).max() <= count / 1000


def test_alternating_and_rare_lines_all_keep_points():
    lines = [
        f"[TRACE] t={k} {'rare' if k % 3001 == 7 else f'T{k % 2}'}={k}\n" for k in range(20_000)
    ]
    trace = read("".join(lines)).trace()
    kept = {name: [x for x in values if x is not None] for name, values in trace.items()}
    assert kept["rare"] == list(range(7, 20_000, 3001)) and trace["t"] == sorted(trace["t"])
    assert sorted(map(len, kept.values())) == [7, 246, 247, 500]


@pytest.mark.parametrize(
    "line",
    [
        "[TRACE] t=0.5 best=-3\r\n",
        "[trace]t = .5,\tbest = -3.0e0",
        "12:00 [TRACE]  t=5e-1; phase=greedy; best=-3; T=nan \r",
        "[TRACE] a log line\n[TRACE] t=+0.5 best=-3\n[TRACE]\n",
    ],
)
def test_a_line_may_be_written_in_any_way(line):
    assert read(line).trace() == {"t": [0.5], "best": [-3]}


def test_endless_names_are_bounded():
    reports = read("".join(f"[DATA] x{k} = 1\n[TRACE] t=1 y{k}=2\n" for k in range(5000)))
    assert (len(reports.data()), len(reports.trace())) == (100, 30)


FLOOD = """#!/bin/sh
lines() { seq $1 $2 | sed 's/.*/[TRACE] t=& Score=& padding=123456789012345678901234567890/'; }
(lines 1 110000; echo "[DATA] hash = 18446744073709551615"; lines 110001 220000) >&2
read n; [ $n != 2 ] && echo "Score = 5"
"""


@pytest.mark.parametrize(
    "judge",
    ['scorer = "cat {out}"', "self_scored = true", 'tester = "./tester"'],
    ids=["scorer", "self", "tester"],
)
def test_a_flood_keeps_its_points_its_data_and_its_score(toy, here, judge):
    problem = f'[problem]\ninputs = "in"\nobjective = "max"\n{judge}\n'
    toy({"ahc022.toml": f'command = "./solve"\ntime_limit = 100\n{problem}', "solve": FLOOD})
    toy({"tester": '#!/bin/sh\necho "[DATA] turns = 3" >&2; "$@" >&2'})
    here("run", "--seeds", "0,1")
    shown = json.loads(here("show", "--seed", 0, "--json")[1])
    [case] = shown["cases"]
    assert (case["score"], case["data"]["hash"]) == (5, 2**64 - 1)
    assert ("turns" in case["data"]) == ("tester" in judge)
    assert shown["trace"] == case["trace"] and set(case["trace"]["padding"]) == {
        int("1234567890" * 3)
    }
    assert shown["trace"]["Score"] == pytest.approx(np.linspace(1, 220_000, 500), abs=100)
    assert "padding" not in Workbench()["latest"].rows()[1]["message"]
    assert Path("results", shown["name"], "logs.bin").stat().st_size < 20_000


def test_races_and_rescored_runs_keep_their_traces(toy):
    toy({"solve": '#!/bin/sh\nread n; echo "[TRACE] t=1 n=$n" >&2; echo $n'})
    Workbench().run(name="a", command="./solve")
    Workbench().race("a", name="b", both=True, command="./solve")
    toy({"score": '#!/bin/sh\necho "Score = 1$(cat "$2")"'})
    Workbench().rescore(["a"], name="c")
    assert [Workbench()[name].trace(2) for name in "abc"] == [{"t": [1], "n": [3]}] * 3
