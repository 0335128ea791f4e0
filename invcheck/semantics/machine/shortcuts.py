"""Steps that come up again and again, worked out once on symbols and then only filled in."""

from collections.abc import Iterable

from invcheck.semantics.machine.moments import (
    OPEN,
    Config,
    Moment,
    Occurrence,
    Outcome,
    TooComplex,
    World,
)
from invcheck.semantics.machine.stepper import Stepper
from logic.fold import all_of, any_of, substitute
from logic.solver import Solver
from logic.terms import FALSE, TRUE, Term, Var

_MOST_CASES = 32

_Table = tuple[Term, list[tuple[Term, Outcome]]]
"""The condition for a fault, and each outcome with its own."""


class _Unpruned(World):
    """Takes every case as possible, up to a limit."""

    cases = 0

    def possible(self, facts: Iterable[Term]) -> bool:
        self.cases += 1
        if self.cases > 4 * _MOST_CASES:
            raise TooComplex
        return True


class Shortcuts:
    def __init__(self, stepper: Stepper):
        self._stepper = stepper
        self._symbols = [Var(f"${at}", sort) for at, sort in enumerate(stepper.layout.sorts)]
        self._tables: dict[tuple[Config, str], _Table | None] = {}
        self._solver = Solver()

    def receive(self, moment: Moment, event: Occurrence) -> Outcome | None:
        """The step's one outcome on these constants, or `None` if it takes the stepper to say."""
        if event.args or moment.raised or moment.deferred or event.sender is not OPEN:
            return None
        key = moment.config, event.name
        if key not in self._tables:
            self._tables[key] = self._table(*key)
        table = self._tables[key]
        if table is None:
            return None
        values = dict(zip(self._symbols, moment.values, strict=True))
        if OPEN in moment.values:
            values = {symbol: value for symbol, value in values.items() if value is not OPEN}
        if substitute(table[0], values) is not FALSE:
            return None
        found = None
        for condition, outcome in table[1]:
            truth = substitute(condition, values)
            if truth is not FALSE:
                if found or truth is not TRUE:
                    return None
                found = outcome
        return found and self._filled(found, values)

    def _filled(self, outcome: Outcome, values: dict[Var, Term]) -> Outcome | None:
        after = outcome.moment
        terms = tuple(
            [values.get(t, OPEN) if type(t) is Var else substitute(t, values) for t in after.values]
        )
        outputs = outcome.outputs and tuple(
            output.rewritten(lambda term, _: substitute(term, values)) for output in outcome.outputs
        )
        if any(
            term.variables for term in (*terms, *(a for o in outputs for a in (o.target, *o.args)))
        ):
            return None
        return Outcome(outcome.kind, Moment(after.config, terms), (), outputs, outcome.arrows)

    def _table(self, config: Config, event: str) -> _Table | None:
        world = _Unpruned(self._solver)
        try:
            outcomes = self._stepper.receive(
                Moment(config, tuple(self._symbols)), Occurrence(event), world
            )
        except TooComplex:
            return None
        queues = any(each.moment.raised or each.moment.deferred for each in outcomes)
        if world.symbols or queues or len(outcomes) > _MOST_CASES:
            return None
        faulty = any_of(all_of(fault.outcome.facts) for fault in world.faults)
        return faulty, [(all_of(outcome.facts), outcome) for outcome in outcomes]
