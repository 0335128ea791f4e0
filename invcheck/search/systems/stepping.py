"""One step of a whole system, on a list of stations. `graph` keeps its results in tables."""

from collections.abc import Collection, Hashable, Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from invcheck.search.systems.conduct import Effect
from invcheck.search.systems.locals import ABSENT, STARTING, LocalMove, Locals
from invcheck.search.systems.stations import Station, Stations
from invcheck.semantics.wiring import Wiring
from logic.solver import Solver


class Incident(NamedTuple):
    """`lost`: a message is dropped by `seat`, or finds nobody there. `overflow`: its queue is full.
    `fault`: its own step has one. `full`: its `new` finds no room for a machine of that `name`."""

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
    """The seats in `hasty` take their messages at once where nobody can notice."""

    def __init__(self, objects: Sequence[Locals], hasty: Collection[int] = ()):
        self.wiring = objects[0].wiring
        self.capacity = self.wiring.system.queue
        self.stations = [
            Stations(own, cache(partial(_view, own, names)) if own.seat in hasty else None)
            for own, names in zip(objects, self.wiring.watched, strict=True)
        ]

    @classmethod
    def of(cls, wiring: Wiring, solver: Solver, share: int = 1) -> Stepping:
        return cls([Locals(wiring, seat, solver, share) for seat in range(len(wiring.seats))])

    def reduced(self, but: Collection[int] = ()) -> Stepping:
        """One in which all seats are hasty but these. It shares the objects' known steps."""
        objects = [own.locals for own in self.stations]
        return Stepping(objects, set(range(len(objects))).difference(but))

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
        moves, full, _ = self.stations[seat].locals.moves(
            station.state, next(iter(station.queue), None), tuple(free)
        )
        for machine in full:
            yield Happening(None, [], [Incident("full", seat, machine)])
        for move in moves:
            happening = self.own_part(seat, station, move)
            for effect in move.effects:
                happening = self._applied(effect, happening, stations)
            config = self.stations[seat].locals.config(move.after)
            if config and self.wiring.leaves_at(seat, config):
                happening = self._applied(Effect("delete", seat), happening, stations)
            yield self._forgetting_the_deleted(happening, stations)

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
        happening = self._settled(seat, station._replace(queue=queue), [], [])
        if happening.moved and not station.queue:  # `bounds` is the sharper for knowing the sender.
            happening.moved[0] = seat, happening.moved[0][1]._replace(takes=effect.event)
        return happening

    def _settled(
        self, seat: int, station: Station, moves: list[LocalMove], incidents: list[Incident]
    ) -> Happening:
        station, hastened = self.stations[seat].hastened(station)
        incidents += [Incident("lost", seat, move.drops, move) for move in moves if move.drops]
        return Happening({seat: station}, [(seat, each) for each in (*moves, *hastened)], incidents)

    def _applied(self, effect: Effect, so_far: Happening, stations: Sequence[Station]) -> Happening:
        if so_far.stations is None or effect.kind == "lost":
            return so_far
        seat = effect.seat
        station = so_far.stations.get(seat, stations[seat])
        if effect.kind == "send":
            more = self.delivered(effect, station)
        elif effect.kind == "new":
            more = Happening({seat: Station(STARTING)}, [], [])
        else:
            moment = self.stations[seat].locals.points[station.state].state
            waiting = (*(moment.deferred if moment else ()), *station.queue)
            lost = [Incident("lost", seat, event.name) for event in waiting]
            more = Happening({seat: Station(ABSENT)}, [], lost)
        incidents = so_far.incidents + more.incidents
        if more.stations is None:  # The run ends within this move, before any that was hastened.
            return Happening(None, so_far.moved[:1], incidents)
        return Happening(so_far.stations | more.stations, so_far.moved + more.moved, incidents)

    def _forgetting_the_deleted(self, done: Happening, stations: Sequence[Station]) -> Happening:
        """This comes last, as the step's own messages may name an object that it deleted."""
        changes = done.stations or {}
        for seat in [seat for seat, station in changes.items() if station.state == ABSENT]:
            name = self.wiring.seats[seat].name
            for at, own in enumerate(self.stations):
                changes[at] = own.forgetting(changes.get(at, stations[at]), name)
        return done


def _view(own: Locals, names: list[str], state: int) -> Hashable:
    """What invariants that read these names can tell of a state."""
    moment, facts = own.points[state]
    if moment is None or not names:
        return None
    return tuple(own.conduct.value_of(name, moment) for name in names), facts
