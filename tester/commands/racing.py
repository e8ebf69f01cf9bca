"""`run --vs` and `run --sweep`: batches in which several players take turns."""

import argparse
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

from ahc022.solver.errors import UserError
from ahc022.solver.table import Rule, parse_assignments, values_for
from ahc022.tester.analysis.run_index import RunIndex
from ahc022.tester.batch import recording
from ahc022.tester.batch.judging import settle
from ahc022.tester.batch.runner import BatchRunner
from ahc022.tester.batch.selection import meeting
from ahc022.tester.batch.setup import Setup, current
from ahc022.tester.commands.options.batch import cases_from, setup_from, solver_from, start_table
from ahc022.tester.commands.options.common import resume_command
from ahc022.tester.commands.options.contest import Contest
from ahc022.tester.core.case import Case
from ahc022.tester.core.files import dated_names
from ahc022.tester.core.problem import DEFAULT_MEASURE
from ahc022.tester.racing.combinations import entrants_for, parse_sweep
from ahc022.tester.racing.race import Race
from ahc022.tester.racing.sweep import Sweep
from ahc022.tester.racing.tally import Yardstick
from ahc022.tester.racing.turns import Player, Turns
from ahc022.tester.store.folder import Store
from ahc022.tester.store.run import Run
from ahc022.tester.views import progress, racing, text


def race(args: argparse.Namespace, contest: Contest) -> tuple[str, Race]:
    """The new run's name, and the finished race."""
    store, problem = contest.store, contest.problem
    if args.name is not None:
        store.check_free(args.name)
    index = RunIndex(store, measure=args.measure)
    run = index.find(args.vs)
    if run.problem.identity != problem.identity:
        message = f"run {run.name} is of another problem, so it cannot race here"
        if run.info.problem["kind"] == problem.kind and run.problem.name != problem.name:
            message += f'. If you renamed the folder, set name = "{run.problem.name}" in [problem]'
        raise UserError(message)
    setup, solver = setup_from(args, contest), solver_from(args, contest)
    plan, table = _race_cases(args, contest, run), start_table(args, contest.settings, solver)
    values_for([*table, *run.info.params], plan[0].features)  # refuses a rule that cannot apply
    same_limits = recording.limits_of(run) == setup.limits
    if not same_limits:
        print(f"{run.name} had other limits. Both play under today's.", file=sys.stderr)

    ours = current(solver, setup, table, contest.settings.keys.params)
    theirs = recording.opponent(run, setup, contest.home_of(run))  # second, as it may build
    with ExitStack() as stack:
        runner = stack.enter_context(BatchRunner(setup, [ours, theirs]))
        judging = settle(runner, store, len(plan))
        alike = {each.name: each for each in store.runs() if each.judging == judging.name}
        comparable = alike.pop(run.name, None) is not None and same_limits
        yardstick = _yardstick(args, setup, list(alike.values()))
        writer = stack.enter_context(
            recording.start(store, args.name, setup, ours, plan, table, args.comment, judging)
        )
        stack.enter_context(_saying_how_to_go_on([writer.run.name], args))
        turns = Turns(runner, [Player(0, table, writer), Player(1, run.info.params)], plan)
        found = Race(turns, yardstick, run, comparable)
        _follow(racing.race_header(run.name), racing.race_rows(found), len(plan), args)
    return writer.run.name, found


def sweep(args: argparse.Namespace, contest: Contest) -> int:
    store, combinations = contest.store, parse_sweep(args.sweep)
    if both := combinations[0].keys() & parse_assignments(args.set).values.keys():
        raise UserError(f"{min(both)} is in both --set and --sweep; leave it out of one")
    names = _sweep_names(store, args.name, len(combinations))
    setup, solver = setup_from(args, contest), solver_from(args, contest)
    plan, start = cases_from(args, contest), start_table(args, contest.settings, solver)
    values_for(start, plan[0].features)
    tables = [solver.checked([*start, Rule(values)]) for values in combinations]
    entrants, played_by = entrants_for(
        combinations, solver, setup, start, contest.settings.keys.params
    )
    with ExitStack() as stack:
        runner, players = stack.enter_context(BatchRunner(setup, entrants)), []
        judging = settle(runner, store, len(plan))
        yardstick = _yardstick(args, setup, [r for r in store.runs() if r.judging == judging.name])
        for name, table, entrant in zip(names, tables, played_by, strict=True):
            writer = recording.start(
                store, name, setup, entrants[entrant], plan, table, args.comment, judging
            )
            players.append(Player(entrant, table, stack.enter_context(writer)))
        found = Sweep(Turns(runner, players, plan), yardstick)
        with _saying_how_to_go_on(names, args):
            _follow(racing.SWEEP_HEADER, racing.sweep_rows(found, combinations), len(plan), args)
    if args.json:
        text.show_json(racing.sweep_json(found, combinations, names))
    else:
        print()
        text.show(racing.sweep_table(found, combinations, names))
    return int(any(result.failed for result in found.results()))


def closing(race: Race, name: str, args: argparse.Namespace) -> list[text.Line]:
    lines = racing.race_verdict(race, name)
    if race.tally.rounds < race.test.planned:
        lines.append(text.Line(f"To play the rest: {resume_command(name, args)}", "dim"))
    return lines


def _race_cases(args: argparse.Namespace, contest: Contest, run: Run) -> list[Case]:
    if args.seeds is not None or args.inputs or args.fix:
        return cases_from(args, contest)
    planned = recording.cases_of(run, contest.problem)
    if not (chosen := meeting(planned, args.only, contest.problem)):
        raise UserError(f"no case of run {run.name} has {' and '.join(args.only)}")
    return chosen


def _sweep_names(store: Store, given: str | None, count: int) -> list[str]:
    def numbered(name: str) -> list[str]:
        return [f"{name}-{k}" for k in range(1, count + 1)]

    if given is None:
        taken = set(store.names())
        return next(names for names in map(numbered, dated_names()) if taken.isdisjoint(names))
    for name in numbered(given):
        store.check_free(name)
    return numbered(given)


def _yardstick(args: argparse.Namespace, setup: Setup, runs: Sequence[Run]) -> Yardstick:
    problem = setup.problem
    others = [run for run in runs if run.problem.identity == problem.identity]
    return Yardstick(problem, args.measure or problem.measure or DEFAULT_MEASURE, others)


def _follow(header: str, rows: racing.Rows, planned: int, args: argparse.Namespace) -> None:
    out = sys.stderr if args.json else sys.stdout
    print(header, file=out, flush=True)
    with progress.live_rows(out, 0, planned) as show:
        for row, failed in rows:
            show(row, "red" if failed else "")


@contextmanager
def _saying_how_to_go_on(names: Sequence[str], args: argparse.Namespace) -> Iterator[None]:
    try:
        yield
    except BaseException:
        saved = names[0] if len(names) == 1 else f"{names[0]} to {names[-1]}"
        print(
            f"Stopped with no verdict. The games so far are in {saved}. To play the rest of a run: "
            + resume_command(names[0], args),
            file=sys.stderr,
        )
        raise
