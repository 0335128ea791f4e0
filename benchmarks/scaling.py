"""Each command and API call on an input of any size, where the job itself is linear."""

import json
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from random import Random
from typing import NamedTuple

from benchmarks import walks
from benchmarks.implications import implications
from benchmarks.job import Run, matches, proving, write

STARTUP_SIZE = 2
GROWTH, MOST_GROWTH = 10, 12


class Series(NamedTuple):
    name: str
    unit: str
    size: int
    build: Callable[[Path, Random, int], Run]


def _counting(pattern: str) -> Callable[[str], int]:
    return lambda output: len(re.findall(pattern, output))


def _check(folder: Path, dice: Random, size: int) -> Run:
    return proving(folder, walks.model(walks.random_walk(dice, size, size)))


def _listing(command: str, each_message: str, folder: Path, dice: Random, size: int) -> Run:
    write(folder / "model.inv", walks.model(walks.random_walk(dice, size, size)))
    return Run(f"invcheck {command} model.inv", _counting(each_message), size)


def _simulate(folder: Path, dice: Random, size: int) -> Run:
    return walks.simulating(folder, walks.random_walk(dice, size // 10 + 1, size))


def _explore(folder: Path, _: Random, size: int) -> Run:
    """Two clocks, of which one has a hundred values."""
    model = [
        f"machine {name} {{\n  var n: int in 0..{values} = 0\n  state On\n  [*] -> On\n"
        f"  On -> On : tick / n := (n + 1) mod {values}\n}}"
        for name, values in (("Minutes", 100), ("Hours", size))
    ]
    model.append("system Tower {\n  object m: Minutes\n  object h: Hours\n}")
    write(folder / "model.inv", model)
    return Run("invcheck explore model.inv", matches(r"([\d,]+) states"), [f"{100 * size:,}"])


def _monitor(folder: Path, _: Random, size: int) -> Run:
    turn = "    a -> b : ask(?id)\n    b --> a : tell(id)"
    write(folder / "model.inv", ["scenario Talk {\n  lifeline a, b\n  loop {", turn, "  }\n}"])
    rows = (
        json.dumps({"from": sender, "to": receiver, "name": name, "args": [number]})
        for number in range(size // 2)
        for sender, receiver, name in (("a", "b", "ask"), ("b", "a", "tell"))
    )
    write(folder / "log.jsonl", rows)
    counted = matches(r"([\d,]+) log rows")
    return Run("invcheck monitor model.inv log.jsonl --exact", counted, [f"{size:,}"])


def _normalising(command: str, folder: Path, dice: Random, size: int) -> Run:
    """Each term gives two clauses."""
    terms = (f"(x{at}>{dice.randrange(99)} or p{at} and q{at})" for at in range(size))
    write(folder / "formula.txt", [" and ".join(terms)])
    return Run(command, _counting(" or "), 2 * size)


def _prove(folder: Path, dice: Random, size: int) -> Run:
    bounds = [dice.randint(1, 99) for _ in range(size)]
    premise, goal = (
        " and ".join(f"x{at}>{bound - slack}" for at, bound in enumerate(bounds))
        for slack in (0, 1)
    )
    write(folder / "formula.txt", [f"{premise} implies {goal}"])
    return Run('invcheck prove "$(cat formula.txt)"', str.split, ["valid"])


def _implies(folder: Path, dice: Random, size: int) -> Run:
    return implications(folder, dice, size)[0]


_WALK = "states and messages"
_PCNF = 'invcheck pcnf "$(cat formula.txt)"'
_TO_PCNF = 'python "$DRIVERS/logic_pcnf.py" formula.txt'

# A command-line argument holds at most 128 KB, which bounds simulate, pcnf and prove.
SERIES = [
    Series("check", _WALK, 1000, _check),
    Series("zones", _WALK, 1000, partial(_listing, "zones", r"user → e\d")),
    Series("simulate", "events, on a tenth as many states", 4000, _simulate),
    Series("explore", "hundreds of system states", 500, _explore),
    Series("traces", _WALK, 1000, partial(_listing, "traces --whole", r"\be\d\b")),
    Series("monitor", "log rows", 50_000, _monitor),
    Series("export", _WALK, 1000, partial(_listing, "export --to plantuml", r"user -> device")),
    Series("pcnf", "terms", 350, partial(_normalising, _PCNF)),
    Series("prove", "variables", 450, _prove),
    Series("logic.to_pcnf", "terms", 2000, partial(_normalising, _TO_PCNF)),
    Series("logic.implies", "implications", 2000, _implies),
]
