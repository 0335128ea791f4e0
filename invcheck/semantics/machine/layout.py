"""Where a machine's variables are kept, and which of them a question needs."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from invcheck.model.actions import Assign, Branch, Delete, Raise, Send, formulas_of
from invcheck.model.machine import SENDER, Machine
from invcheck.model.source import Formula, Prose
from invcheck.semantics.machine.routes import guard_term
from logic.definedness import defined
from logic.graphs import reachable
from logic.sorts import Sort
from logic.terms import TRUE, Term


class Layout:
    """One slot for each variable that is kept. Assignments to the others are passed over."""

    def __init__(self, machine: Machine, kept: Collection[str] | None, fixed: Collection[str]):
        sorts = {variable.name: variable.sort for variable in machine.variables}
        self.declared = frozenset(sorts)
        if SENDER.name not in sorts and reads_sender(machine):
            sorts[SENDER.name] = SENDER.sort
        self.dropped = frozenset() if kept is None else frozenset(sorts) - frozenset(kept)
        self.names = tuple(name for name in sorts if name not in self.dropped)
        self.sorts = tuple(sorts[name] for name in self.names)
        self.slot = {name: at for at, name in enumerate(self.names)}
        self.free = machine.free - frozenset(fixed)
        self.free_slots = tuple(at for at, name in enumerate(self.names) if name in self.free)
        self.sender_slot = None if SENDER.name in self.declared else self.slot.get(SENDER.name)


def conditions(machine: Machine) -> Iterator[Term]:
    """Every predicate and guard."""
    yield from (predicate.term for predicate in machine.predicates)
    yield from (predicate.term for vertex in machine.vertices for predicate in vertex.predicates)
    for arrow in machine.transitions:
        if isinstance(arrow.guard, Formula | Prose):
            yield guard_term(arrow.guard)
        yield from (trigger.condition.term for trigger in arrow.triggers if trigger.condition)


def reads_sender(machine: Machine) -> bool:
    if any(isinstance(action, Send) and action.target == SENDER.name for action in machine.actions):
        return True
    read = (formula.term for action in machine.actions for formula in formulas_of(action))
    return any(SENDER in term.variables for term in (*read, *conditions(machine)))


def is_constrained(sort: Sort) -> bool:
    return sort.bounded or any(map(is_constrained, sort.parts))


def needed_variables(machine: Machine, asked: Iterable[str] = ()) -> frozenset[str]:
    """The `asked` variables, those that decide which steps happen, and all that flow into them."""
    sorts = {variable.name: variable.sort for variable in machine.variables}
    needed = [*asked, *_names(conditions(machine))]
    sources: dict[str, list[str]] = defaultdict(list)
    for variable in machine.variables:
        if variable.initial:
            sources[variable.name] += _names([variable.initial.term])
            if is_constrained(variable.sort) or defined(variable.initial.term) is not TRUE:
                needed.append(variable.name)
    for action in machine.actions:
        terms = [formula.term for formula in formulas_of(action)]
        if isinstance(action, Assign):
            sources[action.variable] += _names(terms)
            needed += [action.variable] if is_constrained(sorts[action.variable]) else []
        elif isinstance(action, Send | Delete):
            needed.append(action.target if isinstance(action, Send) else action.variable)
        needed += _names(terms if isinstance(action, Branch | Raise) else map(defined, terms))
    return frozenset(reachable(needed, sources.__getitem__))


def _names(terms: Iterable[Term]) -> list[str]:
    return [var.name for term in terms for var in term.variables]
