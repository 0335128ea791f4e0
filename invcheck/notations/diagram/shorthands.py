"""Arrows that say less than they mean: from any state, or `[true]` beside `[false]`."""

from dataclasses import replace

from invcheck.model.limits import MOST_EXPANDED
from invcheck.model.machine import Machine, Transition, Trigger
from invcheck.model.names import loose
from invcheck.model.resolve.states import place_of
from invcheck.model.source import Formula, InputError, Prose
from logic.terms import FALSE, TRUE

_WILDCARDS = ("*", "any", "anystate", "allstates")
_UNPROMPTED = (Trigger("optional"),)


def without_wildcards(machine: Machine) -> Machine:
    """An arrow from `*` or `Any`, which nothing enters, leaves every state beside it."""
    used = {*arrow.targets for arrow in machine.transitions}
    used |= {vertex.parent for vertex in machine.vertices}
    named = {v.id for v in machine.vertices if loose(v.name).strip("()") in _WILDCARDS} - used
    from_any = [arrow for arrow in machine.transitions if arrow.source in named]
    if not from_any:
        return machine
    wild = {arrow.source for arrow in from_any}
    vertices = tuple(vertex for vertex in machine.vertices if vertex.id not in wild)
    if len(vertices) * len(from_any) > MOST_EXPANDED:
        message = f"the arrows from any state make more than {MOST_EXPANDED:,} transitions"
        raise InputError(from_any[0].span, message)
    drawn = [arrow for arrow in machine.transitions if arrow.source not in wild]
    own = {(arrow.source, trigger.name) for arrow in drawn for trigger in arrow.triggers}
    copies = [
        arrow._replace(source=state.id, triggers=arrow.triggers or _UNPROMPTED, bare=False)
        for arrow in from_any
        for state in vertices
        if state.kind == "state" and place_of(state) == place_of(machine.vertex[arrow.source])
        if state.id not in arrow.targets
        and own.isdisjoint((state.id, trigger.name) for trigger in arrow.triggers)
    ]
    return replace(machine, vertices=vertices, transitions=(*drawn, *copies))


def with_answers_as_prose(arrows: list[Transition]) -> list[Transition]:
    """`[true]` beside `[false]` answers a question that is not drawn."""
    guards = {(a.source, a.triggers, a.guard.term) for a in arrows if isinstance(a.guard, Formula)}
    return [
        arrow._replace(guard=Prose(arrow.guard.text, arrow.guard.span))
        if isinstance(arrow.guard, Formula)
        and arrow.guard.term in (TRUE, FALSE)
        and all((arrow.source, arrow.triggers, answer) in guards for answer in (TRUE, FALSE))
        else arrow
        for arrow in arrows
    ]
