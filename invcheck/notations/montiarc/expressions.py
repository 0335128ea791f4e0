"""MontiArc's expressions, which are Java's with a little OCL, as terms."""

import re
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

from invcheck.model.source import InputError, Span
from invcheck.notations.montiarc.syntax import Node
from logic.limits import MOST_DIGITS, make_room
from logic.terms import FALSE, TRUE, ZERO, App, Const, Term

MOST_DEPTH = 300
MOST_SIZE = 10_000

_OPERATORS = {"&&": "and", "&": "and", "||": "or", "|": "or", "<=>": "iff", "^": "!="}
_LITERALS = {"true": TRUE, "false": FALSE}
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}


class Expression(NamedTuple):
    """Java divides two `whole` numbers without a remainder."""

    term: Term
    whole: bool = False


def read_expression(tree: Node, span: Span, named: Callable[[Node], Expression]) -> Expression:
    """`named` gives the meaning of a dotted name."""

    def read(node: Node, depth: int) -> Expression:
        if depth > MOST_DEPTH:
            raise InputError(span, f"the expression is more than {MOST_DEPTH} operators deep")
        parts = node.children
        match node.data:
            case "name":
                literal = _LITERALS.get(".".join(parts[0].children))
                return Expression(literal) if literal else named(parts[0])
            case "number":
                return _number(parts[0], span)
            case "string":
                text = re.sub(r"\\(.)", lambda m: _ESCAPES.get(m[1], m[1]), parts[0][1:-1])
                return Expression(Const(text))
            case "unary":
                return _unary(str(parts[0]), read(parts[1], depth + 1))
            case "choice":
                test, then, otherwise = (read(part, depth + 1) for part in parts)
                term = App("if", (test.term, then.term, otherwise.term))
                return Expression(term, then.whole and otherwise.whole)
        result = _binary(str(parts[1]), read(parts[0], depth + 1), read(parts[2], depth + 1))
        if result.term.size > MOST_SIZE:
            raise InputError(span, f"the expression has more than {MOST_SIZE:,} parts")
        return result

    make_room(2 * MOST_DEPTH)
    return read(tree, 0)


def _number(text: str, span: Span) -> Expression:
    if len(text) > MOST_DIGITS:
        raise InputError(span, f"a number has more than {MOST_DIGITS:,} digits")
    return Expression(Const(Fraction(text.rstrip("lLfFdD"))), text.rstrip("lL").isdigit())


def _unary(sign: str, operand: Expression) -> Expression:
    if sign == "+":
        return operand
    return Expression(App("not" if sign == "!" else "neg", (operand.term,)), operand.whole)


def _binary(sign: str, left: Expression, right: Expression) -> Expression:
    whole = left.whole and right.whole
    if sign == "%" or (sign == "/" and whole):
        return Expression(_towards_zero("mod" if sign == "%" else "div", left, right), True)
    if sign == "-":
        sign, right = "+", _unary("-", right)
    term = App(_OPERATORS.get(sign, sign), (left.term, right.term))
    return Expression(term, whole and sign in "+*")


def _towards_zero(op: str, dividend: Expression, divisor: Expression) -> Term:
    """Java's `-7 / 2` is -3 and its `-7 % 2` is -1, where `div` and `mod` give -4 and 1."""
    negated = App("neg", (App(op, (App("neg", (dividend.term,)), divisor.term)),))
    plain = App(op, (dividend.term, divisor.term))
    return App("if", (App(">=", (dividend.term, ZERO)), plain, negated))
