import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from ahc022 import Workbench
from ahc022.solver.errors import UserError

MAIN = """#include "value.h"
#if __has_include("extra.h")
#include "extra.h"
#endif
#include <stdio.h>
int main(void) { printf("Score = %d", VALUE); }
"""
GCC = "gcc -I../lib -DW=${W:-1} -o a.out main.c"


SETTINGS = """command = "./a.out"
time_limit = 100
[problem]
inputs = "in"
objective = "max"
self_scored = true
"""


class Builder:
    def __init__(self, here):
        self.here = here

    def builds(self, command=GCC, values=None):
        """How many times the command ran. `score` is then what the program printed."""
        write("ahc022.toml", f"build = {json.dumps(command)}\n{SETTINGS}", unless_same=True)
        given = [word for k, v in (values or {}).items() for word in ("--set", f"{k}={v}")]
        code, out, err = self.here("run", "--json", *given)
        if code == 2:
            raise UserError(err)
        self.score = json.loads(out)["cases"][0]["score"]
        return err.count("Building: ")

    def stored(self, name):
        self.here("source", "latest", "--restore", "../restored", "--force")
        return Path("../restored", name).read_text()


@pytest.fixture
def builder(tmp_path, monkeypatch, here):
    files = {"project/main.c": MAIN, "project/in/0.txt": "", "lib/value.h": "#define VALUE 1\n"}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path / "project")
    return Builder(here)


def write(name, text, unless_same=False):
    if not (unless_same and Path(name).exists() and Path(name).read_text() == text):
        Path(name).write_text(text)


def write_with_old_time(name, text):
    before = Path(name).stat()
    write(name, text)
    os.utime(name, ns=(before.st_atime_ns, before.st_mtime_ns))


def test_logs_and_reports_cause_no_build(builder):
    assert builder.builds() == 1
    for name in ("log.txt", "report.html", "notes.md"):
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
    write("../lib/value.h", "#define VALUE A * 10 + B")
    command = "gcc -I../lib -DA=${W:-1} -DB={W} main.c"
    assert [builder.builds(command, {"W": w}) for w in (7, 7, 8)] == [1, 0, 1]
    assert builder.score == 88


def test_a_new_file_under_a_glob_causes_a_build(builder):
    command = "gcc -I../lib *.c"
    assert (builder.builds(command), builder.builds(command)) == (1, 0)
    write("more.c", "int more;")
    assert builder.builds(command) == 1


@pytest.mark.parametrize("command", ["sh build.sh", "make -s"])
def test_an_edit_during_the_build_is_built_too(builder, command):
    steps = (
        "cp main.c read; test -e .once || { touch .once; echo true | tee main.c; }; cp read a.out"
    )
    steps += "; chmod +x a.out"
    write("build.sh", steps)
    write("Makefile", "a.out: main.c\n\tsh build.sh\n")
    assert builder.builds(command) == 2
    assert builder.stored("a.out") == builder.stored("main.c") == "true\n"


def test_a_build_may_write_source(builder):
    for _ in range(2):
        assert builder.builds("date +%N > stamp.h && cp /bin/true a.out") == 1


def test_source_that_never_rests_is_refused(builder):
    write("build.sh", "sed -i s/$/x/ main.c")
    with pytest.raises(UserError, match=r"main\.c changed during each of 3 builds"):
        builder.builds("sh build.sh")


@pytest.mark.parametrize("command", [GCC, "sh build.sh", "make"])
def test_a_parameter_that_varies_is_refused(builder, here, command):
    write("build.sh", GCC)
    write("Makefile", "W ?= 1\na.out:\n\tgcc -I../lib -DW=$(W) main.c\n")
    write("ahc022.toml", f"build = '{command}'\n{SETTINGS}")
    with pytest.raises(UserError, match="uses the parameter W"), Workbench().evaluator() as play:
        play({"W": 2})


@pytest.mark.parametrize("name", [".config", "weights.txt", "../lib/value.h"])
def test_whatever_a_script_reads_causes_a_build(builder, name):
    write("build.sh", f"gcc -I../lib -include value.h -UVALUE -DMORE=$(cat {name} | wc -c) main.c")
    write("main.c", MAIN.replace("VALUE", "MORE"))
    write(name, "\n")
    assert (builder.builds("sh build.sh"), builder.builds("sh build.sh")) == (1, 0)
    write(name, "\n\n")
    assert (builder.builds("sh build.sh"), builder.score) == (1, 2)


def test_a_header_in_a_system_folder_causes_a_build(builder, monkeypatch):
    monkeypatch.setenv("C_INCLUDE_PATH", str(Path("../lib").resolve()))
    assert (builder.builds("gcc main.c"), builder.builds("gcc main.c")) == (1, 0)
    write_with_old_time("../lib/value.h", "#define VALUE 2\n")
    assert (builder.builds("gcc main.c"), builder.score) == (1, 2)


def test_a_library_or_a_file_of_options_that_the_command_names_causes_a_build(builder):
    command = "gcc -I../lib @../flags main.c -L../lib"
    write("../flags", "-O1")
    assert (builder.builds(command), builder.builds(command)) == (1, 0)
    for name in ("../flags", "../lib/libmine.a"):
        write(name, "-O2")
        assert builder.builds(command) == 1


@pytest.mark.parametrize("command", ["cp /bin/true a.out", "sh build.sh"])
def test_a_build_whose_headers_are_not_known_is_never_skipped(builder, command):
    write("build.sh", "cd in; gcc -I../../lib -o ../a.out ../main.c")
    assert (builder.builds(command), builder.builds(command)) == (1, 1)


def test_make_builds_again_for_a_header_that_its_rules_leave_out(builder):
    write("Makefile", f"a.out: main.c\n\t{GCC.replace('$', '$$')}\n")
    builder.builds("make")
    write_with_old_time("../lib/value.h", "#define VALUE 2\n")
    assert (builder.builds("make"), builder.score, builder.builds("make")) == (1, 2, 0)


@pytest.mark.parametrize("has_run", [False, True])
def test_a_source_with_an_old_time_is_built_by_a_tool_that_goes_by_times(builder, has_run):
    command = f"[ a.out -nt main.c ] || {GCC}"
    subprocess.run(command, shell=True, check=True)
    if has_run:
        builder.builds(command)
    write("kept", MAIN.replace("VALUE", "9"))
    os.utime("kept", (1, 1))
    Path("kept").rename("main.c")
    builder.builds(command)
    assert builder.score == 9


def test_the_build_runs_as_in_the_users_terminal(builder):
    builder.builds()
    write("../lib/value.h", "#define VALUE 9\n")
    builder.builds(f"sleep 0.3 && {GCC} &> build.log")
    assert builder.score == 9
