"""One lifeline with a machine: how it rests, sends and receives."""

from typing import NamedTuple

from invcheck.model.names import loose
from invcheck.model.scenario import Message, walk
from tests.brute_force.firing import Snapshot
from tests.brute_force.values import closure, memoise


class State(NamedTuple):
    """`outputs` are still to be shown, and `heard` has the lifelines that got one of the present
    step. `waiting` holds the messages that crossed them: each one's line and event. If one was
    taken `early`, `heard` is about the outputs that it overtook."""

    now: Snapshot
    outputs: tuple = ()
    heard: frozenset = frozenset()
    waiting: tuple = ()
    early: bool = False


class Stuck(NamedTuple):
    """What is left of a run in which the message of this line waited, and then did not match.

    `waiting` counts the messages that had not matched by then.
    """

    line: int
    waiting: int


class Leeway(NamedTuple):
    """What the place of a statement allows: the names that may happen `unshown`, and so on."""

    timers: bool
    unshown: frozenset = frozenset()
    in_neg: bool = False


class Player:
    def __init__(self, lifeline, scenario, stepper):
        self.name = lifeline.name
        self.stepper = stepper
        self.machine = stepper.machine
        self.mode = lifeline.mode or scenario.mode
        self.addresses = {
            line.name: {loose(line.name), loose(line.machine)} - {""} for line in scenario.lifelines
        }
        self.addresses[self.name].add("self")
        messages = [each for each in walk(scenario.body) if isinstance(each, Message)]
        self.shown = {m.sent_as for m in messages if m.sender == self.name}
        self.shown |= {m.name for m in messages if self.is_called(m)}
        memoise(self, "rest", "forced", "silent", "after_an_option", "send", "receive", "wait")
        memoise(self, "_to_show", "_must_do", "_may_do", "_ready", "_reacting")

    def is_called(self, message):
        """Whether the message is drawn to this lifeline and is only one of its method calls."""
        known = message.receiver == self.name and message.received_as
        return bool(known) and message.received_as not in self.machine.triggers

    def is_complete(self, leeway):
        """Whether it refuses messages that it does not know."""
        return self.mode == "complete" and not leeway.in_neg

    def start(self, leeway):
        begun = [State(now, self._to_show(outputs)) for now, outputs in self.stepper.start()]
        return self.all_at_rest(begun, leeway)

    def anywhere(self, leeway):
        return self.drifting(map(State, self.stepper.under_any_events()), leeway)

    def drifting(self, states, leeway):
        """Every resting state that silent steps reach."""
        return self.all_at_rest(self._silently(states, leeway), leeway)

    def _to_show(self, outputs):
        return tuple(
            output
            for output in outputs
            if output.name in self.shown
            or (output.is_send and self.mode == "complete")
            or any(loose(output.target) in names for names in self.addresses.values())
        )

    def _may_skip(self, output, leeway):
        return self.mode == "free" or output.name in leeway.unshown

    def owes(self, state, leeway):
        return not all(self._may_skip(output, leeway) for output in state.outputs)

    def skipping(self, state, leeway):
        """The state, and those in which its first outputs have gone unshown."""
        yield state
        if state.outputs and self._may_skip(state.outputs[0], leeway):
            heard = frozenset() if state.early else state.heard
            yield from self.skipping(
                State(state.now, state.outputs[1:], heard, state.waiting), leeway
            )

    def _stepped(self, state, outcomes):
        return [
            State(now, self._to_show(out), waiting=state.waiting) for now, out in outcomes or ()
        ]

    def _urgent(self, state, leeway):
        """The states after the urgent step that is due. `None` if it can take none now."""
        outcomes = None if self.owes(state, leeway) else self.stepper.urgent(state.now)
        if outcomes is None:
            return None
        return [
            after._replace(outputs=state.outputs + after.outputs, heard=state.heard)
            for after in self._stepped(state, outcomes)
        ]

    def _is_idle(self, state, leeway):
        return not self.owes(state, leeway) and self.stepper.urgent(state.now) is None

    def _delivered(self, state, leeway):
        """The states after the first waiting message is taken."""
        (_, event), others = state.waiting[0], state.waiting[1:]
        taken = self._reacting(self._ready(state._replace(waiting=()), leeway), event)
        taken = [*taken, *self._overtaking(state, event)]
        return [after._replace(waiting=others) for after in taken]

    def _overtaking(self, state, event):
        """The event is taken, and the outputs that might have gone unshown can still be shown."""
        early = bool(state.outputs and state.heard)
        heard = state.heard if early else frozenset()
        return [
            State(after.now, state.outputs + after.outputs, heard, early=early)
            for after in self._reacting(frozenset([state]), event)
        ]

    def _ready(self, state, leeway):
        """Where silent steps lead it with nothing left to do."""
        reached = self.silent(state, leeway)
        return frozenset(s for s in reached if self._is_idle(s, leeway) and not s.waiting)

    def _reacting(self, ready, event):
        return {
            after for s in ready for after in self._stepped(s, self.stepper.react(s.now, event))
        }

    def _must_do(self, state, leeway):
        if state.waiting and self._is_idle(state, leeway):
            return self._delivered(state, leeway)
        return self._urgent(state, leeway) or []

    def _may_do(self, state, leeway):
        if leeway.in_neg and state.outputs:
            return [state._replace(outputs=state.outputs[1:])]
        if state.waiting or not self._is_idle(state, leeway):
            return []
        stepper, now = self.stepper, state.now
        undrawn = [n for n in self.machine.triggers if self.mode == "free" or n in leeway.unshown]
        outcomes = stepper.optional(now) | stepper.undrawn(now, undrawn)
        return self._stepped(state, outcomes | stepper.timers(now) if leeway.timers else outcomes)

    def forced(self, state, leeway):
        """Where it gets with no optional step, as far as it can go."""
        reached = closure([state], lambda each: self._must_do(each, leeway))
        return [each for each in reached if not self._must_do(each, leeway)]

    def silent(self, state, leeway):
        return self._silently([state], leeway)

    def _silently(self, states, leeway):
        return closure(states, lambda s: [*self._must_do(s, leeway), *self._may_do(s, leeway)])

    def after_an_option(self, state, leeway):
        """Where silent steps lead if at least one of them is optional."""
        first = [s for each in self.forced(state, leeway) for s in self._may_do(each, leeway)]
        return self._silently(first, leeway)

    def rest(self, state, leeway):
        """Where it rests: it stops short of an urgent step that would owe an output."""
        resting = set()

        def onward(each):
            if (after := self._urgent(each, leeway)) is not None:
                if any(self.owes(one, leeway) for one in after):
                    resting.add(each)
                return [one for one in after if not self.owes(one, leeway)]
            if self.owes(each, leeway):
                resting.add(each)
            elif not each.waiting:
                resting.add(each if each.outputs else each._replace(heard=frozenset()))
            elif delivered := self._delivered(each, leeway):
                return delivered
            else:
                resting.add(Stuck(each.waiting[0][0], len(each.waiting)))
            return []

        closure([state], onward, most=2000)
        return resting

    def all_at_rest(self, states, leeway):
        return {resting for state in states for resting in self.rest(state, leeway)}

    def showing(self, states, name, receiver, leeway):
        """Each way for one of the states to show that output: its arguments, and what is left."""
        return {
            (
                ready.outputs[0].args,
                ready._replace(outputs=ready.outputs[1:], heard=ready.heard | {receiver}),
            )
            for state in states
            for ready in self.skipping(state, leeway)
            if ready.outputs and self._is(ready.outputs[0], name, receiver)
        }

    def _is(self, output, name, receiver):
        addressed = output.target and receiver
        return output.name == name and (
            not addressed or loose(output.target) in self.addresses[receiver]
        )

    def send(self, state, name, receiver, leeway):
        return self.showing(self.silent(state, leeway), name, receiver, leeway)

    def after_a_trigger(self, state, leeway):
        """Where one undrawn trigger leads."""
        return [
            after
            for ready in self._ready(state, leeway)
            for after in self._stepped(
                ready, self.stepper.undrawn(ready.now, self.machine.triggers)
            )
        ]

    def receive(self, state, event, line, sender, produced, leeway):
        taken = list(self._reacting(self._ready(state, leeway), event))
        if produced or sender in state.heard:
            taken += [
                owing._replace(waiting=(*owing.waiting, (line, event)))
                for owing in self.forced(state, leeway)
                if owing.outputs
            ]
        return self.all_at_rest(taken, leeway)

    def inquire(self, state, leeway):
        renewed = [state._replace(now=now) for now in self.stepper.within_predicate(state.now)]
        return self.all_at_rest(renewed, leeway)

    def wait(self, state, leeway):
        fired = [
            after
            for ready in self._ready(state, leeway)
            for after in self._stepped(ready, self.stepper.timers(ready.now))
        ]
        return self.all_at_rest(fired, leeway)

    def finish(self, state, leeway):
        """The end of the scenario: what is owed goes unshown, and what waits must match."""

        def onward(each):
            if isinstance(each, Stuck) or not each.waiting:
                return []
            ahead = [one._replace(outputs=()) for one in self.forced(each, leeway)]
            return self.all_at_rest(ahead, leeway)

        return {s for s in closure([state], onward) if isinstance(s, Stuck) or not s.waiting}
