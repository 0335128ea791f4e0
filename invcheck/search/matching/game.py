"""Proving message order where the sets of runs never repeat.

A location of the abstract graph wins if, whatever its parameters are, its runs include one that
matches each next message and arrives at a location that wins. Some run then matches every path.
"""

from collections.abc import Iterator
from typing import NamedTuple

from invcheck.model.source import Span
from invcheck.search.abstraction import Location, compressed
from invcheck.search.matching.closure import Closer
from invcheck.search.matching.edges import Edge, Rough
from invcheck.search.matching.walks import Walk, Walks
from invcheck.search.proof import Proof, proof_for
from invcheck.search.reach import LARGE_GRAPH, scaled
from invcheck.search.space import Point
from invcheck.semantics.scenario.phases import Arrive
from invcheck.semantics.scenario.turns import Among
from logic.fold import any_of, negate
from logic.terms import TRUE, Term


class _Option(NamedTuple):
    """An edge from one location: where it can lead, and on what condition of the parameters.

    A location of `None` is one that the graph does not have. An `optional` edge is a path only
    where some run can take it.
    """

    edge: Edge
    optional: bool
    arrivals: list[tuple[int | None, Term]]


_THE_END = -1


def unproved_statements(closer: Closer, rough: Rough, allowance: int) -> list[Span] | None:
    """The statements at which order is not proved, or `None` if there is no graph to play on."""
    walks = Walks(closer, rough, rough, doubting=False)
    proof = proof_for(walks, closer.solver, scaled(LARGE_GRAPH, closer.solver) + allowance)
    if proof is None:
        return None
    graph = proof.graph
    places = {
        at: location.point
        for at, location in enumerate(graph.locations)
        if location.point
        and isinstance(location.point.state, Walk)
        and not location.point.state.edge
    }
    known = proof.invariants_of(compressed(graph, places.__contains__))
    game = _Game(closer, proof, rough, {graph.locations[at]: at for at in places})
    options = {
        at: list(game.options(p))
        for at, p in places.items()
        if closer.solver.possible([known[at]]) is not False
    }
    winning, first_losses = game.winning(options, known)
    strands = any(game.strands(options[at], known[at], winning) for at in options)
    if next(iter(places)) in winning and not strands and not closer.unsure:
        return []
    nodes = (edge.way.node for edge in first_losses)
    spans = [node.statement.span for node in nodes if node and node.statement]
    return list(dict.fromkeys(spans)) or None


class _Game:
    def __init__(self, closer: Closer, proof: Proof, rough: Rough, numbers: dict[Location, int]):
        self._closer = closer
        self._rough = rough
        self._numbers = numbers
        self._proof = proof

    def options(self, point: Point) -> Iterator[_Option]:
        walk: Walk = point.state
        start = Point(walk.run, point.facts)
        self._closer.adopt(start)
        edges = [
            e
            for e in self._rough.edges(walk.place)
            if not (e.way.node and e.way.node.kind == "neg")
        ]
        excused = {edge.way.node for edge in edges if not edge.sure}
        for edge in edges:
            passage = self._closer.through(edge.phases, [start])
            arrivals: list[tuple[int | None, Term]] = []
            for run, facts in passage.points:
                location, condition, _ = self._proof.location_of(
                    Point(Walk(edge.target, run), facts)
                )
                number = _THE_END if edge.target is None else self._numbers.get(location)
                arrivals.append((number, self._closer.on_pinned([condition])))
            optional = edge.way.node in excused or self._is_optional(edge, walk)
            if optional and passage.partial:
                arrivals.append((None, TRUE))
            yield _Option(edge, optional, arrivals)

    def winning(
        self, options: dict[int, list[_Option]], known: dict[int, Term]
    ) -> tuple[set[int], list[Edge]]:
        """The locations that win, and the edges at which the first of the others lose."""
        winning = {*options, _THE_END}
        first_losses: list[Edge] = []
        while True:
            playing = (at for at in options if at in winning)
            weak = {at: self._weak_edge(options[at], known[at], winning) for at in playing}
            losses = {at: edge for at, edge in weak.items() if edge}
            if not losses:
                return winning, first_losses
            first_losses = first_losses or list(losses.values())
            winning -= losses.keys()

    def _is_optional(self, edge: Edge, walk: Walk) -> bool:
        way = edge.way
        if way.own or not (way.node or way.begins):
            return True
        if not isinstance(self._rough.spot(walk.place).position, Among):
            return False
        arriving = [walk.run.parts[phase.who] for phase in edge.phases if isinstance(phase, Arrive)]
        owes = any(part and (part.owed or part.stance == "due") for part in arriving)
        return owes or (any(stage.output for stage in way.stages) and not arriving)

    def _weak_edge(self, options: list[_Option], known: Term, winning: set[int]) -> Edge | None:
        """An edge that the location may fail to take into a winning one."""
        needed = [[option] for option in options if not option.optional] or [options]
        for some in needed if options else ():
            if self._may_hold(known, negate(any_of(_into(option, winning) for option in some))):
                return some[0].edge
        return None

    def strands(self, options: list[_Option], known: Term, winning: set[int]) -> bool:
        """Any run can open an optional path, so each such path must win on its own."""
        return any(
            self._may_hold(
                known, any_of(c for _, c in option.arrivals), negate(_into(option, winning))
            )
            for option in options
            if option.optional
        )

    def _may_hold(self, *facts: Term) -> bool:
        return self._closer.solver.possible(facts) is not False


def _into(option: _Option, winning: set[int]) -> Term:
    return any_of(condition for location, condition in option.arrivals if location in winning)
