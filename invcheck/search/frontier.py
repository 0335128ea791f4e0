"""Search by listing states: exact where it finishes, and a source of runs where it does not."""

from collections import Counter
from collections.abc import Collection, Hashable
from functools import partial
from heapq import heappop, heappush

from invcheck.search.canonical import canonical, is_concrete
from invcheck.search.space import Goal, Hit, Point, Space, rewritten
from invcheck.semantics.machine.moments import TooComplex, World
from logic.solver import Solver

_SYMBOLIC_COST = 4
_MANY_VISITS = 5


class Frontier:
    """Visits the rarest control first, so that every corner is seen before any is exhausted.

    `links` lists, for each point that was expanded, its successors with the tags of their moves.
    """

    def __init__(self, space: Space, solver: Solver, *, linking: bool = False):
        self.space = space
        self.solver = solver
        self.hits: dict[Goal, list[Point]] = {}
        self.links: dict[Point, list[tuple[Point, Hashable]]] = {}
        self.parents: dict[Point, Point | None] = {}
        self.doubtful: set[Point] = set()
        """The points that rest on facts which the solver could not decide."""
        self.cut = False
        self._linking = linking
        self._rewriter = partial(rewritten, space)
        self._visits: Counter[Hashable] = Counter()
        self._queue: list[tuple[int, int, Point | None, bool]] = [(0, 0, None, True)]

    @property
    def finished(self) -> bool:
        return not self._queue and not self.cut

    @property
    def runs_away(self) -> bool:
        """Whether it keeps coming back to the same control with new values."""
        return max(self._visits.values(), default=0) > _MANY_VISITS

    def advance(self, budget: int, wanted: Collection[Goal] | None = None) -> None:
        """Go on until the budget is spent, or all that is wanted has been found."""
        missing = None if wanted is None else {goal for goal in wanted if goal not in self.hits}
        while self._queue and budget > 0 and (missing is None or missing):
            _, _, point, concrete = heappop(self._queue)
            asked = self.solver.spent
            try:
                budget -= self._expand(point, concrete, missing)
                budget -= self.solver.spent - asked
            except TooComplex:
                self.cut = True
                budget -= 1_000

    def path_to(self, point: Point) -> list[Point]:
        path = [point]
        while (parent := self.parents[path[-1]]) is not None:
            path.append(parent)
        return path[::-1]

    def _expand(self, point: Point | None, concrete: bool, missing: set[Goal] | None) -> int:
        facts = point.facts if point else ()
        world = World(self.solver, facts)
        moves = list(self.space.moves(point.state if point else None, world))
        plain = concrete and not world.symbols and point is not None
        cost = 1
        links = []
        for move in moves:
            state = move.state
            if plain or (type(state) is Hit and not state.shown):
                found = [Point(state)]
            else:
                found = canonical(state, (*facts, *move.facts), self._rewriter, world)
                cost += sum(_SYMBOLIC_COST + sum(f.size for f in p.facts) // 8 for p in found)
            for each in found:
                links.append((each, move.tag))
                if each not in self.parents:
                    cost += 1
                    self._add(each, point, plain, world.unsure or point in self.doubtful)
                    if missing and type(state) is Hit:
                        missing.discard(state.goal)
        if self._linking and point:
            self.links[point] = links
        return cost

    def _add(self, point: Point, parent: Point | None, plain: bool, doubtful: bool) -> None:
        self.parents[point] = parent
        if doubtful:
            self.doubtful.add(point)
        if type(point.state) is Hit:
            self.hits.setdefault(point.state.goal, []).append(point)
            return
        control = self.space.control(point.state)
        self._visits[control] += 1
        concrete = plain or is_concrete(point, self._rewriter)
        heappush(self._queue, (self._visits[control], len(self.parents), point, concrete))
