import os
import shutil
from pathlib import Path

import pytest

from ahc022.solver.errors import UserError
from ahc022.solver.table import Rule
from ahc022.tester.batch.build_inputs import footprint
from ahc022.tester.batch.command_solver import CommandSolver
from ahc022.tester.batch.setup import Setup, current
from ahc022.tester.core.game import Limits
from ahc022.tester.core.problem import Problem
from ahc022.tester.core.solver import Project
from ahc022.tester.store.snapshot import FileStore

MAIN = """#include "value.h"
#if __has_include("extra.h")
#include "extra.h"
#endif
int main(void) { return VALUE; }
"""
GCC = "gcc -I../lib -DW=${W:-1} -o a.out main.c"


class Builder:
    def __init__(self, home, capfd):
        self.home, self.capfd, self.files = home, capfd, FileStore(home / "results")

    def builds(self, command=GCC, values=None, **options):
        """How many times the command ran."""
        solver = CommandSolver(("./a.out",), Project(self.home, self.home, command))
        setup = Setup(Problem("toy"), Limits(), self.files)
        self.snapshot = current(solver, setup, [Rule(values or {})], **options).snapshot
        return self.capfd.readouterr().err.count("Building: ")

    def stored(self, name):
        return self.files.read(self.snapshot.files[name].digest).decode()


@pytest.fixture
def builder(tmp_path, monkeypatch, capfd):
    for name, text in {"project/main.c": MAIN, "lib/value.h": "#define VALUE 1\n"}.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path / "project")
    return Builder(tmp_path / "project", capfd)


def write(name, text):
    Path(name).write_text(text)


def write_with_old_time(name, text):
    before = Path(name).stat()
    write(name, text)
    os.utime(name, ns=(before.st_atime_ns, before.st_mtime_ns))


def test_logs_and_reports_cause_no_build(builder):
    assert builder.builds() == 1
    for name in ("log.txt", "report.html", "notes.py"):
        write(name, "new")
    assert builder.builds() == 0


CHANGES = {
    "a header outside": lambda _: write_with_old_time("../lib/value.h", "#define VALUE 2\n"),
    "a header that hides it": lambda _: write("value.h", "#define VALUE 2\n"),
    "a header that was looked for": lambda _: write("../lib/extra.h", "int x;\n"),
    "the program deleted": lambda _: Path("a.out").unlink(),
    "the program replaced": lambda _: write_with_old_time("a.out", "#!/bin/sh\n"),
    "the program's mode": lambda _: Path("a.out").chmod(0o644),
    "a variable": lambda patch: patch.setenv("W", "2"),
    "the record": lambda _: next(Path("results/.builds").iterdir()).write_bytes(b"\0\xff"),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_causes_one_build(builder, monkeypatch, change):
    builder.builds()
    CHANGES[change](monkeypatch)
    assert (builder.builds(), builder.builds()) == (1, 0)


def test_another_compiler_under_the_same_name_causes_a_build(builder, monkeypatch, tmp_path):
    (tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{os.environ['PATH']}")
    builder.builds()
    (tmp_path / "bin/gcc").symlink_to(shutil.which("g++"))
    assert builder.builds() == 1


def test_a_parameter_reaches_the_build(builder):
    command = "echo ${W:-1} {W} > a.out"
    assert [builder.builds(command, {"W": w}) for w in (7, 7, 8)] == [1, 0, 1]
    assert builder.stored("a.out") == "8 8\n"


@pytest.mark.parametrize("command", [GCC, "sh build.sh", "make"])
def test_a_parameter_that_varies_is_refused(builder, command):
    write("build.sh", GCC)
    write("Makefile", "W ?= 1\na.out:\n\tgcc -DW=$(W) main.c\n")
    with pytest.raises(UserError, match="uses the parameter W"):
        builder.builds(command, varied=["W"])


def test_a_script_is_followed_to_the_hidden_file_that_it_reads(builder):
    write("build.sh", "#!/bin/sh\nset -e\ncd .. # up\ncat project/.config > project/a.out\n")
    write(".config", "1")
    assert (builder.builds("sh build.sh"), builder.builds("sh build.sh")) == (1, 0)
    write(".config", "2")
    assert (builder.builds("sh build.sh"), builder.stored("a.out")) == (1, "2")


def test_a_new_file_under_a_glob_causes_a_build(builder):
    command = "gcc -I../lib *.c"
    assert (builder.builds(command), builder.builds(command)) == (1, 0)
    write("more.c", "int more;")
    assert builder.builds(command) == 1


@pytest.mark.skipif(not shutil.which("rustc"), reason="needs Rust")
def test_rustc_names_the_modules_that_it_reads(builder):
    write("main.rs", '#[path = "../lib/part.rs"] mod part; fn main() {}')
    write("../lib/part.rs", "")
    known = footprint("rustc --edition 2021 -O -o a.out main.rs", builder.home, os.environ)
    assert not known.changed()
    write("../lib/part.rs", "fn more() {}")
    assert [path.name for path in known.changed()] == ["part.rs"]


@pytest.mark.parametrize(
    "command",
    [
        "make",
        "python3 build.py",
        "gcc -I../lib $(cat .flags) main.c",
        "gcc -I../lib @flags main.c",
        "gcc -I../lib main.c -L../lib -lmine",
        "gcc -I../lib main.c -fprofile-use",
        "gcc -I../lib main.c -Wl,-T,script",
        "gcc -I../lib main.c && ./a.out",
        "test -e x || gcc -I../lib main.c",
        "cp -r ../lib .",
        "cat /dev/urandom > a.out",
        "X=1; echo $X > a.out",
        ". ./.env && gcc -I../lib main.c",
        "gcc 'main.c",
    ],
)
def test_a_build_that_may_read_anything_is_never_skipped(builder, command):
    assert footprint("gcc -I../lib main.c", builder.home, os.environ)
    assert footprint(command, builder.home, os.environ) is None


@pytest.mark.parametrize("command", ["sh build.sh", "make -s"])
def test_an_edit_during_the_build_is_built_too(builder, command):
    steps = "cp main.c read; test -e .once || { touch .once; echo new > main.c; }; cp read a.out"
    write("build.sh", steps)
    write("Makefile", "a.out: main.c\n\tsh build.sh\n")
    assert builder.builds(command) == 2
    assert builder.stored("a.out") == builder.stored("main.c") == "new\n"


def test_a_build_may_write_source(builder):
    for _ in range(2):
        assert builder.builds("date +%N > stamp.h && touch a.out") == 1


def test_source_that_never_rests_is_refused(builder):
    write("build.sh", "test -e a.out; echo more >> main.c")
    with pytest.raises(UserError, match=r"main\.c changed during each of 3 builds"):
        builder.builds("sh build.sh")
