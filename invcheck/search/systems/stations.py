"""An object together with its queue, numbered, so that a step is a table look-up.

Half of the partial-order reduction lives here, and the rest in `foremost`. A message that an object
takes without sending anything, when that is all it can do, commutes with every step of every other
object. So it is taken at once, and the states between are never stored. This can hide only a full
queue: see `bounds`.
"""

from collections.abc import Callable, Hashable
from typing import NamedTuple

from invcheck.search.systems.locals import ABSENT, STARTING, LocalMove, Locals
from invcheck.semantics.machine.moments import OPEN, Occurrence, TooComplex
from invcheck.semantics.wiring import GONE
from logic.sorts import REFERENCE, Sort, Table, Value
from logic.terms import Const, Term

BITS = 32
"""For each seat of a packed state. The search unpacks them as unsigned ints."""
MASK = 2**BITS - 1

_MOST_STATIONS = 2**20

_LONGEST_QUEUE = 500


class Station(NamedTuple):
    state: int
    queue: tuple[Occurrence, ...] = ()


class Stations:
    """`view` gives what the system's invariants can see of a state. No view means no reduction."""

    def __init__(self, locals_: Locals, view: Callable[[int], Hashable] | None):
        self.locals = locals_
        self.all = [Station(ABSENT), Station(STARTING)]
        self._numbers = {station: number for number, station in enumerate(self.all)}
        self._view = view
        self._role = locals_.wiring.role(locals_.seat)

    def number(self, station: Station) -> int:
        if station not in self._numbers:
            if len(self.all) >= _MOST_STATIONS:
                raise TooComplex("one queue can be filled in over a million ways")
            if len(station.queue) > _LONGEST_QUEUE:
                raise TooComplex(f"a queue can hold more than {_LONGEST_QUEUE} messages")
            self._numbers[station] = len(self.all)
            self.all.append(station)
        return self._numbers[station]

    def heard(self, event: Occurrence) -> Occurrence:
        """The message as this object's queue holds it."""
        return event if self._role.needs_sender(event.name) else event._replace(sender=OPEN)

    def after(self, station: Station, move: LocalMove) -> Station:
        return Station(move.after, station.queue[1:] if move.takes else station.queue)

    def hastened(self, station: Station) -> tuple[Station, list[LocalMove]]:
        """The station after the moves that nobody else can notice, and those moves."""
        taken: list[LocalMove] = []
        while station.queue and (move := self.only_move(station)) and move.takes:
            if move.effects or move.drops:
                break
            taken.append(move)
            station = self.after(station, move)
        return station, taken

    def only_move(self, station: Station) -> LocalMove | None:
        """All that the object can do, whatever else arrives, if no invariant can tell."""
        if not self._view:
            return None
        moves, _, listening = self.locals.moves(station.state, next(iter(station.queue), None))
        if len(moves) != 1 or moves[0].fault or (listening and not station.queue):
            return None
        return moves[0] if self._view(moves[0].after) == self._view(station.state) else None

    def forgetting(self, station: Station, name: str) -> Station:
        """The station once the object of that name is deleted, and its seat may be filled again."""
        old = Const(name, REFERENCE)

        def rewrite(term: Term, _: Sort | None) -> Term:
            if not isinstance(term, Const):
                return term
            if isinstance(term.value, Table):
                return Const(_forgetting(term.value, term.sort, name), term.sort)
            return GONE if term is old else term

        queue = tuple(event.rewritten(rewrite) for event in station.queue)
        return Station(self.locals.without(station.state, rewrite), queue)


def _forgetting(value: Value, sort: Sort, name: str) -> Value:
    if not isinstance(value, Table):
        return GONE.value if sort.kind == "reference" and value == name else value
    keys, values = sort.parts
    table = Table(_forgetting(value.default, values, name))
    for key, entry in value.entries:
        if keys.kind != "reference" or key != name:
            table = table.put(key, _forgetting(entry, values, name))
    return table
