"""A machine's steps from each of its configurations, over a symbol for each variable."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from invcheck.model.machine import SENDER
from invcheck.semantics.machine.moments import OPEN, Moment, Occurrence, Outcome, World
from invcheck.semantics.petri.values import Inexpressible, require_sort, require_terms, signature
from invcheck.semantics.wiring import OUTSIDE, Wiring
from logic.solver import Solver
from logic.sorts import REFERENCE
from logic.terms import Const, Term, Var

ITSELF = Const("(itself)", REFERENCE)
"""The object that takes the step, whichever of its class that is."""

FROM = Var("from", REFERENCE)

_MOST_PLACES = 500


class Rule(NamedTuple):
    """One guarded step. Places are moments with no values; with no `source` it is the start.

    An `urgent` step may happen while recalled events wait. Others may take a `message`.
    """

    source: Moment | None
    outcome: Outcome
    seats: tuple[int, ...]
    message: Occurrence | None = None

    @property
    def target(self) -> Moment:
        return self.outcome.moment._replace(values=(), deferred=())


class _Symbols(World):
    """`new` gives a symbol, which the net binds to the next free seat."""

    unknown_sender = OUTSIDE

    def create(self, machine: str, earlier: int) -> Term:
        return Var(f"new {machine} {earlier + 1}", REFERENCE)


class ClassSteps:
    """`held` are the variables that an object keeps between steps, by their slots.

    `rests` gives, for each place, the conditions on which nothing is urgent there, each with the
    messages that are then more than dropped.
    """

    def __init__(self, wiring: Wiring, seats: tuple[int, ...], solver: Solver):
        self.wiring = wiring
        self.seats = seats
        self.stepper = wiring.stepper(seats[0], str(ITSELF.value))
        self.machine = self.stepper.machine
        self._solver = solver
        self.held = dict(self._variables())
        self.rests: list[tuple[Moment, tuple[Term, ...], list[str]]] = []
        self.rules = list(self._starts())
        self.places: dict[Moment, None] = {}
        for rule in self.rules:
            if rule.target not in self.places:
                self._add(rule.target)

    def _variables(self) -> Iterator[tuple[int, Var]]:
        layout, remembers = self.stepper.layout, self.wiring.role(self.seats[0]).remembers_sender
        spans = {variable.name: variable.span for variable in self.machine.variables}
        for slot, (name, sort) in enumerate(zip(layout.names, layout.sorts, strict=True)):
            require_sort(sort, spans.get(name, self.machine.span), f"`{name}`")
            if slot != layout.sender_slot or remembers:
                yield slot, Var(f"v {name}", sort if name != SENDER.name else REFERENCE)

    def _starts(self) -> Iterator[Rule]:
        alike: dict[Outcome, list[int]] = {}
        for seat in self.seats:
            for outcome in self.wiring.stepper(seat, str(ITSELF.value)).start(self._world()):
                alike.setdefault(outcome, []).append(seat)
        return (Rule(None, outcome, tuple(seats)) for outcome, seats in alike.items())

    def _add(self, place: Moment) -> None:
        span, name = self.machine.span, self.machine.name
        if len(self.places) >= _MOST_PLACES:
            raise Inexpressible(span, f"{name}, which needs more than {_MOST_PLACES} places")
        for event in place.raised:
            if any(arg.variables for arg in event.args):
                raise Inexpressible(span, f"`raise {event.name}` with an argument that varies")
        self.places[place] = None
        slots = range(len(self.stepper.layout.names))
        moment = place._replace(values=tuple(self.held.get(slot, OUTSIDE) for slot in slots))
        world = self._world()
        for due in self.stepper.urgent(moment, world):
            if due.kind != "idle":
                self.rules.append(Rule(place, due._replace(urgent=True), self.seats))
                continue
            require_terms(due.facts, span)
            own = world.after(due, partial(self.wiring.unprompted, self.stepper, world=world))
            self.rules += [Rule(place, outcome, self.seats) for outcome in own]
            taken = {event.name: self._taken(due, event, world) for event in self._messages()}
            self.rules += [*rules for rules in taken.values()]
            self.rests.append((place, due.facts, [name for name in taken if taken[name]]))

    def _messages(self) -> Iterator[Occurrence]:
        """Each event that can be queued or deferred, with a symbol for each argument."""
        deferred = (name for vertex in self.machine.vertices for name in vertex.defers)
        names = (*self.wiring.messages, *deferred)
        for name in {self.wiring.key(name): name for name in names}.values():
            sorts = signature(self.wiring, name)
            args = (
                Var(f"arg{at + 1}", sorts[at].unbounded()) if at in sorts else OPEN
                for at in range(max(sorts, default=-1) + 1)
            )
            yield Occurrence(name, tuple(args), FROM)

    def _taken(self, rest: Outcome, event: Occurrence, world: World) -> list[Rule]:
        """No rule, if the message is dropped whatever the values are."""
        known = event._replace(name=self.wiring.trigger(self.seats[0], event.name))
        faults = len(world.faults)
        outcomes = world.after(rest, lambda moment: self.stepper.receive(moment, known, world))
        if len(world.faults) == faults and all(each.kind == "lost" for each in outcomes):
            return []
        misfit = (*rest.facts, self.stepper.misfit(known, world))
        if world.possible(misfit):
            outcomes.append(Outcome("lost", rest.moment, misfit, cause=known.name))
        place = rest.moment._replace(values=())
        return [Rule(place, outcome, self.seats, event) for outcome in outcomes]

    def _world(self) -> World:
        return _Symbols(self._solver)
