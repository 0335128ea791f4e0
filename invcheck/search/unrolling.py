"""Looking for a path to a goal with Z3, a bounded number of edges deep.

A loop that only adds constants counts as one edge however often it turns, so a fault a million
turns deep is as near as any other.
"""

from collections.abc import Iterator, Sequence
from itertools import islice, product
from typing import NamedTuple

from invcheck.search.abstraction import START, Edge, Graph
from invcheck.search.replay import Jump
from invcheck.search.space import Goal, Point
from logic.fold import (
    all_of,
    any_of,
    equal,
    fold,
    linear_form,
    negate,
    number_of,
    sides_of,
    substitute,
)
from logic.graphs import reachable
from logic.solver import Solver
from logic.sorts import BOOL, INT, Number
from logic.terms import App, Const, Term, Var, conjuncts, variables_in

_DEPTHS = (3, 8, 24, 72, 216)
_MOST_PLACED = 4_000
_LEAST_TURNS = 5
_MOST_SIDES = 4
_TURNS = Var("#turns", INT)


class _Placed(NamedTuple):
    """An edge at one depth. If it has `strides`, it is taken `_TURNS` times over."""

    edge: Edge
    depth: int
    strides: dict[Var, Number] | None

    def at_depth(self, term: Term) -> Term:
        names: dict[Var, Term] = {
            var: _dated(var, self.depth, self.edge.source) for var in term.variables
        }
        return substitute(term, names, folding=False)


def _dated(var: Var, depth: int, location: int) -> Var:
    return Var(f"{var.name}@{depth}@{location}", var.sort)


def toward(graph: Graph, goal: Goal) -> Graph:
    """The part of the graph from which the goal can be reached."""
    sources: dict[int, list[int]] = {}
    for edge in graph.edges:
        sources.setdefault(edge.target, []).append(edge.source)
    ends = [location for location in sources if graph.goal_at(location) == goal]
    useful = set(reachable(ends, lambda location: sources.get(location, ())))
    return graph._replace(edges=[edge for edge in graph.edges if edge.target in useful])


def path_to_goal(graph: Graph, solver: Solver) -> list[Point | Jump] | bool | None:
    """A path in a graph with one goal; `False` if there is surely none, and `None` if unknown."""
    leaving: dict[int, list[tuple[Edge, dict[Var, Number] | None]]] = {}
    for edge in graph.edges:
        ways = leaving.setdefault(edge.source, [])
        ways.append((edge, None))
        if edge.source == edge.target:
            ways += [(e, strides) for e in _one_sided(edge) if (strides := _strides(graph, e))]
    placed: list[_Placed] = []
    layer = [START]
    for depth in range(_DEPTHS[-1]):
        following = [
            _Placed(e, depth, strides) for at in layer for e, strides in leaving.get(at, ())
        ]
        placed += following
        layer = list(dict.fromkeys(each.edge.target for each in following))
        last = not layer or len(placed) > _MOST_PLACED
        if last or depth + 1 in _DEPTHS:
            chosen = _solved(graph, placed, solver)
            if isinstance(chosen, list):
                return _path(graph, chosen, solver)
            if last or chosen is None:
                return False if chosen is False and not layer else None
    return None


def _one_sided(edge: Edge) -> Iterator[Edge]:
    """The edge for each side that a number can be on of one that it must differ from."""
    cases = product(*map(sides_of, conjuncts(edge.condition)))
    return (edge._replace(condition=all_of(case)) for case in islice(cases, _MOST_SIDES))


def _strides(graph: Graph, edge: Edge) -> dict[Var, Number] | None:
    """What each turn adds, if the loop may turn between any two turns that its condition allows."""
    strides = {}
    for parameter, value in graph.arrival(edge).items():
        if value is not parameter:
            stride = value.sort.numeric and number_of(fold("+", (value, App("neg", (parameter,)))))
            if not stride:
                return None
            strides[parameter] = stride
    moving = [part for part in conjuncts(edge.condition) if not part.variables.isdisjoint(strides)]
    return strides if all(map(_is_convex, moving)) else None


def _is_convex(fact: Term) -> bool:
    if not isinstance(fact, App) or fact.op not in ("<", "<=", ">", ">="):
        return False
    return all(isinstance(part, Var) for side in fact.args for part in linear_form(side)[0])


def _after(strides: dict[Var, Number], turns: Term) -> dict[Var, Term]:
    return {v: fold("+", (v, fold("*", (Const(stride), turns)))) for v, stride in strides.items()}


def _effect(graph: Graph, placed: _Placed) -> Term:
    edge, depth, strides = placed
    condition, arrival = edge.condition, graph.arrival(edge)
    if strides:
        last = substitute(condition, _after(strides, fold("+", (_TURNS, Const(-1)))))
        condition = all_of((fold(">=", (_TURNS, Const(_LEAST_TURNS))), condition, last))
        arrival |= _after(strides, _TURNS)
    arrives = (
        equal(_dated(v, depth + 1, edge.target), placed.at_depth(t)) for v, t in arrival.items()
    )
    return all_of((placed.at_depth(condition), *arrives))


def _solved(graph: Graph, placed: list[_Placed], solver: Solver) -> list[_Placed] | bool | None:
    flags = [Var(f"#taken{at}", BOOL) for at in range(len(placed))]
    arriving: dict[tuple[int, int], list[int]] = {}
    for at, each in enumerate(placed):
        arriving.setdefault((each.depth + 1, each.edge.target), []).append(at)
    ends = [at for at, each in enumerate(placed) if graph.goal_at(each.edge.target) is not None]
    formula = [any_of(flags[at] for at in ends)]
    for flag, each in zip(flags, placed, strict=True):
        earlier = [flags[at] for at in arriving.get((each.depth, each.edge.source), ())]
        needs = [_effect(graph, each), *([any_of(earlier)] if each.depth else [])]
        formula.append(any_of((negate(flag), all_of(needs))))
    model = solver.sample(all_of(formula), flags) if ends else False
    if not isinstance(model, dict):
        return model
    chosen: list[_Placed] = []
    while ends:
        chosen.append(placed[next(at for at in ends if model[flags[at]])])
        ends = arriving.get((chosen[-1].depth, chosen[-1].edge.source), [])
    return chosen[::-1]


def _path(graph: Graph, chosen: list[_Placed], solver: Solver) -> list[Point | Jump] | None:
    effects = [_effect(graph, each) for each in chosen]
    model = solver.model(effects, variables_in(*effects))
    if model is None:
        return None
    walker = _Walker(graph)
    for each in chosen:
        symbols = [_TURNS, *(var for hop in each.edge.hops for var in graph.own_symbols(hop))]
        walker.values |= {
            var: Const(
                model.get(_dated(var, each.depth, each.edge.source), var.sort.plainest()), var.sort
            )
            for var in symbols
        }
        walker.walk(each.edge.hops)
        if each.strides:
            walker.walk(each.edge.hops)
            walker.jump(each.edge, each.strides)
            walker.walk(each.edge.hops)
    return walker.path


class _Walker:
    """Turns edges and values for their symbols into the states that they pass through."""

    def __init__(self, graph: Graph):
        self.graph = graph
        self.values: dict[Var, Term] = {}
        self.path: list[Point | Jump] = []

    def walk(self, hops: Sequence[Edge]) -> None:
        for hop in hops:
            self._set(self.graph.arrival(hop))
            self.path.append(self._point(hop.target))

    def jump(self, edge: Edge, strides: dict[Var, Number]) -> None:
        times = int(number_of(self.values[_TURNS]) or 0) - 3
        self._set(_after(strides, Const(times)))
        self.path.append(Jump(self._point(edge.target), times, len(edge.hops)))

    def _set(self, terms: dict[Var, Term]) -> None:
        self.values |= {var: substitute(term, self.values) for var, term in terms.items()}

    def _point(self, location: int) -> Point:
        """The parameters stay symbols, so that the space makes the moves that the graph has."""
        point, parameters = self.graph.locations[location]
        assert point
        return Point(point.state, (*point.facts, *(equal(p, self.values[p]) for p in parameters)))


def goals_of(graph: Graph) -> Iterator[Goal]:
    return (goal for edge in graph.edges if (goal := graph.goal_at(edge.target)) is not None)
