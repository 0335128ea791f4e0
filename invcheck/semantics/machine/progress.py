"""A step under way: its values so far, and what has been assumed to get here."""

from collections.abc import Iterable
from functools import lru_cache

from invcheck.model.machine import SELF, SENDER, state_flagged
from invcheck.model.source import Formula, Prose, Span
from invcheck.semantics.machine.chart import Region, Segment
from invcheck.semantics.machine.moments import (
    OPEN,
    Config,
    Fault,
    FaultRule,
    Moment,
    Occurrence,
    Outcome,
    OutcomeKind,
    Output,
    World,
)
from logic.definedness import defined
from logic.fold import any_of, negate, substitute
from logic.sorts import NONE
from logic.terms import FALSE, TRUE, App, Const, Term, Var, variables_in
lazy from invcheck.semantics.machine.stepper import Stepper

READ = "read"
BRANCHING = "a condition"
Touches = set[tuple[str, object]]
"""What a part of a step did to each name: `READ`, `None` for a plain write, or else a kind of
write that commutes with others of its kind."""


@lru_cache(maxsize=65_536)
def _filled(term: Term, *values: Term) -> Term:
    return substitute(term, dict(zip(term.variables, values, strict=True)))


class Progress:
    """Changed in place along one way through a step, and copied where the ways part."""

    def __init__(self, stepper: Stepper, moment: Moment, world: World, cause: str = ""):
        self.stepper = stepper
        self.world = world
        self.cause = cause
        self.event: Occurrence | None = None
        place = stepper.chart.place
        self.current: dict[Region, str] = {place[state]: state for state in moment.config.active}
        self.history = moment.config.history
        self.completed = moment.config.completed
        self.values = list(moment.values)
        self.raised = moment.raised
        self.deferred = moment.deferred
        self.arguments: dict[str, Term] = {}
        self.plan: tuple[Segment, ...] = ()
        self.earlier: dict[Var, Term] = {}
        """Values from before the step, which count instead while it is `looking_back`."""
        self.looking_back = False
        self.facts: tuple[Term, ...] = ()
        self.outputs: tuple[Output, ...] = ()
        self.arrows: tuple[int, ...] = ()
        self.exited: tuple[str, ...] = ()
        self.assigned: tuple[tuple[int, Span], ...] = ()
        self.forgotten: tuple[str, ...] = ()
        self.renewed = False
        self.terminated = False
        self.touches: Touches | None = None

    def copy(self) -> Progress:
        twin = object.__new__(Progress)
        twin.__dict__.update(self.__dict__)
        twin.current = self.current.copy()
        twin.values = self.values.copy()
        return twin

    def is_active(self, state: str) -> bool:
        return self.current.get(self.stepper.chart.place[state]) == state

    def touch(self, name: str, how: object) -> None:
        if self.touches is not None:
            self.touches.add((name, how))

    def value(self, var: Var) -> Term:
        layout = self.stepper.layout
        if var is SENDER and self.event and layout.sender_slot is not None:
            if self.event.sender is not OPEN:
                return self.event.sender
            someone = self.world.fresh(var.sort)
            self.facts = (*self.facts, App("!=", (someone, Const(NONE, var.sort))))
            self.event = self.event._replace(sender=someone)
            return someone
        if (slot := layout.slot.get(var.name)) is not None:
            if self.values[slot] is OPEN:
                self.values[slot] = self.world.fresh(layout.sorts[slot], var.name)
            return self.values[slot]
        if (state := state_flagged(var)) is not None:
            return TRUE if self.is_active(state) else FALSE
        if var is SELF:
            return self.stepper.identity
        if self.arguments.get(var.name, OPEN) is OPEN:
            self.arguments = {**self.arguments, var.name: self.world.fresh(var.sort)}
        return self.arguments[var.name]

    def read(self, term: Term, *, quietly: str = "") -> Term:
        """The term's value here. Reading the variable `quietly` leaves no touch."""
        if type(term) is Const:
            return term
        variables = term.variables
        if self.touches is not None:
            self.touches.update((var.name, READ) for var in variables if var.name != quietly)
        value = self.earlier.__getitem__ if self.looking_back else self.value
        return _filled(term, *map(value, variables))

    def assume(self, condition: Term) -> bool:
        """Go on only where the condition holds; false if it cannot."""
        if condition is TRUE or condition is FALSE:
            return condition is TRUE
        self.facts = (*self.facts, condition)
        return self.world.possible(self.facts)

    def where(self, condition: Term) -> Progress | None:
        """A copy for the case in which the condition holds, if it can."""
        if condition is FALSE:
            return None
        twin = self.copy()
        return twin if twin.assume(condition) else None

    def require(
        self, condition: Term, rule: FaultRule, span: Span, subject: str, *about: Term
    ) -> bool:
        """Note a fault where the condition fails, and go on where it holds."""
        if condition is TRUE:
            return True
        failing = self.where(negate(condition))
        if not failing:
            return True
        failing.fail(rule, span, subject, about)
        return self.assume(condition)

    def require_defined(self, term: Term, source: Formula | Prose, unless: Term = FALSE) -> bool:
        if (condition := defined(term)) is TRUE:
            return True
        condition = any_of((unless, self.read(condition)))
        return self.require(condition, "division-by-zero", source.span, source.text, term)

    def fail(self, rule: FaultRule, span: Span, subject: str, about: Iterable[Term]) -> None:
        followed = (v for v in variables_in(*about) if v.name not in self.stepper.layout.dropped)
        variables = [var for var in followed if state_flagged(var) is None]
        shown = tuple((var.name, self.value(var)) for var in variables)
        self.world.faults.append(Fault(rule, span, subject, self.outcome("broken"), shown))

    def renew(self) -> None:
        layout = self.stepper.layout
        for slot in layout.free_slots:
            self.values[slot] = OPEN
        if self.touches is not None:
            self.touches.update((layout.names[slot], "renewal") for slot in layout.free_slots)

    def moment(self) -> Moment:
        order = self.stepper.chart.order.__getitem__
        active = tuple(sorted(self.current.values(), key=order))
        completed = self.completed and tuple(sorted(self.completed, key=order))
        config = Config(active, self.history, completed)
        return Moment(config, tuple(self.values), self.raised, self.deferred)

    def outcome(self, kind: OutcomeKind) -> Outcome:
        parts = self.facts, self.outputs, self.arrows, self.cause, self.event
        return Outcome(kind, self.moment(), *parts)
