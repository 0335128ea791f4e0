"""A system's invariant in each state of its graph."""

from collections.abc import Iterator
from functools import cache, partial
from typing import NamedTuple

from invcheck.model.findings import Values
from invcheck.model.machine import state_flagged
from invcheck.model.scenario import owner_of
from invcheck.search.systems.graph import Graph
from invcheck.search.systems.locals import STARTING
from invcheck.search.systems.stations import BITS, MASK, Stations
from invcheck.semantics.machine.moments import OPEN
from logic.definedness import defined, truly
from logic.fold import negate, substitute
from logic.solver import Solver
from logic.terms import FALSE, TRUE, Const, Term, Var, variables_in

_MOST_REMEMBERED = 200_000


class Breach(NamedTuple):
    """With no `values`, the solver could not tell whether the invariant holds in this state."""

    state: int
    values: Values | None
    undefined: bool = False


class _Reading(NamedTuple):
    """What the invariant reads of one object, and what is known of the symbols in that."""

    values: tuple[tuple[Var, Term], ...]
    facts: tuple[Term, ...]


def first_breach(graph: Graph, invariant: Term, solver: Solver) -> Breach | None:
    """It is judged once its objects have started, and while the variables that it reads exist."""
    goal, doubt = truly(invariant), None
    for index, readings in _distinct_readings(graph, invariant):
        values = {var: value for reading in readings for var, value in reading.values}
        if (judged := substitute(goal, values)) is TRUE:
            continue
        facts = [*(fact for reading in readings for fact in reading.facts), negate(judged)]
        if solver.possible(facts) is False:
            continue
        model = solver.model(facts, variables_in(*values.values()))
        if model is None:
            doubt = doubt or Breach(index, None)
            continue
        constants = {var: Const(value, var.sort) for var, value in model.items()}
        shown = {var: substitute(term, constants) for var, term in values.items()}
        named = {
            v.name: t.value for v, t in shown.items() if type(t) is Const and ".@" not in v.name
        }
        return Breach(index, named, substitute(defined(invariant), shown) is FALSE)
    return doubt


def is_ever_judged(graph: Graph, invariant: Term) -> bool:
    return next(_distinct_readings(graph, invariant), None) is not None


def _distinct_readings(graph: Graph, invariant: Term) -> Iterator[tuple[int, list[_Reading]]]:
    """Each way in which the invariant sees the system, with the first state that looks so."""
    wiring = graph.stepping.wiring
    read: dict[int, dict[Var, str]] = {}
    for var in variables_in(invariant):
        owner, name = owner_of(var.name, wiring.index)
        read.setdefault(wiring.index[owner], {})[var] = name
    readers = [
        (BITS * seat, cache(partial(_reading, graph.stepping.stations[seat], names)))
        for seat, names in read.items()
    ]
    mask = sum(MASK << shift for shift, _ in readers)
    met: set[int] = set()
    seen: set[tuple[_Reading | None, ...]] = set()
    for index, state in enumerate(map(mask.__and__, graph.states)):
        if state not in met:
            readings = tuple([reader(state >> shift & MASK) for shift, reader in readers])
            if readings not in seen and all(readings):
                yield index, list(filter(None, readings))
            if len(met) < _MOST_REMEMBERED:
                met.add(state)
                seen.add(readings)


def _reading(own: Stations, names: dict[Var, str], station: int) -> _Reading | None:
    state, conduct = own.all[station].state, own.locals.conduct
    moment, facts = own.locals.points[state]
    only_flags = all(state_flagged(Var(name)) is not None for name in names.values())
    if state == STARTING or not (moment or only_flags):
        return None
    values = {v: conduct.value_of(name, moment) if moment else FALSE for v, name in names.items()}
    symbols = variables_in(*values.values(), *facts)
    apart = {v: Var(f"{conduct.name}{v.name}", v.sort) for v in symbols}
    return _Reading(
        tuple((var, var if t is OPEN else substitute(t, apart)) for var, t in values.items()),
        tuple(substitute(fact, apart) for fact in facts),
    )
