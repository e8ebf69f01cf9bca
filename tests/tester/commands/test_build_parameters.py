"""A parameter that the build uses arrives as given, in runs and in sweeps."""

import json
import shutil
from pathlib import Path

import pytest

RULE = "sol: {first}\n\techo 'echo $(T)' > $@\n"


def settings(build):
    return f"build = '{build}'\ncommand = 'sh s/sol'\n{Path('ahc022.toml').read_text()}"


@pytest.mark.parametrize(
    ("build", "name", "default"),
    [
        ("make -C s", "Makefile", "T ?= 1"),
        ("cd s && make T={T}", "makefile", "T = 1"),
        ("make -C s -f rules.mk", "rules.mk", "T ?= 1"),
    ],
)
def test_make_builds_again_for_another_value(toy, here, build, name, default):
    toy({"ahc022.toml": settings(build), f"s/{name}": f"{default}\n{RULE.format(first=name)}"})

    def score(*words):
        return json.loads(here(*words, "--json")[1])["summary"]["score"]

    assert here("run", "--sweep", "T=2,7", "--name", "s")[0] == 0
    assert [score("show", "s-1"), score("show", "s-2"), score("run", "--set", "T=9")] == [2, 7, 9]
    built = Path("s/sol").stat().st_mtime_ns
    assert (score("run", "--set", "T=9"), Path("s/sol").stat().st_mtime_ns) == (9, built)
    if "{T}" not in build:
        assert score("run") == 1


@pytest.mark.skipif(not shutil.which("rustc"), reason="needs rustc")
def test_a_sweep_builds_each_value_that_rust_compiles_in(toy, here):
    toy({"ahc022.toml": settings("rustc -o s/sol m.rs").replace("sh s/", "s/"), "s/keep": ""})
    toy({"m.rs": 'fn main() { println!("{}", option_env!("T").unwrap_or("1")) }'})
    here("run", "--sweep", "T=2,7", "--name", "s")
    shown = [json.loads(here("show", name, "--json")[1]) for name in ("s-1", "s-2")]
    assert [run["summary"]["score"] for run in shown] == [2, 7]


def test_a_sweep_in_which_every_game_fails_says_so(toy, here):
    toy({"ahc022.toml": settings("true"), "s/sol": "exit 1"})
    said = here("run", "--sweep", "T=2,7")[1]
    assert ("Every game failed" in said, "Does the solver read" in said) == (True, False)
