"""A random machine with a counter, and a walk through it, in each tool's notation."""

from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

from benchmarks.job import Run, matches, write

EVENTS = [f"e{number}" for number in range(10)]


class Arrow(NamedTuple):
    event: str
    target: int
    gain: int


class Walk(NamedTuple):
    """`ways[s]` leave state `s`. The events lead from state 0 to `end`, with `n` at `total`."""

    ways: list[list[Arrow]]
    events: list[str]
    end: int
    total: int


def random_walk(dice: Random, states: int, length: int) -> Walk:
    """Each state has an arrow to the next, and one to any state that adds to the counter."""
    ways = []
    for state in range(states):
        onward, jump = dice.sample(EVENTS, 2)
        anywhere = Arrow(jump, dice.randrange(states), dice.randint(1, 3))
        ways.append([Arrow(onward, (state + 1) % states, 0), anywhere])
    events, state, total = [], 0, 0
    for _ in range(length):
        event, state, gain = dice.choice(ways[state])
        events.append(event)
        total += gain
    return Walk(ways, events, state, total)


def machine(walk: Walk) -> Iterator[str]:
    yield "machine Device {\n  var n: int = 0\n  [*] -> S0"
    for state, arrows in enumerate(walk.ways):
        yield f"  state S{state}"
        for event, target, gain in arrows:
            yield f"  S{state} -> S{target} : {event}" + (f" / n += {gain}" if gain else "")
    yield "}"


def model(walk: Walk) -> Iterator[str]:
    yield from machine(walk)
    yield "scenario Use {\n  lifeline user\n  lifeline device: Device"
    yield from (f"  user -> device : {event}" for event in walk.events)
    yield f"  invariant device: n == {walk.total}\n}}"


def simulating(folder: Path, walk: Walk) -> Run:
    write(folder / "model.inv", machine(walk))
    write(folder / "events.txt", [",".join(walk.events)])
    command = 'invcheck simulate model.inv --events "$(cat events.txt)"'
    return Run(command, matches(r"S(\d+) +n = (\d+)\n\Z"), [(str(walk.end), str(walk.total))])


def promela(walk: Walk) -> Iterator[str]:
    """A refused message blocks the user, which SPIN reports as an invalid end state."""
    yield f"mtype = {{ {', '.join(EVENTS)} }};\nchan line = [0] of {{ mtype }};\nint n;"
    yield "active proctype device() {"
    for state, arrows in enumerate(walk.ways):
        yield f"end{state}: if"
        for event, target, gain in arrows:
            step = f"atomic {{ line?{event} -> n = n + {gain} }}" if gain else f"line?{event}"
            yield f"  :: {step}; goto end{target}"
        yield "fi;"
    # A table compiles in about half the time that a statement for each message takes.
    yield f"}}\nhidden mtype script[{len(walk.events)}] = {{ {', '.join(walk.events)} }};"
    yield "active proctype user() {\n  int at;"
    yield f"  for (at : 0 .. {len(walk.events) - 1}) {{ line!script[at] }};"
    yield f"  assert(n == {walk.total})\n}}"


def sismic(walk: Walk) -> Iterator[str]:
    yield "statechart:\n  name: Device\n  preamble: n = 0"
    yield "  root state:\n    name: root\n    initial: S0\n    states:"
    for state, arrows in enumerate(walk.ways):
        yield f"    - name: S{state}\n      transitions:"
        for event, target, gain in arrows:
            action = f", action: n += {gain}" if gain else ""
            yield f"      - {{event: {event}, target: S{target}{action}}}"
