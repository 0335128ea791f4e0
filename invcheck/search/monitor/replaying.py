"""Rows as messages to and from the lifelines' machines."""

from functools import lru_cache
from typing import Any, NamedTuple

from invcheck.model.document import Model
from invcheck.model.log import Row
from invcheck.model.resolve.arguments import expected_sort
from invcheck.model.resolve.vocabulary import Lexicon
from invcheck.model.scenario import Lifeline, Message
from invcheck.model.source import Formula
from invcheck.search.monitor.following import Follower, Route
from invcheck.search.monitor.hearing import Heard
from invcheck.semantics.traces.building import Interaction
from invcheck.semantics.traces.data import Opaque, as_value
from logic.sorts import REAL, Sort
from logic.terms import Const

_MOST_ARGUMENTS = 32


class Refusal(NamedTuple):
    """A machine cannot go on with a row or, if there is none, to the end of the log.

    It had `waiting` messages, and `expected` something else. It may be wrong if it is `unsure`.
    """

    row: Row | None
    lifeline: Lifeline
    expected: list[str]
    waiting: list[str]
    unsure: bool


class Replay:
    """After a `refusal` there is no `follower` any more."""

    def __init__(self, model: Model, interaction: Interaction):
        self._scenario = scenario = interaction.scenario
        self._lifelines = {line.name: line for line in scenario.lifelines if line.machine}
        self._machines = {name: model.machines[s.machine] for name, s in self._lifelines.items()}
        self._lexicon = Lexicon(model.machines, ())
        self._route = lru_cache(maxsize=4_096)(self._new_route)
        args = (arg for arrow in interaction.arrows for arg in arrow.message.args)
        formulas = [*[check.formula for check in interaction.checks], *args]
        asked = [formula for formula in formulas if isinstance(formula, Formula)]
        self.follower: Follower | None = Follower(model, scenario, asked)
        self.refusal: Refusal | None = None

    def take(self, row: Row, heard: Heard) -> bool:
        """Whether the log can go on, as it does when a machine that is only a guess refuses."""
        route, sorts = self._route(heard)
        if not route or not self.follower:
            return True
        args = (
            tuple(map(self._constant, row.args, sorts, strict=False)) if sorts and row.args else ()
        )
        refuser = self.follower.message(route, heard, args)
        return not refuser or self._refused(self.follower, refuser, row).lifeline.guessed

    def end(self) -> None:
        if self.follower and (refuser := self.follower.end()):
            self._refused(self.follower, refuser, None)

    def _refused(self, follower: Follower, name: str, row: Row | None) -> Refusal:
        expected, waiting = follower.expected(name), follower.waiting(name)
        self.refusal = Refusal(row, self._lifelines[name], expected, waiting, follower.unsure)
        self.follower = None
        return self.refusal

    def _new_route(self, heard: Heard) -> tuple[Route | None, list[Sort | None]]:
        """With the types of the arguments, as far as a machine has a use for them."""
        ends = heard.sender, heard.receiver
        muted = {"whole": (), "send": ends[1:], "receive": ends[:1]}[heard.half]
        if heard.sender == heard.receiver and heard.half == "send":
            muted = ()
        if not any(end in self._lifelines and end not in muted for end in ends):
            return None, []
        message = self._message(heard)
        machines = [self._machines.get(end) for end in ends]
        sorts = [expected_sort(message, at, *machines) for at in range(_MOST_ARGUMENTS)]
        while sorts and not sorts[-1]:
            sorts.pop()
        return Route(message, muted), [REAL if sort and sort.numeric else sort for sort in sorts]

    def _message(self, heard: Heard) -> Message:
        """As a reply, since a machine may send one of those without knowing it."""
        span, lenient = self._scenario.span, self._scenario.lenient
        message = Message(heard.sender, heard.receiver, heard.name, span, kind="reply")
        if heard.drawn and heard.drawn.name:
            message = message._replace(queued=heard.drawn.queued)
            return message._replace(
                sent_as=heard.drawn.sent_as, received_as=heard.drawn.received_as
            )
        sender, receiver = self._lifelines.get(heard.sender), self._lifelines.get(heard.receiver)
        sent = self._lexicon.sent_as(message, sender, lenient=lenient) if sender else ""
        taken = self._lexicon.received_as(message, receiver, lenient=lenient) if receiver else ""
        return message._replace(sent_as=sent, received_as=taken)

    def _constant(self, logged: Any, sort: Sort | None) -> Const | None:
        """`None` is any value. A drawn machine's types are guesses, so they refuse nothing."""
        if logged is None or sort is None or sort.kind == "map":
            return None
        value = as_value(logged, sort)
        if not isinstance(value, Opaque):
            return Const(value, sort)
        if any(machine.lenient for machine in self._machines.values()):
            return None
        return Const(0) if sort.kind == "string" else Const(value.text)
