"""What a diagram's machine means where it is not textbook UML."""

from collections import Counter, defaultdict
from dataclasses import replace

from invcheck.model.machine import TOP, Machine, Transition, Trigger, Vertex
from invcheck.model.source import Formula, Prose
from logic.graphs import cycles
from logic.terms import TRUE

_OPTIONAL = (Trigger("optional"),)


def as_meant(machine: Machine) -> Machine:
    """Rewrite the habits of real diagrams into what they mean."""
    ways_out = Counter(arrow.source for arrow in machine.transitions if arrow.targets)
    vertices = [_resting(v) if not ways_out[v.id] else v for v in machine.vertices]
    machine = replace(machine, vertices=tuple(vertices))
    composite = {vertex.parent for vertex in vertices}
    cyclic = _on_bare_cycles(machine)
    arrows: list[Transition] = []
    for arrow in machine.transitions:
        source = machine.vertex.get(arrow.source)
        if not source or not arrow.targets:
            arrows.append(arrow)
        elif arrow.triggers and source.kind == "initial":
            waiting = source._replace(id=f"{source.id}#{len(arrows)}", name="[*]", kind="state")
            vertices.append(waiting)
            arrows += _drawn_or_not(arrow, waiting)
        elif arrow.triggers and source.kind not in ("state", "final", "join"):
            words = Prose(" ".join(trigger.name for trigger in arrow.triggers), arrow.span)
            arrows.append(arrow._replace(triggers=(), guard=arrow.guard or words))
        elif arrow.bare and source.kind == "state" and source.id not in composite:
            target = machine.vertex[arrow.targets[0]]
            ends = target.kind == "final" and target.parent == TOP and target.name == "[*]"
            optional = ways_out[source.id] > 1 or source.id in cyclic or ends
            arrows.append(arrow._replace(triggers=_OPTIONAL) if optional else arrow)
        elif isinstance(arrow.guard, Formula) and arrow.guard.term is TRUE:
            arrows.append(arrow._replace(guard=None))
        else:
            arrows.append(arrow)
    return replace(machine, vertices=tuple(vertices), transitions=tuple(arrows))


def _resting(vertex: Vertex) -> Vertex:
    """A pseudostate that leads nowhere is where the machine stays."""
    leads_on = vertex.kind in ("choice", "junction", "fork", "join")
    return vertex._replace(kind="state") if leads_on else vertex


def _drawn_or_not(arrow: Transition, waiting: Vertex) -> list[Transition]:
    """A labelled start: the machine has had that event already, or waits for it."""
    return [
        arrow._replace(triggers=()),
        Transition(arrow.source, (waiting.id,), arrow.span),
        arrow._replace(source=waiting.id),
    ]


def _on_bare_cycles(machine: Machine) -> set[str]:
    following: dict[str, list[str]] = defaultdict(list)
    for arrow in machine.transitions:
        if arrow.bare or (arrow.targets and machine.vertex[arrow.source].kind != "state"):
            following[arrow.source] += arrow.targets
    return {vertex for component in cycles(following) for vertex in component}
