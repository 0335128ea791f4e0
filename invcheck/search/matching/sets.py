"""Message order: the set of all runs, followed along every path. Equal sets are followed once."""

from collections import deque
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from invcheck.model.findings import Step
from invcheck.model.scenario import Given, Lifecycle, Message
from invcheck.model.source import Span
from invcheck.search.matching.closure import Closer, Passage
from invcheck.search.matching.edges import Edge, Line, Place, Rough, muting
from invcheck.search.matching.walks import ARRIVED, Walks
from invcheck.search.reach import Reach
from invcheck.search.space import Point
from invcheck.semantics.machine.deferral import length_of
from invcheck.semantics.machine.moments import World
from invcheck.semantics.scenario.acting import Actor
from invcheck.semantics.scenario.phases import Act, Arrive, Show
from invcheck.semantics.scenario.program import Node
from invcheck.semantics.scenario.stages import Stage
from invcheck.semantics.scenario.turns import Spot, Turn, Turns, Way
from logic.fold import negate
from logic.graphs import cycles
from logic.sorts import Number

_MOST_CONFIRMED = 20


class RunSet:
    """The runs at a spot. A `partial` set may lack some. `before` leads to it on the first path."""

    __slots__ = ("before", "edges", "partial", "points", "spot")

    def __init__(
        self,
        spot: Spot,
        points: Sequence[Point],
        partial: bool,
        before: tuple[RunSet, Way] | None,
    ):
        self.spot = spot
        self.points = points
        self.partial = partial
        self.before = before
        self.edges: list[Edge] | None = None

    def path(self) -> list[Way]:
        ways, step = [], self.before
        while step:
            ways.append(step[1])
            step = step[0].before
        return ways[::-1]


class Attempt(NamedTuple):
    """A set tried on a way. `failed` is the number of the stage that no run passes, if any."""

    source: RunSet
    way: Way
    passage: Passage
    failed: int | None = None
    opens: frozenset[int] = frozenset()

    @property
    def stage(self) -> Stage:
        assert self.failed is not None
        return self.way.stages[self.failed]

    @property
    def refuser(self) -> int | None:
        return None if self.failed is None else self.stage.who

    @property
    def blamed(self) -> Span | None:
        """The statement that is refused, or `None` if it is the machine that cannot go on."""
        phase = self.stage.phases[0]
        if isinstance(phase, Act) and phase.kind in ("settle", "flush", "start"):
            parts = [point.state.parts[phase.who] for point in self.passage.stuck]
            queues = [part.waiting if part else () for part in parts]
            return next((waiting.span for waiting in min(queues, key=len, default=())), None)
        return self.way.node.statement.span if self.way.node and self.way.node.statement else None


class Sets:
    """The graph of sets, as far as the budget goes. It is `exact` if nothing is missing from it.

    `at_least` so many sets are followed, since one endless closure can use up any budget.
    """

    def __init__(self, turns: Turns, closer: Closer, budget: int, at_least: int):
        self.turns = turns
        self.closer = closer
        self.cast = turns.cast
        self.root = RunSet(Spot(), [Point(self.cast.blank())], False, None)
        self.sets: dict[object, RunSet] = {None: self.root}
        self.refusals: dict[tuple[Span | None, int], Attempt] = {}
        self.muted: dict[Node | None, dict[int, None]] = {}
        self.impossible: dict[Node, Attempt] = {}
        self.unsendable: dict[Span, Attempt] = {}
        self.taken: set[Span] = set()
        """The operands that some path goes through."""
        self.guards: dict[Span, None] = {}
        """The operands with a formula that some run reaches."""
        self.entered: set[Span] = set()
        self.fired: list[set[int]] = [set() for _ in self.cast.lifelines]
        self.silent: dict[Step, None] = {}
        self.doubts: dict[Span, None] = {}
        self.crossed = self.ends = self.any_partial = self._merged_partial = False
        self._confirmed = 0
        self._queue = deque([self.root])
        limit = closer.spent + budget
        while self._queue and (closer.spent < limit or len(self.sets) < at_least):
            self._expand(self._queue.popleft())
        self.faults = dict(closer.faults)

    @property
    def finished(self) -> bool:
        return not self._queue

    @property
    def depth(self) -> int:
        """How many steps of every path have been followed."""
        return len((self._queue[0] if self._queue else next(reversed(self.sets.values()))).path())

    @property
    def most_deferred(self) -> Number:
        parts = (part for each in self.sets.values() for p in each.points for part in p.state.parts)
        return max((length_of(part.moment.deferred) for part in parts if part), default=0)

    @property
    def exact(self) -> bool:
        return self.finished and not self.any_partial and not self.closer.unsure

    @property
    def settles_order(self) -> bool:
        """A partial set that still has runs proves as much as the whole set would."""
        shaky = self.doubts or (self._confirmed and self._merged_partial) or self.closer.unsure
        return self.finished and not shaky

    def edges(self, place: Place) -> list[Edge] | None:
        assert isinstance(place, RunSet)
        return place.edges

    def recurs(self, place: Place) -> bool:
        return place in self._on_cycles

    @cached_property
    def _on_cycles(self) -> set[Place]:
        following: dict[Place, list[Place]] = {
            each: [edge.target for edge in each.edges or ()] for each in self.sets.values()
        }
        return {*cycle for cycle in cycles(following)}

    def rough(self) -> Rough:
        return Rough(self.turns, self.muted, self.impossible)

    def _expand(self, source: RunSet) -> None:
        source.edges = []
        self.closer.spent += 1
        outcomes = [self._paths_of(source, turn) for turn in self.turns.at(source.spot)]
        going = [
            at for at, attempts in enumerate(outcomes) if any(a.refuser is None for a in attempts)
        ]
        for at, attempts in enumerate(outcomes):
            for attempt in attempts:
                if attempt.refuser is None:
                    self._add(attempt, attempt.opens)
                elif not (set(going) - {at} and self._can_wait(attempt)):
                    self._refuse(attempt)

    def _paths_of(self, source: RunSet, turn: Turn) -> list[Attempt]:
        """The attempts that are paths: those that pass, and those that a lifeline refuses."""
        attempts = []
        for way in turn:
            if way.node and way.node.kind == "neg":
                assert source.edges is not None
                source.edges.append(Edge(way, way.target, frozenset()))
            elif attempt := self._noted(self._attempt(source, way)):
                attempts.append(attempt)
        unsendable = [a for a in attempts if a.way.own and a.failed is not None and _is_choice(a)]
        others = [a for a in attempts if not any(a is each for each in unsendable)]
        self.taken.update(a.way.operand for a in others if a.way.operand)
        if not others:
            return attempts
        for attempt in unsendable:
            self.unsendable.setdefault(_span(attempt.way), attempt)
        owed = any(a.way.own and self._all_owe(a) for a in others) and any(
            a.way.skips for a in others
        )
        return [attempt for attempt in others if not (owed and attempt.way.skips)]

    def _noted(self, attempt: Attempt | None) -> Attempt | None:
        """Note what the attempt says of guards and `given`s, and drop it if it is no path."""
        if attempt is None:
            return None
        way = attempt.way
        no_path = attempt.failed is not None and attempt.refuser is None
        if way.operand and way.guarded:
            self.guards[way.operand] = None
        if way.operand and not no_path:
            self.entered.add(way.operand)
        if no_path and way.node and isinstance(way.node.statement, Given):
            self.impossible.setdefault(way.node, attempt)
            source, who = attempt.source, self.cast.index.get(way.node.statement.lifeline)
            opens = frozenset([] if who is None else [who])
            return Attempt(
                source,
                way._replace(stages=()),
                Passage(tuple(source.points), source.partial),
                None,
                opens,
            )
        return None if no_path else attempt

    def _attempt(self, source: RunSet, way: Way) -> Attempt | None:
        """`None` if it cannot be told whether any run passes."""
        passage = Passage(tuple(source.points), source.partial)
        opens = set()
        for number, stage in enumerate(way.stages):
            first = stage.phases[0]
            if isinstance(first, Arrive) and first.crosses and first.sender not in self.cast.index:
                self.crossed |= self._any_busy(first, passage.points)
            was_sure = not self.closer.unsure
            before, passage = passage, self.closer.through(stage.phases, passage.points)
            if was_sure and self.closer.unsure:
                self.doubts[self._place_of(way)] = None
            arrows = before.arrows | passage.arrows
            passage = passage._replace(partial=passage.partial or before.partial, arrows=arrows)
            self.any_partial |= passage.partial
            if passage.optional and stage.who is not None:
                opens.add(stage.who)
            if passage.needed and stage.who is not None and way.node and way.node.statement:
                name = self.cast.lifelines[stage.who].name
                self.silent[Step("silent", name, passage.needed, span=way.node.statement.span)] = (
                    None
                )
            if not passage.points and passage.partial:
                found = self._confirm(source, way._replace(stages=way.stages[: number + 1]))
                if found is None:
                    self.doubts[self._place_of(way)] = None
                    return None
                passage = passage._replace(points=found)
            if not passage.points:
                return Attempt(source, way, passage, number)
        return Attempt(source, way, passage, None, frozenset(opens))

    def _place_of(self, way: Way) -> Span:
        statement = way.node and way.node.statement
        return statement.span if statement else way.operand or self.cast.scenario.span

    def _confirm(self, source: RunSet, way: Way) -> tuple[Point, ...] | None:
        """Ask of this one path whether a run passes that the partial set lacks."""
        self._confirmed += 1
        if self._confirmed > _MOST_CONFIRMED:
            return None
        walks = Walks(self.closer, Line([*source.path(), way]), self.rough())
        reach = Reach(walks, self.closer.solver, [ARRIVED])
        if reach.reached(ARRIVED) is False:
            return ()
        witness = reach.witness(ARRIVED)
        return witness and (Point(witness.last.run),)

    def _all_owe(self, attempt: Attempt) -> bool:
        """Whether every run owes the output with which the operand begins."""
        phases = [*stage.phases for stage in attempt.way.stages]
        at, show = next((at, phase) for at, phase in enumerate(phases) if isinstance(phase, Show))
        for run, facts in self.closer.through(phases[:at], attempt.source.points).points:
            world = World(self.closer.solver, facts)
            actor = Actor.of(self.cast, run, show.who, show.rules, world)
            if not actor or not actor.is_busy():
                return False
            for output, more in actor.next_outputs():
                if output is None or world.possible([*more, negate(actor.fit(show, output))]):
                    return False
        self._confirmed += attempt.source.partial
        return True

    def _can_wait(self, attempt: Attempt) -> bool:
        """In a `par`, a machine's own output is put off, as is anything while it owes one."""
        node, stage = attempt.way.node, attempt.stage
        if not node or not isinstance(node.statement, Message | Lifecycle) or node.context.critical:
            return False
        if attempt.blamed != node.statement.span or stage.who is None:
            return False
        sender = node.statement.sender if isinstance(node.statement, Message) else ""
        if stage.output and self.cast.lifelines[stage.who].name == sender:
            return True
        act = Act("settle", stage.who, self.turns.stager.rules(stage.who, node.context))
        return self._any_busy(act, attempt.source.points)

    def _any_busy(self, phase: Act | Arrive, points: Sequence[Point]) -> bool:
        world = World(self.closer.solver)
        actors = (
            Actor.of(self.cast, point.state, phase.who, phase.rules, world) for point in points
        )
        return any(actor and actor.is_busy() for actor in actors)

    def _refuse(self, attempt: Attempt | None) -> None:
        """Report the refusal, and go on with that lifeline's machine out of the way."""
        while attempt and (who := attempt.refuser) is not None:
            self.refusals.setdefault((attempt.blamed, who), attempt)
            self.muted.setdefault(attempt.way.node, {})[who] = None
            source = attempt.source
            attempt = self._attempt(source, muting(self.turns, attempt.way, source.spot, who))
        if attempt and attempt.failed is None:
            self._add(attempt, frozenset(self.cast.index.values()))

    def _add(self, attempt: Attempt, opens: frozenset[int]) -> None:
        source, way, (points, partial, *_) = attempt[:3]
        target = None
        if way.target:
            key = way.target, frozenset(points), partial
            self._merged_partial |= partial and key in self.sets
            if key not in self.sets:
                self.sets[key] = RunSet(way.target, points, partial, (source, way))
                self._queue.append(self.sets[key])
            target = self.sets[key]
        self.ends |= target is None
        for who, arrow in attempt.passage.arrows:
            self.fired[who].add(arrow)
        assert source.edges is not None
        source.edges.append(Edge(way, target, opens))

    def all_edges(self) -> Iterator[tuple[RunSet, Edge]]:
        return ((each, edge) for each in self.sets.values() for edge in each.edges or ())


def _span(way: Way) -> Span:
    assert way.node and way.node.statement
    return way.node.statement.span


def _is_choice(attempt: Attempt) -> bool:
    """Whether it is the choosing machine that cannot give the operand's first output."""
    outputs = [at for at, stage in enumerate(attempt.way.stages) if stage.output]
    return outputs[:1] == [attempt.failed]
