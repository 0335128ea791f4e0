"""What a match can do with a row: take it as a drawn message, or leave it out."""

from collections.abc import Iterator
from typing import NamedTuple

from invcheck.model.names import loose
from invcheck.search.monitor.hearing import Heard
from invcheck.semantics.traces.leaves import DRAWN, EVERYTHING, FORBIDDEN, Arrow, Check, Noise
from invcheck.semantics.traces.remainders import Remainder
from invcheck.semantics.traces.steps import Way, due, steps, without


class Take(NamedTuple):
    """The checks `before` read the machines before they get the row, and those `after` after.

    A `plain` one has no check and no argument, and leaves the values as they are.
    """

    arrow: Arrow
    before: tuple[Check, ...]
    after: tuple[Check, ...]
    rest: Remainder
    begun: int
    finished: bool
    plain: bool


class Moves(NamedTuple):
    """`instead` replaces `skips` for a match that leaves out a row which it could have taken.

    Such a match is no longer where the log is, so a `neg` that it comes to would prove nothing.
    """

    takes: tuple[Take, ...]
    skips: tuple[Way, ...]
    instead: tuple[Way, ...]


def moves(term: Remainder, begun: int, heard: Heard) -> Moves:
    """`begun` has the lifelines whose first message is matched, and `DRAWN` once any is."""
    skips = tuple(_skips(term, begun, heard))
    instead = skips
    if begun and term.marks & FORBIDDEN:
        harmless = ((checks, way) for checks, rest in skips for way in without(rest, FORBIDDEN))
        instead = tuple([Way(checks, way.rest) for checks, way in harmless if not way.checks])
    return Moves(tuple(_takes(term, begun, heard)), skips, instead)


def is_finished(term: Remainder) -> bool:
    """Whether the scenario may end here with nothing left to check."""
    return any(not way.checks for way in without(term, EVERYTHING))


def _takes(term: Remainder, begun: int, heard: Heard) -> Iterator[Take]:
    if not heard.arrows:
        return
    any_arrow = next(iter(heard.arrows))
    first = any_arrow.receiving if heard.half == "receive" else any_arrow.sending
    begun |= heard.lifelines | DRAWN
    for step in steps(term, first or any_arrow.receiving, heard.half == "whole"):
        if isinstance(step.leaf, Arrow) and step.leaf in heard.arrows and step.half == heard.half:
            after, rest = due(step.rest)
            plain = not (step.checks or after or step.leaf.message.args) and rest.live == term.live
            yield Take(step.leaf, step.checks, after, rest, begun, is_finished(rest), plain)


def _skips(term: Remainder, begun: int, heard: Heard) -> Iterator[Way]:
    ways = [Way((), term)]
    for lifeline in heard.watching:
        ways = [
            Way(checks + way.checks, way.rest)
            for checks, rest in ways
            for way in _excuses(rest, lifeline, bool(begun & lifeline), heard)
        ]
    for checks, rest in dict.fromkeys(ways):
        after, rest = due(rest)
        yield Way(checks + after, rest)


def _excuses(term: Remainder, lifeline: int, begun: bool, heard: Heard) -> Iterator[Way]:
    """The row is ignored, or comes before the lifeline's first message, or after its last."""
    names = [loose(name) for name in (heard.name, *([heard.drawn.name] if heard.drawn else []))]
    for step in steps(term, lifeline, True):
        if isinstance(step.leaf, Noise) and step.leaf.covers(names):
            yield Way(step.checks, step.rest)
    if not heard.pinned:
        yield from without(term, lifeline) if begun else [Way((), term)]
