"""Text to untyped terms and sorts."""

import re
from fractions import Fraction
from functools import cache, lru_cache, reduce
from itertools import pairwise
from pathlib import Path
from typing import Any, cast

lazy from lark import Lark, UnexpectedToken

from logic.errors import FormulaError, PastLimit
from logic.evaluation import evaluate
from logic.fold import number_of
from logic.limits import MOST_CHARACTERS, MOST_DEPTH, MOST_DIGITS, make_room
from logic.sorts import BUILT_IN, INT, NONE, REAL, REFERENCE, UNTYPED, Number, Sort
from logic.terms import FALSE, TRUE, App, Const, Quant, Term, Var
from logic.typecheck import Scope, typecheck
lazy from logic.lexer import OnePattern, Stray

_SPELLINGS = {"=": "==", "===": "==", "<>": "!=", "!==": "!=", "≠": "!=", "≤": "<=", "≥": ">="}
_SPELLINGS |= {"%": "mod", "×": "*", "∀": "forall", "∃": "exists"}
_LITERALS = {"none": Const(NONE, REFERENCE)}
_LITERALS |= dict.fromkeys(("true", "True", "TRUE"), TRUE)
_LITERALS |= dict.fromkeys(("false", "False", "FALSE"), FALSE)
_LOOSEST_FIRST = ("IFF", "IMPLIES", "OR", "AND")
_FUNCTIONS = ("abs", "min", "max")
_WHOLE_NUMBER = re.compile(r"[0-9]{1,18}")
_KEYWORDS = "iff|implies|or|OR|and|AND|not|NOT|in|if|then|else|forall|exists|div|mod"
_PLAIN_NAME = re.compile(rf"(?!(?:{_KEYWORDS})$)[A-Za-z_]\w*")
_SIMPLE_SORT = re.compile(r"(\w+)(?: in (-?[0-9]{1,18})\.\.(-?[0-9]{1,18}))?")


@lru_cache(maxsize=2_048)
def parse(text: str) -> Term:
    """Read a formula. Its names have no types yet: see `logic.typecheck`."""
    if _WHOLE_NUMBER.fullmatch(text):
        return parse_int(text)
    if _PLAIN_NAME.fullmatch(text):
        return _LITERALS.get(text) or Var(text)
    return _within_depth(_parse(text, "formula"))


def parse_sort(text: str) -> Sort:
    """Read a type. A name that is not built in stays `named`, for the caller to look up."""
    if simple := _SIMPLE_SORT.fullmatch(text):
        name, low, high = simple.groups()
        return _ranged(name, parse_int(low), parse_int(high)) if low else _sort_named(name)
    # Square brackets keep a map's angles from being read as comparisons.
    sort: Sort = _parse(text.replace("<", "[").replace(">", "]"), "type")
    return sort


def parse_int(digits: str) -> Const:
    return Const(int(digits))


def _within_depth(term: Term) -> Term:
    if term.depth > MOST_DEPTH:
        raise PastLimit(f"the formula is nested more than {MOST_DEPTH:,} levels deep", offset=0)
    make_room(term.depth)
    return term


def _parse(text: str, what: str) -> Any:
    if len(text) > MOST_CHARACTERS:
        raise PastLimit(f"the {what} is longer than {MOST_CHARACTERS:,} characters", offset=0)
    try:
        return _parser().parse(text, start=what)
    except Stray as error:
        offset = error.offset
        stray = re.match(r"\w+|.", text[offset:], re.DOTALL)
        message = f"`{stray and stray[0]}` has no meaning in a {what}"
        raise FormulaError(message, offset=offset) from None
    except UnexpectedToken as error:
        if error.token.type == "$END":
            message = f"the {what} ends too soon" if text.strip() else f"a {what} is missing"
            raise FormulaError(message, offset=len(text.rstrip())) from None
        wanted = "a value" if "NUMBER" in error.expected else "an operator"
        message = f"expected {wanted}, not" if what == "formula" else "a type cannot go on with"
        found = error.token if what == "formula" else error.token.strip("[]") or "a bracket"
        raise FormulaError(f"{message} `{found}`", offset=error.token.start_pos) from None


@cache
def _parser() -> Lark:
    return Lark(
        Path(__file__).with_name("formula.lark").read_text(encoding="utf-8"),
        parser="lalr",
        lexer=OnePattern,
        start=["formula", "type"],
        transformer=_Builder(),
        maybe_placeholders=False,
        # Beside our bytecode: Lark's default, the shared temporary folder, is unsafe for a pickle.
        cache=f"{__spec__.cached}.tables",
    )


def _sort_named(name: str) -> Sort:
    return BUILT_IN.get(name) or Sort("named", name=name)


def _constant(term: Term) -> Number | None:
    """The number that a term stands for, if it is arithmetic on numbers alone."""
    if isinstance(term, Const):
        return number_of(term)
    _within_depth(term)
    try:
        return number_of(Const(evaluate(typecheck(term, Scope({}), REAL), {})))
    except FormulaError, ArithmeticError:
        return None


def _ranged(name: str, *ends: Term) -> Sort:
    sort = _sort_named(name)
    low, high = map(_constant, ends)
    if not sort.numeric:
        raise FormulaError(f"only `int` and `real` take a range, not `{name}`")
    if low is None or high is None or not (sort.admits(low) and sort.admits(high)):
        kind = "whole numbers" if sort == INT else "numbers"
        raise FormulaError(f"the ends of this range must be {kind}")
    if low > high:
        raise FormulaError(f"the range {ends[0]}..{ends[1]} is empty")
    return sort._replace(low=low, high=high)


def _negative(term: Term) -> Term:
    number = number_of(term)
    return App("neg", (term,)) if number is None else Const(-number)


def _binary(left: Term, op: Any, right: Term) -> Term:
    return App(_SPELLINGS.get(op.value, op.value), (left, right))


def _connected(parts: list[Any]) -> Term:
    """Split formulas with connectives between them at the loosest of those."""
    if len(parts) == 1:
        return cast(Term, parts[0])
    kinds = [op.type for op in parts[1::2]]
    loosest = min(kinds, key=_LOOSEST_FIRST.index)
    if kinds.count(loosest) == len(kinds):
        sides = parts[::2]
    else:
        cuts = [-1, *(2 * at + 1 for at, kind in enumerate(kinds) if kind == loosest), len(parts)]
        sides = [_connected(parts[start + 1 : end]) for start, end in pairwise(cuts)]
    if loosest == "IFF":
        return cast(Term, reduce(lambda left, right: App("iff", (left, right)), sides))
    if loosest == "IMPLIES":
        return cast(Term, reduce(lambda right, left: App("implies", (left, right)), sides[::-1]))
    return App(loosest.lower(), tuple(sides))


class _Builder:
    """One method for each alias in the grammar."""

    def connected(self, parts: list[Any]) -> Term:
        return _connected(parts)

    def negation(self, parts: list[Term]) -> Term:
        return App("not", tuple(parts))

    def choice(self, parts: list[Term]) -> Term:
        return App("if", tuple(parts))

    def select(self, parts: list[Term]) -> Term:
        return App("select", tuple(parts))

    def binary(self, parts: list[Any]) -> Term:
        return _binary(*parts)

    def chain(self, parts: list[Any]) -> Term:
        return App("and", tuple(map(_binary, parts[::2], parts[1::2], parts[2::2], strict=False)))

    def between(self, parts: list[Term]) -> Term:
        value, low, high = parts
        return App("and", (App(">=", (value, low)), App("<=", (value, high))))

    def total(self, parts: list[Any]) -> Term:
        terms, signs = [parts[0]], ["PLUS"]
        for op, operand in zip(parts[1::2], parts[2::2], strict=True):
            if op.type == "TIMES":
                terms[-1] = _binary(terms[-1], op, operand)
            else:
                terms.append(operand)
                signs.append(op.type)
        signed = [t if s == "PLUS" else _negative(t) for s, t in zip(signs, terms, strict=True)]
        return App("+", tuple(signed)) if len(signed) > 1 else signed[0]

    def minus(self, parts: list[Any]) -> Term:
        return _negative(parts[1])

    def name(self, parts: list[Any]) -> Term:
        name = parts[0].value
        return _LITERALS.get(name) or Var(name.replace('"', ""))

    def number(self, parts: list[Any]) -> Term:
        digits = parts[0].value
        if len(digits) > MOST_DIGITS:
            message = f"the number has more than {MOST_DIGITS:,} digits"
            raise PastLimit(message, offset=parts[0].start_pos)
        if digits.isdigit():
            return parse_int(digits)
        return Const(int(digits, 16) if "x" in digits.lower() else Fraction(digits))

    def string(self, parts: list[Any]) -> Term:
        return Const(re.sub(r"\\(.)", r"\1", parts[0].value[1:-1]))

    def call(self, parts: list[Any]) -> Term:
        name, *args = parts
        if name not in _FUNCTIONS:
            return App("call", (Var(name.value), *args))
        if not args or (name == "abs") != (len(args) == 1):
            count = "one number" if name == "abs" else "two numbers or more"
            raise FormulaError(f"`{name}` takes {count}", offset=name.start_pos)
        return App(name.value, tuple(args))

    def names(self, tokens: list[Any]) -> list[str]:
        return [token.value for token in tokens]

    def domain(self, parts: list[Term]) -> tuple[Sort, tuple[Term, ...]]:
        match parts:
            case []:
                return UNTYPED, ()
            case [low, high]:
                return INT, (low, high)
            case [Var(name)]:
                return _sort_named(name), ()
            case [Var(name), low, high]:
                return _ranged(name, low, high), ()
        raise FormulaError("a quantifier ranges over a type, or over a range such as `0..9`")

    def quantifier(self, parts: list[Any]) -> Term:
        kind, names, (sort, bounds), body = parts
        term: Term = body
        for name in reversed(names):
            term = Quant(_SPELLINGS.get(kind.value, kind.value), Var(name, sort), term, bounds)
        return term

    def plain_sort(self, parts: list[Any]) -> Sort:
        return _sort_named(parts[0].value)

    def ranged_sort(self, parts: list[Any]) -> Sort:
        return _ranged(parts[0].value, *parts[1:])

    def map_sort(self, parts: list[Any]) -> Sort:
        name, key, value = parts
        if name != "map":
            raise FormulaError("write a map's type as `map<Key, Value>`", offset=0)
        if key.kind == "map":
            raise FormulaError("a map cannot be the key of a map", offset=0)
        return Sort("map", parts=(key, value))
