"""Telling a lifeline's machine from the messages that it receives and the states marked on it."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from heapq import nlargest
from typing import NamedTuple

from invcheck.model.machine import Machine
from invcheck.model.names import folders_between, words
from invcheck.model.resolve.evidence import Evidence
from invcheck.model.resolve.marks import spellings_of_state
from invcheck.model.resolve.nearby import NEARBY, Neighbourhood
from invcheck.model.resolve.vocabulary import Lexicon
from invcheck.model.scenario import Lifeline

_LEAST_NEARBY = 2
_LEAST_FAR_AWAY = 3

_Key = tuple[str, str]


class Fit(NamedTuple):
    """The triggers and states of a machine that a lifeline shows.

    It is `addressed` if one of the triggers reaches it otherwise than as a reply.
    """

    machine: str
    triggers: tuple[str, ...]
    states: tuple[str, ...]
    addressed: bool

    @property
    def size(self) -> int:
        return len(self.triggers) + len(self.states)


class Clues(NamedTuple):
    """The keys of each distinct message and mark.

    Replies and plain notes are `asides`: they count for a machine that knows them, and not against
    one that does not.
    """

    messages: list[tuple[_Key, ...]]
    marks: list[tuple[_Key, ...]]
    asides: list[tuple[_Key, ...]]

    def all(self) -> list[tuple[_Key, ...]]:
        return [*self.messages, *self.marks, *self.asides]


class Guesser:
    def __init__(self, machines: Mapping[str, Machine], lexicon: Lexicon):
        self._machines = machines
        self._lexicon = lexicon
        self._known: dict[str, dict[_Key, str]] = {}
        self._titles: dict[str, frozenset[str]] = {}

    def clues(self, lifeline: Lifeline, shown: Evidence) -> Clues:
        clues = Clues([], [], [])
        for message in shown.received:
            aside = message.kind == "reply" or message.sender == lifeline.name
            clue = tuple(("trigger", key) for key in dict.fromkeys(self._lexicon.keys(message)))
            (clues.asides if aside or not clue else clues.messages).append(clue)
        for mark in shown.marks:
            for name in mark.names:
                clue = tuple(("state", key) for key in spellings_of_state(name))
                (clues.marks if mark.explicit else clues.asides).append(clue)
        return Clues(*(list(dict.fromkeys(kind)) for kind in clues))

    def fit(self, machine: str, clues: Clues) -> Fit:
        known = self._keys(machine)
        hits = (next((key for key in clue if key in known), None) for clue in clues.all())
        found = dict.fromkeys((key[0], known[key]) for key in hits if key)
        triggers = tuple(name for kind, name in found if kind == "trigger")
        states = tuple(name for kind, name in found if kind == "state")
        addressed = any(key in known for clue in clues.messages for key in clue)
        return Fit(machine, triggers, states, addressed)

    def best(self, lifeline: Lifeline, clues: Clues, title: str) -> list[Fit]:
        """The nearest machines that clearly fit: one, or the first two of a tie, or none."""
        if len(clues.all()) < _LEAST_NEARBY:
            return []
        file = lifeline.span.file
        hints = {*words(f"{lifeline.name} {lifeline.label} {title} {_stem(file)}")}
        for counts in self._index.outwards(file, clues.all()):
            most = max(counts.values())
            leaders = (name for name, count in counts.items() if count == most)
            if most >= _LEAST_NEARBY and (found := self._best_of(leaders, clues, hints, file)):
                return found
        return []

    def _best_of(self, names: Iterable[str], clues: Clues, hints: set[str], file: str) -> list[Fit]:
        """Of machines that know equally much, one whose title shares more words is the better."""
        shared = {name: len(hints & self._titles[name]) for name in names}
        found: list[Fit] = []
        for name in nlargest(2, shared, key=shared.__getitem__):
            if found and shared[name] < shared[found[0].machine]:
                break
            if self._is_clear(fit := self.fit(name, clues), clues, file):
                found.append(fit)
        return found

    def _is_clear(self, fit: Fit, clues: Clues, file: str) -> bool:
        machine = self._machines[fit.machine]
        near = folders_between(file, machine.span.file) <= NEARBY
        triggers, states = len(fit.triggers), len(fit.states)
        return fit.size >= (_LEAST_NEARBY if near else _LEAST_FAR_AWAY) and (
            2 * fit.size >= len(clues.messages) + len(clues.marks)
            or (states >= _LEAST_NEARBY and 2 * states >= len(clues.marks))
            or (triggers >= _LEAST_FAR_AWAY and 2 * triggers > len(machine.triggers))
        )

    @cached_property
    def _index(self) -> Neighbourhood:
        index = Neighbourhood()
        for name, machine in self._machines.items():
            index.add(name, machine.span.file, self._keys(name))
            titles = " ".join((name, *machine.aliases, _stem(machine.span.file)))
            self._titles[name] = frozenset(words(titles))
        return index

    def _keys(self, name: str) -> dict[_Key, str]:
        if name not in self._known:
            machine = self._machines[name]
            known = {("trigger", key): t for key, t in self._lexicon.trigger_keys(name).items()}
            for state in machine.states:
                for spelling in (state.name, *state.aliases):
                    known["state", spellings_of_state(spelling)[-1]] = state.name
            self._known[name] = known
        return self._known[name]


def _stem(file: str) -> str:
    return file.rpartition("/")[2].rpartition(".")[0]
