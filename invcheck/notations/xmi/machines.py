"""A UML state machine."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from invcheck.model.machine import Machine, Transition, Vertex, VertexKind
from invcheck.model.source import InputError, Span
from invcheck.notations.label import Label, read_label
from invcheck.notations.scanning import Text
from invcheck.notations.xmi.behaviors import read_behaviors
from invcheck.notations.xmi.classes import BEHAVIOR_ROLES, Classes, writes
from invcheck.notations.xmi.contents import (
    VERTICES,
    Contents,
    Place,
    inherited_transitions,
    places_in,
)
from invcheck.notations.xmi.contracts import after_methods, promised_names, read_postcondition
from invcheck.notations.xmi.export import ENTERPRISE_ARCHITECT, Item
from invcheck.notations.xmi.habits import with_regions_merged
from invcheck.notations.xmi.inheritance import inherited, inherited_name, members, newest, versions
from invcheck.notations.xmi.invariants import Invariants
from invcheck.notations.xmi.triggers import Triggers, event_names, with_any_event_spelt_out
from invcheck.notations.xmi.values import code_of, guard_of
from invcheck.notations.xmi.variables import Variables

_PSEUDOSTATES: dict[str, VertexKind] = {
    "": "initial",
    "initial": "initial",
    "final": "final",
    "choice": "choice",
    "junction": "junction",
    "fork": "fork",
    "join": "join",
    "shallowhistory": "history",
    "deephistory": "deep history",
    "entrypoint": "entrypoint",
    "exitpoint": "exitpoint",
    "terminate": "terminate",
}
_DEFER = re.compile(r"(\w+_)?defer")
_DEFAULT_NAME = re.compile(r"transition.*|tr?_?\d*", re.IGNORECASE)
_LINKING_WORDS = re.compile(r"(?:transition|from|to|tr?|[\W\d_])*+", re.IGNORECASE)


def read_machine(machine: Item, contents: Contents, classes: Classes) -> Machine | None:
    """Nothing, if the machine is empty."""
    _report_missing_parts(machine)
    places = places_in(machine, list(contents.adopted))
    if not places and not contents.transitions:
        return None
    return _MachineReader(machine, contents.transitions, places, classes).result()


def _report_missing_parts(machine: Item) -> None:
    if any(base.is_reference for base in machine.all("extendedStateMachine")):
        message = "the machine that this one extends is in a file that is not at hand"
        machine.warn(message, "what it inherits is left out")
    for element in machine.element.iter("region", "subvertex", "transition"):
        if element.get("href"):
            message = "this part of the machine is kept in another file"
            Item(element, machine.export).warn(message, "it is left out")


class _MachineReader:
    def __init__(
        self, machine: Item, arrows: list[Item], places: dict[Item, Place], classes: Classes
    ):
        self.machine = machine
        self.written = len(arrows)
        self.arrows = arrows = newest([*inherited_transitions(machine), *arrows])
        self.places = {older: place for item, place in places.items() for older in versions(item)}
        self.classes = classes
        self.variables = Variables(machine, set(_assigned([*places], arrows)), classes)
        self.invariants = Invariants(classes.rules, self.variables)
        self.triggers = Triggers(classes, self.variables.declared)
        self.has_triggers = any(inherited(arrow, "trigger") for arrow in arrows)
        self.vertices = {place.id: self._vertex(item, place) for item, place in places.items()}

    def result(self) -> Machine:
        transitions = [*self._transition(arrow) for arrow in self.arrows]
        vertices = tuple(with_regions_merged(self.vertices, transitions))
        states = sum(
            v.kind in ("state", "final") and v.name != "[*]" for v in self.vertices.values()
        )
        return Machine(
            self.classes.machine_name(self.machine),
            self.machine.span,
            *with_any_event_spelt_out(vertices, transitions, self.machine.export.all("Signal")),
            tuple(self.variables.declared.values()),
            self.triggers.events,
            predicates=tuple(self.invariants.of_machine(self.machine, self.arrows)),
            aliases=(*filter(None, [self.machine.name]), self._address(self.machine)),
            lenient=True,
            written=(states, self.written),
        )

    def _address(self, machine: Item) -> str:
        """The name by which a machine in another file refers to it."""
        return f"{PurePosixPath(machine.export.file).name}#{self.classes.machine_name(machine)}"

    def _vertex(self, item: Item, place: Place) -> Vertex:
        kind = _kind_of(item)
        name = inherited_name(item)
        if kind == "initial" or (kind == "final" and not name):
            name = "[*]"
        name = name or ("(unnamed)" if kind == "state" else kind)
        vertex = Vertex(place.id, name, kind, item.span, place.parent, place.region)
        if kind not in ("state", "final"):
            return vertex
        return vertex._replace(
            predicates=tuple(self.invariants.of_state(item)),
            entry=read_behaviors(inherited(item, "entry"), self.variables),
            exit=read_behaviors(inherited(item, "exit"), self.variables),
            do=read_behaviors(inherited(item, "doActivity"), self.variables),
            defers=event_names(self.triggers.of(item, "deferrableTrigger")),
            submachine=self._submachine_name(item),
        )

    def _submachine_name(self, state: Item) -> str:
        if not (inner := _submachine(state)):
            return ""
        if inner.is_reference:
            message = f"the submachine `{inner.get('href')}` is in a file that is not at hand"
            state.warn(message, "the state is read as a simple one")
            return ""
        at_home = inner.export is state.export
        return self.classes.machine_name(inner) if at_home else self._address(inner)

    def _transition(self, arrow: Item) -> Iterator[Transition]:
        internal = arrow.get("kind").lower() == "internal"
        ends = [_first(arrow, "source"), None if internal else _first(arrow, "target")]
        source, target = (end and self._end(end) for end in ends)
        if not source or not (target or internal):
            arrow.warn(
                "this transition does not join two vertices of its machine", "it is left out"
            )
            return
        span = arrow.span
        if not arrow.name:
            path = " → ".join(end.name or _kind_of(end) for end in ends if end)
            span = span._replace(element=f"{span.element}::{path}")
        triggers, guard, actions = self._label(arrow, span)
        if internal and not guard and source in self.vertices and _defers(arrow):
            state = self.vertices[source]
            self.vertices[source] = state._replace(defers=(*state.defers, *event_names(triggers)))
            return
        if self._is_labelled_by_name(arrow, source, ends):
            label = read_label(Text(arrow.name, span), lenient=True)
            triggers, guard, actions = (
                label.triggers,
                guard or label.guard,
                actions or label.actions,
            )
        yield Transition(
            source,
            (target,) if target else (),
            span,
            triggers,
            guard,
            actions,
            local=bool(target) and _is_local(arrow, source, target or ""),
            bare=not (triggers or guard or actions),
        )

    def _label(self, arrow: Item, span: Span) -> Label:
        variables = self.variables
        triggers = self.triggers.of(arrow, "trigger")
        given = [*self.triggers.parameters(trigger) for trigger in triggers]
        constraint = _first(arrow, "guard") or _first(arrow, "preCondition")
        guard = guard_of(constraint, span, variables.declared)
        actions = read_behaviors(inherited(arrow, "effect"), variables, given)
        if postcondition := _first(arrow, "postCondition"):
            actions += read_postcondition(postcondition, variables, given)
        elif called := [each.name for each in triggers if each.name in self.triggers.operations]:
            guard, unknown = after_methods(called, guard, arrow, span, variables)
            actions = unknown + actions
        return Label(triggers, guard, actions)

    def _end(self, end: Item) -> str:
        """The id of a vertex, which for an entry or exit point may lie in a submachine."""
        if end in self.places:
            return self.places[end].id
        if end.kind == "ConnectionPointReference":
            holders = [next(end.owners())]
            point = _point_meant(end, holders[0])
        else:
            point = end
            around = set(end.owners())
            holders = newest([state for state in self.places if _submachine(state) in around])
        if len(holders) != 1 or holders[0] not in self.places:
            return ""
        state, inner = self.places[holders[0]].id, _submachine(holders[0])
        place = places_in(inner, []).get(point) if inner and point else None
        return f"{state}.{place.id}" if place else state

    def _is_labelled_by_name(self, arrow: Item, source: str, ends: list[Item | None]) -> bool:
        """Where a whole machine has no trigger, its events were typed as the arrows' names."""
        name = arrow.name
        if self.has_triggers or not name or _DEFAULT_NAME.fullmatch(name):
            return False
        tells_its_ends = _only_names(name, [end.name for end in ends if end])
        from_state = source in self.vertices and self.vertices[source].kind == "state"
        return from_state and not tells_its_ends and name.count("[") == name.count("]") < 2


def _assigned(vertices: list[Item], arrows: list[Item]) -> Iterator[str]:
    for owner in (*vertices, *arrows):
        for role in BEHAVIOR_ROLES:
            yield from (name for each in inherited(owner, role) for name in writes(each))
    for arrow in arrows:
        yield from (n for each in inherited(arrow, "postCondition") for n in promised_names(each))


def _only_names(name: str, ends: list[str]) -> bool:
    """`IdleToBusy` does, and `finishJob` from `Job` to `fin` does not."""
    for end in sorted(ends, key=len, reverse=True):
        if not end or end not in name:
            return False
        name = name.replace(end, " ", 1)
    return bool(_LINKING_WORDS.fullmatch(name))


def _first(item: Item, feature: str) -> Item | None:
    return next(iter(inherited(item, feature)), None)


def _point_meant(reference: Item, state: Item) -> Item | None:
    """StarUML lets a connection point reference go by its name alone."""
    inner = _submachine(state)
    if (point := reference.one("entry") or reference.one("exit")) or not inner:
        return point
    for each in places_in(inner, []):
        if each.get("kind") in ("entryPoint", "exitPoint") and each.name == reference.name:
            return each
    message = "this connection point names no entry or exit point of the submachine"
    reference.warn(message, "its transitions are read as those of the state")
    return None


def _kind_of(vertex: Item) -> VertexKind:
    if vertex.kind != "Pseudostate":
        return "final" if vertex.kind == "FinalState" else "state"
    if (written := vertex.get("kind").lower()) not in _PSEUDOSTATES:
        raise InputError(vertex.span, f"UML has no pseudostate of the kind `{vertex.get('kind')}`")
    return _PSEUDOSTATES[written]


def _defers(arrow: Item) -> bool:
    """In a tool that has no deferral, people write it as UML draws it: `event / defer`."""
    return any(_DEFER.fullmatch(code_of(effect)) for effect in arrow.all("effect"))


def _submachine(state: Item) -> Item | None:
    """One with no vertex counts as none. Visual Paradigm wraps it in a second machine."""
    outer = state if state.kind == "StateMachine" else _first(state, "submachine")
    for machine in (outer, *outer.owned("StateMachine")) if outer else ():
        filled = any(members(region, *VERTICES) for region in members(machine, "Region"))
        if machine.is_reference or (filled and machine.kind == "StateMachine"):
            return machine
    return None


def _is_local(arrow: Item, source: str, target: str) -> bool:
    """Enterprise Architect calls every transition local."""
    if arrow.get("kind").lower() != "local" or arrow.export.tool == ENTERPRISE_ARCHITECT:
        return False
    if source == target:
        return any(end.owned("Region") for end in arrow.all("source"))
    return source.startswith(f"{target}.") or target.startswith(f"{source}.")
