"""Inferring what holds at each location of a graph.

Each location starts as unreachable. Whenever Z3 finds values that an edge brings there and that
the present guess leaves out, the guess is weakened to take them in. What is left is inductive.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from fractions import Fraction
from heapq import heappop, heappush
from math import gcd, inf, lcm

from invcheck.search.abstraction import START, Edge, Graph
from invcheck.search.canonical import is_pinned
from invcheck.search.space import Space
from logic.fold import (
    all_of,
    equal,
    fold,
    linear_form,
    linear_term,
    negate,
    number_of,
    substitute,
    within,
)
from logic.graphs import components
from logic.solver import Solver
from logic.sorts import Number, Value
from logic.terms import FALSE, TRUE, ZERO, App, Const, Quant, Term, Var, conjuncts, subterms
from logic.typecheck import fits

_MOST_CANDIDATES = 24
_MOST_ENTRIES = 8
_EDGES_AHEAD = 2
_MOST_AHEAD = 6
_COST_OF_A_QUESTION = 15
_EXACT_WIDENINGS = 3
_MOST_WIDENINGS = 8

Bound = Number | float


class Guess:
    """Linear equations, bounds, remainders and given candidates that all samples so far satisfy.

    Its `numbers` are parameters, and of a map some entries and their sum. No sample can judge a
    candidate about a map or with a quantifier. Those are `assumed` until Z3 fails to show that an
    edge keeps them.
    """

    def __init__(self, numbers: Sequence[Term], candidates: Collection[Term]):
        self.numbers = numbers
        self.assumed = [each for each in candidates if _is_beyond_samples(each)]
        self.candidates = [each for each in candidates if each not in self.assumed]
        self.sampled: Term = FALSE
        self.bounds: dict[tuple[Term, int], Bound] = {}
        """For a number and a sign, the most that their product is."""
        self._first: dict[Term, Number] = {}
        self._equations: list[dict[Term, Fraction]] = [{var: Fraction(1)} for var in self.numbers]
        self._strides = {var: 0 for var in self.numbers if var.sort.kind == "int"}
        self._widenings: dict[tuple[Term, int], int] = defaultdict(int)

    @property
    def formula(self) -> Term:
        return all_of([self.sampled, *self.assumed]) if self.assumed else self.sampled

    def admit(
        self, sample: dict[Term, Value], limits: dict[tuple[Term, int], Bound], stops: list[Number]
    ) -> None:
        """Weaken the guess for a sample. `limits` are bounds that the sample's edge keeps."""
        constants = {v: Const(value, v.sort) for v, value in sample.items() if isinstance(v, Var)}
        self.candidates = [c for c in self.candidates if substitute(c, constants) is TRUE]
        numbers = {each: number_of(Const(sample[each])) or 0 for each in self.numbers}
        self._first = self._first or numbers
        self._solve({var: numbers[var] - self._first[var] for var in numbers})
        for var, number in numbers.items():
            for sign in (1, -1):
                self._widen((var, sign), sign * number, limits[var, sign], stops)
        self.sampled = all_of([*self._facts(), *self.candidates])

    def give_up(self) -> None:
        self.sampled = TRUE
        self.bounds = dict.fromkeys(((var, s) for var in self.numbers for s in (1, -1)), inf)

    def _solve(self, offset: dict[Term, Number]) -> None:
        """Keep those combinations of the equations that hold at this offset from the first."""
        for var in self._strides:
            self._strides[var] = gcd(self._strides[var], int(offset[var]))
        errors = [sum(c * offset[var] for var, c in row.items()) for row in self._equations]
        if (pivot := next((at for at, error in enumerate(errors) if error), None)) is None:
            return
        row, scale = self._equations.pop(pivot), errors.pop(pivot)
        for other, error in zip(self._equations, errors, strict=True):
            for var, factor in row.items() if error else ():
                other[var] = other.get(var, Fraction(0)) - factor * error / scale

    def _widen(
        self, side: tuple[Term, int], value: Number, limit: Bound, stops: list[Number]
    ) -> None:
        if side in self.bounds and value <= self.bounds[side]:
            return
        self._widenings[side] += 1
        if self._widenings[side] <= _EXACT_WIDENINGS and value <= limit < inf:
            self.bounds[side] = limit
        elif self._widenings[side] <= _MOST_WIDENINGS:
            beyond = [side[1] * stop for stop in stops if side[1] * stop >= value]
            last_try = self._widenings[side] == _MOST_WIDENINGS
            self.bounds[side] = (max if last_try else min)(beyond, default=inf)
        else:
            self.bounds[side] = inf

    def _facts(self) -> Iterable[Term]:
        for row in self._equations:
            scale = lcm(*(factor.denominator for factor in row.values()))
            whole: dict[Term, Number] = {var: int(factor * scale) for var, factor in row.items()}
            constant = sum(whole[var] * self._first[var] for var in row)
            yield equal(linear_term(whole, 0), Const(constant))
        for var in self.numbers:
            low, high = -self.bounds[var, -1], self.bounds[var, 1]
            yield within(var, *(None if isinstance(end, float) else end for end in (low, high)))
        for var, stride in self._strides.items():
            if stride > 1:
                yield equal(fold("mod", (var, Const(stride))), Const(self._first[var] % stride))


def inferred(graph: Graph, space: Space, solver: Solver, budget: int) -> dict[int, Term] | None:
    """An inductive invariant for each location that has an edge, unless the budget runs out."""
    leaving: dict[int, list[Edge]] = defaultdict(list)
    for edge in graph.edges:
        leaving[edge.source].append(edge)
    order = [
        *part[::-1] for part in components([START], lambda at: (e.target for e in leaving[at]))
    ]
    rank = {location: -at for at, location in enumerate(order)}
    shared, stops, ahead = _candidates(graph), _stops(graph), _tests_ahead(graph)
    keys = _keys(graph)
    guesses = {at: _first_guess(graph, at, space, [*shared, *ahead[at]], keys) for at in order}
    guesses[START].give_up()
    queue, queued = [(rank[START], START)], {START}
    while queue:
        source = heappop(queue)[1]
        queued.remove(source)
        for edge in leaving[source]:
            before = guesses[edge.target].formula
            asked = solver.spent
            budget -= _follow(graph, edge, guesses, stops, solver)
            budget -= (solver.spent - asked) // _COST_OF_A_QUESTION
            if guesses[edge.target].formula is not before and edge.target not in queued:
                queued.add(edge.target)
                heappush(queue, (rank[edge.target], edge.target))
        if budget < 0:
            return None
    return defaultdict(lambda: FALSE, {at: guess.formula for at, guess in guesses.items()})


def _first_guess(
    graph: Graph, at: int, space: Space, shared: list[Term], keys: list[Term]
) -> Guess:
    point, parameters = graph.locations[at]
    if point is None or graph.goal_at(at) is not None:
        return Guess((), ())
    candidates = [*(part for hint in space.hints(point.state) for part in conjuncts(hint)), *shared]
    usable = (c for c in candidates if c.variables and c.variables.issubset(parameters))
    numbers = [*_numbers_in(var, keys) for var in parameters]
    return Guess(numbers, dict.fromkeys(usable))


def _numbers_in(parameter: Var, keys: list[Term]) -> list[Term]:
    if parameter.sort.kind != "map" or not parameter.sort.parts[1].numeric:
        return [parameter] if parameter.sort.numeric else []
    own = [key for key in keys if fits(key.sort, parameter.sort.parts[0])]
    entries = [fold("select", (parameter, key)) for key in own[:_MOST_ENTRIES]]
    return [*entries, fold("+", tuple(entries))] if len(entries) > 1 else entries


def _keys(graph: Graph) -> list[Term]:
    """The constants at which maps are read or written."""
    terms = subterms(*(term for edge in graph.edges for term in (edge.condition, *edge.values)))
    uses = (term for term in terms if isinstance(term, App) and term.op in ("select", "store"))
    return list(dict.fromkeys(use.args[1] for use in uses if isinstance(use.args[1], Const)))


def _follow(
    graph: Graph, edge: Edge, guesses: dict[int, Guess], stops: list[Number], solver: Solver
) -> int:
    """Weaken the target's guess until the edge keeps it. Returns how many questions that took."""
    source, target = guesses[edge.source], guesses[edge.target]
    arrival = graph.arrival(edge)
    arriving = all_of((source.formula, edge.condition))
    kept = [c for c in target.assumed if _follows(arriving, substitute(c, arrival), solver)]
    questions, target.assumed = len(target.assumed), kept
    values: dict[Term, Term] = {v: value for v, value in arrival.items() if v.sort.kind != "map"}
    values |= {each: substitute(each, arrival) for each in target.numbers if each not in values}
    names = {each: Var(f"#next{at}", each.sort) for at, each in enumerate(values)}
    naming = all_of(equal(name, values[each]) for each, name in names.items())
    while True:
        outside = all_of((arriving, negate(substitute(target.sampled, arrival))))
        if outside is FALSE:
            return questions
        questions += 1
        if (model := solver.sample(all_of((outside, naming)), [*names.values()])) is False:
            return questions
        before = target.sampled
        if isinstance(model, dict):
            sample = {var: model[name] for var, name in names.items()}
            if all(isinstance(sample[var], int | Fraction) for var in target.numbers):
                sides = ((var, sign) for var in target.numbers for sign in (1, -1))
                limits = {(v, sign): _most(values[v], sign, source) for v, sign in sides}
                target.admit(sample, limits, stops)
        if target.sampled is before:
            target.give_up()


def _follows(premise: Term, conclusion: Term, solver: Solver) -> bool:
    return solver.possible([premise, negate(conclusion)]) is False


def _is_beyond_samples(candidate: Term) -> bool:
    return any(isinstance(t, Quant) or t.sort.kind == "map" for t in subterms(candidate))


def _most(term: Term, sign: int, source: Guess) -> Bound:
    """The most that `sign * term` is, going by the bounds at the edge's source."""
    if isinstance(term, App) and (term, sign) in source.bounds:
        return source.bounds[term, sign]
    coefficients, constant = linear_form(term)
    total: Bound = sign * constant
    for part, factor in coefficients.items():
        direction = 1 if sign * factor > 0 else -1
        end = part.sort.high if direction > 0 else part.sort.low
        declared: Bound = inf if end is None else direction * end
        known = source.bounds.get((part, direction), inf)
        most: Bound = known if known < declared else declared
        if most == inf:
            return inf
        total += direction * sign * factor * most
    return total


def _candidates(graph: Graph) -> list[Term]:
    """That goals are not hit, and then the conditions that edges test."""
    to_goals = [edge for edge in graph.edges if graph.goal_at(edge.target) is not None]
    found = [
        negate(part) for edge in to_goals for part in (edge.condition, *conjuncts(edge.condition))
    ]
    found += [*conjuncts(edge.condition) for edge in graph.edges]
    return list(dict.fromkeys(filter(_is_on_parameters, found)))[:_MOST_CANDIDATES]


def _tests_ahead(graph: Graph) -> dict[int, list[Term]]:
    """For each location, what the next few edges test, in terms of its own parameters."""
    ahead: dict[int, list[Term]] = defaultdict(list)
    for _ in range(_EDGES_AHEAD):
        for edge in reversed(graph.edges):
            arrival, own = graph.arrival(edge), ahead[edge.source]
            later = [substitute(test, arrival) for test in ahead[edge.target]]
            for test in (*conjuncts(edge.condition), *later):
                if len(own) < _MOST_AHEAD and _is_on_parameters(test) and test not in own:
                    own.append(test)
    return ahead


def _is_on_parameters(test: Term) -> bool:
    return bool(test.variables) and all(map(is_pinned, test.variables))


def _stops(graph: Graph) -> list[Number]:
    """The numbers at which a growing bound pauses."""
    terms = subterms(ZERO, *(edge.condition for edge in graph.edges))
    numbers = {number for term in terms if (number := number_of(term)) is not None}
    return sorted({sign * n + step for n in numbers for sign in (1, -1) for step in (-1, 0, 1)})
