"""What each operator does to exact values."""

import operator
from collections.abc import Callable
from fractions import Fraction
from math import prod
from typing import Any

from logic.errors import DivisionByZero
from logic.sorts import Number, Table, exact


def _nonzero(divisor: Number) -> Number:
    if divisor == 0:
        raise DivisionByZero("division by zero")
    return divisor


def _remainder(dividend: Number, divisor: Number) -> Number:
    """Euclidean, as in SMT-LIB: never negative."""
    return dividend % max(_nonzero(divisor), -divisor)


OPERATORS: dict[str, Callable[..., Any]] = {
    "not": operator.not_,
    "iff": operator.eq,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "+": lambda *terms: exact(sum(terms)),
    "*": lambda *factors: exact(prod(factors)),
    "neg": operator.neg,
    "/": lambda a, b: exact(Fraction(a) / _nonzero(b)),
    "div": lambda a, b: (a - _remainder(a, b)) // b,
    "mod": _remainder,
    "abs": abs,
    "min": lambda *values: min(values),
    "max": lambda *values: max(values),
    "select": Table.get,
    "store": Table.put,
}
