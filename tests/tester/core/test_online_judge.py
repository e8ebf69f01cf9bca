import os
import shutil
import subprocess
from pathlib import Path

import pytest

from ahc022.solver.errors import UserError
from ahc022.tester.core.online_judge import online_judge
from ahc022.tester.settings import Settings

COMPILER = """#!/bin/sh
case "$*" in
  --version) echo "{banner}" ;;
  {refused}) exit 1 ;;
  {ignored}) echo "warning: argument unused during compilation" >&2 ;;
esac
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Stand-ins for compilers, which are then the only programs there are."""
    monkeypatch.setenv("PATH", str(tmp_path))

    def install(name, banner, refused="none", ignored="none"):
        (tmp_path / name).write_text(COMPILER.format(**locals()))
        (tmp_path / name).chmod(0o755)

    return install


def cpp(**overrides):
    judge = online_judge(overrides)
    return judge.toolchain(judge.languages["cpp"])


def test_the_judges_own_compiler_gets_every_option(install):
    install("g++", "g++ (GCC) 15.2.0")
    local = cpp()
    assert (local.options, local.gaps) == (local.language.options.split(), [])


def test_an_older_compiler_gets_the_nearest_options_and_the_rest_are_named(install):
    install("g++", "g++ 10.5.0", "*gnu++23*|*gnu++2b*|*-fmodules*", "*-fopenmp*")
    local = cpp()
    assert local.options[:3] == ["-std=gnu++20", "-O2", "-march=native"]
    assert {"-fmodules", "-fopenmp"}.isdisjoint(local.options)
    assert "15.2, and yours is 10.5" in local.gaps[0]
    assert "-std=gnu++23, -fopenmp, -fmodules." in local.gaps[1]


def test_homebrews_gcc_comes_before_clang_and_the_nearest_version_wins(install):
    install("g++", "Apple clang version 15.0.0")
    assert "yours is Clang 15.0" in cpp().gaps[0]
    install("g++-13", "g++-13 (Homebrew GCC 13.3.0) 13.3.0")
    install("g++-15", "g++-15 (Homebrew GCC 15.2.0) 15.2.0")
    assert (cpp().program, cpp().gaps) == ("g++-15", [])
    assert cpp(cpp={"version": "12.2"}).program == "g++-13"


@pytest.mark.skipif(not shutil.which("g++"), reason="no compiler")
def test_the_line_builds_a_file_with_an_odd_name(tmp_path):
    (tmp_path / "a $b.cpp").write_text("#ifdef ONLINE_JUDGE\nint main() { return 7; }\n#endif\n")
    local = cpp()
    subprocess.run(local.line(local.language.build, "a $b.cpp"), shell=True, cwd=tmp_path)
    assert os.system(tmp_path / "a.out") >> 8 == 7


def test_the_settings_override_keys_and_add_languages(tmp_path):
    (file := tmp_path / "ahc022.toml").write_text(
        '[judge]\nsource-limit = 64\n[judge.CPP]\noptions = ["-O3", "-DX"]\n'
        '[judge.ruby]\nsuffixes = ".rb"\nfile = "Main.rb"\nrun = "ruby {source}"\n'
    )
    judge = Settings(file).judge
    assert (judge.source_limit, judge.languages["cpp"].options) == (64, "-O3 -DX")
    assert judge.languages["cpp"].file == "Main.cpp"
    assert judge.language_of(Path("a.rb")).name == "ruby"


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("[judge.cpp]\noptons = ''", "optons"),
        ("[judge.cpp]\noptions = '\"'", "quotation"),
        ("[judge.nim]\nrun = 'x'", "suffixes"),
        ("[judge]\nsource_limit = 'a'", "source_limit"),
    ],
)
def test_a_bad_entry_is_named(tmp_path, text, named):
    (file := tmp_path / "ahc022.toml").write_text(text)
    with pytest.raises(UserError, match=f"line 1: .*{named}"):
        _ = Settings(file).judge
