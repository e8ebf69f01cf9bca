import shlex
import shutil
import signal
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[1] / "examples"
STAND_IN = Path(__file__).parent / "tester" / "fixtures" / "stand_in.py"
# A kit like that of each contest: its programs, and the habits that stand_in.py gives them.
KITS = {
    "ahc001": ("gen vis", "bare,reason-on-stderr"),
    "ahc003": ("gen vis tester", "input-first"),
    "ahc008": ("gen vis tester", "plain"),
    "ahc016": ("gen tester", "chatty"),
    "ahc021": ("gen vis tester", "own-tester,headless,reason-last"),
    "ahc036": ("gen vis", "stderr,options"),
    "ahc039": ("gen vis", "options"),
    "ahc040": ("gen vis tester", "options"),
    "ahc043": ("gen vis", "reason-on-stderr"),
}
WRITER = "impl fmt::Display for Input { fn fmt(&self, f: &mut F) -> R { %s } }"

# A job in the background ignores Ctrl-C, and so would the commands that tests start and stop.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True, scope="session")
def own_state_folder(tmp_path_factory):
    """Keeps the notes of written files out of the user's home."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        yield


@pytest.fixture
def make_kit():
    """`make_kit(folder, "ahc039")` makes folder/tools, built, of quick scripts: see stand_in.py."""

    def make(folder, like="ahc039", seeds=range(4)):
        names, habits = KITS[like]
        tools = folder / "tools"
        for name in ("src/bin", "target/release"):
            (tools / name).mkdir(parents=True)
        (tools / "Cargo.toml").write_text('[package]\nname = "tools"\nversion = "0.1.0"\n')
        (tools / "seeds.txt").write_text("".join(f"{seed}\n" for seed in seeds))
        writer = 'writeln!(f, "{} {:.2}", self.n, self.eps)?;'
        if "headless" in habits:
            writer = 'for row in &self.rows { writeln!(f, "{}", row)?; }'
        (tools / "src/lib.rs").write_text("" if "options" in habits else WRITER % writer)
        for name in names.split():
            (tools / f"src/bin/{name}.rs").write_text("fn main() {}\n")
            words = shlex.join([sys.executable, "-S", str(STAND_IN), habits, name])
            (tools / "target/release" / name).write_text(f'#!/bin/sh\nexec {words} "$@"\n')
            (tools / "target/release" / name).chmod(0o755)
        subprocess.run(["target/release/gen", "seeds.txt"], cwd=tools, check=True)
        return tools

    return make


@pytest.fixture(scope="session")
def copy_example(tmp_path_factory):
    """`copy_example("depots", folder)` copies a contest of examples/, with its kit's inputs.

    Cargo builds each kit once for all tests. `built=False` gives it as it is in the repository.
    """

    def copy_source(name, folder):
        made = shutil.ignore_patterns("target", "in", "results", "ahc022.toml", "a.out")
        shutil.copytree(EXAMPLES / name, folder, ignore=made, dirs_exist_ok=True)

    @cache
    def built_copy(name):
        copy_source(name, folder := tmp_path_factory.mktemp(name))
        run = ["cargo", "run", "--quiet", "--release", "--bin", "gen", "seeds.txt"]
        for words in (["cargo", "build", "--quiet", "--release"], run):
            subprocess.run(words, cwd=folder / "tools", check=True)
        return folder

    def copy(name, folder, built=True):
        if not shutil.which("cargo"):
            pytest.skip("needs Rust")
        if built:
            cached = shutil.ignore_patterns("*.d", "deps", ".fingerprint")
            shutil.copytree(built_copy(name), folder, ignore=cached, dirs_exist_ok=True)
        else:
            copy_source(name, folder)
        return folder

    return copy
