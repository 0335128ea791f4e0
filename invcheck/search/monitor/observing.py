"""What a log says beside its match: where the machines are, and the last value on each port."""

from typing import Any

from invcheck.model.document import Model
from invcheck.model.log import Row
from invcheck.search.monitor.hearing import Heard
from invcheck.semantics.traces.building import Interaction
from invcheck.semantics.traces.data import Surroundings, as_value, unqualified
from logic.sorts import Sort, Value
from logic.terms import Term
lazy from invcheck.search.monitor import replaying
lazy from invcheck.search.monitor.replaying import Replay


class Observer(Surroundings):
    """It has nothing to observe unless it is `active`. With machines, it has a `replay`."""

    def __init__(self, model: Model, interaction: Interaction):
        lets = (check.let for check in interaction.checks if check.let)
        self._ports: dict[tuple[str, str], Any] = {let.port: None for let in lets if let.port}
        self.replay: Replay | None = None
        if any(line.machine for line in interaction.scenario.lifelines):
            self.replay = replaying.Replay(model, interaction)
        self.active = bool(self._ports or self.replay)

    def observe(self, row: Row, heard: Heard) -> bool:
        """Whether the log can go on."""
        if self._ports and row.half != "receive":
            drawn = heard.drawn
            names = (drawn.name, *drawn.other_names) if drawn else (row.name,)
            for port in (heard.sender, names[0]), (heard.receiver, names[-1]):
                if port in self._ports:
                    self._ports[port] = row.args[0] if row.args else None
        return not self.replay or self.replay.take(row, heard)

    def value(self, term: Term) -> Value | None:
        follower = self.replay and self.replay.follower
        return follower.value(term) if follower else None

    def admits(self, given: Term) -> bool:
        follower = self.replay and self.replay.follower
        return not follower or follower.admits(given)

    def last_on(self, port: tuple[str, str], drawn: Value | None, sort: Sort) -> Any:
        logged = self._ports[port]
        if logged is None:
            return None
        return as_value(unqualified(logged) if type(logged) is str else logged, sort)
