"""Taking a transition: exits from the inside out, its effect, and entries from the outside in."""

from collections.abc import Sequence
from functools import partial

from invcheck.model.machine import TOP
from invcheck.semantics.machine.chart import HISTORIES, Region, Segment
from invcheck.semantics.machine.effects import perform, raise_event
from invcheck.semantics.machine.moments import Occurrence, TooComplex
from invcheck.semantics.machine.orders import in_any_order, in_order
from invcheck.semantics.machine.progress import BRANCHING, READ, Progress
from invcheck.semantics.machine.routes import COMPLETION
from invcheck.semantics.machine.selection import read_guard
from logic.fold import any_of
from logic.limits import make_room
from logic.terms import variables_in

_MOST_HOPS = 400


def take(progress: Progress, segment: Segment) -> list[Progress]:
    ways = empty(progress, segment.regions)
    ways = [*act(way, segment) for way in ways]
    return [*arrive(way, segment) for way in ways]


def act(progress: Progress, segment: Segment) -> list[Progress]:
    progress.arrows = (*progress.arrows, *segment.arrows)
    if len(segment.effects) == 1:
        return perform(progress, segment.effects[0])
    return in_any_order(progress, [partial(perform, actions=each) for each in segment.effects])


def arrive(progress: Progress, segment: Segment) -> list[Progress]:
    targets = tuple(target for target in segment.targets if target != segment.owner)
    return fill(progress, segment.owner, segment.regions, targets)


def empty(progress: Progress, regions: Sequence[Region]) -> list[Progress]:
    states = [progress.current[region] for region in regions if region in progress.current]
    if len(states) == 1:
        return _leave(states[0], progress)
    return in_any_order(progress, [partial(_leave, state) for state in reversed(states)])


def _leave(state: str, progress: Progress) -> list[Progress]:
    chart = progress.stepper.chart
    ways = [progress]
    if chart.regions[state]:
        _remember(progress, state)
        ways = empty(progress, chart.regions[state])
    if actions := chart.vertex[state].exit:
        ways = [*perform(way, actions) for way in ways]
    for way in ways:
        del way.current[chart.place[state]]
        way.exited = (*way.exited, state)
        way.touch(f"@{state}", None)
        if state in way.completed:
            way.completed = tuple(other for other in way.completed if other != state)
    return ways


def _remember(progress: Progress, state: str) -> None:
    """Note what is active in the state, and what this step has left there on its way out."""
    chart = progress.stepper.chart
    for history in chart.histories[state]:
        last = {chart.place[left]: left for left in progress.exited} | progress.current
        regions = chart.regions[state] if chart.on_border(history) else [chart.place[history]]
        inside = [last[region] for region in regions if region in last]
        if not chart.machine.dialect.done_events:
            inside = [each for each in inside if chart.vertex[each].kind != "final"]
        for each in inside if chart.vertex[history].kind == "deep history" else ():
            inside += [last[region] for region in chart.regions[each] if region in last]
        remembered = dict(progress.history) | {history: chart.leaves(tuple(inside))}
        progress.history = tuple(sorted(item for item in remembered.items() if item[1]))


def fill(
    progress: Progress, owner: str, regions: Sequence[Region], targets: tuple[str, ...]
) -> list[Progress]:
    """Enter the targets, and the other regions by default."""
    chart = progress.stepper.chart
    inside: dict[Region, list[str]] = {region: [] for region in regions}
    for target in targets:
        child = chart.child_toward(owner, target)
        if child == target and chart.on_border(target):
            ways = _pass(progress, target)
            return [*fill(way, owner, regions, ()) for way in ways]
        inside.setdefault(chart.place[child], []).append(target)
    if len(inside) == 1:
        return _enter(*inside.popitem(), progress)
    return in_any_order(progress, [partial(_enter, *each) for each in inside.items()])


def _enter(region: Region, targets: list[str], progress: Progress) -> list[Progress]:
    chart = progress.stepper.chart
    owner = region[0]
    if owner != TOP:
        progress.touch(f"@{owner}", READ)
    if region in progress.current or progress.terminated:
        return [progress]
    if owner != TOP and not progress.is_active(owner):
        return [progress]
    if not targets:
        return _by_default(progress, region)
    vertex = chart.vertex[chart.child_toward(owner, targets[0])]
    if vertex.kind not in ("state", "final"):
        return _pass(progress, vertex.id)
    progress.current[region] = vertex.id
    progress.touch(f"@{vertex.id}", None)
    ways = perform(progress, (*vertex.entry, *vertex.do))
    deeper = tuple(t for t in targets if t != vertex.id and chart.encloses(vertex.id, t))
    if deeper or chart.regions[vertex.id]:
        inner = chart.regions[vertex.id]
        ways = [*fill(way, vertex.id, inner, deeper) for way in ways]
    if not chart.regions[vertex.id]:
        for way in ways:
            _complete(way, vertex.id)
    return ways


def _by_default(progress: Progress, region: Region) -> list[Progress]:
    """A region with no `[*]` may start anywhere."""
    chart = progress.stepper.chart
    if initials := chart.initials[region]:
        if len(initials) == 1:
            return _pass(progress, initials[0])
        return [*_pass(progress.copy(), initial) for initial in initials]
    states = [state for state in chart.states_in[region] if chart.vertex[state].kind == "state"]
    starts = states or chart.states_in[region]
    return [*_enter(region, [state], progress.copy()) for state in starts]


def _complete(progress: Progress, state: str) -> None:
    """A leaf has been entered: it completes, or as a final state it may complete its parent."""
    chart = progress.stepper.chart
    vertex = chart.vertex[state]
    if chart.machine.dialect.done_events and vertex.kind == "final":
        _raise_done(progress, vertex.parent)
    if vertex.kind == "final":
        state = vertex.parent
    if state != TOP and progress.is_active(state) and is_complete(progress, state):
        eventless = chart.machine.dialect.eventless
        if not eventless and progress.stepper.routes.of(state).completions:
            progress.completed = (*progress.completed, state)


def is_complete(progress: Progress, state: str) -> bool:
    chart = progress.stepper.chart
    inner = (progress.current.get(region) for region in chart.regions[state])
    return all(each and chart.vertex[each].kind == "final" for each in inner)


def _raise_done(progress: Progress, state: str) -> None:
    chart = progress.stepper.chart

    def done(state: str | None) -> bool:
        regions = chart.regions[state] if state else []
        if len(regions) > 1:
            return all(done(progress.current.get(region)) for region in regions)
        return bool(state and regions) and is_complete(progress, state or TOP)

    if state != TOP:
        raise_event(progress, Occurrence(f"done.state.{chart.vertex[state].name}"))
        outer = chart.vertex[state].parent
        if outer != TOP and len(chart.regions[outer]) > 1 and done(outer):
            raise_event(progress, Occurrence(f"done.state.{chart.vertex[outer].name}"))


def _pass(progress: Progress, pseudostate: str) -> list[Progress]:
    chart = progress.stepper.chart
    vertex = chart.vertex[pseudostate]
    outgoing = chart.outgoing[pseudostate]
    if len(progress.arrows) > _MOST_HOPS + len(chart.vertex):
        raise TooComplex
    make_room(2 * len(progress.arrows))
    if vertex.kind == "terminate" or (vertex.kind == "exitpoint" and vertex.parent == TOP):
        progress.terminated = True
        progress.touch(BRANCHING, None)
        return [progress]
    if progress.plan and chart.arrow(progress.plan[0].arrows[0]).source == pseudostate:
        segment, progress.plan = progress.plan[0], progress.plan[1:]
        return take(progress, segment)
    if vertex.kind in HISTORIES:
        remembered = dict(progress.history).get(pseudostate, ())
        if remembered or not outgoing:
            whole = chart.on_border(pseudostate)
            regions = chart.regions[vertex.parent] if whole else [chart.place[pseudostate]]
            return fill(progress, vertex.parent, regions, remembered)
    if not outgoing:
        return [progress]
    if chart.splits(pseudostate):
        return take(progress, chart.segment(*outgoing))
    return _branch(progress, pseudostate)


def read_early(progress: Progress) -> None:
    """Keep what the guards read that a default entry may come to, as it is before any action."""
    stepper = progress.stepper
    if arrows := stepper.chart.behind_initials:
        tests = [*stepper.routes.guard(at, COMPLETION)[0] for at in arrows]
        variables = variables_in(*(test.term for test in tests))
        progress.earlier = {var: progress.value(var) for var in variables}


def _branch(progress: Progress, pseudostate: str) -> list[Progress]:
    """Take each way on whose guard holds now."""
    stepper = progress.stepper
    vertex = stepper.chart.vertex[pseudostate]
    outgoing = stepper.chart.outgoing[pseudostate]
    if (
        len(outgoing) == 1
        and not stepper.chart.arrow(outgoing[0]).guard
        and vertex.kind != "choice"
    ):
        return take(progress, stepper.chart.segment(outgoing[0]))
    progress.touch(BRANCHING, READ)
    if vertex.kind == "choice" and not progress.renewed:
        progress.renewed = True
        progress.renew()
    guards = [stepper.routes.guard(at, COMPLETION) for at in outgoing]
    conditions = []
    progress.looking_back = outgoing[0] in stepper.chart.behind_initials
    for guard in guards:
        if (condition := read_guard(progress, guard)) is None:
            return []
        conditions.append(condition)
    progress.looking_back = False
    about = [test.term for tests, _ in guards for test in tests]
    if not progress.require(any_of(conditions), "choice-gap", vertex.span, vertex.name, *about):
        return []
    cases = zip(outgoing, map(progress.where, conditions), strict=True)
    return [*take(case, stepper.chart.segment(at)) for at, case in cases if case]


def take_in_phases(progress: Progress, segments: Sequence[Segment]) -> list[Progress]:
    """All exits, then all effects, then all entries, as SCXML has it."""
    chart = progress.stepper.chart

    def position(segment: Segment) -> int:
        return min((chart.order[chart.states_in[r][0]] for r in segment.regions), default=0)

    placed = sorted(segments, key=position)
    exits = [partial(empty, regions=segment.regions) for segment in reversed(placed)]
    effects = [partial(act, segment=segment) for segment in segments]
    return in_order(progress, [*exits, *effects, *(partial(arrive, segment=s) for s in placed)])
