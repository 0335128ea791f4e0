"""The rules on a machine alone. A finding is a rule and the lines at which it may be reported."""

from collections import defaultdict
from itertools import combinations

from invcheck.model.actions import Call
from invcheck.model.machine import TOP
from logic.errors import DivisionByZero
from tests.brute_force.values import all_hold, assignments, closure


def at(rule, *lines):
    return rule, frozenset(lines)


def guard_findings(stepper):
    """What the predicates and guards show by themselves."""
    chart = stepper.chart
    empty = _empty_states(chart)
    arrows = [arrow for arrow in chart.arrows if not empty & {arrow.source, arrow.target}]
    for state in map(chart.vertex.get, empty):
        if state.parent not in empty:
            yield at("empty-state", state.span.line)
    yield from (at("dead-guard", arrow.line) for arrow in arrows if _is_dead(stepper, arrow))
    for earlier, later in combinations(arrows, 2):
        if _overlap(chart, earlier, later):
            yield at("overlapping-guards", later.line)


def machine_findings(stepper):
    chart, findings = stepper.chart, set(guard_findings(stepper))
    empty, reached = _empty_states(chart), stepper.under_any_events()
    active = {state for now in reached for state in (TOP, *now.active)}
    for state in chart.machine.states:
        if state.id not in active | empty and state.parent in active:
            findings.add(at("unreachable-state", state.span.line))
    into_empty = _lines_into_empty(chart)
    findings |= {fault for fault in stepper.faults if not _follows_from(into_empty, fault)}
    if _never_stop(stepper, reached):
        findings.add(at("endless-completion", *(arrow.line for arrow in chart.arrows)))
    return findings


def consequences(stepper):
    """The steps that break S by entering an empty state. Whether they are reported is left open,
    except on that state's own transitions."""
    chart = stepper.chart
    into_empty = _lines_into_empty(chart)
    faults = [fault for fault in stepper.faults if _follows_from(into_empty, fault)]
    return {(rule, line) for rule, lines in faults for line in lines - into_empty}


def _lines_into_empty(chart):
    empty = _empty_states(chart)
    return {arrow.line for arrow in chart.arrows if arrow.target in empty}


def _follows_from(into_empty, fault):
    rule, lines = fault
    return rule == "state-predicate" and bool(lines & into_empty)


def _empty_states(chart):
    return {state.id for state in chart.machine.states if not _possible(chart, state.id, [])}


def _worlds(chart, vertex, formulas):
    """The values of the formulas' variables that the predicates around the vertex allow.
    A pseudostate is passed in mid-step, when no state's predicate need hold."""
    vertex = vertex if chart.kind(vertex) in ("state", "final") else TOP
    around = chart.machine.predicates_around(vertex)
    flags = {f"@{state}": True for state in chart.above[vertex]}
    return (v for v in assignments([*around, *formulas], flags) if _true(around, v))


def _true(formulas, values):
    try:
        return all_hold(formulas, values)
    except DivisionByZero:
        return False


def _possible(chart, vertex, formulas):
    return any(_true(formulas, values) for values in _worlds(chart, vertex, formulas))


def _is_dead(stepper, arrow):
    chart = stepper.chart
    if arrow.when:
        return not _when_can_fire(stepper, arrow)
    if not arrow.is_else:
        return bool(arrow.guard) and not _possible(chart, arrow.source, [arrow.guard])
    others = [rival.guard for rival in chart.rivals(arrow) if not rival.is_else]
    return None in others or all(
        any(_true([guard], values) for guard in others)
        for values in _worlds(chart, arrow.source, others)
    )


def _when_can_fire(stepper, arrow):
    chart, free = stepper.chart, stepper.free
    conditions = [formula for formula in (arrow.when, arrow.guard) if formula]
    target = arrow.target or arrow.source
    after = [] if _calls_a_method(chart, arrow) else chart.machine.predicates_around(target)
    for before in _worlds(chart, arrow.source, conditions):
        kept = {name: each for name, each in before.items() if name not in free}
        for read in assignments(conditions, kept):
            last = {name: each for name, each in read.items() if name in free}
            if _true(conditions, read) and any(_true(after, v) for v in assignments(after, last)):
                return True
    return False


def _calls_a_method(chart, arrow):
    actions = list(arrow.actions)
    if arrow.target:
        region = chart.scope(arrow.source, [arrow.target])
        for state in chart.machine.states:
            if chart.within(state.id, region):
                if _nested(chart, state.id, arrow.source):
                    actions += state.exit
                if _nested(chart, state.id, arrow.target):
                    actions += [*state.entry, *state.do]
    return any(isinstance(action, Call) for action in actions)


def _nested(chart, one, other):
    return one in chart.above[other] or other in chart.above[one]


def _overlap(chart, earlier, later):
    pair = earlier, later
    return (
        earlier in chart.rivals(later)
        and chart.kind(later.source) in ("state", None)
        and not any(arrow.is_else or arrow.is_prose for arrow in pair)
        and _possible(chart, later.source, [arrow.guard for arrow in pair if arrow.guard])
    )


def _never_stop(stepper, reached):
    """The snapshots from which urgent steps never come to an end."""
    earlier = defaultdict(list)
    for now in reached:
        for after, _ in stepper.urgent(now) or ():
            earlier[after._replace(deferred=())].append(now)
    ends = [now for now in reached if not stepper.urgent(now)]
    return set(reached) - set(closure(ends, earlier.__getitem__))
