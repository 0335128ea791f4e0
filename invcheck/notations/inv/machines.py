"""The body of a `machine` or an `extend machine`."""

import re
from typing import NamedTuple, cast, get_args

from invcheck.model.machine import TOP, Event, Machine, Transition, Variable, Vertex, VertexKind
from invcheck.model.source import Formula, InputError, Span
from invcheck.notations import declarations
from invcheck.notations.inv.blocks import Line, each_line
from invcheck.notations.label import Label, read_actions, read_label
from invcheck.notations.scanning import Text, read_formula, unquoted

_END = rf"\[\*\]|{declarations.PATH}"
_ARROW = re.compile(rf"(?P<source>{_END})\s*--?>\s*(?P<target>{_END})?\s*(?P<rest>.*)", re.DOTALL)
_PSEUDOSTATES = set(get_args(VertexKind)) - {"state", "initial"}
_KEYWORDS = (
    *("var", "const", "event", "internal", "where", "state", "region", "on", "deep"),
    *("entry", "exit", "do", "defer", *_PSEUDOSTATES),
)


class _Body(NamedTuple):
    """The state and region in which a line stands."""

    state: str = TOP
    region: str = ""

    @property
    def path(self) -> str:
        return ".".join(filter(None, self))

    def id_of(self, name: str) -> str:
        return f"{self.path}.{name}" if self.state or self.region else name


def read_machine(name: str, span: Span, lines: list[Line], errors: list[InputError]) -> Machine:
    reader = _MachineReader(errors)
    reader.read_body(lines, _Body())
    return Machine(
        name,
        span,
        tuple(reader.vertices.values()),
        tuple(reader.transitions),
        tuple(reader.variables),
        tuple(reader.events),
        tuple(reader.internal),
        tuple(reader.predicates),
    )


class _MachineReader:
    def __init__(self, errors: list[InputError]):
        self.errors = errors
        self.vertices: dict[str, Vertex] = {}
        self.transitions: list[Transition] = []
        self.variables: list[Variable] = []
        self.events: list[Event] = []
        self.internal: list[str] = []
        self.predicates: list[Formula] = []

    def read_body(self, lines: list[Line], body: _Body) -> None:
        each_line(lines, lambda line: self._read(line, body), self.errors)

    def _read(self, line: Line, body: _Body) -> None:
        if arrow := _ARROW.fullmatch(line.text.text):
            line.refuse_block()
            self._transition(line.text, arrow, body)
            return
        keyword, rest = line.keyword()
        if keyword == "state":
            self._states(rest, line.block, body)
        elif keyword == "region":
            if body.region:
                raise InputError(line.text.span, "a region holds states, not regions")
            name = declarations.read_name(rest) if rest else f"region{line.text.start.line}"
            self.read_body(line.body(), _Body(body.state, name))
        elif keyword in _KEYWORDS:
            line.refuse_block()
            self._simple_statement(keyword, rest, line.text.span, body)
        else:
            raise line.unexpected("in a machine", _KEYWORDS)

    def _simple_statement(self, keyword: str, rest: Text, span: Span, body: _Body) -> None:
        match keyword:
            case "var" | "const":
                self.variables += declarations.read_variables(rest, constant=keyword == "const")
            case "event":
                self.events += map(declarations.read_event, rest.split(",") or [rest])
            case "internal":
                self.internal += declarations.read_names(rest, "an event's name")
            case "where" if body.state == TOP:
                self.predicates.append(read_formula(rest))
            case "where":
                self._add_to_state(body, span, "predicates", (read_formula(rest),))
            case "entry" | "exit" | "do":
                if not rest.text.startswith("/"):
                    raise InputError(span, f"write it as `{keyword} / action`")
                self._add_to_state(body, span, keyword, read_actions(rest[1:]))
            case "defer":
                self._add_to_state(body, span, "defers", declarations.read_names(rest))
            case "on":
                label = read_label(rest)
                if not label.triggers:
                    raise InputError(span, "`on` needs a trigger")
                self.transitions.append(Transition(body.state, (), span, *label, home=body.path))
            case "deep":
                word, names = Line(rest).keyword()
                if word != "history":
                    raise InputError(span, "write it as `deep history h`")
                self._simple_statement("deep history", names, span, body)
            case _:
                for name in rest.split(",") or [rest]:
                    self._declare(name, cast("VertexKind", keyword), body)

    def _states(self, text: Text, block: list[Line] | None, body: _Body) -> None:
        head, predicates = declarations.read_where(text)
        names, submachine = head.partition(":")
        for name in names.split(",") or [names]:
            state = self._declare(name, "state", body)
            self.vertices[state.id] = state._replace(
                predicates=predicates,
                submachine=declarations.read_name(submachine) if submachine else "",
            )
            self.read_body(block or [], _Body(state.id))

    def _declare(self, text: Text, kind: VertexKind, body: _Body) -> Vertex:
        name = declarations.read_name(text)
        vertex = Vertex(body.id_of(name), name, kind, text.span, *body)
        if earlier := self.vertices.get(vertex.id):
            raise InputError(text.span, f"`{name}` is already declared on line {earlier.span.line}")
        self.vertices[vertex.id] = vertex
        return vertex

    def _add_to_state(self, body: _Body, span: Span, field: str, more: tuple[object, ...]) -> None:
        if body.state == TOP:
            raise InputError(span, "this belongs in the body of a state")
        state = self.vertices[body.state]
        self.vertices[state.id] = state._replace(**{field: (*getattr(state, field), *more)})  # type: ignore[arg-type]

    def _transition(self, text: Text, arrow: re.Match[str], body: _Body) -> None:
        span = text.span
        if not arrow["target"] or arrow["rest"][:1] not in ("", ":"):
            raise InputError(span, "write a transition as `Source -> Target : label`")
        label = read_label(text[arrow.start("rest") + 1 :]) if arrow["rest"] else Label()
        source = self._end(arrow["source"], "initial", span, body)
        target = self._end(arrow["target"], "final", span, body)
        self.transitions.append(Transition(source, (target,), span, *label, home=body.path))

    def _end(self, name: str, kind: VertexKind, span: Span, body: _Body) -> str:
        if name != "[*]":
            return unquoted(name)
        vertex = Vertex(body.id_of(f"[{kind}]"), name, kind, span, *body)
        return self.vertices.setdefault(vertex.id, vertex).id
