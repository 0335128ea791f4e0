"""A drawn bar looks the same whatever it is called, so its arrows tell what it is."""

from collections import Counter, defaultdict
from dataclasses import replace

from invcheck.model.machine import Machine, Transition, Vertex, VertexKind
from invcheck.model.resolve.states import place_of

_ANSWERS = ({"yes", "no"}, {"true", "false"})


def with_bars_as_used(machine: Machine) -> Machine:
    ways_in = Counter(target for arrow in machine.transitions for target in arrow.targets)
    ways_out: dict[str, list[Transition]] = defaultdict(list)
    for arrow in machine.transitions:
        ways_out[arrow.source] += [arrow] * len(arrow.targets)

    def kind_of(bar: Vertex) -> VertexKind:
        leaving = ways_out[bar.id]
        if len(leaving) < 2:
            return "join" if leaving and ways_in[bar.id] > 1 else bar.kind
        if bar.kind == "join" and ways_in[bar.id] > 1:
            return "join"
        return "choice" if _decides(machine, leaving) else "fork"

    vertices = (
        vertex._replace(kind=kind_of(vertex)) if vertex.kind in ("fork", "join") else vertex
        for vertex in machine.vertices
    )
    return replace(machine, vertices=tuple(vertices))


def _decides(machine: Machine, leaving: list[Transition]) -> bool:
    """Whether each arrow has a condition, and no drawn regions say that all are taken."""
    ends = (machine.vertex.get(target) for arrow in leaving for target in arrow.targets)
    places = {place_of(end) for end in ends if end}
    if len(places) > len({parent for parent, _ in places}):
        return False
    answers = {trigger.name.lower() for arrow in leaving for trigger in arrow.triggers}
    return all(arrow.guard for arrow in leaving) or answers in _ANSWERS
