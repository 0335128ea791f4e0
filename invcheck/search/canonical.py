"""One form for equal symbolic states, so that a search over finite data comes to an end.

Symbols of small types are split into their values once they do more than sit in one variable.
Facts that no longer bear on any value are dropped. A pinned symbol keeps its name and its facts.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from math import prod

from invcheck.search.space import Point, State
from invcheck.semantics.machine.moments import OPEN, Rewrite, TooComplex, World
from logic.fold import all_of, any_of, equal, fold, number_of, substitute, within
from logic.printing import show
from logic.projection import tightest, without
from logic.sorts import Sort
from logic.terms import (
    FALSE,
    TRUE,
    App,
    Const,
    Term,
    Var,
    conjuncts,
    independent_parts,
    variables_in,
)
from logic.typecheck import fits

SMALL = 64
_MOST_SIZE = 60_000
_MOST_SPLIT = 20_000

_text = lru_cache(maxsize=16_384)(show)

Rewriter = Callable[[State, Rewrite], State]
Slot = tuple[Term, Sort | None]


def pin(name: str, sort: Sort) -> Var:
    return Var(f"${name}", sort)


def is_pinned(var: Var) -> bool:
    return var.name[0] == "$"


def slots_of(state: State, rewriter: Rewriter) -> list[Slot]:
    slots: list[Slot] = []

    def collect(term: Term, sort: Sort | None) -> Term:
        slots.append((term, sort))
        return term

    rewriter(state, collect)
    return slots


def shape_of(state: State, rewriter: Rewriter) -> State:
    """The state without its values."""
    return rewriter(state, lambda _term, _sort: OPEN)


def with_terms(state: State, terms: Iterable[Term], rewriter: Rewriter) -> State:
    following = iter(terms).__next__
    return rewriter(state, lambda _term, _sort: following())


def canonical(state: State, facts: Sequence[Term], rewriter: Rewriter, world: World) -> list[Point]:
    """Points that together stand for the same concrete states. The facts must be possible."""
    slots = slots_of(state, rewriter)
    held = any(is_pinned(var) for fact in facts for var in fact.variables)
    if not held and all(type(term) is Const for term, _ in slots):
        return [Point(state)]
    sorts = [sort for _, sort in slots]
    pending = [([term for term, _ in slots], list(facts))]
    points: list[Point] = []
    while pending:
        terms, known = _simplified(*_rebased(*pending.pop()))
        parts = _relevant(terms, known)
        if any(len(part) > 1 or len(part[0].variables) > 1 for part in parts):
            parts = _relevant(terms, _projected(terms, [*part for part in parts]))
        known = [*part for part in parts]
        # Long sums in the values are work too, though no question is asked about them.
        world.solver.spent += (sum(term.size for term in terms) - len(terms)) // 8
        if sum(term.size for term in (*terms, *known)) > _MOST_SIZE or len(points) > _MOST_SPLIT:
            raise TooComplex
        if var := _to_split(terms, sorts, parts):
            cases = (
                _fixed(var, Const(v, var.sort), terms, known) for v in var.sort.values(SMALL) or ()
            )
            pending += reversed([case for case in cases if _possible(case[1], world)])
            continue
        terms, known = _named(terms, sorts, [_listed(all_of(part)) for part in parts])
        points.append(Point(with_terms(state, terms, rewriter), tuple(known)))
    return points


def _possible(facts: list[Term], world: World) -> bool:
    answer = FALSE not in facts and world.solver.possible(facts)
    world.unsure |= answer is None
    return answer is not False


def _fixed(
    var: Var, value: Term, terms: list[Term], facts: list[Term]
) -> tuple[list[Term], list[Term]]:
    def put(term: Term) -> Term:
        return substitute(term, {var: value}) if var in term.variables else term

    kept = equal(var, value) if is_pinned(var) else within(value, var.sort.low, var.sort.high)
    return [put(term) for term in terms], [*map(put, facts), kept]


def _rebased(terms: list[Term], facts: list[Term]) -> tuple[list[Term], list[Term]]:
    """Where a value is a symbol plus a constant, let the symbol stand for that value instead.

    A counter with an unknown start then comes back to the same point after each turn.
    """
    for at, term in enumerate(terms):
        if isinstance(term, App) and term.op == "+" and len(term.args) == 2:
            var, offset = term.args[0], number_of(term.args[1])
            if not isinstance(var, Var) or is_pinned(var) or var.sort.bounded or not offset:
                continue
            if var.sort.admits(offset) and sum(var in other.variables for other in terms) == 1:
                earlier = {var: fold("+", (var, Const(-offset)))}
                terms = [*terms[:at], var, *terms[at + 1 :]]
                facts = [substitute(fact, earlier) for fact in facts]
    return terms, facts


def _simplified(terms: list[Term], facts: list[Term]) -> tuple[list[Term], list[Term]]:
    """Use up the facts that give a symbol's value."""
    while True:
        facts = list(dict.fromkeys(part for fact in facts for part in conjuncts(fact)))
        for fact in facts:
            solved = _solution(fact, terms)
            if solved and not is_pinned(solved[0]):
                terms, facts = _fixed(*solved, terms, facts)
                break
        else:
            return terms, facts


def _solution(fact: Term, terms: list[Term]) -> tuple[Var, Term] | None:
    if isinstance(fact, Var):
        return fact, TRUE
    if isinstance(fact, App) and fact.op == "not" and isinstance(fact.args[0], Var):
        return fact.args[0], FALSE
    if not isinstance(fact, App) or fact.op != "==":
        return None
    for var, value in (fact.args, fact.args[::-1]):
        if isinstance(var, Var) and var not in value.variables and fits(value.sort, var.sort):
            held = any(var in term.variables for term in terms)
            if isinstance(value, Const) or not held:
                return var, value
    return None


def _projected(terms: list[Term], facts: list[Term]) -> list[Term]:
    """Do away with the numbers that no variable holds any more, but that bear on one that does."""
    live = {*term.variables for term in terms}
    linking = [fact for fact in facts if len(fact.variables) > 1 and not fact.variables <= live]
    for var in variables_in(*linking):
        if var.sort.numeric and var not in live and not is_pinned(var):
            shorter = without(var, facts)
            facts = facts if shorter is None else list(dict.fromkeys(shorter))
    return facts


def _relevant(terms: list[Term], facts: list[Term]) -> list[list[Term]]:
    live = {*term.variables for term in terms}
    return [
        part
        for part in independent_parts(facts)
        if any(var in live or is_pinned(var) for fact in part for var in fact.variables)
    ]


def _to_split(terms: list[Term], sorts: list[Sort | None], parts: list[list[Term]]) -> Var | None:
    """A small symbol to replace by each of its values.

    One is seated if it is the whole value of one variable of its own type. It stays a symbol while
    it is only that, unless it has one value left, or is tied to few others of its kind.
    """
    seated: set[Term] = set()
    for term, sort in zip(terms, sorts, strict=True):
        if isinstance(term, Var) and term.sort == sort and term not in seated:
            seated.add(term)
        elif not isinstance(term, Const) and (small := _small(variables_in(term))):
            return small[0]
    for part in parts:
        symbols = variables_in(*part)
        small = _small(symbols)
        if unseated := [var for var in small if var not in seated and not is_pinned(var)]:
            return unseated[0]
        if len(small) == len(symbols) == 1:
            if small[0] in seated and len(_allowed(all_of(part))) == 1:
                return small[0]
        elif small == symbols and prod(len(v.sort.values(SMALL) or ()) for v in small) <= SMALL:
            return small[0]
    return None


def _small(symbols: list[Var]) -> list[Var]:
    return [var for var in symbols if var.sort.values(SMALL)]


@lru_cache(maxsize=16_384)
def _allowed(formula: Term) -> tuple[Const, ...]:
    """The values of its one small symbol that the formula may hold for."""
    (var,) = formula.variables
    values = (Const(value, var.sort) for value in var.sort.values(SMALL) or ())
    return tuple(value for value in values if substitute(formula, {var: value}) is not FALSE)


@lru_cache(maxsize=16_384)
def _listed(formula: Term) -> tuple[Term, ...]:
    """The conjuncts or, if they are about one small symbol, the list of its values."""
    var, *others = formula.variables
    every = var.sort.values(SMALL)
    if others or not every:
        return tuple(tightest(conjuncts(formula)))
    allowed = _allowed(formula)
    if any(substitute(formula, {var: value}) is not TRUE for value in allowed):
        return conjuncts(formula)
    return () if len(allowed) == len(every) else (any_of(equal(var, v) for v in allowed),)


@lru_cache(maxsize=16_384)
def _renamed(term: Term, *names: Term) -> Term:
    return substitute(term, dict(zip(term.variables, names, strict=True)), folding=False)


def _named(
    terms: list[Term], sorts: list[Sort | None], parts: list[tuple[Term, ...]]
) -> tuple[list[Term], list[Term]]:
    facts = [*part for part in parts]
    uses = Counter(var for term in (*terms, *facts) for var in term.variables)
    terms = [
        OPEN if isinstance(t, Var) and uses[t] == 1 and t.sort == sort and not is_pinned(t) else t
        for t, sort in zip(terms, sorts, strict=True)
    ]
    symbols = [var for var in variables_in(*terms, *facts) if not is_pinned(var)]
    names: dict[Term, Term] = {var: Var(f"#{at}", var.sort) for at, var in enumerate(symbols)}

    def renamed(term: Term) -> Term:
        return _renamed(term, *[names.get(var, var) for var in term.variables])

    terms = [t if type(t) is Const else renamed(t) for t in terms]
    facts = list(map(renamed, facts))
    return terms, sorted(facts, key=_text) if len(facts) > 1 else facts


def is_concrete(point: Point, rewriter: Rewriter) -> bool:
    return not point.facts and all(type(t) is Const for t, _ in slots_of(point.state, rewriter))


def opened(state: State, rewriter: Rewriter, world: World) -> State:
    """The state with a symbol for each variable that holds any value."""

    def symbol(term: Term, sort: Sort | None) -> Term:
        return world.fresh(sort) if term is OPEN and sort and sort.kind != "reference" else term

    return rewriter(state, symbol)
