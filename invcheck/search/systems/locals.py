"""One object's own states, numbered, with its steps worked out once for each."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import product
from typing import Literal, NamedTuple, cast

from invcheck.model.findings import Step
from invcheck.search.canonical import canonical, opened, slots_of
from invcheck.search.machine_runs import Broken
from invcheck.search.reach import scaled
from invcheck.search.space import Point
from invcheck.search.systems.narrowing import narrowings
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
from invcheck.semantics.notes import note_of
from invcheck.semantics.wiring import GONE, OUTSIDE, Wiring
from logic.fold import equal
from logic.solver import Solver
from logic.sorts import NONE, REFERENCE, UNTYPED, Sort, Value
from logic.terms import Const, Term, Var, variables_in
from logic.typecheck import fits

ABSENT, STARTING = 0, 1
"""The numbers of the two states in which an object has no configuration."""

_MOST_DEFERRED = 24
_MOST_STATES = 150_000
_MOST_UNBOUNDED = 1_200
_MOST_SYMBOLIC = 60
_MOST_ARGUMENTS = 1_024


class Effect(NamedTuple):
    """What a step does to a seat. A message that is `lost` has no receiver left."""

    kind: Literal["send", "lost", "new", "delete"]
    seat: int
    event: Occurrence = Occurrence("")


class LocalMove(NamedTuple):
    """`kind` is the outcome's, `fault`, or `narrowed` where nothing happens but that more is known
    of the object's open values. `takes` is the message that it takes from the queue, and `drops`
    names the queued or deferred one that it loses."""

    before: int
    after: int
    kind: str
    story: Step
    effects: tuple[Effect, ...] = ()
    arrows: tuple[int, ...] = ()
    takes: Occurrence | None = None
    drops: str = ""
    fault: tuple[Broken, tuple[tuple[str, Value], ...]] | None = None


class Moves(NamedTuple):
    """`full` names the machines of which `new` would make one too many. An object that is not
    `listening` has an urgent step due, so that its queue makes no difference."""

    moves: list[LocalMove]
    full: list[str]
    listening: bool


class _Maker(World):
    """A world in which `new` takes the first seats that are free."""

    unknown_sender = OUTSIDE

    def __init__(
        self, solver: Solver, facts: tuple[Term, ...], wiring: Wiring, free: Iterable[int]
    ):
        super().__init__(solver, facts)
        self.free = {seat: wiring.seats[seat] for seat in free}
        self.full: list[str] = []
        self.listening = False

    def create(self, machine: str, earlier: int) -> Term | None:
        names = [seat.name for seat in self.free.values() if seat.machine.name == machine]
        if earlier < len(names):
            return Const(names[earlier], REFERENCE)
        self.full.append(machine)
        return None


_Result = tuple[Moment, tuple[Effect, ...]]


class Locals:
    """`blur` says why the moves may be more than the object's true ones, if they may."""

    def __init__(self, wiring: Wiring, seat: int, solver: Solver):
        self.wiring = wiring
        self.seat = seat
        self.solver = solver
        self.stepper = wiring.stepper(seat)
        self.points: list[Point] = [Point(None), Point(None)]
        self.blur = ""
        self._numbers: dict[Point, int] = {}
        self._known: dict[object, Moves] = {}
        self._values: dict[str, set[object]] = defaultdict(set)

    def config(self, state: int) -> Config | None:
        return self.points[state].state.config if state > STARTING else None

    def moves(self, state: int, head: Occurrence | None, free: tuple[int, ...] = ()) -> Moves:
        """What it can do with this message at the head of its queue, and these seats free."""
        key = state, head, free
        if key not in self._known:
            world = _Maker(self.solver, self.points[state].facts, self.wiring, free)
            moves = list(dict.fromkeys(self._new_moves(state, head, world)))
            self._known[key] = Moves(moves, world.full, world.listening)
            if world.unsure:
                self.blur = "the solver could not tell whether a step is possible"
        return self._known[key]

    def without(self, state: int, rewrite: Rewrite) -> int:
        if state <= STARTING:
            return state
        moment, facts = self.points[state]
        return self._number(Point(self.stepper.rewritten(moment, rewrite), facts))

    def _new_moves(self, state: int, head: Occurrence | None, world: _Maker) -> Iterator[LocalMove]:
        if state == STARTING:
            yield from self._as_moves(state, None, self.stepper.start(world), world)
        if state <= STARTING:
            return
        moment = self._opened(self.points[state].state, world)
        due = self.stepper.urgent(moment, world)
        steps = [each._replace(urgent=True) for each in due if each.kind != "idle"]
        yield from self._as_moves(state, moment, steps, world)
        for rest in (each for each in due if each.kind == "idle"):
            world.listening = True
            own = world.after(rest, partial(self.wiring.unprompted, self.stepper, world=world))
            yield from self._as_moves(state, moment, own, world)
            taken = world.after(rest, partial(self._taking, head, world)) if head else []
            yield from self._as_moves(state, moment, taken, world, head)
            steps += own + taken
        for fact in narrowings(self.stepper.layout, moment, steps, world):
            for point in canonical(moment, (*world.facts, fact), self.stepper.rewritten, world):
                yield LocalMove(state, self._number(point), "narrowed", Step("silent"))

    def _opened(self, moment: Moment, world: World) -> Moment:
        """An open reference is not the same as no target, unless routes say where messages go."""
        if not self.wiring.system.routes:
            slots = zip(moment.values, self.stepper.layout.sorts, strict=True)
            values = (world.fresh(sort) if value is OPEN else value for value, sort in slots)
            moment = moment._replace(values=tuple(values))
        return cast(Moment, opened(moment, self.stepper.rewritten, world))

    def _taking(self, event: Occurrence, world: _Maker, moment: Moment) -> list[Outcome]:
        """A message whose arguments do not fit enables nothing, so it is lost."""
        refusals = len(world.full)
        outcomes = self.stepper.receive(moment, event, world)
        if outcomes or world.faults or len(world.full) > refusals:
            return outcomes
        return [Outcome("lost", moment, cause=event.name)]

    def _as_moves(
        self,
        state: int,
        before: Moment | None,
        outcomes: list[Outcome],
        world: _Maker,
        takes: Occurrence | None = None,
    ) -> Iterator[LocalMove]:
        """The moves for these outcomes, and for the faults that were noted along with them."""
        for outcome in outcomes:
            deferred = len(outcome.moment.deferred)
            if deferred > _MOST_DEFERRED:
                raise TooComplex(f"{self._name} can defer more than {_MOST_DEFERRED} events")
            recalled = before is not None and deferred < len(before.deferred)
            drops = outcome.cause if outcome.kind == "lost" and (takes or recalled) else ""
            story = self._story(before, outcome, takes)
            for after, effects in self._results(outcome, world):
                yield LocalMove(
                    state, after, outcome.kind, story, effects, outcome.arrows, takes, drops
                )
        for fault in world.faults:
            shown = tuple((name, t.value) for name, t in fault.shown if isinstance(t, Const))
            story = self._story(before, fault.outcome, takes)
            broken = Broken(fault.rule, fault.span, fault.subject), shown
            yield LocalMove(state, state, "fault", story, takes=takes, fault=broken)
        world.faults = []

    def _results(self, outcome: Outcome, world: _Maker) -> Iterator[tuple[int, tuple[Effect, ...]]]:
        moment, facts = self._without_sender(outcome.moment), (*world.facts, *outcome.facts)
        for order in every_order(outcome.outputs):
            for choice in product(*(self._effects(output, world) for output in order)):
                effects = tuple(filter(None, choice))
                for (after, sent), known in self._enumerated((moment, effects), facts, world):
                    closed = self._closed(after, sent, known)
                    for point in canonical(after, known, self.stepper.rewritten, world):
                        yield self._number(point), closed

    def _without_sender(self, moment: Moment) -> Moment:
        slot = self.stepper.layout.sender_slot
        if slot is None:
            return moment
        values, remembers = list(moment.values), self.wiring.role(self.seat).remembers_sender
        if not remembers or values[slot] is OPEN:
            values[slot] = OUTSIDE
        return moment._replace(values=tuple(values))

    def _effects(self, output: Output, world: _Maker) -> list[Effect | None]:
        """The things of which one happens for this output."""
        wiring, aim = self.wiring, output.target
        target = str(aim.value) if isinstance(aim, Const) and aim is not OPEN else None
        if aim.variables and not wiring.system.routes:
            self.blur = f"{self._name} uses a reference that could name any object"
        if output.kind == "new" or output.kind == "delete":
            seat = wiring.index.get(target or "")
            return [None if seat is None else Effect(output.kind, seat)]
        if target == NONE or aim is GONE:
            return [Effect("lost", self.seat, Occurrence(output.name))]
        receivers = wiring.receivers(self.seat, output.name, target, world.free)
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

    def _enumerated(self, result: _Result, facts: tuple[Term, ...], world: World) -> list[Point]:
        """The result for each value of the finite symbols that its messages carry."""
        carried = variables_in(*(arg for effect in result[1] for arg in effect.event.args))
        cases = [facts]
        for var in carried:
            if values := var.sort.values(_MOST_ARGUMENTS // len(cases)):
                cases = [(*c, equal(var, Const(v, var.sort))) for c in cases for v in values]
        possible = (case for case in cases if case is facts or world.possible(case))
        return [p for case in possible for p in canonical(result, case, self._both, world)]

    def _closed(
        self, moment: Moment, effects: tuple[Effect, ...], facts: tuple[Term, ...]
    ) -> tuple[Effect, ...]:
        """No symbol may pass between objects. One of which nothing is known is just `OPEN`."""
        if not any(arg.variables for effect in effects for arg in effect.event.args):
            return effects
        terms = [*(term for term, _ in slots_of((moment, effects), self._both)), *facts]
        uses = Counter(var for term in terms for var in term.variables)
        closed = []
        for effect in effects:
            event = effect.event
            declared = self.wiring.seats[effect.seat].machine.parameters.get(event.name, ())
            for arg, (_, sort) in zip(event.args, declared, strict=False):
                unknown = isinstance(arg, Var) and uses[arg] == 1 and arg.sort == sort
                if arg.variables and not unknown:
                    self.blur = f"`{event.name}` carries too many values to try each"
            args = tuple(OPEN if arg.variables else arg for arg in event.args)
            closed.append(effect._replace(event=event._replace(args=args)))
        return tuple(closed)

    def _story(self, before: Moment | None, outcome: Outcome, takes: Occurrence | None) -> Step:
        prompted = takes or (outcome.event and not outcome.urgent)
        note = note_of(self.stepper, before, outcome, **({"kind": "event"} if prompted else {}))
        args = tuple(arg if isinstance(arg, Const) else OPEN for arg in note.args)
        values = tuple((name, value) for name, value in note.values if isinstance(value, Const))
        return note._replace(args=args, values=values).filled(lambda term: term.value)  # type: ignore[union-attr]

    def _number(self, point: Point) -> int:
        if point not in self._numbers:
            self._watch_growth(point)
            self._numbers[point] = len(self.points)
            self.points.append(point)
        return self._numbers[point]

    def _watch_growth(self, point: Point) -> None:
        """Data with no bound is given up far sooner than data that must come to an end."""
        if len(self.points) > scaled(_MOST_STATES, self.solver):
            raise TooComplex(f"{self._name} alone has more than {len(self.points) - 1:,} states")
        layout = self.stepper.layout
        for name, sort, value in zip(layout.names, layout.sorts, point.state.values, strict=True):
            if _is_endless(sort):
                seen = self._values[name]
                seen.add((value, point.facts) if value.variables else value)
                most = _MOST_SYMBOLIC if value.variables else _MOST_UNBOUNDED
                if len(seen) > scaled(most, self.solver):
                    raise TooComplex(f"`{self._name}.{name}` kept taking new values")

    @property
    def _name(self) -> str:
        return self.wiring.seats[self.seat].name

    def _both(self, result: _Result, rewrite: Rewrite) -> _Result:
        moment = self.stepper.rewritten(result[0], rewrite)
        return moment, tuple(e._replace(event=e.event.rewritten(rewrite)) for e in result[1])


def _is_endless(sort: Sort) -> bool:
    unbounded = sort.kind == "real" or (sort.kind == "int" and not sort.bounded)
    return unbounded or any(map(_is_endless, sort.parts))
