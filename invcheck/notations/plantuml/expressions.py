"""The expressions of PlantUML's preprocessor. They are read here, and never run as Python."""

import json
import operator
import re
from collections.abc import Callable
from typing import Any, Protocol

Value = Any
"""A whole number, a string, or what JSON can hold."""

MOST_CHARACTERS = 1_000_000

_TOKEN = re.compile(r"""\s*+("[^"]*+"|'[^']*+'|\d++\.\d++|[%$]?\w++|[<>=!]=|&&|\|\||\S|$)""")
_PATH = re.compile(r"\.(\w++)|\[")
_RANKS = {
    op: rank
    for rank, ops in enumerate(("||", "&&", "== !=", "< > <= >=", "+ -", "* /"))
    for op in ops.split()
}
_COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
}
_MOST_DEPTH = 30


class Unevaluated(Exception):
    """The preprocessor cannot work this out. The argument says why."""


class Names(Protocol):
    def value(self, name: str) -> Value | None: ...
    def call(self, name: str, arguments: list[str]) -> Value: ...


def text_of(value: Value) -> str:
    return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))


def _substring(text: Value, start: int, length: int = MOST_CHARACTERS) -> str:
    return text_of(text)[start : start + length]


BUILT_IN: dict[str, Callable[..., Value]] = {
    "%true": lambda: 1,
    "%false": lambda: 0,
    "%not": lambda value: int(not value),
    "%and": lambda *values: int(all(values)),
    "%or": lambda *values: int(any(values)),
    "%boolval": lambda value: int(text_of(value).lower() in ("1", "true")),
    "%intval": int,
    "%string": text_of,
    "%strlen": lambda text: len(text_of(text)),
    "%size": lambda value: 0 if isinstance(value, int) else len(value),
    "%strpos": lambda text, part: text_of(text).find(text_of(part)),
    "%substr": _substring,
    "%upper": lambda text: text_of(text).upper(),
    "%lower": lambda text: text_of(text).lower(),
    "%splitstr": lambda text, mark: [part for part in text_of(text).split(mark) if part],
    "%chr": lambda code: chr(code) if chr(code).isprintable() else " ",
    "%ord": lambda text: ord(text[0]),
    "%mod": lambda number, divisor: int(number) % divisor,
    "%dec2hex": lambda number: f"{number:x}",
    "%hex2dec": lambda text: int(text_of(text), 16),
    "%str2json": json.loads,
    "%get_json_keys": list,
    "%json_key_exists": lambda value, key: int(key in value),
    **dict.fromkeys(("%newline", "%n"), lambda: "\\n"),
    "%breakline": lambda: "\n",
    "%tab": lambda: " ",
    "%dollar": lambda: "$",
    "%percent": lambda: "%",
    "%backslash": lambda: "\\",
    **dict.fromkeys(
        ("%darken", "%lighten", "%reverse_color", "%reverse_hsluv_color", "%hsl_color"),
        lambda *_: "#808080",
    ),
    **dict.fromkeys(
        ("%date", "%now", "%version", "%filename", "%filename_no_extension", "%dirpath"),
        lambda *_: "",
    ),
}
"""Colours, dates and paths only adorn a picture, so they get a fixed value."""


def built_in(name: str, arguments: list[Value]) -> Value:
    if name not in BUILT_IN:
        raise Unevaluated(f"invcheck does not evaluate `{name}`")
    try:
        return BUILT_IN[name](*arguments)
    except TypeError, ValueError, LookupError, ArithmeticError, RecursionError:
        raise Unevaluated(f"`{name}` does not take these arguments") from None


def evaluate(text: str, names: Names) -> Value:
    if text.lstrip().startswith(("{", "[")):
        return built_in("%str2json", [text])
    reader = _Reader(text, names)
    value = reader.expression()
    if reader.peek():
        raise Unevaluated("this expression is not understood")
    return value


def member(value: Value, text: str, at: int, names: Names) -> tuple[Value, int]:
    """Follow `.key` and `[index]` into JSON, and tell where they end."""
    while isinstance(value, dict | list) and (step := _PATH.match(text, at)):
        key: Value = step[1]
        at = step.end()
        if not key:
            (index, *_), at = arguments_at(text, at - 1)
            key = evaluate(index, names)
        try:
            value = value[key]
        except LookupError, TypeError:
            raise Unevaluated("the JSON has no such member") from None
    return value, at


def arguments_at(text: str, opening: int) -> tuple[list[str], int]:
    """What stands between the commas of the bracket at `opening`, and where it ends."""
    arguments, start, depth = [], opening + 1, 0
    for token in re.compile(r""""[^"]*+"|(?<!\w)'[^']*+'|[][(){},]""").finditer(text, opening):
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if depth == 0 or (depth == 1 and token[0] == ","):
            arguments.append(text[start : token.start()].strip())
            start = token.end()
        if depth == 0:
            return arguments, start
    raise Unevaluated("a bracket is never closed")


class _Reader:
    def __init__(self, text: str, names: Names):
        self.text, self.at, self.names = text, 0, names

    def peek(self) -> str:
        return self._token()[1]

    def expression(self, least: int = 0, depth: int = 0) -> Value:
        value = self._operand(depth)
        while _RANKS.get(op := self.peek(), -1) >= least:
            self._take()
            value = _applied(op, value, self.expression(_RANKS[op] + 1, depth))
        return value

    def _token(self) -> re.Match[str]:
        token = _TOKEN.match(self.text, self.at)
        assert token
        return token

    def _take(self) -> str:
        token = self._token()
        self.at = token.end()
        return token[1]

    def _operand(self, depth: int) -> Value:
        token = self._take()
        if depth > _MOST_DEPTH:
            raise Unevaluated("this expression is nested too deep")
        if token == "(":
            value = self.expression(0, depth + 1)
            if self._take() != ")":
                raise Unevaluated("a bracket is never closed")
            return value
        if token == "-":
            return _applied("-", 0, self._operand(depth + 1))
        if token[1:] and token[0] in "\"'":
            return token[1:-1]
        if token.isdecimal():
            return built_in("%intval", [token[:18]])
        if not re.search(r"\w", token):
            raise Unevaluated("this expression is not understood")
        if self.text.startswith("(", self.at):
            arguments, self.at = arguments_at(self.text, self.at)
            value = self.names.call(token, arguments)
        else:
            value = self.names.value(token)
        value, self.at = member(value, self.text, self.at, self.names)
        return token if value is None else value


def _applied(op: str, left: Value, right: Value) -> Value:
    if op in ("&&", "||"):
        return int(bool(left and right) if op == "&&" else bool(left or right))
    if isinstance(left, int) and isinstance(right, int):
        return _wrapped(_arithmetic(op, left, right))
    left, right = text_of(left), text_of(right)
    if op in _COMPARISONS:
        return int(_COMPARISONS[op](left, right))
    if op != "+" or len(left) + len(right) > MOST_CHARACTERS:
        raise Unevaluated(f"`{op}` does not take these values")
    return left + right


def _arithmetic(op: str, left: int, right: int) -> int:
    if op != "/":
        functions = {"+": operator.add, "-": operator.sub, "*": operator.mul, **_COMPARISONS}
        return int(functions[op](left, right))
    if not right:
        raise Unevaluated("this divides by zero")
    return abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)


def _wrapped(number: int) -> int:
    """PlantUML counts in 32 bits."""
    return (number + 2**31) % 2**32 - 2**31
