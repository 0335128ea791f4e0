"""Types, and the values that have them."""

from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Literal, NamedTuple

type Number = int | Fraction


class Table(NamedTuple):
    """The value of a map: `default` everywhere but at its entries."""

    default: Value
    entries: frozenset[tuple[Value, Value]] = frozenset()

    def get(self, key: Value) -> Value:
        return next((value for at, value in self.entries if at == key), self.default)

    def put(self, key: Value, value: Value) -> Table:
        others = frozenset(entry for entry in self.entries if entry[0] != key)
        return Table(self.default, others if value == self.default else others | {(key, value)})


class Irrational(NamedTuple):
    """An algebraic number, such as the root of 2, which only the solver can compute with."""

    smtlib: str
    decimal: str


type Value = bool | int | Fraction | str | Table | Irrational


class Sort(NamedTuple):
    """A type. A `named` one is a name that has not been looked up yet."""

    kind: Literal["bool", "int", "real", "string", "enum", "map", "reference", "named"]
    low: Number | None = None
    high: Number | None = None
    name: str = ""
    members: tuple[str, ...] = ()
    parts: tuple[Sort, ...] = ()

    @property
    def numeric(self) -> bool:
        return self.kind in ("int", "real")

    @property
    def bounded(self) -> bool:
        return self.low is not None

    def unbounded(self) -> Sort:
        return Sort(self.kind) if self.low is not None else self

    def values(self, most: int) -> Sequence[Value] | None:
        """Every value of the type, if it has no more than `most`."""
        if self.kind == "int" and isinstance(self.low, int) and isinstance(self.high, int):
            return range(self.low, self.high + 1) if self.high - self.low < most else None
        listed: Sequence[Value] = (False, True) if self.kind == "bool" else self.members
        return listed if 0 < len(listed) <= most else None

    def admits(self, number: Number) -> bool:
        whole_enough = self.kind == "real" or number.denominator == 1
        return whole_enough and (
            self.low is None or self.high is None or self.low <= number <= self.high
        )

    def plainest(self) -> Value:
        """The value to show where any would do."""
        if self.kind == "map":
            return Table(self.parts[1].plainest())
        if self.low is not None and self.high is not None:
            return min(max(0, self.low), self.high)
        if self.numeric:
            return 0
        if self.kind == "bool":
            return False
        return NONE if self.kind == "reference" else next(iter(self.members), "")

    def __str__(self) -> str:
        if self.kind == "map":
            return f"map<{self.parts[0]}, {self.parts[1]}>"
        if self.low is not None and self.high is not None:
            return f"{self.kind} in {show_number(self.low)}..{show_number(self.high)}"
        return self.name or self.kind


BOOL = Sort("bool")
INT = Sort("int")
REAL = Sort("real")
STRING = Sort("string")
REFERENCE = Sort("reference")
UNTYPED = Sort("named")
BUILT_IN = {"bool": BOOL, "int": INT, "real": REAL, "string": STRING}

NONE = "(none)"
"""A reference is the name of an object, and this one names no object."""


def exact(number: Number) -> Number:
    return number.numerator if number.denominator == 1 else number


def show_number(number: Number) -> str:
    """Write a number as a decimal where that is exact, else as a fraction."""
    if number.denominator == 1:
        return digits_of(number.numerator)
    for places in range(1, 40):
        scaled = abs(number) * 10**places
        if scaled.denominator == 1:
            digits = digits_of(scaled.numerator).rjust(places + 1, "0")
            return f"{'-' if number < 0 else ''}{digits[:-places]}.{digits[-places:]}"
    return f"{digits_of(number.numerator)}/{digits_of(number.denominator)}"


def digits_of(number: int) -> str:
    """As `str`, which refuses a number of more than 4,300 digits."""
    return str(number if number.bit_length() < 10_000 else Decimal(number))
