"""The plain evaluator: exact, and independent of the solver whose answers it checks."""

from collections.abc import Mapping, Sequence
from math import ceil, floor
from typing import Any

from logic.errors import UnknownName
from logic.operators import OPERATORS
from logic.sorts import Irrational, Value
from logic.terms import Const, Quant, Term, Var

MOST_ENUMERATED = 100_000


class NeedsSolver(ArithmeticError):
    """The term ranges over too many values to try them all, or holds an irrational number."""


def evaluate(term: Term, values: Mapping[str, Value], most: int = MOST_ENUMERATED) -> Value:
    """The value of a term. Raises `DivisionByZero` where it has none.

    Quantifiers inside one another may range over `most` combinations of values.
    """
    result: Value = _Evaluation(values, most).of(term)
    return result


class _Evaluation:
    def __init__(self, values: Mapping[str, Value], most: int):
        self._values = values
        self._most = most
        self._known: dict[Term, Value] = {}

    def of(self, term: Term) -> Any:
        if isinstance(term, Const):
            return _rational(term.value)
        if isinstance(term, Var):
            if term.name not in self._values:
                raise UnknownName(f"`{term.name}` has no value", name=term.name)
            return _rational(self._values[term.name])
        if isinstance(term, Quant):
            return self._quantified(term)
        if term not in self._known:
            self._known[term] = self._applied(term.op, term.args)
        return self._known[term]

    def _applied(self, op: str, args: tuple[Term, ...]) -> Any:
        if op in ("and", "or"):
            for arg in args:
                if self.of(arg) == (op == "or"):
                    return op == "or"
            return op == "and"
        if op == "implies":
            return not self.of(args[0]) or self.of(args[1])
        if op == "if":
            return self.of(args[1] if self.of(args[0]) else args[2])
        if op in ("==", "!=") and args[0].sort.kind == "map":
            raise NeedsSolver("two maps are compared")
        return OPERATORS[op](*[self.of(arg) for arg in args])

    def _quantified(self, term: Quant) -> bool:
        """No short cut: the body must be defined for every value."""
        listed = self._domain(term)
        share = self._most // max(1, len(listed))
        cases = ({**self._values, term.var.name: each} for each in listed)
        truths = [evaluate(term.body, values, share) for values in cases]
        return all(truths) if term.kind == "forall" else any(truths)

    def _domain(self, quantifier: Quant) -> Sequence[Value]:
        if quantifier.bounds:
            low, high = map(self.of, quantifier.bounds)
            if high - low < self._most:
                return range(ceil(low), floor(high) + 1)
        elif (listed := quantifier.var.sort.values(self._most)) is not None:
            return listed
        raise NeedsSolver(f"`{quantifier.var.name}` has too many values to try")


def _rational(value: Value) -> Value:
    if type(value) is Irrational:
        raise NeedsSolver(f"{value.decimal} is irrational")
    return value
