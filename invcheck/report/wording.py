"""A finding's evidence in words, the same for every format."""

import re
from collections.abc import Sequence
from itertools import islice

from invcheck.model.findings import Finding, Step, Values, Zone
from logic.printing import show, show_value
from logic.sorts import NONE, STRING, Value

Row = tuple[str, str]
"""A caption and its text. An empty caption continues the row above."""

_LONGEST_RUN = 24
_MOST_VALUES = 12


def evidence(found: Finding) -> list[Row]:
    rows = zone_rows(found.zone) if found.zone and found.zone.goal.variables else []
    rows += found.details
    if found.counter_model:
        shown = dict(islice(found.counter_model.items(), _MOST_VALUES))
        more = ", …" * (len(shown) < len(found.counter_model))
        rows.append(("for example", assignments(shown) + more))
    rows += captioned("run", run_lines(found.trace))
    return [*rows, ("help", found.help)] if found.help else rows


def captioned(caption: str, lines: Sequence[str]) -> list[Row]:
    return [("" if at else caption, line) for at, line in enumerate(lines)]


def zone_rows(zone: Zone) -> list[Row]:
    clauses = [
        show(clause, symbols=True) + (f"   ✗ clause {number}" if number == zone.failing else "")
        for number, clause in enumerate(zone.clauses, start=1)
        if number == zone.failing or len(zone.clauses) <= 6 or (not zone.failing and number <= 6)
    ]
    rows = [
        ("zone S", _shortened(show(zone.pcnf, symbols=True))),
        *captioned("invariant I", clauses),
    ]
    return [*rows, ("fails when", show(zone.fails_when, symbols=True))] if zone.fails_when else rows


def assignments(values: Values) -> str:
    """`x = 1, y = 2`. The lifeline's name is left out if all have the same."""
    owner = next(iter(values), "")
    while owner and not all(name.startswith(f"{owner}.") for name in values):
        owner = owner.rpartition(".")[0]
    names = (name.removeprefix(f"{owner}.") for name in values)
    return ", ".join(f"{n} = {value_text(v)}" for n, v in zip(names, values.values(), strict=True))


def value_text(value: Value) -> str:
    """A word stays bare, as it may be an enum's member or an object. Any other text is quoted."""
    is_text = isinstance(value, str) and value != NONE and not re.fullmatch(r"[\w#]+", value)
    return show_value(value, STRING) if is_text else show_value(value)


def run_lines(trace: Sequence[Step]) -> list[str]:
    """One line for each step. A long run keeps its beginning and its end."""
    several = len({step.lifeline for step in trace if step.after or step.before}) > 1
    told = [s for s in trace if s.kind != "start" or s.values or len(trace) == 1 or several]
    lines = [step_line(step, named=several) for step in told]
    if len(lines) > _LONGEST_RUN:
        lines[6 : 7 - _LONGEST_RUN] = [f"… {len(lines) - _LONGEST_RUN + 1:,} more steps"]
    return lines


def step_line(step: Step, *, named: bool = True) -> str:
    who = f"{step.lifeline}: " if named else ""
    match step.kind:
        case "choice":
            return step.text
        case "repeat":
            return f"… {step.times:,} more turn{'s' * (step.times != 1)}"
        case "message":
            return f"{step.sender} → {step.lifeline}".strip() + f": {step.text}"
        case "start":
            text = f"{who}starts in {_states(step.after)}"
        case _:
            unseen = " (unseen)" if step.kind == "silent" and step.text else ""
            origin = f" from {step.sender}" if step.sender and named else ""
            event, comma, fate = step.text.rpartition(", ")
            if comma and fate in ("lost", "deferred"):
                return f"{who}{event}{origin} is {fate} in {_states(step.before)}"
            arrow = f"─{step.text}{origin}{unseen}→"
            text = f"{who}{_states(step.before)} {arrow} {_states(step.after)}"
    return f"{text}   {assignments(dict(step.values))}" if step.values else text


def _states(states: Sequence[str]) -> str:
    return "+".join(states) or "(ended)"


def _shortened(text: str, most: int = 600) -> str:
    return text if len(text) <= most else text[:most] + " …"
