"""Solving by trying values.

Where a variable is only compared with constants, those constants cut its type into cells within
which nothing changes, so one round value from each cell settles the question.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import pairwise
from math import ceil, floor
from typing import NamedTuple

from logic.fold import linear_form, number_of, substitute
from logic.sorts import Number, Sort, Value, exact
from logic.terms import (
    COMPARISONS,
    FALSE,
    TRUE,
    App,
    Const,
    Term,
    Var,
    conjuncts,
    is_connective,
    subterms,
    variables_in,
)

_MOST_LISTED = 32
_WORK = 4_000


class Cell(NamedTuple):
    """The open interval between two cuts, or one cut if they are equal. `None` is infinity."""

    low: Number | None
    high: Number | None
    point: Number


class _GivenUp(Exception):
    pass


def satisfiable(formula: Term) -> bool | None:
    """The answer, if trying values gives it quickly."""
    ties = (part for part in conjuncts(formula) if len(part.variables) > 1)
    if any(isinstance(part, App) and part.op in COMPARISONS for part in ties) and not any(
        var.sort.values(_MOST_LISTED) for var in formula.variables
    ):
        return None
    try:
        return _Search(guessing=False).model(formula) is not None
    except _GivenUp:
        return None


def round_model(formula: Term) -> dict[Var, Value] | None:
    """Round values that satisfy the formula, if a short search finds some."""
    try:
        found = _Search(guessing=True).model(substitute(formula, {}))
    except _GivenUp:
        return None
    plain = {var: var.sort.plainest() for var in variables_in(formula)}
    return None if found is None else plain | found


def round_guesses(var: Var, formula: Term) -> list[Number]:
    """Values worth trying for a number, roundest first."""
    constants = (number_of(term) for term in subterms(formula))
    near = {0, 1, -1, 2, *(c + step for c in constants if c is not None for step in (-1, 0, 1))}
    return sorted(filter(var.sort.admits, near | {var.sort.low or 0}), key=_roundness)


def cuts_of(formula: Term) -> dict[Var, list[Value] | None]:
    """For each variable, the constants it is compared with; `None` if it is used otherwise."""
    cuts: dict[Var, list[Value] | None] = {}
    for atom in _atoms(formula):
        cut = _cut(atom) if len(atom.variables) == 1 else None
        for var in variables_in(atom):
            known = cuts.setdefault(var, [])
            if cut is None or known is None:
                cuts[var] = None
            else:
                known.append(cut)
    return cuts


def cells(sort: Sort, cuts: Sequence[Value]) -> list[Cell]:
    """The cells of a numeric type that hold a value, in rising order."""
    ends = sorted({cut for cut in (*cuts, sort.low, sort.high) if isinstance(cut, int | Fraction)})
    found = []
    for low, high in pairwise([None, *ends, None]):
        found.append(Cell(low, high, _roundest(low, high)))
        if high is not None:
            found.append(Cell(high, high, high))
    return [cell for cell in found if sort.admits(cell.point)]


class _Search:
    def __init__(self, *, guessing: bool):
        self._guessing = guessing
        self._work = _WORK

    def model(self, formula: Term) -> dict[Var, Value] | None:
        if formula is TRUE or formula is FALSE:
            return {} if formula is TRUE else None
        self._spend(formula)
        var, values = self._choices(formula)
        for value in values:
            self._spend(formula)
            rest = self.model(substitute(formula, {var: Const(value, var.sort)}))
            if rest is not None:
                return {var: value} | rest
        return None

    def _spend(self, formula: Term) -> None:
        self._work -= formula.size
        if self._work < 0:
            raise _GivenUp

    def _choices(self, formula: Term) -> tuple[Var, Sequence[Value]]:
        found = cuts_of(formula)
        for var, cuts in found.items():
            if var.sort.numeric and cuts is not None:
                return var, sorted([cell.point for cell in cells(var.sort, cuts)], key=_roundness)
            if (listed := var.sort.values(_MOST_LISTED)) is not None:
                return var, listed
            if cuts is not None:
                texts = sorted({str(cut) for cut in cuts})
                return var, [
                    *texts,
                    "other" if "other" not in texts else f"not {max(texts, key=len)}",
                ]
        if self._guessing and (numbers := [var for var in found if var.sort.numeric]):
            return numbers[0], round_guesses(numbers[0], formula)[:8]
        raise _GivenUp


def _atoms(formula: Term) -> Iterator[Term]:
    pending, seen = [formula], set()
    while pending:
        term = pending.pop()
        if term in seen:
            continue
        seen.add(term)
        if isinstance(term, App) and is_connective(term):
            pending += reversed(term.args)
        else:
            yield term


def _cut(atom: Term) -> Value | None:
    if not isinstance(atom, App) or atom.op not in COMPARISONS:
        return None
    left, right = atom.args if isinstance(atom.args[1], Const) else atom.args[::-1]
    if not left.sort.numeric:
        plain = isinstance(left, Var) and isinstance(right, Const) and left.sort.kind != "map"
        return right.value if plain else None  # type: ignore[union-attr]
    if isinstance(left, Var) and isinstance(right, Const):
        return number_of(right)
    coefficients, constant = linear_form(App("+", (left, App("neg", (right,)))))
    match list(coefficients.items()):
        case [(Var() as var, factor)] if atom.variables == {var}:
            return exact(Fraction(-constant) / factor)
    return None


def _roundest(low: Number | None, high: Number | None) -> Number:
    """The roundest number strictly between the ends."""
    if high is not None and high <= 0:
        return -_roundest(-high, None if low is None else -low)
    if low is None or low < 0:
        return 0
    whole = floor(low) + 1
    if high is None or whole < high:
        return whole
    for scale in (2, 10, 100, 1000):
        if (above := floor(low * scale) + 1) < ceil(high * scale):
            return Fraction(above, scale)
    return Fraction(low + high) / 2


def _roundness(number: Number) -> tuple[bool, bool, Number]:
    return number.denominator != 1, number < 0, max(number, -number)
