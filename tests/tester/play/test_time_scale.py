"""`--time-scale`. A clock is checked against the kernel's own, which the library cannot reach."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from ahc022 import Workbench
from ahc022.tester.core.game import Limits
from ahc022.tester.process.clock import clock_library, scaling_words
from ahc022.visualizer.dashboard.results import Results
from ahc022.visualizer.dashboard.views import VIEWS, Views

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or not shutil.which("g++"), reason="needs Linux and a compiler"
)

# It prints how much real time passes while each clock counts a second, or each wait lasts one.
CLOCKS = """
#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <ctime>
#include <sys/syscall.h>
#include <sys/time.h>
#include <thread>
#include <unistd.h>
using namespace std::chrono;
double real(int id) {
  timespec t;
  syscall(SYS_clock_gettime, id, &t);
  return t.tv_sec + t.tv_nsec * 1e-9;
}
template <class F> void count(int id, F now) {
  double least = 1e9;
  for (int k = 0; k < 3; k++) {
    double began = real(id), first = now(), last;
    while ((last = now()) < first + 0.05) {}
    least = std::min(least, (real(id) - began) / (last - first));
  }
  printf("%f ", least);
}
template <class F> void wait(F pause) {
  count(CLOCK_MONOTONIC, [&, calls = 0]() mutable { return calls++ % 2 ? (pause(), 0.06) : 0; });
}
int main() {
  count(1, [] { return duration<double>(steady_clock::now().time_since_epoch()).count(); });
  count(0, [] { return duration<double>(system_clock::now().time_since_epoch()).count(); });
  count(0, [] { timeval t; gettimeofday(&t, 0); return t.tv_sec + t.tv_usec * 1e-6; });
  count(CLOCK_PROCESS_CPUTIME_ID, [] { return clock() / 1e6; });
  wait([] { usleep(60000); });
  wait([] { std::this_thread::sleep_for(60ms); });
  std::mutex mutex;
  std::unique_lock lock(mutex);
  wait([&] { std::condition_variable().wait_for(lock, 60ms); });
  wait([&] { std::condition_variable().wait_until(lock, system_clock::now() + 60ms); });
}
"""
# It waits for 0.2 s of its clock. Its score rises by N for each doubling of the real time.
TIMED = """
import math, os, time
n, scale = int(input()), int(os.environ.get("AHC022_TIME_SCALE", 10**6)) / 1e6
time.sleep(0.2)
print(1000 + round(n * math.log2(scale)) + int(os.environ.get("MORE", 0)))
"""
PLAY = "--", sys.executable, "-S", "s.py"


def setting(line):
    Path("ahc022.toml").write_text(f"{line}\n{Path('ahc022.toml').read_text()}")


def told(here, *words):
    code, out, err = here(words[0], "--json", *words[1:])
    assert code != 2, err
    return json.loads(out)


@pytest.mark.parametrize("scale", [0.5, 2])
def test_each_clock_and_wait_follows(tmp_path, scale):
    (tmp_path / "clock.so").write_bytes(clock_library())
    (tmp_path / "m.cpp").write_text(CLOCKS)
    subprocess.run(["g++", "-std=c++17", "-pthread", "m.cpp"], cwd=tmp_path, check=True)
    words = [*scaling_words(tmp_path / "clock.so", scale), tmp_path / "a.out"]
    ratios = list(map(float, subprocess.check_output(words).split()))
    assert len(ratios) == 8 and all(0.95 * scale < ratio < 1.9 * scale for ratio in ratios), ratios


def test_the_limit_follows():
    assert Limits(2, 5, 4).in_real_time() == Limits(8, 5)
    assert Limits(2, 5, 0.5).in_real_time() == Limits(1, 5)
    assert Limits(2, 5, 0.25).in_real_time().seconds == pytest.approx(0.6)


def test_the_gain_for_a_doubling_overall_and_by_band(here, toy):
    toy({"s.py": TIMED} | {f"in/{k:04}.txt": f"{10 + k % 2 * 20}\n{k}\n" for k in range(12)})
    Path("ahc022.toml").write_text(Path("ahc022.toml").read_text() + "features = ['N']\n")
    words = "run", "-j", 4, "--time-scale", "2, 0.25,1", "--measure", "total"
    found = told(here, *words, "--name", "t", *PLAY)
    rows = [
        (r["name"], r["score"], r["gain"] and r["gain"]["difference"]) for r in found["time_scales"]
    ]
    assert rows == [("t-x0.25", 960, None), ("t-x1", 1000, 20), ("t-x2", 1020, 20)]
    half = 2.201 * np.std([10, 30] * 6, ddof=1) / 12**0.5
    assert [*found["gain"].values()] == pytest.approx([20, 20 - half, 20 + half], rel=1e-4)
    gains = {name: gain["difference"] for name, gain in found["bands"].items()}
    assert (found["by"], gains) == ("N", pytest.approx({"10": 10, "30": 30}))
    assert found["time_scales"][2]["seconds"] >= 0.4
    said = " ".join(here(*words, *PLAY)[1].split())
    assert "changes the score by +20.00 (95% interval" in said and "clearly helps" in said


def test_a_scaled_run_is_an_experiment(here, toy):
    toy({"s.py": TIMED})
    told(here, "run", "--name", "usual", *PLAY)
    assert "does not follow" not in here("run", "--name", "long", "--time-scale", 2, *PLAY)[2]
    runs = {run["name"]: run for run in told(here, "list")["runs"]}
    assert (runs["usual"]["relative"], runs["usual"]["best_count"]) == (1, 3)
    assert ("best" in runs["long"]["marks"], runs["long"]["rank"]) == (False, None)
    assert "name them: long" in here("list")[1] and "at time scale 2" in here("list", "long")[1]
    assert Workbench()["best"].name == "usual"
    for words in (["compare", "usual", "long"], ["compare"], ["report", "usual", "long"]):
        code, _, err = here(*words)
        assert (code, "different time scales" in err) == (2, True)

    setting("time_scale = 2")
    assert Workbench()["best"].name == "long"
    assert [case["score"] for case in told(here, "run", *PLAY)["cases"]] == [1001, 1002, 1003]
    Path("ahc022.toml").write_text(Path("ahc022.toml").read_text().replace("= 2", "= 3"))
    assert "none had the contest's time scale of 3" in here("show", "best")[2]


def test_every_view_and_command_reads_runs_at_several_scales(here, toy):
    toy(
        {
            "s.py": TIMED.replace("0.2", "0.02")
            + "import sys; print('[TRACE] t=1 n=2', file=sys.stderr)"
        }
    )
    setting("features.E = { command = 'cat {in}' }")
    for scales in ("1", "1,2"):
        told(here, "run", "--time-scale", scales, *PLAY)
    results = Results(Workbench)
    for view in VIEWS:
        assert Views(results, results.folders(), {}, (None, None)).sections(view)
    for command in ("show", "report", "rate", "list --cases", "bundle --run latest"):
        assert here(*command.split())[0] == 0, command
    assert told(here, "show", "--seed", 1)["trace"] == {"t": [1], "n": [2]}


def test_a_race_plays_its_opponent_at_its_scale(here, toy):
    toy({"s.py": TIMED})
    told(here, "run", "--name", "old", *PLAY)
    words = "--vs", "best", "--time-scale", 0.25, "--set", "MORE=1", "--measure", "total"
    race = told(here, "run", *words, *PLAY)["race"]
    assert (race["difference"], race["reused"]) == (1, 0)
    assert "time scale of 1" in race["turns_because"]
    assert Workbench()["best"].name == "old"


def test_resuming_tuning_and_bundling_keep_the_scale(here, toy):
    toy({"s.py": TIMED.replace("0.2", "0.02"), "in/0003.txt": "4\n"})
    told(here, "run", "--name", "a", "--time-scale", 2, *PLAY)
    Path("results/a/cases.bin").write_bytes(b"")
    assert "cannot change the time scale" in here("run", "--resume", "a", "--time-scale", 3)[2]
    assert told(here, "run", "--resume", "a")["summary"]["score"] == 1002.5

    toy({"s.py": "import os\nprint(int(os.environ['AHC022_TIME_SCALE']) + int(os.environ['K']))"})
    setting("time_scale = 1.5")
    tune = "tune", "--name", "s", "--param", "K=1,2", "--set", "K=1", "--trials", 2
    assert here(*tune, *PLAY)[0] == 0
    assert "the limits changed" in here(*tune, "--time-scale", 1, *PLAY)[2]
    _, out, err = here("bundle", "--study", "s")
    assert "agree with study s" in out, err


def test_only_the_solver_s_clock_is_scaled(here, toy):
    tester = '#!/bin/sh\necho "Score = 1${AHC022_TIME_SCALE}$("$@")" >&2'
    toy({"tester": tester, "s.sh": "echo ${LD_PRELOAD:+7}"})
    settings = Path("ahc022.toml").read_text()
    Path("ahc022.toml").write_text(
        settings.replace('scorer = "./score {in} {out}"', 'tester = "./tester"')
    )
    assert told(here, "run", "--time-scale", 2, "--", "sh", "s.sh")["summary"]["score"] == 17


def test_a_solver_whose_time_does_not_follow_gains_nothing(here, toy):
    source = '#include <cstdio>\n#include <unistd.h>\nint main() { usleep(300000); puts("5"); }'
    toy({"m.cpp": source})
    subprocess.run(["g++", "-static", "m.cpp"], check=True)
    assert "does not follow" in here("run", "--time-scale", 2, "--", "./a.out")[2]
    found = told(here, "run", "--time-scale", "1,4", "--", "./a.out")
    assert (found["follows"], found["gain"], found["bands"]) == (False, None, {})
    # Games that run out of time at the short scale are no gain either.
    code, out, _ = here("run", "--time-scale", "0.01,4", "--time-limit", 1, "--", "./a.out")
    assert (code, "no gain can be measured" in " ".join(out.split())) == (1, True)
    setting("time_scale = 1.3")
    assert ["does not follow" in here("run", "--", "./a.out")[2] for _ in "12"] == [True, False]


@pytest.mark.parametrize(
    ("words", "named"),
    [
        ("--time-scale 0", "from 0.01 to 100"),
        ("--time-scale nan", "from 0.01 to 100"),
        ("--time-scale 1,2,3,4,5,6,7,8,9", "up to 8"),
        ("--time-scale 1,2 --sweep T=1,2", "only a plain run takes several"),
    ],
)
def test_bad_scales_are_refused(here, toy, words, named):
    code, _, err = here("run", *words.split(), "--", "true")
    assert (code, named in err, Path("results").exists()) == (2, True, False)


def test_macos_is_refused_in_one_line(here, toy, monkeypatch):
    clock_library.cache_clear()
    monkeypatch.setattr("ahc022.tester.process.clock.sys", type("Mac", (), {"platform": "darwin"}))
    assert here("run", "--time-scale", 2, "--", "true")[::2] == (
        2,
        "ahc022: a time scale works only on Linux\n",
    )
