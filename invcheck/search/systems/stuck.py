"""Objects that can never step again."""

from collections import defaultdict
from functools import cache
from typing import Literal, NamedTuple

from invcheck.model.machine import TOP
from invcheck.search.systems.graph import Graph
from invcheck.search.systems.locals import ABSENT, STARTING
from logic.graphs import components, reachable

Standing = Literal["absent", "finished", "first", "waiting"]

_SWEEPS = 3
_MOST_FOLLOWED = 5_000


class Deadlock(NamedTuple):
    """From this state on, these seats never step."""

    state: int
    seats: list[int]


class Standings:
    """Whether it would be all right for an object to stay where it is."""

    def __init__(self, graph: Graph, seat: int):
        self._own = own = graph.stepping.stations[seat].locals
        self.of = cache(self._standing)
        quietly: dict[int, list[int]] = defaultdict(list)
        for move in (move for mover, move in graph.moves if mover == seat):
            config = own.config(move.before)
            if config is None or (config.completed and not move.effects):
                quietly[move.before].append(move.after)
        quiet = reachable([STARTING, graph.stations(0)[seat].state], quietly.__getitem__)
        self._first = {config.active for state in quiet if (config := own.config(state))}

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
    """The nearest one, followed on to where most objects are stuck.

    States that the search has not expanded count as free to go on.
    """
    standings = [Standings(graph, seat) for seat in range(len(graph.stepping.stations))]
    able = _not_all_able(graph, (1 << len(standings)) - 1)

    def stuck_at(index: int) -> Deadlock:
        stations = graph.stations(index)
        now = [own.of(each.state) for own, each in zip(standings, stations, strict=True)]
        if not able[index] and "waiting" not in now and "finished" not in now:
            return Deadlock(index, [at for at, each in enumerate(now) if each != "absent"])
        waiting = (at for at, each in enumerate(now) if each == "waiting")
        return Deadlock(index, [at for at in waiting if not able[index] >> at & 1])

    def onward(index: int) -> list[int]:
        return [after for after in graph.successors(index) if after in able]

    first = next((each for each in map(stuck_at, able) if each.seats), None)
    if first is None:
        return None
    later = reachable([first.state], onward)[:_MOST_FOLLOWED]
    return max(map(stuck_at, later), key=lambda deadlock: len(deadlock.seats))


def _not_all_able(graph: Graph, everyone: int) -> dict[int, int]:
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
    return {index: able[index] for index in lacking if able[index] != everyone}
