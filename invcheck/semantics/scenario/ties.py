"""Which lifelines must be followed together. All others are checked alone."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from invcheck.model.actions import Call, Send
from invcheck.model.machine import Machine, prose_flag
from invcheck.model.names import loose
from invcheck.model.scenario import (
    Fragment,
    Given,
    Invariant,
    Let,
    Lifecycle,
    Message,
    Operand,
    Scenario,
    Statement,
    owner_of,
    walk,
)
from invcheck.model.source import AnyValue, Formula, Prose
from logic.graphs import groups

NOBODY = "$"
"""The member that stands in where a formula reads nothing. A variable `v` is the member `$v`."""

CHOICES = ("alt", "opt", "break")


class Ties:
    """A member is a lifeline that has a machine, or one of the scenario's variables."""

    def __init__(self, scenario: Scenario, machines: Mapping[str, Machine]):
        self.scenario = scenario
        self.machines = {s.name: machines[s.machine] for s in scenario.lifelines if s.machine}
        self._inside: dict[int, tuple[str, ...]] = {}

    def read_by(self, formula: Formula) -> list[str]:
        names = (owner_of(var.name, self.machines) for var in formula.term.variables)
        return sorted({owner or f"${name}" for owner, name in names})

    def members(self, statement: Statement) -> Sequence[str]:
        """Those that the statement reads or changes, with all that it contains."""
        match statement:
            case Message():
                ends = [
                    end for end in (statement.sender, statement.receiver) if end in self.machines
                ]
                return ends + self._in_arguments(statement) if statement.args else ends
            case Invariant(lifeline, formula) | Given(lifeline, formula):
                carrier = [lifeline] if lifeline in self.machines else []
                return carrier + self.read_by(formula) or [NOBODY]
            case Let(name, _, value):
                return [f"${name}", *(self.read_by(value) if value else ())]
            case Lifecycle(_, lifeline):
                return [lifeline] if lifeline in self.machines else []
            case Fragment():
                if id(statement) not in self._inside:
                    inner = (m for operand in statement.operands for m in self.in_operand(operand))
                    self._inside[id(statement)] = tuple(
                        dict.fromkeys((*inner, *self._hushed(statement)))
                    )
                return self._inside[id(statement)]
            case _:
                return ()

    def hides(self, fragment: Fragment, machine: Machine, name: str) -> bool:
        """Whether this `ignore` or `consider` lets the machine's message happen unshown."""
        spelt = loose if machine.lenient or self.scenario.lenient else str
        return (spelt(name) in map(spelt, fragment.names)) == (fragment.operator == "ignore")

    def _hushed(self, fragment: Fragment) -> list[str]:
        """The lifelines that may give outputs unshown in the fragment, drawn there or not."""
        machines = self.machines.items() if fragment.operator in ("ignore", "consider") else ()
        return [name for name, m in machines if any(self.hides(fragment, m, o) for o in m.outputs)]

    def in_operand(self, operand: Operand) -> list[str]:
        return [*self._in_guard(operand), *(m for each in operand.body for m in self.members(each))]

    def chooser(self, operand: Operand) -> Message | None:
        """The machine's output with which the operand begins, if it does."""
        first = operand.body[0] if operand.body else None
        if not isinstance(first, Message):
            return None
        return first if first.sent_as or self.is_method_call(first) else None

    def is_method_call(self, message: Message) -> bool:
        """Whether the receiver knows it only as a method that it calls itself."""
        if not message.received_as or message.sender == message.receiver:
            return False
        return message.received_as not in self.machines[message.receiver].triggers

    def flows(self, message: Message) -> bool:
        """Whether values pass from the sender's machine to the receiver's, or to a `?n`."""
        if not message.sent_as:
            return False
        if any(isinstance(arg, AnyValue) and arg.name for arg in message.args):
            return True
        if not message.received_as:
            return False
        takes = self.machines[message.receiver].parameters.get(message.received_as)
        gives = self.outputs_named(message.sender, message.sent_as)
        return bool(takes or self.is_method_call(message)) and any(each.args for each in gives)

    def outputs_named(self, lifeline: str, name: str) -> list[Send | Call]:
        actions = self.machines[lifeline].actions
        return [each for each in actions if isinstance(each, Send | Call) and each.name == name]

    def side_by_side(self, operands: Sequence[Operand]) -> list[list[Operand]]:
        """The operands of a `par`, grouped so that no two groups touch the same member."""
        links = ((at, *self.in_operand(operand)) for at, operand in enumerate(operands))
        return [
            [operands[m] for m in sorted(m for m in g if isinstance(m, int))] for g in groups(links)
        ]

    def groups(self) -> list[tuple[str, ...]]:
        ties: list[Iterable[str]] = [[lifeline] for lifeline in self.machines]
        sharing_prose: dict[object, list[Fragment]] = defaultdict(list)
        ties += self._in_body(self.scenario.body)
        for fragment in (each for each in walk(self.scenario.body) if isinstance(each, Fragment)):
            for operand in fragment.operands:
                if isinstance(operand.guard, Prose):
                    sharing_prose[prose_flag(operand.guard)].append(fragment)
        if any(map(self._deciders, walk(self.scenario.body))):
            # A machine's choice of an operand then fixes its prose for everyone else.
            shared = [*some for some in sharing_prose.values() if len(some) > 1]
            ties.append([*self.members(fragment) for fragment in shared])
        return [tuple(group) for group in groups(ties)]

    def _in_body(self, body: Sequence[Statement]) -> Iterator[Sequence[str]]:
        for at, statement in enumerate(body):
            if isinstance(statement, Message):
                known = [
                    (statement.sender, statement.sent_as),
                    (statement.receiver, statement.received_as),
                ]
                if self._in_arguments(statement) or self.flows(statement):
                    yield [end for end, name in known if name] + self._in_arguments(statement)
            elif not isinstance(statement, Fragment):
                yield self.members(statement)
            else:
                yield from self._in_fragment(
                    statement, body[at + 1 :] if statement.operator == "break" else ()
                )

    def _in_fragment(
        self, fragment: Fragment, skipped: Sequence[Statement]
    ) -> Iterator[Sequence[str]]:
        if fragment.operator == "neg" or self._deciders(fragment):
            yield [*self.members(fragment), *(m for each in skipped for m in self.members(each))]
        if fragment.operator == "loop":
            inner = (each for each in fragment.operands[0].body if isinstance(each, Fragment))
            if any(each.operator == "break" and self._deciders(each) for each in inner):
                yield self.members(fragment)
        if fragment.operator == "par":
            for together in self.side_by_side(fragment.operands):
                if len(together) > 1:
                    yield [*self.in_operand(operand) for operand in together]
        for operand in fragment.operands:
            yield from self._in_body(operand.body)

    def _deciders(self, statement: Statement) -> bool:
        """Whether members have a say in which way the fragment goes."""
        return isinstance(statement, Fragment) and any(
            isinstance(operand.guard, Formula)
            or (statement.operator in CHOICES and self.chooser(operand))
            for operand in statement.operands
        )

    def _in_guard(self, operand: Operand) -> list[str]:
        guard = operand.guard
        return (self.read_by(guard) or [NOBODY]) if isinstance(guard, Formula) else []

    def _in_arguments(self, message: Message) -> list[str]:
        named = [f"${arg.name}" for arg in message.args if isinstance(arg, AnyValue) and arg.name]
        return named + [*self.read_by(a) for a in message.args if isinstance(a, Formula)]
