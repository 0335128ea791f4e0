"""The report as JSON. `schema.json` describes it."""

import json
from fractions import Fraction
from typing import Any

from invcheck.model.findings import Finding, Step, Values, Verdict, Zone
from invcheck.model.results import Results
from invcheck.model.source import Span
from logic.printing import show, show_value
from logic.sorts import NONE, Value, digits_of

VERSION = 1
# Python, for one, reads no longer whole number from JSON.
_TOO_LONG = 10**4300

Json = dict[str, Any]


def render(results: Results) -> str:
    return dumped(document(results))


def dumped(content: Json) -> str:
    """One line for each item of a top-level list, which reads and compares well."""
    encode = json.JSONEncoder(ensure_ascii=False).encode

    def member(key: str, value: object) -> str:
        if not isinstance(value, list) or not value:
            return f"  {encode(key)}: {encode(value)}"
        return f"  {encode(key)}: [\n    " + ",\n    ".join(map(encode, value)) + "\n  ]"

    return "{\n" + ",\n".join(member(*item) for item in content.items()) + "\n}\n"


def document(results: Results) -> Json:
    model = results.model
    return {
        "version": VERSION,
        "machines": [
            {"name": name, "file": m.span.file, "states": m.counts[0], "transitions": m.counts[1]}
            for name, m in model.machines.items()
        ],
        "scenarios": [
            {
                "name": name,
                "file": scenario.span.file,
                "messages": scenario.counts[1],
                "lifelines": [
                    {"name": lifeline.name, "machine": lifeline.machine or None}
                    for lifeline in scenario.lifelines[: scenario.counts[0]]
                ],
            }
            for name, scenario in model.scenarios.items()
        ],
        "invariants": list(map(_verdict, results.invariants)),
        "findings": list(map(_finding, results.findings)),
    }


def exact(value: Value) -> bool | int | str | None:
    """Whole numbers and booleans as such, and other values as text, so that none is rounded."""
    if isinstance(value, bool | int):
        return value if abs(value) < _TOO_LONG else digits_of(value)
    if isinstance(value, str):
        return None if value == NONE else value
    if isinstance(value, Fraction):
        return f"{digits_of(value.numerator)}/{digits_of(value.denominator)}".removesuffix("/1")
    return show_value(value)


def values_of(values: Values | None) -> Json | None:
    return None if values is None else {name: exact(value) for name, value in values.items()}


def _verdict(verdict: Verdict) -> Json:
    return {
        "scenario": verdict.scenario,
        "lifeline": verdict.lifeline or None,
        "file": verdict.span.file,
        "line": verdict.span.line,
        "formula": verdict.formula,
        "verdict": verdict.verdict,
        "by": verdict.by,
        "assumes": list(verdict.assumes),
        "zones": list(map(_zone, verdict.zones)),
    }


def _zone(zone: Zone) -> Json:
    return {
        "states": list(zone.states),
        "pcnf": show(zone.pcnf),
        "implication": zone.implication,
        "counter_model": values_of(zone.counter_model),
        "failing_clause": show(zone.clauses[zone.failing - 1]) if zone.failing else None,
    }


def _finding(found: Finding) -> Json:
    region = found.zone and found.zone.fails_when
    return {
        "rule": found.rule,
        "severity": found.severity,
        **_place(found.span),
        "message": found.message,
        "scenario": found.scenario or None,
        "details": [list(detail) for detail in found.details],
        "help": found.help or None,
        "fails_when": show(region) if region else None,
        "counter_model": values_of(found.counter_model),
        "trace": list(map(step_of, found.trace)),
    }


def _place(span: Span) -> Json:
    place = {"file": span.file, "line": span.line, "column": span.column}
    return {**place, "element": span.element} if span.element else place


def step_of(step: Step) -> Json:
    if step.kind == "repeat":
        return {"kind": step.kind, "times": step.times, "length": step.length}
    return {
        "kind": step.kind,
        "lifeline": step.lifeline or None,
        "sender": step.sender or None,
        "text": step.text,
        "before": list(step.before),
        "after": list(step.after),
        "values": values_of(dict(step.values)),
        "line": step.span.line if step.span else None,
    }
