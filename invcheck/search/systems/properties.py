"""Bokhari and Poehlman's properties, read off a system's full graph."""

from array import array
from collections.abc import Callable, Iterator, Sequence

from invcheck.model.exploration import ObjectSummary
from invcheck.model.machine import Transition
from invcheck.search.systems.cycles import components_in
from invcheck.search.systems.graph import Graph
from invcheck.search.systems.locals import ABSENT, STARTING
from invcheck.search.systems.stations import BITS, MASK, Station, Stations
from invcheck.search.systems.stuck import Standings
from invcheck.semantics.machine.moments import OPEN
from logic.graphs import reachable
from logic.terms import Const


class Properties:
    """All but the queues' bounds and the transitions seen to fire need a `whole` search."""

    def __init__(self, graph: Graph, *, whole: bool):
        self.graph = graph
        self.whole = whole
        self._bottoms: list[Sequence[int]] = []
        for component in components_in(graph, range(len(graph.states)) if whole else ()):
            inside = set(component)
            if all(inside.issuperset(graph.successors(index)) for index in component):
                self._bottoms.append(component)
        self._recurring = [{*self._labels(s) for s in bottom} for bottom in self._bottoms]

    def reversible(self) -> bool | None:
        """Whether the system can always get back to a state in which it has just started."""
        graph, own = self.graph, self.graph.stepping.stations
        if not self.whole:
            return None
        starting = reachable([0], self._while_starting)
        every = (graph.stations(index) for index in starting)
        starts = [each for each in every if all(station.state != STARTING for station in each)]
        return all(
            any(
                all(map(_is_at, own, graph.stations(s), start, strict=True))
                for s in bottom
                for start in starts
            )
            for bottom in self._bottoms
        )

    def _while_starting(self, index: int) -> list[int]:
        graph = self.graph
        edges = zip(self._labels(index), graph.successors(index), strict=True)
        return [after for label, after in edges if graph.moves[label][1].before == STARTING]

    def objects(self) -> Iterator[ObjectSummary]:
        """Further seats of a machine that `new` never fills are left out."""
        graph = self.graph
        for seat, own in enumerate(graph.stepping.stations):
            name, machine, _, _ = graph.stepping.wiring.seats[seat]
            used = {state >> BITS * seat & MASK for state in graph.states}
            if used == {ABSENT} and graph.stepping.wiring.seats[seat - 1].machine is machine:
                continue
            bound = max((len(own.all[number].queue) for number in used), default=0)
            drawn = {
                at: _title(arrow, own.locals.stepper.chart.title)
                for at, arrow in enumerate(machine.transitions)
                if not arrow.source or machine.vertex[arrow.source].kind != "initial"
            }
            fired = self._arrows(seat, set(range(len(graph.moves))))
            recurring = [self._arrows(seat, labels) for labels in self._recurring]
            dead = tuple(title for at, title in drawn.items() if at not in fired)
            live = tuple(
                title for at, title in drawn.items() if all(at in each for each in recurring)
            )
            starves = self._starves(seat) if self.whole else None
            outside = tuple(sorted(graph.stepping.wiring.from_outside(machine)))
            counts = bound, len(drawn)
            yield ObjectSummary(
                name, machine.name, outside, *counts, dead, live if self.whole else None, starves
            )

    def _labels(self, index: int) -> list[int]:
        return self.graph.labels[self.graph.starts[index] : self.graph.starts[index + 1]].tolist()

    def _arrows(self, seat: int, labels: set[int]) -> set[int]:
        moves = (self.graph.moves[label] for label in labels)
        return {*move.arrows for mover, move in moves if mover == seat}

    def _starves(self, seat: int) -> bool:
        """Whether it can wait for ever, while each object that stays able to move does move."""
        graph = self.graph
        waits = Standings(graph, seat).waiting_stations()
        steps = [mover == seat and move.kind == "fired" for mover, move in graph.moves]
        bits = [1 << mover for mover, _ in graph.moves]
        waiting = (at for at, s in enumerate(graph.states) if waits[s >> BITS * seat & MASK])
        for component in components_in(graph, array("i", waiting), steps):
            inside, moving, always = set(component), 0, -1
            for index in component:
                enabled = 0
                for label, after in zip(self._labels(index), graph.successors(index), strict=True):
                    enabled |= bits[label]
                    if after in inside and not steps[label]:
                        moving |= bits[label]
                always &= enabled
            if not always & ~moving and graph.steppers[component[0]] >= 0:
                return True
        return False


def _is_at(own: Stations, station: Station, start: Station) -> bool:
    """A value that was open at the start may be any, and so may the last sender."""
    now, then = (own.locals.points[each.state].state for each in (station, start))
    if station.queue != start.queue or not (now and then):
        return station == start
    sender = own.locals.stepper.layout.sender_slot
    values = (
        each for at, each in enumerate(zip(now.values, then.values, strict=True)) if at != sender
    )
    same = all(new is old for new, old in values if isinstance(old, Const) and old is not OPEN)
    return same and bool(now._replace(values=()) == then._replace(values=()))


def _title(arrow: Transition, name: Callable[[str], str]) -> str:
    ends = " -> ".join(name(end) for end in (arrow.source, *arrow.targets) if end)
    triggers = ", ".join(
        t.name if t.kind == "event" else f"{t.kind}({t.name})" for t in arrow.triggers
    )
    return f"{ends} : {triggers}".strip(" :") + f" (line {arrow.span.line})"
