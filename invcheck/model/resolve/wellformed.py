"""Shapes that have no meaning in a machine, each refused with its cause."""

from collections import defaultdict
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter

from invcheck.model.machine import TOP, Machine, Transition, Vertex
from invcheck.model.resolve.states import place_of
from invcheck.model.source import InputError

_LEAD_ON = ("initial", "choice", "junction", "fork", "join")
_REGIONLESS = ("entrypoint", "exitpoint")


def faults_of_shape(machine: Machine) -> Iterator[InputError]:
    if not machine.states:
        yield InputError(machine.span, f"machine {machine.name} has no state")
        return
    outgoing: dict[str, list[Transition]] = defaultdict(list)
    for arrow in machine.transitions:
        outgoing[arrow.source].append(arrow)
        if arrow.targets:
            yield from _faults_of_arrow(machine, arrow)
    entered = {*arrow.targets for arrow in machine.transitions}
    for vertex in machine.vertices:
        needs_way_on = vertex.kind in _LEAD_ON or (
            vertex.kind in _REGIONLESS and vertex.id in entered and vertex.parent != TOP
        )
        if needs_way_on and vertex.kind != "entrypoint" and not outgoing[vertex.id]:
            yield InputError(vertex.span, f"no transition leaves the {_title(vertex)}")
        if vertex.kind == "fork":
            yield from _apart(machine, vertex, [*a.targets for a in outgoing[vertex.id]])
        if vertex.kind == "join":
            sources = [a.source for a in machine.transitions if vertex.id in a.targets]
            yield from _apart(machine, vertex, sources)
    yield from _endless_pseudostates(machine, outgoing)
    yield from _regions_with_no_way_in(machine, outgoing)


def _title(vertex: Vertex) -> str:
    return "`[*]`" if vertex.name == "[*]" else f"{vertex.kind} `{vertex.name}`"


def _faults_of_arrow(machine: Machine, arrow: Transition) -> Iterator[InputError]:
    source = machine.vertex[arrow.source]
    if source.kind in ("final", "terminate"):
        yield InputError(arrow.span, f"no transition may leave the {_title(source)}")
    elif arrow.triggers and source.kind not in ("state", "join"):
        hint = "put a state between, or move the trigger to the transition before"
        yield InputError(arrow.span, f"a transition from {_title(source)} takes no trigger", hint)
    elif arrow.guard and source.kind == "fork":
        yield InputError(arrow.span, f"a transition from {_title(source)} takes no guard")
    for target in (machine.vertex[end] for end in arrow.targets):
        if source.kind == "initial" and place_of(source) not in map(
            place_of, machine.lineage(target.id)
        ):
            hint = "write the line in the body of the region that it starts"
            message = f"`{target.name}` is not in the region of this `[*]`"
            yield InputError(arrow.span, message, hint)
        elif source.kind == "state" and _orthogonal(machine, source.id, target.id):
            message = f"`{source.name}` and `{target.name}` lie in regions that run side by side"
            yield InputError(arrow.span, message, "a transition cannot cross between them")


def _orthogonal(machine: Machine, first: str, second: str) -> bool:
    def regions(end: str) -> dict[str, str]:
        placed = (v for v in machine.lineage(end) if v.kind in ("state", "final"))
        return dict(map(place_of, placed))

    if place_of(machine.vertex[first]) == place_of(machine.vertex[second]):
        return False
    others = regions(second)
    return any(others.get(parent, region) != region for parent, region in regions(first).items())


def _apart(machine: Machine, vertex: Vertex, ends: list[str]) -> Iterator[InputError]:
    states = [end for end in ends if machine.vertex[end].kind == "state"]
    for at, first in enumerate(states):
        for second in states[:at]:
            if not _orthogonal(machine, first, second):
                names = f"`{machine.vertex[second].name}` and `{machine.vertex[first].name}`"
                message = f"{_title(vertex)} needs {names} to lie in orthogonal regions"
                yield InputError(vertex.span, message)
                return


def _endless_pseudostates(
    machine: Machine, outgoing: dict[str, list[Transition]]
) -> Iterator[InputError]:
    """A cycle through a choice can end, as its guards see the actions. Any other cannot."""
    passed = {v.id for v in machine.vertices if v.kind not in ("state", "final", "choice")}
    graph = {v: [t for a in outgoing[v] for t in a.targets if t in passed] for v in sorted(passed)}
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        cycle = [machine.vertex[vertex] for vertex in reversed(error.args[1])]
        names = " → ".join(vertex.name for vertex in cycle)
        yield InputError(cycle[0].span, f"a cycle of pseudostates with no state in it: {names}")


def _regions_with_no_way_in(
    machine: Machine, outgoing: dict[str, list[Transition]]
) -> Iterator[InputError]:
    regions = dict.fromkeys(place_of(v) for v in machine.vertices if v.kind == "state")
    started = {place_of(v) for v in machine.vertices if v.kind == "initial"}
    has_entry_point = any(v.kind == "entrypoint" and v.parent == TOP for v in machine.vertices)
    for parent, region in (place for place in regions if place not in started):
        owner = machine.vertex.get(parent)
        name = owner.name if owner else machine.name
        title = f"region {region} of {name}" if region else name
        hint = "add `[*] -> State` to it"
        if not owner:
            if not has_entry_point:
                yield InputError(machine.span, f"{title} has no way in: it has no `[*]`", hint)
            continue
        entries = list(_entries(machine, owner, outgoing))
        for arrow, targets in entries:
            inner = (v for target in targets for v in machine.lineage(target))
            if not any(_leads_into(v, (parent, region), outgoing) for v in inner):
                message = f"{title} has no way in for this transition: it has no `[*]`"
                yield InputError(arrow.span, message, hint)
                break
        if not entries:
            yield InputError(owner.span, f"{title} has no way in: it has no `[*]`", hint)


def _leads_into(
    vertex: Vertex, region: tuple[str, str], outgoing: dict[str, list[Transition]]
) -> bool:
    if vertex.kind == "entrypoint" and vertex.parent == region[0]:
        return bool(outgoing[vertex.id])
    remembers = vertex.kind in ("history", "deep history")
    return place_of(vertex) == region and (not remembers or bool(outgoing[vertex.id]))


def _entries(
    machine: Machine, state: Vertex, outgoing: dict[str, list[Transition]]
) -> Iterator[tuple[Transition, list[str]]]:
    """The transitions that enter the state, each with all the vertices that it enters with it."""
    for arrow in machine.transitions:
        if not arrow.targets or state in list(machine.lineage(arrow.source))[1:]:
            continue
        together = (
            outgoing[arrow.source] if machine.vertex[arrow.source].kind == "fork" else [arrow]
        )
        targets = [*branch.targets for branch in together]
        if any(state in machine.lineage(target) for target in targets):
            yield arrow, targets
