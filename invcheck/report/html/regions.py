"""Where S and I hold, along one number or over two. Every test of a point is exact.

The boundaries of linear comparisons cut the view into cells, in each of which S and I keep their
truth. Where a boundary is curved, a fine grid stands in for it.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations, pairwise, product
from math import ceil, floor
from typing import NamedTuple

from logic.fold import linear_form
from logic.terms import COMPARISONS, App, Term, Var, subterms

Point = tuple[Fraction, ...]
Line = tuple[Fraction, ...]
"""A coefficient for each axis and then a constant, whose sum is zero on the line."""

_GRID = {1: 240, 2: 56}
_HALF = Fraction(1, 2)


class Axis(NamedTuple):
    """`marks` are the values at which a boundary crosses it squarely. `sights` are others that
    it was stretched to show."""

    variable: Var
    low: Fraction
    high: Fraction
    marks: tuple[Fraction, ...]
    sights: tuple[Fraction, ...]

    @property
    def whole(self) -> bool:
        return self.variable.sort.kind == "int"


class Cell(NamedTuple):
    """An area, a stretch of a boundary or a single point, with the point that speaks for it."""

    corners: tuple[Point, ...]
    sample: Point


class View(NamedTuple):
    """A `sampled` one may miss what is smaller than its grid."""

    axes: tuple[Axis, ...]
    areas: list[Cell]
    edges: list[Cell]
    sampled: bool


def view(terms: Sequence[Term], variables: Sequence[Var], point: Point) -> View:
    """Cut up a view that shows every boundary, and the `point` if there is one."""
    found = list(_boundaries(terms, variables))
    lines = list(dict.fromkeys(filter(None, found)))
    curved = None in found
    slanted = [line for line in lines if len(line) == 3 and line[0] and line[1]]
    sights = [point] if point else []
    if slanted:
        sights += filter(None, (_crossing(*pair) for pair in combinations(lines, 2)))
        sights += [(-c / a, -c / b) for a, b, c in slanted] + [(Fraction(0), Fraction(0))]
    if curved:
        sights += [tuple(-2 * v for v in point), tuple(2 * v for v in point)] if point else []
        sights += [(Fraction(end),) * len(variables) for end in (-4, 4)]
    axes = tuple(
        _axis(variable, at, [line for line in lines if line not in slanted], sights)
        for at, variable in enumerate(variables)
    )
    if len(axes) == 2 and not curved and not any(axis.whole for axis in axes):
        return View(axes, _polygons(axes, lines), _segments(axes, lines), sampled=False)
    fine = curved or bool(slanted)
    stretches = [_stretches(axis, _GRID[len(axes)] if fine else 1) for axis in axes]
    each_number = all(axis.whole and axis.high - axis.low <= _GRID[len(axes)] for axis in axes)
    areas = [_box(sides) for sides in product(*stretches)]
    edges = [
        _box(sides)
        for at, axis in enumerate(axes)
        if not axis.whole
        for sides in product(*stretches[:at], [(m, m, m) for m in axis.marks], *stretches[at + 1 :])
    ]
    return View(axes, areas, edges, sampled=fine and not each_number)


def _boundaries(terms: Sequence[Term], variables: Sequence[Var]) -> Iterator[Line | None]:
    """The boundary of each comparison of numbers, or `None` for one that is not straight."""
    for term in subterms(*terms):
        if isinstance(term, App) and term.op in COMPARISONS and term.args[0].sort.numeric:
            factors, constant = linear_form(App("+", (term.args[0], App("neg", term.args[1:]))))
            if factors.keys() - variables:
                yield None
            elif factors:
                line = [*(factors.get(each, 0) for each in variables), constant]
                scale = next(filter(None, line))
                yield tuple(Fraction(each) / scale for each in line)


def _axis(variable: Var, at: int, square: list[Line], sights: list[Point]) -> Axis:
    marks = sorted({-line[-1] / line[at] for line in square if line[at]})
    seen = [*marks, *(sight[at] for sight in sights)] or [Fraction(0)]
    low, high = min(seen), max(seen)
    margin = (high - low) / 3 or max(abs(low) / 2, Fraction(1))
    low, high = low - margin, high + margin
    if variable.sort.kind == "int":
        low, high = floor(low) - _HALF, ceil(high) + _HALF
    return Axis(variable, low, high, tuple(marks), tuple(seen[len(marks) :]))


def _stretches(axis: Axis, count: int) -> list[Point]:
    """The start, the end and a value inside, for each of `count` or more pieces of the axis."""
    cuts = {axis.low + (axis.high - axis.low) * step / count for step in range(count + 1)}
    if not axis.whole:
        return [(a, b, (a + b) / 2) for a, b in pairwise(sorted(cuts.union(axis.marks)))]
    cuts = {floor(cut) + _HALF for cut in (*cuts, *axis.marks)}
    cuts |= {ceil(mark) - _HALF for mark in axis.marks}
    return [(a, b, Fraction(floor((a + b) / 2))) for a, b in pairwise(sorted(cuts))]


def _box(sides: Sequence[Point]) -> Cell:
    low, high, sample = zip(*sides, strict=True)
    if len(sides) == 1:
        return Cell((low, high), sample)
    return Cell((low, (high[0], low[1]), high, (low[0], high[1])), sample)


def _polygons(axes: Sequence[Axis], lines: list[Line]) -> list[Cell]:
    polygons = [_box([(axis.low, axis.high, axis.low) for axis in axes]).corners]
    for line in lines:
        polygons = [*_halves(polygon, line) for polygon in polygons]
    return list(map(_cell, polygons))


def _halves(polygon: tuple[Point, ...], line: Line) -> list[tuple[Point, ...]]:
    heights = [line[0] * x + line[1] * y + line[2] for x, y in polygon]
    if min(heights) >= 0 or max(heights) <= 0:
        return [polygon]
    outline = []
    corners = list(zip(polygon, heights, strict=True))
    for (start, here), (end, there) in pairwise([*corners, corners[0]]):
        outline.append((start, here))
        if here * there < 0:
            share = here / (here - there)
            cut = tuple(a + (b - a) * share for a, b in zip(start, end, strict=True))
            outline.append((cut, Fraction(0)))
    return [tuple(at for at, height in outline if height * side >= 0) for side in (1, -1)]


def _segments(axes: Sequence[Axis], lines: list[Line]) -> list[Cell]:
    """Each boundary in the pieces that the others cut it into, and the points where they meet."""
    across, up = axes
    one, zero = Fraction(1), Fraction(0)
    frame: list[Line] = [(one, zero, -end) for end in (across.low, across.high)]
    frame += [(zero, one, -end) for end in (up.low, up.high)]
    cells = []
    for line in lines:
        stops = filter(None, {_crossing(line, other) for other in (*lines, *frame)})
        inside = sorted(
            at for at in stops if across.low <= at[0] <= across.high and up.low <= at[1] <= up.high
        )
        cells += [_cell(ends) for ends in pairwise(inside)] + [_cell((p,)) for p in inside[1:-1]]
    return list(dict.fromkeys(cells))


def _crossing(first: Line, second: Line) -> Point | None:
    (a, b, c), (d, e, f) = first, second
    determinant = a * e - b * d
    return ((b * f - c * e) / determinant, (c * d - a * f) / determinant) if determinant else None


def _cell(corners: tuple[Point, ...]) -> Cell:
    centre = (sum(along, Fraction(0)) / len(corners) for along in zip(*corners, strict=True))
    return Cell(corners, tuple(centre))
