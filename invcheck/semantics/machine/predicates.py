"""S, the predicate of a configuration, which must hold after every step."""

from collections.abc import Iterable

from invcheck.model.actions import flattened, written_by
from invcheck.model.machine import TOP
from invcheck.model.source import Formula, Span
from invcheck.semantics.machine.moments import OPEN
from invcheck.semantics.machine.progress import Progress
from logic.fold import all_of, exists, negate, within
from logic.terms import FALSE, TRUE, Term, Var, conjuncts, independent_parts, variables_in


def predicates_of(progress: Progress) -> list[Formula]:
    chart = progress.stepper.chart
    found = list(chart.machine.predicates)
    for state in sorted(progress.current.values(), key=chart.order.__getitem__):
        found += chart.vertex[state].predicates
    return found


def within_ranges(progress: Progress) -> bool:
    layout = progress.stepper.layout
    for slot, span in dict(progress.assigned).items():
        sort, name = layout.sorts[slot], layout.names[slot]
        value = progress.values[slot]
        inside = TRUE if value is OPEN else within(value, sort.low, sort.high)
        if not progress.require(inside, "out-of-range", span, name, Var(name, sort)):
            return False
    return True


def assume_predicates(progress: Progress, predicates: Iterable[Formula]) -> bool:
    return all(
        progress.require_defined(predicate.term, predicate)
        and progress.assume(progress.read(predicate.term))
        for predicate in predicates
    )


def keep_predicates(progress: Progress) -> bool:
    """Go on where S holds. It is a fault where no values of the free variables make it hold."""
    predicates = predicates_of(progress)
    if not predicates:
        return True
    for var in _fixed_in(progress, predicates):
        progress.value(var)  # So that the trial below shares their symbols.
    trial = progress.copy()
    trial.renew()
    chosen = {trial.value(var) for var in _free_in(progress, predicates)}
    facts = [(each, trial.read(each.term)) for each in predicates]
    for part in independent_parts(fact for _, fact in facts):
        attainable = _attainable(progress, all_of(part), chosen)
        if attainable is not TRUE and (failing := progress.where(negate(attainable))):
            culprits = [each for each, fact in facts if set(conjuncts(fact)) & set(part)]
            if _assume_defined(failing, culprits):
                text = " and ".join(each.text for each in culprits)
                span = _blamed(progress, culprits)
                failing.fail("state-predicate", span, text, _fixed_in(progress, culprits))
    return assume_predicates(progress, predicates)


def _assume_defined(progress: Progress, predicates: list[Formula]) -> bool:
    """A predicate that divides by zero has that fault, and no other."""
    faults = len(progress.world.faults)
    defined = all(progress.require_defined(each.term, each) for each in predicates)
    del progress.world.faults[faults:]
    return defined


def _blamed(progress: Progress, culprits: list[Formula]) -> Span:
    """Of the transitions taken, the first that enters a broken state or assigns what it reads."""
    chart = progress.stepper.chart
    taken = [chart.arrow(at) for at in progress.arrows]
    drawn = [
        arrow
        for arrow in taken
        if arrow.source == TOP or chart.vertex[arrow.source].kind == "state"
    ]
    read = {var.name for each in culprits for var in each.term.variables}
    for arrow in drawn:
        entered = (p for target in arrow.targets for p in chart.vertex[target].predicates)
        written = (name for action in flattened(arrow.actions) for name in written_by(action))
        if any(predicate in culprits for predicate in entered) or read.intersection(written):
            return arrow.span
    return next((arrow.span for arrow in (*drawn, *taken)), culprits[0].span)


def _attainable(progress: Progress, condition: Term, chosen: set[Term]) -> Term:
    choices = [var for var in variables_in(condition) if var in chosen]
    if len(choices) == len(condition.variables):
        answer = progress.world.solver.possible([condition])
        if answer is not None:
            return TRUE if answer else FALSE
    return exists(choices, condition)


def _free_in(progress: Progress, predicates: list[Formula]) -> list[Var]:
    variables = variables_in(*(predicate.term for predicate in predicates))
    return [var for var in variables if var.name in progress.stepper.layout.free]


def _fixed_in(progress: Progress, predicates: list[Formula]) -> list[Var]:
    variables = variables_in(*(predicate.term for predicate in predicates))
    return [var for var in variables if var.name not in progress.stepper.layout.free]
