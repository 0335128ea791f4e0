"""The smallest parts of a scenario, and the masks that say which of them keep their order.

Each lifeline and each variable has a bit. A leaf *writes* its lifelines and the variables that it
sets, and *reads* what its formulas name. Weak sequencing keeps two leaves in order only if one
writes what the other reads or writes.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from invcheck.model.log import Half
from invcheck.model.scenario import Let, Message
from invcheck.model.source import Formula, Span

EVERYTHING = -1
DRAWN = 1
"""Marks every leaf but `Noise`."""
FORBIDDEN = 2
"""Marks the end of a `neg`."""


def nth_bit(number: int) -> int:
    """Each bit is followed by one that stands for reading the same thing."""
    return 4 << 2 * number


class Access(NamedTuple):
    writes: int = 0
    reads: int = 0

    @property
    def marks(self) -> int:
        return self.writes | self.reads << 1

    @property
    def waits(self) -> int:
        """The marks of the earlier leaves that must happen, or be ruled out, before this one."""
        return self.writes | self.writes << 1 | self.reads


@dataclass(frozen=True, eq=False, slots=True)
class Arrow:
    """A drawn message. An end that is found, lost or a gate is empty.

    `sending` and `receiving` are lifeline bits. A call that has a reply, and that reply, share
    the bit `call`. `exposed` holds, for each end, its bit and those of the calls that it makes.
    A message with neither end, such as a tick, is sent by every lifeline at once.
    """

    message: Message
    sender: str
    receiver: str
    sending: int
    receiving: int
    data: Access
    call: int
    exposed: tuple[int, int]
    forbidden: bool
    conditional: bool
    """Whether it depends on a choice that the message happens, or how often."""

    def access(self, half: Half) -> Access:
        """The arguments belong to the sending."""
        if half == "receive":
            return Access(self.receiving)
        ends = self.sending | (self.receiving if half == "whole" else 0)
        return Access(ends | self.data.writes, self.data.reads)


@dataclass(frozen=True, eq=False, slots=True)
class Check:
    """Something that is judged between events. A `neg` is the end of a forbidden sequence."""

    kind: Literal["guard", "given", "invariant", "let", "neg"]
    span: Span
    access: Access
    formula: Formula | None = None
    let: Let | None = None


@dataclass(frozen=True, eq=False, slots=True)
class Noise:
    """Any number of the messages that an `ignore` or a `consider` leaves out, on one lifeline."""

    lifeline: int
    names: frozenset[str]
    considered: bool

    def covers(self, names: Iterable[str]) -> bool:
        """Whether a message that goes by these names is left out."""
        return self.names.isdisjoint(names) == self.considered
