"""Predicates and guards judged on their own: `empty-state`, `dead-guard`, `overlapping-guards`."""

from collections.abc import Iterable, Iterator

from invcheck.checks.phrases import undecided
from invcheck.model.actions import Call, flattened, written_by
from invcheck.model.findings import Finding, finding
from invcheck.model.machine import TOP, Machine, Transition, Trigger, activity, state_flagged
from invcheck.model.source import Else, Formula, Guard, Prose
from invcheck.semantics.machine.routes import COMPLETION, routes_of
from logic.definedness import defined, truly
from logic.fold import all_of, any_of, negate, substitute
from logic.solver import Solver
from logic.terms import FALSE, TRUE, Term, Var, variables_in


def is_vague(guard: Guard, machine: Machine) -> bool:
    """Whether the guard is words or an undeclared flag, whose ties to others we cannot see."""
    if not isinstance(guard, Formula):
        return isinstance(guard, Prose)
    flags = {v.name for v in machine.variables if not v.declared and v.sort.kind == "bool"}
    return machine.lenient and any(var.name in flags for var in guard.term.variables)


class GuardRules:
    def __init__(self, machine: Machine, solver: Solver):
        self.machine = machine
        self.solver = solver
        self.routes = routes_of(machine, machine.free)
        self.chart = self.routes.chart
        self.empty: set[str] = set()
        """The states that no values fit, and all inside them."""
        self._predicates: dict[str, Term] = {}

    def findings(self) -> Iterator[Finding]:
        yield from self._empty_states()
        for at, arrow in enumerate(self.machine.transitions):
            if self.empty.isdisjoint((arrow.source, *arrow.targets)):
                for trigger in self.routes.triggers(at):
                    found = self._dead_guard(at, arrow, trigger) or self._overlap(
                        at, arrow, trigger
                    )
                    if found:
                        yield found
                        break

    def predicate_of(self, state: str) -> Term:
        """What holds while the state is active, by its own predicate and those around it."""
        if state not in self._predicates:
            formulas = self.machine.predicates_around(state)
            self._predicates[state] = self.inside(state, all_of(truly(f.term) for f in formulas))
        return self._predicates[state]

    def inside(self, state: str, term: Term) -> Term:
        flags = [var for var in term.variables if state_flagged(var) is not None]
        if not flags:
            return term
        active = {activity(each) for each in self.chart.path(state)}
        regions = {self.chart.place[each] for each in self.chart.path(state)}
        known: dict[Var, Term] = {var: TRUE for var in flags if var in active}
        for var in flags:
            around = self.chart.path(state_flagged(var) or TOP)
            if any(self.chart.place[s] in regions and activity(s) not in active for s in around):
                known[var] = FALSE
        return substitute(term, known, folding=False)

    def _empty_states(self) -> Iterator[Finding]:
        machine = self.machine
        if machine.predicates and self.solver.possible([self._lenient(TOP)]) is False:
            self.empty = {TOP, *machine.vertex}
            message = f"no values satisfy the `where` of {machine.name}"
            yield finding("empty-state", machine.predicates[0].span, message)
        for state in sorted(machine.vertices, key=lambda vertex: len(self.chart.path(vertex.id))):
            if state.parent in self.empty:
                self.empty.add(state.id)
            elif state.predicates:
                answer = self.solver.possible([self._lenient(state.id)])
                if answer is None:
                    yield undecided(state.span, f"any values satisfy the predicate of {state.name}")
                elif not answer:
                    self.empty.add(state.id)
                    texts = [each.text for each in machine.predicates_around(state.id)]
                    message = f"no values satisfy the predicate of {state.name}"
                    yield finding(
                        "empty-state", state.span, message, details=_details("needs", texts)
                    )

    def _lenient(self, state: str) -> Term:
        """A predicate that has no value is at fault for dividing by zero, not for being empty."""
        terms = (each.term for each in self.machine.predicates_around(state))
        return self.inside(state, all_of(map(_unless_undefined, terms)))

    def _dead_guard(self, at: int, arrow: Transition, trigger: Trigger) -> Finding | None:
        if not isinstance(arrow.guard, Formula | Else) and not trigger.condition:
            return None
        guard = _unless_undefined(self._condition(at, trigger))
        source = self.machine.vertex.get(arrow.source)
        resting = source is None or source.kind == "state"
        before = self.predicate_of(arrow.source) if resting else TRUE
        guard = self.inside(arrow.source, guard) if resting else self._in_mid_step(guard)
        if trigger.kind == "when":
            before = self._forgetting(before, free=True)
        answer = self.solver.possible([before, guard])
        text = " and ".join(_texts(arrow, trigger))
        if answer is None:
            return undecided(arrow.span, f"the guard `{text}` can hold")
        if answer:
            return self._dead_on_arrival(arrow, guard, text) if trigger.kind == "when" else None
        if before is TRUE or self.solver.possible([guard]) is False:
            reason = (
                "the other guards cover every case" if text == "else" else "no values satisfy it"
            )
            return finding("dead-guard", arrow.span, f"the guard `{text}` never holds: {reason}")
        name = source.name if source else self.machine.name
        changing = any(var.name in self.machine.free for var in guard.variables) and text != "else"
        return finding(
            "dead-guard",
            arrow.span,
            f"the guard `{text}` never holds in {name}",
            details=_details(
                f"in {name}", (p.text for p in self.machine.predicates_around(arrow.source))
            ),
            help=f"to leave {name} once this becomes true, write `when({text})`"
            if changing
            else "",
        )

    def _in_mid_step(self, term: Term) -> Term:
        """A variable that a step assigns need be within its range only once the step is over."""
        assigned = {*written_by(action) for action in self.machine.actions}
        loose = (var for var in term.variables if var.name in assigned)
        return substitute(term, {v: Var(v.name, v.sort.unbounded()) for v in loose}, folding=False)

    def _dead_on_arrival(self, arrow: Transition, guard: Term, text: str) -> Finding | None:
        for target in (self.machine.vertex[each] for each in arrow.targets):
            after = self._forgetting(self.predicate_of(target.id), free=False)
            if target.kind != "state" or self._calls_a_method(arrow):
                return None
            answer = self.solver.possible([guard, after])
            if answer is None:
                return undecided(arrow.span, f"`{text}` can hold in {target.name}")
            if not answer:
                texts = (each.text for each in self.machine.predicates_around(target.id))
                message = f"`{text}` never holds in {target.name}, where it leads"
                return finding("dead-guard", arrow.span, message, details=_details("needs", texts))
        return None

    def _calls_a_method(self, arrow: Transition) -> bool:
        chart = self.chart
        owner = chart.segment(self.machine.transitions.index(arrow)).owner

        def around(end: str) -> list[str]:
            top = chart.child_toward(owner, end) if chart.encloses(owner, end) else end
            inner = [v for v in chart.vertex if chart.encloses(top, v)]
            return [top, *inner]

        actions = [*arrow.actions, *(a for v in around(arrow.source) for a in chart.vertex[v].exit)]
        entered = [chart.vertex[vertex] for target in arrow.targets for vertex in around(target)]
        actions += [action for vertex in entered for action in (*vertex.entry, *vertex.do)]
        return any(isinstance(action, Call) for action in flattened(actions))

    def _forgetting(self, term: Term, *, free: bool) -> Term:
        """The term with its free variables, or all its others, standing for other values."""
        chosen = (var for var in term.variables if (var.name in self.machine.free) == free)
        return substitute(term, {v: Var(f"{v.name}#other", v.sort) for v in chosen}, folding=False)

    def _condition(self, at: int, trigger: Trigger) -> Term:
        waits_for = trigger.condition.term if trigger.condition else TRUE
        return all_of((waits_for, self.routes.condition(at, trigger)))

    def _overlap(self, at: int, arrow: Transition, trigger: Trigger) -> Finding | None:
        machine = self.machine
        optional = trigger.kind == "optional" and trigger is not COMPLETION
        if optional or machine.dialect.document_order or not self._competes(arrow):
            return None
        for other, theirs in self.routes.rivals(at, trigger):
            rival = machine.transitions[other]
            if other > at or not self._competes(rival):
                continue
            guards = self._condition(at, trigger), self.routes.condition(other, theirs, trigger)
            both = [self.inside(arrow.source, truly(guard)) for guard in guards]
            before = TRUE if trigger.kind == "when" else self.predicate_of(arrow.source)
            if self.solver.possible([before, *both]):
                shown = [var for var in variables_in(*both) if state_flagged(var) is None]
                model = self.solver.model([before, *both], shown)
                cause = f"`{trigger.name}`" if trigger.kind == "event" else "the same cause"
                name = machine.vertex[arrow.source].name if arrow.source else machine.name
                other_one = f"the transition on line {rival.span.line}"
                return finding(
                    "overlapping-guards",
                    arrow.span,
                    f"in {name}, {cause} can fire both this and {other_one}",
                    counter_model={v.name: model[v] for v in shown} if model and shown else None,
                    help="either may fire; to choose, make the guards exclusive or use `[else]`",
                )
        return None

    def _competes(self, arrow: Transition) -> bool:
        vertex = self.machine.vertex
        return (
            (arrow.source == TOP or vertex[arrow.source].kind == "state")
            and not isinstance(arrow.guard, Else)
            and not is_vague(arrow.guard, self.machine)
            and all(vertex[end].kind != "join" and end not in self.empty for end in arrow.targets)
            and bool(arrow.triggers or self.machine.exit_joins.keys().isdisjoint(arrow.targets))
        )


def _unless_undefined(term: Term) -> Term:
    return any_of((negate(defined(term)), term))


def _texts(arrow: Transition, trigger: Trigger) -> list[str]:
    formulas = (each for each in (trigger.condition, arrow.guard) if each)
    return ["else" if isinstance(each, Else) else each.text for each in formulas]


def _details(caption: str, texts: Iterable[str]) -> tuple[tuple[str, str], ...]:
    return tuple((caption if at == 0 else "and", text) for at, text in enumerate(texts))
