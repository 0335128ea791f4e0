"""One object's own states, numbered, with its steps worked out once for each."""

from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import product
from typing import Literal, NamedTuple

from invcheck.model.actions import Call, Send, flattened, formulas_of
from invcheck.model.findings import Step
from invcheck.model.machine import SENDER, TOP
from invcheck.search.canonical import canonical, opened
from invcheck.search.machine_runs import Broken
from invcheck.search.space import Point
from invcheck.semantics.machine.moments import (
    OPEN,
    Config,
    Moment,
    Occurrence,
    Outcome,
    Output,
    Rewrite,
    TooComplex,
    World,
)
from invcheck.semantics.machine.orders import every_order
from invcheck.semantics.machine.stepper import Stepper
from invcheck.semantics.notes import note_of
from invcheck.semantics.wiring import GONE, Wiring
from logic.fold import all_of, any_of, exists, negate
from logic.solver import Solver
from logic.sorts import NONE, REFERENCE, UNTYPED, Value
from logic.terms import Const, Term, variables_in

ABSENT, STARTING = 0, 1
"""The numbers of the two states in which an object has no configuration."""

_MOST_DEFERRED = 24
_MOST_STATES = 60_000


class Effect(NamedTuple):
    """What a step does to a seat. A message that is `lost` has no receiver left."""

    kind: Literal["send", "lost", "new", "delete"]
    seat: int
    event: Occurrence = Occurrence("")


class LocalMove(NamedTuple):
    """`kind` is the outcome's, `fault`, or `narrowed` where nothing happens but that the object's
    open values turn out to enable nothing. `takes` is the message that it takes from the queue."""

    before: int
    after: int
    kind: str
    story: Step
    effects: tuple[Effect, ...] = ()
    arrows: tuple[int, ...] = ()
    takes: Occurrence | None = None
    fault: tuple[Broken, tuple[tuple[str, Value], ...]] | None = None


class _Maker(World):
    """A world in which `new` takes the first seats that are free."""

    unknown_sender = Const("(outside)", REFERENCE)

    def __init__(self, solver: Solver, facts: tuple[Term, ...], free: dict[str, list[str]]):
        super().__init__(solver, facts)
        self.free = free
        self.full: list[str] = []

    def create(self, machine: str, earlier: int) -> Term | None:
        names = self.free.get(machine, [])
        if earlier < len(names):
            return Const(names[earlier], REFERENCE)
        self.full.append(machine)
        return None


class Moves(NamedTuple):
    """`full` names the machines of which `new` would make one too many."""

    moves: list[LocalMove]
    full: list[str]


class Locals:
    """`blurred` is set once a message has carried a value that could only be left open."""

    def __init__(self, wiring: Wiring, seat: int, kept: Collection[str], solver: Solver):
        self.wiring = wiring
        self.seat = seat
        self.solver = solver
        name, machine, settings, _ = wiring.seats[seat]
        self.stepper = Stepper(
            machine, name, settings, kept=kept, shows=lambda a: not isinstance(a, Call)
        )
        self.points: list[Point] = [Point(None), Point(None)]
        self.blurred = False
        self._numbers: dict[Point, int] = {}
        self._outside = wiring.from_outside(machine)
        self._known: dict[object, Moves] = {}
        self._forgets_sender = (
            self.stepper.layout.sender_slot is not None and not _reads_sender_later(self.stepper)
        )

    def config(self, state: int) -> Config | None:
        return self.points[state].state.config if state > STARTING else None

    def moves(self, state: int, head: Occurrence | None, free: tuple[int, ...] = ()) -> Moves:
        """What the object can do with this message at the head of its queue, and these seats free."""
        key = state, head, free
        if key not in self._known:
            self._known[key] = self._new_moves(state, head, free)
        return self._known[key]

    def without(self, state: int, rewrite: Rewrite) -> int:
        if state <= STARTING:
            return state
        moment, facts = self.points[state]
        return self._number(Point(self._rewritten(moment, rewrite), facts))

    def _new_moves(self, state: int, head: Occurrence | None, free: tuple[int, ...]) -> Moves:
        moment, facts = self.points[state]
        seats = self.wiring.seats
        names: dict[str, list[str]] = {}
        for seat in free:
            names.setdefault(seats[seat].machine.name, []).append(seats[seat].name)
        world = _Maker(self.solver, facts, names)
        moves: list[LocalMove] = []

        def add(
            step: Callable[[], Iterable[Outcome]], takes: Occurrence | None = None
        ) -> list[Outcome]:
            outcomes = list(step())
            for outcome in outcomes:
                moves.extend(self._moves_of(state, moment, outcome, world, takes))
            for fault in world.faults:
                shown = tuple((name, t.value) for name, t in fault.shown if isinstance(t, Const))
                story = self._story(moment, fault.outcome, takes)
                broken = Broken(fault.rule, fault.span, fault.subject), shown
                moves.append(LocalMove(state, state, "fault", story, takes=takes, fault=broken))
            world.faults = []
            return outcomes

        if state == STARTING:
            add(lambda: self.stepper.start(world))
        elif state != ABSENT:
            moment = opened(moment, self._rewritten, world)
            due = self.stepper.urgent(moment, world)
            add(lambda: (each._replace(urgent=True) for each in due if each.kind != "idle"))
            for rest in (each for each in due if each.kind == "idle"):
                unprompted = add(
                    lambda rest=rest: world.after(rest, lambda m: self._unprompted(m, world))
                )  # type: ignore[misc]
                if head:
                    add(
                        lambda rest=rest: world.after(rest, lambda m: self._taking(m, head, world)),
                        head,
                    )  # type: ignore[misc]
                elif unprompted:
                    moves += self._narrowed(state, rest, unprompted, world)
        self.blurred |= world.unsure
        return Moves(list(dict.fromkeys(moves)), world.full)

    def _unprompted(self, moment: Moment, world: World) -> list[Outcome]:
        return self.stepper.unseen(moment, self._outside, world) + self.stepper.optional(
            moment, world
        )

    def _taking(self, moment: Moment, event: Occurrence, world: "_Maker") -> list[Outcome]:
        """A message whose arguments do not fit enables nothing, so it is lost."""
        outcomes = self.stepper.receive(moment, event, world)
        return outcomes or (
            [] if world.faults or world.full else [Outcome("lost", moment, cause=event.name)]
        )

    def _narrowed(
        self, state: int, rest: Outcome, enabled: list[Outcome], world: World
    ) -> Iterator[LocalMove]:
        """Open values may be such that no step is enabled. A guard in words is taken to come true."""
        layout = self.stepper.layout
        own = {
            term
            for name, term in zip(layout.names, rest.moment.values, strict=True)
            if name[0] != "["
        }
        held = {var for term in own for var in term.variables} | set(variables_in(*world.facts))
        conditions = (all_of(outcome.facts) for outcome in enabled)
        stuck = negate(
            any_of(exists((v for v in variables_in(c) if v not in held), c) for c in conditions)
        )
        if world.possible([*rest.facts, stuck]):
            for point in canonical(
                rest.moment, (*world.facts, *rest.facts, stuck), self._rewritten, world
            ):
                yield LocalMove(state, self._number(point), "narrowed", Step("silent"))

    def _moves_of(
        self,
        state: int,
        before: Moment | None,
        outcome: Outcome,
        world: World,
        takes: Occurrence | None,
    ) -> Iterator[LocalMove]:
        if len(outcome.moment.deferred) > _MOST_DEFERRED:
            raise TooComplex
        story = self._story(before, outcome, takes)
        if self._forgets_sender:
            slot, values = self.stepper.layout.sender_slot, outcome.moment.values
            values = tuple(OPEN if at == slot else value for at, value in enumerate(values))
            outcome = outcome._replace(moment=outcome.moment._replace(values=values))

        def both(pair: tuple[Moment, tuple[Output, ...]], rewrite: Rewrite) -> object:
            return self._rewritten(pair[0], rewrite), tuple(o.rewritten(rewrite) for o in pair[1])

        facts = (*world.facts, *outcome.facts)
        for (moment, outputs), known in canonical(
            (outcome.moment, outcome.outputs), facts, both, world
        ):
            for point in canonical(moment, known, self._rewritten, world):
                for order in every_order(outputs):
                    for effects in product(*map(self._effects, order)):
                        after, done = self._number(point), tuple(filter(None, effects))
                        yield LocalMove(
                            state, after, outcome.kind, story, done, outcome.arrows, takes
                        )

    def _effects(self, output: Output) -> list[Effect | None]:
        """The things of which one happens for this output."""
        wiring = self.wiring
        target = (
            str(output.target.value)
            if isinstance(output.target, Const) and output.target is not OPEN
            else None
        )
        if output.kind in ("new", "delete"):
            return [Effect(output.kind, wiring.index[target]) if target in wiring.index else None]  # type: ignore[arg-type, index]
        if target in (NONE, GONE):
            return [Effect("lost", self.seat, Occurrence(output.name, sender=output.target))]
        effects: list[Effect | None] = []
        for seat in wiring.receivers(self.seat, output.name, target):
            name = wiring.trigger(seat, output.name)
            parameters = wiring.seats[seat].machine.parameters.get(name, ())
            args = [
                OPEN if p.sort == UNTYPED else arg
                for arg, p in zip(output.args, parameters, strict=False)
            ]
            self.blurred |= any(arg.variables for arg in args)
            known = tuple(OPEN if arg.variables else arg for arg in args)
            effects.append(Effect("send", seat, Occurrence(name, known, self.stepper.identity)))
        return effects or [None]

    def _story(self, before: Moment | None, outcome: Outcome, takes: Occurrence | None) -> Step:
        prompted = takes or (outcome.event and not outcome.urgent)
        note = note_of(self.stepper, before, outcome, **({"kind": "event"} if prompted else {}))
        args = tuple(arg if isinstance(arg, Const) else OPEN for arg in note.args)
        values = tuple((name, value) for name, value in note.values if isinstance(value, Const))
        return note._replace(args=args, values=values).filled(lambda term: term.value)  # type: ignore[union-attr]

    def _number(self, point: Point) -> int:
        if point not in self._numbers:
            if len(self.points) > _MOST_STATES:
                raise TooComplex
            self._numbers[point] = len(self.points)
            self.points.append(point)
        return self._numbers[point]

    def _rewritten(self, moment: Moment, rewrite: Rewrite) -> Moment:
        return moment.rewritten(rewrite, self.stepper.layout.sorts)


def _reads_sender_later(stepper: Stepper) -> bool:
    """Whether `sender` is read outside the transition that the message fires."""
    machine = stepper.machine
    prompt = [
        arrow
        for arrow in machine.transitions
        if arrow.triggers and all(trigger.kind == "event" for trigger in arrow.triggers)
        if arrow.source == TOP or machine.vertex[arrow.source].kind == "state"
    ]
    own = {action for arrow in prompt for action in flattened(arrow.actions)}
    later = [action for action in machine.actions if action not in own]
    terms = [formula.term for action in later for formula in formulas_of(action)]
    terms += [
        getattr(arrow.guard, "term", OPEN) for arrow in machine.transitions if arrow not in prompt
    ]
    terms += [each.term for vertex in machine.vertices for each in vertex.predicates]
    replies = any(isinstance(action, Send) and action.target == SENDER.name for action in later)
    return replies or any(SENDER in term.variables for term in terms)
