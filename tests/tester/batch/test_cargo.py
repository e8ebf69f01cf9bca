import json
import shutil

import pytest

from ahc022.tester.batch.cargo import prebuilt

pytestmark = pytest.mark.skipif(not shutil.which("cargo"), reason="needs Rust")
PACKAGE = '[package]\nname = "{}"\nversion = "0.1.0"\nedition = "2021"\n'


@pytest.fixture
def home(tmp_path):
    files = {
        "Cargo.toml": PACKAGE.format("mine"),
        "src/main.rs": 'fn main() { println!("4"); }',
        "tools/Cargo.toml": PACKAGE.format("tools"),
        "tools/src/bin/vis.rs": "",
        "tools/src/bin/gen.rs": "",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    return tmp_path


@pytest.mark.parametrize(
    ("typed", "played", "options"),
    [
        ("cargo run", "./target/debug/mine", ""),
        ("cargo r -qr -- --bin x", "./target/release/mine --bin x", " -qr"),
        ("time cargo run -F a x --release", "time ./target/debug/mine x --release", " -F a"),
        (
            "cargo run --profile=fast --target-dir t",
            "./t/fast/mine",
            " --profile=fast --target-dir t",
        ),
        (
            "cargo run -r --manifest-path tools/Cargo.toml --bin vis {in} {out}",
            "./tools/target/release/vis {in} {out}",
            " -r --manifest-path tools/Cargo.toml --bin vis",
        ),
    ],
)
def test_cargo_run_becomes_a_build_and_a_path(home, typed, played, options):
    builds = (f"cd {home} && cargo build{options}",)
    assert prebuilt(typed.split(), home) == (tuple(played.split()), builds)


def test_in_a_script_it_follows_cd_and_variables(home):
    script = 'cd tools && CARGO_TARGET_DIR=t cargo run --bin "vis" --release "$@" 2>&1 | cat'
    words, builds = prebuilt(("sh", "-c", script), home)
    assert words[2] == 'cd tools && CARGO_TARGET_DIR=t ./t/release/vis "$@" 2>&1 | cat'
    assert builds == (f"cd {home}/tools && CARGO_TARGET_DIR=t cargo build --bin vis --release",)


def test_a_missing_program_is_built_in_its_own_package(home):
    words = ("sh", "-c", "cd tools && ./target/release/vis")
    [build] = prebuilt(words, home).builds
    assert build.startswith(f"cd {home}/tools && ") and build.endswith("--bin vis")
    (home / "tools/target/release").mkdir(parents=True)
    (home / "tools/target/release/vis").touch()
    assert prebuilt(words, home) == (words, ())


@pytest.mark.parametrize("typed", ["cargo", "cargo test run", "./a.out cargo", "echo run"])
def test_other_commands_stay(home, typed):
    assert prebuilt(typed.split(), home) == (tuple(typed.split()), ())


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
