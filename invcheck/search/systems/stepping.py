"""One step of a whole system, on a list of stations. `graph` keeps its results in tables."""

from collections.abc import Hashable, Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from invcheck.model.actions import Send, formulas_of
from invcheck.model.machine import state_flagged
from invcheck.model.scenario import owner_of
from invcheck.search.systems.locals import ABSENT, STARTING, Effect, LocalMove, Locals
from invcheck.search.systems.stations import Station, Stations
from invcheck.semantics.machine.layout import needed_variables
from invcheck.semantics.wiring import Wiring
from logic.solver import Solver
from logic.terms import Var


class Incident(NamedTuple):
    """`lost`: a message is dropped by `seat`, or finds nobody there. `overflow`: its queue is full.
    `fault`: its own step has one. `full`: there is no room for a new object of the machine `name`."""

    kind: str
    seat: int
    name: str
    move: LocalMove | None = None


class Happening(NamedTuple):
    """One object's move with all that follows at once. `stations` are those that it changes, or
    `None` if the run ends there. `moved` lists the move, and then those that were hastened."""

    stations: dict[int, Station] | None
    moved: list[tuple[int, LocalMove]]
    incidents: list[Incident]

    @property
    def steppers(self) -> int:
        """A bit for each object that takes a step, or is deleted."""
        seats = {seat for seat, move in self.moved if move.kind == "fired"}
        seats |= {e.seat for _, move in self.moved for e in move.effects if e.kind == "delete"}
        return sum(1 << seat for seat in seats)


class Stepping:
    def __init__(self, wiring: Wiring, solver: Solver, *, reducing: bool):
        self.wiring = wiring
        self.capacity = wiring.system.queue
        self.reducing = reducing and not wiring.dynamic
        read: list[list[str]] = [[] for _ in wiring.seats]
        for var in {var for each in wiring.system.invariants for var in each.term.variables}:
            owner, name = owner_of(var.name, wiring.index)
            read[wiring.index[owner]].append(name)
        self.watched = [seat for seat, names in enumerate(read) if names]
        self.stations = []
        for seat, (_, machine, _, _) in enumerate(wiring.seats):
            sent = (f.term for a in machine.actions if isinstance(a, Send) for f in formulas_of(a))
            kept = needed_variables(
                machine, [*read[seat], *(v.name for t in sent for v in t.variables)]
            )
            own = Locals(wiring, seat, kept, solver)
            view = cache(partial(_view, own, sorted(read[seat])))
            self.stations.append(Stations(own, view if self.reducing else None))

    def first(self) -> list[Station]:
        """An object whose start is plain and sends nothing has started already."""
        stations = []
        for seat, own in zip(self.wiring.seats, self.stations, strict=True):
            starts = own.locals.moves(STARTING, None)
            plain = len(starts.moves) == 1 and not (
                starts.full or starts.moves[0].effects or starts.moves[0].fault
            )
            stations.append(
                Station(ABSENT if not seat.filled else starts.moves[0].after if plain else STARTING)
            )
        return stations

    def happenings(self, seat: int, stations: Sequence[Station]) -> Iterator[Happening]:
        station, seats = stations[seat], self.wiring.seats
        free = (
            at for at, each in enumerate(stations) if each.state == ABSENT and not seats[at].filled
        )
        moves, full = self.stations[seat].locals.moves(
            station.state, next(iter(station.queue), None), tuple(free)
        )
        for machine in full:
            yield Happening(None, [], [Incident("full", seat, machine)])
        for move in moves:
            happening = self.own_part(seat, station, move)
            for effect in move.effects:
                happening = self._applied(effect, happening, stations)
            if (
                happening.stations is not None
                and not seats[seat].filled
                and self._has_ended(seat, move)
            ):
                happening = self._applied(Effect("delete", seat), happening, stations)
            yield happening

    def own_part(self, seat: int, station: Station, move: LocalMove) -> Happening:
        """The move, as far as it concerns the object itself."""
        if move.fault:
            return Happening(
                None, [(seat, move)], [Incident("fault", seat, move.fault[0].rule, move)]
            )
        lost = [
            Incident("lost", seat, each.event.name, move)
            for each in move.effects
            if each.kind == "lost"
        ]
        return self._settled(seat, self.stations[seat].after(station, move), [move], lost)

    def delivered(self, effect: Effect, station: Station) -> Happening:
        """A send, as far as it concerns its receiver."""
        seat, name = effect.seat, effect.event.name
        if station.state == ABSENT:
            return Happening({}, [], [Incident("lost", seat, name)])
        if len(station.queue) >= self.capacity:
            return Happening(None, [], [Incident("overflow", seat, name)])
        queue = (*station.queue, self.stations[seat].heard(effect.event))
        return self._settled(seat, station._replace(queue=queue), [], [])

    def _settled(
        self, seat: int, station: Station, moves: list[LocalMove], incidents: list[Incident]
    ) -> Happening:
        station, hastened = self.stations[seat].hastened(station)
        moves = [*moves, *hastened]
        dropped = (
            m for m in moves if m.kind == "lost" and (m.takes or self._was_deferred(seat, m))
        )
        incidents += [
            Incident("lost", seat, move.story.text.partition(",")[0], move) for move in dropped
        ]
        return Happening({seat: station}, [(seat, move) for move in moves], incidents)

    def _was_deferred(self, seat: int, move: LocalMove) -> bool:
        points = self.stations[seat].locals.points
        return len(points[move.after].state.deferred) < len(points[move.before].state.deferred)

    def _applied(self, effect: Effect, so_far: Happening, stations: Sequence[Station]) -> Happening:
        if so_far.stations is None or effect.kind == "lost":
            return so_far
        now = [so_far.stations.get(at, each) for at, each in enumerate(stations)]
        if effect.kind == "send":
            more = self.delivered(effect, now[effect.seat])
        elif effect.kind == "new":
            more = Happening({effect.seat: Station(STARTING)}, [], [])
        else:
            name = self.wiring.seats[effect.seat].name
            changed = {at: self.stations[at].forgetting(each, name) for at, each in enumerate(now)}
            lost = [Incident("lost", effect.seat, event.name) for event in now[effect.seat].queue]
            more = Happening(changed | {effect.seat: Station(ABSENT)}, [], lost)
        changes = None if more.stations is None else so_far.stations | more.stations
        return Happening(changes, so_far.moved + more.moved, so_far.incidents + more.incidents)

    def _has_ended(self, seat: int, move: LocalMove) -> bool:
        own = self.stations[seat].locals
        config = own.config(move.after)
        return config is not None and all(
            own.stepper.chart.vertex[s].kind == "final" for s in config.active
        )


def _view(own: Locals, names: list[str], state: int) -> Hashable:
    """What invariants that read these names can tell of a state."""
    moment, facts = own.points[state]
    if moment is None or not names:
        return None
    flags = [state_flagged(Var(name)) in moment.config.active for name in names]
    slots = own.stepper.layout.slot
    return tuple(flags), tuple(moment.values[slots[name]] for name in names if name in slots), facts
