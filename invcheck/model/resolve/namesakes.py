"""The machines that a lifeline's name points to."""

import re
from collections.abc import Iterator, Mapping

from invcheck.model.machine import Machine
from invcheck.model.names import loose, nearest, words
from invcheck.model.resolve.nearby import Neighbourhood
from invcheck.model.scenario import Lifeline

_KIND_OF_DIAGRAM = frozenset(
    {"state", "states", "machine", "diagram", "chart", "fsm", "hsm", "sm", "stm", "uml"}
    | {"statemachine", "statechart", "statediagram", "transition", "transitions"}
)
_BEFORE_A_SUBJECT = _KIND_OF_DIAGRAM | {"of", "for", "the", "a", "an", "lifecycle"}
_AFTER_A_SUBJECT = _KIND_OF_DIAGRAM | {"lifecycle", "life", "cycle", "flow", "status", "model"}
_SUFFIX = re.compile(r" \(\d+\)$")
_MOST_WORDS = 12


class Namesakes:
    def __init__(self, machines: Mapping[str, Machine]):
        self._machines = machines
        self._names = {name: _subjects(_SUFFIX.sub("", name)) for name in machines}
        self._index = Neighbourhood()
        for name, machine in machines.items():
            others = (subject for alias in machine.aliases for subject in _subjects(alias))
            self._index.add(name, machine.span.file, (loose(name), *self._names[name], *others))

    def of(self, lifeline: Lifeline) -> list[str]:
        """The nearest machines that its type names, else its name, else its label."""
        file = lifeline.span.file
        typed = self._machines.get(lifeline.machine)
        if typed and typed.span.file == file:
            return [lifeline.machine]
        for key in _keys(lifeline):
            for found in self._index.outwards(file, [[key]]):
                near = nearest(found, file, lambda name: self._machines[name].span.file)
                whole = [name for name in near if key == self._names[name][0]]
                return whole or [name for name in near if key in self._names[name]] or near
        return []


def _subjects(title: str) -> list[str]:
    """What a title may be about: `2. State diagram of the Door` is about the door."""
    parts = words(title)
    if len(parts) > _MOST_WORDS:
        return [loose(title)]
    starts, ends = [0], [len(parts)]
    for part in parts:
        if part not in _BEFORE_A_SUBJECT and not part.isdecimal():
            break
        starts.append(starts[-1] + 1)
    while ends[-1] and parts[ends[-1] - 1] in _AFTER_A_SUBJECT:
        ends.append(ends[-1] - 1)
    subjects = ("".join(parts[start:end]) for start in starts for end in ends)
    return [loose(title), *(each for each in subjects if each and each not in _KIND_OF_DIAGRAM)]


def _keys(lifeline: Lifeline) -> Iterator[str]:
    for name in filter(None, (lifeline.machine, lifeline.name, lifeline.label)):
        yield loose(name)
        parts = list(words(name.rpartition("::")[2]))
        yield "".join(parts)
        while len(parts) > 1 and parts.pop() in _KIND_OF_DIAGRAM:
            yield "".join(parts)
