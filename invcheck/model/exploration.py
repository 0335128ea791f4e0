"""What exploring a system's state space gives."""

from typing import NamedTuple

from invcheck.model.results import Results


class ObjectSummary(NamedTuple):
    """A `dead` transition never fires, and a `live` one can always fire again.

    After a search that was cut short, `queue` is only the most that was seen, the `dead` ones were
    only not seen to fire, and the rest is `None`.
    """

    name: str
    machine: str
    from_outside: tuple[str, ...]
    queue: int
    transitions: int
    dead: tuple[str, ...]
    live: tuple[str, ...] | None
    can_starve: bool | None


class Exploration(NamedTuple):
    """`cut` says what stopped the search, if it is not whole."""

    system: str
    states: int
    transitions: int
    capacity: int
    cut: str
    objects: tuple[ObjectSummary, ...]
    reversible: bool | None
    results: Results
