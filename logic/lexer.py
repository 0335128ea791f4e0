"""The grammar's terminals as one pattern. Lark's own lexer is slow for counting lines."""

import re
from collections.abc import Iterator
from typing import Any

from lark import Token
from lark.common import LexerConf
from lark.lexer import Lexer


class Stray(ValueError):
    """No terminal begins at this offset."""

    def __init__(self, offset: int):
        self.offset = offset


class _Token(Token):
    """Made without `Token`'s own constructor, which is most of the cost of lexing."""

    __slots__ = ()
    line = column = end_line = end_column = end_pos = None


class OnePattern(Lexer):
    def __init__(self, conf: LexerConf):
        terminals = [each for each in conf.terminals if each.name not in conf.ignore]
        terminals.sort(key=lambda each: (-each.priority, -len(each.pattern.value)))
        choices = "|".join(f"(?P<{each.name}>{each.pattern.to_regexp()})" for each in terminals)
        self._tokens = re.compile(rf"\s*+(?:{choices}|(?P<stray>.))").finditer

    def lex(self, text: str) -> Iterator[Any]:  # type: ignore[override]
        for match in self._tokens(text.rstrip()):
            kind = match.lastgroup or ""
            if kind == "stray":
                raise Stray(match.start(kind))
            token = str.__new__(_Token, value := match[kind])
            token.type, token.value, token.start_pos = kind, value, match.start(kind)
            yield token
