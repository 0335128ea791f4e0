"""The ways out of each state, sorted by what sets them off.

A route is a transition together with the branches after it whose guards are read beforehand:
it runs through junctions, joins, entry and exit points, and ends at a state, a choice or a fork.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from invcheck.model.machine import Machine, Trigger, prose_flag
from invcheck.model.source import Else, Formula, Prose
from invcheck.semantics.machine.chart import Chart, Segment
from invcheck.semantics.machine.moments import TooComplex
from logic.fold import all_of, negate, substitute
from logic.terms import TRUE, Term, Var

COMPLETION = Trigger("optional", "completion")

_READ_BEFOREHAND = ("junction", "join", "entrypoint", "exitpoint")
_MOST_KEPT = 16
_latest: dict[tuple[int, frozenset[str]], Routes] = {}
_MOST_ROUTES = 10_000


class Test(NamedTuple):
    """A guard, with the names that its transition gives to the event's arguments."""

    term: Term
    source: Formula | Prose
    parameters: tuple[str, ...] = ()


class Route(NamedTuple):
    """It is enabled if its states are active, and each of its `guards` holds.

    A guard is its tests and whether they must hold; those of an `else` must all fail.
    """

    source: str
    trigger: Trigger
    segments: tuple[Segment, ...]
    guards: tuple[tuple[tuple[Test, ...], bool], ...]
    also_active: tuple[str, ...] = ()


class Exits(NamedTuple):
    """A state's routes: for events, for its completion, and those it may take at any time."""

    events: dict[str, list[Route]]
    completions: list[Route]
    optional: list[Route]


def guard_term(guard: Formula | Prose) -> Term:
    return guard.term if isinstance(guard, Formula) else prose_flag(guard)


def routes_of(machine: Machine, free: frozenset[str]) -> Routes:
    """One check asks for those of a machine several times, so the latest are kept."""
    key = id(machine), free
    if (routes := _latest.get(key)) is None:
        if len(_latest) >= _MOST_KEPT:
            _latest.clear()
        routes = _latest[key] = Routes(Chart(machine), free)
    return routes


class Routes:
    def __init__(self, chart: Chart, free: frozenset[str]):
        self.chart = chart
        self._free = free
        self._exits: dict[str, Exits] = {}

    def of(self, state: str) -> Exits:
        if state not in self._exits:
            self._exits[state] = self._sorted(state)
        return self._exits[state]

    def triggers(self, at: int) -> tuple[Trigger, ...]:
        """What sets a transition off. A guard alone may mean `when`."""
        arrow = self.chart.arrow(at)
        if arrow.triggers:
            return arrow.triggers
        if isinstance(arrow.guard, Formula | Prose) and self._waits(arrow.source, arrow.guard):
            return (Trigger("when", arrow.guard.text),)
        return (COMPLETION,)

    def rivals(self, at: int, trigger: Trigger) -> Iterator[tuple[int, Trigger]]:
        """The other transitions from the same vertex with the same trigger."""
        for other in self.chart.outgoing[self.chart.arrow(at).source]:
            for theirs in self.triggers(other) if other != at else ():
                if theirs[:2] == trigger[:2]:
                    yield other, theirs

    def guard(self, at: int, trigger: Trigger) -> tuple[tuple[Test, ...], bool]:
        guard = self.chart.arrow(at).guard
        if not isinstance(guard, Else):
            return ((Test(guard_term(guard), guard, trigger.parameters),) if guard else ()), True
        always = None if self.chart.machine.lenient else Formula(TRUE, "true", guard.span)
        rivals = self.rivals(at, trigger)
        others = ((self.chart.arrow(i).guard or always, theirs) for i, theirs in rivals)
        tests = (
            Test(guard_term(other), other, theirs.parameters)
            for other, theirs in others
            if isinstance(other, Formula | Prose)
        )
        return tuple(tests), False

    def condition(self, at: int, trigger: Trigger, naming: Trigger | None = None) -> Term:
        """A transition's own guard, with parameters named as in `naming` or else `trigger`."""
        tests, holds = self.guard(at, trigger)
        terms = []
        for test in tests:
            own = dict(zip(test.parameters, (naming or trigger).parameters, strict=False))
            names: dict[Var, Term] = {
                var: Var(own[var.name], var.sort)
                for var in test.term.variables
                if own.get(var.name)
            }
            term = substitute(test.term, names, folding=False) if names else test.term
            terms.append(term if holds else negate(term))
        return all_of(terms)

    def _waits(self, source: str, guard: Formula | Prose) -> bool:
        chart = self.chart
        vertex = chart.vertex.get(source)
        if not vertex or vertex.kind != "state" or chart.regions[source]:
            return False
        if chart.machine.dialect.eventless:
            return False
        siblings = (chart.arrow(at) for at in chart.outgoing[source])
        return any(var.name in self._free for var in guard_term(guard).variables) and not any(
            not arrow.triggers and not isinstance(arrow.guard, Formula | Prose)
            for arrow in siblings
        )

    def _sorted(self, state: str) -> Exits:
        exits = Exits(defaultdict(list), [], [])
        vertex = self.chart.vertex.get(state)
        for at in self.chart.outgoing[state]:
            for trigger in self.triggers(at):
                joins = self.chart.joined_with(at)
                for route in [*self._routes(at, trigger, together) for together in joins]:
                    if route.trigger.kind == "event":
                        exits.events[route.trigger.name].append(route)
                    elif route.trigger is COMPLETION and not (vertex and vertex.do):
                        exits.completions.append(route)
                    else:
                        exits.optional.append(route)
        return exits

    def _routes(self, at: int, trigger: Trigger, together: Sequence[int]) -> Iterator[Route]:
        chart = self.chart
        arrow = chart.arrow(at)
        guards = [self.guard(at, trigger)]
        if trigger.condition:
            guards.insert(0, ((Test(trigger.condition.term, trigger.condition),), True))
        if not arrow.triggers and any(chart.arrow(other).triggers for other in together):
            return
        guards += [self.guard(other, COMPLETION) for other in together if other != at]
        others = tuple(chart.arrow(other).source for other in together if other != at)
        others = tuple(other for other in others if chart.vertex[other].kind == "state")
        pending = [Route(arrow.source, trigger, (chart.segment(*together),), tuple(guards), others)]
        for _ in range(_MOST_ROUTES):
            if not pending:
                return
            route = pending.pop()
            if longer := self._continued(route):
                pending += reversed(longer)
            else:
                yield route
        raise TooComplex

    def _continued(self, route: Route) -> list[Route]:
        chart = self.chart
        targets = route.segments[-1].targets
        if len(targets) != 1 or chart.vertex[targets[0]].kind not in _READ_BEFOREHAND:
            return []
        if chart.splits(targets[0]):
            return []
        return [
            route._replace(
                trigger=route.trigger if trigger is COMPLETION else trigger,
                segments=(*route.segments, chart.segment(at)),
                guards=(*route.guards, self.guard(at, trigger._replace(parameters=()))),
            )
            for at in chart.outgoing[targets[0]]
            for trigger in self.triggers(at)
            if not any(at in segment.arrows for segment in route.segments)
        ]
