"""What was run, in words."""

import shlex
from datetime import datetime
from itertools import groupby

from ahc022.solver.table import Table
from ahc022.tester.core.numbers import json_number
from ahc022.tester.store.run import Run
from ahc022.tester.views.text import Line, prose


def about(run: Run) -> list[Line]:
    info = run.info
    facts = {
        "problem": run.problem.name,
        "started": local_time(run),
        "command": command_text(run),
        "params": params_text(info.params),
        "commit": info.commit,
        "comment": info.comment,
    }
    return [
        line for key, text in facts.items() if text for line in prose(f"{key:9}{text}", "", 9 * " ")
    ]


def local_time(run: Run) -> str:
    return datetime.fromisoformat(run.info.started).astimezone().strftime("%Y-%m-%d %H:%M:%S")


def command_text(run: Run) -> str:
    return shlex.join(run.info.command) or "the built-in solver"


def params_text(params: Table) -> str:
    """Without the values that the next rule overrides."""
    texts = []
    for ranges, rules in groupby(params, lambda rule: rule.ranges):
        values = {name: value for rule in rules for name, value in rule.values.items()}
        where = " and ".join(
            f"{name}={json_number(a)}-{json_number(b)}" for name, (a, b) in ranges.items()
        )
        if text := " ".join(f"{name}={value}" for name, value in values.items()):
            texts.append(f"{text} where {where}" if where else text)
    return "; ".join(texts)
