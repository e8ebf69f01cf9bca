"""The kit's generator, as `run`, `gen` and `tune` use it."""

import json
import shutil
from pathlib import Path

import pytest

from ahc022 import Workbench
from ahc022.tester.core.generator import Seed

GEN = "tools/target/release/gen"


def settle(user, generator=GEN, more='features = ["N"]'):
    user.write("main.py")
    user.write(
        "ahc022.toml",
        f'command = "python3 main.py"\n[problem]\nobjective = "max"\ninputs = "tools/in"\n'
        f'scorer = "tools/target/release/vis {{in}} {{out}}"\ngenerator = "{generator}"\n{more}',
    )


def test_a_file_has_the_seed_of_its_line_in_the_list(user, make_kit):
    make_kit(user.folder, seeds=[70, 0, 90])
    settle(user)
    assert user.scores() == {0: 9, 70: 79, 90: 99}
    assert user.scores("--seeds", "0-2") == {0: 9, 1: 10, 2: 11}


def test_a_list_that_did_not_make_the_files_is_not_believed(user, make_kit):
    tools = make_kit(user.folder, seeds=[0, 1])
    user.write(tools / "seeds.txt", "50\n60\n")
    user.write(tools / "in/0001.txt", "33 0\n")
    user.write(tools / "in/0001 - Copy.txt", "44 0\n")
    settle(user)
    assert user.scores("--seeds", "1,2,50") == {1: 32, 2: 11, 50: 59}


def test_options_come_from_fix_or_the_settings(user, make_kit):
    make_kit(user.folder)
    settle(user)
    assert user.scores("--seeds", "0,9", "--fix", "n=5") == {0: 4, 9: 4}
    settle(user, f"{GEN} --N 7")
    assert user.scores("--seeds", "0,9") == {0: 6, 9: 6}
    settle(user, more='features = ["eps", "N"]')
    assert "Check the order of `features`" in user.call("run", "--fix", "N=5")[1]


def test_an_old_generator_has_no_options(user, make_kit):
    make_kit(user.folder, "ahc043")
    settle(user)
    code, said = user.call("run", "--fix", "N=5")
    assert (code, "no option for N" in said) == (2, True)


@pytest.mark.parametrize("generator", [GEN, "cd tools && target/release/gen", "sh tools/wrap.sh"])
@pytest.mark.parametrize("linked", [False, True])
def test_gen_numbers_by_line_and_leaves_the_kit_alone(user, make_kit, generator, linked):
    tools = make_kit(user.folder, "ahc043")
    user.write("tools/wrap.sh", 'cd "$(dirname "$0")" && exec target/release/gen "$@"')
    if linked:
        (tools / "in").rename("elsewhere")
        (tools / "in").symlink_to(user.folder / "elsewhere")
    settle(user, generator)
    before = user.files()
    assert user.call("gen", "8,5") == (0, "")
    assert [path.read_text()[:2] for path in sorted(Path("in").iterdir())] == ["18", "15"]
    assert user.call("gen", "8,5", "--dir", "tools/in")[0] == 2
    shutil.rmtree("in")
    assert user.files() == before


def test_a_generator_that_prints_one_case(user, make_kit):
    shutil.rmtree(make_kit(user.folder) / "in")
    settle(user, "echo 2{SEED}")
    assert user.scores("--seeds", "0,7") == {0: 19, 7: 26}


@pytest.mark.parametrize(
    ("generator", "message"),
    [("true", "did not write one file"), ("false", "exit code 1"), (f"{GEN} --dir x", "--dir")],
)
def test_a_generator_that_does_not_work(user, make_kit, generator, message):
    make_kit(user.folder)
    settle(user, generator)
    code, said = user.call("run", "--seeds", 9)
    assert (code, message in said) == (2, True)


def test_an_edit_does_not_reach_a_generator_in_use(user, make_kit):
    tools = make_kit(user.folder)
    settle(user)
    generator = Workbench().problem.generator
    generator.cases([Seed(5)])
    shutil.rmtree(tools)
    assert generator.cases([Seed(6)])[0].features == {"N": 16}


def test_a_compiled_generators_cases_are_kept_for_that_program_only(user, copy_example):
    copy_example("depots", user.folder)
    settle(user)

    def text():
        return Workbench().problem.generator.cases([Seed(0)])[0].unpacked()

    assert text() == Path("tools/in/0000.txt").read_bytes()
    [kept] = Path("results/.generated").glob("*/0")
    stamp = kept.stat().st_ino
    assert (text()[:6], kept.stat().st_ino) == (b"333 19", stamp)
    kept.write_bytes(b"\0" * 9)
    assert text()[:6] == b"333 19"
    shutil.copy(copy_example("sonar", user.folder.with_name("sonar")) / GEN, GEN)
    assert text()[:5] == b"11 89"


def test_tune_is_not_limited_to_the_kits_inputs(user, make_kit):
    make_kit(user.folder, seeds=[0])
    settle(user)
    words = "tune --json -j 1 --param ANSWER=1:9 --set ANSWER=1 --trials 2 --cases 3 --replay 3"
    code, said = user.call(*words.split())
    assert code == 0, said
    assert json.loads(said.splitlines()[0])["games"] >= 6


def test_a_generator_that_reads_its_seeds_on_stdin(user, make_kit):
    make_kit(user.folder)
    user.write("gen.sh", "mkdir -p in; k=0; while read s; do echo $s > in/000$k.txt; k=1; done")
    settle(user, "sh gen.sh")
    assert user.scores("--seeds", "150,160") == {150: 149, 160: 159}


def test_a_generators_panic_is_shown_and_not_its_backtrace(user, make_kit):
    make_kit(user.folder)
    trace = "thread 'main' panicked at gen.rs:3:9:\nno folder\nstack backtrace:\n" + " 0: f\n" * 9
    user.write("gen.sh", f'echo "{trace}" >&2; exit 101')
    settle(user, "sh gen.sh")
    assert "gen.rs:3:9: no folder" in user.call("run", "--seeds", 9)[1]
