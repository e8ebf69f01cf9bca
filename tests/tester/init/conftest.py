import json
import tomllib
from pathlib import Path

import pytest

from ahc022.cli import main

SOLVER = "import os\nprint(os.environ.get('ANSWER') or int(input().split()[0]) - 1)\n"


class User:
    """Someone at work in an empty folder."""

    def __init__(self, folder, capfd):
        self.folder, self.capfd = folder, capfd

    def call(self, *words):
        code = main(list(map(str, words)))
        return code, "".join(self.capfd.readouterr())

    def init(self, *words):
        code, said = self.call("init", *words)
        assert code == 0, said
        self.said = said
        return tomllib.loads(Path("ahc022.toml").read_text())

    def cases(self, *words):
        main(["run", "--json", "-j", "1", *map(str, words)])
        out, err = self.capfd.readouterr()
        assert out, err
        return sorted(json.loads(out)["cases"], key=lambda case: case["seed"])

    def scores(self, *words):
        return {case["seed"]: case["score"] for case in self.cases(*words)}

    def write(self, name, text=SOLVER):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)

    def files(self):
        paths = [p for p in self.folder.rglob("*") if p.is_file() and "results" not in p.parts]
        return {path: path.read_bytes() for path in paths}


@pytest.fixture
def user(tmp_path, monkeypatch, capfd):
    (tmp_path / "contest").mkdir()
    monkeypatch.chdir(tmp_path / "contest")
    return User(tmp_path / "contest", capfd)
