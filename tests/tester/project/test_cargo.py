import json
import shutil
from pathlib import Path

import pytest

from ahc022 import Workbench
from ahc022.solver.errors import UserError

pytestmark = pytest.mark.skipif(not shutil.which("cargo"), reason="needs Rust")
PACKAGE = '[package]\nname = "{}"\nversion = "0.1.0"\nedition = "2021"\n'


PRINT = """fn main() {{
    println!("{}");
    eprint!("{{:?}}", std::env::args().skip(1).collect::<Vec<_>>());
}}"""


@pytest.fixture
def played(toy):
    """Gives a run's stored command, its score, and the arguments that its program got."""
    workspace = '[workspace]\nmembers = ["b"]\n[features]\na = []\n[profile.fast]\ninherits = "dev"'
    toy({"Cargo.toml": PACKAGE.format("mine") + workspace, "src/main.rs": PRINT.format(4)})
    toy({"b/Cargo.toml": PACKAGE.format("b"), "b/src/main.rs": PRINT.format(9)})

    def play(command, **options):
        run = Workbench().run(command=command, seeds=0, **options)
        words = " ".join(run.games.run.info.command)
        return words, run.rows()[0]["score"], json.loads(run.stderr(0) or "[]")

    return play


@pytest.mark.parametrize(
    ("typed", "stored", "score", "arguments"),
    [
        ("cargo run", "./target/debug/mine", 4, []),
        ("cargo r -qr -- --bin x", "./target/release/mine --bin x", 4, ["--bin", "x"]),
        (
            "env cargo run -F a x --release",
            "env ./target/debug/mine x --release",
            4,
            ["x", "--release"],
        ),
        ("cargo run --profile=fast --target-dir t", "./t/fast/mine", 4, []),
        ("cargo run -q --release -pb {SEED}", "./target/release/b {SEED}", 9, ["0"]),
        ("cargo run -r --manifest-path b/Cargo.toml --bin b", "./target/release/b", 9, []),
    ],
)
def test_cargo_run_becomes_the_program_that_cargo_would_start(
    played, typed, stored, score, arguments
):
    assert played(typed) == (stored, score, arguments)


def test_in_a_script_it_follows_cd_and_variables(played):
    words, *got = played('cd b && CARGO_TARGET_DIR=t cargo run --bin "b" --release "x y" | cat')
    assert 'cd b && CARGO_TARGET_DIR=t ./t/release/b "x y" | cat' in words
    assert got == [9, ["x y"]]


def test_a_missing_program_is_built_in_its_own_package(played):
    assert played("./target/release/mine")[1] == 4


@pytest.mark.parametrize("typed", ["echo 1 cargo", "echo cargo test run", "echo run"])
def test_other_commands_stay(played, typed):
    assert played(typed)[0] == typed


def test_the_program_gets_the_variables_that_cargo_would_give_it(played, toy):
    toy({".cargo/config.toml": '[env]\nWIDTH = "7"'})
    toy({"src/main.rs": 'fn main() { println!("{}", std::env::var("WIDTH").unwrap()) }'})
    assert (played("cargo run")[1], played("cargo run", params={"WIDTH": 3})[1]) == (7, 3)
    with pytest.raises(UserError, match="WIDTH is a parameter"):
        Workbench().sweep({"WIDTH": [1, 2]}, command="cargo run")
    with (
        pytest.raises(UserError, match="WIDTH is a parameter"),
        Workbench().evaluator(command="cargo run") as play,
    ):
        play({"WIDTH": 1})


@pytest.mark.parametrize("name", ["src/main.rs", "../part.rs"])
def test_a_source_that_is_moved_in_with_an_old_time_is_built(played, toy, name):
    toy(
        {
            "src/main.rs": 'include!("../../part.rs");',
            "../part.rs": PRINT.format(4),
            "../kept": PRINT.format(2),
        }
    )
    assert played("cargo run")[1] == 4
    Path("../kept").rename(name)
    assert played("cargo run")[1] == 2


def test_the_commands_of_an_official_readme_play(desk, here, copy_example):
    copy_example("sonar", desk.folder, built=False)
    (desk.folder / "Cargo.toml").write_text(PACKAGE.format("mine"))
    (desk.folder / "src").mkdir()
    (desk.folder / "ahc022.toml").write_text(
        'command = "cargo run -q --release"\nseeds = 0\n[problem]\nobjective = "max"\n'
        'tester = "cd tools && cargo run -r --bin tester"\n'
        'generator = "cd tools && cargo run -r --bin gen"\n'
    )
    scores = []
    for place in (0, 500):
        source = f'fn main() {{ for _ in 0..12 {{ println!("{place} 0"); }} }}'
        (desk.folder / "src/main.rs").write_text(source)
        code, out, err = here("run", "--json")
        assert code == 0, err
        scores.append(json.loads(out)["cases"][0]["score"])
    assert scores[0] != scores[1]
    assert not (desk.folder / "tools/in").exists()


def test_warnings_are_shown_only_after_a_change(toy, here):
    lines = 'build = "cargo build"\ncommand = "target/debug/mine"'
    unused = "fn spare() {}\n" + PRINT.format(4)
    settings = f"{lines}\n{Path('ahc022.toml').read_text()}"
    toy({"Cargo.toml": PACKAGE.format("mine"), "src/main.rs": unused, "ahc022.toml": settings})
    assert "never used" in here("run")[2]
    toy({"notes.txt": "no source"})
    assert "never used" not in here("run")[2]
    assert "never used" not in here("run", "--no-build", "--", "cargo", "run")[2]
    toy({"src/main.rs": unused + "broken"})
    assert "broken" in here("run", "--no-build", "--", "cargo", "run")[2]
