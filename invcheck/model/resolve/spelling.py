"""One spelling for each of a machine's events."""

from dataclasses import replace

from invcheck.model.actions import Action, Branch, Call, Raise, Send
from invcheck.model.machine import Machine, Trigger
from invcheck.model.names import loose


def spelt_alike(machine: Machine) -> Machine:
    """In a diagram `open door` and `OPEN_DOOR` are one event: write both as the first is."""
    if not machine.lenient or machine.dialect.event_prefixes:
        return machine
    spelling: dict[str, str] = {}
    for name in (*machine.triggers, *machine.sends, *machine.calls):
        spelling.setdefault(loose(name), name)

    def spelt(name: str) -> str:
        return spelling.get(loose(name), name)

    def trigger(each: Trigger) -> Trigger:
        return each._replace(name=spelt(each.name)) if each.kind == "event" else each

    def action(each: Action) -> Action:
        if isinstance(each, Branch):
            return each._replace(then=actions(each.then), otherwise=actions(each.otherwise))
        named = isinstance(each, Send | Call | Raise)
        return each._replace(name=spelt(each.name)) if named else each  # type: ignore[union-attr, call-arg]

    def actions(several: tuple[Action, ...]) -> tuple[Action, ...]:
        return tuple(map(action, several))

    vertices = (
        v._replace(
            entry=actions(v.entry),
            exit=actions(v.exit),
            do=actions(v.do),
            defers=tuple(map(spelt, v.defers)),
        )
        for v in machine.vertices
    )
    transitions = (
        t._replace(triggers=tuple(map(trigger, t.triggers)), actions=actions(t.actions))
        for t in machine.transitions
    )
    return replace(
        machine,
        vertices=tuple(vertices),
        transitions=tuple(transitions),
        events=tuple(event._replace(name=spelt(event.name)) for event in machine.events),
        internal=tuple(map(spelt, machine.internal)),
    )
