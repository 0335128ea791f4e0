"""A space as a finite graph: control in its locations, and unbounded data on its edges.

Each edge comes from running the space's own moves on symbols, so nothing is defined twice.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable
from functools import partial
from itertools import count
from typing import NamedTuple

from invcheck.search.canonical import (
    SMALL,
    Rewriter,
    canonical,
    is_pinned,
    pin,
    slots_of,
    with_terms,
)
from invcheck.search.space import Goal, Hit, Point, Space, State, rewritten
from invcheck.semantics.machine.moments import OPEN, TooComplex, World
from logic.fold import all_of, substitute
from logic.graphs import cycles
from logic.solver import Solver
from logic.sorts import Sort
from logic.terms import FALSE, Const, Term, Var, independent_parts, variables_in

START = 0
"""The location from which the first states are reached. It has no parameters."""


_MOST_IN_A_LOOP = 36
_MOST_VARIANTS = 16


class Location(NamedTuple):
    """A point whose unbounded values are all `parameters`."""

    point: Point | None
    parameters: tuple[Var, ...] = ()


class Edge(NamedTuple):
    """`condition` and `values`, one for each of the target's parameters, are over the source's
    parameters and symbols of the edge's own. An edge that stands for a path lists its `hops`."""

    source: int
    target: int
    condition: Term
    values: tuple[Term, ...]
    tag: Hashable = None
    hops: tuple[Edge, ...] = ()


class Graph(NamedTuple):
    """In a graph that is `bare`, what is known of wide numbers is on the edges only."""

    locations: list[Location]
    edges: list[Edge]
    bare: bool = False

    def goal_at(self, location: int) -> Goal | None:
        point = self.locations[location].point
        return point.state.goal if point and type(point.state) is Hit else None

    def own_symbols(self, edge: Edge) -> list[Var]:
        parameters = self.locations[edge.source].parameters
        return [var for var in variables_in(edge.condition, *edge.values) if var not in parameters]

    def arrival(self, edge: Edge) -> dict[Var, Term]:
        return dict(zip(self.locations[edge.target].parameters, edge.values, strict=True))


def generalised(
    point: Point, rewriter: Rewriter, *, bare: bool
) -> tuple[Location, Term, tuple[Term, ...]]:
    """The point's location, with the condition and the values that lead there.

    A symbol stays in the location if it sits alone in its variable, with facts only among its like.
    """
    slots = slots_of(point.state, rewriter)
    uses = Counter(var for term, _ in slots for var in term.variables)
    alone = {t for t, _ in slots if isinstance(t, Var) and uses[t] == 1 and not is_pinned(t)}
    if type(point.state) is Hit:
        alone = set()
    staying, leaving = [], []
    for part in independent_parts(point.facts):
        variables = all_of(part).variables
        if variables <= alone and not (bare and any(map(_is_wide, variables))):
            staying += part
        else:
            leaving += part
            alone -= variables
    terms, parameters, values = [], [], []
    for at, (term, sort) in enumerate(slots):
        if term is OPEN or term in alone or _is_control(term, sort, point):
            terms.append(term)
        else:
            parameters.append(pin(str(at), sort or term.sort.unbounded()))
            terms.append(parameters[-1])
            values.append(term)
    staying_at = ((at, t) for at, t in enumerate(terms) if isinstance(t, Var) and t in alone)
    names: dict[Var, Term] = {var: Var(f"#{at}", var.sort) for at, var in staying_at}
    state = with_terms(point.state, (substitute(term, names) for term in terms), rewriter)
    facts = sorted((substitute(fact, names, folding=False) for fact in staying), key=str)
    return Location(Point(state, tuple(facts)), tuple(parameters)), all_of(leaving), tuple(values)


def _is_wide(var: Var) -> bool:
    return (var.sort.numeric or var.sort.kind == "map") and not var.sort.values(SMALL)


def _is_control(term: Term, sort: Sort | None, point: Point) -> bool:
    if not isinstance(term, Const):
        return False
    listed = sort and sort.values(SMALL) and type(point.state) is not Hit
    return bool(listed) or not (term.sort.numeric or term.sort.kind == "map")


def abstracted(space: Space, solver: Solver, budget: int, *, bare: bool = False) -> Graph | None:
    """The graph, unless it has more edges than the budget allows.

    Facts that keep changing, as a countdown's do, would give ever new locations. It is then `bare`.
    """
    rewriter = partial(rewritten, space)
    graph = Graph([Location(None)], [], bare)
    variants: Counter[State] = Counter()
    numbers = {graph.locations[START]: START}
    fresh, asked = count(), solver.spent
    for source, (point, _) in enumerate(graph.locations):
        if point and type(point.state) is Hit:
            continue
        facts = point.facts if point else ()
        world = World(solver, facts)
        try:
            arrivals = [
                (generalised(each, rewriter, bare=bare), move.tag)
                for move in space.moves(point.state if point else None, world)
                for each in canonical(move.state, (*facts, *move.facts), rewriter, world)
            ]
        except TooComplex:
            return None
        for (location, condition, values), tag in dict.fromkeys(arrivals):
            if location not in numbers:
                numbers[location] = len(graph.locations)
                graph.locations.append(location)
                if not bare and location.point and location.point.facts:
                    variants[location.point.state] += 1
                    if variants[location.point.state] > _MOST_VARIANTS:
                        return abstracted(space, solver, budget, bare=True)
            own = (var for var in variables_in(condition, *values) if not is_pinned(var))
            names: dict[Var, Term] = {var: Var(f"#own{next(fresh)}", var.sort) for var in own}
            renamed = [substitute(term, names, folding=False) for term in (condition, *values)]
            graph.edges.append(Edge(source, numbers[location], renamed[0], tuple(renamed[1:]), tag))
        if len(graph.edges) + (solver.spent - asked) // 8 > budget:
            return None
    return graph


def compressed(graph: Graph, keep: Callable[[int], bool] = lambda _: False) -> Graph:
    """Join edges through each location but the goals, where that does not add edges.

    In a loop it may add some, since only a loop of one edge can be accelerated.
    """
    edges = dict(enumerate(edge._replace(hops=(edge,)) for edge in graph.edges))
    numbers = count(len(edges))
    into: dict[int, dict[int, None]] = defaultdict(dict)
    out_of: dict[int, dict[int, None]] = defaultdict(dict)
    for number, edge in edges.items():
        into[edge.target][number] = out_of[edge.source][number] = None
    following = {at: [edges[number].target for number in out] for at, out in out_of.items()}
    looping = {*cycle for cycle in cycles(following)}
    for location in range(1, len(graph.locations)):
        ins, outs = list(into[location]), list(out_of[location])
        if graph.goal_at(location) is not None or keep(location) or set(ins) & set(outs):
            continue
        allowed = max(len(ins) + len(outs), _MOST_IN_A_LOOP if location in looping else 0)
        if len(ins) * len(outs) > allowed:
            continue
        joined = [_joined(graph, edges[first], edges[second]) for first in ins for second in outs]
        if any(edge.condition.size + sum(v.size for v in edge.values) > 400 for edge in joined):
            continue
        for number in (*ins, *outs):
            edge = edges.pop(number)
            del into[edge.target][number], out_of[edge.source][number]
        for edge in joined:
            if edge.condition is not FALSE:
                edges[number := next(numbers)] = edge
                into[edge.target][number] = out_of[edge.source][number] = None
    distinct = {edge[:4]: edge for edge in reversed(edges.values())}
    return graph._replace(edges=list(reversed(distinct.values())))


def _joined(graph: Graph, first: Edge, second: Edge) -> Edge:
    arrival = graph.arrival(first)
    condition = all_of((first.condition, substitute(second.condition, arrival)))
    values = tuple(substitute(value, arrival) for value in second.values)
    return Edge(first.source, second.target, condition, values, None, first.hops + second.hops)
