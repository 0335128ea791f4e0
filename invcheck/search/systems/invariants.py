"""A system's invariant in each state of its graph."""

from typing import NamedTuple

from invcheck.model.findings import Values
from invcheck.model.machine import state_flagged
from invcheck.model.scenario import owner_of
from invcheck.search.systems.graph import Graph
from invcheck.search.systems.locals import ABSENT, STARTING
from invcheck.search.systems.stations import BITS, MASK
from invcheck.semantics.machine.moments import OPEN
from logic.definedness import defined, truly
from logic.fold import negate, substitute
from logic.solver import Solver
from logic.terms import FALSE, TRUE, Const, Term, Var, variables_in


class Breach(NamedTuple):
    """With no `values`, the solver could not tell whether the invariant holds in this state."""

    state: int
    values: Values | None
    undefined: bool = False


def first_breach(graph: Graph, invariant: Term, solver: Solver) -> Breach | None:
    """It is judged once its objects have started, and while the variables that it reads exist."""
    wiring = graph.stepping.wiring
    owners = {var: owner_of(var.name, wiring.index) for var in variables_in(invariant)}
    seats = sorted({wiring.index[owner] for owner, _ in owners.values()})
    valued = {wiring.index[o] for o, name in owners.values() if state_flagged(Var(name)) is None}
    mask = sum(MASK << BITS * seat for seat in seats)
    firsts = dict(
        zip(map(mask.__and__, reversed(graph.states)), range(len(graph.states))[::-1], strict=True)
    )
    seen: set[tuple[int, ...]] = set()
    doubt = None
    for index in sorted(firsts.values()):
        stations = graph.stations(index)
        states = tuple(stations[seat].state for seat in seats)
        judged = STARTING not in states and all(stations[s].state != ABSENT for s in valued)
        if judged and states not in seen:
            seen.add(states)
            breach = _breach(graph, index, invariant, owners, solver)
            if breach and breach.values is not None:
                return breach
            doubt = doubt or breach
    return doubt


def _breach(
    graph: Graph, index: int, invariant: Term, owners: dict[Var, tuple[str, str]], solver: Solver
) -> Breach | None:
    stepping, stations = graph.stepping, graph.stations(index)
    values: dict[Var, Term] = {}
    facts: list[Term] = []
    for var, (owner, name) in owners.items():
        own = stepping.stations[stepping.wiring.index[owner]].locals
        moment, known = own.points[stations[own.seat].state]
        if (state := state_flagged(Var(name))) is not None:
            values[var] = TRUE if moment and state in moment.config.active else FALSE
            continue
        slot = own.stepper.layout.slot.get(name)
        value = own.stepper.identity if slot is None else moment.values[slot]
        apart: dict[Var, Term] = {
            v: Var(f"{owner}{v.name}", v.sort) for v in variables_in(value, *known)
        }
        values[var] = var if value is OPEN else substitute(value, apart)
        facts += [substitute(fact, apart) for fact in known]
    facts.append(negate(substitute(truly(invariant), values)))
    if solver.possible(facts) is False:
        return None
    model = solver.model(facts, variables_in(*values.values()))
    if model is None:
        return Breach(index, None)
    constants = {var: Const(value, var.sort) for var, value in model.items()}
    shown = {var: substitute(term, constants) for var, term in values.items()}
    named = {
        v.name: t.value for v, t in shown.items() if isinstance(t, Const) and owners[v][1][0] != "@"
    }
    return Breach(index, named, substitute(defined(invariant), shown) is FALSE)
