"""One pass over a log, in which no row is kept."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from invcheck.model.document import Model
from invcheck.model.log import Row
from invcheck.model.names import loose
from invcheck.model.scenario import Scenario
from invcheck.search.monitor.hearing import Heard, Hearing
from invcheck.search.monitor.matching import Failure, Matcher
from invcheck.search.monitor.observing import Observer
from invcheck.semantics.traces.building import interaction
from invcheck.semantics.traces.data import Judge
from invcheck.semantics.traces.remainders import TooMuch


class Outcome(NamedTuple):
    """What stopped the match, if anything: a failure, or a limit (`gave_up`)."""

    failure: Failure | None = None
    gave_up: str = ""


class Watch:
    """`rows` counts those read and `line` is that of the last. `involved` says that one of them
    was on a lifeline, `timed_out` that the scenario's ticks were used up, and `vacuous` that the
    scenario matches every log."""

    def __init__(self, model: Model, scenario: Scenario, *, exact: bool = False):
        self.rows = self.line = 0
        self.involved = self.timed_out = False
        self.interaction = interaction(scenario, log=True)
        self._hearing = Hearing(self.interaction, exact=exact)
        self.observer = Observer(model, self.interaction)
        self.judge = Judge(self.interaction, self.observer)
        self.matcher = Matcher(self.interaction, self.judge, pins=self._hearing.pins)
        self.vacuous = self.matcher.decided and not self.matcher.verdict()

    def follow(self, rows: Iterable[Row]) -> Outcome:
        """Stop at the first failure. After a match, go on for the sake of the machines."""
        try:
            return self._follow(rows)
        except TooMuch as reason:
            return Outcome(gave_up=str(reason))

    def _follow(self, rows: Iterable[Row]) -> Outcome:
        matcher, observer = self.matcher, self.observer
        hear = lru_cache(maxsize=4_096)(self._hear)
        ticks = self.interaction.scenario.ticks
        matching = not self.vacuous
        for row in rows:
            self.rows += 1
            self.line = row[0]
            heard = hear(*row[1:5])
            if heard.lifelines:
                if matching:
                    matcher.before(row, heard)
                if observer.active and not observer.observe(row, heard):
                    return Outcome()
                if matching:
                    matcher.after(row)
            if ticks and not (row.sender or row.receiver) and loose(row.name) == "tick":
                ticks -= 1
                self.timed_out = not ticks
            if matching and (matcher.decided or self.timed_out):
                matching = False
                if failure := matcher.verdict():
                    return Outcome(failure)
        failure = matcher.verdict() if matching else None
        if observer.replay:
            observer.replay.end()
        return Outcome(failure)

    def _hear(self, *route: str) -> Heard:
        heard = self._hearing.heard(*route)  # type: ignore[arg-type]
        self.involved |= bool(heard.lifelines)
        return heard
