"""What drawn forks and joins leave out: the regions between them, and the wait before a join."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import replace

from invcheck.model.machine import Machine, Transition, Vertex
from invcheck.model.resolve.states import place_of
from invcheck.model.source import InputError, Span
from logic.graphs import reachable

MOST_FORKS = 100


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


def _side_by_side(machine: Machine, targets: list[str]) -> list[Vertex]:
    """The states that hold the targets, where their paths part, if those share a region."""
    paths = [list(machine.lineage(target))[::-1] for target in targets]
    for level in zip(*paths, strict=False):
        if len(starts := list({vertex.id: vertex for vertex in level}.values())) > 1:
            return starts if len(set(map(place_of, starts))) == 1 else []
    return []


def _branches(machine: Machine, fork: str, starts: list[Vertex]) -> dict[str, int]:
    """For each vertex beside the starts that only one of them leads to, that one's number."""
    place = place_of(starts[0])
    holder = {
        vertex.id: outer.id
        for vertex in machine.vertices
        for outer in machine.lineage(vertex.id)
        if place_of(outer) == place and outer.id != fork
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
    around = Vertex(f"[{fork.id}]", f"{fork.name} branches", "state", fork.span, *place_of(start))
    vertices = []
    for vertex in machine.vertices:
        if vertex.id in branches:
            vertices.append(around)
            vertex = vertex._replace(parent=around.id, region=f"region{branches[vertex.id]}")
        vertices.append(vertex)
    return replace(machine, vertices=tuple({vertex.id: vertex for vertex in vertices}.values()))


def with_waits_at_joins(machine: Machine) -> Machine:
    """Triggers on the arrows into a join mean "when all have happened, in any order".

    So each region's arrows lead to a state of their own, from which the join completes. A join
    with no two regions to wait for only merges its arrows.
    """
    arrivals, arrows = _arrivals(machine), list(machine.transitions)
    ways_in = Counter(target for arrow in arrows for target in arrow.targets)
    vertices = [
        v._replace(kind="junction")
        if v.kind == "join" and ways_in[v.id] > 1 and len(arrivals.get(v.id, ())) < 2
        else v
        for v in machine.vertices
    ]
    for join, regions in arrivals.items():
        for number, (place, ways) in enumerate(regions.items() if len(regions) > 1 else ()):
            if len(ways) == 1 and not arrows[ways[0]].triggers:
                continue
            sources = dict.fromkeys(machine.vertex[arrows[at].source].name for at in ways)
            name, span = f"{' or '.join(sources)} done", arrows[ways[0]].span
            waiting = Vertex(f"[{join}#{number}]", name, "state", span, *place)
            vertices.append(waiting)
            arrows.append(Transition(waiting.id, (join,), span))
            for at in ways:
                arrows[at] = arrows[at]._replace(targets=(waiting.id,))
    return replace(machine, vertices=tuple(vertices), transitions=tuple(arrows))


def _arrivals(machine: Machine) -> dict[str, dict[tuple[str, str], list[int]]]:
    """For each join, the numbers of the arrows into it, by the orthogonal region they leave."""
    joins = {vertex.id for vertex in machine.vertices if vertex.kind == "join"}
    places = {place_of(vertex) for vertex in machine.vertices if joins and vertex.kind == "state"}
    regions = Counter(parent for parent, _ in places)
    arrivals: dict[str, dict[tuple[str, str], list[int]]] = defaultdict(dict)
    for at, arrow in enumerate(machine.transitions):
        if len(arrow.targets) == 1 and arrow.targets[0] in joins and arrow.source in machine.vertex:
            around = (v for v in machine.lineage(arrow.source) if regions[v.parent] > 1)
            if branch := next(around, None):
                arrivals[arrow.targets[0]].setdefault(place_of(branch), []).append(at)
    return arrivals
