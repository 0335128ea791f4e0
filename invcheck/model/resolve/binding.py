"""Which machine each lifeline has, and by which name that machine knows each message."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property

from invcheck.model.document import Synonym
from invcheck.model.machine import Machine
from invcheck.model.names import loose
from invcheck.model.resolve.casting import NO_MACHINE, Caster
from invcheck.model.resolve.catalog import AlreadyReported, Catalog
from invcheck.model.resolve.roles import counterparts
from invcheck.model.resolve.vocabulary import Lexicon
from invcheck.model.scenario import Lifeline, Mark, Message, Ref, Scenario, walk
from invcheck.model.source import InputError
from logic.errors import did_you_mean

_WORDS_IN_A_SENTENCE = 3


class Binder:
    def __init__(self, catalog: Catalog, machines: Mapping[str, Machine]):
        self._catalog = catalog
        self._machines = machines
        self.lexicon = Lexicon(machines, catalog.aliases)
        self._caster = Caster(catalog, machines, self.lexicon)
        self._binds: dict[str, list[Synonym]] = defaultdict(list)
        for bind in catalog.binds:
            self._binds[loose(bind.written)].append(bind)
        self._used: set[str] = set()
        self._cast: dict[str, Scenario] = {}
        self._failed: dict[str, InputError | AlreadyReported] = {}
        for name in catalog.scenarios.unique:
            try:
                self._cast[name] = self._with_machines(name)
            except (InputError, AlreadyReported) as error:
                self._failed[name] = error

    def bound(self, name: str) -> Scenario:
        """The scenario with each lifeline's `machine` a key of `machines`, or empty."""
        if name in self._failed:
            raise self._failed[name]
        scenario = self._cast[name]
        if not scenario.lenient:
            return scenario
        lifelines = {line.name: line for line in scenario.lifelines}
        for other in self._referred_to(name):
            roles = counterparts(other.lifelines, scenario.lifelines)
            for line in other.lifelines:
                own = lifelines.get(roles.get(line.name, ""))
                if line.machine and own and not own.machine:
                    lifelines[own.name] = own._replace(machine=line.machine, guessed=line.guessed)
        scenario = scenario._replace(lifelines=tuple(lifelines.values()))
        return scenario._replace(lifelines=tuple(self._with_unseen(scenario)))

    def finish(self) -> None:
        """Report each `bind` that names no lifeline, and each `alias` that names no event."""
        for bind in self._catalog.binds:
            if loose(bind.written) not in self._used and not self._catalog.broken:
                scenarios = self._catalog.scenarios.unique.values()
                hint = did_you_mean(bind.written, (n.name for s in scenarios for n in s.lifelines))
                message = f"no scenario has a lifeline `{bind.written}`"
                self._catalog.report(InputError(bind.span, message, hint))
        complete = len(self._machines) == len(self._catalog.machines.unique)
        if self._catalog.aliases and complete and not self._catalog.broken:
            self._report_idle_aliases()

    def _report_idle_aliases(self) -> None:
        events = {loose(n): n for m in self._machines.values() for n in (*m.receivable, *m.sends)}
        for alias in self._catalog.aliases:
            if loose(alias.meant) not in events:
                message = f"no machine has an event `{alias.meant}`, so this alias does nothing"
                hint = did_you_mean(alias.meant, events.values())
                self._catalog.warn(alias.span, message, hint)

    def _with_machines(self, name: str) -> Scenario:
        scenario = self._catalog.scenarios.unique[name]
        binds = {line.name: self._bind_of(line, name) for line in scenario.lifelines}
        stated = {}
        for line in scenario.lifelines:
            if bind := binds[line.name]:
                stated[line.name] = self._machine_meant(bind, line)
            elif not scenario.lenient:
                machines = self._catalog.machines
                stated[line.name] = line.machine and machines.find(line.machine, line.span)
            elif line.machine == NO_MACHINE:
                stated[line.name] = ""
        if any(machine and machine not in self._machines for machine in stated.values()):
            raise AlreadyReported
        return scenario._replace(lifelines=self._caster.cast(scenario._replace(name=name), stated))

    def _bind_of(self, lifeline: Lifeline, scenario: str) -> Synonym | None:
        """`bind Scenario.lifeline` beats `bind lifeline`, and a later one an earlier."""
        if not self._binds:
            return None
        names = [name.replace('"', "") for name in (lifeline.name, lifeline.label) if name]
        keys = [loose(prefix + name) for prefix in (f"{scenario}.", "") for name in names]
        self._used.update(keys)
        return next((self._binds[key][-1] for key in keys if key in self._binds), None)

    def _machine_meant(self, bind: Synonym, lifeline: Lifeline) -> str:
        """Of several machines with the name, the one nearest to the lifeline."""
        machines = self._catalog.machines
        found = machines.candidates(bind.meant, lifeline.span.file)
        if len(found) == 1:
            return found[0]
        if not found and bind.meant == NO_MACHINE:
            return ""
        return machines.find(bind.meant, bind.span, lenient=True)

    def _referred_to(self, name: str) -> Iterator[Scenario]:
        names = [name]
        for each in names:
            for ref in (s for s in walk(self._cast[each].body) if isinstance(s, Ref)):
                found = self._catalog.scenarios.candidates(
                    ref.scenario, ref.span.file, lenient=True
                )
                if len(found) == 1 and found[0] in self._cast and found[0] not in names:
                    names += found
                    yield self._cast[found[0]]

    def _with_unseen(self, scenario: Scenario) -> Iterator[Lifeline]:
        """Triggers that no scenario draws, or that this one shares out among several lifelines."""
        loosely = [line for line in scenario.lifelines if self._is_sketched(line, scenario)]
        drawn = self._triggers_received(scenario) if loosely else {}
        for line in scenario.lifelines:
            if line in loosely:
                others = [drawn[other.name] for other in loosely if other.machine == line.machine]
                seen = drawn[line.name] | self._drawn_anywhere[line.machine].difference(*others)
                machine = self._machines[line.machine]
                known = {*seen, *machine.internal}
                line = line._replace(unseen=tuple(t for t in machine.triggers if t not in known))
            yield line

    def _is_sketched(self, lifeline: Lifeline, scenario: Scenario) -> bool:
        """Whether it is guessed, or has state marks and a machine that is labelled in sentences
        which no scenario repeats."""
        if lifeline.guessed or not lifeline.machine:
            return lifeline.guessed
        machine = self._machines[lifeline.machine]
        sentences = sum(len(name.split()) >= _WORDS_IN_A_SENTENCE for name in machine.triggers)
        return (
            2 * sentences > len(machine.triggers)
            and not self._drawn_anywhere[lifeline.machine]
            and any(
                isinstance(s, Mark) and s.lifeline == lifeline.name for s in walk(scenario.body)
            )
        )

    @cached_property
    def _drawn_anywhere(self) -> dict[str, set[str]]:
        drawn: dict[str, set[str]] = defaultdict(set)
        for scenario in self._cast.values():
            received = self._triggers_received(scenario)
            for line in scenario.lifelines:
                drawn[line.machine] |= received[line.name]
        return drawn

    def _triggers_received(self, scenario: Scenario) -> dict[str, set[str]]:
        lifelines = {line.name: line for line in scenario.lifelines if line.machine}
        received: dict[str, set[str]] = defaultdict(set)
        for message in walk(scenario.body) if lifelines else ():
            if isinstance(message, Message) and (line := lifelines.get(message.receiver)):
                name = self.lexicon.received_as(message, line, lenient=scenario.lenient)
                received[line.name] |= {name} - {""}
        return received
