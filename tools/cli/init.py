"""Set up the contest in this folder: write ahc022.toml, and play one case.

    ahc022 init --objective min --measure total --time-limit 2
    ahc022 run

It finds the contest's tools (usually tools/) and builds them, finds your solver, and takes over a
pahcer_config.toml. On a terminal it asks for what it cannot know. With no other contest in sight
it sets up AHC022.
"""

import argparse
import os
import re
import shlex
import sys
from collections.abc import Callable, Sequence
from contextlib import chdir, suppress
from pathlib import Path
from typing import TypeVar

from ahc022.cli.common import positive_number
from ahc022.cli.options import add_force_option
from ahc022.solver.errors import UserError
from ahc022.tester.core.online_judge import online_judge
from ahc022.tester.core.output import Output
from ahc022.tester.core.problem import DEFAULT_MEASURE, MEASURES, Problem
from ahc022.tester.core.text import decode, half_width
from ahc022.tester.init import pahcer, solvers
from ahc022.tester.init.draft import Draft
from ahc022.tester.init.kit import JUDGES, built_programs, complete
from ahc022.tester.init.solvers import commands_for
from ahc022.tester.play.batch import Batch
from ahc022.tester.play.stage import Job
from ahc022.tester.problems.choice import is_of_another_contest
from ahc022.tester.problems.external.kit import Kit, find_kit
from ahc022.tester.settings import FILE, Settings
from ahc022.tester.workbench import Workbench

T = TypeVar("T")
MOST_CHOICES = 12
JUDGE_OPTIONS = {
    "--scorer": "a command that scores the files {in} and {out}",
    "--tester": "for an interactive contest: a command that starts the solver",
}


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the contest").add_argument
    add("--objective", type=objective, metavar="max|min", help="which way a score is better")
    add("--measure", type=one_of(MEASURES), metavar="|".join(MEASURES), help="how cases add up")
    add("--time-limit", type=positive_number, metavar="SECONDS", help="for each case (default: 2)")
    add("--name", help="its name (default: the folder's)")
    group = parser.add_argument_group("if init does not find them")
    add = group.add_argument
    add("--kit", type=Path, metavar="DIR", help="the contest's tools")
    add("--in", dest="inputs", type=Path, metavar="DIR", help="its input files")
    judges = group.add_mutually_exclusive_group()
    for option, use in JUDGE_OPTIONS.items():
        judges.add_argument(option, metavar="CMD", help=use)
    judges.add_argument("--self-scored", action="store_true", help="the solver prints its score")
    add("--solver", type=Path, metavar="FILE", help="the solver's source file")
    add("--build", help="the shell command that builds the solver")
    add("command", nargs="*", metavar="-- CMD", help="the solver's command")
    parser.add_argument("--no-pahcer", action="store_true", help=f"ignore {pahcer.FILE}")
    add_force_option(parser)


def objective(text: str) -> str:
    return one_of(("maximize", "minimize"))(text.lower().replace("ise", "ize"))


def main(args: argparse.Namespace) -> int:
    folder = Path("..") if _belongs_above(args) else Path()
    with chdir(folder):
        if folder != Path():
            print(f"This is the kit's folder, so the contest is set up in {Path.cwd()}.")
        return _set_up(args)


def _belongs_above(args: argparse.Namespace) -> bool:
    """Whether this folder is a kit, and the solver lies beside it."""
    paths = (args.kit, args.inputs, args.solver, args.build, args.scorer, args.tester, args.command)
    if any(paths) or not Kit(Path()).is_kit() or _has_likely_solver():
        return False
    kit = Kit(Path.cwd())
    with chdir(".."):
        return find_kit(Path()) == Kit(Path(kit.folder.name)) and _has_likely_solver()


def _has_likely_solver() -> bool:
    return any(each.kind != solvers.DOUBTFUL for each in solvers.candidates())


def _set_up(args: argparse.Namespace) -> int:
    output = Output(None, args.force)
    if on_terminal():  # before the questions
        output.check(FILE)
    kit = _kit(args)
    takes_over = pahcer.FILE.is_file() and not args.no_pahcer
    given = _given(args)
    in_sight = kit or (Kit(Path()) if Kit(Path()).inputs else None)
    seems_other = is_of_another_contest(in_sight) if in_sight else args.objective
    is_other = bool(takes_over or seems_other or given.keys() & {"inputs", *JUDGES})
    if is_other and not takes_over:
        _ask_objective(given)

    built = built_programs(kit) if kit and is_other else {}
    has_judge = bool(given.keys() & JUDGES)
    draft = pahcer.Takeover(kit, built).draft(has_judge) if takes_over else Draft()
    with suppress(OSError, UserError):  # a [judge] table outlives the file that it was in
        draft.judge = Settings(FILE).keys.judge
    has_solver = _choose_solver(draft, args)
    if is_other:
        _lay_over(draft, given)
        complete(draft, kit, built)
        _ask_the_rest(draft, args)
    else:
        draft.keys |= {"time_limit": args.time_limit, "measure": args.measure}

    output.write(FILE, draft.text())
    print(f"Wrote {FILE}{'' if is_other else ', for AHC022'}:\n\n{draft.lines()}")
    for note in draft.notes:
        print(note)
    sys.stdout.flush()
    return int(has_solver and not _play_one())


def _kit(args: argparse.Namespace) -> Kit | None:
    if args.kit is None:
        if kit := find_kit(Path()):
            return kit
        folders = {file.parents[2] for file in solvers.project_files() if file.match("src/bin/*")}
        kits = [Kit(folder) for folder in sorted(folders) if Kit(folder).is_kit()]
        if kits[1:]:
            raise UserError(
                f"there are several kits here: {', '.join(str(kit.folder) for kit in kits)}. "
                "Run init in the folder of one contest, or add --kit DIR"
            )
        return kits[0] if kits else None
    if not (kit := Kit(args.kit)).is_kit():
        raise UserError(f"--kit: {args.kit} holds no contest's tools, such as src/bin/vis.rs")
    return kit


def _given(args: argparse.Namespace) -> dict[str, object]:
    """The keys of [problem] that the options set."""
    if args.inputs and not args.inputs.is_dir():
        raise UserError(f"--in: there is no folder {args.inputs}")
    keys = {key: vars(args)[key] for key in ("name", "objective", "measure", *JUDGES)}
    keys["inputs"] = args.inputs and os.path.relpath(args.inputs)
    return {key: value for key, value in keys.items() if value}


def _ask_objective(given: dict[str, object]) -> None:
    if "objective" not in given:
        question = "Is a higher score better (max), or a lower one (min)?"
        given["objective"] = ask(question, "--objective max or --objective min", objective)


def _lay_over(draft: Draft, given: dict[str, object]) -> None:
    if given.keys() & JUDGES:
        draft.problem = {k: v for k, v in draft.problem.items() if k not in JUDGES}
    draft.problem |= given
    try:
        draft.problem["objective"] = objective(draft.problem["objective"])
    except argparse.ArgumentTypeError as error:
        raise UserError(f"{pahcer.FILE}: objective: {error}") from None


def _ask_the_rest(draft: Draft, args: argparse.Namespace) -> None:
    """Ask for the time limit and the measure. Without a terminal, they get their defaults."""
    usual, seconds = f"{Problem.limits.seconds:g}", args.time_limit
    if not seconds and on_terminal():
        seconds = ask("The time limit, in seconds?", "--time-limit", positive_number, usual)
    if not args.measure and on_terminal():
        question = "How are cases added up: total, relative (to the best), rank or log?"
        draft.problem["measure"] = ask(question, "--measure", one_of(MEASURES), DEFAULT_MEASURE)
    draft.keys["time_limit"] = seconds
    if not seconds:
        draft.notes.append(f"With no --time-limit, a case gets {usual} s.")
    if "measure" not in draft.problem:
        draft.notes.append(
            f"With no --measure, runs are ranked by {DEFAULT_MEASURE} score. "
            "Most short contests use total."
        )


def _choose_solver(draft: Draft, args: argparse.Namespace) -> bool:
    """Set the draft's build and command. Returns whether there is a solver to play."""
    typed, solver = shlex.join(args.command), args.solver and solvers.named(args.solver)
    if not solver and "command" not in draft.keys and not (typed and args.build):
        found = solvers.candidates()
        if typed:  # Only a program that it starts can tell us its build.
            found = [each for each in found if _starts(typed, each)]
        if found:
            solver = solvers.certain(found) or _ask_solver(found)
    has_solver = bool(solver or typed or args.build or "command" in draft.keys)
    if not (solver or typed or "command" in draft.keys):
        solver = solvers.Candidate(Path("main.cpp"))
        draft.notes.append("No solver was found. Write main.cpp, or change build and command.")
    if solver and not (typed and args.build):
        lines = commands_for(solver, online_judge(draft.judge))
        draft.keys |= {"build": lines.build, "command": lines.command}
        draft.notes += [] if args.build else lines.notes
    draft.keys |= {key: text for key, text in (("build", args.build), ("command", typed)) if text}
    return has_solver


def _starts(command: str, solver: solvers.Candidate) -> bool:
    made = os.path.relpath(solver.made) if solver.name else "a.out"
    return Path(command) == Path(made) and solver.source.suffix in solvers.COMPILED


def _ask_solver(found: list[solvers.Candidate]) -> solvers.Candidate:
    likely = [each for each in found if each.kind != solvers.DOUBTFUL] or found
    names = [str(each.source) for each in likely[:MOST_CHOICES]]
    choices = "".join(f"\n  {number}. {name}" for number, name in enumerate(names, 1))
    if likely[MOST_CHOICES:]:
        choices += f"\n  and {len(likely) - MOST_CHOICES} more"
    if not on_terminal():
        raise UserError(f"Which file is the solver? Add --solver FILE. It may be:{choices}")
    print(f"The solver may be:{choices}")

    def parse(text: str) -> solvers.Candidate:
        numbered = {str(number): name for number, name in enumerate(names, 1)}
        name = numbered.get(half_width(text), text)
        return solvers.named(Path(name if Path(name).is_file() else one_of(names)(name)))

    return ask("Which is it? Type its number, or any file's path.", "--solver FILE", parse)


def on_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and sys.stdout.isatty()


def ask(question: str, option: str, parse: Callable[[str], T], default: str = "") -> T:
    """Ask until `parse` accepts the answer. With no terminal, the error names the `option`."""
    while on_terminal():
        try:
            answer = input(f"{question}{f' [{default}]' if default else ''} ").strip()
        except EOFError:
            print()
            break
        try:
            return parse(answer or default)
        except (ValueError, argparse.ArgumentTypeError) as error:
            print(f"  {error}")
    raise UserError(f"{question} Add {option}")


def one_of(choices: Sequence[str]) -> Callable[[str], str]:
    """A parser for one of the choices, which may be typed in any case, or cut short."""

    def parse(text: str) -> str:
        text = text.strip().lower()
        exact = [choice for choice in choices if choice.lower() == text]
        found = exact or [choice for choice in choices if text and choice.lower().startswith(text)]
        if len(found) != 1:
            raise argparse.ArgumentTypeError(f"expected one of {', '.join(choices)}, got {text!r}")
        return found[0]

    return parse


def _first_seed(bench: Workbench) -> str | None:
    """The one seed to try, so that a slow generator does not make all the cases."""
    if not (bench.settings.problem and (generator := bench.problem.generator)):
        return None
    return re.split("[-,]", bench.settings.seeds or str(min(generator.files, default=0)))[0]


def _play_one() -> bool:
    """Play one case with the new settings, to show that they work. No run is stored."""
    try:
        bench = Workbench(Settings(FILE))
        request = bench.request(seeds=_first_seed(bench))
        with Batch(request, games=1) as batch:
            case, version = request.cases[0], batch.add(request.version())
            [outcome] = batch.play_all([Job(case, request.table, version)])
    except UserError as error:
        print(f"No case could be played: {error}\nFix that, then try `ahc022 run`.")
        return False
    if outcome.status != "AC":
        print(f"Seed {case.seed}: {outcome.status}, {outcome.message}")
        pattern = bench.settings.problem and bench.settings.problem.score_pattern
        if "gave no score" in outcome.message and re.search(pattern or "", decode(outcome.stderr)):
            print("The solver prints a score itself. To use that, add --force --self-scored.")
        print(f"Check the solver and {FILE}. `ahc022 run --seeds {case.seed} --debug` shows more.")
        return False
    print(f"Seed {case.seed}: AC, score {outcome.score:,.15g}, in {outcome.seconds:.2f} s.")
    print("Next: `ahc022 run`.")
    return True
