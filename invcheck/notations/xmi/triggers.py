"""Triggers, and the events that they stand for."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator

from invcheck.model.machine import Event, Transition, Trigger, Vertex
from invcheck.model.names import loose
from invcheck.model.source import Formula, Parameter
from invcheck.notations.label import read_trigger
from invcheck.notations.scanning import Text
from invcheck.notations.xmi.classes import Classes
from invcheck.notations.xmi.export import ENTERPRISE_ARCHITECT, Item
from invcheck.notations.xmi.inheritance import versions
from invcheck.notations.xmi.values import guard_of, text_of
from invcheck.notations.xmltree import one_line
from logic.sorts import UNTYPED

ANY_EVENT = Trigger("event", "*")
"""Stands for UML's `all` until the events that it takes are known."""

_NAME_OF_ANY = re.compile(r"|all|any|\*|any\W?receive\W?event\d*", re.IGNORECASE)


class Triggers:
    """Reads the triggers of one machine, and keeps the parameters of their events."""

    def __init__(self, classes: Classes, declared: Container[str]):
        self._classes = classes
        self._declared = declared
        self._events: dict[str, Event] = {}
        self.operations: set[str] = set()

    @property
    def events(self) -> tuple[Event, ...]:
        """Those whose parameters all have a type. Resolution finds the others' types from use."""
        listed = self._events.values()
        return tuple(
            e for e in listed if e.parameters and all(p.sort != UNTYPED for p in e.parameters)
        )

    def parameters(self, trigger: Trigger) -> tuple[Parameter, ...]:
        event = self._events.get(loose(trigger.name))
        return event.parameters if event else ()

    def of(self, owner: Item, feature: str) -> tuple[Trigger, ...]:
        """StarUML writes each trigger twice."""
        written = (each for version in versions(owner) for each in version.all(feature))
        return tuple({t[:3]: t for each in written for t in self._read(each)}.values())

    def _read(self, trigger: Item) -> Iterator[Trigger]:
        event = trigger.one("event") or trigger
        # Enterprise Architect names the trigger, and exports one package without the signal's.
        needed = not (trigger.name and trigger.export.tool == ENTERPRISE_ARCHITECT)
        message = event.one("signal", needed=needed) or event.one("operation", needed=needed)
        if message and message.name:
            yield from map(self._message, self._classes.signals_under(message))
        elif event.kind == "TimeEvent":
            delay = one_line(text_of(event.one("when")))
            yield Trigger("after", delay or event.name or trigger.name or "some time")
        elif event.kind == "ChangeEvent":
            yield self._change(event, trigger)
        elif event.kind == "AnyReceiveEvent" and _NAME_OF_ANY.fullmatch(event.name):
            yield ANY_EVENT
        elif name := (needed and event.name) or trigger.name:
            yield read_trigger(Text(name, trigger.span), lenient=True)
        else:
            help = "the transition is taken to fire at any time, or never"
            trigger.warn("the event of this trigger is missing, or in a file not at hand", help)
            yield Trigger("optional")

    def _message(self, message: Item) -> Trigger:
        if message.kind == "Operation":
            self.operations.add(message.name)
        if (key := loose(message.name)) not in self._events:
            self._events[key] = Event(message.name, self._classes.parameters(message), message.span)
        return Trigger("event", message.name, tuple(p.name for p in self._events[key].parameters))

    def _change(self, event: Item, trigger: Item) -> Trigger:
        condition = guard_of(event.one("changeExpression"), trigger.span, self._declared)
        if isinstance(condition, Formula):
            return Trigger("when", condition.text, condition=condition)
        words = one_line(text_of(event.one("changeExpression"))) or event.name or trigger.name
        return Trigger("optional", f"when({words})")


def event_names(triggers: Iterable[Trigger]) -> tuple[str, ...]:
    return tuple(each.name for each in triggers if each.kind == "event")


def with_any_event_spelt_out(
    vertices: tuple[Vertex, ...], transitions: list[Transition], signals: list[Item]
) -> tuple[tuple[Vertex, ...], tuple[Transition, ...]]:
    """`all` stands for each known event for which its state has no transition of its own."""
    anything = ANY_EVENT.name
    if not any(anything in v.defers for v in vertices) and not any(
        ANY_EVENT in t.triggers for t in transitions
    ):
        return vertices, tuple(transitions)
    taken: dict[str, set[str]] = defaultdict(set)
    for arrow in transitions:
        taken[arrow.source].update(event_names(arrow.triggers))
    named = (name for arrow in transitions for name in event_names(arrow.triggers))
    known = dict.fromkeys((*(signal.name for signal in signals), *named))

    def others(state: str) -> list[str]:
        return [name for name in known if name not in ("", anything) and name not in taken[state]]

    def taking(arrow: Transition) -> Transition:
        rest = [Trigger("event", name) for name in others(arrow.source)]
        own = [trigger for trigger in arrow.triggers if trigger != ANY_EVENT]
        return arrow._replace(triggers=(*own, *(rest or [Trigger("optional", "all")])))

    def deferring(state: Vertex) -> Vertex:
        names = (name for name in (*state.defers, *others(state.id)) if name != anything)
        return state._replace(defers=tuple(dict.fromkeys(names)))

    return (
        tuple(deferring(v) if anything in v.defers else v for v in vertices),
        tuple(taking(t) if ANY_EVENT in t.triggers else t for t in transitions),
    )
