"""Text in a diagram that speaks of a variable, and is kept as words."""

import re
from collections.abc import Iterator

from invcheck.model.actions import Action, Forget, written_by
from invcheck.model.machine import Machine
from invcheck.model.names import is_unspaced, loose
from invcheck.model.resolve.catalog import Catalog
from invcheck.model.resolve.drawn import machine_with
from invcheck.model.source import Prose
from invcheck.model.tentative import MayAssign

_COMPARISON = re.compile(r"[=≤≥≠]|(?<!-)[<>]")


def with_unread_assignments(machine: Machine, catalog: Catalog) -> Machine:
    """Give any value to a variable that words may change, so that nothing false is proved of it.

    A free variable needs none of this, since every step renews it.
    """
    if not any(isinstance(action, MayAssign) for action in machine.actions):
        return machine
    names = [*written_by(a) for a in machine.actions if not isinstance(a, MayAssign)]
    names += [v.name for v in machine.variables if v.initial and not v.constant]
    kept = {loose(name): name for name in names}
    warned = {found.span[:2] for found in catalog.findings if found.rule == "not-understood"}

    def settled(actions: tuple[Action, ...]) -> Iterator[Action]:
        forgotten: set[str] = set()
        for action in actions:
            if not isinstance(action, MayAssign):
                update = forgotten.update if type(action) is Forget else forgotten.difference_update
                update(written_by(action))
                yield action
                continue
            named = (name for word in action.variables for name in _named_by(word, kept))
            changed = tuple(name for name in dict.fromkeys(named) if name not in forgotten)
            if changed:
                forgotten.update(changed)
                yield Forget(changed, action.span)
            if changed and action.span[:2] not in warned:
                message = f"this is not read as an assignment, so `{changed[0]}` gets any value"
                hint = f"write `/ {changed[0]} := ...`, in a state after `entry` or `exit`"
                catalog.warn(action.span, message, hint)

    return machine_with(machine, lambda actions: tuple(settled(actions)))


def _named_by(word: str, kept: dict[str, str]) -> list[str]:
    spelling = loose(word)
    if not is_unspaced(word):
        return [kept[spelling]] if spelling in kept else []
    within = "(?<![a-z0-9]){}(?![a-z0-9])"
    return [n for key, n in kept.items() if re.search(within.format(re.escape(key)), spelling)]


def warn_of_unread_guards(machine: Machine, catalog: Catalog) -> None:
    """Prose that compares a declared variable was meant as a formula."""
    declared = {loose(variable.name) for variable in machine.variables if variable.declared}
    for guard in (arrow.guard for arrow in machine.transitions if declared):
        if not isinstance(guard, Prose) or guard.span.element:
            continue
        names = map(loose, re.findall(r"\w+", guard.text))
        if _COMPARISON.search(guard.text) and not declared.isdisjoint(names):
            message = "this looks like a formula, but is read as prose, which may hold or not"
            catalog.warn(guard.span, message)
