"""A UML interaction."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import cast, get_args

from invcheck.model.scenario import (
    Fragment,
    Lifecycle,
    Operand,
    Operator,
    Ref,
    Scenario,
    Statement,
)
from invcheck.model.source import Formula, InputError, Prose
from invcheck.notations.xmi.classes import Classes
from invcheck.notations.xmi.conditions import Conditions
from invcheck.notations.xmi.export import Item
from invcheck.notations.xmi.lifelines import participants_of
from invcheck.notations.xmi.messages import arguments_of, read_message
from invcheck.notations.xmi.ordering import Drawn, in_order
from invcheck.notations.xmi.values import text_of
from logic.sorts import UNTYPED

_OPERATORS = set(get_args(Operator)) - {"ref"}
_GUARDED = ("alt", "opt", "loop", "break")
_SEVERAL_OPERANDS = ("alt", "par", "seq", "strict")
_STATEMENTS = ("CombinedFragment", "InteractionUse", "StateInvariant", "Continuation")
_DESTRUCTION = "DestructionOccurrenceSpecification"
_TURNS = re.compile(r"\(?\s*([0-9]{1,18})\s*(?:(?:,|\.\.)\s*([0-9]{1,18}|\*)\s*)?\)?")


class InteractionReader:
    """`titles` has the name of each interaction in the file."""

    def __init__(
        self, item: Item, titles: Mapping[Item, str], drawn: Mapping[str, Drawn], classes: Classes
    ):
        self._item = item
        self._titles = titles
        self._drawn = drawn
        self._classes = classes
        self._participants = participants_of(item, classes)
        self._conditions = Conditions(self._participants.values(), classes)
        self._covering: dict[Item, list[Item]] = defaultdict(list)
        for lifeline in self._participants:
            for fragment in lifeline.all("coveredBy", needed=False):
                self._covering[fragment].append(lifeline)
        self._messages = item.owned("Message")
        self._messages_at: dict[Item, list[Item]] = defaultdict(list)
        for message in self._messages:
            for end in filter(None, _ends(message)):
                self._messages_at[end].append(message)
        self._diagrams: dict[str, list[Item]] = {}
        self._unread = dict.fromkeys(self._messages)
        self._addressed: set[str] = set()

    def result(self) -> Scenario:
        body = self._whole_body()
        for message in self._unread:
            message.warn("this message has no end on a lifeline", "it is left out")
        parameters = self._classes.parameters(self._item)
        return Scenario(
            self._titles[self._item],
            self._item.span,
            tuple(each.lifeline for each in self._participants.values()),
            body,
            parameters=parameters if all(p.name and p.sort != UNTYPED for p in parameters) else (),
            lenient=True,
            written=(len(self._participants), len(self._messages)),
        )

    def _whole_body(self) -> tuple[Statement, ...]:
        """Enterprise Architect merges a package's diagrams. Each is one way for things to go."""
        diagram = ""
        for part in self._parts(self._item):
            diagram = self._drawn.get(part.identifier, (diagram,))[0]
            self._diagrams.setdefault(diagram, []).append(part)
        if len(self._diagrams) < 2:
            return self._statements(self._diagrams.pop(diagram, []))
        uses = self._item.element.iter("fragment")
        named = {Item(each, self._item.export).name for each in uses if not each.get("refersTo")}
        titles = [title for title in self._diagrams if title not in named]
        span = self._item.span
        operands = []
        while self._diagrams:
            title = titles.pop(0) if titles else next(iter(self._diagrams))
            if (parts := self._diagrams.pop(title, None)) is not None:
                self._addressed.clear()
                operands.append(Operand(self._statements(parts), span, Prose(title, span)))
        return operands[0].body if len(operands) == 1 else (Fragment("alt", tuple(operands), span),)

    def _parts(self, owner: Item) -> list[Item]:
        """The messages and other statements of an interaction or operand, from top to bottom."""
        parts: list[Item] = []
        lines: dict[Item, list[Item]] = defaultdict(list)
        for fragment in owner.owned_as("fragment"):
            messages = dict.fromkeys(self._messages_at.get(fragment, ()))
            for message in messages:
                if (home := self._home(message)) and next(home.owners()) == owner:
                    parts += [message] if fragment == home else []
                    for lifeline in self._covered(fragment):
                        lines[lifeline].append(message)
            deleted = any(each.get("messageSort") == "deleteMessage" for each in messages)
            if fragment.kind in _STATEMENTS or (fragment.kind == _DESTRUCTION and not deleted):
                parts.append(fragment)
                for lifeline in self._touched(fragment):
                    lines[lifeline].append(fragment)
        if all(part.identifier in self._drawn for part in parts):
            return sorted(parts, key=lambda part: self._drawn[part.identifier].height)
        parts, forced = in_order(parts, lines.values())
        for part in forced:
            help = "it is read as received where it is sent"
            part.warn("this message crosses or overtakes another", help)
        return parts

    def _home(self, message: Item) -> Item | None:
        """The end at which the message is placed."""
        placed = (end for end in _ends(message) if end and end.element.tag == "fragment")
        return next((end for end in placed if self._covered(end)), None)

    def _covered(self, fragment: Item | None) -> list[Item]:
        lifelines = fragment.all("covered") or self._covering.get(fragment, []) if fragment else []
        return [lifeline for lifeline in lifelines if lifeline in self._participants]

    def _touched(self, fragment: Item) -> list[Item]:
        inside = (Item(each, fragment.export) for each in fragment.element.iter("fragment"))
        return list(dict.fromkeys(line for each in inside for line in self._covered(each)))

    def _name_at(self, fragment: Item | None) -> str:
        covered = self._covered(fragment)
        return self._participants[covered[0]].lifeline.name if covered else ""

    def _statements(self, parts: list[Item]) -> tuple[Statement, ...]:
        return tuple([*self._statement(part) for part in parts])

    def _statement(self, part: Item) -> Iterator[Statement]:
        lifeline = self._name_at(part)
        if part.kind == "Message":
            self._unread.pop(part, None)
            sender, receiver = map(self._name_at, _ends(part))
            self._addressed |= {sender, receiver}
            yield from read_message(part, sender, receiver)
        elif part.kind == _DESTRUCTION:
            yield from [Lifecycle("destroy", lifeline, part.span)] if lifeline else []
        elif part.export.tool == "StarUML":
            part.warn(
                "StarUML does not export where this stands among the messages", "it is left out"
            )
        elif part.kind == "StateInvariant":
            leading = lifeline not in self._addressed
            yield from self._conditions.invariant(part, lifeline, leading=leading)
        elif part.kind == "InteractionUse":
            yield self._use(part)
        elif part.kind == "CombinedFragment":
            yield self._fragment(part)
        else:
            part.warn("a continuation is not followed", "every operand is taken to go on")

    def _use(self, use: Item) -> Statement:
        span = use.span
        other = use.one("refersTo")
        if not other and (parts := self._diagrams.pop(use.name, None)) is not None:
            return Fragment(
                "ref", (Operand(self._statements(parts), span),), span, names=(use.name,)
            )
        if not other or other.is_reference:
            return Ref((other and other.name) or use.name, span)
        players = {
            each.part: each.lifeline.name for each in self._participants.values() if each.part
        }
        inner = participants_of(other, self._classes).values() if other in self._titles else ()
        roles = tuple(
            (each.lifeline.name, players[each.part])
            for each in inner
            if each.part and each.part in players
        )
        return Ref(self._titles.get(other, other.name), span, arguments_of(use, span), roles)

    def _fragment(self, item: Item) -> Fragment:
        span = item.span
        operator = item.get("interactionOperator").lower() or "seq"
        if operator not in _OPERATORS:
            raise InputError(span, f"UML has no interaction operator `{operator}`")
        parts = item.owned("InteractionOperand")
        operands = [self._operand(part, guarded=operator in _GUARDED) for part in parts]
        operands = operands or [Operand((), span)]
        if operator == "opt" and len(operands) > 1:
            operator, operands = "alt", [*operands, Operand((), span)]
        if operator not in _SEVERAL_OPERANDS:
            body = tuple([*operand.body for operand in operands])
            operands = [operands[0]._replace(body=body)]
        turns = _turns(parts[0].one("guard")) if operator == "loop" and parts else None
        names = tuple(each.name for each in item.all("message"))
        return Fragment(cast("Operator", operator), tuple(operands), span, turns, names)

    def _operand(self, operand: Item, *, guarded: bool) -> Operand:
        """Where the operator takes no guard, words there are a title. A test still holds."""
        span, constraint = operand.span, operand.one("guard")
        if constraint and _TURNS.fullmatch(text_of(constraint)):
            constraint = None
        guard = self._conditions.guard(constraint, (constraint or operand).span)
        read = Operand(self._statements(self._parts(operand)), span, guard)
        if guarded:
            return read
        if isinstance(guard, Formula) and self._conditions.is_test(guard.term):
            return Operand((Fragment("opt", (read,), span),), span)
        return read._replace(guard=None)


def _ends(message: Item) -> tuple[Item | None, Item | None]:
    return message.one("sendEvent"), message.one("receiveEvent")


def _turns(guard: Item | None) -> tuple[int, int | None] | None:
    """A loop's bounds, which some people type where the guard goes."""
    if not guard:
        return None
    least, most = (text_of(guard.one(bound)) for bound in ("minint", "maxint"))
    written = f"{least or 0}..{'*' if most in ('', '-1') else most}" if least or most else ""
    turns = _TURNS.fullmatch(written or text_of(guard))
    if turns and turns[2] == "*":
        return int(turns[1]), None
    if turns and int(turns[1]) <= int(turns[2] or turns[1]):
        return int(turns[1]), int(turns[2] or turns[1])
    if written or turns:
        guard.warn(f"cannot read the bounds `{written or text_of(guard)}`", "any count is taken")
        return 0, None
    return None
