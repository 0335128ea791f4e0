"""What diagrams leave undrawn: arrows from every state, and the regions between fork and join."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import replace

from invcheck.model.limits import MOST_EXPANDED
from invcheck.model.machine import Machine, Trigger, Vertex
from invcheck.model.names import loose
from invcheck.model.source import InputError, Span
from logic.graphs import reachable

MOST_FORKS = 100

_WILDCARDS = ("*", "any", "anystate", "allstates")
_UNPROMPTED = (Trigger("optional"),)


def without_wildcards(machine: Machine) -> Machine:
    """An arrow from `*` or `Any`, which nothing enters, leaves every state beside it."""
    used = {target for arrow in machine.transitions for target in arrow.targets}
    used |= {vertex.parent for vertex in machine.vertices}
    named = {v.id for v in machine.vertices if loose(v.name).strip("()") in _WILDCARDS} - used
    from_any = [arrow for arrow in machine.transitions if arrow.source in named]
    if not from_any:
        return machine
    wild = {arrow.source for arrow in from_any}
    vertices = tuple(vertex for vertex in machine.vertices if vertex.id not in wild)
    if len(vertices) * len(from_any) > MOST_EXPANDED:
        message = f"the arrows from any state make more than {MOST_EXPANDED:,} transitions"
        raise InputError(from_any[0].span, message)
    drawn = [arrow for arrow in machine.transitions if arrow.source not in wild]
    own = {(arrow.source, trigger.name) for arrow in drawn for trigger in arrow.triggers}
    copies = [
        arrow._replace(source=state.id, triggers=arrow.triggers or _UNPROMPTED, bare=False)
        for arrow in from_any
        for state in vertices
        if state.kind == "state" and _place(state) == _place(machine.vertex[arrow.source])
        if state.id not in arrow.targets
        and own.isdisjoint((state.id, trigger.name) for trigger in arrow.triggers)
    ]
    return replace(machine, vertices=vertices, transitions=(*drawn, *copies))


def with_fork_regions(machine: Machine, warn: Callable[[Span, str], None]) -> Machine:
    """Where a fork leads to states of one region, put each branch in a region of a new state."""
    forks: dict[str, list[str]] = {v.id: [] for v in machine.vertices if v.kind == "fork"}
    for arrow in machine.transitions:
        if arrow.source in forks:
            forks[arrow.source] += [end for end in arrow.targets if end in machine.vertex]
    loose_forks = [fork for fork, targets in forks.items() if _side_by_side(machine, targets)]
    if len(loose_forks) > MOST_FORKS:
        raise InputError(machine.span, f"over {MOST_FORKS} forks are drawn without their regions")
    for fork in loose_forks:
        starts = _side_by_side(machine, forks[fork])
        branches = _branches(machine, fork, starts) if starts else {}
        if starts and all(start.id in branches for start in starts):
            machine = _enclosing(machine, machine.vertex[fork], starts[0], branches)
        elif starts:
            message = "this fork's branches run into each other, so only one of them is followed"
            warn(machine.vertex[fork].span, message)
    return machine


def _place(vertex: Vertex) -> tuple[str, str]:
    return vertex.parent, vertex.region


def _side_by_side(machine: Machine, targets: list[str]) -> list[Vertex]:
    """The states that hold the targets, where their paths part, if those share a region."""
    paths = [list(machine.lineage(target))[::-1] for target in targets]
    for level in zip(*paths, strict=False):
        if len(starts := list({vertex.id: vertex for vertex in level}.values())) > 1:
            return starts if len(set(map(_place, starts))) == 1 else []
    return []


def _branches(machine: Machine, fork: str, starts: list[Vertex]) -> dict[str, int]:
    """For each vertex beside the starts that only one of them leads to, that one's number."""
    place = _place(starts[0])
    holder = {
        vertex.id: outer.id
        for vertex in machine.vertices
        for outer in machine.lineage(vertex.id)
        if _place(outer) == place and outer.id != fork
    }
    following: dict[str, list[str]] = defaultdict(list)
    for arrow in machine.transitions:
        if arrow.source in holder:
            following[holder[arrow.source]] += [holder[t] for t in arrow.targets if t in holder]
    ends = [vertex for vertex in machine.vertices if holder.get(vertex.id) == vertex.id]
    outside = set(reachable([v.id for v in ends if v.kind == "initial"], following.__getitem__))
    outside |= {vertex.id for vertex in ends if vertex.name == "[*]"}
    outside -= {start.id for start in starts}

    def onwards(vertex: str) -> list[str]:
        return [after for after in following[vertex] if after not in outside]

    reached = [reachable([start.id], onwards) for start in starts]
    ways = Counter(vertex for branch in reached for vertex in branch)
    return {v: at for at, branch in enumerate(reached, 1) for v in branch if ways[v] == 1}


def _enclosing(machine: Machine, fork: Vertex, start: Vertex, branches: dict[str, int]) -> Machine:
    around = Vertex(f"[{fork.id}]", f"{fork.name} branches", "state", fork.span, *_place(start))
    vertices = []
    for vertex in machine.vertices:
        if vertex.id in branches:
            vertices.append(around)
            vertex = vertex._replace(parent=around.id, region=f"region{branches[vertex.id]}")
        vertices.append(vertex)
    return replace(machine, vertices=tuple({vertex.id: vertex for vertex in vertices}.values()))
