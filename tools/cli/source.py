"""Restore or diff the solver's source, as it was when a run began.

    ahc022 source best                  list its files
    ahc022 source best --restore old    a folder in which `ahc022 run` plays it, with its values
    ahc022 source v1 v2                 a unified diff, which `patch -p1` takes

Restoring does not replace a file that has other content, unless you add --force. Even then, it
keeps a copy of each replaced file that is not stored in any run.
"""

import argparse
import os
import shlex
import sys
from pathlib import Path

from ahc022.cli.options import add_force_option, add_results_options, bench_from
from ahc022.solver.errors import UserError
from ahc022.tester.core.text import decode
from ahc022.tester.views.about import source_diff
from ahc022.tester.views.text import counted, printable


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN", help="a name, `latest` or `best`")
    action = parser.add_mutually_exclusive_group()
    action.add_argument("other", nargs="?", metavar="OTHER", help="a second run, to diff against")
    action.add_argument("--restore", type=Path, metavar="DIR", help="write the files here")
    add_force_option(parser)
    add_results_options(parser)


def main(args: argparse.Namespace) -> int:
    run_index = (bench := bench_from(args)).index()
    run = run_index.find(args.run)
    files = run.source()
    if args.other:
        other = run_index.find(args.other)
        lines = list(source_diff(files, other.source()))
        sys.stdout.buffer.writelines(lines)
        if not lines:
            print("No source file differs.", file=sys.stderr)
        if names := run.other_differences(other):
            print(f"These other files differ: {printable(', '.join(names))}", file=sys.stderr)
    elif args.restore:
        from ahc022.tester.project.restore import restore  # tomlkit is slow to load

        count, command, replaced, copies = restore(run, bench.settings, args.restore, args.force)
        print(f"Restored {counted(count, 'file')} of run {run.name} to {args.restore}")
        for path in replaced:
            print(f"Replaced {printable(str(path))}")
        if copies:
            print(f"Some of those files were not stored in any run, so copies are in {copies}")
        print(f"To play it with its values: cd {shlex.quote(str(args.restore))} && {command}")
    elif not files:
        raise UserError(f"run {run.name} has no source files; list yours under `sources`")
    else:
        for name in sorted(files):
            print(f"{len(files[name]):>9,}  {decode(os.fsencode(name))}")
    return 0
