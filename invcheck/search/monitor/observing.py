"""What a log says beside its match: where the machines are, and the last value on each port."""

from typing import Any, NamedTuple

from invcheck.model.document import Model
from invcheck.model.log import Row
from invcheck.search.monitor.hearing import Heard
from invcheck.semantics.traces.building import Interaction
from invcheck.semantics.traces.data import Surroundings, as_value, unqualified
from logic.sorts import Sort, Value


class Refusal(NamedTuple):
    """A machine cannot send or receive a row. `expected` is what it could do instead."""

    row: Row
    lifeline: str
    expected: list[str]


class Observer(Surroundings):
    """It has nothing to observe unless it is `active`."""

    def __init__(self, model: Model, interaction: Interaction):
        lets = (check.let for check in interaction.checks if check.let)
        self._ports: dict[tuple[str, str], Any] = {let.port: None for let in lets if let.port}
        self.active = bool(self._ports)

    def observe(self, row: Row, heard: Heard) -> Refusal | None:
        if self._ports and row.half != "receive":
            drawn = heard.drawn
            names = (drawn.name, *drawn.other_names) if drawn else (row.name,)
            for port in (heard.sender, names[0]), (heard.receiver, names[-1]):
                if port in self._ports:
                    self._ports[port] = row.args[0] if row.args else None
        return None

    def last_on(self, port: tuple[str, str], drawn: Value | None, sort: Sort) -> Any:
        logged = self._ports[port]
        if logged is None:
            return None
        return as_value(unqualified(logged) if type(logged) is str else logged, sort)
