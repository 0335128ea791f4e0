"""Places in the user's files, and formulas that remember where they were written."""

from typing import NamedTuple

from logic.sorts import Sort
from logic.terms import Term


class Span(NamedTuple):
    """Lines and columns count from 1. A `length` of 0 means the rest of the line."""

    file: str
    line: int = 1
    column: int = 1
    length: int = 0
    element: str = ""
    """The qualified name of the element, in notations whose lines mean little to their users."""

    def part(self, offset: int, length: int) -> Span:
        return Span(self.file, self.line, self.column + offset, length, self.element)

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


class InputError(Exception):
    """Something in a user's file cannot be read or makes no sense."""

    def __init__(self, span: Span, message: str, hint: str = ""):
        super().__init__(span, message, hint)
        self.span = span
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        return f"{self.span}: {self.message}" + (f" ({self.hint})" if self.hint else "")


class Oversize(InputError):
    """A formula is past the parser's limits, so it must not be taken for words."""


class Formula(NamedTuple):
    """`term` is untyped as a reader gives it, and typed once the model is resolved."""

    term: Term
    text: str
    span: Span


class Prose(NamedTuple):
    """A guard in words: a condition of which nothing is known but its name."""

    text: str
    span: Span


class Else(NamedTuple):
    span: Span


Guard = Formula | Prose | Else | None


class AnyValue(NamedTuple):
    """An argument that is left open. `?n` gives it a name."""

    name: str = ""


Argument = Formula | AnyValue


class Parameter(NamedTuple):
    name: str
    sort: Sort


class Setting(NamedTuple):
    """A variable's value at the start, as in `Room(starts = 2)`."""

    name: str
    value: Formula
