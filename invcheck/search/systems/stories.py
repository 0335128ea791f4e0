"""The run that leads to a state of a system's graph."""

from collections import defaultdict, deque
from itertools import pairwise

from invcheck.model.findings import Step
from invcheck.search.folding import folded
from invcheck.search.systems.graph import Graph
from invcheck.search.systems.locals import STARTING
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
        every = (each for each, _ in graph.happenings(index))
        happenings.append(next(each for each in every if incident in each.incidents))
    steps = _told(graph, happenings)
    if len({step.lifeline for step in steps if step.kind != "message"}) < 2:
        steps[:0] = _starts(graph)  # A report leaves out the names from a run of one object.
    if incident and incident.kind == "overflow":
        seats = graph.stepping.wiring.seats
        sender = seats[happenings[-1].moved[0][0]].name
        steps.append(Step("message", seats[incident.seat].name, incident.name, sender))
    return folded(steps)


def _starts(graph: Graph) -> list[Step]:
    """The starts that came before the search's first state."""
    return [
        own.locals.moves(STARTING, None).moves[0].story
        for own, station in zip(graph.stepping.stations, graph.stations(0), strict=True)
        if station.state > STARTING
    ]


def _told(graph: Graph, happenings: list[Happening]) -> list[Step]:
    """A state does not keep who sent a message unless the machine asks, so work that out again."""
    seats = graph.stepping.wiring.seats
    senders: dict[int, deque[str]] = defaultdict(deque)
    steps = []
    for seat, move in (moved for happening in happenings for moved in happening.moved):
        sender = senders[seat].popleft() if move.takes and senders[seat] else ""
        if move.kind != "narrowed" and (move.kind != "lost" or move.drops):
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
