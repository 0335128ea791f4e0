"""What a row of a log is to a scenario: which arrows it could be, and who may not leave it out."""

import unicodedata
from collections import defaultdict
from dataclasses import dataclass

from invcheck.model.log import Half
from invcheck.model.names import loose
from invcheck.model.scenario import Message
from invcheck.semantics.traces.building import Interaction
from invcheck.semantics.traces.leaves import Arrow


@dataclass(frozen=True, eq=False, slots=True)
class Heard:
    """All the rows with the same ends and name. An end that is no lifeline is empty.

    The row is an event of the `lifelines`. Those of them that are `watching` must show it if it
    falls between their first and last message, or anywhere if it is `pinned`.
    """

    sender: str
    receiver: str
    name: str
    half: Half
    arrows: frozenset[Arrow]
    drawn: Message | None
    lifelines: int
    watching: tuple[int, ...]
    pinned: bool


class Hearing:
    """With `exact`, the log holds nothing before or after the scenario."""

    def __init__(self, interaction: Interaction, *, exact: bool):
        self._interaction = interaction
        self._exact = exact
        scenario = interaction.scenario
        self._lenient = scenario.lenient
        lines = [line for line in scenario.lifelines if not line.gate]
        self._modes = {line.name: line.mode or scenario.mode for line in lines}
        self._lifelines = {loose(line.label): line.name for line in lines if line.label}
        self._lifelines |= {loose(line.name): line.name for line in lines}
        self._arrows: dict[tuple[str, str, str], list[Arrow]] = defaultdict(list)
        self._synonyms: dict[tuple[str, str, str], list[Arrow]] = defaultdict(list)
        for arrow in interaction.arrows:
            message = arrow.message
            self._arrows[arrow.sender, arrow.receiver, self._key(message.name)].append(arrow)
            for name in {message.text, *message.other_names, message.sent_as, message.received_as}:
                self._synonyms[arrow.sender, arrow.receiver, self._key(name)] += [arrow] * bool(
                    name
                )

    @property
    def pins(self) -> bool:
        """Whether some row could spoil a match that is complete."""
        watched = {name for name, mode in self._modes.items() if mode != "free"}
        arrows = self._interaction.arrows
        drawn = any(a.conditional and {a.sender, a.receiver} & watched for a in arrows)
        return drawn or (self._exact and bool(watched))

    def heard(self, sender: str, receiver: str, name: str, half: Half) -> Heard:
        sender, receiver = self._lifeline(sender), self._lifeline(receiver)
        route, unnamed = (sender, receiver, self._key(name)), (sender, receiver, "")
        arrows = self._arrows.get(route) or self._synonyms.get(route) or []
        arrows = [*arrows, *self._arrows.get(unnamed, ())]
        ends = {"whole": (sender, receiver), "send": (sender,), "receive": (receiver,)}[half]
        on = [end for end in dict.fromkeys(ends) if end]
        if not sender and not receiver and arrows and half != "receive":
            on = list(self._modes)
            lifelines = self._interaction.everyone
        else:
            lifelines = sum(self._interaction.lifelines[end] for end in on)
        # A message that is drawn under a choice or a loop is what that fragment is about.
        chosen = any(arrow.conditional and not arrow.forbidden for arrow in arrows)
        modes = ("complete", "visible") if chosen or (sender and receiver) else ("complete",)
        return Heard(
            sender,
            receiver,
            name,
            half if sender and receiver else "whole",
            frozenset(arrows if lifelines else ()),
            arrows[0].message if arrows else None,
            lifelines,
            tuple(self._interaction.lifelines[end] for end in on if self._modes[end] in modes),
            pinned=chosen or self._exact,
        )

    def _lifeline(self, written: str) -> str:
        """Loosely in every notation: rows taken to be from outside might go unchecked."""
        written = unicodedata.normalize("NFC", written)
        return written if written in self._modes else self._lifelines.get(loose(written), "")

    def _key(self, name: str) -> str:
        name = unicodedata.normalize("NFC", name)
        return loose(name) if self._lenient else name
