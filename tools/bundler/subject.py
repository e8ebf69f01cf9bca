"""What is to be submitted: the solver of a run or of a study, or the built-in one."""

import shlex
from dataclasses import dataclass, replace
from functools import cached_property

from ahc022.solver.errors import UserError
from ahc022.solver.table import Rule, Table, parse_table
from ahc022.tester.core.game import Limits
from ahc022.tester.core.text import read_text
from ahc022.tester.core.values import check_same_meaning
from ahc022.tester.play.request import Options, Request
from ahc022.tester.project.version import Version, banded_names, stored_version, unread_names
from ahc022.tester.store.damage import DamagedError, read_whole
from ahc022.tester.store.layout import RunInfo
from ahc022.tester.store.migrate import needed_marks
from ahc022.tester.store.run import Run
from ahc022.tester.workbench import Workbench


@dataclass(frozen=True)
class Subject:
    """A version of a solver, with the parameters to submit in `table`. Messages call it `name`.

    played_with: the parameters that it had. run: its games, if it has stored any.
    damage: why it cannot be played again, as in a clone that has only its source.
    """

    name: str
    request: Request
    version: Version
    table: Table
    played_with: Table
    limits: Limits
    run: Run | None = None
    damage: DamagedError | None = None

    @property
    def is_as_played(self) -> bool:
        """Whether it has its run's values and time scale, and so should get the same scores."""
        info = self.run and self.run.info
        wanted = tuple(self.table), self.limits.time_scale
        return bool(info and (info.params, info.time_scale) == wanted)

    @property
    def new_names(self) -> list[str]:
        """The parameters that get a value which they did not have."""
        rules = (rule for rule in self.table if rule not in self.played_with)
        return sorted({name for rule in rules for name in rule.values})

    @cached_property
    def unmentioned(self) -> set[str]:
        """The parameters in `table` whose names are nowhere in the solver's command or code."""
        names = sorted({name for rule in self.table for name in rule.values})
        return set(unread_names(names, self.version, self.request.files))

    def unread_error(self, name: str) -> UserError:
        path, values = self.request.given.get("params_file"), self.request.given.get("params", {})
        words = ["ahc022", "run", *(["--params", str(path)] if path else [])]
        words += ["--set", *(f"{k}={v}" for k, v in values.items())] if values else []
        return UserError(
            f"on the judge, the code of {self.name} never reads {name}, so its value would change "
            "nothing. Is that code older than the parameter, or does it read parameters only on "
            "your machine, as under `#ifndef ONLINE_JUDGE`?\n"
            "To submit the code that you tuned, type `ahc022 bundle --study NAME`. To submit "
            f"today's code, type `{shlex.join(words)}`, and then `ahc022 bundle --run latest`"
        )


def of_run(bench: Workbench, name: str, options: Options) -> Subject:
    run = bench.index().find(name)
    subject = replace(_stored(f"run {run.name}", bench, run, run.info.params, options), run=run)
    if subject.new_names and (unread := subject.unmentioned.intersection(subject.new_names)):
        raise subject.unread_error(min(unread))
    return subject


def of_study(bench: Workbench, name: str, options: Options) -> Subject:
    from ahc022.tester.tuning import storage  # Optuna is slow to load

    if name not in (names := bench.store.study_names()):
        raise UserError(
            f"there is no study {name!r}; the studies are: {', '.join(names) or 'none'}"
        )
    folder = storage.folder_of(bench.store.root, name)
    if not (result := folder / storage.PARAMS).exists():
        raise UserError(f"study {name} has no result yet; let `ahc022 tune` finish it")
    table = parse_table(read_text(result), str(result))
    if not (folder / storage.SOLVER).exists():
        marks = needed_marks(table, bench.named_problem.features)
        raise UserError(
            f"study {name} is from a release that did not store the solver's command. Type "
            f"`ahc022 run --params {shlex.quote(str(result))}`, and then bundle that run"
            + (
                f". First write {', '.join(marks)} in that file, to keep plain text"
                if marks
                else ""
            )
        )
    info = read_whole(folder / storage.SOLVER, RunInfo.parse)
    return _stored(f"study {name}", bench, Run(folder, info, bench.named_problem), table, options)


def of_built_in(bench: Workbench, options: Options) -> Subject:
    if not bench.problem.own_solver(warm=False):
        raise UserError("name the run to submit, as in `ahc022 bundle --run best`")
    request = bench.request(**options | {"ours": True})
    table = request.table
    return Subject("our solver", request, request.version(), table, table, request.limits)


def _stored(name: str, bench: Workbench, run: Run, table: Table, options: Options) -> Subject:
    """A stored solver as a subject. It gets the contest's limits, not those of an experiment."""
    problem, damage = run.problem, None
    check_same_meaning(name, table, run.info.features, problem.features)
    request = Request(bench.settings, problem, bench.store, options)
    try:
        version = stored_version(run, bench.settings, files=request.files)
    except DamagedError as error:
        damage = error
        version = stored_version(run, bench.settings, files=request.files, whole=False)
    rules: list[Rule] = version.solver.checked([*table, *request.named_rules])
    version = version._replace(
        unset=tuple({*version.unset, *banded_names(rules, problem.features)})
    )
    usual = run.info.limits if problem.limits_are_a_guess else problem.limits
    limits = request.limits_over(usual._replace(time_scale=1))
    return Subject(name, request, version, rules, run.info.params, limits, damage=damage)
