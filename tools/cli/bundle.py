"""Write the one file to submit.

  ahc022 bundle --run best -o submit.cpp        a stored run's solver, in C++, Rust or Python
  ahc022 bundle --run v3 --params tuned.toml    the same, with a study's values
  ahc022 bundle -o Main.py                      the built-in solver, if the problem has one

A run's local headers and modules are put into the file, and its parameters are built in. The file
is then built alone and played on a few cases. The exit code is 1 if the scores do not agree.
"""

import argparse
import math
import sys
from contextlib import redirect_stdout
from pathlib import Path

from ahc022.bundler.check import Check, check
from ahc022.bundler.project import StoredProject
from ahc022.bundler.submission import submission_of
from ahc022.cli.common import add_table_options, table_from
from ahc022.cli.options import add_force_option, add_results_options, bench_from, options_from
from ahc022.solver.errors import UserError
from ahc022.tester.core.output import Output, is_bundle
from ahc022.tester.play.request import Request
from ahc022.tester.project.sandbox import scratch_folder
from ahc022.tester.views.table import Row, table
from ahc022.tester.views.text import amount, counted, prose, show
from ahc022.tester.workbench import Workbench

SIZE_LIMIT = 512 * 1024
VERDICTS = {
    "same": ("The scores agree with {} on {}.", "bold green"),
    "within noise": (
        "The scores agree with {} on {}, as far as can be told: the solver's own scores change "
        "as much from game to game.",
        "bold green",
    ),
    "different": (
        "The scores do not agree with {} on {}. The file has only its own text, and is built "
        "with ONLINE_JUDGE defined. Does the solver read another file, or need a build option?",
        "bold red",
    ),
}


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--run", metavar="RUN", help="a run's name, `best` or `latest`")
    add("-o", "--output", type=Path, metavar="FILE", help="default: submission.cpp, .rs or .py")
    add("--main", dest="source", type=Path, metavar="FILE", help="the solver's source, if unclear")
    add("--no-check", action="store_true", help="do not build or play the file")
    add("-j", "--jobs", type=int, metavar="N", help="games at a time (default: one for each core)")
    add_force_option(parser)
    add_table_options(parser)
    add_results_options(parser)


def main(args: argparse.Namespace) -> int:
    bench, output = bench_from(args), Output("bundle", args.force, is_bundle)
    if args.output:
        output.check(args.output)
    with redirect_stdout(sys.stderr if args.output == Path("/dev/stdout") else sys.stdout):
        if args.run:
            return _bundle_run(bench, output, args)
        if not (solver := bench.problem.own_solver(warm=False)):
            raise UserError("name the run to submit, as in `ahc022 bundle --run best`")
        from ahc022.bundler.own import bundle  # the solver is slow to import

        _write(output, args.output or Path("Main.py"), bundle(solver.checked(table_from(args))))
        return 0


def _bundle_run(bench: Workbench, output: Output, args: argparse.Namespace) -> int:
    run = bench.index().find(args.run)
    request = Request(bench.settings, run.problem, bench.store, options_from(args))
    with scratch_folder() as scratch:
        project = StoredProject(request, run, scratch / "project")
        submission = submission_of(project, args.source)
        _write(output, args.output or Path(submission.name), submission.text)
        if project.from_outside:
            names = ", ".join(dict.fromkeys(map(str, project.from_outside)))
            show(prose(f"From outside the project, and so as they are now: {names}"))
        if args.no_check or not len(run.cases):
            return 0
        print("Building it alone, and playing a few cases...", flush=True)
        result = check(request, project, submission, scratch / "alone")
    same_values = tuple(project.table) == run.info.params
    _show(result, f"run {run.name}" if same_values else f"run {run.name}'s solver at these values")
    return int(result.agreement == "different")


def _write(output: Output, path: Path, text: str) -> None:
    if (size := len(text.encode())) > SIZE_LIMIT:
        raise UserError(f"the submission takes {size:,} bytes; the judge allows {SIZE_LIMIT:,}")
    output.write(path, text)
    print(f"Wrote {path} ({math.ceil(size / 1024)} KiB of the {SIZE_LIMIT >> 10} allowed)")


def _show(result: Check, expected_from: str) -> None:
    rows = [
        Row([str(seed), amount(expected), amount(score)], outcome.message)
        for seed, expected, score, outcome in zip(
            result.seeds, result.expected, result.scores, result.outcomes, strict=True
        )
    ]
    sentence, style = VERDICTS[result.agreement]
    sentence = sentence.format(expected_from, counted(len(rows), "case"))
    show(table(["seed", "expected", "this file"], rows, left=()), prose(sentence, style))
