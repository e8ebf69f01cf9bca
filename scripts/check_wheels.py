"""Check that an install compiles nothing, on each platform that we support. It needs `uv`.

pip judges a requirement's markers by the machine that it runs on, even with --platform. So uv
chooses the versions for each platform, free to take a source package, and pip then has to download
a wheel for every one of them.
"""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

PROJECT = Path(__file__).resolve().parent.parent / "pyproject.toml"
PYTHONS = ("3.11", "3.13")
LINUX = ("manylinux_2_28", "manylinux_2_27", "manylinux_2_26", "manylinux_2_24", "manylinux2014")
PLATFORMS = {
    "x86_64-apple-darwin": ["macosx_14_0_x86_64"],
    "aarch64-apple-darwin": ["macosx_14_0_arm64"],
    "aarch64-manylinux_2_28": [f"{tag}_aarch64" for tag in LINUX],
}


def has_wheels(platform: str, python: str, folder: Path) -> bool:
    pins = folder / "pins.txt"
    choose = ["uv", "pip", "compile", "--quiet", str(PROJECT), "--no-header", "--no-annotate"]
    choose += ["--python-platform", platform, "--python-version", python]
    pins.write_bytes(subprocess.check_output(choose))
    fetch = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--only-binary=:all:"]
    fetch += [f"--platform={tag}" for tag in PLATFORMS[platform]]
    fetch += ["--python-version", python, "--dest", str(folder), "--requirement", str(pins)]
    return subprocess.call(fetch) == 0


def main() -> int:
    missing = False
    with TemporaryDirectory() as folder:
        for platform in PLATFORMS:
            for python in PYTHONS:
                found = has_wheels(platform, python, Path(folder))
                print(f"{platform}, Python {python}: {'all wheels' if found else 'MISSING'}")
                missing |= not found
    return int(missing)


if __name__ == "__main__":
    sys.exit(main())
