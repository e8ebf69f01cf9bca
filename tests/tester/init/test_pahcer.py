"""Settings with the steps that pahcer's templates have."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
import tomli_w

FILES = {"stdin": "./tools/in/{SEED04}.txt", "stdout": "./tools/out/{SEED04}.txt"}
IN_TOOLS = {"current_dir": "./tools"}
USUAL = r"(?m)^\s*Score\s*=\s*(?P<score>\d+)\s*$"
SCORED = "tools/target/release/vis {in} {out}"


def step(line, **more):
    return {"program": line.split()[0], "args": line.split()[1:], "measure_time": False, **more}


def timed(line, **more):
    return step(line, **FILES | {"measure_time": True} | more)


def moved_out(name):
    return [
        step(f"cargo build --release --bin {name}", **IN_TOOLS),
        step(f"rm -f ./{name}"),
        step(f"mv ./tools/target/release/{name} ./{name}"),
    ]


def write_config(user, compile_steps, test_steps, **problem):
    test = {"start_seed": 2, "end_seed": 6, "threads": 0, "out_dir": "./pahcer"}
    config = {
        "general": {"version": "0.3.1"},
        "problem": {"problem_name": "toy", "objective": "Min", "score_regex": USUAL, **problem},
        "test": test | {"compile_steps": compile_steps, "test_steps": test_steps},
    }
    user.write("pahcer_config.toml", "\ufeff" + tomli_w.dumps(config).replace("\n", "\r\n"))


VIS_IN_TOOLS = step(
    "cargo run --bin vis --release ./in/{SEED04}.txt ./out/{SEED04}.txt", **IN_TOOLS
)
CONFIGS = {
    "cargo run vis": ("ahc039", [], [timed("python3 ./main.py"), VIS_IN_TOOLS], SCORED),
    "moved vis": (
        "ahc039",
        moved_out("vis"),
        [timed("python3 ./main.py"), step(f"./vis {FILES['stdin']} {FILES['stdout']}")],
        SCORED,
    ),
    "cargo run tester": (
        "ahc040",
        [],
        [timed("cargo run --bin tester --release python3 ../main.py", **IN_TOOLS)],
        "tools/target/release/tester",
    ),
    "moved tester": (
        "ahc040",
        moved_out("tester"),
        [timed("./tester python3 ./main.py")],
        "tools/target/release/tester",
    ),
    "input first": (
        "ahc003",
        moved_out("tester"),
        [timed(f"./tester {FILES['stdin']} python3 ./main.py")],
        "tools/target/release/tester {in}",
    ),
}


@pytest.mark.parametrize("kind", CONFIGS)
def test_a_template_is_taken_over(user, make_kit, kind):
    like, compile_steps, test_steps, judge = CONFIGS[kind]
    make_kit(user.folder, like)
    user.write("main.py")
    write_config(user, compile_steps, test_steps)
    keys = user.init()
    problem = keys["problem"]
    assert (keys["command"], keys.get("build")) == ("python3 ./main.py", None)
    assert (problem["name"], problem["objective"]) == ("toy", "minimize")
    assert problem.get("tester", problem.get("scorer")) == judge
    assert user.scores() == {2: 11, 3: 12, 4: 13, 5: 14}


def test_a_rust_solver_stays_in_target(user, make_kit):
    make_kit(user.folder)
    user.write("Cargo.toml", '[package]\nname = "toy"\nversion = "0.1.0"\nedition = "2021"\n')
    user.write("src/main.rs", 'fn main() { println!("4"); }')
    steps = [step("cargo build --release"), step("rm -f ./toy"), step("mv target/release/toy toy")]
    write_config(user, steps, [timed("./toy"), VIS_IN_TOOLS])
    keys = user.call("init")[1]
    assert 'build = "cargo build --release"\ncommand = "target/release/toy"' in keys


def test_a_solver_that_scores_itself_by_its_own_pattern(user, make_kit):
    make_kit(user.folder)
    user.write("s.sh", 'echo "best: $1$2" >&2')
    steps = [step("cp s.sh run.sh")], [timed("sh run.sh {SEED} 0")]
    write_config(user, *steps, score_regex=r"(best|last): (?<score>\d+)")
    assert user.init("--objective", "max")["problem"]["objective"] == "maximize"
    assert user.scores() == {2: 20, 3: 30, 4: 40, 5: 50}


def test_a_broken_file_is_named_and_can_be_ignored(user, make_kit):
    make_kit(user.folder)
    user.write("main.py")
    write_config(user, [], [{"args": []}])
    code, said = user.call("init")
    assert (code, "pahcer_config.toml" in said, "`program`" in said) == (2, True, True)
    assert user.init("--no-pahcer", "--objective", "max")["command"].endswith(" main.py")


def script(text, **more):
    return step("sh -c", **more) | {"args": ["-c", text]}


IN, OUT = FILES["stdin"], FILES["stdout"]
SOLVE, VIS = timed("sh solve.sh"), step(f"tools/target/release/vis {IN} {OUT}")
SCRIPTS = {
    "solve.sh": 'read n eps < "${1:-/dev/stdin}"; echo $((n - 1))',
    "double.sh": "read v; echo Score = $((v * 2))",
    "chatty.sh": "read n eps; echo Score = $n >&2; echo 'Score = 1 (a guess)' >&2",
}
# Each has its steps, its pattern, and the scores of the files 2 to 5, whose N is 12 to 15.
MEANINGS = {
    "in a script": ([SOLVE, script(f"sh double.sh <{OUT}")], USUAL, [22, 24, 26, 28]),
    "on stdin": ([SOLVE, step("sh ../double.sh", stdin=OUT, **IN_TOOLS)], USUAL, [22, 24, 26, 28]),
    "copy at the end": ([SOLVE, VIS, step(f"cp {OUT} last.txt")], USUAL, [11, 12, 13, 14]),
    "second scorer": ([SOLVE, VIS, step("sh double.sh", stdin=OUT)], USUAL, [22, 24, 26, 28]),
    "silent last step": ([SOLVE, VIS, step(f"wc -l {OUT}")], USUAL, [11, 12, 13, 14]),
    "input by name": (
        [step(f"sh solve.sh {IN}", stdout=OUT, measure_time=True), VIS],
        r"Score = (?<score>[[:digit:]]+)",
        [11, 12, 13, 14],
    ),
    "the usual pattern": ([timed("sh chatty.sh")], USUAL, [12, 13, 14, 15]),
}


def set_up(user, make_kit, steps, pattern=USUAL, seeds=range(6)):
    """With the files of an earlier run of pahcer."""
    make_kit(user.folder, seeds=seeds)
    for name, text in SCRIPTS.items():
        user.write(name, text)
    for number in range(6):
        user.write(f"tools/out/{number:04}.txt", "7")
    write_config(user, [], steps, score_regex=pattern)


@pytest.mark.parametrize("kind", MEANINGS)
def test_steps_keep_their_meaning(user, make_kit, kind):
    steps, pattern, scores = MEANINGS[kind]
    set_up(user, make_kit, steps, pattern)
    user.init()
    assert list(user.scores().values()) == scores
    assert user.scores("--seeds", 102) == {102: scores[0] + 100 * (scores[1] - scores[0])}


@pytest.mark.skipif(not shutil.which("pahcer"), reason="needs pahcer")
@pytest.mark.parametrize("kind", MEANINGS)
def test_those_are_pahcers_own_scores(user, make_kit, kind):
    steps, pattern, scores = MEANINGS[kind]
    set_up(user, make_kit, steps, pattern)
    subprocess.run(["pahcer", "run"], check=True)
    [result] = Path("pahcer/json").iterdir()
    assert [case["score"] for case in json.loads(result.read_text())["cases"]] == scores


def test_pahcers_seeds_are_the_numbers_of_files(user, make_kit):
    set_up(user, make_kit, [SOLVE, VIS], seeds=[50, 51, 52, 53, 54, 55])
    user.init()
    assert user.scores() == {52: 61, 53: 62, 54: 63, 55: 64}


@pytest.mark.parametrize(
    ("steps", "pattern", "reason"),
    [
        ([step("sh make.sh {SEED}"), SOLVE, VIS], USUAL, "before the solver"),
        ([SOLVE, step("sh score.sh {SEED04}")], USUAL, "does not score"),
        (
            [timed("sh solve.sh", stdout="", stderr="e"), step("sh s {SEED}")],
            USUAL,
            "does not score",
        ),
        ([SOLVE, step(f"cp best.txt {OUT}"), VIS], USUAL, "does not score"),
        ([timed("sh solve.sh", stderr="e/{SEED}"), script("cat e/{SEED}")], USUAL, "only pahcer"),
        ([timed("tester sh solve.sh"), step("sh double.sh", stdin=OUT)], USUAL, "after the tester"),
        ([timed("sh solve.sh", stdin="in/{SEED}/a.txt"), VIS], USUAL, "numbered inputs"),
        ([SOLVE, VIS], r"(?<score>\p{Nd}+)", "only Rust knows"),
        ([SOLVE, VIS], r"\<(?<score>\d+)", "another meaning"),
    ],
)
def test_what_cannot_keep_its_meaning_is_refused(user, make_kit, steps, pattern, reason):
    set_up(user, make_kit, steps, pattern)
    code, said = user.call("init")
    assert (code, reason in said, Path("ahc022.toml").exists()) == (2, True, False), said


def test_a_score_that_only_the_solver_prints_is_pointed_out(user, make_kit):
    set_up(user, make_kit, [timed("sh own.sh"), VIS], r"cost (?<score>\d+)")
    user.write("own.sh", "echo 1; echo cost 8 >&2")
    assert "--self-scored" in user.call("init")[1]
    user.init("--force", "--self-scored")
    assert "AC, score 8," in user.said


def test_a_move_stays_if_only_a_script_names_the_program(user, make_kit):
    set_up(user, make_kit, [])
    user.write("target/release/mine", "echo 5")
    user.write("mine", "echo 7")
    user.write("go.sh", "sh mine")
    write_config(user, [step("cp target/release/mine mine")], [timed("sh go.sh"), VIS])
    user.init()
    assert "AC, score 5," in user.said


@pytest.mark.skipif(not shutil.which("cargo"), reason="needs Rust")
def test_contests_that_share_a_target_folder(user):
    package = '[package]\nname = "{}"\nversion = "0.1.0"\nedition = "2021"\n'
    user.write("../.cargo/config.toml", '[build]\ntarget-dir = "target"\n')
    user.write("Cargo.toml", package.format("toy"))
    user.write("src/main.rs", "fn main() {}")
    user.write("tools/Cargo.toml", package.format("tools"))
    user.write("tools/src/bin/vis.rs", 'fn main() { println!("Score = 8"); }')
    user.write("tools/in/0002.txt", "5 7")
    steps = [step("cargo build --release"), step("mv ../target/release/toy toy"), *moved_out("vis")]
    steps[-1] = step("mv ../target/release/vis vis")
    write_config(user, steps, [timed("./toy"), step(f"./vis {IN} {OUT}")])
    user.call("init")
    user.write("../target/release/vis", "another contest's")
    assert [user.scores("--seeds", 2) for _ in range(2)] == [{2: 8}] * 2
