"""Pick the cases worth studying for a run, and a short list of seeds worth running.

The cases to study are those that a run of its rating solves about half the time. The short list
should rank runs as all of the run's cases do. It is fitted to the stored runs if that beats an
even draw over the main feature on runs that are held out, and is the even draw if not.

  ahc022 recommend -o short.txt
  ahc022 run --seeds short.txt
"""

import argparse
from pathlib import Path
from typing import Any

import numpy as np

from ahc022.solver.errors import UserError
from ahc022.tester.analysis.advice import Shortlist, Study, shortlist, widest, worth_studying
from ahc022.tester.analysis.case_table import filtered
from ahc022.tester.analysis.ladder import Ladder, check_size
from ahc022.tester.commands.options import reading as options
from ahc022.tester.commands.options.common import add_force_option, positive_integer
from ahc022.tester.core.output import Output
from ahc022.tester.stats.subsets import FEWEST_RUNS
from ahc022.tester.views.cases import label, label_table
from ahc022.tester.views.table import Row, table
from ahc022.tester.views.text import Line, counted, fixed, percent, prose, show, show_json


def configure(parser: argparse.ArgumentParser) -> None:
    add, count = parser.add_argument, positive_integer
    add(
        "run",
        nargs="?",
        default="latest",
        help="a run's name, best, pinned or latest (the default)",
    )
    add("-o", "--output", type=Path, metavar="FILE", help="write the short list to this file")
    add("-n", "--size", type=count, default=30, metavar="N", help="its length (default: 30)")
    add("--method", choices=("fitted", "even"), help="make it this way, whichever is better")
    add("--study", type=count, default=10, metavar="N", help="cases to study (default: 10)")
    add_force_option(parser)
    options.add_where_option(parser)
    options.add_threshold_option(parser, "the run's own median")
    options.add_index_options(parser)


def main(args: argparse.Namespace) -> int:
    output = Output("recommend", args.force)
    if args.output:
        output.check(args.output)
    run_index = options.index_from(args)
    games = run_index.table(args.run)
    if not len(games):
        raise UserError(f"run {games.run.name} has no finished case")
    problem_runs = run_index.problem_runs(games.run)
    check_size(problem_runs)
    ladder = Ladder(problem_runs, args.threshold)
    if args.threshold is None:
        ladder = ladder.at_level_of(games)
    study = worth_studying(ladder, filtered(games, args.where), args.study)
    pool = filtered(widest(ladder, games, args.size), args.where)
    short = shortlist(ladder, pool, args.size, args.method)
    if args.method == "fitted" and short.method != "fitted":
        raise UserError(f"a list cannot be fitted: {_requirement(short)}")
    if args.output:
        output.write(args.output, "".join(f"{line}\n" for line in short.games.seed_list()))
    if args.json:
        show_json(_document(ladder, study, short))
    else:
        show(_study_table(ladder, study), _trial_table(short), _seeds(short, args.output))
    return 0


def _requirement(short: Shortlist) -> str:
    return f"it takes {FEWEST_RUNS} runs that share {2 * len(short.games):,} cases"


def _study_table(ladder: Ladder, study: Study) -> list[Line]:
    games, name = study.games, study.games.run.name
    if not len(games):
        rated = np.isfinite(ladder.difficulty[ladder.problem_runs.cases_of(games.run)]).any()
        reason = "none is near a 50% chance" if rated else "none has a difficulty yet"
        return prose(f"No case stands out for {name}: {reason}. `ahc022 rate` has the details.")
    columns = {
        "difficulty": [fixed(x, 0) for x in ladder.difficulty[study.case]],
        "chance": list(map(percent, study.chance)),
        "relative": list(map(fixed, games.relative)),
        "solved": ["yes" if x >= ladder.threshold else "no" for x in games.relative],
    }
    examples = [(games, row) for row in range(len(games))]
    rating = ladder.ratings.rating[ladder.problem_runs.runs.index(games.run)]
    title = f"Cases where a run like {name} (rating {rating:.0f}) may or may not reach "
    notes = list(map(ladder.note, study.case.tolist()))
    return prose(f"{title}{ladder.threshold:.4g}:") + label_table(examples, columns, notes)


def _trial_table(short: Shortlist) -> list[Line]:
    if (trial := short.trial) is None:
        return prose(f"The short list is an even draw. To fit one, {_requirement(short)}.")
    figures = {"fitted": (trial.fitted, trial.fitted_error), "even": (trial.even, trial.even_error)}
    rows = [
        Row([method, percent(right, 1), fixed(error, 4)], "chosen" * (method == short.method))
        for method, (right, error) in figures.items()
    ]
    title = f"Lists of {len(short.games):,} cases, tried on held-out runs ({short.runs:,} in all):"
    return prose(title) + table(["list", "pairs in the right order", "error of a difference"], rows)


def _seeds(short: Shortlist, output: Path | None) -> list[Line]:
    games, lines = short.games, short.games.seed_list()
    title = f"{counted(len(games), 'seed')} from {short.pool:,} of {games.run.name}"
    folder = " and the same input folder" if games.run.plan[0].file else ""
    if output:
        return prose(f"Wrote {title}. Use them with `--seeds {output}`{folder}.")
    if all(line.isdecimal() for line in lines):
        # One line however long, so that it can be pasted.
        return [*prose(f"{title}, for run or tune{folder}:"), Line(f"--seeds {','.join(lines)}")]
    return [*prose(f"{title}; -o FILE writes them for run or tune:"), *map(Line, lines)]


def _document(ladder: Ladder, study: Study, short: Shortlist) -> dict[str, Any]:
    difficulty = ladder.difficulty
    return {
        "name": study.games.run.name,
        "threshold": ladder.threshold,
        "study": [
            label(study.games, row)
            | {"difficulty": difficulty[case], "chance": study.chance[row]}
            | {"relative": study.games.relative[row], "note": ladder.note(case)}
            for row, case in enumerate(study.case.tolist())
        ],
        "seeds": short.games["seed"].tolist(),
        "method": short.method,
        "trial": short.trial and short.trial._asdict() | {"runs": short.runs},
    }
