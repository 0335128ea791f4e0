"""Objects that can never step again."""

from collections.abc import Iterator
from functools import cache
from typing import Literal, NamedTuple

from invcheck.model.machine import TOP
from invcheck.search.systems.graph import Graph
from invcheck.search.systems.locals import ABSENT, STARTING, Locals
from logic.graphs import components, reachable

Standing = Literal["absent", "finished", "first", "waiting"]

_SWEEPS = 3


class Deadlock(NamedTuple):
    """From this state on, these seats never step."""

    state: int
    seats: list[int]


class Standings:
    """Whether it would be all right for an object to stay where it is."""

    def __init__(self, own: Locals):
        self._own = own
        self.of = cache(self._standing)
        quiet = reachable([STARTING], self._quietly_after)
        self._first = {config.active for state in quiet if (config := own.config(state))}

    def _quietly_after(self, state: int) -> Iterator[int]:
        moment = self._own.points[state].state
        for move in (
            self._own.moves(state, None).moves if not moment or moment.config.completed else ()
        ):
            if state == STARTING or not move.effects:
                yield move.after

    def _standing(self, state: int) -> Standing:
        config = self._own.config(state)
        if config is None:
            return "absent" if state == ABSENT else "first"
        chart = self._own.stepper.chart
        arrows = (chart.arrow(at) for each in (*config.active, TOP) for at in chart.outgoing[each])
        if all(target == arrow.source for arrow in arrows for target in arrow.targets):
            return "finished"
        return "first" if config.active in self._first else "waiting"


def first_deadlock(graph: Graph) -> Deadlock | None:
    """The nearest one. States that the search has not expanded count as free to go on."""
    standings = [Standings(own.locals) for own in graph.stepping.stations]
    for index, able in _not_all_able(graph, (1 << len(standings)) - 1):
        now = [
            own.of(each.state) for own, each in zip(standings, graph.stations(index), strict=True)
        ]
        stuck = [
            seat
            for seat, standing in enumerate(now)
            if standing == "waiting" and not able >> seat & 1
        ]
        if not able and not stuck and "finished" not in now:
            stuck = [seat for seat, standing in enumerate(now) if standing != "absent"]
        if stuck:
            return Deadlock(index, stuck)
    return None


def _not_all_able(graph: Graph, everyone: int) -> list[tuple[int, int]]:
    """The states from which some object never steps, each with the bits of those that do."""
    able = [bits & everyone for bits in graph.steppers]
    able += [everyone] * (len(graph.states) - len(able))
    starts, targets = graph.starts, graph.targets
    lacking = [index for index, bits in enumerate(able) if bits != everyone]
    # Going backwards settles nearly all states, far more cheaply than finding components does.
    for _ in range(_SWEEPS):
        for index in reversed(lacking):
            bits = able[index]
            for after in targets[starts[index] : starts[index + 1]]:
                bits |= able[after]
                if bits == everyone:
                    break
            able[index] = bits
        lacking = [index for index in lacking if able[index] != everyone]
    for component in components(
        lacking, lambda at: (s for s in graph.successors(at) if able[s] != everyone)
    ):
        bits = 0
        for index in component:
            for after in (index, *graph.successors(index)):
                bits |= able[after]
        for index in component:
            able[index] = bits
    return [(index, able[index]) for index in lacking if able[index] != everyone]
