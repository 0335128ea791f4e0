"""How much of a model its scenarios put to the test."""

from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

from invcheck.model.machine import TOP, Machine, Transition
from invcheck.model.results import Results
from invcheck.model.scenario import Message, walk
from invcheck.model.source import Span


class Item(NamedTuple):
    """A transition or a message, as it is written once."""

    span: Span
    text: str


class Share(NamedTuple):
    total: int
    missed: tuple[Item, ...]

    @property
    def covered(self) -> int:
        return self.total - len(self.missed)

    @property
    def percent(self) -> Fraction:
        """With nothing to cover it is 0, so that a threshold notices a model that went missing."""
        return Fraction(100 * self.covered, self.total or 1)


class Measure(NamedTuple):
    """`parts` are by machine or by scenario. What several of them hold counts once in `whole`."""

    whole: Share
    parts: Mapping[str, Share]


class Coverage(NamedTuple):
    """The transitions that some scenario's run takes, and the messages that a machine matched."""

    transitions: Measure
    messages: Measure


def coverage(results: Results) -> Coverage:
    model = results.model
    transitions = {
        name: [_transition(machine, each) for each in machine.transitions]
        for name, machine in model.machines.items()
    }
    fired = {
        transitions[machine][place]
        for exercised in results.exercised
        for machine, places in exercised.fired.items()
        for place in places
    }
    messages = {
        name: [_message(each) for each in walk(scenario.body) if isinstance(each, Message)]
        for name, scenario in model.scenarios.items()
    }
    spans = {*exercised.checked for exercised in results.exercised}
    checked = {item for items in messages.values() for item in items if item.span in spans}
    return Coverage(_measure(transitions, fired), _measure(messages, checked))


def _measure(parts: Mapping[str, list[Item]], covered: set[Item]) -> Measure:
    def share(items: list[Item]) -> Share:
        distinct = dict.fromkeys(items)
        return Share(len(distinct), tuple(item for item in distinct if item not in covered))

    whole = share([*items for items in parts.values()])
    return Measure(whole, {name: share(items) for name, items in parts.items()})


def _transition(machine: Machine, transition: Transition) -> Item:
    def name(vertex_id: str) -> str:
        return "any state" if vertex_id == TOP else machine.vertex[vertex_id].name

    text = name(transition.source)
    if transition.targets:
        text += " → " + ", ".join(map(name, transition.targets))
    named = (each for each in transition.triggers if each.name)
    if events := [f"after({t.name})" if t.kind == "after" else t.name for t in named]:
        text += " : " + ", ".join(events)
    return Item(transition.span, text)


def _message(message: Message) -> Item:
    return Item(message.span, f"{message.sender} → {message.receiver} : {message.name}".strip())
