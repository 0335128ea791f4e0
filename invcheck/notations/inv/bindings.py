"""The text of `bindings.inv`: what was guessed, as lines for the user to confirm."""

from collections import defaultdict
from collections.abc import Iterator

from invcheck.model.document import Model
from invcheck.model.machine import Machine
from invcheck.model.names import loose, words
from invcheck.model.resolve.vocabulary import Lexicon
from invcheck.model.scenario import Lifeline, Message, Scenario, walk
from invcheck.notations.writing.naming import quoted

_HEADER = """\
// Guessed by `invcheck init`. Delete or correct what is wrong; `= none` binds no machine.
// A bound lifeline starts where its machine starts, unless a state mark comes first,
// and what is found on it is an error. Lines behind `//` are less sure, and have no effect.
"""
_Use = tuple[Scenario, Lifeline]


def write(model: Model) -> str:
    """Nothing, if there is nothing to confirm."""
    proposer = _Proposer(model)
    sections = ["\n".join(proposer.section(name)) for name in proposer.uses]
    sections = [f"{section}\n" for section in sections if section]
    return "\n".join([_HEADER, *sections]) if sections else ""


class _Proposer:
    def __init__(self, model: Model):
        self._model = model
        self._lexicon = Lexicon(model.machines, ())
        self._guesses = {
            (f.scenario, f.span) for f in model.findings if f.rule == "guessed-binding"
        }
        self.uses: dict[str, list[_Use]] = defaultdict(list)
        self._machines_of: dict[str, set[str]] = defaultdict(set)
        for scenario in model.scenarios.values():
            for line in scenario.lifelines:
                for name in (line.name, line.label):
                    self._machines_of[loose(name)].add(line.machine)
                if line.machine and scenario.lenient:
                    self.uses[line.machine].append((scenario, line))

    def section(self, name: str) -> Iterator[str]:
        machine, uses = self._model.machines[name], self.uses[name]
        guessed = [(s, line) for s, line in uses if (s.name, line.span) in self._guesses]
        aliases = dict.fromkeys(alias for use in uses for alias in self._aliases(*use, machine))
        if not guessed and all(alias.startswith("//") for alias in aliases):
            return
        reference = quoted(f"{name} (1)" if f"{name} (2)" in self._model.machines else name)
        yield f"// {quoted(name)} is drawn at {quoted(machine.span.file)}, line {machine.span.line}"
        drawn = {m.received_as for use in uses for m in _received(*use)}
        yield from dict.fromkeys(self._bind(*use, reference, drawn) for use in guessed)
        yield from sorted(aliases, key=lambda alias: alias.startswith("//"))
        unseen = dict.fromkeys(t for _, line in guessed for t in line.unseen if t not in drawn)
        if unseen:
            yield f"extend machine {reference} {{"
            yield "  // No scenario draws these triggers, so they may happen at any time."
            yield from (f"  internal {quoted(trigger)}" for trigger in unseen)
            yield "}"

    def _bind(self, scenario: Scenario, line: Lifeline, machine: str, drawn: set[str]) -> str:
        """With its scenario's name, if a lifeline of this name has another machine elsewhere."""
        everywhere = self._machines_of[loose(line.name)] == {line.machine}
        name = quoted(line.name.replace('"', ""))
        bind = f"bind {name if everywhere else f'{quoted(scenario.name)}.{name}'} = {machine}"
        shares = drawn.intersection(line.unseen)
        return f"// {bind}   (other lifelines receive some of its triggers)" if shares else bind

    def _aliases(self, scenario: Scenario, line: Lifeline, machine: Machine) -> Iterator[str]:
        stated = line._replace(guessed=False)
        for message in _received(scenario, line):
            label = quoted((message.text or message.name).replace('"', ""))
            if self._lexicon.received_as(message, stated, lenient=True):
                continue
            if likely := self._lexicon.likely_trigger(message, line.machine):
                if line.guessed or not message.received_as:
                    yield f"alias {label} = {quoted(likely)}"
            elif not message.received_as and (similar := _most_alike(message, machine)):
                yield f"// alias {label} = {quoted(similar)}"


def _received(scenario: Scenario, line: Lifeline) -> list[Message]:
    return [m for m in walk(scenario.body) if isinstance(m, Message) and m.receiver == line.name]


def _most_alike(message: Message, machine: Machine) -> str:
    """The one trigger that shares most words with the message: two, and half of its own."""
    own = set(words(message.name))
    shared = {name: len(own.intersection(words(name))) for name in machine.triggers}
    most = max(shared.values(), default=0)
    best = [name for name, count in shared.items() if count == most]
    if len(best) != 1 or message.kind == "reply" or message.sender == message.receiver:
        return ""
    return best[0] if most > 1 and 2 * most >= len(words(best[0])) else ""
