import shutil

import pytest

PACKAGE = '[package]\nname = "mine"\nversion = "0.1.0"\nedition = "2021"\n'
RUST = 'fn main() { println!("4"); }'
CPP = """#include <cstdio>
int main() {
#if defined(ONLINE_JUDGE) && defined(ATCODER)
  puts("4");
#endif
}"""
GO = "package main\n\nfunc main() { println(); say() }\n"
GO_SAY = 'package main\n\nimport "os"\n\nfunc say() { os.Stdout.WriteString("4") }\n'
PROJECTS = {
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
    assert user.init("--objective", "max")["command"] == command
    assert "AC, score 4," in user.said


def test_the_kits_package_is_not_the_solver(user, make_kit, monkeypatch):
    monkeypatch.chdir(make_kit(user.folder))
    user.write("main.py")
    keys = user.init("--objective", "max")
    assert (keys["command"], keys["problem"]["inputs"]) == ("python3 main.py", "in")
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
