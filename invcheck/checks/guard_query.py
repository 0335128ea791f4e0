"""One guard, written outside its machine, judged within one state."""

from invcheck.checks.guards import GuardRules
from invcheck.model.machine import Machine
from invcheck.model.resolve.machines import machine_scope
from logic.definedness import truly
from logic.fold import all_of
from logic.solver import Solver
from logic.sorts import BOOL
from logic.terms import Term
from logic.typecheck import Scope, typecheck


def guard_in_state(machine: Machine, state: str, guard: Term) -> Term:
    """The condition that an untyped guard holds while the named state is active."""
    used = [variable.sort for variable in machine.variables]
    used += [parameter.sort for event in machine.events for parameter in event.parameters]
    sorts = {part.name: part for sort in used for part in (sort, *sort.parts) if part.name}
    scope = machine_scope(machine, Scope({}, sorts=sorts))
    vertex, rules = scope.states.require(state).id, GuardRules(machine, Solver())
    holds = rules.inside(vertex, truly(typecheck(guard, scope, BOOL)))
    return all_of((rules.predicate_of(vertex), holds))
