"""What a system needs to keep of one machine's data, and of the messages that it is sent."""

from collections.abc import Iterable
from functools import cached_property

from invcheck.model.actions import Action, Raise, Send, flattened, formulas_of
from invcheck.model.machine import SENDER, TOP, Machine, Transition
from invcheck.model.source import Formula
from invcheck.semantics.machine.layout import is_constrained, needed_variables
from logic.sorts import UNTYPED, Sort

_FEW_VALUES = 64


class Role:
    """`watched` are the names that the system's invariants read."""

    def __init__(self, machine: Machine, watched: Iterable[str]):
        self.machine = machine
        sends = (action for action in machine.actions if isinstance(action, Send))
        sent = (var.name for send in sends for f in formulas_of(send) for var in f.term.variables)
        self.kept = needed_variables(machine, [*watched, *sent])
        self._parameters: dict[str, tuple[Sort | None, ...]] = {}

    def parameters(self, event: str) -> tuple[Sort | None, ...]:
        """The type of each of the event's arguments, or `None` where its value cannot matter."""
        if event not in self._parameters:
            triggers = (t for a in self.machine.transitions for t in a.triggers if t.name == event)
            read = {at for t in triggers for at, n in enumerate(t.parameters) if n in self.kept}
            self._parameters[event] = tuple(
                sort if sort != UNTYPED and (at in read or is_constrained(sort)) else None
                for at, (_, sort) in enumerate(self.machine.parameters.get(event, ()))
            )
        return self._parameters[event]

    @property
    def has_wide_data(self) -> bool:
        """Whether a value that matters can be one of many."""
        sorts = [variable.sort for variable in self.machine.variables if variable.name in self.kept]
        sorts += [
            sort for event in self.machine.parameters for sort in self.parameters(event) if sort
        ]
        return any(sort.kind != "reference" and not sort.values(_FEW_VALUES) for sort in sorts)

    @cached_property
    def remembers_sender(self) -> bool:
        """Whether `sender` is read outside the transition that the message fires."""
        machine = self.machine
        own = (action for v in machine.vertices for action in (*v.entry, *v.exit, *v.do))
        predicates = (*machine.predicates, *(p for v in machine.vertices for p in v.predicates))
        return _reads_sender(own, predicates) or any(
            _asks_for_sender(arrow) for arrow in machine.transitions if not self._is_prompt(arrow)
        )

    def needs_sender(self, event: str) -> bool:
        everything = self.remembers_sender or self.machine.dialect.event_prefixes
        return SENDER.name in self.kept and (everything or event in self._answered)

    @cached_property
    def _answered(self) -> set[str]:
        arrows = filter(_asks_for_sender, self.machine.transitions)
        return {trigger.name for arrow in arrows for trigger in arrow.triggers}

    def _is_prompt(self, arrow: Transition) -> bool:
        from_state = arrow.source == TOP or self.machine.vertex[arrow.source].kind == "state"
        raised = {action.name for action in self.machine.actions if isinstance(action, Raise)}
        sent = (each.kind == "event" and each.name not in raised for each in arrow.triggers)
        return from_state and bool(arrow.triggers) and all(sent)


def _asks_for_sender(arrow: Transition) -> bool:
    conditions = (arrow.guard, *(trigger.condition for trigger in arrow.triggers))
    return _reads_sender(arrow.actions, (c for c in conditions if isinstance(c, Formula)))


def _reads_sender(actions: Iterable[Action], conditions: Iterable[Formula]) -> bool:
    every = list(flattened(actions))
    formulas = (*conditions, *(formula for action in every for formula in formulas_of(action)))
    replies = any(isinstance(action, Send) and action.target == SENDER.name for action in every)
    return replies or any(SENDER in formula.term.variables for formula in formulas)
