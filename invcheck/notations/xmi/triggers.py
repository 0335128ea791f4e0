"""Triggers, and the events that they stand for."""

import re
from collections.abc import Container, Iterator

from invcheck.model.machine import Event, Trigger
from invcheck.model.names import loose
from invcheck.model.source import Formula, Parameter
from invcheck.notations.label import read_trigger
from invcheck.notations.scanning import Text
from invcheck.notations.xmi.classes import Classes
from invcheck.notations.xmi.export import ENTERPRISE_ARCHITECT, Item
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
        return tuple(dict.fromkeys(t for each in owner.all(feature) for t in self._read(each)))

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
        if (key := loose(message.name)) not in self._events:
            self._events[key] = Event(message.name, self._classes.parameters(message), message.span)
        return Trigger("event", message.name, tuple(p.name for p in self._events[key].parameters))

    def _change(self, event: Item, trigger: Item) -> Trigger:
        condition = guard_of(event.one("changeExpression"), trigger.span, self._declared)
        if isinstance(condition, Formula):
            return Trigger("when", condition.text, condition=condition)
        words = one_line(text_of(event.one("changeExpression"))) or event.name or trigger.name
        return Trigger("optional", f"when({words})")
