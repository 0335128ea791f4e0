"""A simulation's steps, as text or JSON."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from invcheck.report.characters import printable
from invcheck.report.json import dumped, exact
from invcheck.report.wording import value_text

_REMARKS = {
    "lost": "no transition is enabled, so it is dropped",
    "unknown": "the machine has no such trigger, so it is dropped",
    "deferred": "deferred",
}
_NARROWEST, _WIDEST = 14, 32


class Line(NamedTuple):
    """The machine at rest after an input, or after its start. An open value is `None`."""

    event: str | None
    kind: str
    states: tuple[str, ...]
    values: dict[str, Any]
    outputs: list[str]
    chose: bool


def as_json(lines: Sequence[Line], error: str | None = None) -> str:
    steps = [
        {
            "event": event,
            "states": states,
            "values": {n: None if v is None else exact(v) for n, v in values.items()},
            "outputs": outputs,
            "result": kind,
            "chose": chose,
        }
        for event, kind, states, values, outputs, chose in lines
    ]
    return dumped({"steps": steps, "error": error})


def as_text(lines: Sequence[Line], error: str | None = None) -> str:
    width = min(max([_NARROWEST, *(len(line.event or "") for line in lines)]), _WIDEST)
    text = "".join(_row(line, width) for line in lines) + (f"error: {error}\n" if error else "")
    return printable(text)


def _row(line: Line, width: int) -> str:
    values = (f"{name} = {'?' if v is None else value_text(v)}" for name, v in line.values.items())
    remark = _REMARKS.get(line.kind) or ("one of several possible steps" if line.chose else "")
    parts = [
        f"{line.event or '(start)':<{width}} {'+'.join(line.states) or '(ended)'}",
        ", ".join(values),
        f"/ {'; '.join(line.outputs)}" if line.outputs else "",
        f"({remark})" if remark else "",
    ]
    return "   ".join(filter(None, parts)) + "\n"
