"""Code in the family of C, as XML models embed it: Java, C++, Alf, ECMAScript, our own actions.

Only its outline is read here: which parts are assignments and conditionals, and which names it
mentions. What the parts mean is up to the notation.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from invcheck.model.limits import MOST_NESTING

STRING = r"""(?<!\\)(?:"(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+')"""

_WORD = r"(?:[^\W\d]|\$)[\w$]*"
_SELF = r"(?:(?:self|this)(?:\.|->))?"
_COMMENT = re.compile(rf"({STRING})|//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_TOKEN = re.compile(rf"{STRING}|[\w$]+|\+\+|--|\n|\S")
_NAME = re.compile(rf"{STRING}|(?<![\w$])({_WORD})")
_CHANGE = re.compile(
    rf"{STRING}|(?:\+\+|--)\s*{_SELF}({_WORD})"
    rf"|(?<![\w$])({_WORD})(?:\[[^][]*\])*\s*(?:\+\+|--|(?:[-+*/%&|^:]|<<|>>>?)?=(?![=>]))"
)
_ASSIGNMENT = re.compile(
    rf"{_SELF}(?P<variable>{_WORD})\s*"
    r"(?:(?P<op>[-+*/%:]?)=(?![=>])(?P<value>.+)|(?P<step>\+\+|--))",
    re.DOTALL,
)
_STEP_FIRST = re.compile(rf"(?P<step>\+\+|--)\s*{_SELF}(?P<variable>{_WORD})")
_COMPILED_IF = re.compile(r"^[ \t]*+#[ \t]*+if", re.MULTILINE)
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_OPERATORS = frozenset("+-*/%=<>&|?:.([")
_JUMPS = frozenset(
    {"for", "while", "do", "switch", "try", "function"}
    | {"return", "break", "continue", "goto", "throw"}
)


class Assignment(NamedTuple):
    """`value` is the whole new value: `n += 2` gives `n + (2)`."""

    variable: str
    value: str
    text: str


class Conditional(NamedTuple):
    condition: str
    then: tuple[Statement, ...]
    otherwise: tuple[Statement, ...]


Statement = Assignment | Conditional | str
"""Any other statement is its text."""


class _Unbalanced(Exception):
    """The brackets do not pair up, or go too deep."""


def without_comments(code: str) -> str:
    return _COMMENT.sub(lambda match: match[1] or " ", code).strip()


def statements(code: str) -> tuple[Statement, ...]:
    """Code with a loop, a jump or `#if` comes back whole, as no part of it is sure to run once."""
    code = without_comments(code)
    if _JUMPS.isdisjoint(mentioned(code)) and not _COMPILED_IF.search(code):
        try:
            return _Outline(code).block(until="", depth=0)
        except _Unbalanced:
            pass
    return (code,)


def assignment(text: str) -> Assignment | None:
    match = _ASSIGNMENT.fullmatch(text) or _STEP_FIRST.fullmatch(text)
    if not match:
        return None
    variable = match["variable"]
    place = text[: match.end("variable")].lstrip("+- ")
    if match["step"]:
        return Assignment(variable, f"{place} {match['step'][0]} 1", text)
    value, op = match["value"].strip(), match["op"].strip(":")
    return Assignment(variable, f"{place} {op} ({value})" if op else value, text)


def mentioned(code: str) -> list[str]:
    """The names outside string literals."""
    return list(dict.fromkeys(filter(None, _NAME.findall(code))))


def assigned(code: str) -> list[str]:
    """The names that the code plainly assigns to."""
    names = (before or after for before, after in _CHANGE.findall(code))
    return list(dict.fromkeys(filter(None, names)))


def excerpt(code: str) -> str:
    """Enough of the code for a message."""
    text = " ".join(code.split())
    return text if len(text) <= 60 else f"{text[:59]}…"


def unread(code: str, unknown: Iterable[str]) -> tuple[str, str]:
    """The message and the help for code that leaves these variables unknown."""
    names = ", ".join(f"`{name}`" for name in unknown)
    return f"cannot read `{excerpt(code)}`", names and f"afterwards {names} may hold any value"


class _Outline:
    def __init__(self, code: str):
        self._code = code
        self._tokens = list(_TOKEN.finditer(code))
        self._words = [*(token[0] for token in self._tokens), ""]
        self._at = 0

    def block(self, until: str, depth: int) -> tuple[Statement, ...]:
        found: list[Statement] = []
        while self._next_after(";", ",", "\n") != until:
            found += self._statement(depth)
        self._at += 1
        return tuple(found)

    def _statement(self, depth: int) -> tuple[Statement, ...]:
        word = self._next_after("\n")
        if word in ("", "}", "else") or depth > MOST_NESTING:
            raise _Unbalanced
        if word == ";":
            return ()
        if word == "{":
            self._at += 1
            return self.block("}", depth + 1)
        if word == "if":
            return (self._conditional(depth + 1),)
        first = self._at
        self._step()
        ends = {"", ";", ",", "}", "else"}
        while not self._at_end_of_statement(ends):
            if self._words[self._at] == "then":
                ends.discard("else")
            self._step()
        text = self._text(first, self._at)
        return (assignment(text) or text,)

    def _conditional(self, depth: int) -> Conditional:
        self._at += 1
        if self._next_after("\n") != "(":
            raise _Unbalanced
        first = self._at
        self._step()
        condition = self._text(first, self._at)[1:-1].strip()
        then = self._statement(depth)
        if self._words[self._at] == ",":
            raise _Unbalanced
        if self._next_after(";", "\n") != "else":
            return Conditional(condition, then, ())
        self._at += 1
        return Conditional(condition, then, self._statement(depth))

    def _at_end_of_statement(self, ends: set[str]) -> bool:
        if self._words[self._at] != "\n":
            return self._words[self._at] in ends
        before = self._words[self._at - 1]
        return _OPERATORS.isdisjoint((before, self._next_after("\n")))

    def _step(self) -> None:
        """Pass one token, or all that a pair of brackets holds."""
        awaited: list[str] = []
        while True:
            word = self._words[self._at]
            self._at += 1
            if word in _CLOSERS:
                awaited.append(_CLOSERS[word])
            elif word in ("", *_CLOSERS.values()) and (not awaited or awaited.pop() != word):
                raise _Unbalanced
            if not awaited:
                return

    def _next_after(self, *passed: str) -> str:
        while self._words[self._at] in passed:
            self._at += 1
        return self._words[self._at]

    def _text(self, first: int, end: int) -> str:
        return self._code[self._tokens[first].start() : self._tokens[end - 1].end()].strip()
