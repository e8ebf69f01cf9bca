import os
import subprocess
import sys
import tempfile

from ahc022.tester.project.sandbox import scratch_folder

KILLED = """
import os
from ahc022.tester.project.sandbox import scratch_folder
with scratch_folder():
    os.kill(os.getpid(), 9)
"""


def test_only_abandoned_folders_are_swept(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    (users := tmp_path / "ahc022-notes").mkdir()
    with scratch_folder() as busy:
        subprocess.run([sys.executable, "-c", KILLED], env=os.environ | {"TMPDIR": str(tmp_path)})
        assert len(set(tmp_path.iterdir()) - {users, busy}) == 1
        with scratch_folder() as new:
            assert set(tmp_path.iterdir()) == {users, busy, new}
    assert list(tmp_path.iterdir()) == [users]
