"""A UML state machine."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePosixPath

from invcheck.model.machine import Machine, Transition, Trigger, Vertex, VertexKind
from invcheck.model.source import Formula, InputError
from invcheck.notations.code import excerpt
from invcheck.notations.label import read_label
from invcheck.notations.scanning import Text
from invcheck.notations.xmi.behaviors import read_behaviors
from invcheck.notations.xmi.classes import Classes
from invcheck.notations.xmi.contents import VERTICES, Contents, Place, places_in
from invcheck.notations.xmi.export import ENTERPRISE_ARCHITECT, Item
from invcheck.notations.xmi.habits import with_joins, with_regions_merged
from invcheck.notations.xmi.triggers import ANY_EVENT, Triggers
from invcheck.notations.xmi.values import code_of, guard_of, text_of
from invcheck.notations.xmi.variables import Variables
from logic.sorts import BOOL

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
_BEHAVIORS = ("entry", "exit", "doActivity", "effect")
_DEFER = re.compile(r"(\w+_)?defer")
_DEFAULT_NAME = re.compile(r"transition.*|tr?_?\d*", re.IGNORECASE)


def read_machine(machine: Item, contents: Contents, classes: Classes) -> Machine | None:
    """Nothing, if the machine is empty."""
    places = places_in(machine, list(contents.adopted))
    if not places and not contents.transitions:
        return None
    return _MachineReader(machine, contents.transitions, places, classes).result()


class _MachineReader:
    def __init__(
        self, machine: Item, arrows: list[Item], places: dict[Item, Place], classes: Classes
    ):
        self.machine = machine
        self.arrows = arrows
        self.places = places
        self.classes = classes
        behaviors = (b for owner in (*places, *arrows) for f in _BEHAVIORS for b in owner.all(f))
        self.variables = Variables(machine, behaviors, classes)
        self.triggers = Triggers(classes, self.variables.declared)
        self.has_triggers = any(arrow.all("trigger") for arrow in arrows)
        self.vertices = {place.id: self._vertex(item, place) for item, place in places.items()}

    def result(self) -> Machine:
        if self.machine.addresses("extendedStateMachine"):
            self.machine.warn("what this machine inherits from the one it extends is left out")
        transitions = [each for arrow in self.arrows for each in self._transition(arrow)]
        states = sum(
            v.kind in ("state", "final") and v.name != "[*]" for v in self.vertices.values()
        )
        return Machine(
            self.classes.machine_name(self.machine),
            self.machine.span,
            with_joins(with_regions_merged(self.vertices, transitions), transitions),
            self._with_any_event_spelt_out(transitions),
            tuple(self.variables.declared.values()),
            self.triggers.events,
            aliases=(*filter(None, [self.machine.name]), self._address(self.machine)),
            lenient=True,
            written=(states, len(self.arrows)),
        )

    def _address(self, machine: Item) -> str:
        """The name by which a machine in another file refers to it."""
        return f"{PurePosixPath(machine.export.file).name}#{self.classes.machine_name(machine)}"

    def _vertex(self, item: Item, place: Place) -> Vertex:
        kind = _kind_of(item)
        nameless = kind == "initial" or (kind == "final" and not item.name)
        name = "[*]" if nameless else item.name or kind
        vertex = Vertex(place.id, name, kind, item.span, place.parent, place.region)
        if kind != "state":
            return vertex
        return vertex._replace(
            predicates=tuple(self._predicates(item)),
            entry=read_behaviors(item.all("entry"), self.variables),
            exit=read_behaviors(item.all("exit"), self.variables),
            do=read_behaviors(item.all("doActivity"), self.variables),
            defers=_event_names(self.triggers.of(item, "deferrableTrigger")),
            submachine=self._submachine_name(item),
        )

    def _predicates(self, state: Item) -> Iterator[Formula]:
        for constraint in state.all("stateInvariant"):
            predicate = guard_of(constraint, constraint.span, self.variables.declared)
            if isinstance(predicate, Formula) and self.variables.fits(predicate.term, BOOL):
                yield predicate
            elif predicate:
                message = (
                    f"the invariant `{excerpt(text_of(constraint))}` is no formula that we read"
                )
                constraint.warn(message, "it is neither assumed nor checked")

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
        ends = [arrow.one("source"), None if internal else arrow.one("target")]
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
        triggers = self.triggers.of(arrow, "trigger")
        given = [each for trigger in triggers for each in self.triggers.parameters(trigger)]
        constraint = arrow.one("guard") or arrow.one("preCondition")
        guard = guard_of(constraint, span, self.variables.declared)
        actions = read_behaviors(arrow.all("effect"), self.variables, given)
        if internal and not guard and source in self.vertices and _defers(arrow):
            state = self.vertices[source]
            self.vertices[source] = state._replace(defers=(*state.defers, *_event_names(triggers)))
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

    def _end(self, end: Item) -> str:
        """The id of a vertex, which for an entry or exit point may lie in a submachine."""
        if end in self.places:
            return self.places[end].id
        if end.kind == "ConnectionPointReference":
            point = end.one("entry") or end.one("exit")
            holders = [next(end.owners())]
        else:
            point = end
            around = set(end.owners())
            holders = [state for state in self.places if _submachine(state) in around]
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
        tells_its_ends = all(end and end.name and end.name in name for end in ends)
        from_state = source in self.vertices and self.vertices[source].kind == "state"
        return from_state and not tells_its_ends and name.count("[") == name.count("]") < 2

    def _with_any_event_spelt_out(self, transitions: list[Transition]) -> tuple[Transition, ...]:
        """`all` takes each known event for which its state has no transition of its own."""
        if not any(ANY_EVENT in arrow.triggers for arrow in transitions):
            return tuple(transitions)
        taken: dict[str, set[str]] = defaultdict(set)
        known = dict.fromkeys(signal.name for signal in self.machine.export.all("Signal"))
        for arrow in transitions:
            names = _event_names(arrow.triggers)
            taken[arrow.source].update(names)
            known |= dict.fromkeys(names)

        def spelt_out(arrow: Transition) -> Transition:
            others = [Trigger("event", n) for n in known if n and n not in taken[arrow.source]]
            named = [trigger for trigger in arrow.triggers if trigger != ANY_EVENT]
            return arrow._replace(triggers=(*named, *(others or [Trigger("optional", "all")])))

        return tuple(spelt_out(t) if ANY_EVENT in t.triggers else t for t in transitions)


def _kind_of(vertex: Item) -> VertexKind:
    if vertex.kind != "Pseudostate":
        return "final" if vertex.kind == "FinalState" else "state"
    if (written := vertex.get("kind").lower()) not in _PSEUDOSTATES:
        raise InputError(vertex.span, f"UML has no pseudostate of the kind `{vertex.get('kind')}`")
    return _PSEUDOSTATES[written]


def _event_names(triggers: tuple[Trigger, ...]) -> tuple[str, ...]:
    return tuple(each.name for each in triggers if each.kind == "event" and each != ANY_EVENT)


def _defers(arrow: Item) -> bool:
    """In a tool that has no deferral, people write it as UML draws it: `event / defer`."""
    return any(_DEFER.fullmatch(code_of(effect)) for effect in arrow.all("effect"))


def _submachine(state: Item) -> Item | None:
    """One with no vertex counts as none. Visual Paradigm wraps it in a second machine."""
    outer = state if state.kind == "StateMachine" else state.one("submachine")
    for machine in (outer, *outer.owned("StateMachine")) if outer else ():
        filled = any(region.owned(*VERTICES) for region in machine.owned("Region"))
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
