"""Who is in a system, where a send goes, and which triggers come from outside."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from invcheck.model.actions import Action, Call, Delete, New, Raise, Send, flattened
from invcheck.model.document import Model
from invcheck.model.machine import SELF, SENDER, Machine
from invcheck.model.names import loose
from invcheck.model.scenario import Message, Scenario, owner_of, walk
from invcheck.model.source import Formula, Setting, Span
from invcheck.model.system import DEFAULT_INSTANCES, Object, System
from invcheck.semantics.machine.moments import Config, Moment, Occurrence, Outcome, World
from invcheck.semantics.machine.stepper import Stepper
from invcheck.semantics.roles import Role
from logic.graphs import reachable
from logic.sorts import NONE, REFERENCE
from logic.terms import Const

GONE = Const("(deleted)", REFERENCE)
"""What a reference to a deleted object holds."""

OUTSIDE = Const("(outside)", REFERENCE)
"""The `sender` of an event that comes from the environment."""


class Seat(NamedTuple):
    """Room for one object. A seat that is not `filled` at the start is for `new` to fill."""

    name: str
    machine: Machine
    settings: tuple[Setting, ...]
    filled: bool


class Wiring:
    """For each seat, `watched` are the names that invariants read, and `said` what it may send."""

    def __init__(self, system: System, machines: Mapping[str, Machine]):
        def made_by(name: str) -> list[str]:
            return [action.machine for action in machines[name].actions if isinstance(action, New)]

        self.system = system
        used = reachable((each.machine for each in system.objects), made_by)
        self.seats = [
            self._seat(each.name, machines[each.machine], each.settings, filled=True)
            for each in system.objects
        ]
        self.seats += [
            self._seat(f"{name}#{number + 1}", machines[name], (), filled=False)
            for name in dict.fromkeys(made for user in used for made in made_by(user))
            for number in range(dict(system.instances).get(name, DEFAULT_INSTANCES))
        ]
        self.index = {seat.name: at for at, seat in enumerate(self.seats)}
        self.dynamic = any(isinstance(a, New | Delete) for n in used for a in machines[n].actions)
        self.watched: list[list[str]] = [[] for _ in self.seats]
        for var in {*each.term.variables for each in system.invariants}:
            owner, name = owner_of(var.name, self.index)
            self.watched[self.index[owner]].append(name)
        self.roles = {name: Role(machines[name], self._watched_in(name)) for name in used}
        self._lenient = any(machines[name].lenient for name in used)
        self._triggers = {n: {self.key(t): t for t in machines[n].triggers} for n in used}
        self.said = [self._said_by(seat) for seat in self.seats]
        self.messages = list(dict.fromkeys(name for names in self.said for name in names))
        self._influence: dict[int, int] = {}
        self._outside = {name: self._from_outside(machines[name]) for name in used}

    def key(self, name: str) -> str:
        """What two spellings of one message have in common."""
        return loose(name) if self._lenient else name

    def role(self, seat: int) -> Role:
        return self.roles[self.seats[seat].machine.name]

    def stepper(self, seat: int, name: str = "") -> Stepper:
        """Method calls are outputs only where a scenario draws them as messages."""
        own = self.seats[seat]
        return Stepper(
            own.machine,
            name or own.name,
            own.settings,
            kept=self.role(seat).kept,
            shows=lambda action: not isinstance(action, Call) or action.name in self.said[seat],
        )

    def from_outside(self, machine: Machine) -> frozenset[str]:
        """The triggers that nothing in the system sends or raises."""
        return self._outside[machine.name]

    def unprompted(self, stepper: Stepper, moment: Moment, world: World) -> list[Outcome]:
        """The steps that need no message: the environment's events, timers and changes."""
        outside = self.from_outside(stepper.machine)
        names = (name for name in stepper.expected(moment.config) if name in outside)
        events = (Occurrence(name, sender=OUTSIDE) for name in names)
        outcomes = (each for event in events for each in stepper.receive(moment, event, world))
        return [each for each in outcomes if each.kind == "fired"] + stepper.optional(moment, world)

    def trigger(self, seat: int, name: str) -> str:
        """A message's name as the seat's machine spells it."""
        return self._triggers[self.seats[seat].machine.name].get(self.key(name), name)

    def receivers(
        self, sender: int, name: str, target: str | None, free: Collection[int] = ()
    ) -> list[int]:
        """The seats of which one gets the message; none if it leaves the system.

        With no target, it goes to any other object that has the trigger, as far as routes allow.
        Seats that are `free` hold no object.
        """
        if target in self.index:
            return [self.index[target]]
        taken = [(at, seat) for at, seat in enumerate(self.seats) if at not in free]
        if target is not None:
            return [at for at, s in taken if loose(target) in map(loose, (s.name, s.machine.name))]
        own = self.seats[sender].name, name
        routed = [to for origin, message, to in self.system.routes if (origin, message) == own]
        takers = (at for at, seat in taken if at != sender and self._taking(seat.machine, name))
        return [at for at in takers if not routed or self.seats[at].name in routed]

    def strays(self) -> Iterator[tuple[Send, Seat]]:
        """Sends that all leave the system, each with an object that has their message as a trigger.

        It never gets that message, since the environment gives only what no machine sends.
        """
        inward: set[str] = set()
        outward: dict[Span, Send] = {}
        for at, (_, machine, _, _) in enumerate(self.seats):
            held = {SELF.name, SENDER.name, "", *(variable.name for variable in machine.variables)}
            held.update(p for t in machine.transitions for g in t.triggers for p in g.parameters)
            for send in (action for action in machine.actions if isinstance(action, Send)):
                if send.target in held or self.receivers(at, send.name, send.target):
                    inward.add(self.key(send.name))
                else:
                    outward.setdefault(send.span, send)
        for send in (send for send in outward.values() if self.key(send.name) not in inward):
            takers = (seat for seat in self.seats if self._taking(seat.machine, send.name))
            yield from ((send, seat) for seat in islice(takers, 1))

    def influence_of(self, seat: int) -> int:
        """A bit for the seat, and each that its steps could set going or delete, at any remove."""
        if seat not in self._influence:
            self._influence[seat] = sum(1 << at for at in reachable([seat], self._touched_by))
        return self._influence[seat]

    def leaves_at(self, seat: int, config: Config) -> bool:
        """An object that `new` made goes away once it has ended."""
        _, machine, _, filled = self.seats[seat]
        return not filled and all(machine.vertex[s].kind == "final" for s in config.active)

    def assumes_room(self, machine: str) -> bool:
        """Whether the system says that no run makes more of the machine than there are seats.

        That does not excuse a step that may delete an object before it makes the next.
        """
        replacing = (_replaces(role.machine, machine) for role in self.roles.values())
        return machine in dict(self.system.instances) and not any(replacing)

    def _seat(
        self, name: str, machine: Machine, settings: tuple[Setting, ...], *, filled: bool
    ) -> Seat:
        """A reference that nothing sets starts as `none`, unless routes say where messages go."""
        given = {setting.name for setting in settings}
        unset = (
            Setting(v.name, Formula(Const(NONE, REFERENCE), "none", v.span))
            for v in (() if self.system.routes else machine.variables)
            if v.sort.kind == "reference" and not v.initial and v.name not in given
        )
        return Seat(name, machine, (*settings, *unset), filled)

    def _watched_in(self, machine: str) -> Iterator[str]:
        for seat, names in zip(self.seats, self.watched, strict=True):
            yield from names if seat.machine.name == machine else ()

    def _said_by(self, seat: Seat) -> list[str]:
        drawn = {name for origin, name, to in self.system.routes if origin == seat.name != to}
        return [*seat.machine.sends, *(name for name in seat.machine.calls if name in drawn)]

    def _taking(self, machine: Machine, name: str) -> list[str]:
        """The machine's triggers that the message sets off."""
        if machine.dialect.event_prefixes:
            return [t for t in machine.triggers if t == "*" or f"{name}.".startswith(f"{t}.")]
        trigger = self._triggers[machine.name].get(self.key(name))
        return [trigger] if trigger else []

    def _from_outside(self, machine: Machine) -> frozenset[str]:
        raised = (action.name for action in machine.actions if isinstance(action, Raise))
        heard = {*self._taking(machine, name) for name in (*self.messages, *raised)}
        return frozenset(machine.triggers) - (heard - {"*"}) - frozenset(machine.internal)

    def _touched_by(self, seat: int) -> Iterator[int]:
        machine = self.seats[seat].machine
        sorts = {variable.name: variable.sort for variable in machine.variables}
        handled = {a.machine for a in machine.actions if isinstance(a, New)}
        handled |= {sorts[a.variable].name for a in machine.actions if isinstance(a, Delete)}
        for at, other in enumerate(self.seats):
            hears = any(self._taking(other.machine, name) for name in self.said[seat])
            if hears or handled & {other.machine.name, ""}:
                yield at


def _replaces(maker: Machine, made: str) -> bool:
    def does_both(actions: Iterable[Action]) -> bool:
        every = list(flattened(actions))
        makes = any(isinstance(action, New) and action.machine == made for action in every)
        return makes and any(isinstance(action, Delete) for action in every)

    of_states: Sequence[Action] = [a for v in maker.vertices for a in (*v.entry, *v.exit, *v.do)]
    return any(does_both((*arrow.actions, *of_states)) for arrow in maker.transitions)


def systems_in(model: Model, *, every: bool = False) -> dict[str, System]:
    """Scenarios stand in for systems if there are none, or if `every` one is wanted."""
    scenarios = model.scenarios.values() if every or not model.systems else ()
    drawn = (_system_of(scenario) for scenario in scenarios if not scenario.referenced)
    return {**{system.name: system for system in drawn if system.objects}, **model.systems}


def _system_of(scenario: Scenario) -> System:
    """The lifelines that have machines, as a system whose messages go as they are drawn."""
    objects = [
        Object(s.name, s.machine, s.span, s.settings) for s in scenario.lifelines if s.machine
    ]
    messages = (each for each in walk(scenario.body) if isinstance(each, Message) and each.sent_as)
    routes = dict.fromkeys((each.sender, each.sent_as, each.receiver) for each in messages)
    return System(scenario.name, scenario.span, tuple(objects), routes=tuple(routes))
