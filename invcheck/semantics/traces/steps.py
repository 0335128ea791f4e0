"""The events that a remainder can begin with, and what remains after each.

A choice is made only when an event needs it. Checks are put off in the same way: an event brings
with it those that must come before it.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import product
from math import prod
from typing import NamedTuple

from invcheck.model.log import Half
from invcheck.semantics.traces.leaves import EVERYTHING, Arrow, Check, Noise
from invcheck.semantics.traces.remainders import (
    DONE,
    Remainder,
    TooMuch,
    alt,
    chain,
    critical,
    loop,
    make,
    par,
    seq,
    strict,
    union,
)

MOST_WAYS = 2_000
_REMEMBERED = 8_192


class Step(NamedTuple):
    """`checks` come before the event, in order. `waits` is for the event and those checks."""

    leaf: Arrow | Noise
    half: Half
    checks: tuple[Check, ...]
    waits: int
    rest: Remainder


class Way(NamedTuple):
    """What remains once some checks have been made."""

    checks: tuple[Check, ...]
    rest: Remainder


@lru_cache(maxsize=_REMEMBERED)
def steps(term: Remainder, lifeline: int, whole: bool) -> tuple[Step, ...]:
    """The events on one lifeline that may come first. A `whole` message counts as its sender's."""
    return tuple(_steps(term, lifeline, whole)) if term.marks & lifeline else ()


def _steps(term: Remainder, lifeline: int, whole: bool) -> Iterator[Step]:
    match term.kind:
        case "message" | "arrival" | "noise":
            yield from _steps_of_leaf(term, lifeline, whole)
        case "alt":
            for option in term.parts:
                yield from steps(option, lifeline, whole)
        case "seq" | "strict":
            yield from _steps_in_order(term, lifeline, whole)
        case "par":
            yield from _steps_side_by_side(term, lifeline, whole)
        case "loop":
            for step in steps(term.parts[0], lifeline, whole):
                yield from (Step(*step[:4], rest) for rest in _turns_around(term, step))
        case "critical" | "entered":
            yield from _steps_in_one_piece(term, lifeline, whole)


def _steps_of_leaf(term: Remainder, lifeline: int, whole: bool) -> Iterator[Step]:
    leaf: Arrow | Noise = term.detail
    if isinstance(leaf, Noise):
        yield Step(leaf, "whole", (), lifeline, term)
    elif term.kind == "arrival":
        if not whole:
            yield Step(leaf, "receive", (), leaf.access("receive").waits, DONE)
    elif lifeline & (leaf.sending or leaf.receiving):
        if whole or not (leaf.sending and leaf.receiving):
            yield Step(leaf, "whole", (), term.waits, DONE)
        else:
            yield Step(leaf, "send", (), leaf.access("send").waits, make("arrival", (), leaf))


def _steps_in_order(term: Remainder, lifeline: int, whole: bool) -> Iterator[Step]:
    kind = term.kind
    earlier: list[Remainder] = []
    while term.marks & lifeline:
        first, term = term.parts if term.kind == kind else (term, DONE)
        for leaf, half, checks, waits, rest in steps(first, lifeline, whole):
            if term.held and isinstance(leaf, Arrow) and term.held & leaf.access(half).writes:
                continue
            rest = seq(rest, term) if kind == "seq" else strict(rest, term)
            for way in _all_without(earlier, waits if kind == "seq" else EVERYTHING, rest):
                waiting = waits | _waits(way.checks)
                yield Step(leaf, half, way.checks + checks, waiting, way.rest)
        ways = without(first, lifeline if kind == "seq" else EVERYTHING)
        if not ways:
            return
        if ways != (Way((), DONE),):
            earlier.append(first)


def _steps_side_by_side(term: Remainder, lifeline: int, whole: bool) -> Iterator[Step]:
    for at, operand in enumerate(term.parts):
        if found := steps(operand, lifeline, whole):
            before, after = term.parts[:at], term.parts[at + 1 :]
            held = union([other.held for other in (*before, *after)]) & ~term.detail
            for step in found:
                if not held or not held & _exposed(step):
                    yield Step(*step[:4], par((*before, step.rest, *after), term.detail))


def _steps_in_one_piece(term: Remainder, lifeline: int, whole: bool) -> Iterator[Step]:
    """Where the rest of a `critical` is optional, it may go on or end with the event."""
    for leaf, half, checks, waits, rest in steps(term.parts[0], lifeline, whole):
        if rest is not DONE:
            yield Step(leaf, half, checks, waits, critical(rest, term.detail, entered=True))
        for way in without(rest, EVERYTHING):
            yield Step(leaf, half, checks, waits, chain([make("check", (), c) for c in way.checks]))


def _exposed(step: Step) -> int:
    """What keeps the event from happening, if another operand of a `par` holds it."""
    if isinstance(step.leaf, Noise):
        return 0
    sending, receiving = step.leaf.exposed
    return {"send": sending, "receive": receiving, "whole": sending | receiving}[step.half]


def _turns_around(term: Remainder, step: Step) -> Iterator[Remainder]:
    """The event may be in a later turn, if the turns before it can keep out of its way."""
    (body,), (least, most) = term.parts, term.detail

    def after(turns: int) -> Remainder:
        return seq(step.rest, loop(body, max(least - turns, 0), most and most - turns))

    aside = _unchecked(without(body, step.waits))
    # Earlier turns that have nothing to do with this one can as well be counted after it.
    if aside is None or not step.rest.waits & aside.marks:
        yield after(1)
        return
    counted = most if most is not None else max(least - 1, 0)
    if counted > MOST_WAYS:
        raise TooMuch(f"an event may belong to any of {counted:,} turns of a loop")
    for turns in range(counted):
        yield seq(loop(aside, turns, turns), after(turns + 1))
    if most is None:
        yield seq(loop(aside, counted, None), after(counted + 1))


@lru_cache(maxsize=_REMEMBERED)
def without(term: Remainder, marks: int) -> tuple[Way, ...]:
    """The ways to have no leaf with these marks left: by making choices, and by making checks.

    With `EVERYTHING` they are the ways in which the scenario may end here.
    """
    if not term.marks & marks:
        return (Way((), term),)
    match term.kind:
        case "check":
            return (Way((term.detail,), DONE),)
        case "noise":
            return (Way((), DONE),)
        case "alt":
            return _merged(way for option in term.parts for way in without(option, marks))
        case "seq":
            earlier = []
            while term.marks & marks:
                first, term = term.parts if term.kind == "seq" else (term, DONE)
                if not without(first, marks):
                    return ()
                earlier.append(first)
            return _all_without(earlier, marks, term)
        case "strict":
            return _merged(
                Way(first.checks + checks, strict(first.rest, rest))
                for checks, rest in without(term.parts[1], marks)
                for first in without(term.parts[0], EVERYTHING if checks else marks)
            )
        case "par":
            choices = [without(operand, marks) for operand in term.parts]
            _limit(prod(map(len, choices)))
            return _merged(
                Way(sum([w.checks for w in ways], ()), par([w.rest for w in ways], term.detail))
                for ways in product(*choices)
            )
        case "loop":
            return _loop_without(term, marks)
        case "critical" | "entered":
            entered = term.kind == "entered"
            ways = without(term.parts[0], EVERYTHING if entered and marks & term.detail else marks)
            return tuple([Way(c, critical(rest, term.detail, entered=entered)) for c, rest in ways])
    return ()


def _all_without(terms: Sequence[Remainder], marks: int, last: Remainder) -> tuple[Way, ...]:
    """A check that is made takes with it the earlier leaves that it waits for."""
    ways: Sequence[tuple[tuple[Check, ...], Remainder, int]] = [((), last, marks)]
    for term in reversed(terms):
        ways = [
            (way.checks + checks, seq(way.rest, rest), waits | _waits(way.checks))
            for checks, rest, waits in ways
            for way in without(term, waits)
        ]
        _limit(len(ways))
    return tuple([Way(checks, rest) for checks, rest, _ in ways])


def _loop_without(term: Remainder, marks: int) -> tuple[Way, ...]:
    """An optional turn that would need a check is taken not to happen."""
    (body,), (least, most) = term.parts, term.detail
    ways = without(body, marks)
    aside = _unchecked(ways)
    if aside and len(ways) == 1:
        return (Way((), loop(aside, least, most)),)
    if all(way.rest is DONE for way in ways):
        return ways if least else (Way((), DONE),)
    _limit(least)
    optional = loop(aside, 0, most and most - least) if aside else DONE
    return _all_without([body] * least, marks, optional)


def due(term: Remainder) -> Way:
    """The checks that nothing stands before any more."""
    checks: list[Check] = []
    while term.kind in ("seq", "strict"):
        first = due(term.parts[0])
        checks += first.checks
        if first.rest is not DONE:
            join = seq if term.kind == "seq" else strict
            return Way(tuple(checks), join(first.rest, term.parts[1]) if first.checks else term)
        term = term.parts[1]
    if term.kind == "check":
        return Way((*checks, term.detail), DONE)
    if term.kind in ("par", "entered"):
        ways = [due(part) for part in term.parts]
        checks += [*way.checks for way in ways]
        if term.kind == "par":
            term = par([way.rest for way in ways], term.detail)
        else:
            term = critical(ways[0].rest, term.detail, entered=True)
    return Way(tuple(checks), term)


def _merged(ways: Iterable[Way]) -> tuple[Way, ...]:
    rests: dict[tuple[Check, ...], list[Remainder]] = {}
    for checks, rest in ways:
        rests.setdefault(checks, []).append(rest)
        _limit(len(rests))
    return tuple([Way(checks, alt(options)) for checks, options in rests.items()])


def _unchecked(ways: Iterable[Way]) -> Remainder | None:
    return next((way.rest for way in ways if not way.checks), None)


def _waits(checks: tuple[Check, ...]) -> int:
    return union([check.access.waits for check in checks]) if checks else 0


def _limit(ways: int) -> None:
    if ways > MOST_WAYS:
        raise TooMuch(f"the guards before one event can fall in more than {MOST_WAYS:,} ways")
