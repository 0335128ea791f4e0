"""Finding machines from a file outwards, without looking at every machine of a repository."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from itertools import chain

from invcheck.model.names import places_around

NEARBY = 2
"""Files are near each other if at most this many folders lie between them."""


class Neighbourhood:
    """Machines, filed under their keys in every folder around them."""

    def __init__(self) -> None:
        self._filed: dict[Hashable, dict[str, list[str]]] = {}

    def add(self, machine: str, file: str, keys: Iterable[Hashable]) -> None:
        for key in dict.fromkeys(keys):
            places = self._filed.setdefault(key, defaultdict(list))
            for place in places_around(file):
                places[place].append(machine)

    def outwards(self, file: str, clues: Iterable[Iterable[Hashable]]) -> Iterator[Counter[str]]:
        """In ever wider places around the file, how many of the clues fit each machine there."""
        filed = [[self._filed[key] for key in clue if key in self._filed] for clue in clues]
        filed = [clue for clue in filed if clue]
        for place in places_around(file) if filed else ():
            counts: Counter[str] = Counter()
            for clue in filed:
                having = chain.from_iterable(places.get(place, ()) for places in clue)
                counts.update(dict.fromkeys(having).keys())
            if counts:
                yield counts
