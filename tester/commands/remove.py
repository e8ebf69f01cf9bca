"""Delete stored runs, with their outputs and their copies of the source."""

import argparse

from ahc022.tester.analysis.library import Library
from ahc022.tester.config import add_results_options, results_from


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("runs", nargs="+", metavar="RUN", help="a name, `latest` or `best`")
    add_results_options(parser)


def main(args: argparse.Namespace) -> int:
    library = Library(results_from(args))
    stored = library.store.names()  # a run too damaged to open can still be removed
    names = [name if name in stored else library.find(name).name for name in args.runs]
    library.store.remove(names)
    print(f"Removed {', '.join(dict.fromkeys(names))}")
    return 0
