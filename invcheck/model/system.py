"""Systems of communicating objects."""

from typing import NamedTuple

from invcheck.model.source import Formula, Setting, Span

DEFAULT_QUEUE = 4
DEFAULT_INSTANCES = 2


class Object(NamedTuple):
    name: str
    machine: str
    span: Span
    settings: tuple[Setting, ...] = ()


class System(NamedTuple):
    """`instances` gives, for a machine, the most objects alive that `new` made.

    Each of the `routes` is a sender, a message with no target, and an object that it may go to.
    """

    name: str
    span: Span
    objects: tuple[Object, ...] = ()
    queue: int = DEFAULT_QUEUE
    instances: tuple[tuple[str, int], ...] = ()
    invariants: tuple[Formula, ...] = ()
    routes: tuple[tuple[str, str, str], ...] = ()
