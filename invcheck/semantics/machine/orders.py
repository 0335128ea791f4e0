"""Regions act in any order. Only the orders that can differ are tried."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile

from invcheck.semantics.machine.moments import Output, TooComplex
from invcheck.semantics.machine.progress import BRANCHING, READ, Progress, Touches

Task = Callable[[Progress], list[Progress]]

MOST_WAYS = 4_096


def in_order(progress: Progress, tasks: Sequence[Task]) -> list[Progress]:
    ways = [progress]
    for task in tasks:
        ways = [*task(way) for way in ways]
        if len(ways) > MOST_WAYS:
            raise TooComplex
    return ways


def in_any_order(progress: Progress, tasks: Sequence[Task]) -> list[Progress]:
    """Run each task whole."""
    if len(tasks) < 2 or progress.stepper.chart.machine.dialect.document_order:
        return in_order(progress, tasks)
    trials = [_trial(progress, task) for task in tasks]
    tangled = _tangled([touches for touches, _ in trials])
    speaking = {at for at, (_, speaks) in enumerate(trials) if speaks}
    loose = set() if speaking & tangled or len(speaking) < 2 else speaking
    if speaking & tangled:
        tangled |= speaking
    first = [task for at, task in enumerate(tasks) if at not in tangled and at not in loose]
    group = len(progress.outputs) + 1
    turns = [_as_turn(tasks[at], group, turn) for turn, at in enumerate(sorted(loose))]
    ways = in_order(progress, [*first, *turns])
    return _in_every_order(ways, [tasks[at] for at in sorted(tangled)])


def _trial(progress: Progress, task: Task) -> tuple[Touches, bool]:
    """What the task touches if it goes first, and whether it has outputs."""
    twin = progress.copy()
    touches: Touches = set()
    twin.touches = touches
    faults = len(progress.world.faults)
    speaks = any(len(way.outputs) > len(progress.outputs) for way in task(twin))
    del progress.world.faults[faults:]
    return touches, speaks


def _tangled(footprints: list[Touches]) -> set[int]:
    """The tasks whose order may matter.

    If one of them branches, it may touch other things when it runs later, so then all count.
    """
    uses: dict[str, list[tuple[int, object]]] = defaultdict(list)
    for at, touches in enumerate(footprints):
        for name, how in touches:
            uses[name].append((at, how))
    clashes = [
        {at for at, _ in used}
        for used in uses.values()
        if len({at for at, _ in used}) > 1 and (len({how for _, how in used}) > 1 or not used[0][1])
    ]
    tangled: set[int] = set().union(*clashes)
    if any((BRANCHING, READ) in footprints[at] for at in tangled):
        return set(range(len(footprints)))
    return tangled


def _as_turn(task: Task, group: int, turn: int) -> Task:
    def marked(progress: Progress) -> list[Progress]:
        before = len(progress.outputs)
        ways = []
        for way in task(progress):
            for outputs in every_order(way.outputs[before:]):
                twin = way.copy()
                own = (output._replace(group=group, turn=turn) for output in outputs)
                twin.outputs = (*way.outputs[:before], *own)
                ways.append(twin)
        return ways

    return marked


def _in_every_order(ways: list[Progress], tasks: list[Task]) -> list[Progress]:
    layer = [(frozenset(range(len(tasks))), way) for way in ways]
    for _ in tasks:
        distinct: dict[object, tuple[frozenset[int], Progress]] = {}
        for left, way in layer:
            for at in sorted(left):
                for after in tasks[at](way.copy()):
                    key = left - {at}, after.moment(), frozenset(after.facts), after.outputs
                    distinct.setdefault((*key, frozenset(after.arrows)), (left - {at}, after))
            if len(distinct) > MOST_WAYS:
                raise TooComplex
        layer = list(distinct.values())
    return [way for _, way in layer]


def with_a_first(outputs: tuple[Output, ...]) -> list[tuple[Output, ...]]:
    """The outputs arranged in each way that fixes which comes first."""
    if not outputs or not outputs[0].group:
        return [outputs]
    loose = tuple(takewhile(lambda output: output.group == outputs[0].group, outputs))
    return [
        (
            *(output._replace(group=0, turn=0) for output in loose if output.turn == turn),
            *(output for output in loose if output.turn != turn),
            *outputs[len(loose) :],
        )
        for turn in dict.fromkeys(output.turn for output in loose)
    ]


def every_order(outputs: tuple[Output, ...]) -> Iterator[tuple[Output, ...]]:
    at = next((at for at, output in enumerate(outputs) if output.group), None)
    if at is None:
        yield outputs
        return
    orders = (rest for start in with_a_first(outputs[at:]) for rest in every_order(start))
    for count, rest in enumerate(orders):
        if count > MOST_WAYS:
            raise TooComplex
        yield (*outputs[:at], *rest)
