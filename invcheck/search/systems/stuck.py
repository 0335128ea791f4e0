"""Objects that can never step again."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import count
from typing import Literal, NamedTuple

from invcheck.search.systems.cycles import components_in
from invcheck.search.systems.graph import Graph
from invcheck.search.systems.locals import ABSENT, STARTING, LocalMove
from invcheck.search.systems.stations import BITS, MASK
from invcheck.semantics.machine.moments import Config, TooComplex
from logic.graphs import reachable

Standing = Literal["absent", "finished", "first", "waiting"]

_SWEEPS = 3
_MOST_FOLLOWED = 5_000


class Deadlock(NamedTuple):
    """From this state on, these seats never step."""

    state: int
    seats: list[int]


class Standings:
    """Whether it would be all right for an object to stay where it is.

    Unless it is `complete`, some of the first states may be missing, and count as waiting.
    """

    def __init__(self, graph: Graph, seat: int):
        self._stations = graph.stepping.stations[seat].all
        self._own = own = graph.stepping.stations[seat].locals
        self.of = cache(self._standing)
        self.complete = True
        seen: dict[int, list[LocalMove]] = defaultdict(list)
        for move in (move for mover, move in graph.moves if mover == seat):
            seen[move.before].append(move)

        def quietly(state: int) -> list[int]:
            config = own.config(state)
            if config and not config.completed:
                return []
            moves = seen[state] if graph.finished else [*seen[state], *self._unprompted(state)]
            return [move.after for move in moves if config is None or not move.effects]

        quiet = reachable([STARTING, graph.stations(0)[seat].state], quietly)
        self._first = {config.active for state in quiet if (config := own.config(state))}

    def _unprompted(self, state: int) -> list[LocalMove]:
        try:
            return self._own.moves(state, None).moves
        except TooComplex:
            self.complete = False
            return []

    def waiting_stations(self) -> list[bool]:
        return [self.of(station.state) == "waiting" for station in self._stations]

    def _standing(self, state: int) -> Standing:
        return "absent" if state == ABSENT else self.of_config(self._own.config(state))

    def of_config(self, config: Config | None) -> Standing:
        if config is None:
            return "first"
        chart = self._own.stepper.chart
        arrows = (
            chart.arrow(at) for each in chart.sources(config.active) for at in chart.outgoing[each]
        )
        if all(target == arrow.source for arrow in arrows for target in arrow.targets):
            return "finished"
        return "first" if config.active in self._first else "waiting"


def stuck_seats(now: Sequence[Standing], idle: Iterable[int], *, halted: bool) -> list[int]:
    """The `idle` seats never step again, and if the system has `halted`, none does."""
    stuck = [seat for seat in idle if now[seat] == "waiting"]
    if stuck or not halted or "finished" in now:
        return stuck
    return [seat for seat, standing in enumerate(now) if standing != "absent"]


def first_deadlock(graph: Graph) -> Deadlock | None:
    """The nearest one, followed on to where most objects are stuck.

    States that the search has not expanded count as free to go on.
    """
    standings = [Standings(graph, seat) for seat in range(len(graph.stepping.stations))]
    if not all(each.complete for each in standings):
        return None
    everyone = (1 << len(standings)) - 1
    able = _able(graph, everyone)
    idle = cache(lambda bits: [(s, BITS * s) for s in range(len(standings)) if not bits >> s & 1])
    waits = [each.waiting_stations() for each in standings]

    def stuck_at(index: int) -> Deadlock:
        state = graph.states[index]
        stuck = [seat for seat, shift in idle(able[index]) if waits[seat][state >> shift & MASK]]
        if not stuck and not able[index]:
            stations = graph.stations(index)
            now = [own.of(each.state) for own, each in zip(standings, stations, strict=True)]
            stuck = stuck_seats(now, (), halted=True)
        return Deadlock(index, stuck)

    def onward(index: int) -> Sequence[int]:
        return graph.successors(index) if next(followed) < _MOST_FOLLOWED else ()

    lacking = (index for index, bits in enumerate(able) if bits != everyone)
    first, followed = next((each for each in map(stuck_at, lacking) if each.seats), None), count()
    if first is None:
        return None
    later = reachable([first.state], onward)
    return max(map(stuck_at, later), key=lambda deadlock: len(deadlock.seats))


def _able(graph: Graph, everyone: int) -> list[int]:
    """For each state, the bits of the objects that can step there or later."""
    able = [bits & everyone for bits in graph.steppers]
    able += [everyone] * (len(graph.states) - len(able))
    starts, targets = graph.starts, graph.targets
    lacking = array("i", (index for index, bits in enumerate(able) if bits != everyone))
    # Going backwards settles nearly all states, far more cheaply than finding components does.
    for _ in range(_SWEEPS):
        for index in reversed(lacking):
            bits = able[index]
            for after in targets[starts[index] : starts[index + 1]]:
                bits |= able[after]
                if bits == everyone:
                    break
            able[index] = bits
        lacking = array("i", (index for index in lacking if able[index] != everyone))
    for component in components_in(graph, lacking):
        bits = 0
        for index in component:
            for after in (index, *graph.successors(index)):
                bits |= able[after]
        for index in component:
            able[index] = bits
    return able
