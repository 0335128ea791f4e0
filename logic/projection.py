"""Linear bounds: dropping the weaker ones, and removing a number as Fourier and Motzkin do."""

from collections.abc import Iterable
from fractions import Fraction
from itertools import product

from logic.fold import fold, linear_form, linear_term, within
from logic.sorts import Number
from logic.terms import ONE, TRUE, ZERO, App, Const, Term, Var, conjuncts

_MOST_PAIRS = 6

_Bound = tuple[Term, bool]
"""A term, and whether the number may not equal it."""


def without(var: Var, facts: Iterable[Term]) -> list[Term] | None:
    """What the facts say of the others if some value of `var` satisfies them, if that is easy."""
    kept: list[Term] = []
    lower: list[_Bound] = []
    upper: list[_Bound] = []
    for fact in (*facts, *conjuncts(within(var, var.sort.low, var.sort.high))):
        if var not in fact.variables:
            kept.append(fact)
        elif solved := _solved_for(var, fact):
            (lower if solved[0] else upper).append(solved[1])
        else:
            return None
    if len(lower) * len(upper) > _MOST_PAIRS:
        return None
    for (low, low_strict), (high, high_strict) in product(lower, upper):
        gap = fold("+", (high, fold("neg", (low,))))
        kept.append(fold(">" if low_strict or high_strict else ">=", (gap, ZERO)))
    return kept


def _solved_for(var: Var, fact: Term) -> tuple[bool, _Bound] | None:
    """The bound that the fact puts on the number, and whether it is from below."""
    if not isinstance(fact, App) or fact.op not in ("<", "<=", ">", ">="):
        return None
    larger, smaller = fact.args if fact.op[0] == ">" else fact.args[::-1]
    coefficients, constant = linear_form(App("+", (larger, App("neg", (smaller,)))))
    factor = coefficients.pop(var, 0)
    if not factor or any(var in part.variables for part in coefficients):
        return None
    scale = Fraction(-1) / factor
    bound = linear_term({part: c * scale for part, c in coefficients.items()}, constant * scale)
    strict = len(fact.op) == 1
    if var.sort.kind == "real":
        return factor > 0, (bound, strict)
    if bound.sort.kind != "int":
        return None
    step = ONE if factor > 0 else fold("neg", (ONE,))
    return factor > 0, (fold("+", (bound, step)) if strict else bound, False)


def tightest(facts: Iterable[Term]) -> list[Term]:
    """The facts, with only the strongest of the bounds on each linear form, in one spelling."""
    kept: list[Term] = []
    least: dict[Term, tuple[Number, bool]] = {}
    for fact in facts:
        if not isinstance(fact, App) or fact.op not in ("<", "<=", ">", ">="):
            kept.append(fact)
            continue
        larger, smaller = fact.args if fact.op[0] == ">" else fact.args[::-1]
        coefficients, constant = linear_form(App("+", (larger, App("neg", (smaller,)))))
        form = linear_term(dict(sorted(coefficients.items(), key=lambda item: str(item[0]))), 0)
        bound = -constant, len(fact.op) == 1
        least[form] = max(bound, least.get(form, bound))
    bounds = (fold(">" if strict else ">=", (f, Const(c))) for f, (c, strict) in least.items())
    return [*kept, *(bound for bound in bounds if bound is not TRUE)]
