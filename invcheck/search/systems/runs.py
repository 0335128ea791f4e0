"""A system without `new` as one space, in which values pass between objects as symbols.

This is for data that is too wide to list. It is far slower for each state than `graph` is.
"""

from collections.abc import Hashable, Iterable, Iterator
from itertools import count
from typing import NamedTuple

from invcheck.model.findings import Step
from invcheck.model.scenario import owner_of
from invcheck.search.machine_runs import fault_move, predicates_at
from invcheck.search.space import Hit, Move
from invcheck.search.systems.conduct import Conduct, Deed, Effect
from invcheck.search.systems.goals import Breached, Mishap
from invcheck.semantics.machine.moments import Moment, Occurrence, Rewrite, World
from invcheck.semantics.notes import Note
from invcheck.semantics.wiring import OUTSIDE, Wiring
from logic.definedness import defined
from logic.fold import all_of, negate, substitute
from logic.terms import Const, Term, Var, variables_in


class Occupant(NamedTuple):
    """An object with its queue. It has no `moment` until it has started."""

    moment: Moment | None = None
    queue: tuple[Occurrence, ...] = ()


State = tuple[Occupant, ...]


class Chance(NamedTuple):
    """The tag of a move, which can be made if the facts hold for the `held` symbols and for some
    values of the others. `steppers` are as in `graph`."""

    number: int
    steppers: int
    facts: tuple[Term, ...]
    held: frozenset[Var]


class SystemRuns:
    def __init__(self, wiring: Wiring):
        self.wiring = wiring
        self.conducts = [Conduct(wiring, seat) for seat in range(len(wiring.seats))]

    def moves(self, state: State | None, world: World) -> Iterator[Move]:
        if state is None:
            yield Move((Occupant(),) * len(self.conducts))
            return
        state = tuple(
            Occupant(moment and own.opened(moment, world), queue)
            for own, (moment, queue) in zip(self.conducts, state, strict=True)
        )
        yield from self._breaches(state, world)
        held, numbers = self._held(state), count()
        for seat, deed in self._deeds(state, world):
            for move, steppers in self._doing(state, seat, deed, world):
                yield move._replace(tag=Chance(next(numbers), steppers, move.facts, held))

    def rewritten(self, state: State, rewrite: Rewrite) -> State:
        """Queues come last, so that their lengths do not move the variables' slots."""
        pairs = zip(self.conducts, state, strict=True)
        moments = [moment and own.stepper.rewritten(moment, rewrite) for own, (moment, _) in pairs]
        queues = (tuple([event.rewritten(rewrite) for event in place.queue]) for place in state)
        return tuple(map(Occupant, moments, queues, strict=True))

    def control(self, state: State) -> Hashable:
        return tuple((moment and moment.config, len(queue)) for moment, queue in state)

    def hints(self, state: State) -> Iterable[Term]:
        for own, (moment, _) in zip(self.conducts, state, strict=True):
            yield from predicates_at(own.stepper, moment) if moment else ()
        yield from (substitute(term, values) for _, term, values in self._invariants(state))

    def _invariants(self, state: State) -> Iterator[tuple[int, Term, dict[Var, Term]]]:
        """Those whose objects have started, each with its place and the values that it reads."""
        index = self.wiring.index
        for at, invariant in enumerate(self.wiring.system.invariants):
            values = {}
            for var in variables_in(invariant.term):
                owner, name = owner_of(var.name, index)
                if moment := state[index[owner]].moment:
                    values[var] = self.conducts[index[owner]].value_of(name, moment)
            if len(values) == len(invariant.term.variables):
                yield at, invariant.term, values

    def _breaches(self, state: State, world: World) -> Iterator[Move]:
        for at, term, values in self._invariants(state):
            shown = tuple((v.name, value) for v, value in values.items() if ".@" not in v.name)
            ways = all_of((defined(term), negate(term))), negate(defined(term))
            for undefined, way in zip((False, True), ways, strict=True):
                if world.possible(facts := (substitute(way, values),)):
                    yield Move(Hit(Breached(at, undefined), shown), facts)

    def _held(self, state: State) -> frozenset[Var]:
        """The symbols that an object cannot choose. A guard in words comes true in the end."""
        held: set[Var] = set()
        for own, (moment, queue) in zip(self.conducts, state, strict=True):
            events = (*queue, *moment.raised, *moment.deferred) if moment else queue
            held.update(
                variables_in(*(term for e in events for term in (*e.args, e.sender, e.copies)))
            )
            values = zip(own.stepper.layout.names, moment.values if moment else (), strict=False)
            held.update(variables_in(*(v for name, v in values if not name.startswith("["))))
        return frozenset(held)

    def _deeds(self, state: State, world: World) -> list[tuple[int, Deed]]:
        """A start that nobody can notice goes first."""
        every = []
        for seat in sorted(range(len(state)), key=lambda seat: state[seat].moment is not None):
            moment, queue = state[seat]
            deeds = self.conducts[seat].deeds(moment, next(iter(queue), None), world)
            own = [(seat, deed) for deed in deeds if deed.outcome.kind != "idle"]
            if own and not moment and not any(d.fault or d.outcome.outputs for _, d in own):
                return own
            every += own
        return every

    def _doing(
        self, state: State, seat: int, deed: Deed, world: World
    ) -> Iterator[tuple[Move, int]]:
        own, (before, queue), facts = self.conducts[seat], state[seat], deed.outcome.facts
        notes = (self._note(seat, before, deed),) if world.tracing else ()
        ending = self.wiring.influence_of(seat)
        if deed.fault:
            yield fault_move(deed.fault, notes), ending
            return
        if deed.drops:
            yield Move(Hit(Mishap("dropped", seat, deed.drops)), facts, notes), 0
        for effects in own.effects(deed):
            places = list(state)
            places[seat] = Occupant(own.after(deed), queue[1:] if deed.takes else queue)
            for lost in (effect for effect in effects if effect.kind == "lost"):
                yield Move(Hit(Mishap("unsent", seat, lost.event.name)), facts, notes), 0
            if refused := self._delivered(effects, places):
                to, name = self.conducts[refused.seat].name, refused.event.name
                told = (*notes, Note(Step("message", to, name, own.name)))
                yield Move(Hit(Mishap("overflow", refused.seat, name)), facts, told), ending
            else:
                yield Move(tuple(places), facts, notes), (deed.outcome.kind == "fired") << seat

    def _delivered(self, effects: Iterable[Effect], places: list[Occupant]) -> Effect | None:
        """Put the sends in their queues, up to the first that finds no room, which is returned."""
        for send in (effect for effect in effects if effect.kind == "send"):
            moment, queue = places[send.seat]
            if len(queue) >= self.wiring.system.queue:
                return send
            places[send.seat] = Occupant(moment, (*queue, send.event))
        return None

    def _note(self, seat: int, before: Moment | None, deed: Deed) -> Note:
        note = self.conducts[seat].note(before, deed)
        sender = deed.takes.sender if deed.takes else OUTSIDE
        if isinstance(sender, Const) and sender is not OUTSIDE:
            return note._replace(step=note.step._replace(sender=str(sender.value)))
        return note
