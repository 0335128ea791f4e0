"""The run that leads to a state of a system's graph."""

from collections import defaultdict, deque
from itertools import pairwise

from invcheck.model.findings import Step
from invcheck.search.replay import folded
from invcheck.search.systems.graph import Graph
from invcheck.search.systems.stepping import Happening, Incident


def run_to(graph: Graph, index: int, incident: Incident | None = None) -> tuple[Step, ...]:
    """The steps to the state, and then the one in which the incident happens."""
    path = [index]
    while graph.parents[path[-1]] >= 0:
        path.append(graph.parents[path[-1]])
    happenings = [
        next(each for each, after in graph.happenings(source) if after == graph.states[target])
        for source, target in pairwise(path[::-1])
    ]
    if incident:
        happenings += [each for each, _ in graph.happenings(index) if incident in each.incidents][
            :1
        ]
    steps = _told(graph, happenings)
    if incident and incident.kind == "overflow" and happenings and happenings[-1].moved:
        seats = graph.stepping.wiring.seats
        sender = seats[happenings[-1].moved[0][0]].name
        steps.append(Step("message", seats[incident.seat].name, incident.name, sender))
    return folded(steps)


def _told(graph: Graph, happenings: list[Happening]) -> list[Step]:
    """A state does not keep who sent a message unless the machine asks, so work that out again."""
    seats = graph.stepping.wiring.seats
    senders: dict[int, deque[str]] = defaultdict(deque)
    steps = []
    for seat, move in (moved for happening in happenings for moved in happening.moved):
        sender = senders[seat].popleft() if move.takes and senders[seat] else ""
        if move.kind != "narrowed" and (move.kind != "lost" or move.story.text[:1] != ","):
            steps.append(move.story._replace(sender=sender))
        for effect in move.effects:
            if effect.kind == "send":
                senders[effect.seat].append(seats[seat].name)
            elif effect.kind != "lost":
                senders[effect.seat].clear()
                steps.append(
                    Step("message", seats[effect.seat].name, f"«{effect.kind}»", seats[seat].name)
                )
    return steps
