"""Single runs along a graph, as a space to search.

What is seen of a run, such as a broken invariant, counts only if the run goes on to match the
lifeline's next outputs. So a sighting sends a copy of the run ahead as a probe: see `lookahead`.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from invcheck.model.source import Span
from invcheck.search.machine_runs import fault_move, predicates_at
from invcheck.search.matching.closure import Closer
from invcheck.search.matching.edges import Edge, Place, Rough, Skeleton
from invcheck.search.matching.lookahead import (
    FOR_EVER,
    LookAhead,
    Probe,
    ends_look_ahead,
    heads_endless_loop,
)
from invcheck.search.space import Hit, Move, Point
from invcheck.semantics.machine.moments import Rewrite, World
from invcheck.semantics.notes import Note, note_of
from invcheck.semantics.scenario.advancing import advance
from invcheck.semantics.scenario.phases import Act, Arrive, Assume, Phase, Show
from invcheck.semantics.scenario.program import Node
from invcheck.semantics.scenario.runs import Run
from invcheck.semantics.scenario.turns import Spot, Way
from logic.terms import FALSE, TRUE, Term

ARRIVED = "arrived"
"""The goal that a run gets to a place with no way on."""


class Sighting(NamedTuple):
    """A goal that the lifeline `who` may yet excuse, if the facts hold."""

    goal: Hashable
    who: int | None
    run: Run
    facts: tuple[Term, ...] = ()
    shown: tuple[tuple[str, Term], ...] = ()


class Doubtful(NamedTuple):
    """The goal, on a run that may be on no real path."""

    goal: Hashable


class Falls(NamedTuple):
    """The goal that a run falls away inside an `assert`."""

    span: Span
    who: int


class Forbidden(NamedTuple):
    neg: Node


class Walk(NamedTuple):
    """A run at a place, or at phase `at` of an `edge`."""

    place: Place | None
    run: Run
    edge: Edge | None = None
    at: int = 0
    probe: Probe | None = None
    sure: bool = True


Sights = Callable[[Way, Run, World], Iterable[Sighting]]


class Walks:
    """`sights` says what is seen of a run that has just gone a way.

    With `origins` the search starts there instead: each is a run about to take an edge, or one that
    has just taken it, and goes no further except as a probe or into a `neg`. With `watching`, `neg`
    and `assert` are followed, and faults are goals.
    """

    def __init__(
        self,
        closer: Closer,
        skeleton: Skeleton,
        rough: Rough,
        sights: Sights = lambda *_: (),
        *,
        origins: Sequence[tuple[Edge, bool, Point]] | None = None,
        watching: bool = False,
        doubting: bool = True,
    ):
        self.closer = closer
        self.cast = closer.cast
        self.skeleton = skeleton
        self.excused = False
        self._rough = rough
        self._sights = sights
        self._origins = origins
        self._watching = watching
        self._doubting = doubting
        self._look_ahead = LookAhead(closer.cast)

    def rewritten(self, state: Walk, rewrite: Rewrite) -> Walk:
        run, probe = self.cast.rewritten(state.run, rewrite), state.probe
        if probe and probe.shown:
            probe = probe._replace(shown=tuple((n, rewrite(t, None)) for n, t in probe.shown))
        return Walk(state.place, run, state.edge, state.at, probe, state.sure)

    def control(self, state: Walk) -> Hashable:
        configs = tuple([part and part.moment.config for part in state.run.parts])
        return state.place, state.edge, state.at, configs, state.probe and state.probe.goal

    def hints(self, state: Walk) -> Iterable[Term]:
        parts = zip(self.cast.steppers, state.run.parts, strict=True)
        return [*predicates_at(stepper, part.moment) for stepper, part in parts if part]

    def moves(self, state: Walk | None, world: World) -> Iterator[Move]:
        if state is None:
            if self._origins is None:
                yield Move(Walk(self.skeleton.root, self.cast.blank()))
            for edge, taken, (run, facts) in self._origins or ():
                world.symbols += 1
                yield Move(Walk(None, run, edge, len(edge.phases) if taken else 0), facts)
        elif state.edge:
            yield from self._along(state, state.edge, world)
        else:
            yield from self._from_place(state, world)

    def _from_place(self, walk: Walk, world: World) -> Iterator[Move]:
        inner = isinstance(walk.place, Spot) and not isinstance(self.skeleton, Rough)
        edges = (self._rough if inner else self.skeleton).edges(walk.place)
        probe = walk.probe
        if edges == []:
            yield self._hit(probe.goal, probe.shown, walk.sure) if probe else Move(Hit(ARRIVED))
        for edge in edges or ():
            way = edge.way
            if way.node and way.node.kind == "neg" and (probe or not self._watching):
                continue
            sure = walk.sure and (
                not self._doubting or (edge.sure and not self._owes(walk, edge, edges))
            )
            if probe and probe.who in (edge.opens or ()):
                yield self._hit(probe.goal, probe.shown, sure)
            else:
                yield from self._along(Walk(None, walk.run, edge, 0, probe, sure), edge, world)

    def _owes(self, walk: Walk, edge: Edge, edges: Sequence[Edge] | None) -> bool:
        """A skipped `opt` is no path if all runs owe its output, which one run cannot tell."""
        if not edge.way.skips or edge.opens is not None:
            return False
        phases = (phase for other in edges or () if other.way.own for phase in other.phases)
        parts = (walk.run.parts[phase.who] for phase in phases if isinstance(phase, Show))
        return any(part and (part.owed or part.stance == "due") for part in parts)

    def _along(self, walk: Walk, edge: Edge, world: World) -> Iterator[Move]:
        """Go on through the edge's phases for as long as there is one way and no condition."""
        run, probe = walk.run, walk.probe
        notes: tuple[Note, ...] = ()
        for at in range(walk.at, len(edge.phases)):
            phase = edge.phases[at]
            if probe and ends_look_ahead(phase, probe.who):
                yield self._hit(probe.goal, probe.shown, walk.sure, notes=notes)
                return
            if probe or self._watching:
                yield from self._falling(walk._replace(run=run, at=at), edge, world, notes)
            steps = list(advance(self.cast, phase, run, world))
            if world.faults:
                yield from self._faults(walk, phase, run, world, notes)
            if probe and isinstance(phase, Show) and phase.who == probe.who:
                self.excused |= not steps or any(step.facts for step in steps)
                if any(step.optional for step in steps):
                    facts = next(step.facts for step in steps if step.optional)
                    yield self._hit(probe.goal, probe.shown, walk.sure, facts, notes)
                elif edge.opens is None and self._look_ahead.may_be_optional(phase):
                    yield self._hit(probe.goal, probe.shown, False, notes=notes)
            if len(steps) != 1 or steps[0].facts or not steps[0].done:
                for step in steps:
                    after = Walk(None, step.run, edge, at + step.done, probe, walk.sure)
                    yield Move(after, step.facts, (*notes, *step.notes))
                return
            run, notes = steps[0].run, (*notes, *steps[0].notes)
        yield from self._arrived(
            Walk(edge.target, run, None, 0, probe, walk.sure), edge, world, notes
        )

    def _arrived(
        self, walk: Walk, edge: Edge, world: World, notes: tuple[Note, ...]
    ) -> Iterator[Move]:
        node, probe = edge.way.node, walk.probe
        forbidding = node and (node if node.kind == "neg" else node.context.forbidding)
        inside = forbidding or (isinstance(edge.target, Spot) and _is_forbidden(edge.target))
        if probe:
            recurs = heads_endless_loop(edge) and self.skeleton.recurs(edge.target)
            probe = probe._replace(turns=probe.turns + (recurs is not False))
            if edge.target is None or probe.turns >= FOR_EVER:
                sure = walk.sure and recurs is not None
                yield self._hit(probe.goal, probe.shown, sure, notes=notes)
            else:
                yield Move(walk._replace(probe=probe), (), notes)
            return
        if edge.target is None:
            yield self._hit(
                Forbidden(forbidding) if forbidding else ARRIVED, (), walk.sure, notes=notes
            )
        elif inside or self._origins is None:
            yield Move(walk, (), notes)
        for goal, who, run, facts, shown in (
            () if inside else self._sights(edge.way, walk.run, world)
        ):
            if who is None or not self._look_ahead.may_excuse(who, edge.way.target):
                yield self._hit(goal, shown, walk.sure, facts, notes)
            else:
                yield Move(walk._replace(run=run, probe=Probe(goal, who, shown)), facts, notes)

    def _falling(
        self, walk: Walk, edge: Edge, world: World, notes: tuple[Note, ...]
    ) -> Iterator[Move]:
        """A probe counts if it falls away, but not at its own output. So does a run in `assert`."""
        number = edge.stage_at[walk.at]
        stages, node, probe = edge.way.stages, edge.way.node, walk.probe
        stage = stages[number]
        begins = walk.at == 0 or edge.stage_at[walk.at - 1] != number
        if (
            not begins
            or not node
            or any(part and part.stance in ("seeking", "roaming") for part in walk.run.parts)
        ):
            return
        if probe:
            given = isinstance(stage.phases[-1], Assume) and isinstance(stage.phases[0], Act)
            if not given and (stage.who is None or (stage.output and stage.who == probe.who)):
                return
            goal, shown = probe.goal, probe.shown
        elif (
            node.context.asserted and stage.who is not None and node.statement and node.kind == "do"
        ):
            goal, shown = Falls(node.statement.span, stage.who), ()
        else:
            return
        _, falling = self.closer.falls(stage.phases, walk.run, world)
        if falling is None:
            yield self._hit(goal, shown, False, notes=notes)
        elif falling is not FALSE and world.possible([falling]):
            yield self._hit(goal, shown, walk.sure, () if falling is TRUE else (falling,), notes)

    def _faults(
        self, walk: Walk, phase: Phase, run: Run, world: World, notes: tuple[Note, ...]
    ) -> Iterator[Move]:
        faults, world.faults = world.faults, []
        for fault in faults if self._watching and not walk.probe else ():
            story = notes
            if world.tracing and isinstance(phase, Act | Show | Arrive):
                part = run.parts[phase.who]
                story += (
                    note_of(self.cast.steppers[phase.who], part and part.moment, fault.outcome),
                )
            move = fault_move(fault, story)
            yield move if walk.sure else move._replace(state=Hit(Doubtful(move.state.goal)))

    def _hit(
        self,
        goal: Hashable,
        shown: tuple[tuple[str, Term], ...],
        sure: bool,
        facts: tuple[Term, ...] = (),
        notes: tuple[Note, ...] = (),
    ) -> Move:
        return Move(Hit(goal, shown) if sure else Hit(Doubtful(goal)), facts, notes)


def _is_forbidden(spot: Spot) -> bool:
    position = spot.position
    node = position if position is None or isinstance(position, Node) else position.node
    return bool(node and node.context.forbidding)
