"""Write the one file to submit, and check it as the judge would.

  ahc022 bundle --run best -o submit.cpp    a stored run's solver
  ahc022 bundle --study NAME                a study's solver, with its tuned values
  ahc022 bundle --run best --check 200      also play 200 cases, before a system test
  ahc022 bundle --run best -o - | pbcopy    print the file, if it passes

Local headers and modules are put into the file, and the parameters are built in. The file is then
built and played alone, with the judge's options and limits. The exit code is 0 only if it passes.
"""

import argparse
import math
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path

from ahc022.bundler.check import check, has_passed, report
from ahc022.bundler.languages import submission_of
from ahc022.bundler.project import StoredProject
from ahc022.bundler.subject import Subject, of_built_in, of_run, of_study
from ahc022.bundler.submission import Submission
from ahc022.cli.common import add_table_options, positive_integer
from ahc022.cli.options import (
    add_force_option,
    add_results_options,
    ahc022_group,
    bench_from,
    options_from,
)
from ahc022.solver.errors import UserError
from ahc022.tester.core.generator import MAX_CASES
from ahc022.tester.core.output import Output, is_bundle
from ahc022.tester.project.sandbox import scratch_folder
from ahc022.tester.views.text import prose, show
from ahc022.tester.workbench import Workbench

STDOUT = (Path("-"), Path("/dev/stdout"))


def configure(parser: argparse.ArgumentParser) -> None:
    add, either = parser.add_argument, parser.add_mutually_exclusive_group().add_argument
    either("--run", metavar="RUN", help="a run's name, `best` or `latest`")
    either("--study", metavar="NAME", help="a study's solver, with its tuned values")
    add("-o", "--output", type=Path, metavar="FILE", help="- for stdout (default: submission.*)")
    add("--main", dest="source", type=Path, metavar="FILE", help="the solver's main source file")
    either = parser.add_mutually_exclusive_group().add_argument
    either("--check", type=positive_integer, metavar="N", help="play N cases, half of them fresh")
    either("--no-check", action="store_true", help="do not build or play the file")
    add("-j", "--jobs", type=int, metavar="N", help="games at a time (default: one for each core)")
    add_force_option(parser)
    add_table_options(parser)
    add_results_options(parser)
    ahc022_group(parser).description = "With neither --run nor --study, it bundles our solver."


def main(args: argparse.Namespace) -> int:
    bench, output = bench_from(args), Output("bundle", args.force, is_bundle)
    is_printed = args.output in STDOUT
    if args.output and not is_printed:
        output.check(args.output)
    if (args.check or 0) > MAX_CASES:
        raise UserError(f"--check takes at most {MAX_CASES:,} cases")
    with scratch_folder() as scratch, redirect_stdout(sys.stderr if is_printed else sys.stdout):
        project = StoredProject(_subject(bench, args, scratch), scratch / "project")
        submission = submission_of(project, args.source)
        size, limit = math.ceil(len(submission.text.encode()) / 1024), project.judge.source_limit
        if size > limit:
            raise UserError(f"the submission takes {size:,} KiB; the judge allows {limit:,g}")
        if names := ", ".join(dict.fromkeys(map(str, project.from_outside))):
            show(prose(f"These files are outside the project, so today's text is used: {names}"))

        def write() -> None:
            if not is_printed:
                output.write(path := args.output or Path(submission.name), submission.text)
                print(f"Wrote {path} ({size} KiB of the {limit:g} allowed)", flush=True)

        if args.no_check:
            write()
        elif not _passes(submission, scratch / "judge/room", args.check, write):
            return 1
    if is_printed:
        sys.stdout.buffer.write(submission.text.encode())
    return 0


def _subject(bench: Workbench, args: argparse.Namespace, scratch: Path) -> Subject:
    if args.run:
        return of_run(bench, args.run, options_from(args))
    if args.study:
        return of_study(bench, args.study, options_from(args))
    return of_built_in(Workbench(bench.settings, scratch / "results"), options_from(args))


def _passes(
    submission: Submission, folder: Path, size: int | None, write: Callable[[], None]
) -> bool:
    """Check the file, and write it even if it fails, unless it ignores its new values."""
    print("Building the file alone, as the judge does...", flush=True)
    subject, room = submission.subject, submission.room(folder)
    try:
        unread = submission.unread(submission.build(room))
    except UserError:
        write()
        raise
    if new := [name for name in unread if name in subject.new_names]:
        raise subject.unread_error(new[0])
    write()
    result = check(subject, room, submission.variants, size)
    if unread and result.differing and not result.failures:  # with equal scores it is harmless
        raise subject.unread_error(unread[0])
    show(*report(result, subject, room))
    return has_passed(result)
