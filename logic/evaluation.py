"""The plain evaluator: exact, and independent of the solver whose answers it checks."""

from collections.abc import Mapping, Sequence
from math import ceil, floor
from typing import Any, assert_never

from logic.errors import UnknownName
from logic.operators import OPERATORS
from logic.sorts import Irrational, Value
from logic.terms import App, Const, Quant, Term, Var

MOST_ENUMERATED = 100_000


class NeedsSolver(ArithmeticError):
    """The term ranges over too many values to try them all, or holds an irrational number."""


def evaluate(term: Term, values: Mapping[str, Value], most: int = MOST_ENUMERATED) -> Value:
    """The value of a term. Raises `DivisionByZero` where it has none.

    Quantifiers inside one another may range over `most` combinations of values.
    """
    known: dict[Term, Value] = {}

    def value_of(term: Term) -> Any:
        match term:
            case Const(value):
                return _rational(value)
            case Var(name):
                if name not in values:
                    raise UnknownName(f"`{name}` has no value", name=name)
                return _rational(values[name])
            case App(op, args):
                if term not in known:
                    known[term] = apply(op, args)
                return known[term]
            case Quant(kind, var, body):
                # No short cut: the body must be defined for every value.
                listed = domain(term)
                share = most // max(1, len(listed))
                truths = [evaluate(body, {**values, var.name: each}, share) for each in listed]
                return all(truths) if kind == "forall" else any(truths)
            case _:
                assert_never(term)

    def apply(op: str, args: tuple[Term, ...]) -> Any:
        if op in ("and", "or"):
            for arg in args:
                if value_of(arg) == (op == "or"):
                    return op == "or"
            return op == "and"
        if op == "implies":
            return not value_of(args[0]) or value_of(args[1])
        if op == "if":
            return value_of(args[1] if value_of(args[0]) else args[2])
        if op in ("==", "!=") and args[0].sort.kind == "map":
            raise NeedsSolver("two maps are compared")
        return OPERATORS[op](*[value_of(arg) for arg in args])

    def domain(quantifier: Quant) -> Sequence[Value]:
        if quantifier.bounds:
            low, high = map(value_of, quantifier.bounds)
            if high - low < most:
                return range(ceil(low), floor(high) + 1)
        elif (listed := quantifier.var.sort.values(most)) is not None:
            return listed
        raise NeedsSolver(f"`{quantifier.var.name}` has too many values to try")

    result: Value = value_of(term)
    return result


def _rational(value: Value) -> Value:
    if type(value) is Irrational:
        raise NeedsSolver(f"{value.decimal} is irrational")
    return value
