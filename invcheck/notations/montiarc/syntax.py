"""The text of an `.sd` file as a tree, and the places of its parts."""

from functools import cache
from pathlib import Path
from typing import Any

from lark import Lark, Token, UnexpectedCharacters, UnexpectedToken

from invcheck.model.document import Document
from invcheck.model.source import InputError, Span

Node = Any
"""One of lark's trees or tokens."""

_SIGNS = {"SEMICOLON": "`;`", "COLON": "`:`", "RBRACE": "`}`", "LBRACE": "`{`", "RPAR": "`)`"}
_EXPRESSIONS = "an expression has names, numbers, strings and operators, but no calls or sets"


def parse(document: Document) -> Node:
    text = document.text
    try:
        return _parser().parse(text)
    except UnexpectedCharacters as error:
        span = Span(document.file, error.line, error.column, 1)
        if text.startswith("/*", error.pos_in_stream):
            raise InputError(span, "this comment is never closed") from None
        raise InputError(span, f"`{error.char}` has no meaning here") from None
    except UnexpectedToken as error:
        if error.token.type == "$END":
            last = Span(document.file, text.rstrip().count("\n") + 1)
            problem = "ends too soon" if "sequencediagram" in text else "has no `sequencediagram`"
            raise InputError(last, f"the file {problem}") from None
        signs = [sign for name, sign in _SIGNS.items() if name in (error.accepts or ())]
        hint = f"is a {signs[0]} missing before it?" if signs else ""
        found = error.token.partition("\n")[0]
        if found[0] in "({[" and "PLUS" in error.expected:
            found, hint = found[0], _EXPRESSIONS
        raise InputError(span_of(error.token, document), f"unexpected `{found}`", hint) from None


def span_of(node: Node, document: Document) -> Span:
    place: Node = node if isinstance(node, Token) else node.meta
    length = len(text_of(node, document).partition("\n")[0])
    return Span(document.file, place.line, place.column, length)


def text_of(node: Node, document: Document) -> str:
    place: Node = node if isinstance(node, Token) else node.meta
    return document.text[place.start_pos : place.end_pos]


@cache
def _parser() -> Lark:
    grammar = Path(__file__).with_name("sd.lark").read_text(encoding="utf-8")
    return Lark(grammar, parser="lalr", propagate_positions=True)
