"""The picture of S → I: where S holds, where I holds, and where S holds and I does not."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import groupby, product
from operator import itemgetter
from typing import Literal, NamedTuple

from invcheck.model.findings import Values, Zone
from invcheck.report.html.markup import Content, Markup, path, tag
from invcheck.report.html.regions import Axis, Cell, Point, View, view
from logic.evaluation import NeedsSolver, evaluate
from logic.fold import all_of, substitute
from logic.printing import show_value
from logic.sorts import exact
from logic.terms import Const, Quant, Term, Var, conjuncts, subterms, variables_in

MOST_SIZE = 120
"""Of S and I together. The cells grow with the square of the number of comparisons."""
MOST_WORK = 400_000
"""For a whole page, in terms evaluated: about 200 simple plots, or half a second."""

_WORK_OF_A_CELL = 12
_WORK_OF_A_VIEW = 1_500
_LEFT, _TOP, _WIDTH, _HEIGHT, _LANE = 62, 22, 380, 200, 24
_LAYERS = {"s": "S holds", "i": "I holds", "fails": "S holds, I fails"}


_Layers = tuple[str, ...]
_Area = tuple[Cell, _Layers]


class _Edge(NamedTuple):
    """A piece of a boundary at which a layer begins or ends."""

    cell: Cell
    layer: str
    kind: Literal["open", "closed"]


class _Subject(NamedTuple):
    """What one plot shows. Variables that are on no axis are `fixed` at the counter-model."""

    premise: Term
    goal: Term
    variables: tuple[Var, ...]
    fixed: Values
    point: Point


class Plotter:
    """Draws the plots of one page, until they have had their share of the time."""

    def __init__(self) -> None:
        self._work = 0
        self._drawn: dict[object, Content] = {}

    def plot(self, zone: Zone, values: Values | None) -> Content:
        values = _by_variable(zone, values or {})
        key = zone.predicate, zone.goal, *values.items()
        if key not in self._drawn:
            subject = _subject(zone, values)
            self._drawn[key] = subject and self._figure(subject)
        return self._drawn[key]

    def _figure(self, subject: _Subject) -> Content:
        if self._work > MOST_WORK:
            return tag("p.aside", "This page has too many plots. Check fewer files for this one.")
        terms = subject.premise, subject.goal
        seen = view(terms, subject.variables, subject.point)
        cells = (*seen.areas, *seen.edges)
        self._work += _WORK_OF_A_VIEW + len(cells) * (_WORK_OF_A_CELL + sum(t.size for t in terms))
        try:
            layers = [_layers_at(subject, cell.sample) for cell in cells]
        except NeedsSolver:
            return None
        areas = list(zip(seen.areas, layers, strict=False))
        edges = _edges(seen.edges, layers[len(areas) :], areas)
        draw = _lanes if len(seen.axes) == 1 else _plane
        height = _HEIGHT if len(seen.axes) == 2 else _LANE * len(_LAYERS)
        picture = tag(
            "svg",
            tag("rect.ground", x=_LEFT, y=_TOP, width=_WIDTH, height=height),
            draw(seen, areas, edges),
            _scales(seen, subject.point, height),
            viewBox=path(0, 0, _LEFT + _WIDTH + 18, _TOP + height + 38),
            role="img",
            aria_label=f"S and I over {' and '.join(v.name for v in subject.variables)}",
        )
        return tag("figure.plot", picture, _caption(subject, seen))


def _by_variable(zone: Zone, values: Values) -> Values:
    """A counter-model says `room.x` even where the zone, which reads only `room`, says `x`."""
    names = {each.name for each in zone.predicate.variables | zone.goal.variables}
    found = {}
    for full in filter(values.__contains__, zone.counter_model or values):
        endings = (full.split(".", at)[-1] for at in range(full.count(".") + 1))
        if name := next(filter(names.__contains__, endings), None):
            found[name] = values[full]
    return found


def _subject(zone: Zone, values: Values) -> _Subject | None:
    goal = zone.goal
    premise = _bearing_on(goal, zone.predicate)
    numbers = [each for each in variables_in(goal) if each.sort.numeric]
    if not 1 <= len(numbers) <= 2 or premise.size + goal.size > MOST_SIZE:
        return None
    if any(isinstance(term, Quant) for term in subterms(premise, goal)):
        return None
    everything = variables_in(goal, premise)
    if len(related := [each for each in everything if each.sort.numeric]) == 2:
        numbers = related
    others = [each for each in everything if each not in numbers]
    if not all(each.name in values for each in others):
        return None
    at = [values.get(each.name) for each in numbers]
    point = tuple(Fraction(each) for each in at if isinstance(each, int | Fraction))
    fixed = {each.name: values[each.name] for each in others}
    constants = {each: Const(fixed[each.name], each.sort) for each in others}
    premise, goal = substitute(premise, constants), substitute(goal, constants)
    return _Subject(premise, goal, tuple(numbers), fixed, point if len(point) == len(at) else ())


def _bearing_on(goal: Term, premise: Term) -> Term:
    """The conjuncts of S that share variables with I, directly or through each other."""
    parts, reached = conjuncts(premise), goal.variables
    while True:
        bearing = [part for part in parts if not part.variables.isdisjoint(reached)]
        before, reached = reached, reached.union(*[part.variables for part in bearing])
        if reached == before:
            return all_of(bearing)


def _layers_at(subject: _Subject, point: Point) -> _Layers:
    values = {v.name: exact(at) for v, at in zip(subject.variables, point, strict=True)}
    try:
        s, i = evaluate(subject.premise, values), evaluate(subject.goal, values)
    except ZeroDivisionError:
        return ()
    return tuple(name for name, holds in zip(_LAYERS, (s, i, s and not i), strict=True) if holds)


def _edges(cells: Sequence[Cell], layers: Sequence[_Layers], areas: Sequence[_Area]) -> list[_Edge]:
    touching: dict[Point, set[int]] = defaultdict(set)
    for at, (cell, _) in enumerate(areas if cells else ()):
        for corner in cell.corners:
            touching[corner].add(at)
    edges = []
    for cell, own in zip(cells, layers, strict=True):
        beside = [areas[at][1] for at in set.intersection(*[touching[c] for c in cell.corners])]
        for layer in _LAYERS:
            if any((layer in other) != (layer in own) for other in beside):
                edges.append(_Edge(cell, layer, "closed" if layer in own else "open"))
    return edges


def _lanes(seen: View, areas: Sequence[_Area], edges: Sequence[_Edge]) -> Iterator[Markup]:
    """One bar for each layer. A full dot at its end belongs to it, and a hollow one does not."""
    middles = {layer: _TOP + _LANE * (lane + 0.5) for lane, layer in enumerate(_LAYERS)}
    for (layer, y), name in zip(middles.items(), ("S", "I", "S ∧ ¬I"), strict=True):
        yield tag("text.end", name, x=_LEFT - 8, y=y + 4)
        for holds, run in groupby([(layer in on, cell) for cell, on in areas], key=itemgetter(0)):
            xs = [_x(seen, corner) for _, cell in run for corner in cell.corners]
            if holds:
                yield tag(f"rect.bar.{layer}", x=xs[0], y=y - 7, width=xs[-1] - xs[0], height=14)
    for cell, layer, kind in edges:
        yield tag(f"circle.{kind}.{layer}", cx=_x(seen, cell.sample), cy=middles[layer], r=4)


def _plane(seen: View, areas: Sequence[_Area], edges: Sequence[_Edge]) -> Iterator[Markup]:
    """A solid edge belongs to its region, and a dashed one does not."""

    def line(corners: Iterable[Point]) -> str:
        return path("M", *[along(seen, corner) for corner in corners for along in (_x, _y)])

    for layer in _LAYERS:
        shapes = _stacked([cell.corners for cell, layers in areas if layer in layers])
        yield tag(f"path.area.{layer}", d="".join(map(line, shapes)))
    for layer, kind in product(_LAYERS, ("closed",) if seen.sampled else ("open", "closed")):
        found = [cell.corners for cell, *look in edges if look == [layer, kind]]
        strokes = [line((min(c), max(c))) for c in found if kind == "closed" or len(c) > 1]
        yield tag(f"path.edge.{kind}.{layer}", d="".join(strokes))


def _stacked(shapes: list[tuple[Point, ...]]) -> list[tuple[Point, ...]]:
    """Join each box to the one below it, which keeps a grid's path short."""
    joined: list[tuple[Point, ...]] = []
    for shape in shapes:
        if joined and len(shape) == 4 and joined[-1][:1:-1] == shape[:2]:
            joined[-1] = (*joined[-1][:2], *shape[2:])
        else:
            joined.append(shape)
    return joined


def _scales(seen: View, point: Point, height: int) -> Iterator[Markup]:
    bottom, across = _TOP + height, seen.axes[0]
    for value in _ticks(across, point[:1], _WIDTH, lambda label: 7 * len(label) + 6):
        x = _x(seen, (value,))
        yield tag("path.tick", d=path("M", x, _TOP, "V", bottom + 4))
        yield tag("text.middle", _short(value), x=x, y=bottom + 16)
    yield tag("text.middle.name", across.variable.name, x=_LEFT + _WIDTH / 2, y=bottom + 33)
    for up in seen.axes[1:]:
        for value in _ticks(up, point[1:], _HEIGHT, lambda _: 14):
            y = _y(seen, (value, value))
            yield tag("path.tick", d=path("M", _LEFT - 4, y, "H", _LEFT + _WIDTH))
            yield tag("text.end", _short(value), x=_LEFT - 7, y=y + 4)
        yield tag("text.name", up.variable.name, x=_LEFT - 14, y=_TOP - 8)
    if point:
        y = _y(seen, point) if len(point) == 2 else bottom - _LANE / 2
        yield _diamond(_x(seen, point), y)


def _ticks(axis: Axis, point: Point, length: int, room: Callable[[str], int]) -> list[Fraction]:
    """The point, the boundaries, the origin and the crossings, as far as their labels have room."""
    ticks: dict[Fraction, tuple[float, float]] = {}
    for value in dict.fromkeys((*point, *axis.marks, Fraction(0), *axis.sights)):
        if axis.low <= value <= axis.high:
            at, half = length * _share(axis, value), room(_short(value)) / 2
            if all(abs(at - other) > half + its_half for other, its_half in ticks.values()):
                ticks[value] = at, half
    return list(ticks)


def _caption(subject: _Subject, seen: View) -> Markup:
    def key(shape: Markup, meaning: str) -> Markup:
        return tag("span.key", tag("svg", shape, viewBox="0 0 16 16", aria_hidden="true"), meaning)

    keys = [key(tag(f"rect.bar.{n}", width=16, height=16), text) for n, text in _LAYERS.items()]
    if subject.point:
        keys.append(key(_diamond(8, 8), "counter-model"))
    remarks = [f"{name} = {show_value(value)}" for name, value in subject.fixed.items()]
    remarks = [f"at {', '.join(remarks)}"] if remarks else []
    remarks += ["sampled on a grid"] if seen.sampled else []
    return tag("figcaption", keys, [tag("span.key", remark) for remark in remarks])


def _diamond(x: float, y: float) -> Markup:
    return tag("path.point", d=path("M", x, y - 7, "l 7 7 -7 7 -7 -7 Z"))


def _short(value: Fraction) -> str:
    text = show_value(exact(value))
    return text if len(text) <= 8 or abs(value) > 10**300 else f"{float(value):.3g}"


def _share(axis: Axis, value: Fraction) -> float:
    return float((value - axis.low) / (axis.high - axis.low))


def _x(seen: View, point: Point) -> float:
    return _LEFT + _WIDTH * _share(seen.axes[0], point[0])


def _y(seen: View, point: Point) -> float:
    return _TOP + _HEIGHT * (1 - _share(seen.axes[1], point[1]))
