import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from ahc022 import Workbench
from ahc022.cli import main

ROGUE = Path(__file__).parent / "fixtures" / "rogue.py"


class Desk:
    """A user's folder, with a solver in it, from which the command is run as they would."""

    program = (sys.executable, "-P", "-m", "ahc022")

    def __init__(self, folder):
        self.folder = folder
        self.started = []
        shutil.copy(ROGUE, folder)

    def solver(self, mode="good"):
        return (sys.executable, "-S", "rogue.py", mode)

    def call(self, *words, **options):
        command = [*self.program, *map(str, words)]
        return subprocess.run(
            command, cwd=self.folder, capture_output=True, text=True, timeout=300, **options
        )

    def run(self, *words):
        done = self.call("run", "--json", *words)
        assert done.returncode in (0, 1) and done.stdout, done.stderr
        return json.loads(done.stdout)

    def start(self, *words, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
        command = [*self.program, *map(str, words)]
        self.started.append(subprocess.Popen(command, cwd=self.folder, process_group=0, **pipes))
        return self.started[-1]

    def pids(self):
        path = self.folder / "pids"
        return list(map(int, path.read_text().split())) if path.exists() else []

    @staticmethod
    def until(condition):
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline, "waited too long"
            time.sleep(0.02)

    @staticmethod
    def alive(pid):
        try:
            return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False


@pytest.fixture
def desk(tmp_path, monkeypatch):
    monkeypatch.setenv("PIDS", str(tmp_path / "pids"))
    desk = Desk(tmp_path)
    yield desk
    for process in desk.started:
        with process:
            process.kill()


@pytest.fixture
def here(desk, monkeypatch, capfd):
    """Runs a command in this process, from the desk, which spares a start-up."""
    monkeypatch.chdir(desk.folder)

    def call(*words):
        code = main(list(map(str, words)))
        return code, *capfd.readouterr()

    return call


@pytest.fixture
def bench(desk):
    """The library, in the desk's folder, which is AHC022's."""
    return Workbench(desk.folder)


@pytest.fixture
def toy(here, tmp_path, monkeypatch):
    """Enters a contest of three cases, whose score is the solver's number. It writes more files."""

    def write(files):
        for name, text in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(text)
            Path(name).chmod(0o755)

    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    problem = 'inputs = "in"\nscorer = "./score {in} {out}"\nobjective = "max"\n'
    write({"ahc022.toml": f"jobs = 1\ntime_limit = 100\n[problem]\n{problem}"})
    write({"score": '#!/bin/sh\necho "Score = $(cat "$2")"'})
    write({f"in/{k:04}.txt": f"{k + 1}\n" for k in range(3)})
    return write
