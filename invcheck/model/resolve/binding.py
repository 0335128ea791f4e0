"""Which machine each lifeline has, and by which name that machine knows each message."""

from collections.abc import Iterable, Mapping

from invcheck.model.document import Synonym
from invcheck.model.machine import Machine
from invcheck.model.names import loose
from invcheck.model.resolve.catalog import AlreadyReported, Catalog
from invcheck.model.scenario import Lifeline, Message, Scenario
from invcheck.model.source import InputError


class Binder:
    def __init__(self, catalog: Catalog, machines: Mapping[str, Machine]):
        self._catalog = catalog
        self._machines = machines
        self._aliases = {loose(alias.written): alias.meant for alias in catalog.aliases}
        self._used: set[Synonym] = set()

    def bound(self, scenario: Scenario) -> Scenario:
        """The scenario with each lifeline's `machine` a key of `machines`, or empty."""
        lifelines = tuple(self._lifeline(line, scenario) for line in scenario.lifelines)
        return scenario._replace(lifelines=lifelines)

    def finish(self) -> None:
        """Report each `bind` that named no lifeline."""
        for bind in self._catalog.binds:
            if bind not in self._used:
                message = f"no scenario has a lifeline `{bind.written}`"
                self._catalog.report(InputError(bind.span, message))

    def known_as(self, message: Message, names: Iterable[str], *, lenient: bool) -> str:
        """The one of a machine's `names` that the message means, or nothing."""
        readings = [message.name, *message.other_names]
        aliased = (self._aliases.get(loose(each)) for each in (message.text, *readings))
        readings[:0] = [alias for alias in aliased if alias]
        exact = next((reading for reading in readings if reading in names), "")
        if exact or not lenient:
            return exact
        similar = {loose(name): name for name in names}
        return next((similar[loose(each)] for each in readings if loose(each) in similar), "")

    def _lifeline(self, lifeline: Lifeline, scenario: Scenario) -> Lifeline:
        machines = self._catalog.machines
        names = [name for name in (lifeline.name, lifeline.label) if name]
        binds = [bind for bind in self._catalog.binds if loose(bind.written) in map(loose, names)]
        self._used.update(binds)
        if binds:
            machine = machines.find(binds[-1].meant, binds[-1].span, lenient=True)
        elif not scenario.lenient:
            machine = lifeline.machine and machines.find(lifeline.machine, lifeline.span)
        else:
            file = lifeline.span.file
            found = (machines.candidates(n, file, lenient=True) for n in (lifeline.machine, *names))
            machine = next((each[0] for each in found if each), "")
        if machine and machine not in self._machines:
            raise AlreadyReported
        return lifeline._replace(machine=machine)
