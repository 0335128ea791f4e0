"""A machine's structure, indexed for stepping: regions, and what each transition leaves."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import product
from typing import NamedTuple

from invcheck.model.actions import Action
from invcheck.model.machine import TOP, Machine, Transition
from logic.graphs import reachable

Region = tuple[str, str]
"""The id of its state, and its name."""

HISTORIES = ("history", "deep history")


class Segment(NamedTuple):
    """One hop from vertex to vertices. It empties `regions`, acts, and fills them again."""

    arrows: tuple[int, ...]
    targets: tuple[str, ...]
    effects: tuple[tuple[Action, ...], ...]
    owner: str = TOP
    regions: tuple[Region, ...] = ()


class Chart:
    def __init__(self, machine: Machine):
        self.machine = machine
        self.vertex = machine.vertex
        self.order = {vertex.id: at for at, vertex in enumerate(machine.vertices)}
        self.place: dict[str, Region] = {v.id: (v.parent, v.region) for v in machine.vertices}
        self.outgoing: dict[str, list[int]] = defaultdict(list)
        self.regions: dict[str, list[Region]] = defaultdict(list)
        self.states_in: dict[Region, list[str]] = defaultdict(list)
        self.initials: dict[Region, list[str]] = defaultdict(list)
        self.histories: dict[str, list[str]] = defaultdict(list)
        self._paths: dict[str, tuple[str, ...]] = {TOP: ()}
        self._segments: dict[tuple[int, ...], Segment] = {}
        for at, arrow in enumerate(machine.transitions):
            self.outgoing[arrow.source].append(at)
        for vertex in machine.vertices:
            region = self.place[vertex.id]
            if vertex.kind in ("state", "final"):
                if region not in self.states_in:
                    self.regions[vertex.parent].append(region)
                self.states_in[region].append(vertex.id)
            elif vertex.kind == "initial" and self.outgoing[vertex.id]:
                self.initials[region].append(vertex.id)
            elif vertex.kind in HISTORIES:
                self.histories[vertex.parent].append(vertex.id)

    @cached_property
    def incoming(self) -> dict[str, list[int]]:
        incoming = defaultdict(list)
        for at, arrow in enumerate(self.machine.transitions):
            for target in arrow.targets:
                incoming[target].append(at)
        return incoming

    @cached_property
    def behind_initials(self) -> list[int]:
        """The transitions out of the junctions that an `[*]` leads to."""

        def onward(at: int) -> list[int]:
            junctions = (t for t in self.arrow(at).targets if self.vertex[t].kind == "junction")
            return [*self.outgoing[junction] for junction in junctions]

        initials = (initial for each in self.initials.values() for initial in each)
        first = (at for initial in initials for at in self.outgoing[initial])
        return reachable((other for at in first for other in onward(at)), onward)

    @cached_property
    def _names(self) -> Counter[str]:
        return Counter(vertex.name for vertex in self.machine.states)

    def title(self, state: str) -> str:
        """A state's name, with the states around it where the name alone is not unique."""
        vertex = self.vertex[state]
        if self._names[vertex.name] < 2 and (vertex.name != "[*]" or vertex.parent == TOP):
            return vertex.name
        lineage = (self.vertex[each] for each in self.path(state))
        parts = ((v.region if len(self.regions[v.parent]) > 1 else "", v.name) for v in lineage)
        return ".".join(name for part in parts for name in part if name)

    def positions(self, states: tuple[str, ...]) -> list[int]:
        """Sorts configurations in the order of the text."""
        return [self.order[state] for state in states]

    def arrow(self, at: int) -> Transition:
        return self.machine.transitions[at]

    def path(self, vertex: str) -> tuple[str, ...]:
        """The states around the vertex, outermost first, and then the vertex."""
        if vertex not in self._paths:
            self._paths[vertex] = tuple(v.id for v in self.machine.lineage(vertex))[::-1]
        return self._paths[vertex]

    def encloses(self, outer: str, inner: str) -> bool:
        return outer != inner and (outer == TOP or outer in self.path(inner))

    def child_toward(self, owner: str, vertex: str) -> str:
        return self.path(vertex)[len(self.path(owner))]

    def on_border(self, vertex: str) -> bool:
        """Whether the pseudostate belongs to its whole state, not to one of the regions."""
        kind = self.vertex[vertex].kind
        return kind in ("entrypoint", "exitpoint") or self.place[vertex] not in self.states_in

    def leaves(self, active: tuple[str, ...]) -> tuple[str, ...]:
        parents = {self.vertex[state].parent for state in active}
        return tuple(state for state in active if state not in parents)

    def sources(self, active: tuple[str, ...]) -> tuple[str, ...]:
        """Whose transitions may fire: the states' and the machine's own, unless it has ended."""
        running = any(self.vertex[state].kind == "state" for state in active)
        return (*active, TOP) if running else ()

    def joined_with(self, at: int) -> Iterable[Sequence[int]]:
        """Each set of transitions that may be taken together with this one, itself among them."""
        for target in self.arrow(at).targets[:1]:
            if self.vertex[target].kind == "join":
                return [self.incoming[target]]
            regions = self.machine.exit_joins.get(target, ())
            if any(at in arrows for arrows in regions):
                return product(*([at] if at in arrows else arrows for arrows in regions))
        return [(at,)]

    def splits(self, vertex: str) -> bool:
        """Whether all of the pseudostate's transitions are taken together."""
        own = self.vertex[vertex]
        if own.kind != "entrypoint" or len(self.outgoing[vertex]) < 2:
            return own.kind == "fork"
        arrows = [self.arrow(at) for at in self.outgoing[vertex]]
        inner = [t for a in arrows for t in a.targets if self.encloses(own.parent, t)]
        regions = {self.place[self.child_toward(own.parent, target)] for target in inner}
        return len(regions) == len(arrows) and not any(arrow.guard for arrow in arrows)

    def segment(self, *arrows: int) -> Segment:
        """The hop that these transitions make together, as those of a fork or join do."""
        if arrows not in self._segments:
            parts = [self.arrow(at) for at in arrows]
            targets = tuple(dict.fromkeys(target for part in parts for target in part.targets))
            effects = tuple(part.actions for part in parts if part.actions)
            domain = self._domain(parts, targets) if targets else (TOP, ())
            self._segments[arrows] = Segment(arrows, targets, effects, *domain)
        return self._segments[arrows]

    def _domain(
        self, parts: list[Transition], targets: tuple[str, ...]
    ) -> tuple[str, tuple[Region, ...]]:
        source = parts[0].source
        if parts[0].local:
            if all(self.encloses(source, target) for target in targets):
                return self._around(source, targets, [])
            if self.encloses(targets[0], source):
                return self._around(targets[0], (), [source])
        sources = [part.source for part in parts]
        outer = [self.path(end)[:-1] for end in (*sources, *targets)]
        shared = [ids[0] for ids in zip(*outer, strict=False) if len(set(ids)) == 1]
        return self._around(shared[-1] if shared else TOP, targets, sources)

    def _around(
        self, owner: str, targets: tuple[str, ...], sources: list[str]
    ) -> tuple[str, tuple[Region, ...]]:
        """The regions of `owner` that hold the ends, or those further out if it must be left."""
        inward = [target for target in targets if self.vertex[target].kind != "exitpoint"]
        ends = [self.child_toward(owner, end) for end in (*sources, *inward)]
        regions = tuple(dict.fromkeys(self.place[end] for end in ends))
        whole = not ends or any(map(self.on_border, ends))
        crosses = bool(sources and inward) and len(regions) > 1 and not whole
        leaves = self.machine.dialect.leaves_parallel and len(self.regions[owner]) > 1
        if owner != TOP and (crosses or (leaves and not self._from_pseudostate(sources))):
            return self._around(self.vertex[owner].parent, targets, [owner])
        return owner, tuple(self.regions[owner]) if whole or crosses else regions

    def _from_pseudostate(self, sources: list[str]) -> bool:
        return any(self.vertex[source].kind not in ("state", "final") for source in sources)
