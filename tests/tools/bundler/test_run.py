"""`bundle --run`: each file is also built and played here, apart from the command's own check."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from random import Random

import pytest

from ahc022.bundler.variants import variants
from ahc022.cli import main
from ahc022.solver.table import Rule, values_for
from ahc022.tester.core.conditions import inside

CONTEST = """
[features]
ratio = "max(Q // N, 1, 0) + Q % 2 / 2 ** 3"
[problem]
inputs = "in"
scorer = "cat {out}"
score_pattern = '(\\d+)'
objective = "max"
features = ["N", "Q"]
"""
INPUTS = ["1 2\n", "2 4\n", "3 21\n", "4 8\n"]
BANDS = "T = 1\n[[rule]]\nN = [2, 3]\nT = 2\n[[rule]]\nratio = [7.125, inf]\nT = 3\n"

# Every solver prints N * 1000 + T * 100 + its argument * 10 + 7, where 7 comes from a library.
CPP = {
    "ahc022.toml": 'build = "g++ -O0 -Ilib -DONLINE_JUDGE -DBASE=3 -o a.out main.cpp more.cpp"\n'
    'command = "./a.out {K}"',
    "main.cpp": """#ifdef LOCAL
#include "seven.hpp"
#include "debug_that_is_not_here.hpp"
#endif
#include <seven.hpp>
#include "lib/seven.hpp"
/* #include "broken.hpp"
#include "broken.hpp" */
#include <cstdio>
#include <cstdlib>
int T = getenv("T") ? atoi(getenv("T")) : 0;  // 温度
int one();
int main(int argc, char* argv[]) {
  int n;
  scanf("%d", &n);
  printf("%d\\n", n * 1000 + T * 100 + atoi(argv[1]) * 10 + seven() * one());
}""".encode("cp932"),
    "more.cpp": '#include "lib/deep/four.h"\nint one() { return four - 3; }',
    "lib/seven.hpp": '\ufeff#pragma once\r\n#include "deep/four.h"\r\n'
    "inline int seven() { return four + BASE; }",
    "lib/deep/four.h": "// four\n#ifndef FOUR\n#define FOUR\nconst int four = 4;\n#endif",
    "broken.hpp": "#error never",
}
RUST = {
    "ahc022.toml": 'build = "cargo build -q --offline"\ncommand = "target/debug/a {K} 2> log"',
    "Cargo.toml": '[package]\nname = "my-sol"\nversion = "0.1.0"\nedition = "2021"\n'
    '[dependencies]\ntiny = { path = "tiny" }',
    "src/bin/a/main.rs": """//! The solver.
#![allow(unused)]
use my_sol::{parts::four, twice};
mod own;
#[path = "../../extra.rs"]
mod extra;
// mod missing;
fn main() {
    let text = std::io::read_to_string(std::io::stdin()).unwrap();
    let n: i32 = text.split(' ').next().unwrap().parse().unwrap();
    let t: i32 = std::env::var("T").map_or(0, |t| t.parse().unwrap());
    let k: i32 = std::env::args().nth(1).unwrap().parse().unwrap();
    let _ = ('{', "mod own; }");
    println!("{}", n * 1000 + t * 100 + k * 10 + four() + twice!(own::deep::ONE) + extra::one());
}""",
    "src/bin/a/own.rs": "pub mod deep;",
    "src/bin/a/own/deep.rs": "pub const ONE: i32 = 1;",
    "src/extra.rs": 'pub fn one() -> i32 { include_str!("one.txt").trim().parse().unwrap() }',
    "src/one.txt": "1\n",
    "src/lib.rs": "pub mod parts;\npub const TWO: i32 = 2;",
    "src/parts/mod.rs": "pub fn four() -> i32 { crate::TWO * tiny::TWO }\n"
    "#[macro_export]\nmacro_rules! twice { ($x:expr) => { $x * $crate::TWO }; }",
    "tiny/Cargo.toml": '[package]\nname = "tiny"\nversion = "0.1.0"',
    "tiny/src/lib.rs": "pub const TWO: i32 = 2;",
}
PYTHON = {
    "ahc022.toml": f'command = "{sys.executable} main.py --k={{K}}"',
    "main.py": '''"""The solver."""
from __future__ import annotations
import os, sys
from lib.parts import seven
T = int(os.environ.get("T", 0))
if __name__ == "__main__":
    print(int(input().split()[0]) * 1000 + T * 100 + int(sys.argv[1][4:]) * 10 + seven())
''',
    "lib/parts/__init__.py": "from .. import four\nfrom .three import *\n"
    "seven = lambda: four.N + N",
    "lib/parts/three.py": "N = len('''\\n'\\\\''')",
    "lib/four.py": "N = 4",
    "unused.py": "not Python",
}
SOLVERS = {
    "cpp": (CPP, "g++ -o alone s.cpp", "./alone"),
    "rs": (RUST, "rustc --edition 2021 -o alone s.rs", "./alone"),
    "py": (PYTHON, "true", f"{sys.executable} s.py"),
}


@pytest.fixture
def ahc022(tmp_path, monkeypatch, capfd):
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")

    def call(line):
        return main(line.split()), "".join(capfd.readouterr())

    return call


def start(ahc022, files, options="--set T=5 K=6"):
    files = files | {"ahc022.toml": f"time_limit = 100\njobs = 1\n{files['ahc022.toml']}{CONTEST}"}
    for name, text in (files | {f"in/{k}.txt": text for k, text in enumerate(INPUTS)}).items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    code, said = ahc022(f"run --name a {options}")
    assert code == 0, said


@pytest.mark.parametrize("suffix", SOLVERS)
def test_the_stored_source_with_a_study_s_rules(ahc022, tmp_path, suffix):
    files, build, play = SOLVERS[suffix]
    if not shutil.which(build.split()[0]):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {build.split()[0]}")
    start(ahc022, files)
    for name in files.keys() - {"ahc022.toml"}:
        Path(name).write_text("edited since")
    Path("bands.toml").write_text(BANDS)
    code, said = ahc022(f"bundle --run a --params bands.toml -o ../s.{suffix}")
    assert (code, "The scores agree" in said) == (0, True), said

    subprocess.run(build.split(), cwd=tmp_path, check=True)
    played = [  # through a pipe, as under an interactive judge
        subprocess.check_output(play.split(), input=text, text=True, cwd=tmp_path, env={})
        for text in INPUTS
    ]
    assert list(map(int, played)) == [1167, 2267, 3367, 4167]


def test_the_run_s_own_values_are_the_default(ahc022):
    start(ahc022, PYTHON)
    assert "agree with run a on 4 cases" in ahc022("bundle --run best")[1]
    assert (
        subprocess.check_output([sys.executable, "submission.py"], input=b"9", env={}) == b"9567\n"
    )
    assert ahc022("bundle --run a --set T=1")[0] == 0
    assert "did not write it" in ahc022("bundle --run a -o main.py")[1]
    assert "name the run" in ahc022("bundle")[1]


PRINTS_T = 'extern "C" int printf(const char*, ...);\nint main() { printf("%d", T); }'
MAKEFILE = """all: other sol
other: other.cpp
\tg++ -DT=1 -o other other.cpp
sol: main.o seven.o
\tg++ -o sol $^
%.o: %.cpp
\tg++ -Ideep/lib -DBASE=$(T)0 -c $<
"""


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"ahc022.toml": 'build = "g++ -DT={T} m.cpp"\ncommand = "./a.out"', "m.cpp": PRINTS_T}, 5),
        (
            {
                "ahc022.toml": 'build = "cd s && g++ -DT=${T}$K m.cpp"\ncommand = "s/a.out"',
                "s/m.cpp": PRINTS_T,
            },
            56,
        ),
        (
            {
                "ahc022.toml": 'build = "make -s -C s"\ncommand = "s/sol"',
                "s/Makefile": MAKEFILE,
                "s/other.cpp": PRINTS_T,
                "s/main.cpp": f"#include <t.h>\n{PRINTS_T}",
                "s/deep/lib/t.h": "int seven();\n#define T BASE + seven()",
                "s/seven.cpp": "int seven() { return 7; }",
            },
            57,
        ),
    ],
)
def test_the_build_s_macros_have_the_run_s_values(ahc022, files, expected):
    start(ahc022, files)
    code, said = ahc022("bundle --run a")
    assert code == 0, said
    subprocess.run(["g++", "-o", "alone", "submission.cpp"], check=True)
    assert int(subprocess.check_output(["./alone"], env={})) == expected
    code, said = ahc022("bundle --run a --set T=4")
    assert (code, "the build of run a uses T" in said) == (2, True)


def test_a_command_that_starts_in_another_folder(ahc022):
    settings = f'command = "cd py && {sys.executable} m.py {{K}}"'
    start(ahc022, {"ahc022.toml": settings, "py/m.py": "import sys\nprint(sys.argv[1])"})
    assert ahc022("bundle --run a")[0] == 0
    assert subprocess.check_output([sys.executable, "submission.py"], env={}) == b"6\n"


def test_restoring_a_run_leaves_a_later_submission_alone(ahc022):
    start(ahc022, PYTHON)
    ahc022("bundle --run a --no-check")
    ahc022("run --name b --set T=1 K=2")
    ahc022("bundle --run b --no-check")
    submission = Path("submission.py").read_text()
    assert ahc022("source b --restore . --force")[0] == 0
    assert Path("submission.py").read_text() == submission


@pytest.mark.parametrize(
    "files",
    [
        {
            "ahc022.toml": f'command = "{sys.executable} m.py"',
            "m.py": "import os\nprint(os.environ.get('T', 1))",
        },
        {
            "ahc022.toml": 'build = "g++ m.cpp"\ncommand = "./a.out"',
            "m.cpp": "#include <stdio.h>\n#include <stdlib.h>\n"
            'int main() { puts(getenv("T") ? getenv("T") : "1"); }',
        },
    ],
)
def test_a_rule_on_a_formula_that_divides_by_zero(ahc022, files, monkeypatch):
    start(ahc022, files, "")
    settings = Path("ahc022.toml")
    settings.write_text(settings.read_text().replace("ratio =", 'r = "Q / (N - 1)"\nratio ='))
    Path("b.toml").write_text("[[rule]]\nr = [4, inf]\nT = 5")
    monkeypatch.setenv("T", "9")  # left over in the shell
    code, said = ahc022("bundle --run a --params b.toml")
    rows = sorted(re.findall(r"(?m)^ +(\d) +(\d) +(\d)$", said))
    assert (code, list(map("".join, rows))) == (0, ["011", "155", "255", "311"]), said


def test_standard_output_gets_only_the_file(ahc022):
    start(ahc022, PYTHON)
    ahc022("bundle --run a --no-check")
    words = [sys.executable, "-m", "ahc022", "bundle", "--run", "a", "-o"]
    for name in ("-", "/dev/stdout"):
        assert subprocess.check_output([*words, name]) == Path("submission.py").read_bytes()
    done = subprocess.run([*words, "-", "--set", "T=x"], capture_output=True)
    assert (done.returncode, done.stdout) == (1, b"")


def test_a_file_that_plays_otherwise_is_reported(ahc022):
    solver = "import os\nprint(open('w').read() if os.path.exists('w') else 1)"
    start(ahc022, PYTHON | {"main.py": solver, "w": "5"})
    code, said = ahc022("bundle --run a")
    assert (code, "do not agree" in said) == (1, True)


def test_parameters_that_the_judge_s_build_would_not_read_are_reported(ahc022):
    source = """extern "C" { char* getenv(const char*) throw(); int puts(const char*); }
int main() {
#ifdef LOCAL
  if (getenv("T")) return puts("2") < 0;
#endif
  puts("1");
}"""
    settings = 'build = "g++ -DLOCAL main.cpp"\ncommand = "./a.out"'
    start(ahc022, {"ahc022.toml": settings, "main.cpp": source})
    code, said = ahc022("bundle --run a")
    assert (code, "never reads T" in said) == (2, True)


def test_a_run_of_our_solver(ahc022):
    assert ahc022("run --name a --warm --seeds 1 --set pattern=sample --time-limit 100")[0] == 0
    assert "on all 4 cases. The scores agree with run a on 1 case." in ahc022("bundle --run a")[1]


def test_a_file_over_the_limit_is_refused(ahc022):
    start(ahc022, PYTHON | {"lib/four.py": f"N = 4  # {'x' * 2**19}"})
    code, said = ahc022("bundle --run a")
    assert (code, "the judge allows" in said, Path("submission.py").exists()) == (2, True, False)


def test_the_first_variant_that_holds_has_the_table_s_values():
    rng = Random(0)
    for _ in range(200):
        table = [
            Rule(
                {rng.choice("ab"): k},
                {name: sorted(rng.choices(range(5), k=2)) for name in "NM" if rng.random() < 0.6},
            )
            for k in range(5)
        ]
        found, case = variants(table, (), (), bool), {"N": rng.randrange(5), "M": rng.randrange(5)}
        first = next(variant for variant in found if inside(case, variant.ranges))
        assert first.env == {name: str(v) for name, v in values_for(table, case).items()}
