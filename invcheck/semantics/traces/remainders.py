"""What remains of a scenario, as a term. Equal terms are one object, and so compare at once."""

from collections.abc import Iterable, Sequence
from functools import reduce
from operator import and_, or_
from typing import Any, Literal
from weakref import WeakValueDictionary

from invcheck.semantics.traces.leaves import DRAWN, FORBIDDEN, Arrow, Check, Noise

Kind = Literal[
    "done",
    "message",
    "arrival",
    "check",
    "noise",
    "seq",
    "strict",
    "par",
    "alt",
    "loop",
    "critical",
    "entered",
]


class TooMuch(Exception):
    """A scenario allows more than can be kept track of. The text says what."""


class Remainder:
    """An `arrival` is a message that has been sent, and `entered` a `critical` that has begun.

    `detail` is a leaf's own object, a loop's bounds, the lifelines of a `critical`, or the calls
    that do not block across a `par`. The masks are:

    - `marks` and `waits`: those of all its leaves;
    - `live`: the variables that it may read before it sets them, and `sets`: those it must set;
    - `held`: lifelines inside a `critical`, and calls whose reply is due; `calls`: calls to come.
    """

    __slots__ = (
        *("__weakref__", "kind", "parts", "detail", "size"),
        *("marks", "waits", "live", "sets", "held", "calls"),
    )

    def __init__(self, kind: Kind, parts: tuple[Remainder, ...], detail: Any):
        self.kind = kind
        self.parts = parts
        self.detail = detail
        self.size: int = 1
        self.marks = self.waits = self.live = self.sets = self.held = self.calls = 0
        for part in parts:
            self.size += part.size
            self.marks |= part.marks
            self.waits |= part.waits
            self.live |= part.live
            self.sets |= part.sets
            self.held |= part.held
            self.calls |= part.calls
        if kind in ("seq", "strict"):
            first, second = parts
            self.live = first.live | second.live & ~first.sets
            self.held = first.held | second.held & ~first.calls
        elif kind == "alt":
            self.sets = reduce(and_, [part.sets for part in parts])
            self.held = reduce(and_, [part.held for part in parts])
        elif kind == "loop" and not detail[0]:
            self.sets = self.held = 0
        elif kind == "entered":
            self.marks |= detail
            self.held |= detail
        elif not parts and detail:
            self._describe(detail)

    def _describe(self, leaf: Arrow | Check | Noise) -> None:
        if isinstance(leaf, Noise):
            self.marks = self.waits = leaf.lifeline
            return
        if isinstance(leaf, Check):
            access = leaf.access
            self.marks = FORBIDDEN if leaf.kind == "neg" else 0
        else:
            sent = self.kind == "arrival"
            access = leaf.access("receive" if sent else "whole")
            if leaf.message.kind == "reply":
                self.held = leaf.call
            elif not sent:
                self.calls = leaf.call
        self.marks |= access.marks | DRAWN
        self.waits = access.waits
        self.sets, self.live = access


_shared: WeakValueDictionary[object, Remainder] = WeakValueDictionary()


def make(kind: Kind, parts: tuple[Remainder, ...] = (), detail: object = None) -> Remainder:
    key = kind, parts, detail
    made = _shared.get(key)
    if made is None:
        made = _shared[key] = Remainder(kind, parts, detail)
    return made


DONE = make("done")


def seq(first: Remainder, second: Remainder) -> Remainder:
    """Weak sequencing. Repeats are counted, so a lifeline that runs ahead takes no more room."""
    if first is DONE or second is DONE:
        return second if first is DONE else first
    if joined := _joined(first, second):
        return joined
    if second.kind == "seq" and (joined := _joined(first, second.parts[0])):
        return seq(joined, second.parts[1])
    return make("seq", (first, second))


def _joined(first: Remainder, second: Remainder) -> Remainder | None:
    body, (least, most) = _as_loop(first)
    other, (other_least, other_most) = _as_loop(second)
    if body is not other:
        return None
    bounded = most is not None and other_most is not None
    return loop(body, least + other_least, most + other_most if bounded else None)


def _as_loop(term: Remainder) -> tuple[Remainder, tuple[int, Any]]:
    return (term.parts[0], term.detail) if term.kind == "loop" else (term, (1, 1))


def chain(terms: Sequence[Remainder], last: Remainder = DONE) -> Remainder:
    for term in reversed(terms):
        last = seq(term, last)
    return last


def strict(first: Remainder, second: Remainder) -> Remainder:
    if first is DONE or second is DONE:
        return second if first is DONE else first
    return make("strict", (first, second))


def par(parts: Iterable[Remainder], overlapping: int = 0) -> Remainder:
    left = tuple([part for part in parts if part is not DONE])
    return make("par", left, overlapping) if len(left) > 1 else next(iter(left), DONE)


def alt(options: Iterable[Remainder]) -> Remainder:
    """One of the options, of which there is at least one."""
    distinct = tuple(dict.fromkeys(options))
    return make("alt", distinct) if len(distinct) > 1 else distinct[0]


def loop(body: Remainder, least: int, most: int | None) -> Remainder:
    """Turns joined by weak sequencing. `most` is `None` where there is no end to them."""
    if most == 0:
        return DONE
    if least == most == 1 or not body.marks & DRAWN:
        return body
    return make("loop", (body,), (least, most))


def critical(body: Remainder, lifelines: int, *, entered: bool = False) -> Remainder:
    return body if body is DONE else make("entered" if entered else "critical", (body,), lifelines)


def union(masks: Iterable[int]) -> int:
    return reduce(or_, masks, 0)
