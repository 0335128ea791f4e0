"""The class net of one machine: a place for each configuration, whose tokens are the objects."""

from collections.abc import Iterable, Iterator

from invcheck.model.net import (
    Applied,
    Arc,
    Colour,
    Inscription,
    Listed,
    NetTransition,
    Page,
    Place,
    Tupled,
    colour_of,
)
from invcheck.semantics.machine.moments import Moment, Occurrence
from invcheck.semantics.notes import state_names
from invcheck.semantics.petri.channel import (
    ANY_MESSAGE,
    ARGS,
    EMPTY,
    ID,
    IDS,
    LATER,
    MSGS,
    QUEUE,
    Channel,
    errand,
    joined,
    reference,
)
from invcheck.semantics.petri.firing import Firing
from invcheck.semantics.petri.steps import FROM, ClassSteps, Rule
from invcheck.semantics.wiring import GONE
from logic.fold import any_of, equal, negate
from logic.sorts import STRING
from logic.terms import Const, Term, Var

DUE = Var("due", MSGS.sort)
HELD = Var("held", MSGS.sort)


class ClassNet:
    """`Attributes` holds each object's variables. `Deferred` holds its deferred events in two
    lists: those that are due to be offered again since the last step, and those that have been."""

    def __init__(self, name: str, steps: ClassSteps, channel: Channel):
        self.name = name
        self.steps = steps
        self.channel = channel
        self.variables = tuple(steps.held.values())
        parts = ("REF", *(colour_of(var.sort) for var in self.variables))
        self.colours = [Colour(f"DATA {name}", "product", parts)] if self.variables else []
        self._seats = [steps.wiring.seats[seat] for seat in steps.seats]
        first = tuple(reference(seat.name) for seat in self._seats if seat.filled)
        self._unstarted = Place("Unstarted", "REF", first)
        self._attributes = Place("Attributes", f"DATA {name}")
        self._pool = Place("Deferred", "POOL")
        self._defers = any(vertex.defers for vertex in steps.machine.vertices)
        self._places = {place: Place(title, "REF") for title, place in self._titled()}

    def page(self) -> Page:
        transitions = [*self._of_rule(rule) for rule in self.steps.rules]
        transitions += [*self._dropping(*rest) for rest in self.steps.rests]
        if self.steps.wiring.dynamic:
            transitions += [*self._creating(), *self._deleting(), *self._forgetting()]
        return Page(self.name, tuple(transitions))

    def _titled(self) -> Iterator[tuple[str, Moment]]:
        taken = {"Unstarted", "Attributes", "Deferred"}
        for place in self.steps.places:
            title = " ".join(state_names(self.steps.stepper, place.config)) or "Ended"
            title += " completing" * bool(place.config.completed)
            title += "".join(f" raised {event.name}" for event in place.raised)
            title += f" {len(taken)}" * (title in taken)
            taken.add(title)
            yield title, place

    def _of_rule(self, rule: Rule) -> Iterator[NetTransition]:
        firing, outcome = Firing(self.steps, rule, self.channel), rule.outcome
        source = self._places[rule.source] if rule.source else self._unstarted
        arcs = [*_moving(source, self._places[rule.target]), *firing.arcs]
        if self.variables:
            before = Tupled((ID, *self.variables)) if rule.source else None
            arcs.append(Arc(self._attributes, before, Tupled((ID, *firing.values))))
        name = outcome.cause or ("complete" if rule.source else "start")
        name += "" if outcome.kind == "fired" else f" {outcome.kind}"
        for errands, seats in firing.errands.items():
            guards = (*self._only(seats), *firing.guards)
            outbox = Arc(self.channel.outbox, EMPTY, Listed(errands))
            for suffix, more in self._sources(rule, firing):
                yield NetTransition(name + suffix, (*arcs, *more, outbox), guards)

    def _sources(self, rule: Rule, firing: Firing) -> Iterator[tuple[str, list[Arc]]]:
        """The arcs to the queue and the deferred events, for each place that the event may be."""
        outcome, event = rule.outcome, rule.message and firing.message(rule.message)

        def pool(before: Inscription, due: Inscription) -> list[Arc]:
            after: tuple[Inscription, Inscription] = (due, HELD)
            if not (rule.source and outcome.moment.config.active):
                after = (EMPTY, EMPTY)
            elif outcome.kind == "fired":
                after = (HELD if due is EMPTY else joined(HELD, due), EMPTY)
            elif outcome.kind == "deferred" and event:
                after = (due, joined(HELD, Listed((event,))))
            elif outcome.kind == "deferred":
                raised = firing.message(outcome.moment.deferred[-1])
                after = (joined(due, Listed((raised,))), HELD)
            taken = Tupled((ID, before, HELD)) if rule.source else None
            return [Arc(self._pool, taken, Tupled((ID, *after)))] if self._defers else []

        if rule.message is None or event is None:
            yield "", pool(DUE, DUE) if outcome.urgent else pool(EMPTY, EMPTY)
            return
        yield "", [self._dequeuing(event), *pool(EMPTY, EMPTY)]
        if self._is_deferrable(rule.message):
            yield " recalled", pool(Listed((event,), DUE), DUE)

    def _is_deferrable(self, event: Occurrence) -> bool:
        name = self.steps.wiring.trigger(self.steps.seats[0], event.name)
        return any(name in vertex.defers for vertex in self.steps.machine.vertices)

    def _dequeuing(self, event: Inscription) -> Arc:
        return Arc(self.channel.queues, Tupled((ID, Listed((event,), QUEUE))), Tupled((ID, QUEUE)))

    def _dropping(
        self, place: Moment, facts: tuple[Term, ...], wanted: list[str]
    ) -> Iterator[NetTransition]:
        name = Var("name", STRING)
        event = Tupled((FROM, name, Var("args", ARGS.sort)))
        others = (negate(equal(name, Const(self.steps.wiring.key(each)))) for each in wanted)
        guards = (*facts, *others)
        arcs = [Arc(self._places[place], ID, ID), Arc(self.channel.outbox, EMPTY, EMPTY)]
        if facts:
            data = Tupled((ID, *self.variables))
            arcs.append(Arc(self._attributes, data, data))
        resting = Tupled((ID, EMPTY, HELD))
        calm = [Arc(self._pool, resting, resting)] if self._defers else []
        yield NetTransition("drop", (*arcs, *calm, self._dequeuing(event)), guards)
        if self._defers:
            before, after = Tupled((ID, Listed((event,), DUE), HELD)), Tupled((ID, DUE, HELD))
            yield NetTransition("drop recalled", (*arcs, Arc(self._pool, before, after)), guards)

    def _creating(self) -> Iterator[NetTransition]:
        channel, made = self.channel, [seat.name for seat in self._seats if not seat.filled]
        arcs = (
            channel.doing(Const("create"), ANY_MESSAGE),
            Arc(channel.absent, takes=ID),
            Arc(channel.queues, puts=Tupled((ID, EMPTY))),
            Arc(self._unstarted, puts=ID),
        )
        if made:
            yield NetTransition("create", arcs, (_among(made),))

    def _deleting(self) -> Iterator[NetTransition]:
        """Every object is then told to forget the name, so that it can be given out again."""
        channel, machine = self.channel, self.steps.machine.name
        told = (errand("forget", reference(seat.name), ID) for seat in self.steps.wiring.seats)
        arcs = [
            channel.doing(Const("delete"), ANY_MESSAGE, joined(LATER, Listed(tuple(told)))),
            Arc(channel.queues, takes=Tupled((ID, QUEUE))),
            Arc(channel.absent, puts=ID),
        ]
        if not all(seat.filled for seat in self._seats):
            free = Var("free", IDS.sort)
            released = Applied("release", (channel.made_seats(machine), free, ID))
            arcs.append(Arc(channel.free_ids(machine), free, released))
        yield NetTransition("delete", (Arc(self._unstarted, takes=ID), *arcs))
        arcs += [Arc(place, Tupled((ID, *parts))) for place, parts in self._belongings()]
        for place in self._places.values():
            yield NetTransition("delete", (Arc(place, takes=ID), *arcs))

    def _forgetting(self) -> Iterator[NetTransition]:
        common = (
            self.channel.doing(Const("forget"), Tupled((FROM, Const(""), EMPTY))),
            Arc(self.channel.queues, Tupled((ID, QUEUE)), Tupled((ID, _forgotten(QUEUE)))),
        )
        own = [
            Arc(place, Tupled((ID, *parts)), Tupled((ID, *map(_forgotten, parts))))
            for place, parts in self._belongings()
        ]
        yield NetTransition("forget", (*common, *own), (_among(s.name for s in self._seats),))
        if own:
            yield NetTransition("forget", (*common, Arc(self._unstarted, ID, ID)))

    def _belongings(self) -> Iterator[tuple[Place, tuple[Var, ...]]]:
        """The further tokens of an object that has started."""
        if self.variables:
            yield self._attributes, self.variables
        if self._defers:
            yield self._pool, (DUE, HELD)

    def _only(self, seats: list[int]) -> list[Term]:
        names = [self.steps.wiring.seats[seat].name for seat in seats]
        return [_among(names)] if len(seats) < len(self._seats) else []


def _among(names: Iterable[str]) -> Term:
    return any_of(equal(ID, reference(name)) for name in names)


def _moving(source: Place, target: Place) -> list[Arc]:
    return [Arc(source, ID, ID)] if source == target else [Arc(source, ID), Arc(target, puts=ID)]


def _forgotten(var: Var) -> Inscription:
    if var.sort == MSGS.sort:
        return Applied("forgetAll", (FROM, GONE, var))
    return Applied("forget", (FROM, GONE, var)) if var.sort.kind == "reference" else var
