import json
import shutil
from pathlib import Path

import pytest

from ahc022.tester.store.folder import Store


@pytest.fixture
def old_run(desk):
    """A run in format 1, whose solver has since been rewritten."""
    shutil.copytree(Path(__file__).parents[1] / "fixtures" / "format-1", desk.folder / "results")
    (desk.folder / "rogue.py").write_text("raise SystemExit(1)")
    return Store(desk.folder / "results").open("sample")


def test_a_format_1_run_races_from_its_source(desk, here, old_run):
    words = ["--vs", "sample", "--measure", "total", "--time-limit", 100]
    _, out, _ = here("run", "--json", *words, "--", "python3", "rogue.py")
    assert json.loads(out)["race"]["difference"] == -old_run.cases["score"].mean() < 0
    assert (desk.folder / "rogue.py").read_text() == "raise SystemExit(1)"


def test_a_source_that_gives_another_version_is_refused(here, old_run):
    info = old_run.path / "run.json"
    info.write_text(info.read_text().replace(old_run.info.version, "0" * 16))
    code, _, err = here("run", "--vs", "sample", "--", "python3", "rogue.py")
    assert code == 2 and "does not give the same program" in err
