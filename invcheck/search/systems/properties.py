"""Bokhari and Poehlman's properties, read off a system's full graph."""

from collections.abc import Callable, Iterator

from invcheck.model.exploration import ObjectSummary
from invcheck.model.machine import Transition
from invcheck.search.systems.graph import Graph
from invcheck.search.systems.locals import STARTING
from invcheck.search.systems.stations import BITS, MASK
from invcheck.search.systems.stuck import Standings
from logic.graphs import components


class Properties:
    """All but the queues' bounds and the transitions seen to fire need a finished search."""

    def __init__(self, graph: Graph):
        self.graph = graph
        self._bottoms: list[list[int]] = []
        for component in components([0], graph.successors) if graph.finished else ():
            inside = set(component)
            if all(inside.issuperset(graph.successors(index)) for index in component):
                self._bottoms.append(component)
        self._recurring = [
            {label for s in bottom for label in self._labels(s)} for bottom in self._bottoms
        ]

    def reversible(self) -> bool | None:
        """Whether the system can always get back to a state in which it has just started."""
        graph = self.graph
        if not graph.finished:
            return None
        starting = [0]
        started = set()
        for index in starting:
            if all(station.state != STARTING for station in graph.stations(index)):
                started.add(index)
            else:
                edges = zip(self._labels(index), graph.successors(index), strict=True)
                onward = (
                    after for label, after in edges if graph.moves[label][1].before == STARTING
                )
                starting += [after for after in onward if after not in starting]
        return all(not started.isdisjoint(bottom) for bottom in self._bottoms)

    def objects(self) -> Iterator[ObjectSummary]:
        graph = self.graph
        for seat, own in enumerate(graph.stepping.stations):
            name, machine, _, _ = graph.stepping.wiring.seats[seat]
            used = {state >> BITS * seat & MASK for state in graph.states}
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
            whole = graph.finished
            starves = self._starves(seat) if whole else None
            yield ObjectSummary(
                name, machine.name, bound, len(drawn), dead, live if whole else None, starves
            )

    def _labels(self, index: int) -> list[int]:
        return self.graph.labels[self.graph.starts[index] : self.graph.starts[index + 1]].tolist()

    def _arrows(self, seat: int, labels: set[int]) -> set[int]:
        moves = (self.graph.moves[label] for label in labels)
        return {arrow for mover, move in moves if mover == seat for arrow in move.arrows}

    def _starves(self, seat: int) -> bool:
        """Whether it can wait for ever, while each object that stays able to move does move."""
        graph, own = self.graph, self.graph.stepping.stations[seat]
        standing = Standings(own.locals).of
        waits = [standing(station.state) == "waiting" for station in own.all]
        steps = [mover == seat and move.kind == "fired" for mover, move in graph.moves]
        bits = [1 << mover for mover, _ in graph.moves]

        def others(index: int) -> list[tuple[int, int]]:
            edges = zip(self._labels(index), graph.successors(index), strict=True)
            return [(label, after) for label, after in edges if not steps[label]]

        waiting = (
            at for at, state in enumerate(graph.states) if waits[state >> BITS * seat & MASK]
        )
        for component in components(waiting, lambda index: [after for _, after in others(index)]):
            inside, moving, always = set(component), 0, -1
            for index in component:
                always &= sum({bits[label] for label in self._labels(index)})
                moving |= sum({bits[label] for label, after in others(index) if after in inside})
            if not always & ~moving and graph.steppers[component[0]] >= 0:
                return True
        return False


def _title(arrow: Transition, name: Callable[[str], str]) -> str:
    ends = " -> ".join(name(end) for end in (arrow.source, *arrow.targets) if end)
    triggers = ", ".join(
        t.name if t.kind == "event" else f"{t.kind}({t.name})" for t in arrow.triggers
    )
    return f"{ends} : {triggers}".strip(" :") + f" (line {arrow.span.line})"
