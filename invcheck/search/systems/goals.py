"""What can go wrong in a system, besides a machine's own faults."""

from typing import Literal, NamedTuple

from invcheck.semantics.machine.moments import Config


class Stuck(NamedTuple):
    """These seats never step again. One with no configuration cannot even start."""

    seats: tuple[int, ...]
    configs: tuple[Config | None, ...]


class Mishap(NamedTuple):
    """The message finds the seat's queue full, is `dropped` by it, or finds it `gone`. One that is
    `unsent` comes from the seat, and has no receiver."""

    kind: Literal["overflow", "dropped", "gone", "unsent"]
    seat: int
    name: str


class Breached(NamedTuple):
    """The system's invariant at this place is false, or `undefined`."""

    at: int
    undefined: bool
