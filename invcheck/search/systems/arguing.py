"""What the solver can say of a system whose data is too wide to list."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from invcheck.search.canonical import Rewriter, shape_of, slots_of
from invcheck.search.proof import Proof
from invcheck.search.reach import Reach
from invcheck.search.replay import Jump, Witness, replayed
from invcheck.search.space import Goal, Hit, Point, State
from invcheck.search.systems.goals import Stuck
from invcheck.search.systems.graph import Graph
from invcheck.search.systems.liveness import Liveness
from invcheck.search.systems.runs import SystemRuns
from invcheck.search.systems.stuck import Standings
from invcheck.semantics.machine.moments import OPEN
from logic.solver import Solver
from logic.terms import TRUE


class Argued(NamedTuple):
    """A goal that has no run and is not `open` cannot be reached."""

    runs: dict[Goal, Witness]
    open: list[Goal]
    never_stuck: bool

    @property
    def settles_all(self) -> bool:
        return self._settles_deadlock and not self.open

    def leaves_open(self, goal: Goal) -> bool:
        return not self._settles_deadlock if isinstance(goal, Stuck) else goal in self.open

    @property
    def _settles_deadlock(self) -> bool:
        """One deadlock is as good as another."""
        return self.never_stuck or any(isinstance(goal, Stuck) for goal in self.runs)


class _Path(NamedTuple):
    """A way to a `last` state in which these seats are stuck."""

    points: Sequence[Point | Jump]
    last: State
    seats: list[int]


def argued_about(listed: Graph, solver: Solver) -> Argued | None:
    """None if the system has too many states even with its values left out."""
    space = SystemRuns(listed.stepping.wiring)
    reach = Reach(space, solver, long_search=0)
    unsettled, proof = reach.unsettled(), reach.proof
    if unsettled is None or any(own.blur for own in space.conducts):
        return None
    runs = {goal: run for goal in reach.found() if (run := reach.witness(goal))}
    unsettled += [goal for goal in reach.found() if goal not in runs]
    if not proof:
        return Argued(runs, unsettled, never_stuck=False)
    standings = [Standings(listed, seat) for seat in range(len(space.conducts))]
    liveness = Liveness(proof, defaultdict(lambda: TRUE), standings)
    if not (never_stuck := liveness.never_stuck()):
        liveness = Liveness(proof, proof.invariants_of(proof.graph), standings)
        never_stuck = liveness.never_stuck()
    if not never_stuck and all(each.complete for each in standings):
        paths = chain(_to_the_doomed(reach, liveness), _to_a_halt(proof, liveness))
        runs.update(islice(_deadlocks(reach, paths), 1))
    return Argued(runs, unsettled, never_stuck)


def _deadlocks(reach: Reach, paths: Iterable[_Path]) -> Iterator[tuple[Stuck, Witness]]:
    for path, last, seats in paths:
        if run := replayed(reach.space, path, reach.solver):
            moments = (last[seat].moment for seat in seats)
            yield Stuck(tuple(seats), tuple(each and each.config for each in moments)), run


def _to_a_halt(proof: Proof, liveness: Liveness) -> Iterator[_Path]:
    regions = liveness.halts()
    if regions and (path := proof.path_into(regions)) and isinstance(last := path[-1], Point):
        yield _Path(path, last.state, liveness.stuck_if_halted(last.state))


def _to_the_doomed(reach: Reach, liveness: Liveness) -> Iterator[_Path]:
    """Paths of the search that end where objects are doomed, in whichever location that is."""
    doomed, rewriter = liveness.doomed(), reach.space.rewritten
    alike: dict[State, list[tuple[int, State]]] = defaultdict(list)
    for at, (state, _) in liveness.points.items():
        alike[shape_of(state, rewriter)].append((at, state))
    for point in (p for p in reach.frontier.parents if doomed and type(p.state) is not Hit):
        options = alike[shape_of(point.state, rewriter)]
        stuck = [doomed.get(at, ()) for at, own in options if _may_be(point.state, own, rewriter)]
        if stuck and (seats := sorted(set(stuck[0]).intersection(*stuck))):
            yield _Path(reach.frontier.path_to(point), point.state, seats)


def _may_be(state: State, other: State, rewriter: Rewriter) -> bool:
    pairs = zip(slots_of(state, rewriter), slots_of(other, rewriter), strict=True)
    return all(a is b or a.variables or b.variables or OPEN in (a, b) for (a, _), (b, _) in pairs)
