"""Random small machines, as `.inv` text."""

from math import prod
from typing import NamedTuple

STATES = [
    "Idle", "Busy", "Warm", "Cold", "Near", "Far", "Low", "High", "Dim", "Lit", "Fast", "Slow",
    "Full", "Held", "Armed", "Ready", "Awake", "Asleep", "Clean", "Dirty", "Parked", "Moving",
    "Empty", "Open", "Shut", "Dry", "Wet", "Calm", "Loud",
]  # fmt: skip
EVENTS = [
    "bump", "drain", "fill", "flip", "halt", "load", "lock", "nudge", "poke", "pull", "push",
    "spin", "tap", "tick", "tilt", "wake",
]  # fmt: skip
SIGNALS = ["ack", "beep", "buzz", "chime", "click", "flash", "hum", "nak"]


class Interface(NamedTuple):
    """A lifeline's name and triggers. The one `with_argument`, if any, takes a number in 0..2."""

    name: str
    events: list
    with_argument: str


class Dice:
    def __init__(self, random):
        self.random = random

    def chance(self, probability):
        return self.random.random() < probability

    def pick(self, choices):
        return self.random.choice(list(choices))

    def number(self, low, high):
        return self.random.randint(low, high)

    def some(self, choices, count):
        return self.random.sample(list(choices), min(count, len(choices)))

    def atom(self, name, top):
        """A comparison on a variable in 0..top that can be true and can be false."""
        if top is None:
            return self.pick([name, f"not {name}"])
        inner, any_value = self.number(1, top), self.number(0, top)
        return self.pick(
            [
                f"{name} == {any_value}",
                f"{name} != {any_value}",
                f"{name} < {inner}",
                f"{name} >= {inner}",
                f"{name} mod 2 == {self.number(0, 1)}",
                f"{name} in {inner}..{self.number(inner, top)}",
            ]
        )

    def formula(self, tops):
        names = self.some(tops, 2 if self.chance(0.25) else 1)
        return self.pick([" and ", " or "]).join(self.atom(name, tops[name]) for name in names)


class MachineWriter:
    """`assigned`, `free` and `constant` map variables to their highest value, or `None` for a flag.

    An `exotic` machine may have the rarer constructs, and a `careless` one likely has faults.
    """

    def __init__(self, dice, own, peers, *, exotic, careless):
        self.dice, self.own, self.peers = dice, own, peers
        self.exotic, self.careless = exotic, careless
        self.unused = dice.some(STATES, len(STATES))
        self.signals = dice.some(SIGNALS, 3)
        most_values = dice.pick([24, 24, 48] if peers else [24, 48, 96])
        self._choose_variables()
        while self._count_of_values() > most_values:
            self._choose_variables()
        self.inner, self.histories, self.orthogonal, self.completing = [], [], [], []
        self.taken = set()
        self.has_points = False

    def _choose_variables(self):
        dice = self.dice
        self.assigned = {"n": dice.number(2, 4)} | dice.pick([{}, {}, {"m": 2}, {"b": None}])
        self.free = dice.pick([{}, *[{"x": 2}, {"x": 3}, {"ok": None}, {"x": 2, "ok": None}] * 2])
        self.constant = {"cap": 2} if dice.chance(0.15) else {}
        self.prose = dice.chance(0.4)

    def _count_of_values(self):
        return prod((top or 1) + 1 for top in self._readable().values()) * (4 if self.prose else 1)

    def lines(self):
        dice = self.dice
        nested = dice.chance(0.55)
        top = [self.unused.pop() for _ in range(dice.number(2, 4) if nested else dice.number(3, 5))]
        self.composite = composite = dice.pick(top) if nested else None
        body = self._declarations()
        for state in top:
            body += self._composite(state, 1) if state == composite else self._simple(state)
        body += self._region(top, dice.number(2, 4))
        for extra, probability in self._extras():
            body += extra(top) if dice.chance(probability) else []
        return [f"machine {self.own.name.title()} {{", *indented(body), "}"]

    def _extras(self):
        rare = 0.2 * self.exotic
        return [
            *[(self._across_levels, 0.6 * bool(self.inner))] * 2,
            *[(self._to_history, 0.9 * bool(self.histories))] * 2,
            (self._composite_completion, 0.9 * bool(self.completing)),
            (self._completion, 0.45),
            (lambda top: self._branching(top, "choice", "c"), 0.3),
            (lambda top: self._branching(top, "junction", "j"), 0.2),
            *[(self._timer, 0.2)] * 2,
            (self._when, 0.25 * bool(self.free)),
            (self._internal, 0.15),
            (self._raising, 0.15),
            (lambda _: [f"on {self._label(self.dice.pick(self.own.events))}"], 0.12),
            (self._fork_and_join, 2 * rare * bool(self.orthogonal)),
            (self._through_points, self.has_points),
            (self._ending, rare / 2),
        ]

    def _declarations(self):
        dice, lines = self.dice, []
        for name, top in self.assigned.items():
            initial = dice.pick(["false", "true"] if top is None else [0, 0, 1])
            lines.append(f"var {name}: {_type(top)}" + f" = {initial}" * dice.chance(0.85))
        lines += [f"var {name}: {_type(top)}" for name, top in self.free.items()]
        lines += [f"const {name}: {_type(top)}" for name, top in self.constant.items()]
        if self.own.with_argument:
            lines.append(f"event {self.own.with_argument}(v: int in 0..2)")
        return lines

    def _head(self, state):
        dice = self.dice
        if self.free and dice.chance(0.45):
            if "x" in self.free and dice.chance(0.15):
                return f"state {state} where " + dice.pick(["x <= n", "x != n", "x + n >= 2"])
            return f"state {state} where {dice.formula(self.free)}"
        if dice.chance(0.25 if self.careless else 0.03):
            return f"state {state} where {dice.formula(self.assigned)}"
        return f"state {state}"

    def _behaviours(self, probability):
        dice = self.dice
        lines = [
            f"{kind} / {self._action()}" for kind in ("entry", "exit") if dice.chance(probability)
        ]
        if dice.chance(0.1):
            lines.append("defer " + ", ".join(dice.some(self.own.events, dice.number(1, 2))))
        if dice.chance(0.06):
            lines.append(f"on {self._label(dice.pick([*self.own.events, 'touch']))}")
        return lines

    def _simple(self, state, probability=0.04):
        body = self._behaviours(probability)
        if self.exotic and self.dice.chance(0.1):
            body.append(f"do / {self._action()}")
        return block(self._head(state), body) if body else [self._head(state)]

    def _composite(self, state, depth):
        dice, body = self.dice, self._behaviours(0.4)
        ends = dice.chance(0.3)
        self.completing += [state] * (ends and depth == 1)
        if depth == 1 and dice.chance(0.5):
            regions = [[self.unused.pop(), self.unused.pop()] for _ in range(2)]
            self.orthogonal = regions
            for number, states in enumerate(regions, start=1):
                body += block(f"region R{number}", self._inside(states, depth, ends, 0.08))
        else:
            states = [self.unused.pop() for _ in range(dice.number(2, 3))]
            if depth == 1 and dice.chance(0.5):
                body.append(dice.pick(["history h", "deep history h"]))
                self.histories.append("h")
            body += self._inside(states, depth, ends, 0.3)
            if self.exotic and depth == 1 and dice.chance(0.3):
                body += self._branching(states, dice.pick(["choice", "junction"]), "d")
            if self.exotic and depth == 1 and dice.chance(0.3):
                self.has_points = True
                body += ["entrypoint p", self._arrow("p", dice.pick(states))]
                body += ["exitpoint q", *self._arrows(dice.pick(states), ["q"])]
        return block(self._head(state), body)

    def _inside(self, states, depth, ends, probability):
        dice, lines = self.dice, []
        self.inner += states
        deeper = states[-1] if depth == 1 and dice.chance(0.15) else None
        for state in states:
            lines += (
                self._composite(state, 2) if state == deeper else self._simple(state, probability)
            )
        lines += self._region(states, dice.number(1, 2))
        return lines + (self._arrows(states[-1], ["[*]"]) if ends else [])

    def _region(self, states, more):
        dice = self.dice
        lines = [f"[*] -> {states[0]}"]
        for at, state in enumerate(states[1:], start=1):
            lines += self._arrows(dice.pick(states[:at]), [state, dice.pick(states)])
        for source in [states[-1], *(dice.pick(states) for _ in range(more))]:
            lines += self._arrows(source, [dice.pick(states), dice.pick(states)])
        return lines

    def _arrows(self, source, targets):
        """A transition on some event, or two with guards."""
        dice = self.dice
        new = [event for event in self.own.events if (source, event) not in self.taken]
        if not new and not dice.chance(0.15):
            return []
        event = dice.pick(new or self.own.events)
        self.taken.add((source, event))
        readable = self._readable() | ({"v": 2} if event == self.own.with_argument else {})
        guard = dice.formula(readable)
        guards = dice.pick(
            [[""]] * 9
            + [[guard]] * 4
            + [[guard, "else"]] * 3
            + [[guard, f"not ({guard})"], [guard, dice.formula(readable)]]
            + [['"it works"', '"it fails"']] * (3 * self.prose)
        )
        ends = zip(targets * 2, guards, strict=False)
        return [f"{source} -> {to} : {self._label(event, guard)}" for to, guard in ends]

    def _readable(self):
        return self.assigned | self.free | self.constant

    def _label(self, trigger="", guard=""):
        argument = bool(trigger) and trigger == self.own.with_argument
        actions = [self._action(argument) for _ in range(self.dice.pick([0, 0, 1, 1, 1, 2, 2, 3]))]
        parts = [
            trigger + "(v)" * argument,
            guard and f"[{guard}]",
            actions and "/",
            "; ".join(actions),
        ]
        return " ".join(filter(None, parts))

    def _arrow(self, source, target, trigger="", guard=""):
        return f"{source} -> {target} : {self._label(trigger, guard)}".removesuffix(" : ")

    def _action(self, argument=False):
        dice = self.dice
        if dice.chance(0.52):
            return self._assignment(argument)
        if dice.chance(0.18):
            return "trace"
        if self.peers and dice.chance(0.55):
            peer = dice.pick(self.peers)
            event = dice.pick(peer.events)
            given = dice.pick(["(n mod 3)", "(min(n, 2))", "(n)" if self.exotic else "(1)"])
            return f"send {peer.name}.{event}" + given * (event == peer.with_argument)
        first, second, third = self.signals
        return "send " + dice.pick([first, f"{second}(n)", f"user.{third}"])

    def _assignment(self, argument):
        dice = self.dice
        name, top = dice.pick(self.assigned.items())
        if top is None:
            return f"b := {dice.pick(['not b', 'true', 'false', dice.atom('n', 2)])}"
        values = [f"min({name} + 1, {top})", f"max({name} - 1, 0)", f"({name} + 1) mod {top + 1}"]
        values += [f"{top} - {name}", dice.number(0, top)]
        values += [f"min(x, {top})"] * ("x" in self.free)
        values += ["v", f"min({name} + v, {top})", f"({name} + v) mod {top + 1}"] * (2 * argument)
        values += [f"{name} + 1", f"2 div {name}"] * self.careless
        return f"{name} := {dice.pick(values)}"

    def _across_levels(self, top):
        ends = [self.dice.pick(self.inner), self.dice.pick(top)]
        source, target = ends if self.dice.chance(0.6) else reversed(ends)
        return self._arrows(source, [target])

    def _to_history(self, top):
        return self._arrows(self.dice.pick(top), self.histories)

    def _composite_completion(self, top):
        return [self._arrow(self.completing[0], self.dice.pick(top))]

    def _completion(self, top):
        dice, state = self.dice, self.unused.pop()
        guard = dice.formula(self._readable() if self.exotic else self.assigned)
        guards = dice.pick([[""], [""], [guard, "else"], [guard, "else"], [guard]])
        lines = [*self._simple(state), *self._arrows(dice.pick(top), [state])]
        return lines + [self._arrow(state, dice.pick(top), guard=each) for each in guards]

    def _branching(self, top, kind, name):
        dice = self.dice
        guards = [dice.formula(self._readable()), "else"]
        if self.careless or (kind == "junction" and dice.chance(0.2)):
            guards[1] = dice.formula(self._readable())
        lines = [f"{kind} {name}", *self._arrows(dice.pick(top), [name, dice.pick(top)])]
        return lines + [self._arrow(name, dice.pick(top), guard=guard) for guard in guards]

    def _timer(self, top):
        guard = self.dice.formula(self.assigned) if self.dice.chance(0.2) else ""
        return [self._arrow(self.dice.pick(top), self.dice.pick(top), "after(5s)", guard)]

    def _when(self, top):
        dice, condition = self.dice, self.dice.formula(self.free)
        label = dice.pick([(f"when({condition})", ""), ("", condition)])
        return [self._arrow(dice.pick(top), dice.pick(top), *label)]

    def _internal(self, top):
        return ["internal slips", self._arrow(self.dice.pick(top), self.dice.pick(top), "slips")]

    def _raising(self, top):
        first, second, third = (self.dice.pick(top) for _ in range(3))
        kick = f"{first} -> {second} : kick / raise echo; {self._action()}"
        return [kick, self._arrow(second, third, "echo")]

    def _fork_and_join(self, top):
        dice = self.dice
        lines = ["fork f", "join k", *self._arrows(dice.pick(top), ["f"])]
        lines += [self._arrow("f", dice.pick(states)) for states in self.orthogonal]
        lines += [self._arrow(states[-1], "k") for states in self.orthogonal]
        return [*lines, self._arrow("k", dice.pick(top))]

    def _through_points(self, top):
        others = [state for state in top if state != self.composite]
        return [*self._arrows(self.dice.pick(others), ["p"]), self._arrow("q", self.dice.pick(top))]

    def _ending(self, top):
        kind = self.dice.pick(["terminate", "final"])
        return [f"{kind} Over", *self._arrows(self.dice.pick(top), ["Over"])]


def _type(top):
    return "bool" if top is None else f"int in 0..{top}"


def indented(lines):
    return [f"  {line}" for line in lines]


def block(head, body):
    return [f"{head} {{", *indented(body), "}"]
