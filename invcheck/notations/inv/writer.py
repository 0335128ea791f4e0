"""A plain model as `.inv` text."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from invcheck.model.document import Model
from invcheck.model.machine import TOP, Machine, Vertex
from invcheck.model.scenario import (
    Divider,
    Fragment,
    Given,
    Invariant,
    Let,
    Lifecycle,
    Message,
    Ref,
    Scenario,
    Statement,
)
from invcheck.model.source import Else
from invcheck.model.system import DEFAULT_QUEUE, System
from invcheck.notations.writing.layout import Layout
from invcheck.notations.writing.naming import one_line, quoted
from invcheck.notations.writing.phrasing import (
    Phrasing,
    StateNames,
    among_objects,
    enum_declaration,
    indented,
    inside_machine,
    was_ref,
)
from invcheck.notations.writing.plain import enums_of

_ARROWS = {"call": "->", "signal": "->>", "reply": "-->"}


def write(model: Model) -> str:
    machines = {name: _MachineWriter(machine) for name, machine in model.machines.items()}
    states = {name: writer.names for name, writer in machines.items()}
    parts = [
        map(enum_declaration, enums_of(model)),
        *(writer.lines() for writer in machines.values()),
        *(_ScenarioWriter(scenario, states).lines() for scenario in model.scenarios.values()),
        *(_system(system, states) for system in model.systems.values()),
    ]
    return "\n\n".join(filter(None, map("\n".join, parts))) + "\n"


def _block(head: str, body: Iterable[str]) -> list[str]:
    return [f"{head} {{", *indented(body), "}"]


class _MachineWriter:
    def __init__(self, machine: Machine):
        self._machine = machine
        self._layout = Layout(machine)
        uses = Counter(vertex.name for vertex in machine.vertices)
        self._paths = {
            v.id: [v.name] if uses[v.name] == 1 or v.name == "[*]" else self._path(v)
            for v in machine.vertices
        }
        self.names = {vertex_id: ".".join(path) for vertex_id, path in self._paths.items()}
        self._words = Phrasing(inside_machine(self.names))

    def lines(self) -> list[str]:
        machine = self._machine
        declarations = list(self._words.declarations(machine, machine.variables))
        body = [*declarations, *[""][: len(declarations)], *self._inside(TOP)]
        return _block(f"machine {quoted(machine.name)}", body)

    def _path(self, vertex: Vertex) -> list[str]:
        steps = (
            step for v in self._machine.lineage(vertex.id) for step in (v.name, self._region(v))
        )
        return [step for step in steps if step][::-1]

    def _region(self, vertex: Vertex) -> str:
        if number := self._layout.region_number(vertex):
            return vertex.region if vertex.region.isidentifier() else f"region{number}"
        return ""

    def _inside(self, state: str) -> Iterator[str]:
        layout = self._layout
        yield from (f"on {self._words.label(arrow)}" for arrow in layout.internal[state])
        yield from (f"{point.kind} {quoted(point.name)}" for point in layout.points[state])
        for region, vertices in layout.regions[state].items():
            body = [*self._vertex(v) for v in vertices if v.name != "[*]"]
            for arrow in layout.arrows[state, region]:
                ends = " -> ".join(self._end(end) for end in (arrow.source, *arrow.targets))
                label = self._words.label(arrow)
                body.append(f"{ends} : {label}" if label else ends)
            name = self._region(vertices[0])
            yield from _block(f"region {name}", body) if name else body

    def _end(self, vertex_id: str) -> str:
        path = self._paths[vertex_id]
        return "[*]" if path == ["[*]"] else ".".join(map(quoted, path))

    def _vertex(self, vertex: Vertex) -> list[str]:
        head = f"{vertex.kind} {quoted(vertex.name)}"
        predicates = [f"where {self._words.formula(each)}" for each in vertex.predicates]
        body = [*predicates[1:], *self._words.behaviour(vertex), *self._inside(vertex.id)]
        head = " ".join([head, *predicates[:1]])
        return _block(head, body) if body else [head]


class _ScenarioWriter:
    def __init__(self, scenario: Scenario, states: Mapping[str, StateNames]):
        self._scenario = scenario
        self._objects = {
            line.name: (one_line(line.name), states.get(line.machine, {}))
            for line in scenario.lifelines
        }
        self._words = Phrasing(among_objects(self._objects))

    def lines(self) -> list[str]:
        scenario = self._scenario
        mode = "" if scenario.mode == "visible" else f"{scenario.mode} "
        lifelines = [self._words.lifeline(line.name, line) for line in scenario.lifelines]
        body = [*lifelines, *self._body(scenario.body)]
        return _block(f"{mode}scenario {quoted(scenario.name)}", body)

    def _body(self, statements: tuple[Statement, ...]) -> Iterator[str]:
        for statement in statements:
            match statement:
                case Message(sender, receiver, name, _, args, kind):
                    ends = sender and quoted(sender), _ARROWS[kind], receiver and quoted(receiver)
                    yield f"{' '.join(filter(None, ends))} : {self._words.call(name, args)}"
                case Invariant(lifeline, formula) | Given(lifeline, formula):
                    keyword = "given" if isinstance(statement, Given) else "invariant"
                    text = Phrasing(among_objects(self._objects, lifeline)).formula(formula)
                    yield f"{keyword} {quoted(lifeline) + ': ' if lifeline else ''}{text}"
                case Let():
                    yield self._words.let(statement)
                case Lifecycle(kind, lifeline):
                    yield f"{kind} {quoted(lifeline)}"
                case Fragment():
                    yield from self._fragment(statement)
                case Divider(text):
                    yield f"// == {one_line(text)} =="
                case Ref(name):
                    yield f"// ref {one_line(name)}, which was not found"

    def _fragment(self, fragment: Fragment) -> Iterator[str]:
        remark = was_ref(fragment) and f" // {was_ref(fragment)}"
        yield f"{fragment.operator} {self._words.head(fragment)}".rstrip() + " {" + remark
        for place, operand in enumerate(fragment.operands):
            if place:
                guard = "" if isinstance(operand.guard, Else) else self._words.guard(operand.guard)
                keyword = "else" if fragment.operator == "alt" else "and"
                yield f"}} {keyword} {guard}".rstrip() + " {"
            yield from indented(self._body(operand.body))
        yield "}"


def _system(system: System, states: Mapping[str, StateNames]) -> list[str]:
    objects = {each.name: (each.name, states[each.machine]) for each in system.objects}
    words = Phrasing(among_objects(objects))
    body = [
        *(
            f"object {quoted(o.name)}: {words.instance(o.machine, o.settings)}"
            for o in system.objects
        ),
        *([f"queue {system.queue}"] if system.queue != DEFAULT_QUEUE else []),
        *(f"instances {quoted(machine)} {most}" for machine, most in system.instances),
        *(f"invariant {words.formula(invariant)}" for invariant in system.invariants),
    ]
    return _block(f"system {quoted(system.name)}", body)
