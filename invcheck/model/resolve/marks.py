"""Notes that name states."""

import re
from collections import defaultdict
from functools import cached_property
from itertools import pairwise

from invcheck.model.findings import Finding, finding
from invcheck.model.machine import Machine, Vertex
from invcheck.model.names import loose, without_emoji
from invcheck.model.resolve.states import place_of
from invcheck.model.scenario import Mark
from logic.errors import did_you_mean
from logic.graphs import reachable

_QUALIFIER = re.compile(r".*(?:::|\.)", re.DOTALL)
_CODE_PREFIX = re.compile(r"[ke](?=[A-Z])|(?i:state|st|s)_")
_JOINED = re.compile(r"[,+&]| and ")
_RESTING = ("state", "final")


def spellings_of_state(name: str) -> list[str]:
    """The name, then without what code puts before it: `Phase::kReady` is `Ready`."""
    spellings = list(dict.fromkeys((name, without_emoji(name))))
    for prefix in (_QUALIFIER, _CODE_PREFIX):
        if found := prefix.match(spellings[-1]):
            spellings.append(spellings[-1][found.end() :])
    return [loose(spelling) for spelling in spellings if spelling]


class MarkReader:
    def __init__(self, machine: Machine):
        self._machine = machine
        self._named: dict[str, list[Vertex]] = defaultdict(list)
        self._shortened: dict[str, list[Vertex]] = defaultdict(list)
        for vertex in machine.vertices:
            for name in {vertex.name, *vertex.aliases} - {"[*]", ""}:
                whole, *shortened = spellings_of_state(name)
                self._named[whole].append(vertex)
                for spelling in shortened:
                    self._shortened[spelling].append(vertex)

    def parts_of(self, mark: Mark) -> list[Mark]:
        """`NumOn, CapsOff` is two marks, if all its parts are states that can be active at once."""
        names = [*map(str.strip, _JOINED.split(mark.names[0]))] if len(mark.names) == 1 else []
        found = [self._vertices(name) for name in names] if len(names) > 1 else []
        if not found or self._vertices(mark.names[0]) or any(len(each) != 1 for each in found):
            return [mark]
        active = {up.id: up for (state,) in found for up in self._machine.lineage(state.id)}
        together = len(set(map(place_of, active.values()))) == len(active)
        return [mark._replace(names=(name,)) for name in names] if together else [mark]

    def read(self, mark: Mark) -> tuple[list[str], list[Finding]]:
        """The ids of the states of which the mark says that one is active, and what is wrong."""
        found = [self._vertices(name) for name in mark.names]
        if len(found) == 1:
            found = [[vertex for vertex in found[0] if vertex.kind in _RESTING]]
        if not mark.explicit and not any(found):
            return [], []
        named = list(zip(mark.names, found, strict=True))
        faults = [self._no_state(name, mark) for name, vertices in named if not vertices]
        faults += [
            self._no_transition(first, second, sources, mark)
            for (first, sources), (second, targets) in pairwise(named)
            if sources and targets and not self._leads(sources, targets)
        ]
        return list(dict.fromkeys(v.id for v in found[0] if len(found) == 1)), faults

    def _vertices(self, name: str) -> list[Vertex]:
        """Every vertex that the name may mean. `Outer.Inner` keeps those inside `Outer`."""
        spellings = spellings_of_state(name)
        indexes = (self._named, self._shortened)
        found = next((index[s] for s in spellings for index in indexes if s in index), [])
        exact = [vertex for vertex in found if name in (vertex.name, *vertex.aliases)]
        outer = name.rpartition(".")[0].rpartition(".")[2]
        holders = {vertex.id for vertex in self._named.get(loose(outer), ())}
        if exact or not holders:
            return exact or found
        return [v for v in found if any(up.id in holders for up in self._machine.lineage(v.id))]

    def _leads(self, sources: list[Vertex], targets: list[Vertex]) -> bool:
        wanted = {target.id for target in targets}
        entered = (up for end in self._after(sources) for up in self._machine.lineage(end))
        return any(vertex.id in wanted for vertex in entered)

    def _after(self, sources: list[Vertex]) -> list[str]:
        """Where one step ends that leaves a source, a state around it, or a state inside it."""
        machine = self._machine
        inside = reachable((source.id for source in sources), lambda v: self._children[v])
        around = [up.id for source in sources for up in machine.lineage(source.id)]
        first = [*self._targets[left] for left in (*inside, *around)]
        return reachable(first, self._passed_on_to)

    def _passed_on_to(self, vertex_id: str) -> list[str]:
        vertex = self._machine.vertex[vertex_id]
        if vertex.kind in _RESTING:
            children = self._children[vertex_id]
            return [c for c in children if self._machine.vertex[c].kind == "initial"] or children
        if vertex.kind in ("history", "deep history"):
            return reachable(self._children[vertex.parent], lambda v: self._children[v])
        return self._targets[vertex_id]

    @cached_property
    def _children(self) -> dict[str, list[str]]:
        children = defaultdict(list)
        for vertex in self._machine.vertices:
            children[vertex.parent].append(vertex.id)
        return children

    @cached_property
    def _targets(self) -> dict[str, list[str]]:
        targets: dict[str, list[str]] = defaultdict(list)
        for arrow in self._machine.transitions:
            targets[arrow.source] += arrow.targets or filter(None, (arrow.source,))
        return targets

    def _no_state(self, name: str, mark: Mark) -> Finding:
        names = list(dict.fromkeys(state.name for state in self._machine.states))
        message = f"{self._machine.name} has no state `{name}`"
        details = (("its states", _listed(names)),)
        hint = did_you_mean(name, names)
        return finding("unknown-state", mark.span, message, details=details, help=hint)

    def _no_transition(self, first: str, second: str, sources: list[Vertex], mark: Mark) -> Finding:
        ends = (self._machine.vertex[end] for end in self._after(sources))
        names = list(dict.fromkeys(end.name for end in ends if end.kind in _RESTING))
        message = f"{self._machine.name} has no transition from `{first}` to `{second}`"
        hint = f"`{first}` leads to {_listed(names)}" if names else f"nothing leaves `{first}`"
        return finding("unknown-state", mark.span, message, help=hint)


def _listed(names: list[str], most: int = 12) -> str:
    rest = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest
