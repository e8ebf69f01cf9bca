import sys

import pytest

from ahc022.solver.errors import UserError
from ahc022.tester.batch.sources import source_files
from ahc022.tester.batch.tracing import trace

PYTHON = sys.executable


def project(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
        (folder / name).chmod(0o755)


@pytest.mark.parametrize(
    ("words", "main", "code", "movable"),
    [
        ([PYTHON, "main.py"], '"""See old.py."""\n# and old.py', [], True),
        ([PYTHON, "main.py"], "import os\nfrom pkg import a", ["pkg/a.py", "util.py"], True),
        ([PYTHON, "main.py"], "import util\nfrom 3.99 import", ["util.py"], True),
        ([PYTHON, "main.py"], "print(__file__)", [], False),
        ([PYTHON, "main.py"], "run('./bin/core')", ["bin/core"], False),
        ([PYTHON, "main.py"], "import importlib", ["old.py", "pkg/a.py", "util.py"], False),
        (["sh", "-c", "python3 main.py | bin/core"], "", ["bin/core"], False),
        (["env", "X=1", "bin/core", "main.py"], "", ["bin/core"], True),
    ],
)
def test_the_files_of_a_command(tmp_path, words, main, code, movable):
    others = {"pkg/a.py": "import util", "util.py": "", "old.py": "", "bin/core": "\x7fELF"}
    project(tmp_path, others | {"main.py": main, "lib/notes": ""})
    found = trace(words, tmp_path)
    assert set(found.code) == {tmp_path / name for name in ["main.py", *code]}
    assert found.movable == movable


def test_a_program_that_cannot_start_is_explained(tmp_path):
    (tmp_path / "a.out").touch(0o755)
    (tmp_path / "a.py").touch()
    for word, reason in [
        ("a.out", "write ./a.out"),
        ("a.py", "its interpreter"),
        ("./a.py", "not executable"),
        ("python3 a.py", "leave out the quotes"),
        ("./b", "no such"),
    ]:
        with pytest.raises(UserError, match=reason):
            trace([word], tmp_path)


def test_source_leaves_out_builds_environments_and_secrets(tmp_path):
    kept = ["Cargo.toml", "main.cpp", "src/bin/a.rs"]
    left = [".env", "keys.json", "target/x.rs", ".git/x.sh", "env/pyvenv.cfg", "env/lib/x.py"]
    project(tmp_path, dict.fromkeys(kept + left, ""))
    assert source_files(tmp_path) == [tmp_path / name for name in kept]
