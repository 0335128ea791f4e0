"""What can be wrong with a formula."""

from collections.abc import Iterable
lazy from difflib import get_close_matches


class FormulaError(ValueError):
    """A formula cannot be read, or its names and types do not fit."""

    def __init__(self, message: str, *, offset: int | None = None, name: str = "", hint: str = ""):
        super().__init__(message)
        self.message = message
        self.offset = offset
        self.name = name
        self.hint = hint


class UnknownName(FormulaError):
    """A formula uses a name that nothing declares."""


class PastLimit(FormulaError):
    """A formula is too long or too deep to be read."""


class DivisionByZero(ZeroDivisionError):
    """A formula has no value, because a divisor that it needs is zero."""


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """Suggest the nearest known name, or nothing if none is near."""
    by_spelling = {candidate.casefold(): candidate for candidate in sorted(known)}
    nearest = get_close_matches(name.casefold(), by_spelling, n=1)
    return f"did you mean `{by_spelling[nearest[0]]}`?" if nearest else ""
