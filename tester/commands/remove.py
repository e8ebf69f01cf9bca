"""Delete stored runs, with their outputs and their copies of the source."""

import argparse

from ahc022.tester.analysis.run_index import RunIndex
from ahc022.tester.commands.options.common import add_results_options
from ahc022.tester.commands.options.contest import contest_from


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("runs", nargs="+", metavar="RUN", help="a name, `latest` or `best`")
    add_results_options(parser)


def main(args: argparse.Namespace) -> int:
    run_index = RunIndex(contest_from(args).store)
    stored = run_index.store.names()  # a run too damaged to open can still be removed
    names = [name if name in stored else run_index.find(name).name for name in args.runs]
    run_index.store.remove(names)
    print(f"Removed {', '.join(dict.fromkeys(names))}")
    return 0
