"""The guards and state invariants of an interaction."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from invcheck.model.names import loose
from invcheck.model.scenario import Invariant, Mark, Statement, owner_of
from invcheck.model.source import Formula, Guard, Span
from invcheck.notations.code import excerpt
from invcheck.notations.xmi.classes import Classes
from invcheck.notations.xmi.contents import places_in
from invcheck.notations.xmi.export import Item
from invcheck.notations.xmi.lifelines import Participant
from invcheck.notations.xmi.values import guard_of, text_of, unwrapped
from invcheck.notations.xmltree import one_line
from logic.fold import substitute
from logic.terms import FALSE, App, Const, Term, Var, subterms

_WORDS = re.compile(r"[\w .-]+")


class Conditions:
    def __init__(self, participants: Iterable[Participant], classes: Classes):
        self._machines = {each.lifeline.name: each.machine for each in participants}
        self._classes = classes
        self._states: dict[str, set[str]] = {}

    def guard(self, constraint: Item | None, span: Span) -> Guard:
        """An attribute needs no prefix where just one lifeline has it."""
        guard = guard_of(constraint, span)
        if not isinstance(guard, Formula):
            return guard
        prefixed: dict[Var, Term] = {
            var: Var(f"{owners[0]}.{var.name}")
            for var in guard.term.variables
            if len(owners := self._owners.get(var.name, [])) == 1
        }
        return guard._replace(term=substitute(guard.term, prefixed, folding=False))

    def is_test(self, guard: Term) -> bool:
        """Whether it is false, or reads a lifeline's attribute."""
        return guard is FALSE or any(owner_of(v.name, self._machines)[0] for v in guard.variables)

    def invariant(self, item: Item, lifeline: str, *, leading: bool) -> Iterator[Statement]:
        """A state that is named above a lifeline's first message is where its machine begins."""
        span = item.span
        constraint = item.one("invariant")
        text = one_line(unwrapped(text_of(constraint))) or (constraint or item).name
        stated = guard_of(constraint, span)
        if loose(text) in self._states_of(lifeline):
            state = Formula(Var(text), text, span)
            yield Mark(lifeline, (text,), span) if leading else Invariant(lifeline, state, span)
        elif isinstance(stated, Formula) and self._is_meant_as_formula(stated, lifeline):
            yield Invariant(lifeline, stated, span)
        else:
            if lifeline and _WORDS.fullmatch(text):
                yield Mark(lifeline, (text,), span)
            message = (
                f"`{excerpt(text)}` is no formula that we read, and no state of a machine here"
            )
            item.warn(message, "the invariant is not proved")

    def _is_meant_as_formula(self, formula: Formula, lifeline: str) -> bool:
        term = formula.term
        if isinstance(term, Var):
            spelt_out = "." in term.name or (
                formula.text != term.name and self._states_of(lifeline)
            )
            return bool(spelt_out) or lifeline in self._owners.get(term.name, ())
        if isinstance(term, Const):
            return isinstance(term.value, bool)
        return not any(isinstance(each, App) and each.op == "call" for each in subterms(term))

    @cached_property
    def _owners(self) -> dict[str, list[str]]:
        """For each attribute, the lifelines that have it."""
        owners: dict[str, list[str]] = {}
        for lifeline, machine in self._machines.items():
            for variable in self._classes.variables(machine) if machine else ():
                owners.setdefault(variable.name, []).append(lifeline)
        return owners

    def _states_of(self, lifeline: str) -> set[str]:
        if lifeline not in self._states:
            machine = self._machines.get(lifeline)
            vertices = places_in(machine, []) if machine else {}
            named = (each for each in vertices if each.name and each.kind != "Pseudostate")
            self._states[lifeline] = {loose(each.name) for each in named}
        return self._states[lifeline]
