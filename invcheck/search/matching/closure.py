"""Taking a set of runs through phases, with all the silent steps that they may need."""

from collections import defaultdict, deque
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from invcheck.search.canonical import canonical, is_pinned, opened, pin, slots_of
from invcheck.search.machine_runs import Broken
from invcheck.search.space import Point
from invcheck.semantics.machine.moments import TooComplex, World
from invcheck.semantics.scenario.advancing import advance
from invcheck.semantics.scenario.phases import Act, Advance, Arrive, Phase, Show
from invcheck.semantics.scenario.runs import Cast, Run
from logic.fold import all_of, any_of, exists, negate, substitute
from logic.graphs import reachable
from logic.solver import Solver
from logic.terms import Const, Term, independent_parts, variables_in

_WORK_A_RUN = 12
_FEW_RUNS = 24
"""A run that can pass mostly does so within these, however far else it could go."""


class Passage(NamedTuple):
    """The runs that passed. It is `partial` if there may be more.

    `stuck` are all the runs seen at the last phase. `optional` says that an optional step led to an
    output, and `needed` names an optional step if no run passed without one. `arrows` are the
    transitions, each with its lifeline, that led to the runs that passed.
    """

    points: tuple[Point, ...]
    partial: bool = False
    stuck: tuple[Point, ...] = ()
    optional: bool = False
    needed: str = ""
    arrows: frozenset[tuple[int, int]] = frozenset()


class Closer:
    """`most` bounds the runs seen at one phase, and `spent` counts the work so far.

    It is `unsure` once the solver has given out, and `conditional` once a step has had facts.
    """

    def __init__(self, cast: Cast, solver: Solver, most: int):
        self.cast = cast
        self.solver = solver
        self.most = most
        self.spent = 0
        self.unsure = self.conditional = False
        self.faults: dict[Broken, None] = {}
        self._steps: dict[tuple[type, Phase, Point], list[tuple[Point, Advance]] | None] = {}
        self._symbolic: set[Run] = set()

    def through(self, phases: Sequence[Phase], points: Iterable[Point], most: int = 0) -> Passage:
        passage = Passage(tuple(points))
        for phase in phases:
            if passage.points:
                passage = self._close(phase, passage, most or self.most)
        return passage

    def falls(self, phases: Sequence[Phase], run: Run, world: World) -> tuple[Run, Term | None]:
        """The run with symbols for its open values, and the condition on which it cannot pass."""
        run = opened(run, self.cast.rewritten, world)
        terms = [term for term, _ in slots_of(run, self.cast.rewritten)]
        own = [var for var in variables_in(*terms, *world.facts) if not is_pinned(var)]
        pins = {var: pin(f"held{at}", var.sort) for at, var in enumerate(own)}
        held = self.cast.rewritten(run, lambda term, _: substitute(term, pins))
        start = Point(held, tuple(substitute(fact, pins) for fact in world.facts))
        self.adopt(start)
        for most in (_FEW_RUNS, self.most):
            passage = self.through(phases, [start], most)
            falling = negate(any_of(self.on_pinned(point.facts) for point in passage.points))
            if not passage.partial or self.solver.possible([*start.facts, falling]) is False:
                return run, substitute(falling, {held: var for var, held in pins.items()})
        return run, None

    def on_pinned(self, facts: Iterable[Term]) -> Term:
        """What the facts say of the pinned symbols, whatever the others are."""
        formula = all_of(
            fact
            for part in independent_parts(facts)
            if any(map(is_pinned, variables_in(*part))) or not self.solver.possible(part)
            for fact in part
        )
        return exists([var for var in variables_in(formula) if not is_pinned(var)], formula)

    def adopt(self, point: Point) -> None:
        """Take note of a point that did not come from here."""
        if not all(type(t) is Const for t, _ in slots_of(point.state, self.cast.rewritten)):
            self._symbolic.add(point.state)

    def _close(self, phase: Phase, before: Passage, most: int) -> Passage:
        """Runs that need no optional step go first, so that `needed` is known at the end."""
        seen = dict.fromkeys(before.points, "")
        pending = deque(before.points)
        passed: dict[Point, str] = {}
        partial, optional = before.partial, before.optional
        into: dict[Point | None, list[tuple[Point, Advance]]] = defaultdict(list)
        limit = self.spent + _WORK_A_RUN * (most + len(before.points))
        while pending and len(seen) <= most + len(before.points) and self.spent < limit:
            point = pending.popleft()
            steps = self._step(phase, point)
            partial |= steps is None
            for after, step in steps or ():
                cause = seen[point] or step.silent
                into[None if step.done else after].append((point, step))
                if step.done:
                    optional |= step.optional
                    passed[after] = cause and passed.get(after, cause)
                elif after not in seen:
                    seen[after] = cause
                    (pending.append if step.silent or cause else pending.appendleft)(after)
        self.spent += len(seen)
        needed = next(iter(passed.values()), "") if all(passed.values()) else ""
        partial |= bool(pending)
        arrows = before.arrows | _arrows_toward(phase, into)
        return Passage(
            tuple(passed), partial, tuple(seen), optional, needed or before.needed, arrows
        )

    def _step(self, phase: Phase, point: Point) -> list[tuple[Point, Advance]] | None:
        key = type(phase), phase, point
        if key not in self._steps:
            try:
                self._steps[key] = self._new_step(phase, point)
            except TooComplex:
                self._steps[key] = None
        return self._steps[key]

    def _new_step(self, phase: Phase, point: Point) -> list[tuple[Point, Advance]]:
        world, asked = World(self.solver, point.facts), self.solver.spent
        advances = list(advance(self.cast, phase, point.state, world))
        plain = not (world.symbols or point.facts or point.state in self._symbolic)
        steps = []
        for step in advances:
            if plain:
                steps.append((Point(step.run), step))
                continue
            for after in canonical(
                step.run, (*point.facts, *step.facts), self.cast.rewritten, world
            ):
                self.adopt(after)
                self.spent += 2 + sum(fact.size for fact in after.facts) // 8
                steps.append((after, step))
        self.spent += self.solver.spent - asked
        self.unsure |= world.unsure
        self.conditional |= any(step.facts for step in advances)
        self.faults.update((Broken(f.rule, f.span, f.subject), None) for f in world.faults)
        return steps


def _arrows_toward(
    phase: Phase, into: Mapping[Point | None, list[tuple[Point, Advance]]]
) -> frozenset[tuple[int, int]]:
    """The transitions on the way to the phase's end, apart from those before a `given`."""
    if not isinstance(phase, Act | Show | Arrive) or (
        isinstance(phase, Act) and phase.kind == "roam"
    ):
        return frozenset()
    useful = reachable([None], lambda point: (earlier for earlier, _ in into.get(point, ())))
    steps = (step for point in useful for _, step in into.get(point, ()))
    return frozenset((phase.who, arrow) for step in steps for arrow in step.arrows)
