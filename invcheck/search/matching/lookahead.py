"""How far a run is followed past a sighting, to see whether its next outputs excuse it."""

from collections.abc import Hashable
from functools import cache
from typing import NamedTuple

from invcheck.model.actions import Call, Raise, Send, flattened
from invcheck.model.machine import Trigger
from invcheck.model.scenario import Message
from invcheck.search.matching.edges import Edge
from invcheck.semantics.machine.routes import COMPLETION
from invcheck.semantics.scenario.phases import Act, Arrive, Phase, Show
from invcheck.semantics.scenario.program import Node, bounds_of
from invcheck.semantics.scenario.runs import Cast
from invcheck.semantics.scenario.turns import Spot
from logic.terms import Term

FOR_EVER = 12
"""A probe that goes round an endless path this often is taken to stay on it."""


class Probe(NamedTuple):
    """The goal is hit where the look-ahead of the lifeline `who` ends."""

    goal: Hashable
    who: int
    shown: tuple[tuple[str, Term], ...]
    turns: int = 0


class LookAhead:
    def __init__(self, cast: Cast):
        self._cast = cast
        self.may_be_optional = cache(self._may_be_optional)
        self._last_output = dict.fromkeys(cast.index.values(), -1)
        for node in cast.program.nodes:
            if isinstance(message := node.statement, Message):
                calls = message.receiver in cast.index and cast.ties.is_method_call(message)
                ends = (message.sent_as and message.sender, message.receiver if calls else "")
                self._last_output |= {
                    cast.index[end]: node.order for end in ends if end in cast.index
                }

    def may_excuse(self, who: int, spot: Spot | None) -> bool:
        """Whether the scenario may yet show an output of the lifeline."""
        position = spot and spot.position
        if position is None:
            return False
        node = position if isinstance(position, Node) else position.node
        return self._last_output[who] >= (node.context.outermost or node).order

    def _may_be_optional(self, show: Show) -> bool:
        """Whether, going by the machine's text, an optional step may lead to this output."""
        machine, routes = self._cast.machines[show.who], self._cast.steppers[show.who].routes
        unseen = {*machine.internal, *show.rules.triggers}
        triggers = [routes.triggers(at) for at in range(len(machine.transitions))]

        def is_optional(trigger: Trigger) -> bool:
            return trigger.name in unseen if trigger.kind == "event" else trigger is not COMPLETION

        if show.call:
            return True
        busy = any(vertex.do for vertex in machine.vertices)
        if not busy and not any(is_optional(trigger) for some in triggers for trigger in some):
            return False
        later = unseen | {action.name for action in machine.actions if isinstance(action, Raise)}
        later |= {*vertex.defers for vertex in machine.vertices}
        prompted = {
            *flattened(arrow.actions)
            for arrow, some in zip(machine.transitions, triggers, strict=True)
            if all(trigger.kind == "event" and trigger.name not in later for trigger in some)
        }
        giving = (a for a in machine.actions if isinstance(a, Send | Call) and a.name == show.name)
        return not prompted.issuperset(giving)


def ends_look_ahead(phase: Phase, who: int) -> bool:
    if isinstance(phase, Act):
        own = phase.who == who and phase.kind in ("drift", "roam", "start", "flush")
        return own or phase.kind in ("stop", "wait")
    return isinstance(phase, Arrive) and phase.who == who


def heads_endless_loop(edge: Edge) -> bool:
    """Whether the edge leads to the head of a loop with no most number of turns."""
    position = edge.way.target and edge.way.target.position
    is_head = isinstance(position, Node) and position.kind == "loop"
    return is_head and isinstance(position, Node) and bounds_of(position.fragment)[1] is None
