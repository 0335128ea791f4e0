"""A search that follows one move alone, wherever that move can go first without loss.

It must be all that its object can do whatever else arrives, no invariant may tell, and it may send
only to queues whose order is not *contested*: they have one sender, or get one message only. Which
queues those are is assumed, and then checked against the moves that the search has seen. The first
send that breaks the assumption is always among them, as up to that send the assumption held.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial
from operator import getitem

from invcheck.search.systems.graph import Graph, Memo, Option
from invcheck.search.systems.stepping import Stepping

_LONGEST_CHAIN = 64
_GUESSES = 4
_STAGES = 256, 16, 1


def searched_foremost(begun: Graph, most: int, measured: Collection[int] = ()) -> Graph | None:
    """`begun` gives the first guess at the contested queues. Those `measured` reach every length.

    None if guesses keep failing, or after an overflow, since a send that goes first may take the
    room that another needed.
    """
    contested = _contested(begun).union(measured)
    for _ in range(_GUESSES):
        graph = _Foremost(begun.stepping.reduced(but=measured), contested)
        for share in _STAGES:
            graph.search(most // share)
            if graph.overflows:
                return None
            if surprises := _contested(graph) - contested:
                contested |= surprises
                break
        else:
            return graph
    return None


def _contested(graph: Graph) -> frozenset[int]:
    return frozenset(seat for seat, messages in graph.shared_queues().items() if messages > 1)


class _Foremost(Graph):
    def __init__(self, stepping: Stepping, contested: frozenset[int]):
        super().__init__(stepping)
        self._contested = contested
        self._foremost = [Memo(partial(self._going_first, s)) for s in range(len(self.options))]

    def choices(self, stations: Sequence[int]) -> Iterator[Iterable[Option]]:
        if first := next(filter(None, map(getitem, self._foremost, stations, strict=True)), None):
            yield first
            if not self._may_go_round():
                return
        yield from super().choices(stations)

    def _going_first(self, seat: int, number: int) -> list[Option]:
        own = self.stepping.stations[seat]
        move = own.only_move(own.all[number])
        if move is None or any(effect.seat in self._contested for effect in move.effects):
            return []
        return self.options[seat][number]

    def _may_go_round(self) -> bool:
        """Whether the edge just added could close a cycle on which no other object has a turn.

        A state with several edges was expanded in full, so all have their turn there.
        """
        index, edge = len(self.steppers), self.starts[-1]
        for _ in range(_LONGEST_CHAIN):
            if edge == len(self.targets) or (state := self.targets[edge]) == index:
                break
            if state > index or self.starts[state + 1] != (edge := self.starts[state]) + 1:
                return False
        return True
