"""What one object of a system can do next, and whom that reaches. Values may be symbols."""

from collections.abc import Collection, Iterator
from functools import partial
from itertools import product
from typing import Literal, NamedTuple, cast

from invcheck.model.machine import state_flagged
from invcheck.search.canonical import opened
from invcheck.semantics.machine.deferral import length_of
from invcheck.semantics.machine.moments import (
    OPEN,
    Fault,
    Moment,
    Occurrence,
    Outcome,
    Output,
    TooComplex,
    World,
)
from invcheck.semantics.machine.orders import every_order
from invcheck.semantics.notes import Note, note_of
from invcheck.semantics.wiring import GONE, OUTSIDE, Wiring
from logic.sorts import NONE, UNTYPED
from logic.terms import FALSE, TRUE, Const, Term, Var
from logic.typecheck import fits

_MOST_LISTED_DEFERRED = 24


class Effect(NamedTuple):
    """What a step does to a seat. A message that is `lost` has no receiver left."""

    kind: Literal["send", "lost", "new", "delete"]
    seat: int
    event: Occurrence = Occurrence("")


class Deed(NamedTuple):
    """`takes` is the message that it takes from the queue, and `drops` names the queued or deferred
    one that it loses. An `idle` outcome only says that no urgent step need be due."""

    outcome: Outcome
    takes: Occurrence | None = None
    drops: str = ""
    fault: Fault | None = None


class Conduct:
    """`blur` says why the deeds may be more than the object's true ones, if they may."""

    def __init__(self, wiring: Wiring, seat: int):
        self.wiring = wiring
        self.seat = seat
        self.name = wiring.seats[seat].name
        self.stepper = wiring.stepper(seat)
        self.blur = ""

    def opened(self, moment: Moment, world: World) -> Moment:
        """An open reference is not the same as no target, unless routes say where messages go."""
        if not self.wiring.system.routes:
            slots = zip(moment.values, self.stepper.layout.sorts, strict=True)
            values = (world.fresh(sort) if value is OPEN else value for value, sort in slots)
            moment = moment._replace(values=tuple(values))
        return cast(Moment, opened(moment, self.stepper.rewritten, world))

    def deeds(self, moment: Moment | None, head: Occurrence | None, world: World) -> Iterator[Deed]:
        """With this message at the head of its queue. With no `moment`, it starts."""
        world.unknown_sender = OUTSIDE
        if moment is None:
            yield from self._as_deeds(None, self.stepper.start(world), world)
            return
        due = self.stepper.urgent(moment, world)
        urgent = [each._replace(urgent=True) for each in due if each.kind != "idle"]
        yield from self._as_deeds(moment, urgent, world)
        for rest in (each for each in due if each.kind == "idle"):
            yield Deed(rest)
            own = world.after(rest, partial(self.wiring.unprompted, self.stepper, world=world))
            yield from self._as_deeds(moment, own, world)
            taken = world.after(rest, partial(self._taking, head, world)) if head else []
            yield from self._as_deeds(moment, taken, world, head)

    def after(self, deed: Deed) -> Moment:
        """The object once the deed is done, with no sender that it will not ask for.

        A guard in words that kept an event from firing may yet come true.
        """
        moment, layout = deed.outcome.moment, self.stepper.layout
        values = list(moment.values)
        if deed.outcome.kind != "fired":
            pairs = zip(layout.names, values, strict=True)
            values = [OPEN if name.startswith("[") else value for name, value in pairs]
        slot, remembers = layout.sender_slot, self.wiring.role(self.seat).remembers_sender
        if slot is not None and (not remembers or values[slot] is OPEN):
            values[slot] = OUTSIDE
        return moment._replace(values=tuple(values))

    def effects(self, deed: Deed, free: Collection[int] = ()) -> Iterator[tuple[Effect, ...]]:
        """Each order of its outputs, with each choice of receivers. `free` seats hold no object."""
        for order in every_order(deed.outcome.outputs):
            for choice in product(*(self._effects(output, free) for output in order)):
                yield tuple(filter(None, choice))

    def value_of(self, name: str, moment: Moment) -> Term:
        """A variable or a state's flag, as an invariant reads it."""
        if (state := state_flagged(Var(name))) is not None:
            return TRUE if state in moment.config.active else FALSE
        return moment.values[self.stepper.layout.slot[name]]

    def note(self, before: Moment | None, deed: Deed) -> Note:
        outcome = deed.outcome
        prompted = deed.takes or (outcome.event and not outcome.urgent)
        return note_of(self.stepper, before, outcome, **({"kind": "event"} if prompted else {}))

    def _taking(self, event: Occurrence, world: World, moment: Moment) -> list[Outcome]:
        """A message whose arguments do not fit enables nothing, so it is lost."""
        outcomes = self.stepper.receive(moment, event, world)
        if event.args and world.possible(misfit := (self.stepper.misfit(event, world),)):
            facts = () if misfit == (TRUE,) else misfit
            outcomes.append(Outcome("lost", moment, facts, cause=event.name))
        return outcomes

    def _as_deeds(
        self,
        before: Moment | None,
        outcomes: list[Outcome],
        world: World,
        takes: Occurrence | None = None,
    ) -> Iterator[Deed]:
        """The deeds for these outcomes, and for the faults that were noted along with them."""
        faults, world.faults = world.faults, []
        for outcome in outcomes:
            deferred = outcome.moment.deferred
            if length_of(deferred) > _MOST_LISTED_DEFERRED:
                raise TooComplex(f"{self.name} can defer more than {_MOST_LISTED_DEFERRED} events")
            recalled = before is not None and deferred != before.deferred
            drops = outcome.cause if outcome.kind == "lost" and (takes or recalled) else ""
            yield Deed(outcome, takes, drops)
        yield from (Deed(fault.outcome, takes, fault=fault) for fault in faults)

    def _effects(self, output: Output, free: Collection[int]) -> list[Effect | None]:
        """The things of which one happens for this output."""
        wiring, aim = self.wiring, output.target
        target = str(aim.value) if isinstance(aim, Const) and aim is not OPEN else None
        if aim.variables and not wiring.system.routes:
            self.blur = f"{self.name} uses a reference that could name any object"
        if output.kind == "new" or output.kind == "delete":
            seat = wiring.index.get(target or "")
            return [None if seat is None else Effect(output.kind, seat)]
        if target == NONE or aim is GONE:
            return [Effect("lost", self.seat, Occurrence(output.name))]
        receivers = wiring.receivers(self.seat, output.name, target, free)
        return [Effect("send", seat, self._message(seat, output)) for seat in receivers] or [None]

    def _message(self, receiver: int, output: Output) -> Occurrence:
        name = self.wiring.trigger(receiver, output.name)
        declared = self.wiring.seats[receiver].machine.parameters.get(name, ())
        needed = self.wiring.role(receiver).parameters(name)
        args = (
            arg if sort or not (wanted == UNTYPED or fits(arg.sort, wanted)) else OPEN
            for arg, sort, (_, wanted) in zip(output.args, needed, declared, strict=False)
        )
        return Occurrence(name, tuple(args), self.stepper.identity)
