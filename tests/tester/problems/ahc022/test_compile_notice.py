import io
import sys
import time

from ahc022.tester.problems.ahc022 import own_solver as waiting


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_only_a_long_wait_is_explained(monkeypatch, desk):
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    monkeypatch.setattr(waiting, "PATIENCE", 100)
    with waiting.compile_notice():
        time.sleep(0.01)
    assert terminal.getvalue() == ""
    monkeypatch.setattr(waiting, "PATIENCE", 0.01)
    with waiting.compile_notice():
        desk.until(lambda: "compiled" in terminal.getvalue())
