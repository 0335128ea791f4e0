"""State machines.

A reader gives a machine as it is written. `resolve` returns the same classes with formulas typed,
transitions joined to vertex ids, extensions merged and submachines copied in.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from invcheck.model.actions import Action, Call, Send, flattened, written_by
from invcheck.model.source import Formula, Guard, Parameter, Prose, Span
from logic.sorts import BOOL, REFERENCE, Sort
from logic.terms import Term, Var

VertexKind = Literal[
    "state",
    "final",
    "initial",
    "choice",
    "junction",
    "fork",
    "join",
    "history",
    "deep history",
    "entrypoint",
    "exitpoint",
    "terminate",
]

TOP = ""
"""The id of the machine itself, which is the parent of the outermost vertices."""

SENDER = Var("sender", REFERENCE)
SELF = Var("self", REFERENCE)


class Variable(NamedTuple):
    name: str
    sort: Sort
    span: Span
    initial: Formula | None = None
    constant: bool = False
    declared: bool = True

    @property
    def term(self) -> Var:
        return Var(self.name, self.sort)


class Event(NamedTuple):
    """Gives an event's parameters their types."""

    name: str
    parameters: tuple[Parameter, ...]
    span: Span


class Vertex(NamedTuple):
    """A state or pseudostate.

    `id` is unique in the machine; `name` is what users see, and `aliases` are its other names.
    The children of one `parent` that have the same `region` make up one region. An entry or exit
    point is a child of the state on whose border it sits.
    """

    id: str
    name: str
    kind: VertexKind
    span: Span
    parent: str = TOP
    region: str = ""
    predicates: tuple[Formula, ...] = ()
    entry: tuple[Action, ...] = ()
    exit: tuple[Action, ...] = ()
    do: tuple[Action, ...] = ()
    defers: tuple[str, ...] = ()
    submachine: str = ""
    aliases: tuple[str, ...] = ()


class Trigger(NamedTuple):
    """An `event` with a name, a timer (`after`, named by its delay), or a change (`when`).

    An `optional` one stands for a step with no known cause, which may happen or not.
    """

    kind: Literal["event", "after", "when", "optional"]
    name: str = ""
    parameters: tuple[str, ...] = ()
    condition: Formula | None = None


class Transition(NamedTuple):
    """`source` and `targets` are vertex ids or, before resolution, names such as `Outer.Inner`.

    With no target it is an internal transition, and its source may be `TOP`. Several targets lie
    in orthogonal regions. With no trigger it is a completion transition. A `local` one does not
    leave the end that contains the other. A `bare` one was drawn with no label at all.
    """

    source: str
    targets: tuple[str, ...]
    span: Span
    triggers: tuple[Trigger, ...] = ()
    guard: Guard = None
    actions: tuple[Action, ...] = ()
    local: bool = False
    bare: bool = False
    home: str = TOP
    """Where names are looked up first: among the vertices whose ids begin with this path."""


class Dialect(NamedTuple):
    """The points on which a notation fixes what UML leaves open, or departs from it."""

    document_order: bool = False
    """Of conflicting transitions the first written wins. A step runs all its exits, last state
    first, then all its effects, then all its entries, first state first."""
    eventless: bool = False
    """A transition with no trigger is tried after every step, from every active state."""
    event_prefixes: bool = False
    """The trigger `a` also takes the event `a.b`, and `*` takes every event."""
    leaves_parallel: bool = False
    """A transition whose ends have an orthogonal state as their nearest common ancestor leaves
    that state, even if both ends lie in one region."""
    done_events: bool = False
    """A state that completes raises `done.state.<its name>`."""


@dataclass(frozen=True)
class Machine:
    """`lenient` marks notations that are read as drawn: names match loosely, undeclared variables
    get their types from use, and a guard that is no formula is prose."""

    name: str
    span: Span
    vertices: tuple[Vertex, ...] = ()
    transitions: tuple[Transition, ...] = ()
    variables: tuple[Variable, ...] = ()
    events: tuple[Event, ...] = ()
    internal: tuple[str, ...] = ()
    predicates: tuple[Formula, ...] = ()
    aliases: tuple[str, ...] = ()
    """Other names that tell which lifeline is meant: a title, a heading, the file's name."""
    lenient: bool = False
    dialect: Dialect = Dialect()  # noqa: RUF009
    written: tuple[int, int] | None = None
    """How many states and arrows the file has, where that is not what the fields above hold."""

    @cached_property
    def vertex(self) -> dict[str, Vertex]:
        return {vertex.id: vertex for vertex in self.vertices}

    @cached_property
    def states(self) -> tuple[Vertex, ...]:
        """The vertices that can be active and have a name."""
        return tuple(v for v in self.vertices if v.kind in ("state", "final") and v.name != "[*]")

    @cached_property
    def counts(self) -> tuple[int, int]:
        """The states and the arrows, as written."""
        return self.written or (len(self.states), sum(bool(t.targets) for t in self.transitions))

    @cached_property
    def actions(self) -> tuple[Action, ...]:
        effects = [*transition.actions for transition in self.transitions]
        effects += [action for v in self.vertices for action in (*v.entry, *v.exit, *v.do)]
        return tuple(flattened(effects))

    @cached_property
    def triggers(self) -> Collection[str]:
        """The events that it reacts to or defers."""
        named = [g.name for t in self.transitions for g in t.triggers if g.kind == "event"]
        return dict.fromkeys([*named, *(name for v in self.vertices for name in v.defers)])

    @cached_property
    def sends(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(a.name for a in self.actions if isinstance(a, Send)))

    @cached_property
    def calls(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(a.name for a in self.actions if isinstance(a, Call)))

    @cached_property
    def outputs(self) -> Collection[str]:
        return dict.fromkeys((*self.sends, *self.calls))

    @cached_property
    def receivable(self) -> Collection[str]:
        return dict.fromkeys((*self.triggers, *self.calls))

    @cached_property
    def parameters(self) -> dict[str, tuple[Parameter, ...]]:
        return {event.name: event.parameters for event in self.events}

    @cached_property
    def free(self) -> frozenset[str]:
        """The variables that only unseen methods change."""
        assigned = {*written_by(action) for action in self.actions}
        return frozenset(
            v.name
            for v in self.variables
            if not (v.initial or v.constant or v.name in assigned or v.sort.kind == "reference")
        )

    @cached_property
    def exit_joins(self) -> dict[str, list[list[int]]]:
        """For each exit point that is a join, the transitions that it joins, region by region.

        They have no trigger or guard, and come from several regions of its state.
        """
        into: dict[str, dict[str, list[int]]] = {
            vertex.id: {} for vertex in self.vertices if vertex.kind == "exitpoint"
        }
        for at, arrow in enumerate(self.transitions if into else ()):
            point = next((end for end in arrow.targets if end in into), None)
            if point and not (arrow.triggers or arrow.guard):
                source, *_ = around = list(self.lineage(arrow.source))
                for state in around if source.kind == "state" else ():
                    if state.parent == self.vertex[point].parent:
                        into[point].setdefault(state.region, []).append(at)
        return {point: [*regions.values()] for point, regions in into.items() if len(regions) > 1}

    def lineage(self, vertex_id: str) -> Iterator[Vertex]:
        """The vertex and the states around it, innermost first."""
        while vertex_id != TOP:
            vertex = self.vertex[vertex_id]
            yield vertex
            vertex_id = vertex.parent

    def predicates_around(self, vertex_id: str) -> list[Formula]:
        """What holds while the vertex is active, outermost first."""
        inner = [*v.predicates for v in reversed(list(self.lineage(vertex_id)))]
        return [*self.predicates, *inner]


def activity(vertex_id: str) -> Var:
    """The flag that a state's name stands for in a resolved formula."""
    return Var(f"@{vertex_id}", BOOL)


def state_flagged(term: Term) -> str | None:
    """The id of the state, if the term is such a flag."""
    return term.name[1:] if isinstance(term, Var) and term.name.startswith("@") else None


def prose_flag(guard: Prose) -> Var:
    """The free `bool` that a guard in words stands for."""
    return Var(f"[{' '.join(guard.text.casefold().split())}]", BOOL)
