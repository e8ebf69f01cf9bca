"""Delete stored runs and studies, with the inputs and programs that nothing else needs."""

import argparse

from ahc022.cli.options import add_results_options, bench_from
from ahc022.tester.analysis.run_index import RunIndex
from ahc022.tester.store.folder import RESERVED

STUDY = "study:"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "names",
        nargs="+",
        metavar="NAME",
        help=f"a run, latest, best, a sweep or a study; {STUDY}NAME if a run has the study's name",
    )
    add_results_options(parser)


def main(args: argparse.Namespace) -> int:
    run_index = RunIndex(store := bench_from(args).store)
    stored_runs, stored_studies = store.names(), store.study_names()
    runs, studies = [], []
    for name in args.names:
        if name in stored_runs:  # a run too damaged to open can still be removed
            runs.append(name)
        elif name.startswith(STUDY) or (name in stored_studies and name.lower() not in RESERVED):
            studies.append(name.removeprefix(STUDY))
        elif swept := [run.name for run in run_index.runs if run.info.sweep == name]:
            runs += swept
        else:
            runs.append(run_index.find(name).name)
    store.remove(runs, studies)
    print("Removed", ", ".join(dict.fromkeys([*runs, *(f"study {name}" for name in studies)])))
    return 0
