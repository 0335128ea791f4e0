"""What a survey of a system found, each with the run that shows it."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from invcheck.model.findings import Step, Values
from invcheck.search.space import Goal
from invcheck.search.systems.goals import Breached, Mishap, Stuck
from invcheck.search.systems.graph import Graph
from invcheck.search.systems.invariants import first_breach
from invcheck.search.systems.stepping import Incident
from invcheck.search.systems.stories import run_to
from invcheck.search.systems.stuck import first_deadlock
from invcheck.search.systems.survey import Survey
from logic.solver import Solver


class Sighting(NamedTuple):
    """`states` are those in which a message was dropped. One that is not `sure` may be made up."""

    run: Callable[[], tuple[Step, ...]]
    sure: bool
    values: Values | None = None
    states: tuple[str, ...] = ()


def sightings(survey: Survey, solver: Solver) -> dict[Goal, Sighting]:
    """The listing has the shortest runs, so the solver's are used only where it has none."""
    found: dict[Goal, Sighting] = {}
    for goal, sighting in _listed(survey.graph, solver):
        if sighting.sure or not survey.argued or survey.argued.leaves_open(goal):
            found.setdefault(goal, sighting)
    for goal, (trace, values, _) in survey.argued.runs.items() if survey.argued else ():
        states = trace[-1].before if trace else ()
        found.setdefault(goal, Sighting(partial(tuple, trace), True, values, states))
    return found


def _listed(graph: Graph, solver: Solver) -> Iterator[tuple[Goal, Sighting]]:
    sure = not graph.blur
    if graph.states and (deadlock := first_deadlock(graph)):
        own, now = graph.stepping.stations, graph.stations(deadlock.state)
        configs = tuple(own[seat].locals.config(now[seat].state) for seat in deadlock.seats)
        run = partial(run_to, graph, deadlock.state)
        yield Stuck(tuple(deadlock.seats), configs), Sighting(run, sure)
    for incident, state in graph.incidents.items():
        run, move = partial(run_to, graph, state, incident), incident.move
        if move and move.fault:
            yield move.fault[0], Sighting(run, sure, dict(move.fault[1]))
        elif incident.kind != "full":
            yield _mishap(incident), Sighting(run, sure, None, move.story.before if move else ())
    for at, invariant in enumerate(graph.stepping.wiring.system.invariants):
        if breach := first_breach(graph, invariant.term, solver):
            run, real = partial(run_to, graph, breach.state), breach.values is not None
            yield Breached(at, breach.undefined), Sighting(run, sure and real, breach.values)


def _mishap(incident: Incident) -> Mishap:
    kind, seat, name, move = incident
    if kind == "overflow":
        return Mishap("overflow", seat, name)
    if move is None:
        return Mishap("gone", seat, name)
    return Mishap("dropped" if move.kind == "lost" else "unsent", seat, name)
