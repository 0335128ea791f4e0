"""The faults that a machine's text leaves open. Where there are none, no run need be searched."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from invcheck.checks.guards import GuardRules, is_vague
from invcheck.model.actions import Action, Assign, Raise, flattened, formulas_of, written_by
from invcheck.model.machine import TOP, state_flagged
from invcheck.model.source import Formula, Span
from invcheck.semantics.machine.layout import conditions, is_constrained
from invcheck.semantics.machine.routes import COMPLETION
from logic.definedness import defined
from logic.fold import any_of, negate, substitute, within
from logic.graphs import cycles, reachable
from logic.terms import TRUE, Term

Risk = tuple[str, Span]


def open_risks(rules: GuardRules) -> Iterator[Risk]:
    machine = rules.machine
    yield from _predicates(rules)
    yield from _ranges(rules)
    formulas = [*formulas_of(action) for action in machine.actions]
    formulas += [variable.initial for variable in machine.variables if variable.initial]
    if any(
        defined(term) is not TRUE for term in (*conditions(machine), *(f.term for f in formulas))
    ):
        yield "division-by-zero", machine.span
    for vertex in machine.vertices:
        if vertex.kind not in ("state", "final") and rules.chart.outgoing[vertex.id]:
            guards = [
                rules.routes.condition(at, COMPLETION) for at in rules.chart.outgoing[vertex.id]
            ]
            if not has_vague_branch(rules, vertex.id) and _may_fail(rules, any_of(guards)):
                yield "choice-gap", vertex.span
    if may_spin(rules):
        yield "endless-completion", machine.span


def has_vague_branch(rules: GuardRules, pseudostate: str) -> bool:
    arrows = map(rules.chart.arrow, rules.chart.outgoing[pseudostate])
    return any(is_vague(arrow.guard, rules.machine) for arrow in arrows)


def _may_fail(rules: GuardRules, claim: Term, *facts: Term) -> bool:
    return rules.solver.possible([*facts, negate(substitute(claim, {}))]) is not False


def _predicates(rules: GuardRules) -> Iterator[Risk]:
    """Predicates on free variables alone can be made true, unless two regions share a variable."""
    machine, chart = rules.machine, rules.chart
    orthogonal = any(len(regions) > 1 for regions in chart.regions.values())
    users: dict[str, set[object]] = defaultdict(set)
    placed = [(TOP, p) for p in machine.predicates]
    placed += [(vertex.id, p) for vertex in machine.vertices for p in vertex.predicates]
    for state, predicate in placed:
        for var in predicate.term.variables:
            users[var.name].add(chart.place.get(state))
    for _, predicate in placed:
        names = [var.name for var in predicate.term.variables]
        shared = orthogonal and any(len(users[name]) > 1 for name in names)
        if shared or not machine.free.issuperset(names):
            yield "state-predicate", predicate.span


def _ranges(rules: GuardRules) -> Iterator[Risk]:
    machine = rules.machine
    sorts = {variable.name: variable.sort for variable in machine.variables}
    for variable in machine.variables:
        initial, sort = variable.initial, variable.sort
        if initial and _may_fail(rules, within(initial.term, sort.low, sort.high)):
            yield "out-of-range", variable.span
    known = _guards_still_true(rules)
    for action in machine.actions:
        if isinstance(action, Assign) and is_constrained(sort := sorts[action.variable]):
            claim = within(action.value.term, sort.low, sort.high)
            if action.keys or _may_fail(rules, claim, known.get(action, TRUE)):
                yield "out-of-range", action.span


def _guards_still_true(rules: GuardRules) -> dict[Action, Term]:
    """The guard of each action that runs before anything can change what the guard read."""
    machine, chart = rules.machine, rules.chart
    if any(len(regions) > 1 for regions in chart.regions.values()):
        return {}
    if any(written_by(a) for vertex in machine.vertices for a in flattened(vertex.exit)):
        return {}
    uses = Counter(action for arrow in machine.transitions for action in arrow.actions[:1])
    return {
        arrow.actions[0]: arrow.guard.term
        for arrow in machine.transitions
        if arrow.actions and uses[arrow.actions[0]] == 1 and isinstance(arrow.guard, Formula)
        if arrow.source == TOP or chart.vertex[arrow.source].kind == "state"
        if not any(state_flagged(v) or v.name in machine.free for v in arrow.guard.term.variables)
    }


def may_spin(rules: GuardRules) -> bool:
    """Whether urgent steps could follow each other in a cycle."""
    machine = rules.machine
    if any(isinstance(action, Raise) for action in machine.actions) or machine.dialect.done_events:
        return True
    following: dict[str, list[str]] = defaultdict(list)
    for at, arrow in enumerate(machine.transitions):
        if COMPLETION in rules.routes.triggers(at):
            following[arrow.source] += arrow.targets or [arrow.source]
    for vertex in machine.vertices if following else ():
        if vertex.kind == "final" or (machine.dialect.eventless and vertex.parent):
            following[vertex.id].append(vertex.parent)
        if vertex.parent != TOP:
            following[vertex.parent].append(vertex.id)
        if vertex.kind in ("history", "deep history"):
            following[vertex.id].append(vertex.parent)
    return any(cycles(following))


def connected_vertices(rules: GuardRules) -> set[str]:
    """The vertices that some chain of arrows leads to, whatever the guards."""
    chart = rules.chart

    def following(vertex: str) -> Iterator[str]:
        if vertex != TOP:
            yield chart.vertex[vertex].parent
        for at in chart.outgoing[vertex]:
            yield from chart.arrow(at).targets
        for region in chart.regions[vertex]:
            yield from chart.initials[region] or chart.states_in[region]

    return set(reachable([TOP], following))
