"""Who is in a system, where a send goes, and which triggers come from outside."""

from collections.abc import Mapping
from typing import NamedTuple

from invcheck.model.actions import Delete, New, Raise, Send
from invcheck.model.machine import Machine
from invcheck.model.names import loose
from invcheck.model.scenario import Message, Scenario, walk
from invcheck.model.source import Formula, Setting
from invcheck.model.system import DEFAULT_INSTANCES, Object, System
from logic.graphs import reachable
from logic.sorts import NONE, REFERENCE
from logic.terms import Const

GONE = "(deleted)"
"""What a reference to a deleted object holds."""


class Seat(NamedTuple):
    """Room for one object. A seat that is not `filled` at the start is for `new` to fill."""

    name: str
    machine: Machine
    settings: tuple[Setting, ...]
    filled: bool


class Wiring:
    def __init__(self, system: System, machines: Mapping[str, Machine]):
        def made_by(name: str) -> list[str]:
            return [action.machine for action in machines[name].actions if isinstance(action, New)]

        self.system = system
        used = reachable((each.machine for each in system.objects), made_by)
        self.seats = [_seat(o.name, machines[o.machine], o.settings, True) for o in system.objects]
        for name in dict.fromkeys(made for user in used for made in made_by(user)):
            numbers = range(1, dict(system.instances).get(name, DEFAULT_INSTANCES) + 1)
            self.seats += [
                _seat(f"{name}#{number}", machines[name], (), False) for number in numbers
            ]
        self.index = {seat.name: at for at, seat in enumerate(self.seats)}
        actions = [action for name in used for action in machines[name].actions]
        self.dynamic = any(isinstance(action, New | Delete) for action in actions)
        self._lenient = any(machines[name].lenient for name in used)
        self._sent = {self._key(action.name) for action in actions if isinstance(action, Send)}
        self._triggers = [{self._key(t): t for t in seat.machine.triggers} for seat in self.seats]

    def from_outside(self, machine: Machine) -> frozenset[str]:
        """The triggers that nothing in the system sends or raises."""
        own = {action.name for action in machine.actions if isinstance(action, Raise)}
        names = (name for name in machine.triggers if self._key(name) not in self._sent)
        return frozenset(names) - own - frozenset(machine.internal)

    def trigger(self, seat: int, name: str) -> str:
        """A message's name as the seat's machine spells it."""
        return self._triggers[seat].get(self._key(name), name)

    def receivers(self, sender: int, name: str, target: str | None) -> list[int]:
        """The seats of which one gets the message; none if it leaves the system.

        With no target, it goes to any other object that has the trigger, as far as routes allow.
        """
        if target in self.index:
            return [self.index[target]]
        filled = [(at, seat) for at, seat in enumerate(self.seats) if seat.filled]
        if target is not None:
            return [
                at for at, s in filled if loose(target) in (loose(s.name), loose(s.machine.name))
            ]
        own = self.seats[sender].name
        routed = [
            to for origin, message, to in self.system.routes if (origin, message) == (own, name)
        ]
        takers = (at for at, _ in filled if at != sender and self._key(name) in self._triggers[at])
        return [at for at in takers if not routed or self.seats[at].name in routed]

    def _key(self, name: str) -> str:
        return loose(name) if self._lenient else name


def _seat(name: str, machine: Machine, settings: tuple[Setting, ...], filled: bool) -> Seat:
    """A reference that nothing sets starts as `none`."""
    given = {setting.name for setting in settings}
    unset = (
        Setting(v.name, Formula(Const(NONE, REFERENCE), "none", v.span))
        for v in machine.variables
        if v.sort.kind == "reference" and not v.initial and v.name not in given
    )
    return Seat(name, machine, (*settings, *unset), filled)


def system_of(scenario: Scenario) -> System:
    """The lifelines that have machines, as a system whose messages go as they are drawn."""
    objects = [
        Object(s.name, s.machine, s.span, s.settings) for s in scenario.lifelines if s.machine
    ]
    messages = (each for each in walk(scenario.body) if isinstance(each, Message) and each.sent_as)
    routes = dict.fromkeys((each.sender, each.sent_as, each.receiver) for each in messages)
    return System(scenario.name, scenario.span, tuple(objects), routes=tuple(routes))
