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
from dataclasses import replace
from pathlib import Path

from ahc022.bundler.check import Check, alone, check
from ahc022.bundler.project import StoredProject
from ahc022.bundler.submission import OwnSubmission, Submission, UserSubmission
from ahc022.solver.errors import UserError
from ahc022.solver.table import Table
from ahc022.tester.analysis.run_index import RunIndex
from ahc022.tester.batch import copies, recording
from ahc022.tester.batch.build import used_by_build
from ahc022.tester.batch.scratch import scratch_folder
from ahc022.tester.batch.setup import Setup
from ahc022.tester.batch.stored import solver_of
from ahc022.tester.commands.options.batch import jobs_from
from ahc022.tester.commands.options.common import (
    add_force_option,
    add_results_options,
    add_table_options,
    table_from,
)
from ahc022.tester.commands.options.contest import Contest, contest_from
from ahc022.tester.core.command import as_text
from ahc022.tester.core.output import Output, is_bundle
from ahc022.tester.store.snapshot import FileStore
from ahc022.tester.views.table import Row, table
from ahc022.tester.views.text import amount, counted, prose, show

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
    contest = contest_from(args)
    output = Output("bundle", args.force, is_bundle)
    if args.output:
        output.check(args.output)
    with redirect_stdout(sys.stderr if args.output == Path("/dev/stdout") else sys.stdout):
        return _bundle(args, contest, output)


def _bundle(args: argparse.Namespace, contest: Contest, output: Output) -> int:
    if args.run:
        with scratch_folder() as scratch:
            return _bundle_run(args, contest, output, scratch)
    if not (solver := contest.problem.own_solver(warm=False)):
        raise UserError("name the run to submit, as in `ahc022 bundle --run best`")
    from ahc022.bundler.own import bundle  # the solver is slow to import

    _write(output, args.output or Path("Main.py"), bundle(solver.checked(table_from(args))))
    return 0


def _bundle_run(args: argparse.Namespace, contest: Contest, output: Output, scratch: Path) -> int:
    run = RunIndex(contest.store).find(args.run)
    problem, files = contest.as_stored(run.info.problem), FileStore(contest.store.root)
    problem = replace(problem, formulas=run.problem.formulas)
    setup = Setup(problem, recording.limits_of(run), files, jobs_from(args, contest.settings))
    solver = solver_of(run, problem, contest.home_of(run))
    stored = recording.stored_entrant(run, solver, setup)
    copies.unpack(stored.snapshot, solver.project.home, scratch / "project", files.read, ())
    values = solver.checked([*run.info.params, *(rule for rule in table_from(args) if rule.values)])
    banded = (name for rule in values if rule.ranges for name in rule.values)
    stored = stored._replace(unset=tuple(dict.fromkeys([*stored.unset, *banded])))
    project = StoredProject(stored, scratch / "project", run.info.build, _fixed(values))
    before, now = _fixed(run.info.params), _fixed(values)
    changed = {name for rule in values for name in rule.values if before.get(name) != now.get(name)}
    if used := used_by_build(solver.project._replace(home=project.home), changed):
        raise UserError(
            f"the build of run {run.name} uses {used[0]}, so another value makes another program. "
            "Play that value with `ahc022 run`, and bundle the new run"
        )
    submission: Submission
    if solver.command:
        submission = UserSubmission(project, values, run, stored, run.problem, args.source)
    else:
        submission = OwnSubmission(project, values)
    _write(output, args.output or Path(submission.name), submission.text)
    if project.from_outside:
        names = ", ".join(dict.fromkeys(map(str, project.from_outside)))
        show(prose(f"From outside the project, and so as they are now: {names}"))
    if args.no_check or not len(run.cases):
        return 0

    (scratch / "alone").mkdir()
    file = scratch / "alone" / submission.name
    file.write_text(submission.text, "utf-8")
    print("Building it alone, and playing a few cases...", flush=True)
    entrant = alone(*submission.build_alone(file), setup)
    result = check(run, stored, values, submission.variants, entrant, setup)
    same_values = tuple(values) == run.info.params
    _show(result, f"run {run.name}" if same_values else f"run {run.name}'s solver at these values")
    return int(result.agreement == "different")


def _fixed(table: Table) -> dict[str, str]:
    """The values that are the same on every case, which are those that a build gets."""
    varied = {name for rule in table if rule.ranges for name in rule.values}
    return as_text({k: v for rule in table for k, v in rule.values.items() if k not in varied})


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
