"""The ECMAScript expressions that our formulas can state exactly.

They have a parser of their own because `!`, `%`, `? :` and chains of `<` differ from ours.
"""

import re
from collections.abc import Container, Mapping
from fractions import Fraction
from functools import lru_cache

from invcheck.model.limits import MOST_NESTING
from invcheck.model.machine import activity
from invcheck.notations.code import STRING
from logic.sorts import BOOL, INT, Sort
from logic.terms import FALSE, TRUE, ZERO, App, Const, Term, Var

_TOKEN = re.compile(
    rf"{STRING}|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|[\w$]+(?:\.[\w$]+)*"
    r"|[=!]==?|[<>]=?|&&|\|\||\+\+|--|\S"
)
_NUMBER = re.compile(
    r"(?:(?:0|[1-9][0-9]{0,30})(?:\.[0-9]{0,30})?|\.[0-9]{1,30})(?:[eE][-+]?[0-9]{1,2})?"
)
_NAME = re.compile(r"(?:[^\W\d]|\$)[\w$]*|_event(?:\.[\w$]+)+")
_LEVELS = ("||", "&&", "== != === !==", "< <= > >=", "+ -", "* / %")
_LEVEL = {sign: at for at, signs in enumerate(_LEVELS) for sign in signs.split()}
_OPERATORS = {"||": "or", "&&": "and", "===": "==", "!==": "!=", "%": "mod"}
_STATEMENT_WORDS = frozenset({"return", "if", "for", "while", "var", "throw"})
_KEYWORDS = frozenset(
    {"null", "undefined", "NaN", "Infinity", "this", "new", "typeof", "function", *_STATEMENT_WORDS}
)
_MOST_POWER = 8


class Unreadable(Exception):
    """The expression lies outside what we can state."""


@lru_cache(maxsize=4_096)
def parsed(text: str) -> Term | None:
    """The expression as a term with no types yet."""
    parser = _Parser(text.rstrip("; \t\n"))
    try:
        term = parser.expression(0)
        parser.expect("")
    except Unreadable:
        return None
    return term if term.depth <= MOST_NESTING else None


def is_malformed(text: str) -> bool:
    """Whether it is surely no expression. In a `/pattern/` brackets need not pair."""
    tokens = _TOKEN.findall(text)
    if not tokens or "/" in tokens or "`" in tokens:
        return False
    unpaired = any(tokens.count(pair[0]) != tokens.count(pair[1]) for pair in ("()", "[]", "{}"))
    return unpaired or tokens[0] in _STATEMENT_WORDS or tokens[-1] in _LEVEL


class _Parser:
    def __init__(self, text: str):
        self._tokens = ["", *reversed(_TOKEN.findall(text))]

    def expect(self, token: str) -> None:
        if self._tokens[-1] != token:
            raise Unreadable
        self._tokens.pop()

    def expression(self, depth: int) -> Term:
        test = self._binary(0, depth)
        if self._tokens[-1] != "?":
            return test
        self.expect("?")
        then = self.expression(depth + 1)
        self.expect(":")
        return App("if", (test, then, self.expression(depth + 1)))

    def _binary(self, level: int, depth: int) -> Term:
        left = self._operand(depth)
        while _LEVEL.get(self._tokens[-1], -1) >= level:
            sign = self._tokens.pop()
            right = self._binary(_LEVEL[sign] + 1, depth + 1)
            if sign == "-":
                sign, right = "+", App("neg", (right,))
            left = App(_OPERATORS.get(sign, sign), (left, right))
        return left

    def _operand(self, depth: int) -> Term:
        if depth > MOST_NESTING or not self._tokens[-1]:
            raise Unreadable
        token = self._tokens.pop()
        if token in ("!", "-"):
            return App("not" if token == "!" else "neg", (self._operand(depth + 1),))
        if token == "(":
            inner = self.expression(depth + 1)
            self.expect(")")
            return inner
        if self._tokens[-1] == "(":
            return _called(token, self._arguments(depth + 1))
        return _atom(token)

    def _arguments(self, depth: int) -> list[Term]:
        self.expect("(")
        args = [self.expression(depth)]
        while self._tokens[-1] == ",":
            self.expect(",")
            args.append(self.expression(depth))
        self.expect(")")
        return args


def _atom(token: str) -> Term:
    if token in ("true", "false"):
        return TRUE if token == "true" else FALSE
    if _NUMBER.fullmatch(token):
        return Const(Fraction(token))
    if token[0] in "\"'" and len(token) > 1 and "\\" not in token:
        return Const(token[1:-1])
    if _NAME.fullmatch(token) and token not in _KEYWORDS:
        return Var(token)
    raise Unreadable


def _called(function: str, args: list[Term]) -> Term:
    match function, args:
        case "In", [Const(str(state))]:
            return activity(state)
        case "Math.abs", [_]:
            return App("abs", tuple(args))
        case "Math.min" | "Math.max", [_, _, *_]:
            return App(function.removeprefix("Math."), tuple(args))
        case "Math.pow", [Var() | Const() as base, Const(int(power))] if 0 < power <= _MOST_POWER:
            product: Term = base
            for _ in range(power - 1):
                product = App("*", (product, base))
            return product
    raise Unreadable


class Typer:
    """Gives terms the types of `sorts`, and makes ECMAScript's conversions explicit."""

    def __init__(self, sorts: Mapping[str, Sort], states: Container[str]):
        self._sorts = sorts
        self._states = states

    def condition(self, term: Term) -> Term:
        if isinstance(term, App) and term.op in ("and", "or"):
            return App(term.op, tuple(map(self.condition, term.args)))
        value = self.value(term)
        if value.sort == BOOL:
            return value
        return App("!=", (value, ZERO if value.sort.numeric else Const("")))

    def value(self, term: Term) -> Term:
        match term:
            case Const():
                return term
            case Var(name, sort) if sort == BOOL:
                return term if name[1:] in self._states else FALSE
            case Var(name) if name in self._sorts:
                return Var(name, self._sorts[name])
            case App("not", (operand,)):
                return App("not", (self.condition(operand),))
            case App("if", (test, *branches)):
                return App("if", (self.condition(test), *self._alike(branches)))
            case App("==" | "!=" as op, sides):
                return App(op, self._alike(list(sides)))
            case App(op, args):
                return _applied(op, tuple(map(self.value, args)))
        raise Unreadable

    def _alike(self, terms: list[Term]) -> tuple[Term, Term]:
        first, second = map(self.value, terms)
        if first.sort != second.sort and not (first.sort.numeric and second.sort.numeric):
            raise Unreadable
        return first, second


def _applied(op: str, args: tuple[Term, ...]) -> Term:
    if op in ("and", "or"):
        fit = all(arg.sort == BOOL for arg in args)
    else:
        fit = all(arg.sort == INT if op == "mod" else arg.sort.numeric for arg in args)
    if not fit:
        raise Unreadable
    if op != "mod":
        return App(op, args)
    if args[0].size > MOST_NESTING:
        raise Unreadable
    # A remainder has the sign of the dividend, where `mod` is never negative.
    below_zero = App("neg", (App("mod", (App("neg", args[:1]), args[1])),))
    return App("if", (App("<", (args[0], ZERO)), below_zero, App("mod", args)))
