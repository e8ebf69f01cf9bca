"""Settings with the steps that pahcer's templates have."""

import pytest
import tomli_w

FILES = {"stdin": "./tools/in/{SEED04}.txt", "stdout": "./tools/out/{SEED04}.txt"}
IN_TOOLS = {"current_dir": "./tools"}
SCORED = "tools/target/release/vis {in} {out}"


def step(line, **more):
    return {"program": line.split()[0], "args": line.split()[1:], **more}


def timed(line, **more):
    return step(line, **FILES, measure_time=True, **more)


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
        "problem": {"problem_name": "toy", "objective": "Min", **problem},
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
    assert user.init("--no-pahcer", "--objective", "max")["command"] == "python3 main.py"
