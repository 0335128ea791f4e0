"""The arguments that work on a space's graph, where its states are too many to list."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property, partial

from invcheck.search.abstraction import (
    START,
    Edge,
    Graph,
    Location,
    abstracted,
    compressed,
    generalised,
)
from invcheck.search.induction import inferred
from invcheck.search.reach import scaled
from invcheck.search.replay import Jump
from invcheck.search.space import Goal, Hit, Point, Space, rewritten
from invcheck.search.unrolling import goals_of, path_to_goal, toward
from logic.fold import all_of, any_of
from logic.solver import Solver
from logic.solver.horn import Atom, Clause, is_safe
from logic.terms import TRUE, Term

_MOST_QUESTIONS = 12_000
_INSIDE = "inside"


def proof_for(space: Space, solver: Solver, most_edges: int) -> Proof | None:
    graph = abstracted(space, solver, most_edges)
    return graph and Proof(graph, space, solver)


class Proof:
    def __init__(self, graph: Graph, space: Space, solver: Solver):
        self.graph = graph
        self.space = space
        self.solver = solver
        self.goals = list(dict.fromkeys(goals_of(graph)))

    def location_of(self, point: Point) -> tuple[Location, Term, tuple[Term, ...]]:
        """Where the point belongs in the graph, on what condition, and with which values."""
        return generalised(point, partial(rewritten, self.space), bare=self.graph.bare)

    def invariants_of(self, graph: Graph) -> dict[int, Term]:
        found = inferred(graph, self.space, self.solver, scaled(_MOST_QUESTIONS, self.solver))
        return defaultdict(lambda: TRUE) if found is None else found

    @cached_property
    def _short(self) -> Graph:
        return compressed(self.graph)

    @cached_property
    def _invariants(self) -> dict[int, Term]:
        return self.invariants_of(self._short)

    @cached_property
    def _ends(self) -> dict[Goal, list[int]]:
        ends = defaultdict(list)
        for location in dict.fromkeys(edge.target for edge in self._short.edges):
            ends[self.graph.goal_at(location)].append(location)
        return ends

    def condition_for(self, goal: Goal) -> Term:
        """False if induction shows that the goal is never hit."""
        return any_of(self._invariants[location] for location in self._ends[goal])

    def path_to(self, goal: Goal) -> list[Point | Jump] | bool | None:
        return path_to_goal(toward(self._short, goal), self.solver)

    def path_into(self, regions: Mapping[int, Term]) -> list[Point | Jump] | None:
        """A path to one of these locations, with values for which its formula holds."""
        locations, edges, bare = self.graph
        last = [Edge(at, len(locations), region, ()) for at, region in regions.items()]
        graph = Graph([*locations, Location(Point(Hit(_INSIDE)))], edges + last, bare)
        path = path_to_goal(toward(compressed(graph), _INSIDE), self.solver)
        return path[:-1] if isinstance(path, list) else None

    def rules_out(self, goal: Goal) -> bool:
        """Whether Spacer proves that the goal is never hit, starting from what induction found."""
        graph = toward(self._short, goal)
        clauses = []
        for edge in graph.edges:
            parameters = graph.locations[edge.source].parameters
            premise = None if edge.source == START else Atom(edge.source, parameters)
            head = Atom(edge.target, edge.values) if graph.goal_at(edge.target) is None else None
            known = self._invariants[edge.source]
            clauses.append(Clause(premise, all_of((known, edge.condition)), head))
        used = (
            atom.relation for clause in clauses for atom in (clause.premise, clause.head) if atom
        )
        relations = {at: [var.sort for var in graph.locations[at].parameters] for at in used}
        return is_safe(relations, clauses, self.solver) is True
