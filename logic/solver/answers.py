"""Z3's values, read back."""

import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from fractions import Fraction

from logic.solver.smtlib import Writer, limits_of
from logic.sorts import Irrational, Number, Sort, Table, Value, exact
from logic.terms import Var

type Expression = "str | list[Expression]"

_WINDOW = range(-8, 130)
_FAR_AWAY = 1_000_003


class Unreadable(ValueError):
    """Z3 gave a value in a form that we have no value for."""


def read_model(
    run: Callable[[str], str], writer: Writer, wanted: Sequence[Var]
) -> dict[Var, Value]:
    """Ask a solver that has just answered `sat` for the values of these variables."""
    reader = _Reader(run, writer)
    symbols = [writer.symbol(var) for var in wanted]
    answers = zip(wanted, symbols, reader.ask(symbols), strict=True)
    return {var: reader.value(answer, var.sort, symbol) for var, symbol, answer in answers}


def _parsed(text: str) -> Expression:
    stack: list[list[Expression]] = [[]]
    for token in re.findall(r"[()]|[^\s()]+", text):
        if token == "(":
            stack.append([])
        else:
            item = stack.pop() if token == ")" else token
            stack[-1].append(item)
    return stack[0][0]


def _text(expression: Expression) -> str:
    return expression if isinstance(expression, str) else f"({' '.join(map(_text, expression))})"


class _Reader:
    def __init__(self, run: Callable[[str], str], writer: Writer):
        self._run = run
        self._strings = {number: text for text, number in writer.strings.items()}

    def ask(self, terms: Sequence[str]) -> list[Expression]:
        pairs = _parsed(self._run(f"(get-value ({' '.join(terms)}))")) if terms else []
        if isinstance(pairs, str) or len(pairs) != len(terms):
            raise Unreadable(_text(pairs))
        return [pair[1] for pair in pairs]

    def value(self, answer: Expression, sort: Sort, term: str) -> Value:
        if sort.kind == "bool":
            return answer == "true"
        if sort.kind == "map":
            return self._table(answer, sort, term)
        if answer[0] == "root-obj":
            return Irrational(_text(answer), self._approximately(term))
        number = _number(answer)
        if (limits := limits_of(sort)) and not limits[0] <= number <= limits[1]:
            number = limits[0]
        if sort.numeric:
            return number
        if sort.members:
            return sort.members[int(number)]
        return self._strings.setdefault(int(number), f"other{len(self._strings) + 1}")

    def _approximately(self, term: str) -> str:
        """Z3 will only compare an irrational number, so close in on it by halves."""

        def below(bound: int) -> bool:
            limit = f"{bound}.0" if bound >= 0 else f"(- {-bound}.0)"
            return self.ask([f"(< (* 1000000.0 {term}) {limit})"]) == ["true"]

        reach = 2**20
        while reach < 2**200 and (below(-reach) or not below(reach)):
            reach *= reach
        low, high = -reach, reach
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (low, middle) if below(middle) else (middle, high)
        return f"{(low if low >= 0 else high) / 1_000_000:.6f}…"

    def _table(self, answer: Expression, sort: Sort, term: str) -> Table:
        """Z3 may describe a map by a function, so read it at the keys that matter."""
        keys, items = sort.parts
        mentioned = {int(digits) for digits in re.findall(r"(?<![\w!.])\d+", _text(answer))}
        mentioned |= {-number for number in mentioned}
        if keys.kind == "bool":
            probes: list[Expression] = ["false", "true"]
        else:
            numbers = [*sorted(mentioned | set(_WINDOW) if "lambda" in answer else mentioned)]
            limits = limits_of(keys)
            numbers = [n for n in numbers if not limits or limits[0] <= n <= limits[1]]
            probes = [["-", str(-n)] if n < 0 else str(n) for n in (_FAR_AWAY, *numbers)]
            probes += _stored_keys(answer) if keys.kind == "real" else []
        selects = [f"(select {term} {_text(probe)})" for probe in probes]
        values = [self.value(a, items, s) for a, s in zip(self.ask(selects), selects, strict=True)]
        table = Table(values[0])
        for probe, value in zip(probes[1:], values[1:], strict=True):
            if value != table.default:
                table = table.put(self.value(probe, keys, ""), value)
        return table


def _stored_keys(answer: Expression) -> list[Expression]:
    return [answer[2], *_stored_keys(answer[1])] if answer[0] == "store" else []


def _number(answer: Expression) -> Number:
    match answer:
        case ["-", operand]:
            return -_number(operand)
        case ["/", numerator, denominator] if _number(denominator):
            return exact(Fraction(_number(numerator)) / _number(denominator))
        case str() if answer[0].isdigit():
            return exact(Fraction(Decimal(answer)))
    raise Unreadable(_text(answer))
