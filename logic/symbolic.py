"""The bridge to SymPy. Importing it is slow, so nothing does until it is needed."""

from fractions import Fraction
from functools import reduce
from typing import Any

import sympy

from logic.errors import FormulaError
from logic.fold import all_of, any_of, substitute
from logic.sorts import BOOL, INT, REAL, UNTYPED
from logic.syntax import parse
from logic.terms import FALSE, ONE, TRUE, ZERO, App, Const, Term, Var, conjuncts, variables_in
from logic.typecheck import Scope, typecheck

_SAME = {
    "not": sympy.Not,
    "and": sympy.And,
    "or": sympy.Or,
    "implies": sympy.Implies,
    "if": sympy.ITE,
    "==": sympy.Eq,
    "!=": sympy.Ne,
    "<": sympy.Lt,
    "<=": sympy.Le,
    ">": sympy.Gt,
    ">=": sympy.Ge,
    "+": sympy.Add,
    "abs": sympy.Abs,
    "min": sympy.Min,
    "max": sympy.Max,
}
_OPERATOR = {function: op for op, function in _SAME.items()}
_MOST_POWER = 64
_MOST_SIMPLIFIED = 40


def to_sympy(term: Term | str) -> Any:
    match term:
        case str():
            return to_sympy(parse(term))
        case Const(bool(truth)):
            return sympy.true if truth else sympy.false
        case Const(int() | Fraction() as number):
            return sympy.Rational(number.numerator, number.denominator)
        case Var(name, sort) if sort.numeric:
            return sympy.Symbol(name, **{"integer" if sort.kind == "int" else "real": True})
        case Var(name, sort) if sort in (BOOL, UNTYPED):
            return sympy.Symbol(name)
        case App(op, args) if op not in ("select", "store", "call"):
            return _applied(op, [to_sympy(arg) for arg in args], args[-1].sort == BOOL)
    raise FormulaError(f"SymPy has nothing like `{term}`")


def _applied(op: str, operands: list[Any], logical: bool) -> Any:
    match op, operands:
        case "iff" | "==" | "!=", _ if logical or op == "iff":
            return (sympy.Xor if op == "!=" else sympy.Equivalent)(*operands)
        case "if", [test, then, otherwise] if not logical:
            return sympy.Piecewise((then, test), (otherwise, True))
        case "neg", [number]:
            return -number
        case "*", _:
            return sympy.Mul(*operands)
        case "/", [a, b]:
            return a / b
        case "mod", [a, b]:
            return sympy.Mod(a, abs(b))
        case "div", [a, b]:
            return (a - sympy.Mod(a, abs(b))) / b
    return _SAME[op](*operands)


def from_sympy(expression: Any) -> Term:
    """An integer symbol becomes an `int`; other symbols get their types from use."""
    if expression is sympy.true or expression is sympy.false:
        return Const(bool(expression))
    if isinstance(expression, sympy.Rational | sympy.Float):
        return Const(Fraction(str(expression)))
    if isinstance(expression, sympy.Symbol):
        return _symbol(expression)
    if isinstance(expression, sympy.Pow):
        return _power(expression)
    if isinstance(expression, sympy.Piecewise) and expression.args[-1][1] is sympy.true:
        *pieces, (result, _) = [tuple(map(from_sympy, piece)) for piece in expression.args]
        return reduce(lambda rest, piece: App("if", (*piece[::-1], rest)), pieces[::-1], result)
    args = tuple(map(from_sympy, getattr(expression, "args", ())))
    if type(expression) in _OPERATOR:
        return App(_OPERATOR[type(expression)], args)
    if isinstance(expression, sympy.Mul | sympy.Xor):
        op = "*" if expression.is_Mul else "!="
        return reduce(lambda left, right: App(op, (left, right)), args)
    if isinstance(expression, sympy.Equivalent):
        return all_of(App("iff", (args[0], other)) for other in args[1:])
    if isinstance(expression, sympy.Mod):
        if not all(symbol.is_integer for symbol in expression.free_symbols):
            raise FormulaError(f"`{expression}` needs symbols that are declared `integer=True`")
        return _floored_remainder(*args)
    raise FormulaError(f"the SymPy expression `{expression}` has no exact counterpart here")


def assumptions(expression: Any) -> Term:
    """What is declared of the signs and parities of its symbols, such as `positive=True`."""
    signs = {"is_positive": ">", "is_nonnegative": ">=", "is_negative": "<"}
    signs |= {"is_nonpositive": "<=", "is_nonzero": "!="}
    facts = []
    for symbol in sorted(expression.free_symbols, key=str):
        var = _symbol(symbol)
        facts += [App(op, (var, ZERO)) for sign, op in signs.items() if getattr(symbol, sign)]
        if symbol.is_odd or symbol.is_even:
            facts.append(App("==", (App("mod", (var, Const(2))), ONE if symbol.is_odd else ZERO)))
    return all_of(facts)


def _symbol(symbol: Any) -> Var:
    return Var(symbol.name, INT if symbol.is_integer else REAL if symbol.is_real else UNTYPED)


def _power(power: Any) -> Term:
    if not power.exp.is_Integer or abs(power.exp) > _MOST_POWER:
        raise FormulaError(f"`{power}` needs a whole exponent, of at most {_MOST_POWER}")
    factors = [from_sympy(power.base)] * abs(int(power.exp)) or [ONE]
    product = reduce(lambda left, right: App("*", (left, right)), factors)
    return product if power.exp >= 0 else App("/", (ONE, product))


def _floored_remainder(dividend: Term, divisor: Term) -> Term:
    """SymPy's remainder has the divisor's sign; ours is never negative."""
    remainder = App("mod", (dividend, divisor))
    if isinstance(divisor, Const) and divisor.value > 0:  # type: ignore[operator]
        return remainder
    agrees = App("or", (App(">", (divisor, Const(0))), App("==", (remainder, Const(0)))))
    return App("if", (agrees, remainder, App("+", (remainder, divisor))))


def simplified(formula: Term) -> Term | None:
    """SymPy's attempt at a plainer formula. It can be wrong, so have Z3 confirm it."""
    if formula.size > _MOST_SIMPLIFIED:
        return None
    variables = variables_in(formula)
    scope = Scope({var.name: var for var in variables})
    try:
        expression = to_sympy(formula)
        if len(variables) == 1 and not expression.has(sympy.Mod, sympy.Piecewise):
            plain = _ranges(expression.as_set(), variables[0])
        else:
            plain = from_sympy(sympy.simplify(expression))
        plain = substitute(typecheck(plain, scope, BOOL), {})
    except ArithmeticError, NotImplementedError, TypeError, ValueError, sympy.PolynomialError:
        return None
    return (
        plain if len(variables) == 1 or len(conjuncts(plain)) <= len(conjuncts(formula)) else None
    )


def _ranges(numbers: Any, var: Var) -> Term:
    if isinstance(numbers, sympy.Union | sympy.FiniteSet):
        return any_of(_ranges(part, var) for part in numbers.args)
    if not isinstance(numbers, sympy.Interval):
        return FALSE if numbers is sympy.EmptySet else App("==", (var, from_sympy(numbers)))
    above = ">" if numbers.left_open else ">=", numbers.start
    below = "<" if numbers.right_open else "<=", numbers.end
    return all_of(
        App(op, (var, from_sympy(end))) if end.is_finite else TRUE for op, end in (above, below)
    )
