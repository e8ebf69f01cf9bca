"""How often `ahc022 tune` claims a gain that is not there.

Each study tunes a parameter that only reseeds a solver's noise, through the real command, on a
made-up contest. The scores are skewed, and one game in fifty crashes.

    python benchmarks/tuner_null.py [--studies 100]
"""

import argparse
import json
from contextlib import chdir, redirect_stderr, redirect_stdout
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from ahc022 import cli

INPUTS = 60
SOLVER = """{
    srand(ENVIRON["SEED"] + 2)
    for (i = 0; i < 100 * $1; i++) rand()  # one stream for a seed, and a stretch of it for a case
    if (rand() < 0.02) exit 1
    print "Score = " $1 * (1 + rand()) * (rand() < 0.2 ? 0.5 : 1)
}"""
SETTINGS = """command = "awk -f solver.awk"

[problem]
inputs = "in"
scorer = "cat {out}"
objective = "maximize"
"""


def study(folder: Path, number: int) -> dict[str, float]:
    first = 1000 * number
    words = ["--set", f"SEED={first}", "--param", f"SEED={first + 1}:{first + 999}"]
    words += ["--trials", "10", "--cases", "15", "--name", str(number), "--json"]
    with chdir(folder), redirect_stdout(StringIO()) as out, redirect_stderr(StringIO()) as err:
        status = cli.main(["tune", *words])
    if status:
        raise SystemExit(err.getvalue())
    report = json.loads(out.getvalue())
    return report | {"searched": report["bands"][0]["searched_gain"]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=100)
    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "solver.awk").write_text(SOLVER)
        (folder / "ahc022.toml").write_text(SETTINGS)
        (folder / "in").mkdir()
        for case in range(1, INPUTS + 1):
            (folder / "in" / f"{case}.txt").write_text(f"{case}\n")
        reports = [study(folder, number) for number in range(parser.parse_args().studies)]
    searched, gain, improved = np.array(
        [[report[key] for report in reports] for key in ("searched", "gain", "improved")]
    )
    print(f"{len(reports)} studies; the true gain is 0 in each")
    print(
        f"ahead on the search's cases: {np.sum(searched > 0)}, by {searched.mean():+.3f} on average"
    )
    print(f"claimed a gain: {improved.sum():.0f}; mean gain on fresh cases {gain.mean():+.3f}")


if __name__ == "__main__":
    main()
