"""One object's own states, numbered, with its steps worked out once for each."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple, cast

from invcheck.model.findings import Step
from invcheck.search.canonical import canonical, slots_of
from invcheck.search.machine_runs import Broken
from invcheck.search.reach import scaled
from invcheck.search.space import Point
from invcheck.search.systems.conduct import Conduct, Deed, Effect
from invcheck.search.systems.narrowing import narrowings
from invcheck.semantics.machine.moments import (
    OPEN,
    Config,
    Moment,
    Occurrence,
    Rewrite,
    TooComplex,
    World,
)
from invcheck.semantics.notes import Note
from invcheck.semantics.wiring import Wiring
from logic.fold import equal
from logic.solver import Solver
from logic.sorts import REFERENCE, Sort, Value
from logic.terms import Const, Term, Var, variables_in

ABSENT, STARTING = 0, 1
"""The numbers of the two states in which an object has no configuration."""

_MOST_STATES = 150_000
_MOST_UNBOUNDED = 1_200
_MOST_SYMBOLIC = 60
_MOST_ARGUMENTS = 1_024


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

    def __init__(
        self, solver: Solver, facts: tuple[Term, ...], wiring: Wiring, free: Iterable[int]
    ):
        super().__init__(solver, facts)
        self.free = {seat: wiring.seats[seat] for seat in free}
        self.full: list[str] = []

    def create(self, machine: str, earlier: int) -> Term | None:
        names = [seat.name for seat in self.free.values() if seat.machine.name == machine]
        if earlier < len(names):
            return Const(names[earlier], REFERENCE)
        self.full.append(machine)
        return None


_Result = tuple[Moment, tuple[Effect, ...]]


class Locals:
    """The limits on its states and values are divided by `share`."""

    def __init__(self, wiring: Wiring, seat: int, solver: Solver, share: int = 1):
        self.share = share
        self.wiring = wiring
        self.seat = seat
        self.solver = solver
        self.conduct = Conduct(wiring, seat)
        self.stepper = self.conduct.stepper
        self.points: list[Point] = [Point(None), Point(None)]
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
            self._known[key] = self._new_moves(state, head, world)
            if world.unsure:
                self.conduct.blur = "the solver could not tell whether a step is possible"
        return self._known[key]

    def without(self, state: int, rewrite: Rewrite) -> int:
        if state <= STARTING:
            return state
        moment, facts = self.points[state]
        return self._number(Point(self.stepper.rewritten(moment, rewrite), facts))

    def _new_moves(self, state: int, head: Occurrence | None, world: _Maker) -> Moves:
        moment = self.points[state].state and self.conduct.opened(self.points[state].state, world)
        every = list(self.conduct.deeds(moment, head, world)) if state != ABSENT else []
        deeds = [deed for deed in every if deed.outcome.kind != "idle"]
        moves = [*self._as_moves(state, moment, deed, world) for deed in deeds]
        steps = [deed.outcome for deed in deeds if not deed.fault]
        for fact in narrowings(self.stepper.layout, moment, steps, world) if moment else ():
            for point in canonical(moment, (*world.facts, fact), self.stepper.rewritten, world):
                moves.append(LocalMove(state, self._number(point), "narrowed", Step("silent")))
        return Moves(list(dict.fromkeys(moves)), world.full, listening=len(deeds) < len(every))

    def _as_moves(
        self, state: int, before: Moment | None, deed: Deed, world: _Maker
    ) -> Iterator[LocalMove]:
        outcome, takes, drops, fault = deed
        story = _story(self.conduct.note(before, deed))
        if fault:
            shown = tuple((name, t.value) for name, t in fault.shown if isinstance(t, Const))
            broken = Broken(fault.rule, fault.span, fault.subject), shown
            yield LocalMove(state, state, "fault", story, takes=takes, fault=broken)
            return
        moment, facts = self.conduct.after(deed), (*world.facts, *outcome.facts)
        for effects in self.conduct.effects(deed, world.free):
            for (after, sent), known in self._enumerated((moment, effects), facts, world):
                closed = self._closed(after, sent, known)
                for point in canonical(after, known, self.stepper.rewritten, world):
                    number = self._number(point)
                    yield LocalMove(
                        state, number, outcome.kind, story, closed, outcome.arrows, takes, drops
                    )

    def _enumerated(self, result: _Result, facts: tuple[Term, ...], world: World) -> list[Point]:
        """The result for each value of the finite symbols that its messages carry."""
        carried = variables_in(*(arg for effect in result[1] for arg in effect.event.args))
        cases = [facts]
        for var in carried:
            if values := var.sort.values(_MOST_ARGUMENTS // len(cases)):
                cases = [(*c, equal(var, Const(v, var.sort))) for c in cases for v in values]
        possible = (case for case in cases if case is facts or world.possible(case))
        return [*canonical(result, case, self._both, world) for case in possible]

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
                    self.conduct.blur = f"`{event.name}` carries too many values to try each"
            args = tuple(OPEN if arg.variables else arg for arg in event.args)
            closed.append(effect._replace(event=event._replace(args=args)))
        return tuple(closed)

    def _number(self, point: Point) -> int:
        if point not in self._numbers:
            self._watch_growth(point)
            self._numbers[point] = len(self.points)
            self.points.append(point)
        return self._numbers[point]

    def _watch_growth(self, point: Point) -> None:
        """Data with no bound is given up far sooner than data that must come to an end."""
        if len(self.points) > scaled(_MOST_STATES, self.solver) // self.share:
            raise TooComplex(
                f"{self.conduct.name} alone has more than {len(self.points) - 1:,} states"
            )
        layout = self.stepper.layout
        for name, sort, value in zip(layout.names, layout.sorts, point.state.values, strict=True):
            if _is_endless(sort):
                seen = self._values[name]
                seen.add((value, point.facts) if value.variables else value)
                most = _MOST_SYMBOLIC if value.variables else _MOST_UNBOUNDED
                if len(seen) > 1 + scaled(most, self.solver) // self.share:
                    raise TooComplex(f"`{self.conduct.name}.{name}` kept taking new values")

    def _both(self, result: _Result, rewrite: Rewrite) -> _Result:
        moment = self.stepper.rewritten(result[0], rewrite)
        return moment, tuple(e._replace(event=e.event.rewritten(rewrite)) for e in result[1])


def _story(note: Note) -> Step:
    args = tuple(arg if isinstance(arg, Const) else OPEN for arg in note.args)
    values = tuple((name, value) for name, value in note.values if isinstance(value, Const))
    return note._replace(args=args, values=values).filled(lambda term: cast(Const, term).value)


def _is_endless(sort: Sort) -> bool:
    unbounded = sort.kind == "real" or (sort.kind == "int" and not sort.bounded)
    return unbounded or any(map(_is_endless, sort.parts))
