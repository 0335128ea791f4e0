"""The queue of deferred events.

Equal events in a row are counted, so that a loop which defers one more in each turn changes a
number, on which induction works, and not the shape of the state.
"""

from collections.abc import Iterator

from invcheck.semantics.machine.moments import Occurrence, TooComplex
from invcheck.semantics.machine.progress import Progress
from logic.fold import fold, negate, number_of
from logic.sorts import Number
from logic.terms import ONE, Const, variables_in

Queue = tuple[Occurrence, ...]

_MOST_DEFERRED = 1_000


def length_of(queue: Queue) -> Number:
    """How many events it is known to hold."""
    return sum(number_of(event.copies) or 1 for event in queue)


def deferring_too(queue: Queue, event: Occurrence) -> Queue:
    if queue and queue[-1]._replace(copies=ONE) == event and not variables_in(*event.args):
        return *queue[:-1], event._replace(copies=fold("+", (queue[-1].copies, ONE)))
    if len(queue) >= _MOST_DEFERRED:
        raise TooComplex(f"more than {_MOST_DEFERRED:,} events can be deferred at once")
    return *queue, event


def recalling(progress: Progress, queue: Queue, at: int) -> Iterator[Progress]:
    """The ways with one event out of the queue at this place, and under way."""
    event = queue[at]._replace(copies=ONE)
    progress.event, progress.cause = event, event.name
    if (copies := queue[at].copies) is ONE:
        progress.deferred = queue[:at] + queue[at + 1 :]
        yield progress
        return
    several = fold(">", (copies, Const(2)))
    for condition, left in ((negate(several), ONE), (several, fold("+", (copies, Const(-1))))):
        if way := progress.where(condition):
            way.deferred = *queue[:at], event._replace(copies=left), *queue[at + 1 :]
            yield way
