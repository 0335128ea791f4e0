"""The graphs that single runs are walked along."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Protocol

from invcheck.model.scenario import Message
from invcheck.semantics.scenario.phases import Act
from invcheck.semantics.scenario.program import Node
from invcheck.semantics.scenario.stages import Stage
from invcheck.semantics.scenario.turns import Spot, Turns, Way

Place = Hashable
"""A `Spot`, a set of runs at a spot, or a step along one path."""


class Edge:
    """A way, with what only the whole set of runs can decide about it.

    `opens` are the lifelines whose look-ahead it ends, or `None` if that is not known. A run that
    takes an edge that is not `sure` may be on no real path.
    """

    __slots__ = ("opens", "phases", "stage_at", "sure", "target", "way")

    def __init__(
        self, way: Way, target: Place | None, opens: frozenset[int] | None, sure: bool = True
    ):
        self.way = way
        self.target = target
        self.opens = opens
        self.sure = sure
        self.phases = [*stage.phases for stage in way.stages]
        self.stage_at = [at for at, stage in enumerate(way.stages) for _ in stage.phases]


class Skeleton(Protocol):
    @property
    def root(self) -> Place: ...

    def edges(self, place: Place) -> Sequence[Edge] | None:
        """The ways on from the place, or `None` if they have not been worked out."""

    def recurs(self, place: Place) -> bool | None:
        """Whether a path can come back to the place for ever, if that is known."""


def muting(turns: Turns, way: Way, spot: Spot, who: int) -> Way:
    """The same way, for a path on which this lifeline refuses."""
    name = turns.cast.lifelines[who].name
    stops = [Stage((Act("stop", who),))]
    if way.node and isinstance(way.node.statement, Message):
        earlier = [
            stage
            for stage in way.stages
            if isinstance(stage.phases[0], Act) and stage.phases[0].kind == "stop"
        ]
        chosen = [stage for stage in way.stages if stage not in earlier][:1] if way.own else []
        muted = spot.muted | (way.target.muted if way.target else frozenset()) | {name}
        stages = [*chosen, *earlier, *stops, *turns.stager.statement(way.node, muted)]
    else:
        stages = [*stops, *(stage for stage in way.stages if stage.who != who)]
    target = way.target and way.target._replace(muted=way.target.muted | {name})
    return way._replace(stages=tuple(stages), target=target)


class Rough:
    """The scenario's own places, with every way from each. It covers all real paths, and more.

    `muted` gives the lifelines known to refuse at a node. The `passed_over` are `given`s.
    """

    root = Spot()

    def __init__(
        self, turns: Turns, muted: Mapping[Node | None, Iterable[int]], passed_over: Iterable[Node]
    ):
        self._turns = turns
        self._muted = muted
        self._passed_over = set(passed_over)
        self._edges: dict[Place, list[Edge]] = {}

    def edges(self, place: Place) -> list[Edge]:
        if place not in self._edges:
            spot = self.spot(place)
            ways = (way for turn in self._turns.at(spot) for way in turn)
            self._edges[place] = [*self._variants(way, spot) for way in ways]
        return self._edges[place]

    def spot(self, place: Place) -> Spot:
        assert isinstance(place, Spot)
        return place

    def recurs(self, place: Place) -> None:
        return None

    def _variants(self, way: Way, spot: Spot) -> Iterable[Edge]:
        yield Edge(way, way.target, None)
        everyone = frozenset(self._turns.cast.index.values())
        if way.node in self._passed_over:
            yield Edge(way._replace(stages=()), way.target, everyone, sure=False)
        variants = [way]
        for who in self._muted.get(way.node, ()) if way.node or way.begins else ():
            variants += [muting(self._turns, each, spot, who) for each in variants]
        yield from (Edge(each, each.target, everyone, sure=False) for each in variants[1:])


class Line:
    """One path. Its last place is the goal."""

    root = 0

    def __init__(self, ways: Sequence[Way]):
        self._edges = [[Edge(way, at + 1, frozenset())] for at, way in enumerate(ways)]

    def edges(self, place: Place) -> list[Edge]:
        assert isinstance(place, int)
        return self._edges[place] if place < len(self._edges) else []

    def recurs(self, place: Place) -> bool:
        return False
