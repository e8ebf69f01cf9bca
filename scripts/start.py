"""Set up a checkout with nothing but Python: makes .venv, installs into it, and runs a job.

demo   play 30 cases and print the table
check  lint, types and tests
"""

import argparse
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PYTHON = ROOT / ".venv" / "bin" / "python"
JOBS = {
    "demo": [
        "-m pip install --quiet --editable .",
        "-m ahc022 run --seeds quick",
    ],
    "check": [
        "-m pip install --quiet --editable .[dev]",
        "-m ruff check",
        "-m ruff format --check",
        "-m mypy",
        "scripts/check_imports.py",
        "-m pytest --numprocesses=auto --maxprocesses=4 --dist=loadfile",
    ],
}


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("job", choices=JOBS)
    job = parser.parse_args().job
    if sys.version_info < (3, 11):  # noqa: UP036
        parser.error("ahc022 needs Python 3.11 or later")
    if not PYTHON.with_name("pip").exists():
        venv.create(ROOT / ".venv", with_pip=True, symlinks=True)
    for step in JOBS[job]:
        print(f"$ python {step}", flush=True)
        if status := subprocess.call([PYTHON, *step.split()], cwd=ROOT):
            return status
    return 0


if __name__ == "__main__":
    sys.exit(main())
