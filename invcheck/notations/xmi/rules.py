"""Constraints that are drawn beside an element, and serve as no guard or `stateInvariant`."""

from collections import defaultdict

from invcheck.notations.xmi.export import Export, Item

_ROLES = (
    "guard",
    "stateInvariant",
    "preCondition",
    "postCondition",
    "precondition",
    "postcondition",
)
_USERS = ("Transition", "State", "FinalState", "StateMachine", "Operation")


class Rules:
    def __init__(self) -> None:
        self._by_subject: dict[Export, dict[Item, list[Item]]] = {}

    def on(self, subject: Item) -> list[Item]:
        """Those that name it, and those of its own that name nothing."""
        if subject.export not in self._by_subject:
            self._by_subject[subject.export] = _by_subject(subject.export)
        return self._by_subject[subject.export].get(subject, [])


def _by_subject(export: Export) -> dict[Item, list[Item]]:
    rules = [c for c in export.all("Constraint") if c.element.tag not in _ROLES]
    unused = [rule for rule in rules if not _serves(next(rule.owners(), rule), rule)]
    users = [*export.all(kind) for kind in _USERS] if unused else []
    used = {*user.all(role, needed=False) for user in users for role in _ROLES}
    by_subject = defaultdict(list)
    for rule in (each for each in unused if each not in used):
        for subject in rule.all("constrainedElement", needed=False) or [next(rule.owners(), rule)]:
            by_subject[subject].append(rule)
    return by_subject


def _serves(owner: Item, rule: Item) -> bool:
    return bool(rule.identifier) and rule.identifier in map(owner.get, _ROLES)
