"""Points from which a machine's urgent steps can never stop."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple

from invcheck.search.machine_runs import Broken, Urgent
from invcheck.search.reach import LONG_SEARCH, Reach, scaled
from invcheck.search.replay import Jump
from invcheck.search.space import Point
from logic.fold import all_of, any_of, exists, fold, negate, sides_of, substitute
from logic.graphs import components, cycles
from logic.terms import FALSE, ONE, TRUE, App, Term, conjuncts
lazy from invcheck.search.abstraction import Edge
lazy from invcheck.search.proof import Proof


class Cycle(NamedTuple):
    """Transitions that go round. With no `path` to it, it is not known whether they ever stop."""

    arrows: tuple[int, ...]
    path: Sequence[Point | Jump] | None


def endless_cycles(reach: Reach) -> list[Cycle]:
    """`reach` must be of a machine's runs, with links."""
    frontier = reach.frontier
    if not frontier.finished and not reach.proof:
        frontier.advance(scaled(LONG_SEARCH, reach.solver))
    urgent = {
        point: links
        for point, links in frontier.links.items()
        if any(isinstance(tag, Urgent) for _, tag in links)
    }
    found = [Cycle(arrows, frontier.path_to(points[0])) for points, arrows in _traps(urgent)]
    if found or frontier.finished:
        return found
    return _in_graph(reach, reach.proof) if reach.proof else [Cycle((), None)]


def _traps[Node: Hashable](
    links: Mapping[Node, Sequence[tuple[Node, Hashable]]],
) -> Iterable[tuple[list[Node], tuple[int, ...]]]:
    """The cycles with no way out: neither to rest nor to anywhere else."""

    def onward(node: Node) -> list[Node]:
        return [after for after, tag in links.get(node, ()) if tag is not None]

    for nodes in components(list(links), onward):
        inside = set(nodes)
        if all(node in links and inside.issuperset(onward(node)) for node in nodes):
            tags = [tag for node in nodes for _, tag in links[node] if isinstance(tag, Urgent)]
            yield nodes, tuple(sorted({*tag.arrows for tag in tags}))


def _in_graph(reach: Reach, proof: Proof) -> list[Cycle]:
    graph = proof.graph
    known = proof.invariants_of(graph)
    edges = [
        edge
        for edge in graph.edges
        if edge.tag and reach.solver.possible([known[edge.source], edge.condition]) is not False
    ]
    links = defaultdict(list)
    for edge in edges:
        links[edge.source].append((edge.target, edge.tag))
    traps = [(set(nodes), arrows) for nodes, arrows in _traps(dict(links))]
    loops = traps or _unranked(edges, known, proof)
    return [Cycle(arrows, _way_in(nodes, known, reach, proof)) for nodes, arrows in loops]


def _way_in(
    nodes: set[int], known: dict[int, Term], reach: Reach, proof: Proof
) -> Sequence[Point | Jump] | None:
    """A path into these locations, with values for which there is no way out again."""
    graph = proof.graph
    own = [
        edge
        for edge in graph.edges
        if edge.source in nodes and (edge.tag or isinstance(graph.goal_at(edge.target), Broken))
    ]

    def escapes(edge: Edge, region: Term) -> bool:
        stays = substitute(region, graph.arrival(edge)) if edge.target in nodes else FALSE
        facts = known[edge.source], region, edge.condition, negate(stays)
        return proof.solver.possible(facts) is not False

    shared = set.intersection(*(set(graph.locations[at].parameters) for at in nodes))
    tests = (side for edge in own for part in conjuncts(edge.condition) for side in sides_of(part))
    regions = dict.fromkeys([TRUE, *(test for test in tests if test.variables <= shared)])
    inside = {graph.locations[at]: at for at in nodes}
    for region in (each for each in regions if not any(escapes(edge, each) for edge in own)):
        for point in reach.frontier.links:
            location, _, values = proof.location_of(point)
            if location in inside:
                given = dict(zip(location.parameters, values, strict=True))
                facts = *point.facts, substitute(all_of((known[inside[location]], region)), given)
                if proof.solver.possible(facts):
                    return [*reach.frontier.path_to(point)[:-1], Point(point.state, facts)]
        if path := proof.path_into({at: all_of((known[at], region)) for at in nodes}):
            return path
    return None


def _unranked(
    edges: list[Edge], known: dict[int, Term], proof: Proof
) -> Iterable[tuple[set[int], tuple[int, ...]]]:
    """The cycles that are left after removing what can always stop, or can only turn so often."""
    while True:
        following = defaultdict(list)
        for edge in edges:
            following[edge.source].append(edge.target)
        loops = [set(nodes) for nodes in cycles(following)]
        for nodes in loops:
            inner = [edge for edge in edges if edge.source in nodes and edge.target in nodes]
            leaving = [edge for edge in edges if edge.source in nodes and edge.target not in nodes]
            spent = [edge for edge in inner if _can_leave(edge.source, leaving, known, proof)]
            spent = spent or [edge for edge in inner if _is_ranked(edge, inner, known, proof)]
            if spent:
                edges = [edge for edge in edges if edge not in spent]
                break
        else:
            for nodes in loops:
                tags = [e.tag for e in edges if e.source in nodes and isinstance(e.tag, Urgent)]
                yield nodes, tuple(sorted({*tag.arrows for tag in tags}))
            return


def _can_leave(source: int, leaving: list[Edge], known: dict[int, Term], proof: Proof) -> bool:
    ways = (exists(proof.graph.own_symbols(e), e.condition) for e in leaving if e.source == source)
    way_out = any_of(ways)
    return way_out is not FALSE and proof.solver.possible([known[source], negate(way_out)]) is False


def _is_ranked(edge: Edge, inner: list[Edge], known: dict[int, Term], proof: Proof) -> bool:
    """Whether the edge's condition bounds a number that it lowers, and that no other raises."""

    def falls(measure: Term, other: Edge) -> bool:
        arrival = proof.graph.arrival(other)
        if not measure.variables <= arrival.keys():
            return False
        after = substitute(measure, arrival)
        rises = fold(">", (fold("+", (after, ONE)) if other is edge else after, measure))
        return (
            proof.solver.possible([all_of((known[other.source], other.condition, rises))]) is False
        )

    for fact in conjuncts(all_of((edge.condition, known[edge.source]))):
        if isinstance(fact, App) and fact.op in ("<", "<=", ">", ">="):
            larger, smaller = fact.args if fact.op[0] == ">" else fact.args[::-1]
            measure = fold("+", (larger, fold("neg", (smaller,))))
            if all(falls(measure, other) for other in inner):
                return True
    return False
