"""Which routes fire together. All their guards are read before any action runs."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from invcheck.semantics.machine.chart import Chart
from invcheck.semantics.machine.moments import TooComplex
from invcheck.semantics.machine.orders import MOST_WAYS
from invcheck.semantics.machine.progress import Progress
from invcheck.semantics.machine.routes import Route, Test
from logic.fold import all_of, any_of, negate
from logic.terms import FALSE, TRUE, Term

Selection = tuple[Progress, tuple[Route, ...]]


def bind(progress: Progress, names: Sequence[str]) -> None:
    """Give the event's arguments the names that one transition has for them."""
    if names and progress.event:
        progress.arguments = dict(zip(names, progress.event.args, strict=False))


def read_guard(
    progress: Progress, guard: tuple[tuple[Test, ...], bool], reached: Term = TRUE
) -> Term | None:
    """The guard's value, or `None` if it always divides by zero when it is `reached`."""
    tests, holds = guard
    values = []
    for test in tests:
        own = progress.arguments
        bind(progress, test.parameters)
        if not progress.require_defined(test.term, test.source, negate(reached)):
            return None
        value = progress.read(test.term)
        values.append(value if holds else negate(value))
        if test.parameters:
            progress.arguments = own
    return values[0] if len(values) == 1 else all_of(values)


def _condition(progress: Progress, route: Route) -> Term | None:
    if not all(map(progress.is_active, route.also_active)):
        return FALSE
    bind(progress, route.trigger.parameters)
    condition: Term = TRUE
    for guard in route.guards:
        if (value := read_guard(progress, guard, condition)) is None:
            return None
        condition = value if condition is TRUE else all_of((condition, value))
    return condition


def select(
    progress: Progress, routes: Sequence[Route], deferring: Sequence[str] = ()
) -> list[Selection]:
    """Each largest set of enabled routes that do not conflict; the empty one where none is.

    An event enables nothing if only states around one that is `deferring` would take it.
    """
    enabled: list[tuple[Route, Term]] = []
    for route in routes:
        if (condition := _condition(progress, route)) is None:
            return []
        if condition is not FALSE:
            enabled.append((route, condition))
    chart = progress.stepper.chart
    for state in deferring:
        overriding = any_of(c for route, c in enabled if not chart.encloses(route.source, state))
        enabled = [(route, all_of((own, overriding))) for route, own in enabled]
        enabled = [each for each in enabled if each[1] is not FALSE]
    if not enabled or (len(enabled) == 1 and enabled[0][1] is TRUE):
        return [(progress, tuple(route for route, _ in enabled))]
    if chart.machine.dialect.document_order:
        return _first_written(progress, enabled)
    unbeaten = [
        (
            route,
            all_of(
                [own, *(negate(c) for r, c in enabled if chart.encloses(route.source, r.source))]
            ),
        )
        for route, own in enabled
    ]
    return _largest_sets(progress, [each for each in unbeaten if each[1] is not FALSE])


def _claim(progress: Progress, route: Route) -> set[str]:
    """The states that the route leaves or needs."""
    chart = progress.stepper.chart
    regions = [*segment.regions for segment in route.segments]
    left = [progress.current[region] for region in regions if region in progress.current]
    for state in left:
        left += [progress.current[r] for r in chart.regions[state] if r in progress.current]
    return {*left} if chart.machine.dialect.document_order else {route.source, *left}


class _Picking(NamedTuple):
    """A set of routes in the making. Those `left_out` conflict with none that is `taken` so far."""

    way: Progress
    taken: tuple[int, ...] = ()
    left_out: tuple[int, ...] = ()


def _largest_sets(progress: Progress, enabled: list[tuple[Route, Term]]) -> list[Selection]:
    """A route may be left out only if it is disabled, or conflicts with one that is taken.

    That is known once its last rival has been decided. Wide routes go first, so that it is known
    early, and twenty regions do not make a million half-made sets.
    """
    claimed = sorted(((_claim(progress, r), r, c) for r, c in enabled), key=lambda x: -len(x[0]))
    claims, routes, conditions = zip(*claimed, strict=True) if claimed else ((), (), ())
    rivals = [{at for at, other in enumerate(claims) if claim & other} for claim in claims]

    def choices(picking: _Picking, at: int) -> Iterator[_Picking]:
        way, taken, left_out = picking
        if rivals[at].intersection(taken):
            yield picking
            return
        if case := way.where(conditions[at]):
            yield _Picking(case, (*taken, at), tuple(o for o in left_out if o not in rivals[at]))
        yield _Picking(way, taken, (*left_out, at))

    def justified(picking: _Picking, at: int) -> _Picking | None:
        way, taken, left_out = picking
        unexcused = any_of(conditions[other] for other in left_out if max(rivals[other]) == at)
        case = way if unexcused is FALSE else way.where(negate(unexcused))
        pending = tuple(other for other in left_out if max(rivals[other]) > at)
        return _Picking(case, taken, pending) if case else None

    pickings = [_Picking(progress)]
    for at in range(len(routes)):
        following = (justified(each, at) for picking in pickings for each in choices(picking, at))
        pickings = list(filter(None, following))
        if len(pickings) > MOST_WAYS:
            raise TooComplex
    return [(way, tuple(routes[at] for at in taken)) for way, taken, _ in pickings]


def _first_written(progress: Progress, enabled: list[tuple[Route, Term]]) -> list[Selection]:
    cases: list[tuple[Progress, list[Route]]] = [(progress, [])]
    for route, condition in enabled:
        split = (
            (way.where(case), [*true, route] if case is condition else true)
            for way, true in cases
            for case in (condition, negate(condition))
        )
        cases = [(way, true) for way, true in split if way]
        if len(cases) > MOST_WAYS:
            raise TooComplex
    return [(way, _preempted(way, progress.stepper.chart, true)) for way, true in cases]


def _preempted(progress: Progress, chart: Chart, routes: list[Route]) -> tuple[Route, ...]:
    """Each leaf offers its innermost first route. An earlier offer wins, unless it is outer."""
    active = tuple(sorted(progress.current.values(), key=chart.order.__getitem__))
    kept: list[Route] = []
    for leaf in chart.leaves(active):
        offers = (r for state in (*chart.path(leaf)[::-1], "") for r in routes if r.source == state)
        if (offer := next(offers, None)) is None or offer in kept:
            continue
        claim = _claim(progress, offer)
        rivals = [route for route in kept if not claim.isdisjoint(_claim(progress, route))]
        if all(chart.encloses(rival.source, offer.source) for rival in rivals):
            kept = [*(route for route in kept if route not in rivals), offer]
    return tuple(kept)
