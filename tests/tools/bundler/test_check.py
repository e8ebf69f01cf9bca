"""What passes the check passes the judge, and what the judge would refuse is named."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from ahc022.cli import main

PYTHON = f'command = "{sys.executable} main.py"'
CPP = 'build = "g++ -o a.out main.cpp"\ncommand = "./a.out"'
CARGO = 'build = "cargo build -q --offline"\ncommand = "target/debug/sol"'
PACKAGE = '[package]\nname = "{}"\nversion = "0.1.0"\nedition = "2021"\n'
CONTEST = """[problem]
inputs = "in"
scorer = "cat {out}"
score_pattern = '(\\d+)'
objective = "max"
features = ["N"]
"""
BANDS = "T = 1\n[[rule]]\nN = [12, 99]\nT = 2\n"


def needs(program):
    absent = not (shutil.which(program) or os.environ.get("CI"))
    return pytest.mark.skipif(absent, reason=f"needs {program}")


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


@pytest.fixture
def ahc022(tmp_path, monkeypatch, capfd):
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    return lambda line: (main(line.split()), " ".join("".join(capfd.readouterr()).split()))


@pytest.fixture
def bundle(ahc022):
    """Play a project as run `a`, and bundle that."""

    def bundle(settings, files, run="", options="", inputs=4, contest=CONTEST):
        write({f"in/{k}.txt": f"{k + 10}\n" for k in range(inputs)} | files)
        limit = "" if "time_limit" in settings else "time_limit = 100\n"
        write({"ahc022.toml": f"{limit}jobs = 1\n{settings}\n{contest}"})
        code, said = ahc022(f"run --name a {run}")
        assert code != 2, said
        return ahc022(f"bundle --run a {options}")

    return bundle


def passed(result):
    code, said = result
    assert (code, "The scores agree" in said) == (0, True), said
    return said


def failed(result, *words):
    code, said = result
    assert code and "scores agree" not in said and all(word in said for word in words), said


def test_a_case_that_fails_on_both_sides_is_no_agreement(bundle):
    solver = "import os\nprint(int(os.environ['K']))"
    result = bundle(PYTHON, {"main.py": solver}, "--set K=2", "--set K=2.5")
    failed(result, "failed on 4 of 4 cases", "ValueError")


def test_the_cases_that_failed_in_the_run_are_played(bundle):
    result = bundle(PYTHON, {"main.py": "print(5 // (int(input()) != 17))"}, inputs=9)
    failed(result, "failed on 1 of 4 cases", "7 - RE")


def test_more_cases_include_fresh_ones_and_list_the_failures(bundle, ahc022):
    solver = {"main.py": "print(5 // (int(input()) not in (20, 21)))"}
    passed(bundle(PYTHON, solver, "--seeds 0-3", inputs=12))
    assert "accepted on all 8 cases" in passed(ahc022("bundle --run a --check 8"))
    failed(ahc022("bundle --run a --check 50"), "failed on 2 of 12 cases", "10 - RE", "11 - RE")


def test_fresh_cases_come_from_the_generator(bundle):
    generator = """import os, sys
os.makedirs("in", exist_ok=True)
for k, seed in enumerate(open(sys.argv[1])):
    open(f"in/{k:04}.txt", "w").write(seed)"""
    contest = CONTEST.replace('inputs = "in"', f'generator = "{sys.executable} gen.py"')
    files = {"gen.py": generator, "main.py": "print(5 // (int(input()) != 9))"}
    failed(bundle(PYTHON, files, "--seeds 0-3", "--check 10", 0, contest), "1 of 10", "9 - RE")


def test_the_limits_are_the_contest_s_and_are_shown(bundle, ahc022):
    files = {"main.py": "import time\nkept = b'x' * 50 * 2**20\ntime.sleep(0.5)\nprint(1)"}
    result = bundle(f"time_limit = 0.3\n{PYTHON}", files, "--time-limit 100", inputs=1)
    failed(result, "TLE", "of the 0.3 s allowed")
    Path("ahc022.toml").write_text(f"time_limit = 50\nmemory_limit = 500\n{PYTHON}\n{CONTEST}")
    said = passed(ahc022("bundle --run a"))
    assert float(re.search(r"took (\S+) s of the 50 s", said)[1]) >= 0.5
    assert 50 <= int(re.search(r"(\d+) MiB of the 500", said)[1]) < 100


@pytest.mark.parametrize("place", ["'w'", "'{here}/w'", "os.environ['WEIGHTS']"])
def test_the_file_finds_nothing_of_this_machine(bundle, monkeypatch, place):
    monkeypatch.setenv("WEIGHTS", str(Path("w").absolute()))
    solver = f"import os\nprint(open({place.format(here=Path.cwd())}).read())"
    failed(bundle(PYTHON, {"main.py": solver, "w": "5"}), "failed on 4 of 4")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can look into a pipe")
def test_the_input_is_a_pipe_that_the_rules_leave_whole(bundle):
    solver = "import os\nprint(int(open(0).read()) * int(os.environ['T']))"
    passed(bundle(PYTHON, {"main.py": solver, "b.toml": BANDS}, "--params b.toml"))
    assert subprocess.check_output([sys.executable, "submission.py"], input=b"13") == b"26\n"
    shutil.rmtree("results")
    failed(bundle(PYTHON, {"main.py": "import os\nprint(1 + os.lseek(0, 0, 0))"}), "Illegal seek")


def test_a_scorer_that_reads_the_file_which_the_command_wrote(bundle):
    command = f'command = "{sys.executable} main.py > out/{{SEED04}}.txt"'
    contest = CONTEST.replace("cat {out}", "cat in/{SEED}.txt out/{SEED04}.txt")
    contest = contest.replace("(\\d+)", "s(\\d+)")
    files = {"main.py": "print('s' + input())", "out/keep": ""}
    passed(bundle(command, files, contest=contest))


def test_a_solver_that_varies_gets_figures_and_no_false_word(bundle):
    files = {"main.py": "import random\nprint(random.randint(27593, 42859))"}
    code, said = bundle(PYTHON, files)
    assert re.search(r"scores were [\d.]+% \w+ on average .* usually differ by [\d.]+%", said)
    assert "scores agree" not in said
    assert "vary too much to tell" in said if code == 0 else "do not agree" in said  # 1 in 100


def test_scores_far_from_the_run_s_never_agree_even_if_the_solver_now_gives_them(bundle, ahc022):
    write({"../busy": ""})
    solver = (
        f"import os\nprint(27593 if os.path.exists({str(Path('../busy').resolve())!r}) else 42859)"
    )
    bundle(PYTHON, {"main.py": solver}, options="--no-check", inputs=1)
    Path("../busy").unlink()
    code, said = ahc022("bundle --run a")
    assert (code, "agree" in said, "55% from the score of run a" in said) == (0, False, True)


@pytest.mark.parametrize(
    ("settings", "files"),
    [
        (PYTHON, {"main.py": "print(2)"}),
        (PYTHON, {"main.py": "import os\nHEAT = 2\nprint(os.environ.get('K', HEAT))"}),
        pytest.param(
            CPP,
            {
                "main.cpp": "#include <cstdio>\n#include <cstdlib>\n#define GET(x) getenv(#x)\n"
                'int HEAT = 2;\nint main() { printf("%d", HEAT + !GET(K)); }'
            },
            marks=needs("g++"),
        ),
        pytest.param(
            CARGO,
            {
                "Cargo.toml": PACKAGE.format("sol"),
                "src/main.rs": 'fn main() { let _ = std::env::var("K"); #[cfg(not(atcoder))] '
                'let _ = std::env::var("HEAT"); println!("2") }',
            },
            marks=needs("cargo"),
        ),
    ],
)
def test_values_that_the_code_never_reads_are_refused(bundle, settings, files):
    result = bundle(settings, files | {"t.toml": "HEAT = 7"}, options="--params t.toml -o out")
    failed(result, "never reads HEAT", "ahc022 run --params t.toml", "--study")
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("settings", "files"),
    [
        (PYTHON, {"main.py": "import os\nfor k in dict(HEAT=2): print(os.getenv(k, 2))"}),
        pytest.param(
            CPP,
            {
                "main.cpp": "#include <cstdio>\n#include <cstdlib>\n#define GET(x) getenv(#x)\n"
                'int main() { puts(GET(HEAT) ? GET(HEAT) : "2"); }'
            },
            marks=needs("g++"),
        ),
        pytest.param(
            CARGO,
            {
                "Cargo.toml": PACKAGE.format("sol"),
                "src/main.rs": "macro_rules! get { ($x:tt) => { std::env::var(stringify!($x)) } }"
                '\nfn main() { println!("{}", get!(HEAT).unwrap_or("2".into())) }',
            },
            marks=needs("cargo"),
        ),
    ],
)
def test_a_name_that_a_macro_or_a_loop_makes_is_read(bundle, settings, files):
    assert "0 7 7" in passed(bundle(settings, files, options="--set HEAT=7"))


def test_a_rule_on_a_command_s_feature_is_printed_as_code(bundle):
    contest = f"[features]\nE = {{ command = 'cat {{in}}' }}\nF = 'E / 2'\n{CONTEST}"
    rules = "T = 1\nK = 5\n[[rule]]\nF = [6, inf]\nN = [0, 12]\nT = 'hot'"
    files = {"main.py": "import os\nprint(len(os.environ['T']), os.environ['K'])", "b.toml": rules}
    result = bundle(PYTHON, files, "--params b.toml", contest=contest)
    failed(
        result, "depends on F", "rules: T = 1; if F >= 6.0 and N >= 0.0 and N <= 12.0: T = 'hot';"
    )


def test_a_study_gives_its_own_code_and_its_result(bundle, ahc022):
    solver = "import os\nprint(1000 - 10 * (int(os.environ.get('HEAT', 2)) - 7) ** 2)"
    bundle(f'command = "{sys.executable} -S main.py"', {"main.py": solver}, "--seeds 0", inputs=24)
    assert ahc022("tune --name s --param HEAT=2,7 --set HEAT=2 --cases 4")[0] == 0
    write({"main.py": "print(1)", "ahc022.toml": f"command = 'false'\n{CONTEST}"})
    assert "agree with study s" in passed(ahc022("bundle --study s"))
    assert subprocess.check_output([sys.executable, "submission.py"], env={}) == b"1000\n"
    failed(ahc022("bundle --study t"), "the studies are: s")
    Path("results/studies/s/solver.json").unlink()
    failed(ahc022("bundle --study s"), "ahc022 run --params")


@needs("g++")
def test_a_clone_that_has_only_the_source(bundle, ahc022):
    files = {"main.cpp": '#include <cstdio>\nint main() { puts("3"); }', "notes.md": "one"}
    bundle(CPP, files, options="--no-check")
    shutil.rmtree("results/.files")
    write({"notes.md": "two"})
    assert ahc022("run --vs a --no-build")[0] != 2
    shutil.rmtree("results/.files")
    write({"main.cpp": "edited", "a.out": "built again"})
    passed(ahc022("bundle --run a"))


@needs("g++")
class TestCpp:
    PRINT = '\nextern "C" int printf(const char*, ...);\nint main() { printf("%d", K); }'

    @pytest.mark.parametrize(
        ("flag", "source", "named"),
        [
            ("-std=c++17", "int requires = 3, K = 1;", "requires"),
            (
                "",
                "constexpr int f() { int s = 0; for (int i = 0; i < 200000; i++) "
                "s = (s * 3 + i * 5 + i / 7) % 11 + 1; return s; }\nconstexpr int K = f();",
                "constexpr",
            ),
        ],
    )
    def test_the_options_are_the_judge_s(self, bundle, ahc022, flag, source, named):
        settings = CPP.replace("g++", f"g++ {flag}")
        failed(bundle(settings, {"main.cpp": source + self.PRINT}), "does not build", named)
        with Path("ahc022.toml").open("a") as file:
            file.write("[judge.cpp]\noptions = '-std=c++17'\n")
        passed(ahc022("bundle --run a"))

    def test_an_argument_that_only_this_machine_reads(self, bundle):
        source = """extern "C" int puts(const char*);
int main(int argc, char** argv) {
#ifndef ONLINE_JUDGE
  if (argc > 1) return puts(argv[1]) < 0;
#endif
  puts("1");
}"""
        settings = CPP.replace('"./a.out"', '"./a.out {T}"')
        failed(bundle(settings, {"main.cpp": source}, "--set T=2"), "never reads T")

    def test_a_header_that_only_this_machine_has_is_named(self, bundle, tmp_path):
        write({"../system/mine.hpp": "const int K = 1;"})
        flag = f"-idirafter {tmp_path}/system"  # it stands for /usr/local/include
        settings = CPP.replace("g++", f"g++ {flag}") + f"\n[judge.cpp]\noptions = '{flag}'"
        result = bundle(settings, {"main.cpp": "#include <mine.hpp>" + self.PRINT})
        failed(result, "mine.hpp, which is neither in it nor on the judge")

    def test_ordinary_ways_to_name_headers(self, bundle, monkeypatch, tmp_path):
        monkeypatch.setenv("CPLUS_INCLUDE_PATH", str(tmp_path / "library"))
        files = {
            "first.hpp": "const int A = 1;",
            "system/b.hpp": "const int B = 20;",
            "../library/c.hpp": "const int C = 300;",
            "../library/atcoder/all": "const int D = 4000;  // the judge's own",
            "items.inc": "#ifndef ONE\n#define ONE 1\n#endif\n+ ONE",
            "main.cpp": "#include <b.hpp>\n#include <c.hpp>\n#include <atcoder/all>\n"
            'int K = A + B + C + D\n#include "items.inc"\n#include "items.inc"\n;' + self.PRINT,
        }
        settings = CPP.replace("g++", "g++ -include first.hpp -isystem system")
        assert "4,323 4,323" in passed(bundle(settings, files))
        assert "judge's own" not in Path("submission.cpp").read_text()

    @pytest.mark.parametrize(("compiler", "name"), [("g++", "main.cpp"), ("gcc", "main.c")])
    def test_the_added_lines_take_no_common_name(self, bundle, compiler, name):
        source = """#include <stdio.h>
int open[2], tee[2], pipe[2], read[2], top, text, random, div;
#ifdef __cplusplus
extern "C"
#endif
char *getenv(const char *);
int main(int argc, char **argv) {
  scanf("%d", open);
  printf("%d%s%s", *open, getenv("T"), argv[1]);
}"""
        settings = f'build = "{compiler} {name}"\ncommand = "./a.out {{T}}"'
        said = passed(bundle(settings, {name: source, "b.toml": BANDS}, "--params b.toml"))
        assert "1,011 1,011" in said and "1,322 1,322" in said
        assert "constructor(" not in Path("submission" + name[4:]).read_text()  # for macOS


@needs("cargo")
class TestRust:
    def test_the_edition_and_cfg_are_the_judge_s(self, bundle):
        files = {"Cargo.toml": PACKAGE.format("sol")}
        source = 'fn main() { println!("{}", if cfg!(atcoder) { 1 } else { 9 }) }'
        failed(bundle(CARGO, files | {"src/main.rs": source}, inputs=1), "do not agree")
        shutil.rmtree("results/a")
        source = 'fn gen() {}\nfn main() { gen(); println!("1") }'
        failed(bundle(CARGO, files | {"src/main.rs": source}), "keyword", "edition 2024")

    @pytest.mark.parametrize("program", ["../shared/debug/sol", "./copied"])
    def test_a_program_outside_its_package_beside_a_kit(self, bundle, program):
        build = "cargo build -q --offline --target-dir ../shared && cp ../shared/debug/sol copied"
        files = {"Cargo.toml": PACKAGE.format("sol"), "tools/src/bin/gen.rs": "fn main() {}"}
        files["src/main.rs"] = 'fn main() { println!("1") }'
        settings = f'build = "{build}"\ncommand = "{program}"'
        assert bundle(settings, files, options="--no-check")[0] == 0
        assert 'println!("1")' in Path("submission.rs").read_text()

    def test_crates_from_a_workspace_and_from_git(self, bundle, tmp_path, monkeypatch):
        monkeypatch.setenv("CARGO_HOME", str(tmp_path / "cargo"))
        write(
            {
                "../far/Cargo.toml": PACKAGE.format("far"),
                "../far/src/lib.rs": "pub const N: u8 = 3;",
            }
        )
        git = "git init -q; git add .; git -c user.name=x -c user.email=x@example.com commit -qm x"
        subprocess.run(git, shell=True, cwd="../far", check=True)
        files = {
            "Cargo.toml": '[workspace]\nresolver = "2"\nmembers = ["sol", "mine"]\n'
            "[workspace.dependencies]\n"
            'near = { path = "mine", package = "mine", features = ["a"] }',
            "sol/Cargo.toml": PACKAGE.format("sol") + "[dependencies]\nnear.workspace = true",
            "sol/src/main.rs": 'fn main() { println!("{}", near::N) }',
            "mine/Cargo.toml": PACKAGE.format("mine")
            + f'[features]\na = []\n[dependencies]\nfar.git = "file://{tmp_path}/far"',
            "mine/src/lib.rs": '#[cfg(feature = "a")]\npub const N: u8 = far::N + 40;',
        }
        said = passed(bundle(CARGO.replace(" --offline", ""), files))
        assert "43 43" in said and "outside" not in said
        subprocess.run(["rustc", "--edition=2021", "--emit=metadata", "submission.rs"], check=True)

    @pytest.mark.parametrize(
        ("libraries", "named"),
        [
            ("", "The crate dice is neither"),
            ("dice@0.9.0", "has dice 0.9.0, and you built with 0.8.0"),
        ],
    )
    def test_a_crate_that_the_judge_lacks_or_has_in_another_version(
        self, bundle, tmp_path, monkeypatch, libraries, named
    ):
        """The registry is a folder here."""
        monkeypatch.setenv("CARGO_HOME", str(tmp_path / "cargo"))
        registry = f'[source.crates-io]\nreplace-with = "x"\n[source.x]\ndirectory = "{tmp_path}/x"'
        write({"../cargo/config.toml": registry})
        for version, name in (("0.8.0", "OLD"), ("0.9.0", "NEW")):
            crate = {
                "Cargo.toml": PACKAGE.format("dice").replace("0.1.0", version),
                "src/lib.rs": f"pub const {name}: u8 = 1;",
                ".cargo-checksum.json": '{"files": {}}',
            }
            write({f"../x/{version}/{path}": text for path, text in crate.items()})
        files = {
            "Cargo.toml": PACKAGE.format("sol") + '[dependencies]\ndice = "0.8"',
            "src/main.rs": 'fn main() { println!("{}", dice::OLD) }',
        }
        settings = f"{CARGO}\n[judge.rust]\nlibraries = '{libraries}'"
        failed(bundle(settings, files), "does not build", named)
        shutil.rmtree("results/a")
        passed(bundle(f"{CARGO}\n[judge.rust]\nlibraries = 'dice@0.8.0'", files))


class TestPython:
    def test_an_installed_package_counts_only_if_the_judge_has_it(self, bundle):
        solver = "import numpy\ntry:\n    import tomlkit\nexcept ImportError:\n    pass\nprint(1)"
        assert "module tomlkit is neither" in passed(bundle(PYTHON, {"main.py": solver}, inputs=1))
        shutil.rmtree("results")
        failed(bundle(PYTHON, {"main.py": "import tomlkit\nprint(1)"}), "No module named 'tomlkit'")

    def test_modules_on_any_search_path(self, bundle):
        files = {
            "main.py": "import sys, pathlib, one\n"
            "sys.path.append(str(pathlib.Path(__file__).parents[1] / ('li' + 'b')))\n"
            "import two\nprint(one.K + two.K)",
            "near/one.py": "K = 1",
            "../lib/two.py": "K = 20",
        }
        said = passed(bundle(PYTHON.replace('= "', '= "PYTHONPATH=near '), files))
        assert "21 21" in said and "are outside the project" in said

    def test_the_compile_step_is_taken_once_and_its_files_stay(self, bundle):
        solver = """import os, sys
if sys.argv[-1] == "ONLINE_JUDGE":
    open("made.py", "a").write("print(7, end='')\\n")
else:
    __import__("made")
    print(os.environ["T"])"""
        settings = f'build = "{sys.executable} main.py ONLINE_JUDGE"\n{PYTHON}'
        assert "72 72" in passed(
            bundle(settings, {"main.py": solver, "b.toml": BANDS}, "--params b.toml")
        )

    def test_numba_caches_the_functions_of_each_module_apart(self, bundle):
        kernel = (
            "from numba import njit\n@njit(cache=True)\ndef f(x):\n    return x + {} * len('a')"
        )
        files = {"a.py": kernel.format(1), "b.py": kernel.format(20)}
        files["main.py"] = "import a, b\nprint(a.f(0) + b.f(0))"
        assert "21 21" in passed(bundle(PYTHON, files, inputs=1))


class TestOtherLanguages:
    GO = 'package main\nimport "fmt"\nfunc main() { fmt.Println(seven()) }\n'

    @needs("go")
    def test_one_file_is_copied_and_two_are_not_passed(self, bundle):
        settings, seven = (
            'build = "go build -o a.out ."\ncommand = "./a.out"',
            "func seven() int { return 7 }",
        )
        files = {"go.mod": "module m\n", "solve.go": self.GO + seven}
        passed(bundle(settings, files))
        assert Path("submission.txt").read_text() == self.GO + seven
        shutil.rmtree("results")
        files |= {"solve.go": self.GO, "more.go": f"package main\n{seven}"}
        failed(bundle(settings, files), "undefined: seven", "several files")

    def test_a_language_that_the_table_lacks_is_played_by_its_own_command(self, bundle, ahc022):
        said = passed(bundle('command = "awk -f s.awk"', {"s.awk": '{ print $1 ENVIRON["T"] }'}))
        assert "your own commands were used" in said
        failed(ahc022("bundle --run a --set T=1"), "cannot build values into .awk files")
