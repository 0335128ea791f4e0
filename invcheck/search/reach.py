"""Which goals can be reached, by the cheapest argument that settles each.

A glance comes first, then induction, a short search, unrolling, Spacer and a long search. That a
goal is reached takes a path; that it is not takes a finished search or an over-approximation.
"""

from collections.abc import Callable, Collection
from fractions import Fraction

from invcheck.search.frontier import Frontier
from invcheck.search.replay import Jump, Memory, Witness, replayed
from invcheck.search.space import Goal, Point, Space
from logic.limits import DEFAULT_EFFORT
from logic.solver import Solver
from logic.terms import FALSE
lazy from invcheck.search.proof import Proof, proof_for

SHORT_SEARCH = 6_000
LONG_SEARCH = 250_000
_GLANCE = 700
_SMALL_GRAPH = 500
LARGE_GRAPH = 20_000
_SECOND_LOOK = 1_500
_MOST_PURSUED = 24
_MOST_REPLAYED = 8


def scaled(budget: int, solver: Solver) -> int:
    """A search budget at the solver's effort. It never falls so low that nothing is tried."""
    return max(budget * solver.effort // DEFAULT_EFFORT, budget // 10)


def _has_fraction(run: Witness) -> bool:
    return any(type(value) is Fraction for value in run.values.values())


class Reach:
    """The answers for one space.

    The search may stop once all `wanted` goals are found. Only `pressing` ones get the costly
    arguments. `allowance` is for the states that a space has merely by being long. A `small` one
    has no wide data to argue about, so its states are listed first.
    """

    def __init__(
        self,
        space: Space,
        solver: Solver,
        wanted: Collection[Goal] | None = None,
        *,
        pressing: Callable[[Goal], bool] = lambda _: True,
        allowance: int = 0,
        linking: bool = False,
        long_search: int = LONG_SEARCH,
        small: bool = False,
    ):
        self.space = space
        self.solver = solver
        self.frontier = Frontier(space, solver, linking=linking)
        self.searched_in_vain = False
        self._wanted = wanted
        self._allowance = allowance
        self._long_search = scaled(long_search, solver)
        self._paths: dict[Goal, list[Point | Jump]] = {}
        self._witnesses: dict[Goal, Witness | None] = {}
        self._replayed: Memory = {}
        self._proof: Proof | None = None
        self._edges_tried = 0
        self._possible: set[Goal] | None = None
        """The goals that no over-approximation rules out."""
        self.frontier.advance(scaled(_GLANCE, solver) + allowance, wanted)
        if small and self._is_unsettled():
            self.frontier.advance(self._long_search // 2, wanted)
            self._long_search //= 2
        if self._is_unsettled() and self.frontier.runs_away:
            edges = scaled(_SMALL_GRAPH, solver) + min(allowance, _SMALL_GRAPH)
            self._induce(self._proof_within(edges))
        if self._is_unsettled():
            self.frontier.advance(scaled(SHORT_SEARCH - _GLANCE, solver), wanted)
        if self._is_unsettled():
            self._argue(pressing)

    @property
    def proof(self) -> Proof | None:
        return self._proof_within(scaled(LARGE_GRAPH, self.solver) + self._allowance)

    def found(self) -> list[Goal]:
        return [goal for goal in {**self.frontier.hits, **self._paths} if self.reached(goal)]

    def unsettled(self) -> list[Goal] | None:
        """The goals that may or may not be reached, or `None` if not even those are known."""
        if not self.frontier.finished and self._possible is None:
            return None
        goals = [*self.frontier.hits, *([] if self.frontier.finished else self._listed())]
        return [goal for goal in dict.fromkeys(goals) if self.reached(goal) is None]

    def reached(self, goal: Goal) -> bool | None:
        if goal in self._paths:
            return True
        if hits := self.frontier.hits.get(goal):
            sure = hits[0] not in self.frontier.doubtful or self.witness(goal) is not None
            return sure or None
        ruled_out = self._possible is not None and goal not in self._possible
        return False if self.frontier.finished or ruled_out else None

    def witness(self, goal: Goal) -> Witness | None:
        """A run with values, if one is found and can be replayed."""
        if goal not in self._witnesses:
            run = self._roundest(goal)
            if run and _has_fraction(run) and not self.frontier.finished:
                self.frontier.advance(scaled(_SECOND_LOOK, self.solver))
                run = self._roundest(goal)
            self._witnesses[goal] = run
        return self._witnesses[goal]

    def _roundest(self, goal: Goal) -> Witness | None:
        """The first run whose values have no fraction, or else the first."""
        first = None
        for hit in self.frontier.hits.get(goal, [])[:_MOST_REPLAYED]:
            run = replayed(self.space, self.frontier.path_to(hit), self.solver, self._replayed)
            if run and not _has_fraction(run):
                return run
            first = first or run
        return first

    @property
    def extent(self) -> str:
        """How far the search got, for a report."""
        return f"{len(self.frontier.parents):,} states were searched"

    def _listed(self) -> list[Goal]:
        possible = self._possible or ()
        return [goal for goal in (self._proof.goals if self._proof else ()) if goal in possible]

    def _open(self, goals: Collection[Goal]) -> list[Goal]:
        wanted = (goal for goal in goals if self._wanted is None or goal in self._wanted)
        return [goal for goal in wanted if self.reached(goal) is None]

    def _is_unsettled(self) -> bool:
        if self.frontier.finished:
            return False
        if self._wanted is not None:
            return bool(self._open(self._wanted))
        return self._possible is None or bool(self._open(self._possible))

    def _proof_within(self, edges: int) -> Proof | None:
        if not self._proof and edges > self._edges_tried:
            self._edges_tried = edges
            self._proof = proof_for(self.space, self.solver, edges)
        return self._proof

    def _induce(self, proof: Proof | None) -> None:
        if proof and self._possible is None:
            self._possible = set(proof.goals)
            if self._open(proof.goals):
                self._possible = {g for g in proof.goals if proof.condition_for(g) is not FALSE}

    def _argue(self, pressing: Callable[[Goal], bool]) -> None:
        self._induce(proof := self.proof)
        if not proof:
            self._search_long(self._wanted)
            return
        goals = sorted(self._open(proof.goals), key=lambda goal: not pressing(goal))
        for goal in goals[:_MOST_PURSUED]:
            self._pursue(goal, proof)
        if left := [goal for goal in self._open(proof.goals) if pressing(goal)]:
            self._search_long(left)

    def _search_long(self, goals: Collection[Goal] | None) -> None:
        self.frontier.advance(self._long_search, goals)
        missing = goals is None or bool(self._open(goals))
        self.searched_in_vain = missing and not self.frontier.finished

    def _pursue(self, goal: Goal, proof: Proof) -> None:
        assert self._possible is not None
        path = proof.path_to(goal)
        if isinstance(path, list):
            if witness := replayed(self.space, path, self.solver):
                self._paths[goal], self._witnesses[goal] = path, witness
        elif path is False or proof.rules_out(goal):
            self._possible.discard(goal)
