"""What a call does to the variables, where the model says so outside the transition's effect."""

import re
from collections.abc import Sequence

from invcheck.model.actions import Action
from invcheck.model.source import Formula, Guard, Parameter, Prose, Span
from invcheck.notations import code
from invcheck.notations.xmi.behaviors import read_code
from invcheck.notations.xmi.export import Item
from invcheck.notations.xmi.values import wording_of
from invcheck.notations.xmi.variables import Variables

_EQUATION = re.compile(r"\s*(?:self\.)?(\w+)\s*==?([^=<>]+)")
_CONNECTIVES = frozenset({"or", "xor", "implies", "if"})
_EARLIER_VALUE = re.compile(r"(\w+)@pre\b")


def promised_names(postcondition: Item) -> list[str]:
    """The names whose new values it speaks of."""
    return code.mentioned(_EARLIER_VALUE.sub("", wording_of(postcondition)))


def read_postcondition(
    postcondition: Item, variables: Variables, given: Sequence[Parameter]
) -> tuple[Action, ...]:
    """Equations that give new values by old ones are assignments."""
    text = wording_of(postcondition)
    if (assignments := _assignments(text, variables)) is not None:
        return read_code(assignments, postcondition, variables, given)
    names = variables.declared if postcondition.is_reference else promised_names(postcondition)
    changed = [name for name in names if name in variables.declared]
    if text or changed:
        postcondition.warn(*code.unread(text or postcondition.get("href"), changed))
    return variables.forgotten(changed, postcondition.span)


def after_methods(
    operations: list[str], guard: Guard, arrow: Item, span: Span, variables: Variables
) -> tuple[Guard, tuple[Action, ...]]:
    """An operation's method runs before the transition that its call triggers."""
    written = [name for name in variables.behind(operations) if name in variables.declared]
    if not (forgotten := variables.forgotten(written, span)):
        return guard, ()
    _, help = code.unread("", dict.fromkeys(written))
    arrow.warn(f"the method of `{operations[0]}` is not followed", help)
    if isinstance(guard, Formula) and not set(written).isdisjoint(code.mentioned(guard.text)):
        guard = Prose(guard.text, guard.span)
    return guard, forgotten


def _assignments(text: str, variables: Variables) -> str | None:
    lines: dict[str, str] = {}
    for part in re.split(r"\band\b", text):
        equation = _EQUATION.fullmatch(part)
        if not equation or equation[1] in lines or equation[1] not in variables.declared:
            return None
        name, value = equation.groups()
        later = code.mentioned(_EARLIER_VALUE.sub("", value))
        if not _CONNECTIVES.isdisjoint(later) or any(each in variables.declared for each in later):
            return None
        if any(each in lines for each in _EARLIER_VALUE.findall(value)):
            return None
        lines[name] = f"{name} := {' '.join(value.replace('@pre', '').split())}"
    return ";".join(lines.values())
