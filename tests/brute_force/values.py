"""Concrete values: listing them, and reading formulas on them."""

from functools import cache, lru_cache
from itertools import product

from logic.evaluation import evaluate

STAND_INS_FOR_ALL_INTEGERS = range(-12, 13)
"""Enough where formulas compare with small numbers only, as those of the random models do."""


class TooLarge(Exception):
    """The model has more values, states or runs than can be listed."""


def domain(sort):
    if listed := sort.values(50):
        return listed
    if sort.kind == "int" and not sort.bounded:
        return STAND_INS_FOR_ALL_INTEGERS
    raise TooLarge(f"the values of {sort}")


def value(formula, look_up):
    """The value of a formula, given a function from a name to its value."""
    return _value(formula.term, tuple(map(look_up, names_in(formula.term))))


@lru_cache(maxsize=4096)
def names_in(term):
    return sorted(variable.name for variable in term.variables)


@lru_cache(maxsize=65_536)
def _value(term, values):
    return evaluate(term, dict(zip(names_in(term), values, strict=True)))


def assignments(formulas, fixed):
    """Every way to give values to the variables that the formulas read and `fixed` leaves open."""
    sorts = {v.name: v.sort for f in formulas for v in f.term.variables if v.name not in fixed}
    for values in product(*map(domain, sorts.values())):
        yield fixed | dict(zip(sorts, values, strict=True))


def all_hold(formulas, values):
    return all(value(formula, values.__getitem__) for formula in formulas)


def memoise(owner, *methods):
    for method in methods:
        setattr(owner, method, cache(getattr(owner, method)))


def closure(starts, following, most=20_000):
    """The starts and all that follows from them."""
    found = list(dict.fromkeys(starts))
    seen = set(found)
    for each in found:
        for after in following(each):
            if after not in seen:
                seen.add(after)
                found.append(after)
        if len(found) > most:
            raise TooLarge(f"over {most} states")
    return found
