"""A formula as plain ranges, for reading."""

from itertools import groupby

from logic.fold import all_of, any_of, equal, negate, substitute
from logic.pcnf import negation_normal_form
from logic.points import Cell, cells, cuts_of
from logic.solver import Solver
from logic.sorts import Sort
from logic.terms import FALSE, TRUE, App, Const, Term, Var, conjuncts
lazy from logic.symbolic import simplified

_MOST_SIZE = 200
_MOST_READABLE = 40
_MOST_SPLITS = 4


def plain_region(formula: Term, solver: Solver) -> Term | None:
    """A short formula that Z3 confirms to mean the same, if one is found."""
    folded = negation_normal_form(substitute(formula, {}))
    if folded.size > _MOST_SIZE:
        return None
    plain = _by_cells(folded, _MOST_SPLITS)
    if any(var.sort.numeric and not var.sort.bounded for var in _tangled(plain)):
        plain = simplified(plain) or plain
    same = plain is folded or solver.decide(App("!=", (plain, folded))) is False
    return plain if same and plain.size <= _MOST_READABLE else None


def _tangled(formula: Term) -> list[Var]:
    """The variables of a formula that is more than one comparison and not made of ranges."""
    simple = len(conjuncts(formula)) == 1 and len(formula.variables) > 1
    return [] if simple else [var for var, cuts in cuts_of(formula).items() if cuts is None]


def _by_cells(formula: Term, splits: int) -> Term:
    """Split on one variable after another, and join the cells in which the rest is the same."""

    def rest(var: Var, value: Const) -> Term:
        return _by_cells(substitute(formula, {var: value}), splits - 1)

    for var, cuts in cuts_of(formula).items() if splits else ():
        if var.sort.kind == "bool":
            cases = {var: rest(var, TRUE), negate(var): rest(var, FALSE)}
        elif var.sort.numeric and (pieces := _pieces(var.sort, cuts)):
            runs = groupby(pieces, key=lambda cell, var=var: rest(var, Const(cell.point)))  # type: ignore[misc]
            cases = {_range(var, list(run), pieces): same for same, run in runs}
        else:
            continue
        where: dict[Term, list[Term]] = {}
        for case, remainder in cases.items():
            where.setdefault(remainder, []).append(case)
        if len(where) == 1:
            return next(iter(where))
        return any_of(all_of((any_of(some), remainder)) for remainder, some in where.items())
    return formula


def _pieces(sort: Sort, cuts: list | None) -> list[Cell]:  # type: ignore[type-arg]
    if cuts is not None:
        return cells(sort, cuts)
    return [Cell(value, value, value) for value in sort.values(12) or () if isinstance(value, int)]


def _range(var: Var, run: list[Cell], every: list[Cell]) -> Term:
    first, last = run[0], run[-1]
    if first is last and first.low == first.high and first.low is not None:
        return equal(var, Const(first.point))
    ends = []
    if first is not every[0] and first.low is not None:
        ends.append(App(">=" if first.low == first.high else ">", (var, Const(first.low))))
    if last is not every[-1] and last.high is not None:
        ends.append(App("<=" if last.low == last.high else "<", (var, Const(last.high))))
    return all_of(ends)
