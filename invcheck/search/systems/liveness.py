"""Whether objects get stuck, on the graph of a system whose values are symbols.

An object is *sure* to be able to step from a location if, whatever the values there, some move is
possible in which it steps, or after which it is sure again. It is *doomed* where no path of the
graph has a step of it. A wait that ends only because a counter runs down is neither.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

from invcheck.search.abstraction import START, Edge
from invcheck.search.canonical import is_pinned
from invcheck.search.proof import Proof
from invcheck.search.systems.runs import Chance, State
from invcheck.search.systems.stuck import Standing, Standings, stuck_seats
from logic.fold import all_of, any_of, exists, negate
from logic.graphs import reachable
from logic.terms import FALSE, Term, variables_in


class Liveness:
    """`known` holds at each location. `points` are those of the locations that runs may reach."""

    def __init__(self, proof: Proof, known: Mapping[int, Term], standings: Sequence[Standings]):
        self._solver = proof.solver
        self._known = known
        self._standings = standings
        self._turns: dict[int, dict[Chance, list[int]]] = defaultdict(lambda: defaultdict(list))
        self._sources: dict[int, set[int]] = defaultdict(set)
        leaving = defaultdict(list)
        for edge in filter(self._is_possible, proof.graph.edges):
            leaving[edge.source].append(edge.target)
            self._sources[edge.target].add(edge.source)
            if isinstance(edge.tag, Chance):
                self._turns[edge.source][edge.tag].append(edge.target)
        self.points = {
            at: point
            for at in reachable([START], leaving.__getitem__)
            if (point := proof.graph.locations[at].point) and proof.graph.goal_at(at) is None
        }

    def never_stuck(self) -> bool:
        return not self._stuck(self._sure)

    def doomed(self) -> dict[int, list[int]]:
        """The locations at which seats are stuck, whatever the values."""
        return self._stuck(self._hopeful)

    def halts(self) -> dict[int, Term]:
        """For locations at which a halt would be a deadlock, the values for which nothing moves."""
        places = (at for at, (state, _) in self.points.items() if self.stuck_if_halted(state))
        regions = {at: self._none_possible(at, list(self._turns[at])) for at in places}
        return {
            at: region
            for at, region in regions.items()
            if all(map(is_pinned, region.variables)) and self._may_hold(at, region)
        }

    def stuck_if_halted(self, state: State) -> list[int]:
        return stuck_seats(self._standing(state), range(len(state)), halted=True)

    def _standing(self, state: State) -> list[Standing]:
        configs = (place.moment and place.moment.config for place in state)
        return list(map(Standings.of_config, self._standings, configs, strict=True))

    def _stuck(self, able: Callable[[int], set[int]]) -> dict[int, list[int]]:
        """`able` gives the locations from which one of some objects counts as able to step."""
        seats = range(len(self._standings))
        anyone, each = able((1 << len(seats)) - 1), [able(1 << seat) for seat in seats]
        found = {}
        for at, (state, _) in self.points.items():
            idle = [seat for seat in seats if at not in each[seat]]
            if stuck := stuck_seats(self._standing(state), idle, halted=at not in anyone):
                found[at] = stuck
        return found

    def _is_possible(self, edge: Edge) -> bool:
        return self._solver.possible([self._known[edge.source], edge.condition]) is not False

    def _hopeful(self, steppers: int) -> set[int]:
        ends = [
            at for at, turns in self._turns.items() if any(t.steppers & steppers for t in turns)
        ]
        return set(reachable(ends, self._sources.__getitem__))

    def _sure(self, steppers: int) -> set[int]:
        sure: set[int] = set()
        pending = dict.fromkeys(self.points)
        while pending:
            at, _ = pending.popitem()
            turns = self._turns[at].items()
            good = [turn for turn, to in turns if turn.steppers & steppers or sure.issuperset(to)]
            if good and not self._may_hold(at, self._none_possible(at, good)):
                sure.add(at)
                pending.update(dict.fromkeys((self._sources[at] & self.points.keys()) - sure))
        return sure

    def _none_possible(self, at: int, turns: list[Chance]) -> Term:
        known, ways = variables_in(*self.points[at].facts), []
        for turn in turns:
            asked = all_of(turn.facts)
            chosen = (
                var for var in variables_in(asked) if var not in turn.held and var not in known
            )
            ways.append(exists(chosen, asked))
        return negate(any_of(ways))

    def _may_hold(self, at: int, formula: Term) -> bool:
        facts = self._known[at], *self.points[at].facts, formula
        return formula is not FALSE and self._solver.possible(facts) is not False
