"""Playing one job, in whichever way its problem and solver call for."""

import os
import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

from ahc022.solver.table import Value, values_for
from ahc022.tester.batch.scoring import data_values, scored_by_tool
from ahc022.tester.batch.setup import Job
from ahc022.tester.batch.stage import Stage
from ahc022.tester.cases import Case, format_case
from ahc022.tester.instances import content_key
from ahc022.tester.outcome import Outcome, Status, scored
from ahc022.tester.process.supervisor import Ending, Limits, Program, supervise
from ahc022.tester.process.verdict import crowded, last_words, verdict
from ahc022.tester.protocol import Dialogue

STDERR_HEAD, STDERR_TAIL = 8000, 12_000  # bytes stored, which keeps 3,000 cases under 100 MB
STORED_FLOOD = 2**18  # of the output of a failed case
SCORER_LIMITS = Limits(seconds=60)
TAP = ("bash", "-c", 'exec "$@" < <(tee "$0")')  # copies a command's stdin to a file
DIVERT = ("sh", "-c", 'exec "$@" 2>"$0"')  # sends its stderr to one


def play(stage: Stage, job: Job) -> Outcome:
    instance, setup = job.instance, stage.setup
    if setup.problem.builtin:
        case = instance.case()
        if setup.warm:
            from ahc022.tester.batch.warm import play_warm

            outcome = play_warm(case, job.table, setup.limits.seconds, stage.keep_logs)
        else:
            outcome = _play_judged(stage, program_for(stage, job), case)
        key = instance.key or content_key(format_case(case))
    else:
        outcome = _play_with_tool(stage, program_for(stage, job), instance.text())
        key = instance.key
    if not stage.keep_logs:
        return outcome._replace(key=key, output=b"", stderr=b"")
    output = outcome.output if outcome.status == "AC" else outcome.output[:STORED_FLOOD]
    return outcome._replace(key=key, output=output, stderr=_capped(outcome.stderr))


def program_for(stage: Stage, job: Job) -> Program:
    """The solver's command with the job's parameters."""
    values = {k: _text(v) for k, v in values_for(job.table, job.instance.features).items()}
    if not stage.setup.command:
        words = [word for item in values.items() for word in ("--set", "=".join(item))]
        return Program([*stage.solver, *words], stage.cwd, {**os.environ, **stage.env})
    env = {**os.environ, **values} if values else None
    unset = [name for name in stage.setup.optional if name not in values]
    words = _filled(_without(stage.solver, unset), dict.fromkeys(unset, "") | values)
    return Program(words, stage.cwd, env)


def _play_judged(stage: Stage, program: Program, case: Case) -> Outcome:
    dialogue = Dialogue(case)
    try:
        ending = _supervise(stage, program, dialogue)
    finally:
        if stage.setup.debug:
            stage.setup.debug.write_bytes(dialogue.solver_input())
    outcome = _outcome(stage, ending, *verdict(ending, stage.setup.limits, dialogue))
    return scored(outcome, dialogue.referee.result()) if outcome.status == "AC" else outcome


def _play_with_tool(stage: Stage, program: Program, text: str) -> Outcome:
    """Another contest: its tester hosts the solver, or its scorer reads the output afterwards."""
    with TemporaryDirectory(dir=stage.root) as folder:
        given, written = Path(folder, "in.txt"), Path(folder, "out.txt")
        given.write_bytes(text.encode())
        tool = _filled(stage.tool, {"in": str(given), "out": str(written)})
        if stage.setup.problem.tester:
            return _play_hosted(stage, program, tool, given)
        if stage.setup.debug:
            stage.setup.debug.write_bytes(text.encode())
        ending = _supervise(stage, program, given)
        outcome = _outcome(stage, ending, *verdict(ending, stage.setup.limits))
        if outcome.status != "AC":
            return outcome
        written.write_bytes(ending.output)
        report = supervise(Program(tool, stage.cwd), written, SCORER_LIMITS)
    said = report.output + b"\n" + report.stderr
    return scored_by_tool(outcome, stage.setup.problem, report.code, said)


def _play_hosted(stage: Stage, program: Program, tester: list[str], given: Path) -> Outcome:
    """The solver's stderr is kept apart, so that its own `Score =` is never believed."""
    fifo = given.with_name("stderr")
    os.mkfifo(fifo)
    wrapper = [*TAP, str(stage.setup.debug)] if stage.setup.debug else []
    wrapper += [*DIVERT, str(fifo)]
    hosted = program._replace(words=[*tester, *wrapper, *program.words], solver_stderr=fifo)
    ending = _supervise(stage, hosted, given)
    both = ending._replace(code=0, stderr=ending.solver_stderr + ending.stderr)
    outcome = _outcome(stage, both, *verdict(both, stage.setup.limits))
    if outcome.status != "AC":
        return outcome
    said = ending.stderr or ending.output
    outcome = scored_by_tool(outcome, stage.setup.problem, ending.code, said)
    if outcome.message and (words := last_words(ending.solver_stderr)):
        return outcome._replace(message=f"{outcome.message}; the solver said{words}")
    return outcome


def _supervise(stage: Stage, program: Program, stdin: Dialogue | Path) -> Ending:
    ending = supervise(program, stdin, stage.setup.limits, live_stderr=bool(stage.setup.debug))
    copy = os.fsencode(stage.root)  # without this prefix, a traceback names the user's own file
    logs = (log.replace(copy, b"") for log in (ending.stderr, ending.solver_stderr))
    return ending._replace(stderr=next(logs), solver_stderr=next(logs))


def _outcome(stage: Stage, ending: Ending, status: Status, message: str) -> Outcome:
    return Outcome(
        status,
        seconds=ending.seconds,
        message=message,
        data=data_values(ending.stderr),
        output=ending.output,
        stderr=ending.stderr,
        crowded=status == "TLE" and crowded(ending, stage.setup.limits),
    )


def _text(value: Value) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _without(words: Sequence[str], names: Sequence[str]) -> list[str]:
    """A command without the arguments `{NAME}`, `--option {NAME}` and `--option={NAME}`."""
    marks = {f"{{{name}}}" for name in names}
    kept: list[str] = []
    for before, word in pairwise(["", *words]):
        if word in marks and re.fullmatch(r"--[\w-]+|-[a-zA-Z]", before):
            kept.pop()
        if not (word in marks or (word.startswith("-") and word.partition("=")[2] in marks)):
            kept.append(word)
    return kept


def _filled(words: Sequence[str], values: Mapping[str, str]) -> list[str]:
    """Braces that do not hold a known name are left as they are."""
    return [re.sub(r"\{([^{}]+)\}", lambda m: values.get(m[1], m[0]), word) for word in words]


def _capped(stderr: bytes) -> bytes:
    if len(stderr) <= STDERR_HEAD + STDERR_TAIL:
        return stderr
    return stderr[:STDERR_HEAD] + b"\n[... cut ...]\n" + stderr[-STDERR_TAIL:]
