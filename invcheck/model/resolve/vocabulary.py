"""By which name a machine knows a message."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping
from functools import cache

from invcheck.model.document import Synonym
from invcheck.model.machine import Machine
from invcheck.model.names import loose, without_emoji, words
from invcheck.model.scenario import Lifeline, Message

_PHRASE_IN_BRACKETS = re.compile(r"\s\((\w+(?: \w+)+)\)")
_RECEIVING = re.compile(
    r"^(?:\?|(?i:rcvd?|recv|receive[ds]?|rx|got|on|upon)(?:[\s_:]++|(?<=[a-z])(?=[A-Z])))"
    r"|(?:[\s_]|(?<=[a-z])(?=R))(?i:received|rcvd)$"
)


class _Vocabulary:
    """The names of a machine's inputs, or of its outputs."""

    def __init__(self, names: Iterable[str], triggers: Container[str] = ()):
        self._names = dict.fromkeys(names)
        self._similar = {loose(name): name for name in reversed(self._names)}
        self._shortened: dict[str, list[str]] = defaultdict(list)
        for name in self._names:
            plain = without_emoji(name)
            for key in {loose(plain), loose(_received(plain) if name in triggers else plain)}:
                self._shortened[key].append(name)

    def known_as(self, readings: list[str], *, lenient: bool) -> str:
        for reading in readings:
            if reading in self._names:
                return reading
            if lenient and (similar := self._similar.get(loose(reading))):
                return similar
        return next(filter(None, map(self._shortened_to, readings)), "") if lenient else ""

    def _shortened_to(self, reading: str) -> str:
        """The one name that is this but for emoji or a `rcv`. `✅ paid` is never `❌ paid`."""
        plain = without_emoji(reading)
        names = self._shortened.get(loose(plain), [])
        if len(names) != 1 or (plain != reading and without_emoji(names[0]) != names[0]):
            return ""
        return names[0]


class Lexicon:
    """The names of all machines, and the user's aliases for them."""

    def __init__(self, machines: Mapping[str, Machine], aliases: Iterable[Synonym]):
        self._machines = machines
        self._inputs = cache(
            lambda name: _Vocabulary(machines[name].receivable, machines[name].triggers)
        )
        self._outputs = cache(lambda name: _Vocabulary(machines[name].outputs))
        self.trigger_keys = cache(lambda name: _by_key(machines[name].triggers))
        self._meant: dict[str, list[str]] = defaultdict(list)
        for alias in aliases:
            self._meant[_spelling(alias.written)].append(alias.meant)

    def sent_as(self, message: Message, sender: Lifeline, *, lenient: bool) -> str:
        lenient = lenient or self._machines[sender.machine].lenient
        return self._outputs(sender.machine).known_as(self._readings(message), lenient=lenient)

    def received_as(self, message: Message, receiver: Lifeline, *, lenient: bool) -> str:
        """Where the machine is a guess, so may the trigger be."""
        lenient = lenient or self._machines[receiver.machine].lenient
        name = self._inputs(receiver.machine).known_as(self._readings(message), lenient=lenient)
        if name or not receiver.guessed:
            return name
        return self.likely_trigger(message, receiver.machine)

    def likely_trigger(self, message: Message, machine: str) -> str:
        triggers = self.trigger_keys(machine)
        return next((triggers[key] for key in self.keys(message) if key in triggers), "")

    def keys(self, message: Message) -> Iterator[str]:
        """Its names, their words in any order, and a phrase in its brackets."""
        for name in filter(None, self._readings(message)):
            yield from _keys_of(name)
        yield from map(loose, _PHRASE_IN_BRACKETS.findall(message.text))

    def _readings(self, message: Message) -> list[str]:
        """The names that a message may stand for, the surest first."""
        own = [message.name, *message.other_names]
        if not self._meant:
            return own
        return [*(meant for each in (message.text, *own) for meant in self.aliased(each)), *own]

    def aliased(self, written: str) -> list[str]:
        return self._meant.get(_spelling(written), [])


def _received(trigger: str) -> str:
    """`SYN` for `rcv SYN`, `?SYN`, `onSyn` or `SYN received`."""
    return _RECEIVING.sub("", trigger) or trigger


def _keys_of(name: str) -> tuple[str, ...]:
    return tuple(filter(None, (loose(name), " ".join(sorted(words(name))))))


def _by_key(names: Iterable[str]) -> dict[str, str]:
    last_first = list(names)[::-1]
    shortened = {key: name for name in last_first for key in _keys_of(_received(name))}
    return shortened | {key: name for name in last_first for key in _keys_of(name)}


def _spelling(label: str) -> str:
    """A quoted name cannot hold a quote, so an `alias` need not repeat a label's."""
    return loose(label.replace('"', ""))
