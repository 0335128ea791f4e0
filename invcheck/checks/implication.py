"""S → I for one zone: both in prenex CNF, and Z3 to decide."""

from collections.abc import Sequence

from invcheck.model.findings import Values, Zone
from invcheck.model.machine import Machine, activity, state_flagged
from invcheck.model.scenario import owner_of
from logic import points
from logic.definedness import defined
from logic.fold import all_of, any_of, negate, substitute, within
from logic.pcnf import to_pcnf
from logic.regions import plain_region
from logic.solver import Solver
from logic.solver.smtlib import refutation
from logic.terms import FALSE, TRUE, Const, Term, Var, variables_in

Member = tuple[str, Machine, tuple[str, ...]]
"""A lifeline, its machine, and its active states."""


class Obligation:
    """That the predicates of the members' configurations imply an invariant."""

    def __init__(self, invariant: Term, members: Sequence[Member], solver: Solver):
        self.solver = solver
        self._true_names: dict[Var, str] = {}
        self._members = {name: active for name, _, active in members}
        self._bare = len(members) == 1 and all("." in var.name for var in invariant.variables)
        self.goal = self._localised(invariant, "")
        predicates = [
            self._localised(predicate.term, f"{name}.")
            for name, machine, active in members
            for predicate in (
                *machine.predicates,
                *(p for s in active for p in machine.vertex[s].predicates),
            )
        ]
        self.variables = variables_in(self.goal, *predicates)
        ranges = [within(var, var.sort.low, var.sort.high) for var in self.variables]
        self.predicate = all_of([*predicates, *ranges])
        self._normal_predicate, self._normal_goal = to_pcnf(self.predicate), to_pcnf(self.goal)

    def zone(self, states: tuple[str, ...]) -> Zone:
        normal = self._normal_goal
        clauses = [normal.quantified(any_of(clause)) for clause in normal.clauses]
        whole = normal.definitions or any(kind == "exists" for kind, _ in normal.prefix)
        shown = (self.goal,) if whole or not clauses else tuple(clauses)
        zone = Zone(
            states, self.predicate, self.goal, self._normal_predicate.term, shown, "unknown"
        )
        counter = substitute(refutation(self.predicate, self.goal), {})
        # Values that break it may be plain to see. That there are none is for Z3 to say.
        answer = points.satisfiable(counter) or self.solver.decide(self._normal_refutation())
        if answer is None:
            answer = self.solver.decide(counter)
        if not answer:
            return zone if answer is None else zone._replace(implication="valid")
        model = self.solver.model([counter], self.variables)
        if model is None:
            return zone
        values = {self._true_names[var]: model[var] for var in self.variables}
        return self.broken_by(zone._replace(implication="invalid"), values)

    def broken_by(self, zone: Zone, values: Values) -> Zone:
        """The zone with this counter-model, and the first clause of I that it breaks."""
        model = {
            var: values.get(self._true_names[var], var.sort.plainest()) for var in self.variables
        }
        broken = (
            at for at, c in enumerate(zone.clauses, 1) if self.solver.holds(c, model) is False
        )
        return zone._replace(counter_model=values, failing=next(broken, None))

    def with_region(self, zone: Zone) -> Zone:
        """The zone with the values for which its failing clause fails, as plain ranges."""
        if zone.failing is None or self.predicate is TRUE or defined(self.goal) is not TRUE:
            return zone
        region = plain_region(
            all_of((self.predicate, negate(zone.clauses[zone.failing - 1]))), self.solver
        )
        return zone._replace(fails_when=None if isinstance(region, Const) else region)

    def _normal_refutation(self) -> Term:
        """S and not I, from their normal forms. Short quantifiers are written out first."""
        premise, goal = self._normal_predicate, self._normal_goal
        if premise.prefix or goal.prefix:
            premise, goal = (to_pcnf(substitute(term, {})) for term in (self.predicate, self.goal))
        # Negated, the names in a definitional form would turn into universal quantifiers.
        claim = self.goal if goal.definitions else goal.term
        holds = all_of((defined(self.goal), claim))
        return all_of((defined(self.predicate), premise.term, negate(holds)))

    def _localised(self, term: Term, prefix: str) -> Term:
        """The term with states settled, and its variables named as the report shows them."""
        names: dict[Var, Term] = {}
        for var in term.variables:
            owner, name = owner_of(prefix + var.name, self._members)
            if state_flagged(Var(name)) is not None:
                active = (activity(state).name for state in self._members[owner])
                names[var] = TRUE if name in active else FALSE
            else:
                shown = Var(name if self._bare else prefix + var.name, var.sort)
                names[var], self._true_names[shown] = shown, prefix + var.name
        return substitute(term, names, folding=False)


def assumptions(members: Sequence[Member]) -> list[str]:
    """The predicates that say something of free variables, which nothing can check."""
    found = []
    for lifeline, machine, active in members:
        owners = [(machine.name, machine.predicates)]
        owners += [
            (machine.vertex[state].name, machine.vertex[state].predicates) for state in active
        ]
        for owner, predicates in owners:
            for predicate in predicates:
                if any(var.name in machine.free for var in predicate.term.variables):
                    found.append(f"{lifeline} keeps `{predicate.text}` in {owner}")
    return found
