"""Restore or diff the solver's source, as it was when a run began.

    ahc022 source best                  list its files
    ahc022 source best --restore old    a folder in which `ahc022 run` plays it, with its values
    ahc022 source v1 v2                 a unified diff, which `patch -p1` takes

Restoring replaces no file that holds something else, unless forced.
"""

import argparse
import os
import shlex
import sys
from collections.abc import Iterator, Mapping
from difflib import diff_bytes, unified_diff
from pathlib import Path

from ahc022.solver.errors import UserError
from ahc022.tester.analysis.run_index import RunIndex
from ahc022.tester.commands.options.common import add_force_option, add_results_options
from ahc022.tester.commands.options.contest import contest_from
from ahc022.tester.core.text import decode
from ahc022.tester.views.text import counted

Files = Mapping[str, bytes]


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN", help="a name, `latest` or `best`")
    action = parser.add_mutually_exclusive_group()
    action.add_argument("other", nargs="?", metavar="OTHER", help="a second run, to diff against")
    action.add_argument("--restore", type=Path, metavar="DIR", help="write the files here")
    add_force_option(parser)
    add_results_options(parser)


def main(args: argparse.Namespace) -> int:
    contest = contest_from(args)
    run_index = RunIndex(contest.store)
    run = run_index.find(args.run)
    files = run.source()
    if args.other:
        lines = list(_diff(files, run_index.find(args.other).source()))
        sys.stdout.buffer.writelines(lines)
        if not lines:
            print("The two runs have the same source.", file=sys.stderr)
    elif args.restore and (files or run.info.format > 1):
        from ahc022.tester.commands.restore import restore  # which loads much that is slow

        count, command = restore(run, contest, args.restore, args.force)
        print(f"Restored {counted(count, 'file')} of run {run.name} to {args.restore}")
        print(f"To play it with its values: cd {shlex.quote(str(args.restore))} && {command}")
    elif not files:
        raise UserError(f"run {run.name} found no source to keep; name it under `sources`")
    else:
        for name in sorted(files):
            print(f"{len(files[name]):>9,}  {decode(os.fsencode(name))}")
    return 0


def _diff(old: Files, new: Files) -> Iterator[bytes]:
    for name in sorted(old.keys() | new.keys()):
        before, after = old.get(name, b""), new.get(name, b"")
        if before != after and b"\0" in before + after:
            yield os.fsencode(f"Binary files a/{name} and b/{name} differ\n")
            continue
        labels = [
            f"a/{name}" if name in old else "/dev/null",
            f"b/{name}" if name in new else "/dev/null",
        ]
        sides = before.splitlines(keepends=True), after.splitlines(keepends=True)
        for line in diff_bytes(
            unified_diff, *sides, os.fsencode(labels[0]), os.fsencode(labels[1])
        ):
            yield line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"
