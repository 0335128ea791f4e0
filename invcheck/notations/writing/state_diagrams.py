"""A plain machine as a state diagram."""

from collections.abc import Iterator
from dataclasses import replace

from invcheck.model.machine import TOP, Machine, Transition, Vertex
from invcheck.model.resolve.drawn import BareArrows
from invcheck.model.source import Formula
from invcheck.notations.writing.layout import Layout
from invcheck.notations.writing.naming import Unique, identifier, quoted
from invcheck.notations.writing.phrasing import Phrasing, indented, inside_machine
from invcheck.notations.writing.style import Diagram, Style
from logic.terms import TRUE


def codes_of(machine: Machine, style: Style) -> dict[str, str]:
    """For each vertex, the word by which a diagram's lines call it."""
    unique = Unique(style.keywords)
    return {
        v.id: v.name if v.name == "[*]" else unique(identifier(v.name)) for v in machine.vertices
    }


class StateWriter:
    def __init__(self, machine: Machine, style: Style):
        self._machine = machine
        self._style = style
        self._layout = Layout(machine)
        self._codes = codes_of(machine, style)
        self._words = Phrasing(inside_machine(self._codes), drawn=True)
        self._stated = Phrasing(inside_machine(self._codes))
        arrows = (t._replace(bare=t.bare or not t.triggers) for t in machine.transitions)
        self._bare = BareArrows(replace(machine, transitions=tuple(arrows)))

    def diagram(self) -> Diagram:
        """A variable whose type comes from use stays undeclared, unless only `++` told it."""
        machine = self._machine
        declared = (v for v in machine.variables if v.declared or v.sort.kind == "int")
        statements = [
            f"machine {quoted(machine.name)}",
            *self._stated.declarations(machine, declared),
            *(f"on {self._stated.label(arrow)}" for arrow in self._layout.internal[TOP]),
        ]
        lines = [*map(self._style.annotation, statements), *self._inside(TOP)]
        return Diagram("state", machine.name, lines)

    def _inside(self, state: str) -> Iterator[str]:
        for point in self._layout.points[state]:
            yield from self._pseudostate(point)
        for place, (region, vertices) in enumerate(self._layout.regions[state].items()):
            if place:
                yield "--"
            for vertex in (vertex for vertex in vertices if vertex.name != "[*]"):
                yield from (
                    self._state(vertex) if vertex.kind == "state" else self._pseudostate(vertex)
                )
            for arrow in self._layout.arrows[state, region]:
                yield self._arrow(arrow)

    def _pseudostate(self, vertex: Vertex) -> Iterator[str]:
        style, code = self._style, self._codes[vertex.id]
        stereotype = style.stereotypes.get("choice" if vertex.kind == "junction" else vertex.kind)
        drawn = stereotype and style.pseudostate(code, vertex.name, stereotype)
        yield drawn or self._declaration(vertex)
        if not drawn or vertex.kind not in style.stereotypes:
            yield style.annotation(f"{vertex.kind} {code}")
        for predicate in vertex.predicates:
            yield style.annotation(f"state {code} where {self._words.formula(predicate)}")

    def _state(self, state: Vertex) -> Iterator[str]:
        words, code = self._words, self._codes[state.id]
        body, reactions = list(self._inside(state.id)), self._layout.internal[state.id]
        descriptions = [
            *(f"where {words.formula(predicate)}" for predicate in state.predicates),
            *words.behaviour(state),
            *(f"on {words.label(_guarded(t) if body else t)}" for t in reactions),
        ]
        if body:
            yield from (f"{self._declaration(state)} {{", *indented(body), "}")
            yield from self._style.on_composite(code, descriptions)
        else:
            yield self._declaration(state)
            yield from (f"{code} : {self._style.escaped(line)}" for line in descriptions)

    def _declaration(self, vertex: Vertex) -> str:
        return f'state "{self._style.escaped(vertex.name)}" as {self._codes[vertex.id]}'

    def _arrow(self, arrow: Transition) -> str:
        ends = " --> ".join(self._codes[end] for end in (arrow.source, *arrow.targets))
        if not self._can_draw((arrow.source, *arrow.targets)):
            label = self._stated.label(arrow)
            return self._style.annotation(f"transition {ends}{label and f' : {label}'}")
        label = self._words.label(arrow)
        completion = not label and not arrow.triggers
        if (completion and self._bare.would_be_optional(arrow)) or (
            label.isupper() and arrow.actions
        ):
            label = self._words.label(_guarded(arrow))
        return f"{ends} : {self._style.escaped(label)}" if label else ends

    def _can_draw(self, ends: tuple[str, ...]) -> bool:
        vertices = [self._machine.vertex[end] for end in ends]
        if self._style.crosses_regions or len({(v.parent, v.region) for v in vertices}) == 1:
            return True
        around = (vertex for end in ends for vertex in self._machine.lineage(end))
        return all(self._layout.region_number(vertex) < 2 for vertex in around)


def _guarded(arrow: Transition) -> Transition:
    """`[true]` tells a completion from an optional step, and a label from words: `ACK / NACK`."""
    return arrow._replace(guard=arrow.guard or Formula(TRUE, "true", arrow.span))
