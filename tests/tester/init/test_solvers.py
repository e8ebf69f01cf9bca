import shutil
from pathlib import Path

import pytest

from ahc022.tester.init.solvers import candidates, certain

PACKAGE = '[package]\nname = "mine"\nversion = "0.1.0"\nedition = "2021"\n'
RUST = 'fn main() { println!("{}", if cfg!(atcoder) { 4 } else { 5 }); }'
CPP = """#include <cstdio>
int main() {
#if defined(ONLINE_JUDGE) && defined(ATCODER) && __cplusplus > 202002
  puts("4");
#endif
}"""
GO = "package main\n\nfunc main() { println(); say() }\n"
GO_SAY = 'package main\n\nimport "os"\n\nfunc say() { os.Stdout.WriteString("4") }\n'
JAVA = "package my.ahc;\nclass Main { public static void main(String[] a) { Say.four(); } }"
JAVA_SAY = "package my.ahc;\nclass Say { static void four() { System.out.println(4); } }"
CSHARP = "#if ONLINE_JUDGE && ATCODER\nSystem.Console.WriteLine(4);\n#endif\n"
CSPROJ = """<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup>
<OutputType>Exe</OutputType><AssemblyName>mine</AssemblyName>
<TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework>
</PropertyGroup></Project>"""
PYTHON = "python3 -X int_max_str_digits=0"
PREPARED = """import sys
if sys.argv[-1] == "ONLINE_JUDGE":
    open("made", "w").write("4")
    sys.exit(1)
print(open("made").read())"""
PROJECTS = {
    "c++ with headers elsewhere": (
        "g++",
        {
            "vs/solver/src/solver.cpp": "#include <mine/dsu>\n",
            "library/mine/dsu": '#include "all.h"\n',
            "my include/all.h": CPP,
        },
        "./a.out",
    ),
    "java": (
        "javac",
        {"src/my/ahc/Main.java": JAVA, "src/my/ahc/Say.java": JAVA_SAY},
        "java -Xss1g -DONLINE_JUDGE=true -cp build my.ahc.Main",
    ),
    "c#": ("dotnet", {"cs/Program.cs": CSHARP, "cs/entry.csproj": CSPROJ}, "publish/mine"),
    "python": ("python3", {"main.py": "print(len(str(10**5000)) - 4997)"}, f"{PYTHON} main.py"),
    "python, prepared": ("python3", {"main.py": PREPARED}, f"{PYTHON} main.py"),
    "c++": ("g++", {"a.cpp": CPP, "lib.cpp": "", "optimize.py": ""}, "./a.out"),
    "c++ below": ("g++", {"src/main.cpp": CPP, "run.py": ""}, "./a.out"),
    "go": ("go", {"main.go": GO, "say.go": GO_SAY, "go.mod": "module mine\n"}, "./a.out"),
    "rustc": ("rustc", {"main.rs": RUST}, "./a.out"),
    "cargo": ("cargo", {"Cargo.toml": PACKAGE, "src/main.rs": RUST}, "target/release/mine"),
    "src/bin": (
        "cargo",
        {"Cargo.toml": PACKAGE, "src/bin/a.rs": RUST, "src/bin/bench.rs": "broken"},
        "target/release/a",
    ),
    "[[bin]]": (
        "cargo",
        {
            "mine/Cargo.toml": PACKAGE + '[[bin]]\nname = "ahc-a"\npath = "x.rs"\n',
            "mine/x.rs": RUST,
            "mine/.cargo/config.toml": '[build]\ntarget-dir = "../made"\n',
        },
        "made/release/ahc-a",
    ),
}


@pytest.mark.parametrize("kind", PROJECTS)
def test_a_solver_is_found_and_built_as_on_the_judge(user, make_kit, kind):
    tool, files, command = PROJECTS[kind]
    if not shutil.which(tool):
        pytest.skip(f"needs {tool}")
    make_kit(user.folder)
    for name, text in files.items():
        user.write(name, text)
    assert user.init("--objective", "max", "--time-limit", 60)["command"] == command
    assert "AC, score 4," in user.said


def test_the_kits_package_is_not_the_solver(user, make_kit, monkeypatch):
    monkeypatch.chdir(make_kit(user.folder))
    user.write("main.py")
    keys = user.init("--objective", "max")
    assert (keys["command"], keys["problem"]["inputs"]) == (f"{PYTHON} main.py", "in")
    assert "AC, score 9," in user.said


def test_a_solver_beside_the_kit(user, make_kit, monkeypatch):
    make_kit(user.folder)
    user.write("mine/main.py")
    monkeypatch.chdir("mine")
    assert user.init("--objective", "max")["problem"]["inputs"] == "../tools/in"
    assert user.scores("--seeds", "3-4") == {3: 12, 4: 13}


def test_a_command_and_a_build_are_taken_as_given(user, make_kit):
    make_kit(user.folder)
    user.write("main.cpp", "broken")
    keys = user.init("--objective", "max", "--build", "echo 4 > answer", "--", "cat", "answer")
    assert (keys["command"], "AC, score 4," in user.said) == ("cat answer", True)


def test_with_no_solver_yet(user, make_kit):
    make_kit(user.folder)
    assert "main.cpp" in user.init("--objective", "max")["build"]
    assert "No solver was found" in user.said


def test_from_the_kits_folder_it_sets_up_the_one_above(user, make_kit, monkeypatch):
    user.write("main.py")
    monkeypatch.chdir(make_kit(user.folder))
    assert user.call("init", "--objective", "max")[0] == 0
    assert (user.folder / "ahc022.toml").is_file()
    assert user.scores("--seeds", 0) == {0: 9}


READS, MAIN = "print(input())", "int main() { std::cin >> n; }"
LAYOUTS = [
    ({"main.cpp": MAIN, "v2.cpp": MAIN, "plot.py": READS}, "main.cpp"),
    ({"main.cpp": MAIN, "try/main.cpp": MAIN, "submit.cpp": MAIN}, "main.cpp"),
    (
        {"src/cpp/solve.cpp": MAIN, "old/main.cpp": MAIN, "scripts/main.py": READS},
        "src/cpp/solve.cpp",
    ),
    ({"greedy.py": READS, "upload.py": "send()"}, "greedy.py"),
    ({"main.cpp": MAIN, "v1/main.py": READS, "v1/ahc022.toml": ""}, "main.cpp"),
    ({"a.csproj": "", "Program.cs": "", "upload.py": "send()"}, "a.csproj"),
    ({"main.cpp": MAIN, "py/main.py": READS}, None),
    ({"main.py": READS, "beam.cpp": MAIN}, None),
    ({"main.py": "import solver", "solver.py": READS}, None),
    ({"main.py": "import subprocess\ninput()"}, None),
    ({"deploy/main.py": "send()"}, None),
    ({"one.cpp": MAIN, "two.cpp": MAIN}, None),
    ({"clean.cpp": "int main() {}"}, None),
    ({"beam.cr": "gets", "convert.py": READS}, None),
]


@pytest.mark.parametrize(("files", "solver"), LAYOUTS)
def test_only_a_clear_solver_is_taken_without_a_question(user, files, solver):
    for name, text in files.items():
        user.write(name, text)
    assert (found := candidates())
    assert ((best := certain(found)) and str(best.source)) == solver


@pytest.mark.parametrize("words", [("--objective", "max"), ()])
def test_a_guess_is_named_and_never_run(user, make_kit, words):
    if words:  # and otherwise it is AHC022
        make_kit(user.folder)
    for name in ("first.py", "second.py"):
        user.write(name, f"open({str(user.folder / 'ran')!r}, 'w'); input()")
    code, said = user.call("init", *words)
    assert (code, "first.py" in said, "second.py" in said) == (2, True, True)
    assert not (Path("ran").exists() or Path("ahc022.toml").exists())


@pytest.mark.parametrize("name", ["main.nim", "Main.cs"])
def test_a_solver_that_init_cannot_build_is_named(user, make_kit, name):
    make_kit(user.folder)
    user.write(name, "readLine(stdin)")
    code, said = user.call("init", "--objective", "max")
    assert (code, f"cannot build {name}" in said, "--build" in said) == (2, True, True)


def test_a_typed_command_gets_the_build_of_the_program_that_it_starts(user, make_kit):
    make_kit(user.folder)
    user.write("main.cpp", CPP)
    user.write("main.py")
    assert user.init("--objective", "max", "--", "./a.out")["build"].endswith(" main.cpp")


def test_another_judge_in_the_settings_gives_the_lines_and_is_kept(user):
    user.write("main.py")
    user.write("in/0000.txt", "5\n")
    user.write("ahc022.toml", '[judge.python]\nrun = "{program} -O {source}"\n')
    scorer = "echo Score = $(cat {out})"
    written = user.init("--force", "--objective", "max", "--in", "in", "--scorer", scorer)
    assert written["command"] == "python3 -O main.py"
    assert written["judge"] == {"python": {"run": "{program} -O {source}"}}


@pytest.mark.skipif(not shutil.which("cargo"), reason="needs cargo")
@pytest.mark.parametrize("edition", ["2018", "2021"])
def test_init_says_when_the_judge_has_another_edition_of_rust(user, make_kit, edition):
    make_kit(user.folder)
    user.write("Cargo.toml", PACKAGE.replace("2021", edition))
    user.write("src/main.rs", RUST)
    user.write("ahc022.toml", '[judge.rust]\noptions = "--edition=2021"\n')
    user.init("--objective", "max", "--time-limit", 60, "--force")
    assert ('set edition = "2021"' in user.said) == (edition == "2018")
