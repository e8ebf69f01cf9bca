"""Formulas in parameters, from `run` to a file that is built and played alone."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from ahc022.cli import main
from ahc022.tester.workbench import Workbench

CONTEST = """
time_limit = 100
jobs = 1
[features]
ratio = "Q / N"
[problem]
inputs = "in"
scorer = "cat {out}"
score_pattern = '(\\d+)'
objective = "max"
features = ["N", "Q"]
"""
INPUTS = ["10 13\n", "50 13\n", "128 4\n", "30 0\n"]
VALUES = """
A = "3000/N"
B = "round(N/20)"
C = "Q / 128"
D = "-ratio / 1e5 * 0.7"
E = "N * 123456.789"
F = "floor(0.7 * N - 6) + Q % 5 + (N/25)**-2.5 * 0"
G = "text(3000/N)"
H = "1e-11 * log(N)"
[[rule]]
N = [100, 200]
A = "sqrt(Q)"
B = "2-opt"
"""
EXPECTED = [  # worked out with a calculator
    "300 0 0.101562 -9.1e-06 1234568 4 3000/N 2.30259e-11 --a=300,0",
    "60 2 0.101562 -1.82e-06 6172839 32 3000/N 3.91202e-11 --a=60,2",
    "2 2-opt 0.03125 -2.1875e-07 15802469 87 3000/N 4.85203e-11 --a=2,2-opt",
    "100 2 0 0 3703704 15 3000/N 3.4012e-11 --a=100,2",
]

# Each solver scores its input's N, and shows its parameters on stderr.
C = """#include <stdio.h>
#include <stdlib.h>
int main(int argc, char **argv) {
  const char *names[] = {"A", "B", "C", "D", "E", "F", "G", "H"};
  int n;
  if (scanf("%d", &n) == 1) printf("%d\\n", n);
  for (int k = 0; k < 8; k++) fprintf(stderr, "%s ", getenv(names[k]));
  fprintf(stderr, "%s", argv[1]);
}"""
RUST = """fn main() {
    let text = std::io::read_to_string(std::io::stdin()).unwrap();
    println!("{}", text.split(' ').next().unwrap());
    for name in ["A", "B", "C", "D", "E", "F", "G", "H"] {
        eprint!("{} ", std::env::var(name).unwrap());
    }
    eprint!("{}", std::env::args().nth(1).unwrap());
}"""
PYTHON = """import os, sys
values = [os.environ.get(name) for name in "A B C D E F G H".split()]
int(os.environ.get("F", 0))
if sys.argv[1:] != ["ONLINE_JUDGE"]:
    print(input().split()[0])
    print(*values, *sys.argv[1:], end="", file=sys.stderr)
"""
SOLVERS = {
    "c": (C, "gcc -O2 -march=native {} -lm -o a.out", "./a.out"),
    "cpp": (C, "g++ -O2 -march=native -Wall -Werror {} -o a.out", "./a.out"),
    "rs": (RUST, "rustc --edition 2021 {} -o a.out", "./a.out"),
    "py": (PYTHON, "", f"{sys.executable} {{}}"),
}


@pytest.fixture
def ahc022(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)

    def call(line, *more):
        return main([*line.split(), *more]), " ".join("".join(capfd.readouterr()).split())

    return call


def start(suffix="py", arguments="", inputs=INPUTS):
    source, build, command = SOLVERS[suffix]
    if build and not shutil.which(build.split()[0]):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {build.split()[0]}")
    file = f"main.{suffix}"
    Path("in").mkdir()
    settings = f'build = "{build.format(file)}"\ncommand = "{command.format(file)} {arguments}"'
    files = {file: source, "ahc022.toml": settings + CONTEST, "p.toml": VALUES}
    for name, text in (files | {f"in/{k}.txt": text for k, text in enumerate(inputs)}).items():
        Path(name).write_text(text)


def edit(path, old, new):
    text = Path(path).read_text()
    assert old in text
    Path(path).write_text(text.replace(old, new))


def shown(name):
    run = Workbench().store.open(name)
    return [run.stderr(row).decode() for row in range(len(run.cases))]


def first_words(name):
    return [text.split()[0] for text in shown(name)]


def alone(words, text):
    return subprocess.run(words, input=text, text=True, capture_output=True, env={}).stderr


@pytest.mark.parametrize("suffix", SOLVERS)
def test_a_run_and_its_bundled_file_give_the_same_text(ahc022, suffix):
    start(suffix, "--a={A},{B}")
    assert ahc022("run --name a --params p.toml")[0] == 0
    assert shown("a") == EXPECTED
    code, said = ahc022(f"bundle --run a -o s.{suffix}")
    assert (code, "The scores agree" in said) == (0, True), said
    _, build, command = (part.replace("{}", f"s.{suffix}", 1) for part in SOLVERS[suffix])
    subprocess.run(build.split() or [*command.split(), "ONLINE_JUDGE"], input=b"", check=True)
    assert [alone(command.split(), text) for text in INPUTS] == EXPECTED


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run --set A=3000/n", "cannot use n. It can use N, Q, ratio"),
        ("run --set A=N/Q", "has no value on a case with N=30, Q=0"),
        ("run --sweep A=1,N/Q", "has no value"),
        ("run --vs a --set A=N/Q", "has no value"),
        ("bundle --run a --no-check --set A=N/Q", "has no value"),
    ],
)
def test_a_bad_formula_is_refused_before_any_game(ahc022, line, message):
    start()
    ahc022("run --name a")
    code, said = ahc022(line)
    assert (code, message in said) == (2, True), said
    assert [run.name for run in Workbench().store.runs()] == ["a"]


def test_the_build_gets_plain_text_and_numbers_but_no_formula(ahc022):
    start()
    edit("ahc022.toml", 'build = ""', 'build = "echo {C} {G} > built"')
    assert ahc022("run --params p.toml --set C=4")[0] == 0
    assert Path("built").read_text() == "4 3000/N\n"
    for line in ("run --set C=2*N", "bundle --run latest --set C=2*N"):
        assert "the build command uses the parameter C" in ahc022(line)[1]


def test_a_sweep_takes_formulas_with_commas_and_spaces(ahc022):
    start()
    assert ahc022("run --name s --sweep", "A=min(N, max(Q, 20)), 2 * N B=1")[0] == 0
    assert first_words("s-1") == ["10", "20", "20", "20"]
    assert first_words("s-2") == ["20", "100", "256", "60"]


def test_a_formula_on_a_computed_feature_is_given_as_code(ahc022):
    start()
    edit("ahc022.toml", "[features]", '[features]\nwalls = { command = "echo 7" }')
    assert ahc022("run --name a --set A=round(N/walls) B=1")[0] == 0
    assert first_words("a") == ["1", "7", "18", "4"]
    code, said = ahc022("bundle --run a")
    assert (code, said.endswith("formulas: A = round(N / walls);")) == (2, True), said


def test_a_run_whose_feature_is_gone_is_not_read_as_text(ahc022):
    start()
    ahc022("run --name a --set A=ratio/2")
    edit("ahc022.toml", "ratio =", "other =")
    for line in ("bundle --run a", "run --vs a --seeds 0-3"):
        assert "run a computes A from ratio" in ahc022(line)[1]


def test_text_in_an_earlier_run_stays_text(ahc022):
    start()
    ahc022("run --name a --set A=text(3000/N) B=text(9/n)")
    edit("results/a/run.json", '"format": 4', '"format": 3')
    for text in ("3000/N", "9/n"):
        edit("results/a/run.json", f"text({text})", text)
    Path("results/a/cases.bin").write_bytes(b"")
    assert "cannot change the parameters" in ahc022("run --resume a --set A=3000/N B=1")[1]
    assert ahc022("run --resume a")[0] == 0
    assert first_words("a") == ["3000/N"] * 4
    assert ahc022("run --vs a --both --set A=3000/N")[0] == 0
    assert ahc022("bundle --run a")[0] == 0
    assert alone([sys.executable, "submission.py"], "5 5").startswith("3000/N 9/n ")


def test_a_study_keeps_a_formula_and_an_earlier_one_keeps_its_text(ahc022):
    start(inputs=[f"{n} 1\n" for n in range(1, 13)])
    tune = "tune --param B=1,2 --trials 2 --cases 4 --replay 4 --name"
    for _ in range(2):
        assert ahc022(f"{tune} new --set A=3000/N")[0] == 0
    assert ahc022("bundle --study new --no-check")[0] == 0
    assert alone([sys.executable, "submission.py"], "5 5").split()[0] == "600"
    shutil.copytree("results/studies/new", "results/studies/old")
    Path("results/studies/old/solver.json").unlink()
    for line in (f"{tune} old --set A=3000/N", "bundle --study old"):
        code, said = ahc022(line)
        assert (code, 'write A = "text(3000/N)"' in said) == (2, True), said


def test_our_solver_rounds_an_integer_and_keeps_to_its_range(ahc022):
    run = "run --warm --time-limit 100 --seeds 1 --fix L=10,N=61,S=4 --set pattern=code"
    for name, arm in (("a", "N/22"), ("b", "3"), ("c", "2")):
        assert ahc022(f"{run} code_arm={arm} --name {name}")[0] == 0
    a, b, c = (Workbench().store.open(name).output(0) for name in "abc")
    assert a == b != c
    assert "got 6 from its formula on a case with N=61" in ahc022(f"{run} code_arm=N/10")[1]
    assert "got 5 from its formula on a case with N=100" in ahc022("bundle --run a")[1]
    code, said = ahc022("bundle --run a --set code_arm=min(N/22,4)")
    assert (code, "The scores agree" in said) == (0, True), said
