"""A path of symbolic states to a run with values, each step of which the plain evaluator checks."""

from collections.abc import Sequence
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from invcheck.model.findings import Step
from invcheck.search.canonical import opened, shape_of, slots_of, with_terms
from invcheck.search.folding import folded
from invcheck.search.space import Hit, Point, Space, State, rewritten
from invcheck.semantics.machine.moments import OPEN, World
from logic.fold import equal, substitute
from logic.solver import Solver
from logic.solver.solver import Model
from logic.sorts import INT, REAL, Value
from logic.terms import FALSE, Const, Term, Var, variables_in


class Jump(NamedTuple):
    """The last `length` moves happen `times` more times, and end at `point`."""

    point: Point
    times: int
    length: int


class Witness(NamedTuple):
    trace: tuple[Step, ...]
    values: dict[str, Value]
    last: State
    """The state from which the goal is hit, with values."""


class _Gone(Exception):
    """The path cannot be replayed."""


Memory = dict[tuple[Point | None, State], tuple[State, list[Step]]]
"""Steps of one space that have been replayed already."""


def replayed(
    space: Space, path: Sequence[Point | Jump], solver: Solver, memory: Memory | None = None
) -> Witness | None:
    """Work backwards: values for each state are chosen to lead to those chosen for the next."""
    replay = _Replay(space, solver)
    memory = {} if memory is None else memory
    points = [each.point if isinstance(each, Jump) else each for each in path]
    try:
        target = replay.instance(points[-1])
        shown = target.shown if isinstance(target, Hit) else ()
        values = {name: term.value for name, term in shown if isinstance(term, Const)}
        moves: list[list[Step] | Jump] = []
        states = []
        for at in reversed(range(len(path))):
            each = path[at]
            if isinstance(each, Jump):
                moves.append(each)
                target = replay.instance(points[at - 1])
            else:
                key = points[at - 1] if at else None, target
                if key not in memory:
                    memory[key] = replay.step_back(*key)
                target, steps = memory[key]
                moves.append(steps)
            states.append(target)
    except _Gone:
        return None
    return Witness(_joined(moves[::-1]), values, states[0])


def _joined(moves: list[list[Step] | Jump]) -> tuple[Step, ...]:
    steps: list[Step] = []
    for at, move in enumerate(moves):
        if isinstance(move, Jump):
            turn = moves[at - move.length : at]
            length = sum(len(each) for each in turn if isinstance(each, list))
            steps.append(Step("repeat", times=move.times, length=length))
        else:
            steps += move
    return folded(steps)


class _Replay:
    def __init__(self, space: Space, solver: Solver):
        self.space = space
        self.solver = solver
        self.rewriter = partial(rewritten, space)

    def instance(self, point: Point) -> State:
        terms = self._terms(point.state)
        return with_terms(point.state, self._evaluated(terms, point.facts, terms), self.rewriter)

    def step_back(self, source: Point | None, target: State) -> tuple[State, list[Step]]:
        facts = source.facts if source else ()
        world = World(self.solver, facts, tracing=True)
        state = opened(source.state, self.rewriter, world) if source else None
        wanted, shape = self._terms(target), shape_of(target, self.rewriter)
        for move in self.space.moves(state, world):
            if type(move.state) is not type(target) or shape_of(move.state, self.rewriter) != shape:
                continue
            pairs = zip(self._terms(move.state), wanted, strict=True)
            meets = [equal(own, aim) for own, aim in pairs if OPEN not in (own, aim)]
            if FALSE in meets:
                continue
            conditions = [*facts, *move.facts, *meets]
            noted = [*note.terms() for note in move.notes]
            before = self._terms(state) if source else []
            try:
                values = self._evaluated([*before, *noted], conditions, noted)
            except _Gone:
                continue
            pairs = zip(noted, values[len(before) :], strict=True)
            value_of = {term: value.value for term, value in pairs if isinstance(value, Const)}
            steps = [note.filled(value_of.__getitem__) for note in move.notes]
            return (with_terms(state, values, self.rewriter) if source else None), steps
        raise _Gone

    def _evaluated(
        self, terms: list[Term], facts: Sequence[Term], needed: list[Term]
    ) -> list[Term]:
        """The terms' values in a model of the facts. What is not pinned or needed stays open."""
        model = self.solver.model(facts, variables_in(*facts, *needed))
        if model is None:
            raise _Gone
        if any(type(value) is Fraction for value in model.values()):
            model = self._whole(facts, model) or model
        values: dict[Var, Term] = {var: Const(value, var.sort) for var, value in model.items()}
        for term in terms:
            if not isinstance(term, Var):
                for var in term.variables:
                    values.setdefault(var, Const(var.sort.plainest(), var.sort))
        results = [substitute(term, values) for term in terms]
        return [result if isinstance(result, Const) else OPEN for result in results]

    def _whole(self, facts: Sequence[Term], model: Model) -> Model | None:
        """Values with no fractions, which hold whatever type an undeclared number really has."""
        wholes = {v: Var(v.name, INT) for v in model if v.sort == REAL}
        found = self.solver.model([substitute(fact, wholes) for fact in facts])
        return found and {var: found.get(wholes.get(var, var), model[var]) for var in model}

    def _terms(self, state: State) -> list[Term]:
        return [term for term, _ in slots_of(state, self.rewriter)]
