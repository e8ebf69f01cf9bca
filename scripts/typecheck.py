"""Run mypy on the source, laid out as it is installed (mypy cannot follow `package-dir`)."""

import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parent.parent


def main() -> int:
    config = ROOT / "pyproject.toml"
    folders = tomllib.loads(config.read_text("utf-8"))["tool"]["setuptools"]["package-dir"]
    with TemporaryDirectory() as tree:
        for package, folder in (folders | {"scripts": "scripts"}).items():
            shutil.copytree(ROOT / folder, Path(tree, *package.split(".")))
        options = [f"--config-file={config}", f"--cache-dir={ROOT / '.mypy_cache'}"]
        command = [sys.executable, "-m", "mypy", *options, "ahc022", "scripts"]
        return subprocess.call(command, cwd=tree)


if __name__ == "__main__":
    sys.exit(main())
