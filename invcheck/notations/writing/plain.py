"""A resolved model in the few forms that writers know.

Nothing in it is guessed or referred to: every binding is stated, and every `ref` stands in place.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count

from invcheck.model.actions import formulas_of
from invcheck.model.document import Model
from invcheck.model.machine import Machine
from invcheck.model.scenario import (
    Fragment,
    Given,
    Invariant,
    Lifeline,
    Message,
    Operand,
    Scenario,
    Statement,
    walk,
)
from invcheck.model.source import Else, Formula, Guard, InputError, Prose
from invcheck.notations.writing.naming import Unique, one_line
from invcheck.notations.writing.plain_machines import plain_machine
from logic.sorts import Sort
from logic.terms import TRUE, Const, Quant, subterms

_GUARDED = ("alt", "opt", "loop", "break")


def plain(model: Model, *, drawn: bool) -> Model:
    """Raises `InputError` at the first thing that cannot be written."""
    shown = {name: each for name, each in model.scenarios.items() if not each.referenced}
    machines, variants = _variants(model, shown)
    scenarios = {name: _Flattener(variants).scenario(each) for name, each in shown.items()}
    machines = {name: plain_machine(machine, drawn=drawn) for name, machine in machines.items()}
    return model._replace(machines=machines, scenarios=scenarios)


def plain_scenario(scenario: Scenario) -> Scenario:
    """One that is only to be shown, and so needs nothing to stand in for a guess."""
    lifelines = tuple(line._replace(guessed=False, unseen=()) for line in scenario.lifelines)
    variants: _Variants = {(line.machine, ()): line.machine for line in lifelines}
    return _Flattener(variants).scenario(scenario._replace(lifelines=lifelines))


def enums_of(model: Model) -> list[Sort]:
    """The enums that the model's types and formulas use."""
    sorts = [v.sort for each in model.scenarios.values() for v in each.variables]
    for machine in model.machines.values():
        sorts += [variable.sort for variable in machine.variables]
        sorts += [parameter.sort for event in machine.events for parameter in event.parameters]
    for term in subterms(*(part.term for part in _parts(model) if isinstance(part, Formula))):
        if isinstance(term, Const | Quant):
            sorts.append(term.var.sort if isinstance(term, Quant) else term.sort)
    for sort in sorts:
        sorts += sort.parts
    return list(dict.fromkeys(sort for sort in sorts if sort.kind == "enum"))


def _parts(model: Model) -> Iterator[object]:
    for machine in model.machines.values():
        yield from machine.predicates
        yield from (predicate for vertex in machine.vertices for predicate in vertex.predicates)
        yield from (arrow.guard for arrow in machine.transitions)
        yield from (formula for action in machine.actions for formula in formulas_of(action))
    for statement in (s for scenario in model.scenarios.values() for s in walk(scenario.body)):
        if isinstance(statement, Invariant | Given):
            yield statement.formula
        elif isinstance(statement, Message):
            yield from statement.args
    yield from (formula for system in model.systems.values() for formula in system.invariants)


_Variants = dict[tuple[str, tuple[str, ...]], str]


def _variants(model: Model, scenarios: dict[str, Scenario]) -> tuple[dict[str, Machine], _Variants]:
    """A copy of a machine for each set of triggers that its lifelines take as unseen."""
    uses = [(o.machine, ()) for system in model.systems.values() for o in system.objects]
    lifelines = (line for scenario in scenarios.values() for line in scenario.lifelines)
    machines, unique = dict(model.machines), Unique()
    variants: _Variants = {}
    for name, unseen in (*uses, *((line.machine, line.unseen) for line in lifelines)):
        if name and (name, unseen) not in variants:
            variant = variants[name, unseen] = unique(name)
            machine = model.machines[name]
            machines[variant] = replace(machine, name=variant, internal=machine.internal + unseen)
    return machines, variants


class _Flattener:
    def __init__(self, variants: _Variants):
        self._variants = variants
        self._cases = count(1)

    def scenario(self, scenario: Scenario) -> Scenario:
        """A leading `given` lets a machine begin anywhere, as a guessed one may."""
        guessed = [line for line in scenario.lifelines if line.guessed]
        anywhere = [Given(g.name, Formula(TRUE, "true", g.span), g.span) for g in guessed]
        return scenario._replace(
            name=one_line(scenario.name),
            lifelines=tuple(map(self._lifeline, scenario.lifelines)),
            body=(*anywhere, *map(self._statement, scenario.body)),
            parameters=(),
        )

    def _lifeline(self, line: Lifeline) -> Lifeline:
        machine = self._variants.get((line.machine, line.unseen), "")
        return line._replace(machine=machine, guessed=False, unseen=(), gate=False)

    def _statement(self, statement: Statement) -> Statement:
        if isinstance(statement, Message):
            name = statement.received_as or statement.sent_as or statement.name
            return statement._replace(name=name)
        if not isinstance(statement, Fragment):
            return statement
        operands = tuple(
            Operand(tuple(map(self._statement, o.body)), o.span, self._guard(statement, o, at))
            for at, o in enumerate(statement.operands)
        )
        operator = "seq" if statement.operator == "ref" else statement.operator
        return statement._replace(operator=operator, operands=operands)

    def _guard(self, fragment: Fragment, operand: Operand, place: int) -> Guard:
        """A later operand with no guard would read as `else`. Words of its own leave it open."""
        if fragment.operator not in _GUARDED:
            if isinstance(operand.guard, Formula | Else):
                message = f"there is no way to write a guard in `{fragment.operator}`"
                raise InputError(operand.span, message)
            return None
        if place and not operand.guard:
            return Prose(f"unnamed case {next(self._cases)}", operand.span)
        return operand.guard
