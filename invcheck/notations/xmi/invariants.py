"""The constraints on a machine, its states and its class, as predicates."""

from collections.abc import Iterable, Iterator

from invcheck.model.source import Formula
from invcheck.notations.code import excerpt, mentioned
from invcheck.notations.xmi.classes import context_of, with_generals
from invcheck.notations.xmi.export import Item
from invcheck.notations.xmi.inheritance import inherited, versions
from invcheck.notations.xmi.rules import Rules
from invcheck.notations.xmi.values import guard_of, wording_of
from invcheck.notations.xmi.variables import Variables
from logic.sorts import BOOL

_IGNORED = "it is neither assumed nor checked"


class Invariants:
    def __init__(self, rules: Rules, variables: Variables):
        self._rules = rules
        self._variables = variables

    def of_state(self, state: Item) -> Iterator[Formula]:
        for constraint in inherited(state, "stateInvariant"):
            yield from self._read(constraint, guessing=True)
        for rule in self._about_variables(versions(state)):
            yield from self._read(rule, guessing=False)

    def of_machine(self, machine: Item, arrows: list[Item]) -> Iterator[Formula]:
        """A constraint left lying in a machine may be an old guard, which must not be assumed."""
        context = context_of(machine)
        classes = with_generals(context) if context else []
        attributes = [*each.owned_as("ownedAttribute") for each in (machine, *classes)]
        for rule in self._about_variables([*classes, *attributes]):
            yield from self._read(rule, guessing=False)
        regions = [Item(each, machine.export) for each in machine.element.iter("region")]
        for rule in self._about_variables([*versions(machine), *regions, *arrows]):
            if set(versions(machine)).isdisjoint(rule.all("constrainedElement", needed=False)):
                message = f"`{excerpt(wording_of(rule))}` is no guard, and constrains no state"
                rule.warn(message, _IGNORED)
            else:
                yield from self._read(rule, guessing=False)

    def _about_variables(self, subjects: Iterable[Item]) -> list[Item]:
        """Any other is a remark, or is about the structure of the class."""
        rules = dict.fromkeys(rule for subject in subjects for rule in self._rules.on(subject))
        declared = self._variables.declared.keys()
        return [rule for rule in rules if not declared.isdisjoint(mentioned(wording_of(rule)))]

    def _read(self, constraint: Item, *, guessing: bool) -> Iterator[Formula]:
        variables = self._variables
        read = guard_of(constraint, constraint.span, variables.declared)
        if isinstance(read, Formula) and variables.fits(read.term, BOOL, guessing=guessing):
            yield read
        elif read and not constraint.is_reference:
            text = excerpt(wording_of(constraint))
            constraint.warn(f"the invariant `{text}` is no formula that we read", _IGNORED)
