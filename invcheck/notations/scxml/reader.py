"""An SCXML document as a machine. Its rules of execution are stated in the machine's dialect."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from invcheck.model.actions import Action, Assign, Branch
from invcheck.model.document import Document
from invcheck.model.machine import (
    Dialect,
    Machine,
    Transition,
    Trigger,
    Variable,
    Vertex,
    VertexKind,
)
from invcheck.model.source import Formula, InputError
from invcheck.notations.scxml.chart import STATES, Chart, attribute
from invcheck.notations.scxml.content import Content
from invcheck.notations.scxml.data import DataModel, value_of
from invcheck.notations.xmltree import Element, tag
from logic.errors import did_you_mean
from logic.sorts import BOOL
from logic.terms import FALSE, TRUE, Var

SCXML = Dialect(
    document_order=True, eventless=True, event_prefixes=True, leaves_parallel=True, done_events=True
)

_IN_ANY_STATE = ("onentry", "onexit", "datamodel", "")
_ALLOWED = {
    "scxml": (*STATES, "datamodel", "script", "initial", "transition", ""),
    "state": (*STATES, *_IN_ANY_STATE, "history", "transition", "initial", "invoke"),
    "parallel": (*STATES, *_IN_ANY_STATE, "history", "transition", "invoke"),
    "final": (*_IN_ANY_STATE, "donedata"),
}
_NO_VALUE = ("", "null", "undefined")


def read(document: Document, data: bytes) -> None:
    document.text = data.decode(errors="replace")
    chart = Chart(document.file, data, document.findings)
    document.text = chart.text
    stem = PurePosixPath(document.file).stem
    name = attribute(chart.root, "name") or stem
    try:
        document.machines.append(_MachineReader(chart).result(name, stem))
    except InputError:
        document.broken.append(name)
        raise


class _MachineReader:
    def __init__(self, chart: Chart):
        self.chart = chart
        self.data = DataModel(chart)
        self.content = Content(chart, self.data)
        self.binds_late = attribute(chart.root, "binding") == "late"
        self.variables: dict[str, Variable] = {}
        self.vertices: list[Vertex] = []
        self.transitions: list[Transition] = []
        self.faulty: dict[Element, list[Element]] = {}

    def result(self, name: str, alias: str) -> Machine:
        chart, span = self.chart, self.chart.place(self.chart.root)
        if not chart.children(chart.root, *STATES):
            raise InputError(span, "the chart has no state")
        chart.warn_of_unknown_attributes()
        start = self._declare()
        self._inside(
            chart.root, (*start, *self.content.block(chart.children(chart.root, "script")))
        )
        for timer, send in self.content.timers.items():
            self.variables[timer.counter.name] = timer.variable(chart.place(send))
            self.transitions.append(timer.delivery(chart.place(send)))
        return Machine(
            name,
            span,
            tuple(self.vertices),
            tuple(self.transitions),
            tuple(self.variables.values()),
            aliases=(alias,),
            lenient=True,
            dialect=SCXML,
            written=(len(chart.all(*STATES)), len(chart.all("transition"))),
        )

    def _declare(self) -> list[Action]:
        """Declare the variables, and return the assignments that give them their first values."""
        chart = self.chart
        declarations = {attribute(each, "id"): each for each in reversed(chart.all("data"))}
        for name, sort in (self.data.sorts | self.data.free).items():
            span = chart.place(declarations.get(name, chart.root))
            self.variables[name] = Variable(name, sort, span, declared=name in declarations)
        early = chart.all("data") if not self.binds_late else self._data_of(chart.root)
        start = []
        for action in self._first_values(early):
            if isinstance(action, Assign) and not action.value.term.variables:
                variable = self.variables[action.variable]
                self.variables[variable.name] = variable._replace(initial=action.value)
            else:
                start.append(action)
        return start

    def _data_of(self, state: Element) -> list[Element]:
        models = self.chart.children(state, "datamodel")
        return [*self.chart.children(model, "data") for model in models]

    def _first_values(self, declarations: list[Element]) -> Iterator[Action]:
        for each in declarations:
            if error := self.content.error(each):
                yield error
            elif value_of(each) not in _NO_VALUE or each.get("src"):
                yield from self.content.assignment(each, attribute(each, "id"), value_of(each))

    def _late_values(self, state: Element) -> Iterator[Action]:
        """With late binding, a state's data get their values when it is first entered."""
        if self.binds_late and (values := tuple(self._first_values(self._data_of(state)))):
            name, span = f"{self.chart.id_of[state]} was entered", self.chart.place(state)
            self.variables[name] = Variable(name, BOOL, span, Formula(FALSE, "false", span))
            entered = Assign(name, Formula(TRUE, "true", span), span)
            yield Branch(Formula(Var(name, BOOL), name, span), (), (entered, *values), span)

    def _inside(self, parent: Element, start: tuple[Action, ...] = ()) -> None:
        chart = self.chart
        if chart.kind(parent) != "parallel" and chart.children(parent, *STATES):
            self._start(parent, start)
        for child in parent:
            kind = chart.kind(child)
            if kind not in _ALLOWED[chart.kind(parent)]:
                message = f"`<{tag(child)}>` cannot stand in `<{tag(parent)}>`"
                hint = did_you_mean(kind, _ALLOWED[chart.kind(parent)])
                raise InputError(chart.place(child), message, hint)
            if kind in STATES:
                self._state(child, parent)
            elif kind == "history":
                self._history(child, parent)
            elif kind == "transition" and parent is not chart.root:
                self.transitions.append(self._transition(child, parent))
            elif kind == "invoke":
                help = "its events count as coming from outside"
                chart.warn(child, "what `<invoke>` starts is not followed", help)
            elif kind == "donedata" and parent.getparent() is not chart.root:
                self.content.lose_data(child)
        for child in chart.children(parent, "transition") if parent is chart.root else ():
            shared = self._transition(child, parent)
            sources = chart.children(parent, "state", "parallel")
            self.transitions += [shared._replace(source=chart.id_of[each]) for each in sources]

    def _state(self, state: Element, parent: Element) -> None:
        chart = self.chart
        name, span = chart.id_of[state], chart.place(state)
        region = name if chart.kind(parent) == "parallel" else ""
        entry, leaving = (
            [*self.content.block(block) for block in chart.children(state, kind)]
            for kind in ("onentry", "onexit")
        )
        if region:
            self._initial(state, chart.id_of[parent], region, (name,), ())
        kind: VertexKind = "final" if chart.kind(state) == "final" else "state"
        vertex = Vertex(name, name, kind, span, chart.id_of[parent], region)
        self.vertices.append(
            vertex._replace(entry=(*self._late_values(state), *entry), exit=tuple(leaving))
        )
        self._inside(state)

    def _start(self, parent: Element, actions: tuple[Action, ...]) -> None:
        chart = self.chart
        place = parent
        targets = self._targets(parent, "initial", within=parent)
        for initial in chart.children(parent, "initial")[:1]:
            for place in chart.children(initial, "transition")[:1]:
                targets = self._targets(place, "target", within=parent)
                actions = (*actions, *self.content.block(place))
        first = chart.id_of[chart.children(parent, *STATES)[0]]
        self._initial(place, chart.id_of[parent], "", targets or (first,), actions)

    def _initial(
        self,
        place: Element,
        parent: str,
        region: str,
        targets: tuple[str, ...],
        actions: tuple[Action, ...],
    ) -> None:
        span = self.chart.place(place)
        vertex = Vertex(f"[initial {parent} {region}]", "[*]", "initial", span, parent, region)
        self.vertices.append(vertex)
        self.transitions.append(Transition(vertex.id, targets, span, actions=actions))

    def _history(self, history: Element, parent: Element) -> None:
        chart = self.chart
        name, span = chart.id_of[history], chart.place(history)
        kind: VertexKind = "deep history" if attribute(history, "type") == "deep" else "history"
        defaults = chart.children(history, "transition")[:1]
        targets = [*self._targets(each, "target", within=parent) for each in defaults]
        actions = tuple([*self.content.block(each) for each in defaults])
        for vertex_id, scope in self._memories(history).items():
            region = "" if scope is parent else chart.id_of[scope]
            self.vertices.append(Vertex(vertex_id, name, kind, span, chart.id_of[parent], region))
            own = tuple(t for t in targets if not region or self._lies_in(t, scope, or_is=True))
            if own or region:
                place = chart.place(defaults[0]) if defaults else span
                self.transitions.append(
                    Transition(vertex_id, own or (region,), place, actions=actions)
                )
                actions = ()

    def _memories(self, history: Element) -> dict[str, Element]:
        """The history of a `<parallel>` is one history in each of its regions."""
        name, parent = self.chart.id_of[history], history.getparent()
        assert parent is not None
        if self.chart.kind(parent) != "parallel":
            return {name: parent}
        regions = self.chart.children(parent, *STATES)
        return {f"{name} {self.chart.id_of[region]}": region for region in regions}

    def _transition(self, arrow: Element, source: Element) -> Transition:
        targets = self._targets(arrow, "target")
        stays_in = attribute(arrow, "type") == "internal" and self.chart.kind(source) == "state"
        return Transition(
            self.chart.id_of[source],
            targets,
            self.chart.place(arrow),
            tuple(Trigger("event", name) for name in _events(arrow)),
            self.content.guard(arrow),
            (*self._errors_before(arrow, source), *self.content.block(arrow)),
            local=stays_in and bool(targets) and all(self._lies_in(t, source) for t in targets),
        )

    def _errors_before(self, arrow: Element, source: Element) -> tuple[Action, ...]:
        """Earlier transitions for the same events are tried first, and may fail with an error."""
        if source not in self.faulty:
            arrows = self.chart.children(source, "transition")
            self.faulty[source] = [a for a in arrows if self.content.errors_in_conditions([a])]
        return self.content.errors_in_conditions(
            each
            for each in self.faulty[source]
            if _events(each) == _events(arrow) and source.index(each) < source.index(arrow)
        )

    def _targets(
        self, element: Element, key: str, within: Element | None = None
    ) -> tuple[str, ...]:
        chart = self.chart
        targets: list[str] = []
        for name in dict.fromkeys(attribute(element, key).split()):
            if name not in chart.by_id:
                hint = did_you_mean(name, chart.by_id)
                raise InputError(chart.place(element), f"unknown state `{name}`", hint)
            if within is not None and not self._lies_in(name, within):
                message = f"`{name}` is not inside `{chart.id_of[within]}`, so it cannot start it"
                raise InputError(chart.place(element), message)
            is_history = chart.kind(chart.by_id[name]) == "history"
            targets += self._memories(chart.by_id[name]) if is_history else [name]
        return tuple(targets)

    def _lies_in(self, vertex_id: str, outer: Element, *, or_is: bool = False) -> bool:
        element = self.chart.by_id.get(vertex_id)
        element = self.chart.by_id[vertex_id.partition(" ")[0]] if element is None else element
        return (or_is and element is outer) or outer in element.iterancestors()


def _events(arrow: Element) -> list[str]:
    written = attribute(arrow, "event").split()
    return list(dict.fromkeys(each.removesuffix("*").rstrip(".") or "*" for each in written))
