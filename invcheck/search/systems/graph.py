"""The states of a system, breadth first. A state is one integer, with a station for each seat."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from operator import getitem
from struct import Struct

from invcheck.search.systems.conduct import Effect
from invcheck.search.systems.locals import LocalMove
from invcheck.search.systems.stations import BITS, MASK, Station
from invcheck.search.systems.stepping import Happening, Incident, Stepping
from invcheck.semantics.machine.moments import Occurrence, TooComplex

_BATCH = 20_000
_FEW_SEATS = 40


class Memo[Row](dict[int, Row]):
    """Filled in on first use."""

    def __init__(self, fill: Callable[[int], Row]):
        self._fill = fill

    def __missing__(self, key: int) -> Row:
        self[key] = row = self._fill(key)
        return row


_Delivery = tuple[int, int]
"""What a send adds to the state, and the bits of those that step for it."""

Option = tuple[int, int, tuple[tuple[int, Memo[_Delivery]], ...], int]
"""What a move adds to the state, the bits of those that step, its sends, and its number."""


class Graph:
    """The edges of state `s` are `targets[starts[s]:starts[s + 1]]`, each with a move in `labels`.

    `steppers[s]` has a bit for each object that can step there. It is negative if a step ends the
    run, and then counts all whom that step might have set going. `incidents` gives the first state
    from which each one happens. `cut` says why the search cannot go on, if it cannot.
    """

    def __init__(self, stepping: Stepping):
        self.stepping = stepping
        self.states: list[int] = []
        self.parents = array("i")
        self.starts = array("q", [0])
        self.targets = array("i")
        self.labels = array("i")
        self.steppers: list[int] = []
        self.moves: list[tuple[int, LocalMove]] = []
        self.incidents: dict[Incident, int] = {}
        self.seen_moves: dict[tuple[int, LocalMove], int] = {}
        self.cut = ""
        self._numbers: dict[int, int] = {}
        self._deliveries: dict[Effect, Memo[_Delivery]] = {}
        seats = range(len(stepping.stations))
        self.options = [Memo(partial(self._options, seat)) for seat in seats]
        try:
            self._add(self._packed(dict(enumerate(stepping.first()))), -1)
        except TooComplex as error:
            self._stop(error)

    @property
    def finished(self) -> bool:
        return len(self.steppers) == len(self.states) and not self.cut

    @property
    def overflows(self) -> bool:
        return any(incident.kind == "overflow" for incident in self.incidents)

    @property
    def blur(self) -> str:
        """Why the search may have made runs up, if it may."""
        return next(filter(None, (own.locals.conduct.blur for own in self.stepping.stations)), "")

    def shared_queues(self) -> dict[int, int]:
        """The seats that several others send to, each with the number of messages that it gets."""
        senders: dict[int, set[int]] = defaultdict(set)
        messages: dict[int, set[Occurrence]] = defaultdict(set)
        for seat, move in self.moves:
            for send in (effect for effect in move.effects if effect.kind == "send"):
                senders[send.seat].add(seat)
                messages[send.seat].add(self.stepping.stations[send.seat].heard(send.event))
        return {seat: len(messages[seat]) for seat in senders if len(senders[seat]) > 1}

    def search(self, most: int, progress: Callable[[int, int], None] | None = None) -> None:
        """Go on until all states are expanded, or there are more than `most`.

        With many seats each state takes more memory, so the limit is lower.
        """
        seats = len(self.options)
        most = min(most, most * _FEW_SEATS // seats + 1)
        expand = self._expand_slowly if self.stepping.wiring.dynamic else self._expand
        while len(self.steppers) < len(self.states) <= most and not self.cut:
            done = len(self.steppers)
            batch = min(_BATCH, (most - len(self.states)) // (4 * seats) + 1)
            try:
                expand(done, min(len(self.states), done + batch))
            except TooComplex as error:
                self._stop(error)
            if progress:
                progress(min(len(self.states), most), most)
        if self.finished:
            self._numbers.clear()

    def stations(self, index: int) -> list[Station]:
        state = self.states[index]
        return [own.all[state >> BITS * at & MASK] for at, own in enumerate(self.stepping.stations)]

    def successors(self, index: int) -> array[int]:
        return self.targets[self.starts[index] : self.starts[index + 1]]

    def happenings(self, index: int) -> Iterator[tuple[Happening, int | None]]:
        """All that can happen in a state, each with the state that follows."""
        stations = self.stations(index)
        for seat in range(len(stations)):
            for each in self.stepping.happenings(seat, stations):
                if each.stations is None:
                    yield each, None
                else:
                    yield each, self._packed(dict(enumerate(stations)) | each.stations)

    def choices(self, stations: Sequence[int]) -> Iterator[Iterable[Option]]:
        """The moves to follow from the state that is being expanded, seat by seat."""
        return map(getitem, self.options, stations, strict=True)

    def _stop(self, error: TooComplex) -> None:
        self.cut = str(error) or "one step has too many outcomes to list"

    def _expand(self, first: int, last: int) -> None:
        """The hot loop."""
        states, numbers, parents, choices = self.states, self._numbers, self.parents, self.choices
        add_target, add_label = self.targets.append, self.labels.append
        fields = Struct(f"<{len(self.options)}I")
        unpack, size, number_of = fields.unpack, fields.size, numbers.get
        for index in range(first, last):
            state, steppers = states[index], 0
            for options in choices(unpack(state.to_bytes(size, "little"))):
                for change, bits, sends, label in options:
                    after = state + change
                    for place, deliveries in sends:
                        change, more = deliveries[after >> place & MASK]
                        after += change
                        bits |= more
                        if more < 0:
                            break
                    steppers |= bits
                    if bits >= 0:
                        if (number := number_of(after)) is None:
                            number = numbers[after] = len(states)
                            states.append(after)
                            parents.append(index)
                        add_target(number)
                        add_label(label)
            self.steppers.append(steppers)
            self.starts.append(len(self.targets))

    def _expand_slowly(self, first: int, last: int) -> None:
        """With `new` and `delete`, a move depends on more than its own station."""
        for index in range(first, last):
            steppers = 0
            for happening, after in list(self.happenings(index)):
                steppers |= self._noted(happening, _mover(happening))
                if after is not None:
                    self.targets.append(self._add(after, index))
                    self.labels.append(self.seen_moves[happening.moved[0]])
            self.steppers.append(steppers)
            self.starts.append(len(self.targets))

    def _add(self, state: int, parent: int) -> int:
        if state not in self._numbers:
            self._numbers[state] = len(self.states)
            self.states.append(state)
            self.parents.append(parent)
        return self._numbers[state]

    def _packed(self, stations: dict[int, Station]) -> int:
        own = self.stepping.stations
        return sum(own[seat].number(station) << BITS * seat for seat, station in stations.items())

    def _noted(self, happening: Happening, mover: int) -> int:
        """Each table is filled while the first state that needs it is expanded."""
        for incident in happening.incidents:
            self.incidents.setdefault(incident, len(self.steppers))
        for moved in happening.moved:
            if self.seen_moves.setdefault(moved, len(self.moves)) == len(self.moves):
                self.moves.append(moved)
        if happening.stations is not None:
            return happening.steppers
        return self.stepping.wiring.influence_of(mover) | -1 << len(self.options)

    def _change(self, seat: int, number: int, happening: Happening) -> int:
        return (
            self._packed(happening.stations) - (number << BITS * seat) if happening.stations else 0
        )

    def _options(self, seat: int, number: int) -> list[Option]:
        own = self.stepping.stations[seat]
        station = own.all[number]
        options = []
        for move in own.locals.moves(station.state, next(iter(station.queue), None)).moves:
            happening = self.stepping.own_part(seat, station, move)
            bits = self._noted(happening, seat)
            sends = tuple(
                (BITS * e.seat, self._delivering(seat, e)) for e in move.effects if e.kind == "send"
            )
            options.append(
                (self._change(seat, number, happening), bits, sends, self.seen_moves[seat, move])
            )
        return options

    def _delivering(self, sender: int, effect: Effect) -> Memo[_Delivery]:
        def fill(number: int) -> _Delivery:
            happening = self.stepping.delivered(
                effect, self.stepping.stations[effect.seat].all[number]
            )
            return self._change(effect.seat, number, happening), self._noted(happening, sender)

        return self._deliveries.setdefault(effect, Memo(fill))


def _mover(happening: Happening) -> int:
    return happening.moved[0][0] if happening.moved else happening.incidents[0].seat
