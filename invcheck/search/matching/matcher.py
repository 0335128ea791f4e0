"""One group of lifelines matched against a scenario."""

from collections.abc import Collection, Hashable, Iterator, Sequence
from functools import cached_property, partial
from math import prod

from invcheck.model.results import Options
from invcheck.model.scenario import Invariant, Message
from invcheck.model.source import Span
from invcheck.search.canonical import SMALL
from invcheck.search.frontier import Frontier
from invcheck.search.machine_runs import Broken
from invcheck.search.matching import sights
from invcheck.search.matching.closure import Closer
from invcheck.search.matching.edges import Edge, Skeleton
from invcheck.search.matching.sets import RunSet, Sets
from invcheck.search.matching.walks import Doubtful, Falls, Forbidden, Sights, Walks
from invcheck.search.reach import LONG_SEARCH, SHORT_SEARCH, Reach, scaled
from invcheck.search.replay import Witness, replayed
from invcheck.search.space import Point
from invcheck.semantics.scenario.program import FEW_TURNS, Program, bounds_of
from invcheck.semantics.scenario.runs import Cast
from invcheck.semantics.scenario.stages import Stager
from invcheck.semantics.scenario.ties import Ties
from invcheck.semantics.scenario.turns import Turns
from logic.solver import Solver
lazy from invcheck.search.matching.game import unproved_statements

_SHORT_CLOSURE = 200
_LONG_CLOSURE = 40_000
_ROUNDS = ((_SHORT_CLOSURE, SHORT_SEARCH // 2), (2_000, 20_000), (_LONG_CLOSURE, 80_000))
"""The runs at one phase and the work in all, for each try on data that may be unbounded."""
_WHOLE_LISTING = _LONG_CLOSURE, 2 * LONG_SEARCH
_LATER_SEARCH = LONG_SEARCH // 10
"""What is left for each long search, once one on the same lifelines has come to nothing."""
_WORK_A_NODE = 30
_FEW_DEFERRED = 16
_FEW_SETS = 12
_MOST_MERGED = 4
_WIDEST_MERGED = 100
_MOST_RETRACED = 2_000


class Survey:
    """Answers from walking single runs, on the exact graph or on the two that enclose it."""

    def __init__(self, reaches: Sequence[Reach]):
        self._reaches = reaches

    def reached(self, goal: Hashable) -> bool | None:
        if any(reach.reached(goal) for reach in self._reaches):
            return True
        covering = self._reaches[0]
        absent = covering.reached(goal) is False and covering.reached(Doubtful(goal)) is False
        return False if absent else None

    def goals(self) -> list[Hashable]:
        """Those that are or may be reached, as far as they are known."""
        listed = [*reach.found() for reach in self._reaches]
        listed += self._reaches[0].unsettled() or ()
        return list(dict.fromkeys(g.goal if isinstance(g, Doubtful) else g for g in listed))

    @property
    def excused(self) -> bool:
        return any(isinstance(r.space, Walks) and r.space.excused for r in self._reaches)

    @property
    def lists_all(self) -> bool:
        return self._reaches[0].unsettled() is not None

    @property
    def extent(self) -> str:
        return self._reaches[0].extent

    def witness(self, goal: Hashable) -> Witness | None:
        return next(filter(None, (reach.witness(goal) for reach in self._reaches)), None)


class Matcher:
    """`unproved` lists the statements whose order is undecided."""

    def __init__(self, ties: Ties, members: Collection[str], solver: Solver, options: Options):
        self.members = members
        self.solver = solver
        self.options = options
        self.program = Program(ties, members, marking=options.bands)
        self.cast = Cast(self.program)
        self.turns = Turns(Stager(self.cast, anywhere=options.start == "any"))
        self._allowance = _WORK_A_NODE * len(self.program.nodes)
        self._long_search = LONG_SEARCH
        self.closer = Closer(self.cast, solver, 0)
        self.unproved: list[Span] = []
        self.sets = self._ordered()

    def _ordered(self) -> Sets:
        """Search ever further, and try to prove the rest whenever something new has been found."""
        known = None
        for closure, budget in self._rounds():
            sets = self._sets(closure, budget)
            found = len(sets.refusals), len(sets.impossible)
            if sets.settles_order or found != known:
                self.unproved = self._unproved(sets)
            if not self.unproved:
                break
            known = found
        return sets

    def _sets(self, closure: int, budget: int) -> Sets:
        self.closer.most = scaled(closure, self.solver)
        budget = scaled(budget, self.solver) + self._allowance
        return Sets(self.turns, self.closer, budget, _FEW_SETS if closure == _SHORT_CLOSURE else 0)

    def _rounds(self) -> Sequence[tuple[int, int]]:
        """Small data is best listed to the end, unless deferred events or arguments may grow."""
        if not self._is_small(self.cast):
            return _ROUNDS
        piles_up = self._defers and self._sets(*_ROUNDS[0]).most_deferred > _FEW_DEFERRED
        may_grow = piles_up or self._passes_wide_values
        return [_ROUNDS[0], _WHOLE_LISTING] if may_grow else [_WHOLE_LISTING]

    @cached_property
    def _passes_wide_values(self) -> bool:
        ties = self.cast.ties
        flowing = (s for s in self.cast.statements if isinstance(s, Message) and ties.flows(s))
        taken = (
            ties.machines[each.receiver].parameters.get(each.received_as, ())
            for each in flowing
            if each.received_as
        )
        return not all(sort.values(SMALL) for parameters in taken for _, sort in parameters)

    @cached_property
    def _defers(self) -> bool:
        return any(vertex.defers for each in self.cast.machines for vertex in each.vertices)

    def _is_small(self, cast: Cast, most_turns: int = SMALL) -> bool:
        """Whether all the data is of small types, so that the sets must repeat before long."""
        sorts = [*stepper.layout.sorts for stepper in cast.steppers]
        sorts += [var.sort for var in cast.variables if var not in self.program.counters]
        loops = [bounds_of(node.fragment) for node in self.program.nodes if node.kind == "loop"]
        few_turns = all(max(least, most or 0) <= most_turns for least, most in loops)
        return few_turns and all(sort.values(SMALL) or sort.kind == "reference" for sort in sorts)

    def _unproved(self, sets: Sets) -> list[Span]:
        if sets.settles_order:
            return []
        if self.closer.unsure:
            return [*sets.doubts] or [self.cast.scenario.span]
        self.closer.most = scaled(_SHORT_CLOSURE, self.solver)
        spans = unproved_statements(self.closer, sets.rough(), self._allowance)
        return ([*sets.doubts] or [self.cast.scenario.span]) if spans is None else spans

    @cached_property
    def zones(self) -> Survey:
        """Zones and bands, and the goals of `neg`, `assert` and faults."""
        seeing = partial(sights.zones, self.cast, self.options.bands, not self.sets.exact)
        origins = list(self._origins()) if self.sets.exact else None
        return self._survey(self.closer, seeing, origins=origins, watching=True)

    def _origins(self) -> Iterator[tuple[Edge, bool, Point]]:
        """An exact graph has every run already, so start where there is something to see."""
        for source, edge in self.sets.all_edges():
            node = edge.way.node
            if node and (node.kind == "neg" or node.context.asserted):
                yield from ((edge, False, point) for point in source.points)
            elif sights.invariant_at(edge.way) or (
                self.options.bands and (node or edge.way.begins)
            ):
                points = edge.target.points if isinstance(edge.target, RunSet) else ()
                yield from ((edge, True, point) for point in points)

    def step_faults(self) -> list[Broken]:
        walked = () if self.sets.exact else self.zones.goals()
        known = self.sets.faults if self.sets.exact or not self.zones.lists_all else ()
        faults = (*known, *(goal for goal in walked if isinstance(goal, Broken)))
        return list(dict.fromkeys(faults))

    def witness(self, goal: Falls | Forbidden | Broken) -> Witness | None:
        """A run from the start that hits one of the goals of `zones`."""
        if not self.sets.exact:
            return self.zones.witness(goal)
        if isinstance(goal, Broken):  # The sets have no edge for a step that every run breaks.
            rough = self.sets.rough()
            return Reach(
                Walks(self.closer, rough, rough, watching=True), self.solver, [goal]
            ).witness(goal)
        return self._survey(self.closer, lambda *_: (), [goal], watching=True).witness(goal)

    def breaks(self, zones: Sequence[sights.InZone]) -> Survey:
        """Whether runs break the invariants in these zones."""
        places = ((zone.node, zone.node.statement) for zone in zones)
        nodes = {node: each for node, each in places if isinstance(each, Invariant)}
        cast = Cast(self.program, [invariant.formula for invariant in nodes.values()])
        closer = self.closer
        if cast.needed != self.cast.needed:
            closer = Closer(cast, self.solver, scaled(_SHORT_CLOSURE, self.solver))
        wanted: list[Hashable] = [sights.Breaks(*zone) for zone in zones]
        wanted += sights.divisions(nodes.values())
        return self._survey(closer, partial(sights.breaks, closer.cast, nodes), wanted)

    def in_full(self, goal: sights.Breaks, witness: Witness) -> Witness:
        """The run with every variable, also those left out of the search, if that comes cheaply."""
        closer, members = self._unsliced, [self.cast.lifelines[who].name for who, _ in goal.configs]
        own = ((name, self.cast.ties.machines[name].variables) for name in members)
        whole = all(
            f"{n}.{v.name}" in witness.values or v.name[0] == "[" for n, vs in own for v in vs
        )
        if whole or closer is None or any(step.times > _MOST_RETRACED for step in witness.trace):
            return witness
        skeleton = self.sets if self.sets.exact else self.sets.rough()
        seeing = partial(sights.breaks, closer.cast, [goal.node])
        frontier = Frontier(Walks(closer, skeleton, self.sets.rough(), seeing), self.solver)
        frontier.advance(_MOST_RETRACED + self._allowance, [goal])
        paths = map(frontier.path_to, frontier.hits.get(goal, [])[:1])
        return next(
            filter(None, (replayed(frontier.space, p, self.solver) for p in paths)), witness
        )

    @cached_property
    def _unsliced(self) -> Closer | None:
        if not any(stepper.layout.dropped for stepper in self.cast.steppers):
            return None
        asked = [each.formula for each in self.cast.statements if isinstance(each, Invariant)]
        cast = Cast(self.program, asked, everything=True)
        return Closer(cast, self.solver, scaled(_SHORT_CLOSURE, self.solver))

    def _survey(
        self,
        closer: Closer,
        seeing: Sights,
        wanted: list[Hashable] | None = None,
        *,
        origins: list[tuple[Edge, bool, Point]] | None = None,
        watching: bool = False,
    ) -> Survey:
        rough = self.sets.rough()
        bounded = not (self._defers or self._passes_wide_values)

        def reach_on(skeleton: Skeleton, goals: list[Hashable] | None) -> Reach:
            walks = Walks(closer, skeleton, rough, seeing, origins=origins, watching=watching)
            allowance = self._allowance + (3 * self.closer.spent if self.sets.exact else 0)
            reach = Reach(
                walks,
                self.solver,
                goals,
                pressing=_is_pressing,
                allowance=allowance,
                long_search=self._long_search,
                small=bounded and self._is_small(closer.cast, FEW_TURNS),
            )
            if reach.searched_in_vain:
                self._long_search = _LATER_SEARCH
            return reach

        if self.sets.exact:
            return Survey([reach_on(self.sets, wanted)])
        reaches = [reach_on(rough, wanted and [*wanted, *map(Doubtful, wanted)])]
        survey = Survey(reaches)
        doubted = [g for g in survey.goals() if _is_pressing(g) and survey.reached(g) is None]
        if doubted:
            reaches.append(reach_on(self.sets, doubted))
        return survey

    @property
    def is_sensitive(self) -> bool:
        """Whether a look-ahead has excused a run, or another group's message has crossed."""
        return self.zones.excused or self.sets.crossed

    @property
    def is_disturbing(self) -> bool:
        """Whether its runs may end the look-ahead of another group's lifeline, or its crossing."""
        sets = self.sets
        several = any(len(each.points) > 1 for each in sets.sets.values())
        return bool(sets.refusals) or several or self.closer.conditional or self.never_ends

    @property
    def breadth(self) -> float:
        """How many runs it has at a spot, on average. Joining groups multiplies these."""
        sets = self.sets.sets.values()
        return sum(len(each.points) for each in sets) / len({each.spot for each in sets})

    @property
    def never_ends(self) -> bool:
        return self.sets.exact and not self.sets.ends


def _is_pressing(goal: Hashable) -> bool:
    return isinstance(goal, sights.Breaks | Broken | Falls | Forbidden)


def matched(ties: Ties, solver: Solver, options: Options) -> list[Matcher]:
    """A matcher for each group. A few groups that turn out to affect each other are joined."""
    matchers = [Matcher(ties, members, solver, options) for members in ties.groups()]
    if len(matchers) < 2:
        return matchers
    stops = any(each.never_ends for each in matchers)
    sensitive = [each for each in matchers if stops or each.is_sensitive]
    joined = [m for m in matchers if m in sensitive or (sensitive and m.is_disturbing)]
    lifelines = sum(len(each.cast.lifelines) for each in joined)
    affordable = lifelines <= _MOST_MERGED or prod(m.breadth for m in joined) <= _WIDEST_MERGED
    if len(joined) < 2 or not affordable or not any(m.is_disturbing for m in joined):
        return matchers
    members = [*each.members for each in joined]
    return [Matcher(ties, members, solver, options), *(m for m in matchers if m not in joined)]
