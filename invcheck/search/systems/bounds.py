"""Which queues cannot overflow, by counting.

However the moves are ordered, each object is in one state and no message is taken more often than
it is sent. If no counts of the moves that allow this overfill a queue, no run does.
"""

from collections import defaultdict
from collections.abc import Mapping

from invcheck.search.systems.graph import Graph
from logic.fold import all_of, any_of, linear_term
from logic.solver import Solver
from logic.sorts import REAL, Number
from logic.terms import ZERO, App, Const, Term, Var

_MOST_MOVES = 3_000


def may_overflow(graph: Graph, solver: Solver) -> list[int]:
    """The seats for which counting does not rule it out.

    `graph` must be finished, so that it has seen every move that can come before an overflow.

    It has seen only one order of the senders to a queue that gets one message. So whose message a
    move takes is trusted only if no such queue can hold two, as the first race would make it.
    """
    if len(graph.moves) > _MOST_MOVES:
        return list(range(len(graph.stepping.stations)))
    unordered = {seat for seat, messages in graph.shared_queues().items() if messages == 1}
    doubtful = _may_exceed(graph, solver, dict.fromkeys(unordered, 1), by_sender=True)
    if unordered.isdisjoint(doubtful):
        return doubtful
    return _may_exceed(graph, solver, {}, by_sender=False)


def _may_exceed(
    graph: Graph, solver: Solver, lengths: Mapping[int, int], *, by_sender: bool
) -> list[int]:
    """The seats whose queue may be longer than its capacity, or than `lengths` says."""
    stepping = graph.stepping
    held: dict[object, dict[Term, Number]] = defaultdict(lambda: defaultdict(int))
    queued: dict[int, dict[Term, Number]] = defaultdict(lambda: defaultdict(int))
    counts = [Var(f"count{at}", REAL) for at in range(len(graph.moves))]
    for count, (seat, move) in zip(counts, graph.moves, strict=True):
        held[seat, move.before][count] -= 1
        held[seat, move.after][count] += 1
        changes = [(e.seat, e.event, 1) for e in move.effects if e.kind == "send"]
        for owner, event, change in (*changes, *([(seat, move.takes, -1)] if move.takes else [])):
            heard = stepping.stations[owner].heard(event)
            for form in dict.fromkeys((event, heard) if by_sender else (heard,)):
                held[owner, form][count] += change
            queued[owner][count] += change
    first = {(seat, station.state) for seat, station in enumerate(graph.stations(0))}
    facts = [App(">=", (count, ZERO)) for count in counts]
    facts += [
        App(">=", (linear_term(terms, int(key in first)), ZERO)) for key, terms in held.items()
    ]
    full = {
        seat: App(">=", (linear_term(terms, 0), Const(lengths.get(seat, stepping.capacity) + 1)))
        for seat, terms in queued.items()
    }

    doubtful: list[int] = []
    while open_seats := [seat for seat in full if seat not in doubtful]:
        model = solver.sample(all_of([*facts, any_of(full[seat] for seat in open_seats)]), counts)
        if not isinstance(model, dict):
            return doubtful if model is False else list(full)
        doubtful += [seat for seat in open_seats if solver.holds(full[seat], model)] or open_seats
    return doubtful
