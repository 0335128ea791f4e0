"""Deciding linear bounds without a solver, where they hardly interact.

Guards are mostly such: `x >= 3 and x + y < 9`. Each linear form gets an interval, and none may be
empty. A form can then be set aside if it has a variable of its own that can put it anywhere.
"""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from math import ceil, floor, inf

from logic.fold import linear_form, negate, within
from logic.sorts import Number
from logic.terms import App, Term, Var, conjuncts

_MOST_CASES = 16
_LARGEST = 120

_Form = frozenset[tuple[Var, Number]]
_End = tuple[Number | float, int]
"""A number, and -1, 0 or 1 for just below it, on it or just above it."""

_Interval = tuple[_End, _End]
_ANYTHING: _Interval = (-inf, 0), (inf, 0)


def satisfiable(formula: Term) -> bool | None:
    """The answer, if intervals give it."""
    if formula.size > _LARGEST:
        return None
    ranges = [within(v, v.sort.low, v.sort.high) for v in formula.variables if v.sort.numeric]
    answers = list(islice(_cases([formula, *ranges], {}, whole=True), _MOST_CASES + 1))
    if True in answers:
        return True
    return None if None in answers or len(answers) > _MOST_CASES else False


def _cases(
    facts: list[Term], known: dict[_Form, _Interval], *, whole: bool
) -> Iterator[bool | None]:
    """An answer for each way through the disjunctions. It is `whole` if no fact was passed over."""
    known, choices = dict(known), []
    for fact in (part for each in facts for part in conjuncts(_pushed_in(each))):
        if bound := _bound(fact):
            form, (low, high) = bound
            before = known.get(form, _ANYTHING)
            known[form] = low, high = max(low, before[0]), min(high, before[1])
            if low > high:
                yield False
                return
        elif isinstance(fact := _pushed_in(fact), App) and fact.op in ("and", "or"):
            choices.append(fact)
        else:
            whole = False
    if not choices:
        yield (whole and _are_apart(list(known))) or None
    for first in choices[:1]:
        for option in first.args if first.op == "or" else [first]:
            yield from _cases([option, *choices[1:]], known, whole=whole)


def _pushed_in(term: Term) -> Term:
    """The term without a `not` on top of `and` or `or`."""
    inner = term.args[0] if isinstance(term, App) and term.op == "not" else None
    if isinstance(inner, App) and inner.op in ("and", "or"):
        return App("or" if inner.op == "and" else "and", tuple(map(negate, inner.args)))
    return term


@lru_cache(maxsize=16_384)
def _bound(fact: Term) -> tuple[_Form, _Interval] | None:
    if not isinstance(fact, App) or fact.op not in ("<", "<=", ">", ">=", "=="):
        return None
    if not fact.args[0].sort.numeric:
        return None
    (factors, left), (others, right) = map(linear_form, fact.args)
    for part, factor in others.items():
        factors[part] = factors.get(part, 0) - factor
    form = [(part, factor) for part, factor in factors.items() if type(part) is Var and factor]
    if not form or len(form) < len(factors):
        return None
    sign = 1 if min(form, key=lambda each: each[0].name)[1] > 0 else -1
    end, strict = sign * (right - left), int(len(fact.op) == 1)
    low, high = (end, strict), (end, -strict)
    if _is_whole(frozenset(form)):
        low = floor(end) + 1 if strict else ceil(end), 0
        high = ceil(end) - 1 if strict else floor(end), 0
    above = (fact.op[0] == ">") == (sign > 0)
    interval = (low, high) if fact.op == "==" else (low, (inf, 0)) if above else ((-inf, 0), high)
    return frozenset((var, sign * factor) for var, factor in form), interval


def _is_whole(form: _Form) -> bool:
    return all(var.sort.kind == "int" and factor.denominator == 1 for var, factor in form)


def _are_apart(forms: list[_Form]) -> bool:
    while forms:
        uses = Counter(var for form in forms for var, _ in form)
        tied = [form for form in forms if not any(uses[var] == 1 for var in _levers(form))]
        if len(tied) == len(forms):
            return False
        forms = tied
    return True


def _levers(form: _Form) -> list[Var]:
    """The variables of which each alone can give the form any value that it can have."""
    whole = _is_whole(form)
    return [v for v, factor in form if v.sort.kind == "real" or (whole and factor in (1, -1))]
